// The A64 encoder: a table of mnemonics, each with a function for its family of forms.
#pragma once

#include <span>

#include "isa/assembler/instruction.h"

namespace kiln::isa::a64 {

enum class Sp : uint8_t { no, yes };  // whether register 31 is sp here, or the zero register

// `lsl #3`, `sxtw`
struct Modifier {
  bool is_extend = false;
  uint32_t type = 0;  // as encoded: lsl lsr asr ror, or uxtb ... sxtx
  std::optional<uint32_t> amount = {};
  std::string_view text = {};

  [[nodiscard]] bool is_lsl() const { return !is_extend && type == 0; }
};

// The operands of one instruction. Every accessor throws SyntaxError for what does not fit.
class Operands {
 public:
  Operands(std::string_view mnemonic, std::vector<std::string_view> texts, Scope& scope)
      : mnemonic_(mnemonic), texts_(std::move(texts)), scope_(scope) {}

  [[nodiscard]] Scope& scope() const { return scope_; }
  [[nodiscard]] size_t size() const { return texts_.size(); }
  [[nodiscard]] std::string_view text(size_t i) const;
  void expect(size_t min, size_t max) const;
  void expect(size_t count) const { expect(count, count); }
  [[noreturn]] void fail(size_t i, const std::string& message) const;

  // An alias is its base instruction with a zero register, as wide as operand 0, put in at `i`.
  void insert_zero(size_t i);

  [[nodiscard]] std::optional<Register> find_register(size_t i) const;
  // `kinds` lists the letters that are allowed.
  [[nodiscard]] Register any(size_t i, std::string_view kinds, Sp sp = Sp::no) const;
  [[nodiscard]] Register general(size_t i, Sp sp = Sp::no) const { return any(i, "xw", sp); }
  [[nodiscard]] uint32_t number(size_t i, char kind, Sp sp = Sp::no) const;

  [[nodiscard]] int64_t integer(size_t i) const;
  [[nodiscard]] uint32_t field(size_t i, int64_t min, int64_t max, std::string_view what) const;
  // A signed field of `bits` that counts units of `scale`.
  [[nodiscard]] uint32_t scaled(size_t i, int64_t value, unsigned bits, int64_t scale,
                                std::string_view what) const;
  // The same, for the distance from here to the address in operand `i`.
  [[nodiscard]] uint32_t target(size_t i, unsigned bits, int64_t scale = 4) const;
  [[nodiscard]] uint32_t condition(size_t i) const;
  [[nodiscard]] Modifier modifier(size_t i) const;  // `lsl` with no amount if `i` is past the end

  // Words that come before the one that the encoder returns.
  Words prefix;

 private:
  std::string_view mnemonic_;
  std::vector<std::string_view> texts_;
  Scope& scope_;
};

constexpr uint32_t sf(const Register& r) { return r.kind == 'x' ? 1U << 31 : 0; }
constexpr uint32_t width_of(const Register& r) { return r.kind == 'x' ? 64 : 32; }

struct Form {
  std::string_view mnemonic;
  uint32_t (*encode)(Operands&, uint32_t base);
  uint32_t base;
  int zero_at = -1;  // for an alias: see Operands::insert_zero
};

std::span<const Form> integer_forms();
std::span<const Form> memory_forms();
std::span<const Form> float_forms();
std::span<const Form> control_forms();

std::optional<uint32_t> barrier_option(std::string_view text);
std::optional<uint32_t> condition_code(std::string_view text);

}  // namespace kiln::isa::a64
