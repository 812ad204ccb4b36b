// Which elements a memory-based instruction touches, and where they lie.
#pragma once

#include <algorithm>

#include "emu/model/command.h"

namespace kiln::emu {
class Issue;
}

namespace kiln::emu::vector {

inline constexpr unsigned kRepeatBytes = 256;
inline constexpr unsigned kRepeatBlocks = 8;

// The active lanes of one repeat.
struct LaneSet {
  std::array<uint64_t, 4> words = {};

  static LaneSet first(uint64_t count);
  bool operator==(const LaneSet&) const = default;

  [[nodiscard]] bool has(unsigned lane) const { return (words[lane / 64] >> lane % 64 & 1) != 0; }
  // The first lane from `lane` on that is in this state, or 256.
  [[nodiscard]] unsigned next(unsigned lane, bool active) const;
  // One past the highest active lane.
  [[nodiscard]] unsigned end() const;
  // One lane for every `size` lanes, active if any of them is.
  [[nodiscard]] LaneSet grouped(unsigned size) const;

  // Calls visit(first, end) for each run of active lanes.
  template <class Visit>
  void for_each_run(Visit visit) const {
    for (unsigned lane = next(0, true); lane < kRepeatBytes;) {
      const unsigned stop = next(lane, false);
      visit(lane, stop);
      lane = next(stop, true);
    }
  }
};

struct Lanes {
  unsigned width = 0;    // lanes in a repeat
  uint64_t repeats = 0;  // 0 if no lane is active
  LaneSet usual = {};
  LaneSet last = {};  // differs only in counter mode
  bool counted = false;

  static Lanes all(unsigned width, uint64_t repeats);
  static Lanes count(unsigned width, uint64_t elements);
  // As the core's mask registers say, for a repeat of elements of this type.
  static Lanes masked(Issue& issue, Type widest, uint64_t repeats);

  [[nodiscard]] const LaneSet& of(uint64_t repeat) const {
    return repeat + 1 == repeats ? last : usual;
  }
  // One past the last active lane, counting through all repeats.
  [[nodiscard]] uint64_t end() const {
    return repeats == 0 ? 0 : (repeats - 1) * width + last.end();
  }
  // Whether every lane before end() is active.
  [[nodiscard]] bool unbroken() const;
  [[nodiscard]] Lanes grouped(unsigned size) const;
};

// One operand. Lane l of repeat r is at
// base + r * repeat_step + l / block_lanes * block_step + l % block_lanes * lane_bytes.
struct Stream {
  Space space = Space::ub;
  uint64_t base = 0;
  Type type = Type::none;
  Lanes lanes = {};
  unsigned lane_bytes = 0;
  unsigned block_lanes = 0;
  uint64_t block_step = 0;
  uint64_t repeat_step = 0;
  uint64_t idle_bits = 0;  // what an inactive lane of a source counts as

  // With strides in blocks. A lane of a 4-bit type is a pair of elements.
  static Stream strided(uint64_t base, Type type, const Lanes& lanes, uint64_t block_stride,
                        uint64_t repeat_stride);
  // Each repeat is contiguous; by default, so is the whole.
  static Stream packed(uint64_t base, Type type, const Lanes& lanes);
  static Stream packed(uint64_t base, Type type, const Lanes& lanes, uint64_t repeat_step);
  // The same elements for the whole instruction.
  static Stream fixed(Space space, uint64_t base, Type type, unsigned count);

  [[nodiscard]] uint64_t address(uint64_t repeat, unsigned lane) const {
    return base + repeat * repeat_step + lane / block_lanes * block_step +
           uint64_t{lane % block_lanes} * lane_bytes;
  }
  [[nodiscard]] uint64_t repeat_bytes() const { return uint64_t{lanes.width} * lane_bytes; }
  [[nodiscard]] bool dense_repeats() const {
    return block_step == uint64_t{block_lanes} * lane_bytes;
  }
  // Whether the active lanes are one run of bytes.
  [[nodiscard]] bool contiguous() const;
  [[nodiscard]] bool same_places(const Stream& other) const;
  // No active byte lies at or above this address.
  [[nodiscard]] uint64_t limit() const;

  void add_accesses(Accesses& accesses, Access::Mode mode) const;
  [[nodiscard]] VectorWork::Walk walk() const;

  // Calls visit(lane, address, bytes) for each contiguous piece of a repeat.
  template <class Visit>
  void for_each_piece(uint64_t repeat, Visit visit) const {
    lanes.of(repeat).for_each_run([&](unsigned lane, unsigned end) {
      while (lane < end) {
        const unsigned stop =
            dense_repeats() ? end : std::min(end, (lane / block_lanes + 1) * block_lanes);
        visit(lane, address(repeat, lane), uint64_t{stop - lane} * lane_bytes);
        lane = stop;
      }
    });
  }
};

// The unsigned type of the same width, for instructions that only move bits.
Type bits_type(Type type);

}  // namespace kiln::emu::vector
