// Loads and stores.
#include "isa/a64/word.h"

namespace kiln::isa::a64 {
namespace {

uint8_t transferred(Word word, unsigned low, const Instruction& access) {
  if (access.simd) return word.reg(low);
  return access.opcode == Opcode::store ? word.source(low) : word.result(low);
}

// Of one register, at the base.
Instruction plain_access(Word word, bool stores, unsigned scale) {
  Instruction access{.opcode = stores ? Opcode::store : Opcode::load,
                     .n = word.reg(5),
                     .element = small(1U << scale),
                     .bytes = small(1U << scale),
                     .simd = word.bit(26)};
  access.d = transferred(word, 0, access);
  return access;
}

void set_offset(Instruction& access, int64_t offset, unsigned form) {
  access.immediate = static_cast<uint64_t>(offset);
  access.indexing = form == 1 ? Indexing::post : form == 3 ? Indexing::pre : Indexing::offset;
}

Instruction one_register(Word word) {
  const unsigned opc = word.field(22, 2), size = word.field(30, 2);
  const bool quadword = word.bit(26) && opc >= 2;
  const bool extends = !word.bit(26) && opc >= 2;
  if (extends && size == 3 && opc == 2) return {.opcode = Opcode::nop};  // a prefetch
  if ((quadword && size != 0) || (extends && size + opc > 4)) return {};
  const unsigned scale = quadword ? 4 : size;
  Instruction access = plain_access(word, !extends && opc % 2 == 0, scale);
  access.is_signed = extends;
  if (extends && opc == 3) access.bits = 32;
  if (word.bit(24)) {
    access.immediate = bit_field(word.value, 10, 12) << scale;
  } else if (!word.bit(21)) {
    set_offset(access, word.signed_field(12, 9), word.field(10, 2));
  } else {
    if (word.field(10, 2) != 2 || !word.bit(14)) return {};
    const auto extend = static_cast<unsigned>(Modifier::uxtb) + word.field(13, 3);
    access.m = word.source(16);
    access.modifier = word.bit(13) ? Modifier::lsl : static_cast<Modifier>(extend);
    access.amount = small(word.bit(12) ? scale : 0);
  }
  return access;
}

Instruction register_pair(Word word) {
  const unsigned opc = word.field(30, 2);
  const bool simd = word.bit(26), stores = !word.bit(22);
  if (opc == 3 || (!simd && opc == 1 && stores)) return {};
  Instruction access = plain_access(word, stores, 2 + (simd ? opc : opc / 2));
  access.is_signed = !simd && opc == 1;
  access.a = transferred(word, 10, access);
  access.registers = 2;
  access.bytes = small(2 * access.element);
  set_offset(access, int64_t{word.signed_field(15, 7)} * access.element, word.field(23, 2));
  return access;
}

// No other thread shares a core's cache, so an exclusive store always succeeds.
Instruction exclusive(Word word) {
  if (word.bit(21)) return {};
  Instruction access = plain_access(word, !word.bit(22), word.field(30, 2));
  if (access.stores() && !word.bit(23)) access.status = word.result(16);
  return access;
}

Instruction literal(Word word) {
  const unsigned opc = word.field(30, 2);
  if (opc == 3) return {.opcode = word.bit(26) ? Opcode::illegal : Opcode::nop};
  Instruction access = plain_access(word, false, 2 + (word.bit(26) ? opc : opc % 2));
  access.opcode = Opcode::load_literal;
  access.n = kZero;
  access.is_signed = !access.simd && opc == 2;
  access.displacement = word.signed_field(5, 19) * 4;
  return access;
}

bool multiple_structures(Word word, Instruction& access) {
  constexpr uint8_t kRegisters[16] = {4, 0, 4, 0, 3, 0, 3, 1, 2, 0, 2};
  const unsigned code = word.field(12, 4);
  access.registers = kRegisters[code];
  access.interleaved = code % 4 == 0;
  access.element = small(1U << word.field(10, 2));
  access.bytes = small(access.registers * access.bits / 8U);
  return access.registers != 0 && !word.bit(21) &&
         !(access.interleaved && access.element * 8 == access.bits);
}

bool single_structure(Word word, Instruction& access) {
  const unsigned kind = word.field(14, 2), size = word.field(10, 2);
  const unsigned first_byte = word.field(30, 1) * 8U + word.field(10, 3);
  const unsigned scale = kind == 3 ? size : kind == 2 ? 2 + size % 2 : kind;
  access.registers = small(word.field(13, 1) * 2U + word.field(21, 1) + 1);
  access.element = small(1U << scale);
  access.bytes = small(access.registers * access.element);
  if (kind == 3) {
    access.opcode = Opcode::load_replicate;
    return word.bit(22) && !word.bit(12);
  }
  access.one_lane = true;
  access.lane = small(first_byte >> scale);
  return first_byte % access.element == (scale == 3 ? 1 : 0);
}

Instruction structure(Word word) {
  Instruction access{.opcode = word.bit(22) ? Opcode::load_structure : Opcode::store_structure,
                     .d = word.reg(0),
                     .n = word.reg(5),
                     .bits = word.vector_bits(),
                     .simd = true};
  const bool legal =
      word.bit(24) ? single_structure(word, access) : multiple_structures(word, access);
  if (!legal) return {};
  if (!word.bit(23)) return word.reg(16) == 0 ? access : Instruction{};
  access.indexing = Indexing::post;
  access.m = word.source(16);
  if (access.m == kZero) access.immediate = access.bytes;
  return access;
}

}  // namespace

Instruction decode_memory(Word word) {
  if (word.is(0x3a000000, 0x38000000)) return one_register(word);
  if (word.is(0x3a000000, 0x28000000)) return register_pair(word);
  if (word.is(0x3b000000, 0x18000000)) return literal(word);
  if (word.is(0x3f000000, 0x08000000)) return exclusive(word);
  if (word.is(0xbe000000, 0x0c000000)) return structure(word);
  return {};
}

}  // namespace kiln::isa::a64
