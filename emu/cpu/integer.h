// What A64's integer instructions compute. A result may have stray bits above the instruction's
// width, which `write_result` drops.
#pragma once

#include <bit>

#include "emu/cpu/register_file.h"
#include "isa/a64/instruction.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu::cpu {

using isa::a64::Instruction;
using isa::a64::Modifier;
using isa::a64::Opcode;

constexpr uint64_t narrowed(uint64_t value, unsigned bits) {
  return value & (UINT64_MAX >> (64 - bits));
}
constexpr uint64_t extended(uint64_t value, unsigned bits, bool is_signed = true) {
  return is_signed ? static_cast<uint64_t>(sign_extend(value, bits)) : narrowed(value, bits);
}

inline void write_result(const Instruction& i, RegisterFile& r, uint64_t value) {
  r.x[i.d] = narrowed(value, i.bits);
}

inline bool holds(const Instruction& i, const RegisterFile& r) {
  return (i.condition >> r.nzcv & 1) != 0;
}

[[gnu::always_inline]] inline uint64_t modified(uint64_t value, Modifier modifier, unsigned amount,
                                                unsigned bits) {
  if (modifier == Modifier::lsl) return value << amount;
  if (modifier >= Modifier::uxtb) {
    const unsigned kind = static_cast<unsigned>(modifier) - static_cast<unsigned>(Modifier::uxtb);
    return extended(value, 8U << kind % 4, kind >= 4) << amount;
  }
  if (modifier == Modifier::asr) return static_cast<uint64_t>(sign_extend(value, bits) >> amount);
  const uint64_t wrapped = modifier == Modifier::ror ? value << (bits - amount) % bits : 0;
  return narrowed(value, bits) >> amount | wrapped;
}

// Where a shape says that there is none, this is a constant.
[[gnu::always_inline]] inline uint64_t register_m(const Instruction& i, const RegisterFile& r) {
  return __builtin_constant_p(i.m) && i.m == isa::a64::kZero ? 0 : r.x[i.m];
}

[[gnu::always_inline]] inline uint64_t second_operand(const Instruction& i, const RegisterFile& r) {
  return modified(register_m(i, r), i.modifier, i.amount, i.bits) ^ i.immediate;
}

// These three work at the top of 64 bits, so that one test serves both widths.
inline uint64_t add_setting_flags(RegisterFile& r, unsigned bits, uint64_t a, uint64_t b,
                                  uint64_t carry) {
  const uint64_t result = a + b + carry;
  const uint64_t left = a << (64 - bits), right = b << (64 - bits), sum = result << (64 - bits);
  const uint64_t carries = (left & right) | ((left | right) & ~sum);
  const uint64_t overflows = (left ^ sum) & (right ^ sum);
  r.nzcv = static_cast<uint32_t>(sum >> 63 << 3 | uint64_t{sum == 0} << 2 | carries >> 63 << 1 |
                                 overflows >> 63);
  return result;
}

inline uint64_t subtract_setting_flags(RegisterFile& r, unsigned bits, uint64_t a, uint64_t b) {
  const uint64_t left = a << (64 - bits), right = b << (64 - bits);
  int64_t top = 0;
  const bool overflows =
      __builtin_sub_overflow(static_cast<int64_t>(left), static_cast<int64_t>(right), &top);
  r.nzcv = uint32_t{top < 0} * 8 + uint32_t{top == 0} * 4 + uint32_t{left >= right} * 2 +
           uint32_t{overflows};
  return a - b;
}

inline uint64_t and_setting_flags(RegisterFile& r, unsigned bits, uint64_t result) {
  const uint64_t top = result << (64 - bits);
  r.nzcv = static_cast<uint32_t>(top >> 63 << 3 | uint64_t{top == 0} << 2);
  return result;
}

inline void compare_if(const Instruction& i, RegisterFile& r, uint64_t b, uint64_t carry) {
  if (holds(i, r)) {
    add_setting_flags(r, i.bits, r.x[i.n], b, carry);
  } else {
    r.nzcv = i.down;
  }
}

inline uint64_t unsigned_field(const Instruction& i, uint64_t value) {
  return value << i.amount >> i.down << i.up;
}
inline uint64_t signed_field(const Instruction& i, uint64_t value) {
  return static_cast<uint64_t>(static_cast<int64_t>(value << i.amount) >> i.down) << i.up;
}

inline uint64_t extracted(const Instruction& i, uint64_t high, uint64_t low) {
  return narrowed(low, i.bits) >> i.amount | (i.amount == 0 ? 0 : high << (i.bits - i.amount));
}

// Division by zero gives zero, and the one overflow wraps.
inline uint64_t unsigned_quotient(unsigned bits, uint64_t a, uint64_t b) {
  return narrowed(b, bits) == 0 ? 0 : narrowed(a, bits) / narrowed(b, bits);
}
inline uint64_t signed_quotient(unsigned bits, uint64_t a, uint64_t b) {
  const int64_t divisor = sign_extend(b, bits);
  if (divisor == 0) return 0;
  return divisor == -1 ? 0 - a : static_cast<uint64_t>(sign_extend(a, bits) / divisor);
}

inline uint64_t long_product(const Instruction& i, uint64_t a, uint64_t b) {
  return extended(a, 32, i.is_signed) * extended(b, 32, i.is_signed);
}
inline uint64_t unsigned_high_product(uint64_t a, uint64_t b) {
  return static_cast<uint64_t>(__uint128_t{a} * b >> 64);
}
inline uint64_t signed_high_product(uint64_t a, uint64_t b) {
  return static_cast<uint64_t>(__int128_t{static_cast<int64_t>(a)} * static_cast<int64_t>(b) >> 64);
}

inline uint64_t leading_zeros(unsigned bits, uint64_t value) {
  return static_cast<uint64_t>(std::countl_zero(narrowed(value, bits))) - (64 - bits);
}
inline uint64_t reversed_bytes(unsigned bits, uint64_t value) {
  return __builtin_bswap64(value) >> (64 - bits);
}
inline uint64_t reversed_bits(unsigned bits, uint64_t value) {
  value = (value & 0x5555555555555555) << 1 | (value >> 1 & 0x5555555555555555);
  value = (value & 0x3333333333333333) << 2 | (value >> 2 & 0x3333333333333333);
  value = (value & 0x0f0f0f0f0f0f0f0f) << 4 | (value >> 4 & 0x0f0f0f0f0f0f0f0f);
  return reversed_bytes(bits, value);
}

}  // namespace kiln::emu::cpu
