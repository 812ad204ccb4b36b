// What the parts of the decoder share. Each takes one group of the architecture manual's index by
// encoding, and its functions are named after that index's classes.
#pragma once

#include "isa/a64/instruction.h"
#include "isa/support/arithmetic.h"

namespace kiln::isa::a64 {

struct Word {
  uint32_t value;

  [[nodiscard]] bool is(uint32_t mask, uint32_t pattern) const { return (value & mask) == pattern; }
  [[nodiscard]] bool bit(unsigned index) const { return (value >> index & 1) != 0; }
  [[nodiscard]] uint8_t field(unsigned low, unsigned width) const {
    return static_cast<uint8_t>(bit_field(value, low, width));
  }
  [[nodiscard]] int32_t signed_field(unsigned low, unsigned width) const {
    return static_cast<int32_t>(sign_extend(value >> low, width));
  }

  // The register in the five bits from `low`: a V register or a base, a source, a result.
  [[nodiscard]] uint8_t reg(unsigned low) const { return field(low, 5); }
  [[nodiscard]] uint8_t source(unsigned low) const { return reg(low) == 31 ? kZero : reg(low); }
  [[nodiscard]] uint8_t result(unsigned low = 0) const { return reg(low) == 31 ? kNone : reg(low); }

  [[nodiscard]] uint8_t integer_bits() const { return bit(31) ? 64 : 32; }
  [[nodiscard]] uint8_t vector_bits() const { return bit(30) ? 128 : 64; }
  // As Instruction::condition.
  [[nodiscard]] uint16_t condition(unsigned low) const;
};

constexpr uint8_t small(uint64_t value) { return static_cast<uint8_t>(value); }

Instruction decode_immediate(Word word);
Instruction decode_register(Word word);
Instruction decode_memory(Word word);
Instruction decode_float(Word word);
Instruction decode_simd(Word word);

// The 8-bit constant of `fmov`, as a float of 4 or 8 bytes.
uint64_t expand_float(uint8_t constant, unsigned bytes);

}  // namespace kiln::isa::a64
