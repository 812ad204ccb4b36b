#include "linker/variable_map.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <span>

#include "linker/dwarf_reading.h"

namespace kiln::linker {
namespace {

using Kind = DataType::Kind;
using Steps = std::vector<LocationStep>;

constexpr int kMaxTypeDepth = 64;

std::optional<Dwarf_Die> referred(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Die target;
  if (dwarf_formref_die(dwarf_attr_integrate(&die, name, &attribute), &target) == nullptr)
    return std::nullopt;
  return target;
}

bool is_variable(Dwarf_Die& die) {
  return dwarf_tag(&die) == DW_TAG_variable || dwarf_tag(&die) == DW_TAG_formal_parameter;
}

// A static member counts if it is a constant.
bool has_global_value(Dwarf_Die& die) {
  const int tag = dwarf_tag(&die);
  return tag == DW_TAG_variable || tag == DW_TAG_enumerator ||
         (tag == DW_TAG_member && dwarf_hasattr(&die, DW_AT_const_value) != 0);
}

Type number_type(Dwarf_Word encoding, uint64_t bytes, std::string_view name) {
  if (encoding == DW_ATE_float) {
    if (bytes == 2) return name == "__bf16" ? Type::bf16 : Type::f16;
    return bytes == 4 ? Type::f32 : Type::none;
  }
  constexpr Type kSigned[] = {Type::i8, Type::i16, Type::i32, Type::i64};
  constexpr Type kUnsigned[] = {Type::u8, Type::u16, Type::u32, Type::u64};
  const auto width = static_cast<size_t>(std::countr_zero(bytes | 8));
  const bool is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
  return is_signed ? kSigned[width] : kUnsigned[width];
}

Steps steps_of(Dwarf_Die& die, unsigned name, uint64_t pc) {
  Dwarf_Attribute attribute;
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  if (dwarf_attr(&die, name, &attribute) == nullptr ||
      dwarf_getlocation_addr(&attribute, pc, &operations, &count, 1) != 1) {
    return {};
  }
  Steps steps;
  for (const Dwarf_Op& operation : std::span(operations, count)) {
    Dwarf_Block block;
    if (operation.atom == DW_OP_implicit_value &&
        dwarf_getlocation_implicit_value(&attribute, &operation, &block) == 0 &&
        block.length <= 8) {
      uint64_t value = 0;
      std::memcpy(&value, block.data, block.length);
      steps.insert(steps.end(), {{DW_OP_constu, value}, {DW_OP_stack_value}});
    } else {
      steps.push_back({operation.atom, operation.number, operation.number2});
    }
  }
  return steps;
}

// With the frame base, which is always a register here, written out.
Steps location_of(Dwarf_Die& variable, Dwarf_Die& function, uint64_t pc) {
  if (dwarf_hasattr_integrate(&variable, DW_AT_const_value) != 0) {
    return {{DW_OP_constu, number_of(variable, DW_AT_const_value)}, {DW_OP_stack_value}};
  }
  Steps steps = steps_of(variable, DW_AT_location, pc);
  for (LocationStep& step : steps) {
    if (step.operation != DW_OP_fbreg) continue;
    const Steps base = steps_of(function, DW_AT_frame_base, pc);
    if (base.size() != 1 || base[0].operation < DW_OP_reg0 || base[0].operation > DW_OP_reg31)
      return {};
    step.operation = static_cast<uint8_t>(base[0].operation - DW_OP_reg0 + DW_OP_breg0);
  }
  return steps;
}

// Calls visit(entry) for all below `scope` that `enters` lets it reach, until that gives true.
template <class Enters, class Visit>
bool any_below(Dwarf_Die& scope, int depth, const Enters& enters, const Visit& visit) {
  return any_child(scope, [&](Dwarf_Die& child) {
    return visit(child) ||
           (depth < kMaxScopeDepth && enters(child) && any_below(child, depth + 1, enters, visit));
  });
}

// The first entry below `scope` that `accepts` takes, and whose name with its scopes ends in
// `name`.
template <class Accepts>
std::optional<Dwarf_Die> find_named(Dwarf_Die& scope, const std::string& prefix,
                                    std::string_view name, const Accepts& accepts, int depth = 0) {
  std::optional<Dwarf_Die> found;
  any_child(scope, [&](Dwarf_Die& child) {
    const int tag = dwarf_tag(&child);
    const bool is_scope = tag == DW_TAG_namespace || tag == DW_TAG_enumeration_type ||
                          tag == DW_TAG_structure_type || tag == DW_TAG_class_type;
    if (!is_scope && !accepts(child)) return false;
    const std::string whole = prefix + "::" + name_of_entry(child);
    if (whole.ends_with(name) && accepts(child)) {
      found = child;
    } else if (is_scope && depth < kMaxScopeDepth) {
      found = find_named(child, whole, name, accepts, depth + 1);
    }
    return found.has_value();
  });
  return found;
}

std::string after_separator(std::string_view name) { return "::" + std::string(name); }

template <class Object>
using Allocated = std::unique_ptr<Object, decltype(&std::free)>;

}  // namespace

struct VariableMap::State {
  DebugInfo info;
  std::map<Dwarf_Off, DataType> types = {};
  std::deque<DataType> rows = {};  // of arrays with several dimensions
  DataType unknown = {};
  DataType plain_integer = {.kind = Kind::number, .name = "long", .bytes = 8, .number = Type::i64};

  // Of the entry's DW_AT_type, without typedefs and qualifiers.
  const DataType* type_of(Dwarf_Die& holder, int depth = 0) {
    std::optional<Dwarf_Die> die = referred(holder, DW_AT_type);
    return die ? type_at(*die, depth) : &unknown;
  }

  const DataType* type_at(Dwarf_Die die, int depth = 0) {
    if (depth > kMaxTypeDepth || dwarf_peel_type(&die, &die) != 0) return &unknown;
    const auto [entry, is_new] = types.try_emplace(dwarf_dieoffset(&die));
    if (is_new) describe(die, entry->second, depth + 1);
    return &entry->second;
  }

  void describe_array(Dwarf_Die& die, DataType& type, int depth) {
    std::vector<uint64_t> counts;
    any_child(die, [&](Dwarf_Die& dimension) {
      counts.push_back(number_of(dimension, DW_AT_count));
      return false;
    });
    const auto array_of = [](const DataType* element, uint64_t count) {
      return DataType{
          .kind = Kind::array, .bytes = count * element->bytes, .element = element, .count = count};
    };
    const DataType* element = type_of(die, depth);
    for (; counts.size() > 1; counts.pop_back())
      element = &rows.emplace_back(array_of(element, counts.back()));
    type = array_of(element, counts.empty() ? 0 : counts[0]);
  }

  void describe(Dwarf_Die& die, DataType& type, int depth) {
    type.name = name_of_entry(die);
    type.bytes = number_of(die, DW_AT_byte_size);
    switch (dwarf_tag(&die)) {
      case DW_TAG_base_type:
        type.kind = Kind::number;
        type.number = number_type(number_of(die, DW_AT_encoding), type.bytes, type.name);
        return;
      case DW_TAG_enumeration_type:
        type.kind = Kind::number;
        type.number = type_of(die, depth)->kind == Kind::number ? type_of(die)->number : Type::i32;
        any_child(die, [&](Dwarf_Die& child) {
          type.enumerators.emplace(number_of(child, DW_AT_const_value), name_of_entry(child));
          return false;
        });
        return;
      case DW_TAG_pointer_type:
      case DW_TAG_reference_type:
      case DW_TAG_rvalue_reference_type:
        type.kind = dwarf_tag(&die) == DW_TAG_pointer_type ? Kind::pointer : Kind::reference;
        type.bytes = sizeof(uint64_t);
        type.element = type_of(die, depth);
        return;
      case DW_TAG_array_type:
        return describe_array(die, type, depth);
      default:
        any_child(die, [&](Dwarf_Die& child) {
          add_member(child, type, depth);
          return false;
        });
    }
  }

  void add_member(Dwarf_Die& die, DataType& type, int depth) {
    const int tag = dwarf_tag(&die);
    if (tag == DW_TAG_template_type_parameter && type.element == nullptr) {
      type.element = type_of(die, depth);
    }
    if (tag == DW_TAG_template_value_parameter)
      type.constants.push_back(number_of(die, DW_AT_const_value));
    const bool is_static = dwarf_hasattr(&die, DW_AT_declaration) != 0;
    if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) || is_static) return;
    const uint64_t bit = number_of(die, DW_AT_data_bit_offset);
    DataType::Member member{name_of_entry(die),
                            number_of(die, DW_AT_data_member_location) + bit / 8,
                            type_of(die, depth), static_cast<unsigned>(bit % 8),
                            static_cast<unsigned>(number_of(die, DW_AT_bit_size))};
    // The older form counts from the top of the storage unit.
    if (dwarf_hasattr(&die, DW_AT_bit_offset) != 0) {
      member.first_bit = static_cast<unsigned>(8 * number_of(die, DW_AT_byte_size) -
                                               number_of(die, DW_AT_bit_offset) - member.bits);
    }
    type.members.push_back(std::move(member));
  }

  Variable variable(Dwarf_Die& die, Dwarf_Die& function, uint64_t pc) {
    const DataType* type = dwarf_tag(&die) == DW_TAG_enumerator ? &plain_integer : type_of(die);
    return {name_of_entry(die), type, dwarf_tag(&die) == DW_TAG_formal_parameter,
            location_of(die, function, pc)};
  }
};

VariableMap::VariableMap(const Image& image) : state_(new State{DebugInfo(image.elf)}) {}
VariableMap::~VariableMap() = default;

std::vector<Variable> VariableMap::locals(uint64_t pc, size_t level) {
  std::vector<Dwarf_Die> scopes = state_->info.scopes(pc);
  std::vector<Variable> found;
  for (auto scope = scopes.rbegin(); scope != scopes.rend(); ++scope) {
    const bool is_block = dwarf_tag(&*scope) == DW_TAG_lexical_block;
    if (level > 0) {
      level -= is_block ? 0 : 1;
      continue;
    }
    any_child(*scope, [&](Dwarf_Die& child) {
      if (is_variable(child)) found.push_back(state_->variable(child, scopes[0], pc));
      return false;
    });
    if (!is_block) break;
  }
  return found;
}

std::optional<Variable> VariableMap::global(uint64_t pc, std::string_view name) {
  std::vector<Dwarf_Die> scopes = state_->info.scopes(pc);
  Dwarf_Die unit;
  if (scopes.empty() || dwarf_diecu(scopes.data(), &unit, nullptr, nullptr) == nullptr) return {};
  auto found = find_named(unit, "", after_separator(name), has_global_value);
  return found ? std::optional(state_->variable(*found, unit, pc)) : std::nullopt;
}

const DataType* VariableMap::type_named(std::string_view name) {
  const auto defines_type = [](Dwarf_Die& die) {
    const int tag = dwarf_tag(&die);
    return (tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_typedef) &&
           dwarf_hasattr(&die, DW_AT_declaration) == 0;
  };
  for (Dwarf_Die unit : state_->info.units()) {
    if (const auto found = find_named(unit, "", after_separator(name), defines_type))
      return state_->type_at(*found);
  }
  return nullptr;
}

std::vector<const DataType*> VariableMap::types_with_member(std::string_view name) {
  const auto is_wanted = [&](Dwarf_Die& die) {
    return dwarf_tag(&die) == DW_TAG_member && name_of_entry(die) == name;
  };
  std::vector<const DataType*> found;
  for (Dwarf_Die unit : state_->info.units()) {
    any_below(
        unit, 0, [](Dwarf_Die&) { return true; },
        [&](Dwarf_Die& die) {
          if (any_child(die, is_wanted)) found.push_back(state_->type_at(die));
          return false;
        });
  }
  return found;
}

std::vector<const DataType*> VariableMap::parameter_types(std::string_view function) {
  const auto is_namespace = [](Dwarf_Die& die) { return dwarf_tag(&die) == DW_TAG_namespace; };
  const std::string wanted = after_separator(function);
  std::vector<const DataType*> types;
  const auto take_if_wanted = [&](Dwarf_Die& die) {
    if (dwarf_tag(&die) != DW_TAG_subprogram) return false;
    std::string name = after_separator(name_of_entry(die));
    std::erase(name, ' ');
    if (!wanted.ends_with(name)) return false;
    any_child(die, [&](Dwarf_Die& child) {
      if (dwarf_tag(&child) == DW_TAG_formal_parameter) types.push_back(state_->type_of(child));
      return false;
    });
    return true;
  };
  for (Dwarf_Die unit : state_->info.units()) {
    if (any_below(unit, 0, is_namespace, take_if_wanted)) break;
  }
  return types;
}

std::optional<FrameRule> VariableMap::frame_rule(uint64_t pc) const {
  constexpr int kRegisterCount = 96;
  if (state_->info.units().empty()) return std::nullopt;
  Dwarf_CFI* table = dwarf_getcfi(dwarf_cu_getdwarf(state_->info.units()[0].cu));
  Dwarf_Frame* found = nullptr;
  if (table == nullptr || dwarf_cfi_addrframe(table, pc, &found) != 0) return std::nullopt;
  const Allocated<Dwarf_Frame> frame(found, std::free);
  Dwarf_Op* steps = nullptr;
  size_t count = 0;
  if (dwarf_frame_cfa(found, &steps, &count) != 0 || count != 1 || steps->atom != DW_OP_bregx)
    return std::nullopt;
  FrameRule rule{static_cast<unsigned>(steps->number), steps->number2};
  for (int number = 0; number < kRegisterCount; ++number) {
    Dwarf_Op room[3];
    if (dwarf_frame_register(found, number, room, &steps, &count) == 0 && count == 2 &&
        steps[0].atom == DW_OP_call_frame_cfa && steps[1].atom == DW_OP_plus_uconst) {
      rule.saved[static_cast<unsigned>(number)] = steps[1].number;
    }
  }
  return rule;
}

uint64_t VariableMap::skip_prologue(uint64_t pc) const {
  std::vector<Dwarf_Die> scopes = state_->info.scopes(pc);
  Dwarf_Addr* found = nullptr;
  if (scopes.empty() || dwarf_entry_breakpoints(scopes.data(), &found) < 1) return pc;
  const Allocated<Dwarf_Addr> addresses(found, std::free);
  return std::max<uint64_t>(pc, *addresses);
}

bool VariableMap::mentions(std::string_view name) const {
  return std::ranges::any_of(state_->info.units(), [&](Dwarf_Die unit) {
    return any_below(
        unit, 0, [](Dwarf_Die&) { return true; },
        [&](Dwarf_Die& die) {
          return (is_variable(die) || has_global_value(die) || dwarf_tag(&die) == DW_TAG_member) &&
                 name_of_entry(die) == name;
        });
  });
}

}  // namespace kiln::linker
