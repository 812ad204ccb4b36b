#include "tools/debugger/variables.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/support/arithmetic.h"
#include "isa/support/error.h"
#include "isa/support/text.h"

namespace kiln::debugger {
namespace {

using linker::DataType;
using Form = Value::Form;
using Kind = DataType::Kind;

constexpr int kMaxNesting = 8;
constexpr uint64_t kElementsInsideObjects = 8;

// The member, with its offset from the start of `type`.
std::optional<DataType::Member> find_member(const DataType& type, std::string_view name,
                                            int depth = 0) {
  const auto own = std::ranges::find(type.members, name, &DataType::Member::name);
  if (own != type.members.end()) return *own;
  for (const DataType::Member& base : type.members) {
    if (!base.name.empty() || depth == kMaxNesting) continue;
    if (auto inherited = find_member(*base.type, name, depth + 1)) {
      inherited->offset += base.offset;
      return inherited;
    }
  }
  return std::nullopt;
}

Value member_value(const DataType::Member& member, const Storage& holder, Inspector& look,
                   CoreId core) {
  if (member.bits == 0)
    return value_at(*member.type, holder.part(member.offset, member.type->bytes), look, core);
  const unsigned bits = std::min(member.bits, 64U), first = member.first_bit % 64;
  const uint64_t bytes = ceil_div(first + bits, 8);
  const uint64_t field =
      read_number(holder.part(member.offset, bytes), bytes, look, core) >> first & low_mask(bits);
  if (is_unsigned(member.type->number)) return {.type = Type::u64, .bits = field};
  return {.bits = static_cast<uint64_t>(sign_extend(field, bits))};
}

// The narrow formats are classes, with the format in their name.
Type element_type(const DataType& type) {
  if (type.kind == Kind::number) return type.number;
  for (const Type narrow : {Type::e4m3, Type::e5m2, Type::e8m0, Type::hif8}) {
    if (type.name == fmt::format("NarrowByte<kiln::format::{}>", name_of(narrow))) return narrow;
  }
  return Type::u8;
}

Space space_of_position(std::string_view position) {
  constexpr std::pair<std::string_view, Space> kSpaces[] = {
      {"A1", Space::l1},   {"B1", Space::l1},       {"C1", Space::l1},  {"SPM", Space::l1},
      {"TSCM", Space::l1}, {"A2", Space::l0a},      {"B2", Space::l0b}, {"CO1", Space::l0c},
      {"C2", Space::bt},   {"C2PIPE2GM", Space::fb}};
  for (const auto& [name, space] : kSpaces) {
    if (name == position) return space;
  }
  return Space::ub;
}

// A pointer if its size is not known.
std::optional<Value> tensor_value(const DataType& type, const Storage& storage, Inspector& look,
                                  CoreId core) {
  const bool is_local = type.name.starts_with("LocalTensor<");
  const auto start = find_member(type, is_local ? "address_" : "data_");
  const auto size = find_member(type, is_local ? "bytes_" : "size_");
  if ((!is_local && !type.name.starts_with("GlobalTensor<")) || !start || !size ||
      type.element == nullptr) {
    return std::nullopt;
  }
  const auto read = [&](const std::optional<DataType::Member>& member) -> std::optional<uint64_t> {
    try {
      if (member) return member_value(*member, storage, look, core).bits;
    } catch (const InputError&) {
      return std::nullopt;
    }
    return std::nullopt;
  };
  Value value{.form = Form::pointer,
              .type = element_type(*type.element),
              .bits = member_value(*start, storage, look, core).bits};
  const auto position = find_member(type, "position_");
  if (const auto number = read(position)) {
    const auto name = position->type->enumerators.find(static_cast<int64_t>(*number));
    if (name != position->type->enumerators.end())
      value.bits = address_in(space_of_position(name->second), value.bits);
  } else if (is_local && emu::kind_of(core) == CoreKind::aic) {
    throw InputError("The tensor's position has been optimised out here.");
  }
  if (const uint64_t count = read(size).value_or(0) / (is_local ? size_of(value.type) : 1)) {
    value.form = Form::array;
    value.shape = {count};
  }
  return value;
}

std::string format_nested(const DataType& type, const Storage& storage, Inspector& look,
                          CoreId core, char letter, uint64_t max_elements, int depth) {
  const auto nested = [&](const DataType& part, uint64_t offset) {
    return format_nested(part, storage.part(offset, part.bytes), look, core, letter,
                         std::min(max_elements, kElementsInsideObjects), depth + 1);
  };
  try {
    const Value value = value_at(type, storage, look, core);
    if (value.form != Form::object) return format_value(value, look, core, letter, max_elements);
    if (depth == kMaxNesting) return "{...}";
    if (type.kind == Kind::reference) {
      return format_nested(*value.data_type, value.storage, look, core, letter, max_elements,
                           depth + 1);
    }
    std::string text;
    for (uint64_t i = 0; i < std::min(type.count, max_elements); ++i) {
      text += (i > 0 ? ", " : "") + nested(*type.element, i * type.element->bytes);
    }
    for (const DataType::Member& member : type.members) {
      if (member.name.empty() && member.type->members.empty()) continue;
      text += fmt::format("{}{} = {}", text.empty() ? "" : ", ",
                          member.name.empty() ? "<" + member.type->name + ">" : member.name,
                          member.bits == 0 ? nested(*member.type, member.offset)
                                           : format_value(member_value(member, storage, look, core),
                                                          look, core, letter, 1));
    }
    return "{" + text + (type.count > max_elements ? "...}" : "}");
  } catch (const InputError& error) {
    const bool is_gone = std::string_view(error.what()).find("optimised") != std::string_view::npos;
    return fmt::format("<{}>", is_gone ? "optimised out" : error.what());
  }
}

// Whether the frame is the running function or a call inlined into it, so that its registers hold.
bool is_running(Inspector& look, CoreId core, size_t frame) {
  return frame < look.sources(look.image_of(core)).frames(look.origin(core).pc).size();
}

}  // namespace

std::vector<linker::Variable> locals_of(Inspector& look, CoreId core, size_t frame) {
  if (look.has_returned(core)) throw InputError("This core has returned, so it has no frame.");
  if (!is_running(look, core, frame)) {
    throw InputError(
        "Variables are known only in the running function and the calls inlined into it; "
        "`finish` first, or attach gdb with --gdb.");
  }
  return look.variables(look.image_of(core)).locals(look.origin(core).pc, frame);
}

std::optional<Value> variable_named(std::string_view name, Debugger& debugger, CoreId core,
                                    size_t frame) {
  Inspector& look = debugger.look();
  const emu::Origin origin = look.origin(core);
  if (frame == 0) frame = look.frames(origin).size() - look.user_frames(origin).size();
  const auto value_of = [&](const linker::Variable& variable) {
    return value_at(*variable.type, locate(variable, debugger, core), look, core);
  };
  const bool names_buffer = std::ranges::any_of(
      debugger.target().buffers(),
      [&](const auto& buffer) { return buffer.name == name || buffer.other_name == name; });
  linker::VariableMap& variables = look.variables(look.image_of(core));
  if (look.has_returned(core) || !is_running(look, core, frame)) {
    const auto global = variables.global(origin.pc, name);
    if (global) return value_of(*global);
    if (names_buffer || !variables.mentions(name)) return std::nullopt;
  }
  const std::vector<linker::Variable> locals = locals_of(look, core, frame);
  const auto local = std::ranges::find(locals, name, &linker::Variable::name);
  if (local != locals.end()) {
    const bool gives_way =
        names_buffer && local->is_parameter && local->type->kind == Kind::pointer;
    return gives_way ? std::nullopt : std::optional(value_of(*local));
  }
  const auto self = std::ranges::find(locals, "this", &linker::Variable::name);
  if (self != locals.end() && self->type->element != nullptr &&
      find_member(*self->type->element, name)) {
    return member_of(value_of(*self), name, look, core);
  }
  const auto global = variables.global(origin.pc, name);
  return global ? std::optional(value_of(*global)) : std::nullopt;
}

Value value_at(const DataType& type, const Storage& storage, Inspector& look, CoreId core) {
  const auto read = [&] { return read_number(storage, type.bytes, look, core); };
  switch (type.kind) {
    case Kind::number:
      return {.type = type.number,
              .bits = read(),
              .address = storage.address,
              .in_register = storage.in_register,
              .data_type = &type};
    case Kind::reference:
      if (type.element->kind == Kind::reference) throw InputError("The type is damaged.");
      return value_at(*type.element, {read()}, look, core);
    case Kind::pointer:
      return {.form = Form::pointer,
              .type = element_type(*type.element),
              .bits = read(),
              .data_type = type.element->kind == Kind::number ? nullptr : &type};
    case Kind::array:
      if (type.element->kind != Kind::number || !storage.address || type.count == 0) break;
      return {.form = Form::array,
              .type = type.element->number,
              .bits = *storage.address,
              .shape = {type.count}};
    case Kind::structure:
      if (auto tensor = tensor_value(type, storage, look, core)) return *tensor;
  }
  return {.form = Form::object,
          .type = Type::u8,
          .bits = storage.address.value_or(0),
          .data_type = &type,
          .storage = storage};
}

Value member_of(const Value& value, std::string_view name, Inspector& look, CoreId core) {
  const bool is_pointer = value.form == Form::pointer && value.data_type != nullptr;
  if (!is_pointer && value.form != Form::object)
    throw InputError(fmt::format("Only a structure has a member such as \"{}\".", name));
  const DataType& type = is_pointer ? *value.data_type->element : *value.data_type;
  if (const auto member = find_member(type, name))
    return member_value(*member, is_pointer ? Storage{value.bits} : value.storage, look, core);
  std::vector<std::string_view> names;
  names.reserve(type.members.size());
  for (const DataType::Member& member : type.members) names.emplace_back(member.name);
  throw InputError(fmt::format("There is no member named {}{}", name, did_you_mean(name, names)));
}

Value element_of(const Value& value, uint64_t index, Inspector& look, CoreId core) {
  if (value.data_type->kind == Kind::structure) throw InputError("A structure has no elements.");
  const DataType& element = *value.data_type->element;
  const Storage all = value.form == Form::pointer ? Storage{value.bits} : value.storage;
  return value_at(element, all.part(index * element.bytes, element.bytes), look, core);
}

std::string format_object(const DataType& type, const Storage& storage, Inspector& look,
                          CoreId core, char letter, uint64_t max_elements) {
  return format_nested(type, storage, look, core, letter, max_elements, 0);
}

}  // namespace kiln::debugger
