// Data processing on X registers.
#include <bit>
#include <optional>

#include "isa/a64/word.h"

namespace kiln::isa::a64 {
namespace {

constexpr uint64_t kInverts = UINT64_MAX;
constexpr Opcode kSums[] = {Opcode::add, Opcode::adds, Opcode::sub, Opcode::subs};
constexpr Opcode kLogic[] = {Opcode::bit_and, Opcode::orr, Opcode::eor, Opcode::ands};

Instruction of_one_register(Word word, Opcode opcode) {
  return {.opcode = opcode, .d = word.result(), .n = word.source(5), .bits = word.integer_bits()};
}

Instruction of_two_registers(Word word, Opcode opcode) {
  Instruction instruction = of_one_register(word, opcode);
  instruction.m = word.source(16);
  return instruction;
}

// A sum whose first operand may be SP, as may its result unless it sets the flags.
Instruction sum_with_sp(Word word) {
  return {.opcode = kSums[word.field(29, 2)],
          .d = word.bit(29) ? word.result() : word.reg(0),
          .n = word.reg(5),
          .bits = word.integer_bits()};
}

// A run of ones, rotated, and repeated in elements of 2 to 64 bits.
std::optional<uint64_t> bit_pattern(Word word) {
  const unsigned size_code = word.field(22, 1) * 64U + (~unsigned{word.field(10, 6)} & 63);
  const unsigned size = std::bit_floor(size_code);
  if (size < 2 || size > word.integer_bits()) return std::nullopt;
  const unsigned ones = word.field(10, 6) % size + 1;
  if (ones == size) return std::nullopt;
  uint64_t pattern = low_mask(ones);
  for (unsigned width = size; width < 64; width *= 2) pattern |= pattern << width;
  return std::rotr(pattern, word.field(16, 6));
}

Instruction logical_immediate(Word word) {
  const std::optional<uint64_t> pattern = bit_pattern(word);
  if (!pattern) return {};
  Instruction logic = of_one_register(word, kLogic[word.field(29, 2)]);
  if (logic.opcode != Opcode::ands) logic.d = word.reg(0);
  logic.immediate = *pattern;
  return logic;
}

Instruction move_wide(Word word) {
  const unsigned kind = word.field(29, 2);
  const unsigned shift = word.field(21, 2) * 16U;
  if (kind == 1 || shift >= word.integer_bits()) return {};
  const uint64_t value = bit_field(word.value, 5, 16) << shift;
  return {.immediate = kind == 0 ? ~value : value,
          .opcode = kind == 3 ? Opcode::movk : Opcode::orr,
          .d = word.result(),
          .n = kind == 3 ? word.source(0) : kZero,
          .bits = word.integer_bits(),
          .up = small(shift)};
}

Instruction bitfield(Word word) {
  constexpr Opcode kKinds[] = {Opcode::sbfm, Opcode::bfm, Opcode::ubfm, Opcode::illegal};
  Instruction move = of_one_register(word, kKinds[word.field(29, 2)]);
  const unsigned rotation = word.field(16, 6), top = word.field(10, 6);
  if (word.bit(22) != word.bit(31) || rotation >= move.bits || top >= move.bits) return {};
  const bool extracts = top >= rotation;
  move.amount = small(63 - top);
  move.down = small(move.amount + (extracts ? rotation : 0));
  move.up = small(extracts ? 0 : move.bits - rotation);
  if (move.opcode == Opcode::bfm) {
    move.a = word.source(0);
    move.immediate = UINT64_MAX >> move.down << move.up;
  }
  return move;
}

Instruction extract(Word word) {
  Instruction pair = of_two_registers(word, Opcode::extr);
  pair.amount = word.field(10, 6);
  const bool legal = word.is(0x60200000, 0) && word.bit(22) == word.bit(31);
  return legal && pair.amount < pair.bits ? pair : Instruction{};
}

Instruction shifted_register(Word word, Opcode opcode) {
  Instruction instruction = of_two_registers(word, opcode);
  instruction.modifier = static_cast<Modifier>(word.field(22, 2));
  instruction.amount = word.field(10, 6);
  if (word.bit(21)) instruction.immediate = kInverts;
  return instruction.amount < instruction.bits ? instruction : Instruction{};
}

Instruction extended_register(Word word) {
  Instruction sum = sum_with_sp(word);
  sum.m = word.source(16);
  sum.modifier = static_cast<Modifier>(static_cast<unsigned>(Modifier::uxtb) + word.field(13, 3));
  sum.amount = word.field(10, 3);
  return word.field(22, 2) == 0 && sum.amount <= 4 ? sum : Instruction{};
}

Instruction with_carry(Word word) {
  Instruction sum = of_two_registers(word, word.bit(29) ? Opcode::adcs : Opcode::adc);
  if (word.bit(30)) sum.immediate = kInverts;
  return sum;
}

// `down` holds the flags that it sets if the condition fails.
Instruction conditional_compare(Word word) {
  const bool constant = word.bit(11);
  return {.immediate = constant ? word.reg(16) : 0U,
          .condition = word.condition(12),
          .opcode = word.bit(30) ? Opcode::ccmp : Opcode::ccmn,
          .n = word.source(5),
          .m = constant ? kZero : word.source(16),
          .bits = word.integer_bits(),
          .down = word.field(0, 4)};
}

// `up` is added to the second choice.
Instruction conditional_select(Word word) {
  Instruction select = of_two_registers(word, Opcode::csel);
  select.condition = word.condition(12);
  select.immediate = word.bit(30) ? kInverts : 0;
  select.up = word.field(10, 1);
  return select;
}

Instruction one_source(Word word) {
  const unsigned code = word.field(10, 6);
  const unsigned whole_reverse = word.bit(31) ? 3 : 2;
  if (code == 0) return of_one_register(word, Opcode::rbit);
  if (code == whole_reverse) return of_one_register(word, Opcode::rev);
  return of_one_register(word, code == 4 ? Opcode::clz : Opcode::other_integer);
}

Instruction two_sources(Word word) {
  const unsigned code = word.field(10, 6);
  if (code / 2 == 1) return of_two_registers(word, code == 2 ? Opcode::udiv : Opcode::sdiv);
  if (code / 4 != 2) return of_two_registers(word, Opcode::other_integer);
  Instruction shift = of_two_registers(word, Opcode::shift);
  shift.modifier = static_cast<Modifier>(code % 4);
  return shift;
}

Instruction three_sources(Word word) {
  const bool subtracts = word.bit(15);
  const unsigned kind = word.field(21, 2);
  Instruction product = of_two_registers(word, subtracts ? Opcode::msub : Opcode::madd);
  product.a = word.source(10);
  if (word.field(21, 3) == 0) return product;
  if (!word.bit(31) || kind == 0 || kind == 3) return {};
  product.is_signed = !word.bit(23);
  if (kind == 1) {
    product.opcode = subtracts ? Opcode::msubl : Opcode::maddl;
    return product;
  }
  if (subtracts) return {};
  return of_two_registers(word, product.is_signed ? Opcode::smulh : Opcode::umulh);
}

}  // namespace

Instruction decode_immediate(Word word) {
  switch (word.field(23, 3)) {
    case 0:
    case 1:
      return {.displacement = word.signed_field(5, 19) * 4 + word.field(29, 2),
              .opcode = word.bit(31) ? Opcode::adrp : Opcode::adr,
              .d = word.result()};
    case 2: {
      Instruction sum = sum_with_sp(word);
      sum.immediate = bit_field(word.value, 10, 12) << (word.bit(22) ? 12 : 0);
      return sum;
    }
    case 4:
      return logical_immediate(word);
    case 5:
      return move_wide(word);
    case 6:
      return bitfield(word);
    case 7:
      return extract(word);
    default:
      return {};
  }
}

Instruction decode_register(Word word) {
  if (word.is(0x1f000000, 0x0a000000)) return shifted_register(word, kLogic[word.field(29, 2)]);
  if (word.is(0x1f200000, 0x0b200000)) return extended_register(word);
  if (word.is(0x1f200000, 0x0b000000) && word.field(22, 2) != 3) {
    return shifted_register(word, kSums[word.field(29, 2)]);
  }
  if (word.is(0x1fe0fc00, 0x1a000000)) return with_carry(word);
  if (word.is(0x3fe00410, 0x3a400000)) return conditional_compare(word);
  if (word.is(0x3fe00800, 0x1a800000)) return conditional_select(word);
  if (word.is(0x7fff0000, 0x5ac00000)) return one_source(word);
  if (word.is(0x7fe00000, 0x1ac00000)) return two_sources(word);
  if (word.is(0x7f000000, 0x1b000000)) return three_sources(word);
  return {};
}

}  // namespace kiln::isa::a64
