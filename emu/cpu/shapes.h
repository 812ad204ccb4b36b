// The commonest forms of instruction. The interpreter has a copy of its general code for each, in
// which the compiler knows these fields, and so drops the tests and shifts that depend on them.
#pragma once

#include <array>

#include "isa/a64/instruction.h"

namespace kiln::emu::cpu {

struct Shape {
  using Instruction = isa::a64::Instruction;
  using Modifier = isa::a64::Modifier;

  // Of the second operand, or of the offset.
  enum class Second : uint8_t { any, constant, plain, shifted, uxtw, sxtw };

  isa::a64::Opcode opcode;
  uint8_t size = 0;  // bits of an operation; bytes of an access to one register; 0 for any
  Second second = Second::any;
  bool simd = false;

  // The instruction, with what this shape says put in.
  [[nodiscard, gnu::always_inline]] constexpr Instruction impose(Instruction i) const {
    i.opcode = opcode;
    if (opcode == isa::a64::Opcode::load || opcode == isa::a64::Opcode::store) {
      i.bytes = i.element = size;
      i.registers = 1;
      i.indexing = isa::a64::Indexing::offset;
      i.status = isa::a64::kNone;
      i.is_signed = false;
      i.simd = simd;
    } else if (size != 0) {
      i.bits = size;
    }
    if (second == Second::any) return i;
    i.modifier = second == Second::uxtw   ? Modifier::uxtw
                 : second == Second::sxtw ? Modifier::sxtw
                                          : Modifier::lsl;
    if (second == Second::constant || second == Second::plain) i.amount = 0;
    if (second == Second::constant) {
      i.m = isa::a64::kZero;
    } else {
      i.immediate = 0;
    }
    return i;
  }
};

// The first that fits is taken.
inline constexpr auto kShapes = [] {
  using enum isa::a64::Opcode;
  using enum Shape::Second;
  // clang-format off
  return std::to_array<Shape>({
      {add, 32, constant}, {add, 64, constant}, {add, 32, shifted}, {add, 64, shifted}, {add},
      {sub, 32, constant}, {sub, 64, constant}, {sub, 32, shifted}, {sub, 64, shifted},
      {subs, 32, constant}, {subs, 64, constant}, {subs, 32, plain}, {subs, 64, plain}, {subs},
      {orr, 32, constant}, {orr, 64, constant}, {orr, 32, plain}, {orr, 64, plain}, {orr},
      {bit_and, 32, constant}, {bit_and, 64, constant}, {bit_and}, {ands}, {eor},
      {ubfm, 32}, {ubfm, 64}, {sbfm}, {shift}, {madd}, {csel}, {movk}, {adrp},
      {fadd, 32}, {fsub, 32}, {fmul, 32}, {b}, {b_cond}, {cbz}, {cbnz},
      {load, 1, constant}, {load, 2, constant}, {load, 4, constant}, {load, 8, constant},
      {load, 1, shifted}, {load, 4, shifted}, {load, 8, shifted}, {load, 4, uxtw}, {load, 4, sxtw},
      {load, 4, constant, true}, {load, 4, shifted, true},
      {store, 1, constant}, {store, 2, constant}, {store, 4, constant}, {store, 8, constant},
      {store, 1, shifted}, {store, 4, shifted}, {store, 8, shifted}, {store, 4, uxtw}, {store, 4, sxtw},
      {store, 4, constant, true}, {store, 4, shifted, true},
  });
  // clang-format on
}();

// The position in kShapes of an instruction's shape, or kShapes.size() if it has none.
constexpr uint8_t shape_of(const isa::a64::Instruction& instruction) {
  uint8_t index = 0;
  while (index < kShapes.size() && (kShapes[index].opcode != instruction.opcode ||
                                    kShapes[index].impose(instruction) != instruction)) {
    ++index;
  }
  return index;
}

}  // namespace kiln::emu::cpu
