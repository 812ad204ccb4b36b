// What a command asks of its unit. The timing model turns this into cycles.
#pragma once

#include <array>
#include <variant>

#include "emu/model/ids.h"

namespace kiln::emu {

struct TransferWork {
  enum class Kind : uint8_t {
    plain,
    reformat,    // ND or DN to NZ on the way in, NZ to ND on the way out
    to_columns,  // Fixpipe NZ to DN
    transposed,  // fractals merged into squares and transposed
    img2col,
    fill,
  };
  Space from = Space::gm;  // for a fill, the same as `to`
  Space to = Space::gm;
  Kind kind = Kind::plain;
  uint64_t bytes = 0;        // as written
  uint64_t elements = 0;     // Fixpipe only
  uint32_t stride = 1;       // img2col only: the filter's horizontal stride
  bool bypasses_l2 = false;  // set by Issue::submit
};

struct MatrixWork {
  Type type = Type::f16;  // of A
  uint64_t m = 0;
  uint64_t n = 0;
  uint64_t k = 0;
  bool hf32 = false;
  bool sparse = false;
};

// Operations that share a rate in the chip profile.
// clang-format off
enum class VectorClass : uint8_t {
  binary, unary, multiply_add, transcendental, divide, cast, move, compare, select,
  reduce_repeat, reduce_block, gather, transpose, sort, merge,
};
// clang-format on
inline constexpr size_t kVectorClassCount = 15;

struct VectorWork {
  // Block b of repeat i is at base + 32 * (i * repeat_stride + b * block_stride).
  struct Walk {
    uint32_t base = 0;
    uint16_t block_stride = 1;
    uint16_t repeat_stride = 8;
    uint8_t blocks = 0;  // in each repeat; 0 for an operand that is not there
  };
  VectorClass kind = VectorClass::binary;
  Type type = Type::f32;  // the widest operand's
  uint64_t repeats = 1;
  uint32_t instructions = 1;  // a tile operation may stand for several, each with a start-up
  bool counter_mode = false;
  Walk destination = {};
  std::array<Walk, 2> sources = {};
};

// For a unit that works its own time out, as vector and SIMT functions do.
struct FixedWork {
  Cycle cycles = 1;
  Cycle bank_conflict_cycles = 0;  // the part of `cycles` lost to them
};

using Work = std::variant<FixedWork, TransferWork, MatrixWork, VectorWork>;

}  // namespace kiln::emu
