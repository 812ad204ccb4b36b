// The one A64 decoder. It takes a word apart into an operation and its operands, with aliases and
// encodings folded away: `mov`, `movz` and `orr` all become `orr`, and `tbz` is a `cbz` with a
// mask.
#pragma once

#include <cstdint>

namespace kiln::isa::a64 {

// Register 31 means one of three things, which the decoder tells apart.
inline constexpr uint8_t kLink = 30;
inline constexpr uint8_t kSp = 31;
inline constexpr uint8_t kZero = 32;  // also any source that the instruction does not have
inline constexpr uint8_t kNone = 33;  // a result that is dropped, or a register that is not there

// clang-format off
enum class Opcode : uint8_t {
  illegal,  // also what firmware has no use for: exceptions and most system registers
  trap, nop, fence,

  // X registers to an X register or the flags
  add, adds, sub, subs, adc, adcs, bit_and, ands, orr, eor, movk, adr, adrp,
  ubfm, sbfm, bfm, extr, shift, udiv, sdiv, madd, msub, maddl, msubl, smulh, umulh,
  csel, ccmp, ccmn, clz, rbit, rev, read_flags, write_flags, read_fpcr, write_fpcr, read_fpsr,
  write_fpsr, other_integer,

  b, bl, b_cond, cbz, cbnz, br, blr, ret,

  load_literal, load, store, load_structure, load_replicate, store_structure,

  // Floats in V registers, one or several lanes
  fadd, fsub, fmul, fnmul, fdiv, fmax, fmin, fabd, fabs, fneg, fsqrt, fmadd, frint, fcvt,
  fcsel, fcmp, fccmp, lane_to_float, float_to_lane, general_to_float, float_to_general,

  // Integer lanes of V registers
  movi, dup_general, dup_lane, ins_general, ins_lane, lane_to_general,
  vadd, vsub, vmul, vand, vorr, veor, vselect, vshl, vshr, vwiden, vnarrow, cnt, addv, addlv, ext,

  // Decoded only as far as their registers. Some may be no instruction at all.
  other_simd, other_from_general, other_to_general,
};
// clang-format on

// What is done to register m first. The last eight take its low part, then shift it left.
// clang-format off
enum class Modifier : uint8_t { lsl, lsr, asr, ror, uxtb, uxth, uxtw, uxtx, sxtb, sxth, sxtw, sxtx };
// clang-format on
enum class Indexing : uint8_t { offset, pre, post };
enum class Rounding : uint8_t { nearest_even, up, down, to_zero, nearest_away };

// The signs of a fused multiply-add, in `immediate`.
inline constexpr uint64_t kNegatesProduct = 1;
inline constexpr uint64_t kNegatesAddend = 2;

struct Instruction {
  // The second operand, or an offset, is register m after `modifier` and `amount`, exclusive-or
  // this. So with m = kZero it is a constant, and all ones invert. Elsewhere it is a mask.
  uint64_t immediate = 0;
  int32_t displacement = 0;  // from the instruction: bytes, or for `adrp` pages
  uint16_t condition = 0;    // a bit for each value of NZCV under which it holds
  Opcode opcode = Opcode::illegal;
  uint8_t d = kNone;  // the result; for a store, the first register stored
  uint8_t n = kZero;  // for memory, the base
  uint8_t m = kZero;
  uint8_t a = kZero;  // the addend; the second register of a pair
  uint8_t bits = 64;  // of the operation: 32 or 64, or in a V register 8 to 128
  Modifier modifier = Modifier::lsl;
  uint8_t amount = 0;
  // A bit field goes to the top by `amount`, down by `down`, and to its place by `up`.
  uint8_t down = 0;
  uint8_t up = 0;
  uint8_t element = 0;  // bytes of a lane, or of each register loaded or stored
  uint8_t lane = 0;
  uint8_t registers = 1;  // from d, or from n for a table; 2 for a pair
  uint8_t bytes = 0;      // of memory
  Indexing indexing = Indexing::offset;
  Rounding rounding = Rounding::nearest_even;
  uint8_t status = kNone;  // of an exclusive store
  bool is_signed : 1 = false;
  bool simd : 1 = false;         // a load or store of V registers
  bool interleaved : 1 = false;  // ld2 to st4
  bool one_lane : 1 = false;     // a structure of one lane of each register

  bool operator==(const Instruction&) const = default;

  [[nodiscard]] bool is_between(Opcode first, Opcode last) const {
    return opcode >= first && opcode <= last;
  }
  // Through a base register.
  [[nodiscard]] bool accesses_memory() const {
    return is_between(Opcode::load, Opcode::store_structure);
  }
  [[nodiscard]] bool is_structure() const {
    return is_between(Opcode::load_structure, Opcode::store_structure);
  }
  [[nodiscard]] bool stores() const {
    return opcode == Opcode::store || opcode == Opcode::store_structure;
  }
  [[nodiscard]] bool is_branch() const { return is_between(Opcode::b, Opcode::ret); }
  [[nodiscard]] bool is_conditional_branch() const {
    return is_between(Opcode::b_cond, Opcode::cbnz);
  }
  [[nodiscard]] bool is_call() const { return opcode == Opcode::bl || opcode == Opcode::blr; }
  // Whether target() means anything.
  [[nodiscard]] bool has_target() const {
    return is_between(Opcode::b, Opcode::cbnz) || opcode == Opcode::adr ||
           opcode == Opcode::load_literal;
  }
  [[nodiscard]] uint64_t target(uint64_t pc) const {
    return pc + static_cast<uint64_t>(int64_t{displacement});
  }
};

// NPU words are illegal here; see isa/table/encoding.h.
Instruction decode(uint32_t word);

}  // namespace kiln::isa::a64
