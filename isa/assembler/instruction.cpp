#include "isa/assembler/instruction.h"

#include "isa/assembler/lexer.h"
#include "isa/assembler/scalar.h"
#include "isa/support/text.h"

namespace kiln::isa {

std::optional<Register> parse_register(std::string_view text) {
  if (text.size() < 2 || text.size() > 3) return std::nullopt;
  const std::string name = lower_case(text);
  if (name == "sp" || name == "wsp") return Register{name == "sp" ? 'x' : 'w', 31, true};
  if (name == "xzr" || name == "wzr") return Register{name[0], 31};
  if (name == "fp" || name == "lr") return Register{'x', name == "fp" ? 29U : 30U};
  const std::string digits = name.substr(1);
  if (std::string_view("xwbhsdq").find(name[0]) == std::string_view::npos || !is_digits(digits) ||
      (digits.size() == 2 && digits[0] == '0')) {
    return std::nullopt;
  }
  const Register found{name[0], static_cast<uint32_t>(std::stoi(digits))};
  if (found.number > (found.is_general() ? 30U : 31U)) return std::nullopt;
  return found;
}

uint16_t Scope::tile_number(std::string_view name) const {
  throw SyntaxError{name, "no tile has this name"};
}

uint64_t Scope::store_literal(std::string_view text, unsigned) {
  throw SyntaxError{text, "there is no literal pool here"};
}

uint64_t Scope::store_string(std::string_view text) {
  throw SyntaxError{text, "there is no room for a string here"};
}

std::optional<Words> encode_statement(const Statement& statement, Scope& scope) {
  // `dsb` is in both sets; only A64's own options select the scalar one.
  const bool npu_fence = statement.name == "dsb" && (statement.operands.size() != 1 ||
                                                     !a64::barrier_option(statement.operands[0]));
  if (!npu_fence) {
    if (auto words = encode_scalar(statement, scope)) return words;
  }
  return encode_npu(statement, scope);
}

}  // namespace kiln::isa
