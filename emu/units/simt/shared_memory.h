// UB and GM as the threads of one SIMT function see them. Stores stay here until the command
// completes, unless they are published. Atomics on GM act at once, so that two cores never get the
// same old value.
#pragma once

#include <functional>
#include <set>

#include "emu/model/finding.h"
#include "emu/model/radix_map.h"
#include "emu/units/simt/order.h"

namespace kiln::emu {
class Storage;
}

namespace kiln::emu::simt {

struct Actor {
  ThreadId thread = 0;
  uint32_t pc = 0;
};

// Addresses are as scalar code has them, and an access has at most 8 bytes. Throws Fault.
class SharedMemory {
 public:
  SharedMemory(const Storage& storage, const Origin& origin, Order& order)
      : storage_(storage), origin_(origin), order_(order) {}

  uint64_t load(Actor actor, uint64_t address, unsigned bytes);
  // A load that waits for a signal, and so races with nothing.
  uint64_t poll(Actor actor, uint64_t address, unsigned bytes);
  void store(Actor actor, uint64_t address, unsigned bytes, uint64_t value);
  // Gives the old value.
  uint64_t update(Actor actor, uint64_t address, unsigned bytes,
                  const std::function<uint64_t(uint64_t)>& change);

  // Lets other cores see the stores to GM from now on.
  void publish();

  // The exact accesses, and an action that makes the stores.
  [[nodiscard]] Payload payload() const;
  [[nodiscard]] std::vector<Finding>& races() { return races_; }

 private:
  static constexpr unsigned kLine = 32;
  static constexpr unsigned kRecentBits = 10;

  struct Touch {
    uint32_t pc = 0;
    Moment when = 0;  // 0: never
    ThreadId thread = 0;
    Access::Mode mode = Access::Mode::read;
    bool acquired : 1 = false;
    bool signals : 1 = false;  // a store that follows a fence, as one that gives up a lock does
  };

  // Two touches by different threads are enough: one of them is not the next thread's own.
  struct Cell {
    std::array<Touch, 2> writes;
    std::array<Touch, 2> reads;
  };

  // Most lines are read by one instruction and written by one, a thread to each cell. Until that is
  // no longer so, a layer for each says all that cells would.
  struct Layer {
    Touch touch;  // but for its thread
    uint32_t bytes = 0;
    std::array<ThreadId, kLine / 2> threads = {};  // by cell
  };

  struct Line {
    uint64_t address = 0;
    std::byte* memory = nullptr;
    unsigned present = 0;  // bytes, where a buffer ends in this line
    uint32_t read = 0;
    uint32_t stored = 0;
    uint32_t updated = 0;
    std::array<std::byte, kLine> values = {};
    // A cell stands for 2^grain bytes, which every access so far has taken whole.
    unsigned grain = 0;
    std::vector<Cell> cells = {};
    Layer reads = {};
    Layer writes = {};

    [[nodiscard]] std::byte& current(unsigned at) {
      return (stored >> at & 1) != 0 ? values[at] : memory[at];
    }
    [[nodiscard]] uint64_t value(unsigned first, unsigned bytes);
    // False, with nothing changed, if the layers cannot hold it.
    bool add_to_layer(const Touch& touch, unsigned first, unsigned bytes);
    [[nodiscard]] Cell cell(size_t index) const;
    void split(unsigned finer_grain);
    // Splits the cells if these bytes take only part of one.
    std::span<Cell> cells_of(unsigned first, unsigned bytes);
  };

  Line& find_line(uint64_t start);
  [[noreturn]] void refuse(Actor actor, uint64_t address, Access::Mode mode) const;
  Line& line_of(Actor actor, uint64_t address, unsigned bytes, Access::Mode mode);
  [[nodiscard]] Touch touch_by(Actor actor, Access::Mode mode) const {
    return {actor.pc, order_.now(), actor.thread, mode, order_.has_acquired(actor.thread)};
  }
  [[nodiscard]] ThreadStep step_of(const Line& line, unsigned byte, Access::Mode mode) const;
  [[nodiscard]] bool is_one_step(const Line& line, uint32_t bytes, Access::Mode mode) const;
  void list(std::span<const Line* const> lines, Access::Mode mode, uint32_t Line::* bytes,
            Accesses& accesses) const;
  // `changed` has a bit for each byte of the line that a store gives a new value.
  void note(Line& line, const Touch& touch, unsigned first, unsigned bytes, uint32_t changed);
  void note_in_cells(Line& line, const Touch& touch, unsigned first, unsigned bytes,
                     uint32_t changed);
  void report(const Touch& earlier, const Touch& later, uint64_t address);

  const Storage& storage_;
  Origin origin_;
  Order& order_;
  RadixMap<Line> lines_;                                     // by their numbers
  std::array<Line*, size_t{1} << kRecentBits> recent_ = {};  // by hash
  std::set<std::pair<uint32_t, uint32_t>> reported_;
  std::vector<Finding> races_;
  bool published_ = false;
};

}  // namespace kiln::emu::simt
