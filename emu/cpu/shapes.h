// The forms of instruction that have a handler of their own. Each handler is a copy of the general
// code in which the compiler knows these fields, and so drops the tests and shifts that depend on
// them.
#pragma once

#include <algorithm>
#include <array>

#include "isa/a64/instruction.h"

namespace kiln::emu::cpu {

struct Shape {
  using Instruction = isa::a64::Instruction;
  using Modifier = isa::a64::Modifier;

  // Of the second operand, or of the offset.
  enum class Second : uint8_t { any, constant, plain, shifted, uxtw, sxtw };
  // What a load or store moves: one register, or two; with `post` it then moves its base.
  enum class Moves : uint8_t { x, x_post, x_pair, v, v_post, v_pair };

  isa::a64::Opcode opcode = isa::a64::Opcode::illegal;
  uint8_t size = 0;  // bits of an operation; bytes of an access to one register; 0 for any
  Second second = Second::any;
  Moves moves = Moves::x;

  // The instruction, with what this shape says put in.
  [[nodiscard, gnu::always_inline]] constexpr Instruction impose(Instruction i) const {
    i.opcode = opcode;
    if (size != 0 && (opcode == isa::a64::Opcode::load || opcode == isa::a64::Opcode::store)) {
      const bool post = moves == Moves::x_post || moves == Moves::v_post;
      i.registers = moves == Moves::x_pair || moves == Moves::v_pair ? 2 : 1;
      i.element = size;
      i.bytes = static_cast<uint8_t>(size * i.registers);
      i.indexing = post ? isa::a64::Indexing::post : isa::a64::Indexing::offset;
      i.status = isa::a64::kNone;
      i.is_signed = false;
      i.simd = moves >= Moves::v;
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
  using enum Shape::Moves;
  // clang-format off
  constexpr auto kOperations = std::to_array<Shape>({
      {add, 32, constant}, {add, 64, constant}, {add, 32, shifted}, {add, 64, shifted}, {add},
      {sub, 32, constant}, {sub, 64, constant}, {sub, 32, shifted}, {sub, 64, shifted}, {sub},
      {subs, 32, constant}, {subs, 64, constant}, {subs, 32, plain}, {subs, 64, plain}, {subs},
      {orr, 32, constant}, {orr, 64, constant}, {orr, 32, plain}, {orr, 64, plain}, {orr},
      {bit_and, 32, constant}, {bit_and, 64, constant}, {bit_and}, {ands, 0, constant}, {ands},
      {ubfm, 32}, {ubfm, 64}, {sbfm}, {bfm}, {extr}, {shift}, {eor}, {movk}, {adr}, {adrp},
      {adds}, {adc}, {adcs}, {udiv}, {sdiv}, {madd}, {msub}, {maddl}, {msubl}, {smulh}, {umulh},
      {csel}, {ccmp}, {ccmn}, {clz}, {rbit}, {rev}, {nop},
      {fadd, 32}, {fsub, 32}, {fmul, 32}, {fdiv, 32},
      {b}, {b_cond}, {cbz}, {cbnz}, {br}, {bl}, {blr}, {ret},
      {load_structure}, {load_replicate}, {store_structure},
  });
  constexpr auto kLoads = std::to_array<Shape>({
      {load, 1, constant}, {load, 2, constant}, {load, 4, constant}, {load, 8, constant},
      {load, 1, shifted}, {load, 2, shifted}, {load, 4, shifted}, {load, 8, shifted},
      {load, 4, uxtw}, {load, 4, sxtw},
      {load, 4, constant, x_post}, {load, 8, constant, x_post},
      {load, 4, constant, x_pair}, {load, 8, constant, x_pair},
      {load, 2, constant, v}, {load, 4, constant, v}, {load, 8, constant, v}, {load, 16, constant, v},
      {load, 2, shifted, v}, {load, 4, shifted, v}, {load, 4, uxtw, v},
      {load, 4, constant, v_post}, {load, 4, constant, v_pair}, {load, 16, constant, v_pair},
      {load},
  });
  // clang-format on
  std::array<Shape, kOperations.size() + 2 * kLoads.size()> all;
  auto* const loads = std::ranges::copy(kOperations, all.data()).out;
  std::ranges::transform(kLoads, std::ranges::copy(kLoads, loads).out, [](Shape shape) {
    shape.opcode = store;
    return shape;
  });
  return all;
}();

// The position in kShapes of an instruction's shape, or kShapes.size() if it has none.
constexpr size_t shape_of(const isa::a64::Instruction& instruction) {
  size_t index = 0;
  while (index < kShapes.size() && (kShapes[index].opcode != instruction.opcode ||
                                    kShapes[index].impose(instruction) != instruction)) {
    ++index;
  }
  return index;
}

}  // namespace kiln::emu::cpu
