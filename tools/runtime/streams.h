// Streams and events. Work is queued, and runs when the host waits for it.
#pragma once

#include <deque>
#include <functional>
#include <map>

#include "tools/runtime/board.h"

namespace kiln::runtime {

// A point in a stream.
struct Milestone {
  bool reached = false;            // every copy before it is done, and every launch is made
  std::vector<emu::TaskId> tasks;  // which must end as well
  emu::Cycle earliest = 0;
};
using MilestonePtr = std::shared_ptr<Milestone>;

class Streams {
 public:
  using Id = uintptr_t;

  explicit Streams(Board& board) : board_(board) {}

  void launch(Id stream, emu::Launch launch);
  void copy(Id stream, std::function<void()> transfer);
  MilestonePtr record(Id stream);
  void wait(Id stream, MilestonePtr milestone);

  // The host waits.
  void synchronise(const Milestone& milestone);
  void synchronise_all();
  [[nodiscard]] emu::Cycle time_of(const Milestone& milestone) const;

 private:
  // Exactly one of these is set.
  struct Step {
    std::optional<emu::Launch> launch = {};
    std::function<void()> transfer = {};
    MilestonePtr record = {};
    MilestonePtr wait = {};
  };
  struct Stream {
    std::deque<Step> steps;
    std::vector<emu::TaskId> last;  // what its next launch comes after
  };

  void add(Id stream, Step step);
  void advance();
  void do_copies_before(const Milestone& milestone);

  Board& board_;
  std::map<Id, Stream> streams_;
};

}  // namespace kiln::runtime
