// What one row of the instruction table says. The rows are in the .def files beside this one.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "isa/types/types.h"

namespace kiln::isa {

enum class Level : uint8_t { shared, tile, native, marker };

enum class OperandKind : uint8_t {
  value,    // an integer from `min` to `max`
  address,  // a byte address in `space`, a multiple of `alignment`
  choice,   // one of `keywords`, encoded as its position
  number,   // an element value: raw bits in an X register, an f32 in an S register, or a literal
  tile,     // a declared tile, with an optional buffer index: `t`, `t[1]`, `t[x3]`
  result,   // an X register that the instruction writes
};

// What an instruction does to the memory behind an address or tile operand.
enum class Role : uint8_t { none, in, out, inout };

// Except for tiles and results, an operand is written as a constant or as a register.
struct Operand {
  std::string_view name = {};
  OperandKind kind = OperandKind::value;
  Role role = Role::none;
  Space space = Space::gm;
  bool optional = false;  // may be left out; any operand may be given as `name=value`
  uint32_t alignment = 1;
  int64_t min = INT64_MIN;
  int64_t max = INT64_MAX;
  int64_t fallback = 0;
  std::string_view keywords = {};  // separated by spaces

  [[nodiscard]] constexpr Operand otherwise(int64_t value) const {
    Operand copy = *this;
    copy.optional = true;
    copy.fallback = value;
    return copy;
  }
};

inline constexpr size_t kMaxOperands = 28;

struct Op {
  uint16_t opcode;
  uint16_t row;  // position in all_ops()
  Level level;
  std::string_view identifier;  // names the behaviour and the C++ builtin
  std::string_view mnemonic;
  std::string_view types;    // the legal suffixes, separated by spaces: "f16 f32", "f32.f16"
  std::string_view pipes;    // where it runs, for the reference
  std::string_view feature;  // what a chip must have to run it; see emu/chip/profile.h
  std::string_view summary;
  std::span<const Operand> operands;
};

// Sorted by family, not by opcode.
std::span<const Op> all_ops();
const Op* find_op(uint16_t opcode);
const Op* find_op(std::string_view mnemonic);

}  // namespace kiln::isa
