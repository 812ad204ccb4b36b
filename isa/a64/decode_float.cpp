// Scalar floating point. ARMv8.0 computes in 4 or 8 bytes, and only converts to and from 2.
#include "isa/a64/word.h"

namespace kiln::isa::a64 {
namespace {

// By the `type` field; 0 for none.
constexpr uint8_t kFloatBytes[] = {4, 8, 0, 2};

Instruction on_float(Word word, Opcode opcode) {
  const uint8_t bytes = kFloatBytes[word.field(22, 2)];
  return {.opcode = opcode,
          .d = word.reg(0),
          .n = word.reg(5),
          .bits = small(bytes * 8U),
          .element = bytes};
}

Instruction on_two_floats(Word word, Opcode opcode) {
  Instruction instruction = on_float(word, opcode);
  instruction.m = word.reg(16);
  return instruction;
}

// `bits` is the integer's width, and `amount` its fraction bits.
Instruction conversion(Word word, Opcode opcode) {
  const bool from_general =
      opcode == Opcode::general_to_float || opcode == Opcode::other_from_general;
  return {.opcode = opcode,
          .d = from_general ? word.reg(0) : word.result(),
          .n = from_general ? word.source(5) : word.reg(5),
          .bits = word.integer_bits(),
          .element = kFloatBytes[word.field(22, 2)],
          .is_signed = !word.bit(16)};
}

Instruction move_to_or_from_general(Word word) {
  const bool upper_half = word.is(0x80d80000, 0x80880000);
  if (!upper_half && (word.field(19, 2) != 0 || word.field(22, 2) != word.field(31, 1))) return {};
  Instruction move{.bits = word.integer_bits(),
                   .element = small(word.integer_bits() / 8U),
                   .lane = small(upper_half ? 1 : 0)};
  if (word.bit(16)) {
    move.opcode = upper_half ? Opcode::ins_general : Opcode::dup_general;
    move.d = word.reg(0);
    move.n = word.source(5);
  } else {
    move.opcode = Opcode::lane_to_general;
    move.d = word.result();
    move.n = word.reg(5);
  }
  return move;
}

Instruction integer_conversion(Word word) {
  const unsigned kind = word.field(17, 2), mode = word.field(19, 2);
  if (kind == 3) return move_to_or_from_general(word);
  if (word.bit(23) || (kind != 0 && mode != 0)) return {};
  if (kind == 1) return conversion(word, Opcode::general_to_float);
  Instruction convert = conversion(word, Opcode::float_to_general);
  convert.rounding = kind == 2 ? Rounding::nearest_away : static_cast<Rounding>(mode);
  return convert;
}

Instruction float_one_source(Word word) {
  const unsigned code = word.field(15, 6);
  if (code / 4 == 1) {
    Instruction convert = on_float(word, Opcode::fcvt);
    convert.bits = small(kFloatBytes[code % 4] * 8U);
    const bool legal = convert.element != 0 && convert.bits != 0 && code % 4 != word.field(22, 2);
    return legal ? convert : Instruction{};
  }
  if (word.bit(23)) return {};
  constexpr Opcode kSimple[] = {Opcode::dup_lane, Opcode::fabs, Opcode::fneg, Opcode::fsqrt};
  if (code < 4) return on_float(word, kSimple[code]);
  if (code == 13 || code > 15) return {};
  Instruction round = on_float(word, Opcode::frint);
  // frintx and frinti follow FPCR, whose other modes are left to the general engine.
  round.rounding = code <= 12 ? static_cast<Rounding>(code - 8) : Rounding::nearest_even;
  return round;
}

Instruction float_two_sources(Word word) {
  // fmaxnm and fminnm differ from fmax and fmin only on a NaN.
  constexpr Opcode kCodes[16] = {Opcode::fmul, Opcode::fdiv, Opcode::fadd,
                                 Opcode::fsub, Opcode::fmax, Opcode::fmin,
                                 Opcode::fmax, Opcode::fmin, Opcode::fnmul};
  return on_two_floats(word, kCodes[word.field(12, 4)]);
}

Instruction float_three_sources(Word word) {
  Instruction fused = on_two_floats(word, Opcode::fmadd);
  fused.a = word.reg(10);
  fused.immediate =
      (word.bit(21) ? kNegatesAddend : 0) | (word.bit(21) != word.bit(15) ? kNegatesProduct : 0);
  return fused;
}

// As for integers, `down` holds the flags of a condition that fails.
Instruction float_compare(Word word, bool conditional) {
  Instruction compare = on_two_floats(word, conditional ? Opcode::fccmp : Opcode::fcmp);
  compare.d = kNone;
  if (conditional) {
    compare.condition = word.condition(12);
    compare.down = word.field(0, 4);
  } else if (word.bit(3)) {
    compare.m = kZero;
  }
  return compare;
}

}  // namespace

uint64_t expand_float(uint8_t constant, unsigned bytes) {
  const unsigned exponent_bits = bytes == 4 ? 8 : 11;
  const uint64_t sign = constant >> 7;
  const uint64_t high =
      (constant & 0x40) != 0 ? low_mask(exponent_bits - 3) : uint64_t{1} << (exponent_bits - 3);
  const uint64_t leading = (sign << (exponent_bits - 2) | high) << 6 | (constant & 0x3fU);
  return leading << (bytes * 8 - exponent_bits - 5);
}

Instruction decode_float(Word word) {
  if (word.bit(29)) return {};
  if (word.is(0x01200000, 0)) {
    return conversion(word, word.bit(17) ? Opcode::other_from_general : Opcode::other_to_general);
  }
  if (word.is(0x0120fc00, 0x00200000)) return integer_conversion(word);
  if (word.bit(31)) return {};
  if (word.is(0x01007c00, 0x00004000)) return float_one_source(word);
  if (word.bit(23)) return {};
  if (word.bit(24)) return float_three_sources(word);
  if (word.is(0xfc07, 0x2000)) return float_compare(word, false);
  if (word.is(0x0c00, 0x0400)) return float_compare(word, true);
  if (word.is(0x0c00, 0x0800)) return float_two_sources(word);
  if (word.is(0x0c00, 0x0c00)) {
    Instruction select = on_two_floats(word, Opcode::fcsel);
    select.condition = word.condition(12);
    return select;
  }
  if (!word.is(0x1fe0, 0x1000)) return {};
  return {.immediate = expand_float(word.field(13, 8), word.bit(22) ? 8 : 4),
          .opcode = Opcode::movi,
          .d = word.reg(0)};
}

}  // namespace kiln::isa::a64
