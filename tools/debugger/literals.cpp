#include "tools/debugger/literals.h"

#include <fmt/core.h>

#include "isa/assembler/diagnostics.h"
#include "isa/assembler/expression.h"
#include "isa/support/text.h"

namespace kiln::debugger {
namespace {

// clang-format off
constexpr std::pair<std::string_view, Type> kTypeNames[] = {
    {"char", Type::i8}, {"short", Type::i16}, {"int", Type::i32}, {"long", Type::i64},
    {"unsigned char", Type::u8}, {"unsigned short", Type::u16}, {"unsigned int", Type::u32},
    {"unsigned", Type::u32}, {"unsigned long", Type::u64}, {"size_t", Type::u64},
    {"int8_t", Type::i8}, {"int16_t", Type::i16}, {"int32_t", Type::i32}, {"int64_t", Type::i64},
    {"uint8_t", Type::u8}, {"uint16_t", Type::u16}, {"uint32_t", Type::u32},
    {"uint64_t", Type::u64}, {"half", Type::f16}, {"bfloat16_t", Type::bf16}, {"float", Type::f32},
    {"double", kDouble}, {"f64", kDouble}, {"void", Type::u8}};
// clang-format on

}  // namespace

std::optional<Type> type_named(std::string_view name) {
  for (const auto& [known, type] : kTypeNames) {
    if (known == name) return type;
  }
  return name == "none" ? std::nullopt : parse_name<Type>(name);
}

std::string_view without_qualifiers(std::string_view type) {
  for (const std::string_view word : {"const ", "volatile ", "__gm__ ", "__ubuf__ ", "struct "}) {
    if (type.starts_with(word)) return without_qualifiers(trim(type.substr(word.size())));
  }
  return type;
}

Value parse_number(std::string_view word) {
  const bool is_hex = word.starts_with("0x") || word.starts_with("0X");
  const size_t suffix = word.find_last_not_of(is_hex ? "uUlL" : "uUlLfF") + 1;
  try {
    const isa::Value value = isa::evaluate(word.substr(0, suffix), isa::Names());
    return value.real ? real_value(*value.real) : integer_value(value.integer);
  } catch (const isa::SyntaxError&) {
    throw InputError(fmt::format("Invalid number \"{}\".", word));
  }
}

}  // namespace kiln::debugger
