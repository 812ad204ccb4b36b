#include "tools/debugger/variables.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/support/arithmetic.h"
#include "isa/support/text.h"
#include "tools/debugger/library.h"
#include "tools/debugger/names.h"
#include "tools/debugger/twin.h"

namespace kiln::debugger {
namespace {

using linker::DataType;
using linker::Variable;
using Form = Value::Form;
using Kind = DataType::Kind;

constexpr int kMaxBaseDepth = 16;

std::optional<DataType::Member> find_inherited(const DataType& type, std::string_view name,
                                               int depth) {
  const auto own = std::ranges::find(type.members, name, &DataType::Member::name);
  if (own != type.members.end()) return *own;
  for (const DataType::Member& base : type.members) {
    if (!base.name.empty() || depth == kMaxBaseDepth) continue;
    if (auto inherited = find_inherited(*base.type, name, depth + 1)) {
      inherited->offset += base.offset;
      return inherited;
    }
  }
  return std::nullopt;
}

// A function that the kernel calls may have a pointer of the same name to somewhere else.
bool gives_way(const Variable& variable, const Scope& scope) {
  if (!variable.is_parameter || variable.type->kind != Kind::pointer) return false;
  const std::optional<Value> buffer = buffer_named(variable.name, scope);
  const bool has_class = variable.type->element->kind == Kind::structure &&
                         !variable.type->element->members.empty() &&
                         !number_type(*variable.type->element);
  if (!buffer || has_class) return false;
  try {
    const Value pointer = value_of(variable, scope);
    return pointer.bits == buffer->bits && (buffer->type != Type::u8 || pointer.type == Type::u8);
  } catch (const OptimisedOut&) {
    return true;
  }
}

}  // namespace

std::vector<Variable> locals_of(const Scope& scope) {
  Inspector& look = scope.look();
  if (!look.core(scope.core).used || look.has_returned(scope.core)) return {};
  const Frame frame = frame_of(scope);
  return look.variables(scope.image()).locals(frame.pc, frame.inlined_out);
}

Value value_of(const Variable& variable, const Scope& scope) {
  return value_at(*variable.type, locate(variable, scope), scope);
}

namespace {

std::optional<Value> kept_variable(std::string_view name, const Scope& scope) {
  const std::vector<Variable> locals = locals_of(scope);
  const auto local = std::ranges::find(locals, name, &Variable::name);
  if (local != locals.end())
    return gives_way(*local, scope) ? buffer_named(name, scope) : value_of(*local, scope);
  const auto self = std::ranges::find(locals, "this", &Variable::name);
  if (self != locals.end() && self->type->element != nullptr &&
      find_member(*self->type->element, name)) {
    return member_of(value_of(*self, scope), name, scope);
  }
  if (buffer_named(name, scope)) return std::nullopt;
  const uint64_t pc = scope.look().origin(scope.core).pc;
  const auto global = scope.look().variables(scope.image()).global(pc, name);
  return global ? std::optional(value_of(*global, scope)) : std::nullopt;
}

}  // namespace

std::optional<Value> variable_named(std::string_view name, const Scope& scope) {
  const auto from_twin = [&] {
    Twin* twin = scope.debugger.twin();
    return twin != nullptr ? twin->variable(name, scope) : std::nullopt;
  };
  try {
    const std::optional<Value> kept = kept_variable(name, scope);
    const bool is_partial =
        kept && !std::ranges::all_of(kept->storage.bytes, &std::optional<std::byte>::has_value);
    return is_partial ? from_twin().value_or(*kept) : kept;
  } catch (const OptimisedOut&) {
    if (auto recovered = from_twin()) return recovered;
    throw;
  }
}

// The narrow formats are classes, with the format in their name.
std::optional<Type> number_type(const DataType& type) {
  if (type.kind == Kind::number) return type.number;
  if (type.name == "int4b_t" || type.name.starts_with("IntegerSubType<4")) return Type::i4;
  constexpr std::string_view kNarrow = "NarrowByte<kiln::format::";
  if (!type.name.starts_with(kNarrow)) return std::nullopt;
  const std::string_view format = std::string_view(type.name).substr(kNarrow.size());
  return parse_name<Type>(format.substr(0, format.find_first_of("x>"))).value_or(Type::u8);
}

Value pointer_to(const DataType& type, uint64_t address) {
  const std::optional<Type> number = number_type(type);
  Value value = pointer_value(number.value_or(Type::u8), address);
  if (!number && type.bytes > 0) value.data_type = &type;
  return value;
}

Value value_at(const DataType& type, const Storage& storage, const Scope& scope) {
  const auto read = [&] { return read_number(storage, type.bytes, scope); };
  if (const auto number = number_type(type); number && width_of(*number) >= 8) {
    return {.type = *number,
            .bits = read(),
            .address = storage.address,
            .in_register = storage.in_register,
            .data_type = &type};
  }
  if (type.kind == Kind::reference) {
    if (type.element->kind == Kind::reference) throw InputError("The type is damaged.");
    return value_at(*type.element, {read()}, scope);
  }
  if (type.kind == Kind::pointer) {
    Value pointer = pointer_to(*type.element, read());
    pointer.in_register = storage.in_register;
    return pointer;
  }
  if (type.kind == Kind::array && storage.address && type.count > 0) {
    if (const auto number = number_type(*type.element))
      return array_value(*number, *storage.address, {type.count});
  }
  if (!storage.address && type.bytes > 1 && storage.bytes.empty()) throw OptimisedOut();
  if (auto held = library_value({type, storage, scope})) return *held;
  return {.form = Form::object,
          .type = Type::u8,
          .bits = storage.address.value_or(0),
          .data_type = &type,
          .storage = storage};
}

std::optional<DataType::Member> find_member(const DataType& type, std::string_view name) {
  return find_inherited(type, name, 0);
}

Value member_value(const DataType::Member& member, const Storage& holder, const Scope& scope) {
  if (member.bits == 0)
    return value_at(*member.type, holder.part(member.offset, member.type->bytes), scope);
  const unsigned bits = std::min(member.bits, 64U), first = member.first_bit % 64;
  const uint64_t bytes = ceil_div(first + bits, 8);
  const uint64_t field =
      read_number(holder.part(member.offset, bytes), bytes, scope) >> first & low_mask(bits);
  if (is_unsigned(member.type->number)) return {.type = Type::u64, .bits = field};
  return integer_value(sign_extend(field, bits));
}

Value member_of(const Value& value, std::string_view name, const Scope& scope) {
  const bool is_pointer = value.form == Form::pointer && value.data_type != nullptr;
  if (!is_pointer && value.form != Form::object)
    throw InputError(fmt::format("Only a structure has a member such as \"{}\".", name));
  const DataType& type = *value.data_type;
  if (const auto member = find_member(type, name))
    return member_value(*member, is_pointer ? Storage{value.bits} : value.storage, scope);
  std::vector<std::string_view> names;
  names.reserve(type.members.size());
  for (const DataType::Member& member : type.members) names.emplace_back(member.name);
  throw InputError(fmt::format("There is no member named {}{}", name, did_you_mean(name, names)));
}

Value object_at(const Value& value, uint64_t index, const Scope& scope) {
  const bool is_pointer = value.form == Form::pointer;
  if (!is_pointer && value.data_type->kind != Kind::array)
    throw InputError("A structure has no elements.");
  const DataType& element = is_pointer ? *value.data_type : *value.data_type->element;
  const Storage all = is_pointer ? Storage{value.bits} : value.storage;
  return value_at(element, all.part(index * element.bytes, element.bytes), scope);
}

}  // namespace kiln::debugger
