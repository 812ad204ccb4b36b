// The top of the decoder, with branches and system instructions.
#include "isa/a64/word.h"

namespace kiln::isa::a64 {
namespace {

bool condition_holds(unsigned code, unsigned nzcv) {
  const bool n = (nzcv & 8) != 0, z = (nzcv & 4) != 0, c = (nzcv & 2) != 0, v = (nzcv & 1) != 0;
  const bool tests[] = {z, c, n, v, c && !z, n == v, n == v && !z, true};
  const bool inverted = code % 2 == 1 && code != 15;
  return tests[code / 2] != inverted;
}

Instruction system_register_move(Word word) {
  const bool reads = word.bit(21);
  Instruction move;
  switch (bit_field(word.value, 5, 16)) {
    case 0xda10:
      move.opcode = reads ? Opcode::read_flags : Opcode::write_flags;
      break;
    case 0xda20:
      move.opcode = reads ? Opcode::read_fpcr : Opcode::write_fpcr;
      break;
    case 0xda21:
      move.opcode = reads ? Opcode::read_fpsr : Opcode::write_fpsr;
      break;
    default:
      return {};
  }
  (reads ? move.d : move.n) = reads ? word.result() : word.source(0);
  return move;
}

Instruction system(Word word) {
  const bool hint = word.is(0xfffff01f, 0xd503201f);
  const bool isb_or_clrex = word.is(0xfffff07f, 0xd503305f);
  if (hint || isb_or_clrex) return {.opcode = Opcode::nop};
  if (word.is(0xfffff0df, 0xd503309f)) return {.opcode = Opcode::fence};
  if (word.is(0xffe0001f, 0xd4200000)) return {.opcode = Opcode::trap};
  return word.is(0xffc00000, 0xd5000000) ? system_register_move(word) : Instruction{};
}

Instruction branch(Word word) {
  if (word.is(0x7c000000, 0x14000000)) {
    return {.displacement = word.signed_field(0, 26) * 4,
            .opcode = word.bit(31) ? Opcode::bl : Opcode::b};
  }
  if (word.is(0xff000010, 0x54000000)) {
    return {.displacement = word.signed_field(5, 19) * 4,
            .condition = word.condition(0),
            .opcode = Opcode::b_cond};
  }
  if (word.is(0x7c000000, 0x34000000)) {
    const bool one_bit = word.bit(25);
    const unsigned bit = word.field(31, 1) * 32U + word.field(19, 5);
    return {.immediate = one_bit ? uint64_t{1} << bit : low_mask(word.integer_bits()),
            .displacement = word.signed_field(5, one_bit ? 14 : 19) * 4,
            .opcode = word.bit(24) ? Opcode::cbnz : Opcode::cbz,
            .n = word.source(0)};
  }
  if (word.is(0xff9ffc1f, 0xd61f0000)) {
    constexpr Opcode kJumps[] = {Opcode::br, Opcode::blr, Opcode::ret, Opcode::illegal};
    return {.opcode = kJumps[word.field(21, 2)], .n = word.source(5)};
  }
  return system(word);
}

}  // namespace

uint16_t Word::condition(unsigned low) const {
  unsigned table = 0;
  for (unsigned nzcv = 0; nzcv < 16; ++nzcv) {
    if (condition_holds(field(low, 4), nzcv)) table |= 1U << nzcv;
  }
  return static_cast<uint16_t>(table);
}

Instruction decode(uint32_t value) {
  const Word word{value};
  if (word.is(0x1c000000, 0x10000000)) return decode_immediate(word);
  if (word.is(0x1c000000, 0x14000000)) return branch(word);
  if (word.is(0x0a000000, 0x08000000)) return decode_memory(word);
  if (word.is(0x0e000000, 0x0a000000)) return decode_register(word);
  if (word.is(0x5e000000, 0x1e000000)) return decode_float(word);
  if (word.is(0x0e000000, 0x0e000000)) return decode_simd(word);
  return {};
}

}  // namespace kiln::isa::a64
