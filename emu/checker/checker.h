// Finds what the silicon could do wrong, by happens-before and never by this run's timing.
// Findings go to Machine::report.
//
//   Checker checker(machine);
//   machine.attach(checker);
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "emu/machine/observer.h"

namespace kiln::emu {

enum class BufferStep : uint8_t { free, allocated, enqueued, dequeued };

struct QueueView {
  struct Buffer {
    std::string name;
    Space space = Space::ub;
    uint64_t address = 0;
    uint64_t bytes = 0;
    BufferStep step = BufferStep::free;
    Origin last = {};  // the instruction that brought it to `step`
  };

  uint64_t id = 0;
  std::string position;
  uint64_t depth = 0;
  Origin created = {};
  std::vector<Buffer> buffers = {};
};

// A barrier or an event flag that ordered nothing in this run, or that could be narrower.
struct NeedlessSync {
  Origin origin;       // a barrier, or the wait of a flag
  uint64_t times = 0;  // that it ran, on all cores
  Cycle cycles = 0;    // that its pipe stood at it, on all cores
  std::string message;
};

// A copy is a snapshot, and assigning one back restores it.
class Checker final : public Observer {
 public:
  explicit Checker(Machine& machine);
  Checker(const Checker& other);
  Checker& operator=(const Checker& other);
  ~Checker() override;

  // The queues of the block that the core is running.
  [[nodiscard]] std::vector<QueueView> queues(CoreId core) const;
  // What the shadow state takes on the host, roughly.
  [[nodiscard]] uint64_t shadow_bytes() const;

  // Call the first before the run, and the second after it. Costliest first.
  void watch_for_needless_sync();
  [[nodiscard]] std::vector<NeedlessSync> needless_sync() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kiln::emu
