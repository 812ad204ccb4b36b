// Advanced SIMD. What compilers emit for ordinary code is decoded in full, and the rest as far as
// its registers.
#include <bit>
#include <utility>

#include "isa/a64/word.h"

namespace kiln::isa::a64 {
namespace {

bool is_scalar(Word word) { return word.bit(28); }

// The U bit above the operation's code, as the manual's tables list them.
unsigned with_u(Word word, unsigned low, unsigned width) {
  return word.field(29, 1) * 0x100U + word.field(low, width);
}

Instruction on_lanes(Word word, Opcode opcode, unsigned element) {
  return {.opcode = opcode,
          .d = word.reg(0),
          .n = word.reg(5),
          .bits = is_scalar(word) ? small(element * 8) : word.vector_bits(),
          .element = small(element),
          .is_signed = !word.bit(29)};
}

Instruction undecoded(Word word, bool reads_m, bool keeps_d) {
  return {.opcode = Opcode::other_simd,
          .d = word.reg(0),
          .n = word.reg(5),
          .m = reads_m ? word.reg(16) : kZero,
          .a = keeps_d ? word.reg(0) : kZero};
}

// A vector has two lanes or more, and a scalar integer has 8 bytes.
bool has_lanes(Word word, unsigned element, bool of_floats = false) {
  if (is_scalar(word)) return of_floats || element == 8;
  return element < 8 || word.bit(30);
}

Instruction bitwise(Word word) {
  const unsigned kind = word.field(22, 2);
  Instruction logic = on_lanes(word, Opcode::veor, 8);
  logic.m = word.reg(16);
  if (!word.bit(29)) {
    logic.opcode = kind < 2 ? Opcode::vand : Opcode::vorr;
    logic.immediate = kind % 2 == 1 ? UINT64_MAX : 0;
  } else if (kind != 0) {
    // Takes n where `a` has ones, and m elsewhere.
    logic.opcode = Opcode::vselect;
    logic.a = kind == 1 ? logic.d : logic.m;
    if (kind != 1) logic.m = logic.d;
    if (kind == 3) std::swap(logic.n, logic.m);
  }
  return logic;
}

Opcode float_operation(Word word) {
  switch (with_u(word, 11, 5) + word.field(23, 1) * 0x200U) {
    case 0x01a:
      return Opcode::fadd;
    case 0x21a:
      return Opcode::fsub;
    case 0x11b:
      return Opcode::fmul;
    case 0x11f:
      return Opcode::fdiv;
    case 0x31a:
      return Opcode::fabd;
    default:
      return Opcode::other_simd;
  }
}

Instruction three_same(Word word) {
  const unsigned code = with_u(word, 11, 5);
  if (word.field(11, 5) == 3 && !is_scalar(word)) return bitwise(word);
  const bool of_floats = word.field(11, 5) >= 0x18;
  const unsigned element = of_floats ? 4U << word.field(22, 1) : 1U << word.field(22, 2);
  Opcode opcode = Opcode::other_simd;
  if (of_floats) opcode = float_operation(word);
  if (of_floats && is_scalar(word) && opcode != Opcode::fabd) opcode = Opcode::other_simd;
  if (code == 0x010) opcode = Opcode::vadd;
  if (code == 0x110) opcode = Opcode::vsub;
  if (code == 0x013 && element < 8) opcode = Opcode::vmul;
  if (opcode == Opcode::other_simd || !has_lanes(word, element, of_floats)) {
    const unsigned low = word.field(11, 5);
    return undecoded(word, true, low == 0x0f || low == 0x12 || low == 0x19);
  }
  Instruction instruction = on_lanes(word, opcode, element);
  instruction.m = word.reg(16);
  return instruction;
}

Instruction two_registers(Word word) {
  const unsigned code = word.field(12, 5), size = word.field(22, 2);
  const bool vector = !is_scalar(word);
  if (with_u(word, 12, 5) == 0x005 && size == 0 && vector) return on_lanes(word, Opcode::cnt, 1);
  if (with_u(word, 12, 5) == 0x012 && size < 3 && !word.bit(30)) {
    return on_lanes(word, Opcode::vnarrow, 1U << size);
  }
  const unsigned element = 4U << word.field(22, 1);
  if (code == 0x1d && !word.bit(23) && has_lanes(word, element, true)) {
    return on_lanes(word, Opcode::lane_to_float, element);
  }
  if (code == 0x1b && word.bit(23) && has_lanes(word, element, true)) {
    Instruction convert = on_lanes(word, Opcode::float_to_lane, element);
    convert.rounding = Rounding::to_zero;
    return convert;
  }
  const bool fills_upper_half = vector && word.bit(30) && (code == 18 || code == 20 || code == 22);
  return undecoded(word, false, code == 3 || code == 6 || fills_upper_half);
}

Instruction across_lanes(Word word) {
  const unsigned element = 1U << word.field(22, 2);
  const bool legal = !is_scalar(word) && element * 32 <= word.vector_bits();
  if (legal && word.field(12, 5) == 3) return on_lanes(word, Opcode::addlv, element);
  if (legal && with_u(word, 12, 5) == 0x01b) return on_lanes(word, Opcode::addv, element);
  return undecoded(word, false, false);
}

// For `ins_lane`, `amount` is the lane of the source.
Instruction copy(Word word) {
  const unsigned place = word.field(16, 5), kind = word.field(11, 4);
  if (place % 16 == 0) return {};
  const auto scale = static_cast<unsigned>(std::countr_zero(place));
  Instruction move = on_lanes(word, Opcode::illegal, 1U << scale);
  move.lane = small(place >> (scale + 1));
  const bool wide = word.bit(30);
  if (is_scalar(word)) {
    if (kind == 0 && !word.bit(29)) move.opcode = Opcode::dup_lane;
  } else if (word.bit(29)) {
    if (wide) move.opcode = Opcode::ins_lane;
    move.amount = small(kind >> scale);
  } else if (kind <= 1 && has_lanes(word, move.element)) {
    move.opcode = kind == 0 ? Opcode::dup_lane : Opcode::dup_general;
    if (kind == 1) move.n = word.source(5);
  } else if (kind == 3 && wide) {
    move.opcode = Opcode::ins_general;
    move.n = word.source(5);
  } else if ((kind == 5 && scale < (wide ? 3U : 2U)) || (kind == 7 && wide == (scale == 3))) {
    move.opcode = Opcode::lane_to_general;
    move.d = word.result();
    move.bits = wide ? 64 : 32;
    move.is_signed = kind == 5;
  }
  return move;
}

uint64_t repeated(uint64_t value, unsigned width) {
  for (; width < 64; width *= 2) value |= value << width;
  return value;
}

uint64_t byte_mask(uint64_t bits) {
  uint64_t mask = 0;
  for (unsigned byte = 0; byte < 8; ++byte) mask |= (bits >> byte & 1) * 0xff << byte * 8;
  return mask;
}

Instruction modified_immediate(Word word) {
  const unsigned mode = word.field(12, 4);
  const bool op = word.bit(29);
  const uint64_t byte = word.field(16, 3) * 32U + word.field(5, 5);
  if (word.bit(11) || is_scalar(word) || (mode == 15 && op && !word.bit(30))) return {};
  Instruction move{.opcode = Opcode::movi, .d = word.reg(0), .bits = word.vector_bits()};
  if (mode == 15) {
    move.immediate = repeated(expand_float(small(byte), op ? 8 : 4), op ? 64 : 32);
  } else if (mode == 14) {
    move.immediate = op ? byte_mask(byte) : repeated(byte, 8);
  } else {
    const unsigned ones = mode < 12 ? 0 : 8U << (mode % 2);
    const unsigned shift = mode < 12 ? mode / 2 % 4 * 8 : ones;
    move.immediate = repeated(byte << shift | low_mask(ones), mode / 4 == 2 ? 16 : 32);
    if (op) move.immediate = ~move.immediate;
  }
  if (mode < 12 && mode % 2 == 1) {
    move.opcode = op ? Opcode::vand : Opcode::vorr;
    move.n = move.d;
    move.element = 8;
  }
  return move;
}

// For `vwiden`, `lane` is the first lane of the source.
Instruction shift_by_immediate(Word word) {
  const unsigned code = word.field(11, 5);
  const unsigned element = std::bit_floor(unsigned{word.field(19, 4)});
  const unsigned left = word.field(16, 7) - element * 8;
  Instruction shift = on_lanes(word, Opcode::vshl, element);
  shift.amount = small(left);
  if (with_u(word, 11, 5) == 0x00a && has_lanes(word, element)) return shift;
  if (code == 0 && has_lanes(word, element)) {
    shift.opcode = Opcode::vshr;
    shift.amount = small(element * 8 - left);
    return shift;
  }
  if (code == 0x14 && element < 8 && !is_scalar(word)) {
    shift.opcode = Opcode::vwiden;
    shift.lane = small(word.bit(30) ? 8 / element : 0);
    return shift;
  }
  const bool fills_upper_half = code / 4 == 4 && word.bit(30) && !is_scalar(word);
  return undecoded(word, false,
                   code == 2 || code == 6 || code == 8 || code == 10 || fills_upper_half);
}

Instruction extract_bytes(Word word) {
  Instruction pair = on_lanes(word, Opcode::ext, 1);
  pair.m = word.reg(16);
  pair.lane = word.field(11, 4);
  return pair.lane * 8 < pair.bits ? pair : Instruction{};
}

Instruction by_element(Word word) {
  Instruction product = undecoded(word, true, !word.bit(15));
  if (word.field(22, 2) == 1) product.m = word.field(16, 4);
  return product;
}

Instruction table_lookup(Word word) {
  Instruction lookup = undecoded(word, true, word.bit(12));
  lookup.registers = small(word.field(13, 2) + 1U);
  return lookup;
}

}  // namespace

Instruction decode_simd(Word word) {
  if (word.bit(31)) return undecoded(word, true, true);
  if (word.is(0x01f80400, 0x01000400)) return modified_immediate(word);
  if (word.is(0x01800400, 0x01000400)) return shift_by_immediate(word);
  if (word.bit(24)) return by_element(word);
  if (word.is(0x00200400, 0x00200400)) return three_same(word);
  if (word.is(0x003e0c00, 0x00200800)) return two_registers(word);
  if (word.is(0x003e0c00, 0x00300800)) return across_lanes(word);
  if (word.is(0x00e08400, 0x00000400)) return copy(word);
  if (word.is(0x30e08400, 0x20000000)) return extract_bytes(word);
  if (word.is(0x30e08c00, 0x00000000)) return table_lookup(word);
  const bool permutes = word.is(0x30208c00, 0x00000800);
  const bool widens = word.is(0x0020cc00, 0x00200000) || word.is(0x0020cc00, 0x0020c000);
  return undecoded(word, true, !permutes && !widens);
}

}  // namespace kiln::isa::a64
