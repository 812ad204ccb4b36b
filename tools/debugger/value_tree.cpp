#include "tools/debugger/value_tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "linker/memory_map.h"
#include "tools/debugger/format.h"
#include "tools/debugger/names.h"
#include "tools/debugger/variables.h"

namespace kiln::debugger {
namespace {

using linker::DataType;
using Form = Value::Form;
using Kind = DataType::Kind;

// Comparing more than this with a DataCache would make a look at a large buffer slow.
constexpr uint64_t kMaxComparedBytes = uint64_t{1} << 20;

template <class Make>
Child child(std::string name, const Make& make) {
  try {
    return {name, make()};
  } catch (const OptimisedOut&) {
    return {name, {}, "optimised out"};
  } catch (const InputError& error) {
    return {name, {}, error.what()};
  }
}

// Without the empty base classes.
std::vector<DataType::Member> shown_members(const DataType& type) {
  std::vector<DataType::Member> members = type.members;
  std::erase_if(members, [](const DataType::Member& member) {
    return member.name.empty() && member.type->members.empty();
  });
  return members;
}

bool has_several_buffers(const Value& value) {
  return value.form == Form::tile && value.tile->count > 1;
}

Value numbered_child(const Value& value, uint64_t index, const Scope& scope) {
  if (value.form == Form::queue) return value.buffers[index];
  if (value.form == Form::object) return object_at(value, index, scope);
  if (has_several_buffers(value)) return buffer_of_tile(value, index);
  return part_of(value, std::array{Subscript{index}}, scope);
}

}  // namespace

bool has_numbered_children(const Value& value) {
  return value.has_elements() || value.form == Form::queue ||
         (value.form == Form::object && value.data_type->kind == Kind::array);
}

uint64_t child_count(const Value& value) {
  if (has_several_buffers(value)) return value.tile->count;
  if (value.has_elements()) return shown_shape(value)[0];
  if (value.form == Form::queue) return value.buffers.size();
  if (has_numbered_children(value)) return value.data_type->count;
  if (value.form == Form::number) return 0;
  const bool has_members = value.data_type != nullptr && value.data_type->kind == Kind::structure;
  return has_members ? shown_members(*value.data_type).size() : 1;
}

Child child_of(const Value& value, uint64_t index, const Scope& scope) {
  if (has_numbered_children(value))
    return child(fmt::format("[{}]", index), [&] { return numbered_child(value, index, scope); });
  if (value.data_type == nullptr)
    return child("*", [&] { return load_value(value.type, value.bits, scope); });
  if (value.data_type->kind != Kind::structure)
    return child("*", [&] { return object_at(value, 0, scope); });
  const DataType::Member member = shown_members(*value.data_type)[index];
  const Storage holder = value.form == Form::pointer ? Storage{value.bits} : value.storage;
  return child(member.name.empty() ? "<" + member.type->name + ">" : member.name,
               [&] { return member_value(member, holder, scope); });
}

std::vector<Child> variables_in(VariableGroup group, const Scope& scope) {
  std::vector<Child> all;
  std::set<std::string> seen;
  if (group == VariableGroup::buffers) {
    for (const NamedBuffer& buffer : scope.debugger.target().buffers())
      all.push_back({buffer.name, buffer_named(buffer.name, scope)});
  } else if (group == VariableGroup::tiles) {
    for (const isa::Tile& tile : scope.image()->tiles)
      all.push_back({tile.name, memory_named(tile.name, scope)});
  } else {
    for (const linker::Variable& variable : locals_of(scope)) {
      // Names with two underscores are the compiler's, such as those of a range-based `for`.
      if (variable.name.empty() || variable.name.starts_with("__")) continue;
      // An inner block may hide it, and then its name is another's.
      const bool is_hidden = !seen.insert(variable.name).second;
      if (variable.is_parameter != (group == VariableGroup::parameters)) continue;
      all.push_back(child(variable.name, [&] {
        const auto named = is_hidden ? std::nullopt : variable_named(variable.name, scope);
        return named ? *named : value_of(variable, scope);
      }));
    }
  }
  return all;
}

std::string type_name(const DataType& type) {
  if (type.kind == Kind::pointer) return type_name(*type.element) + " *";
  if (type.kind == Kind::reference) return type_name(*type.element) + " &";
  if (type.kind == Kind::array) {
    std::string name = type_name(*type.element);
    const size_t inner = type.element->kind == Kind::array ? name.find('[') : name.size();
    return name.insert(inner, fmt::format("[{}]", type.count));
  }
  return type.name.empty() && type.bytes == 0 ? "void" : type.name;
}

std::string type_name(const Value& value) {
  if (value.form == Form::queue) return "queue";
  std::string name(value.type == kDouble ? "f64" : name_of(value.type));
  if (value.data_type != nullptr) name = type_name(*value.data_type);
  if (!value.has_elements()) return value.form == Form::pointer ? name + " *" : name;
  char separator = ' ';
  const std::vector<uint64_t> shape = shown_shape(value);
  for (const uint64_t side : shape)
    name += fmt::format("{}{}", std::exchange(separator, 'x'), side);
  return shape.size() > 1 ? fmt::format("{} {}", name, name_of(value.layout)) : name;
}

std::vector<std::string> cautions_about(const Value& value, const Scope& scope) {
  const bool is_in_memory = value.address || value.has_elements();
  const Extent extent = is_in_memory ? extent_of(value) : Extent{};
  std::vector<std::string> cautions;
  if (value.is_from_twin) cautions.emplace_back("found by a second run at -O0");
  for (size_t index = 0; index < value.buffers.size(); ++index) {
    for (const std::string& caution : cautions_about(value.buffers[index], scope))
      cautions.push_back(fmt::format("[{}] {}", index, caution));
  }
  if (extent.bytes == 0 || memory_map::kCode.contains(extent.address)) return cautions;
  Inspector& look = scope.look();
  try {
    if (const auto writer =
            look.pending_write(look.region(scope.core, extent.address, extent.bytes))) {
      cautions.push_back(fmt::format("not final: {} on {}, issued at {}, has yet to write it",
                                     writer->mnemonic, name_of(writer->origin.pipe),
                                     look.place(writer->origin)));
    }
    const uint64_t compared = std::min(extent.bytes, kMaxComparedBytes);
    if (const auto seen = look.cached(scope.core, extent.address, compared)) {
      cautions.push_back(fmt::format("the DataCache of {} has {}", look.core_name(scope.core),
                                     format_bytes(value.type, *seen)));
    }
  } catch (const InputError&) {
    cautions.emplace_back("it reaches outside its memory");
  }
  return cautions;
}

}  // namespace kiln::debugger
