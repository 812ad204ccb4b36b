// A vector function as a straight list of micro-operations. Its control flow never depends on
// vector data, so the scalar unit runs the body while register instructions fill this list.
//
// Predicates are held like data registers, with a byte of 0 or 1 for each bit, so one set of
// operations serves both.
#pragma once

#include <array>
#include <vector>

#include "emu/compute/arithmetic.h"
#include "emu/model/ids.h"

namespace kiln::emu::registers {

inline constexpr unsigned kRegisterBytes = 256;
inline constexpr uint64_t kArStatusOffset = 248;  // of AR in Space::status

using Register = std::array<std::byte, kRegisterBytes>;

// Where the function keeps a register.
using Slot = uint16_t;
inline constexpr Slot kNoSlot = UINT16_MAX;

// Lane i of a register moves its low `width` bytes to or from address + (i / share) * step.
// An indexed access is at address + index * step instead.
struct Placement {
  uint32_t address = 0;
  uint32_t step = 1;
  uint32_t lanes = kRegisterBytes;
  uint8_t width = 1;
  uint8_t share = 1;
  uint8_t index_bytes = 0;  // of each index in b; 0 if it is not indexed
  Space space = Space::ub;
};

// What `vf.barrier` orders, as bits.
enum Order : uint8_t { kStoreLoad = 1, kLoadStore = 2, kStoreStore = 4 };

enum class Kind : uint8_t {
  // Each lane of the result depends on that lane of the sources.
  unary,         // variant: vector::Unary
  binary,        // variant: vector::Binary
  multiply_add,  // a * b + c
  multiply_wide,
  add_carry,  // variant 1 subtracts; c is the carry in, dst2 the carry out
  compare,    // variant: vector::Comparison
  select,
  round,  // variant: Rounding
  fill,
  move,
  cast,  // variant: Rounding; `scalar` is the part
  // The others.
  constant,     // `scalar` indexes Function::constants
  pattern,      // a predicate with every `variant`-th of its first `scalar` bits on
  permute,      // variant: Weave; `scalar` is the half
  sign_extend,  // of the low half of each lane
  from_bits,    // bit i of the result is bit `scalar` + i * step / share of a
  to_bits,      // keeps every `variant`-th bit
  reduce,       // variant: vector::Reduction; `scalar` lanes to a group
  histogram,    // variant 1 is cumulative; `scalar` is the value of bin 0; c holds the old bins
  shuffle,
  squeeze,  // dst2 gets the bytes kept
  unsqueeze,
  load,
  store,    // variant 1 stores the bits of a predicate
  append,   // stores b bytes of a at address + c; dst gets their sum
  barrier,  // variant: Order bits
};

struct MicroOp {
  Kind kind = Kind::move;
  uint8_t variant = 0;
  Type type = Type::u8;
  Type source_type = Type::none;  // of a cast
  uint16_t lane = 1;              // bytes
  bool merge = false;             // inactive lanes keep their value
  bool free = false;              // takes no time
  bool software = false;          // stands for a longer sequence
  bool wrap = false;              // a cast to an integer keeps the low bits
  bool keep_nan = false;          // in a saturating cast
  bool known = false;             // makes a predicate that does not depend on data
  bool mask_known = true;
  vector::Mode mode = {};
  Slot dst = kNoSlot;
  Slot dst2 = kNoSlot;
  Slot a = kNoSlot;
  Slot b = kNoSlot;  // arithmetic without it takes `scalar`
  Slot c = kNoSlot;
  Slot mask = kNoSlot;
  Slot moved = kNoSlot;     // the register that a load or store names
  Slot original = kNoSlot;  // or the one that it is a copy of
  Placement place = {};
  StackId stack = 0;
  uint32_t pc = 0;
  uint64_t scalar = 0;

  [[nodiscard]] bool stores() const { return kind == Kind::store || kind == Kind::append; }
  [[nodiscard]] bool touches_memory() const { return kind == Kind::load || stores(); }
  [[nodiscard]] bool lanewise() const { return kind <= Kind::cast; }
  // Whether inactive lanes of the result are zeroed or merged after it is computed.
  [[nodiscard]] bool masks_result() const {
    return mask != kNoSlot && kind != Kind::select && (kind < Kind::cast || kind == Kind::permute);
  }
  [[nodiscard]] std::array<Slot, 5> sources() const {
    return {a, b, c, mask, merge ? dst : kNoSlot};
  }
};

struct Function {
  std::vector<MicroOp> ops;
  std::vector<Register> constants;
  Slot slots = 0;
  uint64_t ub_bytes = 0;
  bool data_dependent = false;  // data decides which bytes it touches
};

}  // namespace kiln::emu::registers
