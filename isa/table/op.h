// What one row of the instruction table says. The rows are in the .def files beside this one.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "isa/table/features.h"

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

// Names an operand of whichever row is at hand. The build derives one constant for each name in the
// table: including "isa/table/dma.names.h" gives arg::bursts and the others of dma.def.
struct OperandName {
  const char* text;
  uint32_t key;
  uint32_t steps = 0;

  explicit consteval OperandName(const char* name) : text(name), key(key_of(name)) {}

  // For numbered operands: arg::src0.then(2) is src2.
  [[nodiscard]] constexpr OperandName then(size_t count) const {
    OperandName later = *this;
    later.steps += static_cast<uint32_t>(count);
    return later;
  }

  // The table checks that the keys within a row differ.
  static constexpr uint32_t key_of(std::string_view name) {
    uint32_t key = 0;
    for (const char letter : name) key = key * 131 + static_cast<uint8_t>(letter);
    return key;
  }
};

// What decides the pipe that an instruction runs on.
enum class Route : uint8_t {
  none,
  fixed,  // Op::pipe
  by_path,
  store,  // MTE3, or FIX from L0C
  fill,   // V, or MTE2 in L1
  engine,
  pipe_operand,
  from_operand,
  to_operand,
  scalar_or_pipe_operand,
  producer,
  consumer,
  as_push,
};

// Facts that tools need about several rows. traits.def lists the rows of each.
enum class Trait : uint8_t {
  orders_pipes,  // a flag, barrier, lock or queue step within one core
  sets_across_cores,
  waits_across_cores,
  waits,  // for another pipe, core or device
  cleans_cache,
  stores_atomically,
  stores_tile,  // into GM
  multiplies_tiles,
  accumulates,  // adds to the tile that it writes
  may_flush_subnormals,
  prints,
};

enum class Row : uint16_t;  // isa/table/rows.h

struct Op {
  uint16_t opcode;
  uint16_t row;  // position in all_ops()
  Level level;
  std::string_view identifier;  // names the behaviour and the C++ builtin
  std::string_view mnemonic;
  std::string_view types;  // the legal suffixes, separated by spaces: "f16 f32", "f32.f16"
  Route route;
  Pipe pipe;        // Pipe::all unless the route is fixed
  Feature feature;  // what a chip must have to run it
  uint32_t traits;
  std::string_view summary;
  std::span<const Operand> operands;
  const uint32_t* operand_keys;

  [[nodiscard]] constexpr bool is(Row other) const { return row == index_of(other); }
  [[nodiscard]] constexpr bool has(Trait trait) const {
    return (traits >> index_of(trait) & 1) != 0;
  }

  [[nodiscard]] constexpr std::optional<size_t> find(OperandName name) const {
    for (size_t i = 0; i < operands.size(); ++i) {
      if (operand_keys[i] == name.key) return i + name.steps;
    }
    return std::nullopt;
  }
  // Throws std::logic_error if the row has no such operand.
  [[nodiscard]] size_t position(OperandName name) const {
    const std::optional<size_t> found = find(name);
    if (!found) lacks_operand(name);
    return *found;
  }

  // Where it runs, in the words of the reference.
  [[nodiscard]] std::string_view pipes() const;

 private:
  [[noreturn]] void lacks_operand(OperandName name) const;
};

// Sorted by family, not by opcode.
std::span<const Op> all_ops();
const Op* find_op(uint16_t opcode);
const Op* find_op(std::string_view mnemonic);

}  // namespace kiln::isa
