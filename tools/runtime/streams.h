// Streams and events. Work is queued, and runs when the host waits for it.
#pragma once

#include <deque>
#include <functional>
#include <map>

#include "tools/host/device.h"

namespace kiln::runtime {

using StreamId = uintptr_t;

// A point in a stream.
struct Milestone {
  StreamId stream = 0;
  bool reached = false;                 // every copy before it is done, and every launch is made
  std::vector<emu::TaskId> tasks = {};  // which must end as well
  std::shared_ptr<const emu::Cycle> time = {};  // final once they have
  std::vector<StreamId> waiters = {};           // until it is reached
};
using MilestonePtr = std::shared_ptr<Milestone>;

class Streams {
 public:
  // `refuse` hears why a launch was refused, which may be long after it was queued.
  Streams(host::Device& device, std::function<void(const std::string&)> refuse)
      : device_(device), refuse_(std::move(refuse)) {}

  void launch(StreamId stream, emu::Launch launch);
  void copy(StreamId stream, std::function<void()> transfer);
  MilestonePtr record(StreamId stream);
  void wait(StreamId stream, MilestonePtr milestone);

  // The host waits. If a copy throws InputError, so do these, once the rest is done.
  void synchronise(const MilestonePtr& milestone);
  void synchronise_all();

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
    std::set<emu::TaskId> last;  // what its next launch comes after
  };

  void add(StreamId stream, Step step);
  void advance(StreamId first);
  void start(emu::Launch launch, Stream& stream);
  void do_copies_before(const MilestonePtr& milestone);
  void do_next_copy(StreamId id);
  void end_wait();

  host::Device& device_;
  std::function<void(const std::string&)> refuse_;
  std::map<StreamId, Stream> streams_;  // those with work that the host has not waited for
  std::exception_ptr failed_copy_;
};

}  // namespace kiln::runtime
