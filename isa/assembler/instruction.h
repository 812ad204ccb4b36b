// From one instruction's text to its words.
#pragma once

#include "isa/assembler/expression.h"

namespace kiln::isa {

struct Register {
  char kind = 'x';  // x w b h s d q
  uint32_t number = 0;
  bool is_sp = false;  // number 31 is otherwise the zero register

  bool operator==(const Register&) const = default;
  [[nodiscard]] bool is_general() const { return kind == 'x' || kind == 'w'; }
};

// Without aliases.
std::optional<Register> parse_register(std::string_view text);

// What an instruction needs from the program around it. This base has only an address.
class Scope : public Names {
 public:
  [[nodiscard]] virtual uint64_t pc() const = 0;
  [[nodiscard]] virtual std::optional<Register> find_register(std::string_view text) const {
    return parse_register(text);
  }
  // "; did you mean ...", or nothing.
  [[nodiscard]] virtual std::string register_hint(std::string_view) const { return {}; }
  [[nodiscard]] virtual uint16_t tile_number(std::string_view name) const;
  // Both give the address of what they have stored.
  virtual uint64_t store_literal(std::string_view text, unsigned bytes);
  virtual uint64_t store_string(std::string_view text);
};

using Words = std::vector<uint32_t>;

// Nothing if no instruction has this mnemonic. Throws SyntaxError.
std::optional<Words> encode_statement(const Statement& statement, Scope& scope);

std::optional<Words> encode_scalar(const Statement& statement, Scope& scope);
std::optional<Words> encode_npu(const Statement& statement, Scope& scope);

std::vector<std::string_view> scalar_mnemonics();

inline constexpr uint32_t kNopWord = 0xd503201f;

}  // namespace kiln::isa
