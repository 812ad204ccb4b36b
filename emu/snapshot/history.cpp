#include "emu/snapshot/history.h"

#include <algorithm>
#include <optional>

#include "emu/checker/checker.h"
#include "emu/machine/state.h"

namespace kiln::emu {
namespace {

constexpr uint64_t kTicksBetweenLooks = 64;
// Snapshots lie this part of the run so far apart, unless they cost more than that to take.
constexpr int kSpacing = 64;
constexpr int kReplaySpacing = 4;

uint64_t host_bytes(const PageCopies& pages) {
  constexpr uint64_t kOverhead = 64;
  uint64_t bytes = 0;
  for (const auto& [key, copy] : pages) bytes += copy.size() + kOverhead;
  return bytes;
}

uint64_t host_bytes(const MachineState& state) {
  uint64_t bytes = 0;
  for (const CoreState& core : state.cores) {
    bytes += sizeof core + core.dcache.lines.size() * sizeof(CacheLine) +
             core.flags.size() * sizeof(Signal);
    constexpr uint64_t kQueueBytes = 600, kCommandBytes = 512;
    for (const PipeState& pipe : core.pipes)
      bytes += kQueueBytes + pipe.queue.size() * kCommandBytes;
  }
  return bytes;
}

}  // namespace

struct History::Snapshot {
  Moment moment;
  Stop state;
  std::shared_ptr<const MachineState> machine;
  std::unique_ptr<Checker> checker;
  size_t printed;
  Clock::duration run_time;
  PageCopies pages;  // those that changed since the snapshot before; the rest are shared with it
  uint64_t state_bytes = 0;
  uint64_t page_bytes = 0;
};

History::History(Subject subject, uint64_t max_bytes)
    : subject_(std::move(subject)), max_bytes_(max_bytes), pages_(subject_.machine) {
  Machine& machine = subject_.machine;
  machine.attach(pages_);
  machine.attach(*this);
  machine.set_lockstep(true);
  for (unsigned core = 0; core < machine.core_count(); ++core) {
    machine.trace_instructions(static_cast<CoreId>(core), true);
  }
}

History::~History() = default;

void History::pause() {
  paused_on_tick_ = true;
  subject_.machine.request_pause();
}

void History::tick() {
  if (!running_) return;
  if (++now_.tick % kTicksBetweenLooks == 0) {
    (void)subject_.machine.storage();  // late arithmetic catches up, so that its time is counted
    wants_snapshot_ = run_time_ + (Clock::now() - resumed_at_) >= next_snapshot_at_;
  }
  if (wants_snapshot_ || now_.tick >= pause_at_) pause();
}

void History::on_launch(const Task&) {
  edited_ = true;
  state_ = Stop::paused;
  if (running_) pause();
}

void History::on_host_access(const HostAccess& access) { edited_ = edited_ || access.writes; }

void History::note_edit(const Region& written) {
  pages_.mark(written);
  edited_ = true;
}

Stop History::advance(Cycle until) {
  if (state_ != Stop::paused) return state_;
  if (edited_) start_again();
  paused_on_tick_ = false;
  running_ = true;
  resumed_at_ = Clock::now();
  state_ = subject_.run ? subject_.run(until) : subject_.machine.run(until);
  run_time_ += Clock::now() - resumed_at_;
  running_ = false;
  if (state_ != Stop::paused) ++now_.tick;  // the end is a moment of its own
  now_.end_of_cycle = paused_on_tick_ || state_ != Stop::paused ? kNever : until;
  if (now_.tick >= pause_at_) pause_at_ = UINT64_MAX;
  if (wants_snapshot_ && state_ == Stop::paused && !edited_) take_snapshot();
  return state_;
}

void History::take_snapshot() {
  Machine& machine = subject_.machine;
  const Clock::time_point started = Clock::now();
  Checker* checker = subject_.checker;
  Snapshot& snapshot = snapshots_.emplace_back(Snapshot{
      now_, state_, machine.save(),
      checker != nullptr ? std::make_unique<Checker>(*checker) : nullptr,
      subject_.printed != nullptr ? subject_.printed->size() : 0, run_time_, pages_.take()});
  snapshot.state_bytes =
      host_bytes(*snapshot.machine) + (checker != nullptr ? checker->shadow_bytes() : 0);
  snapshot.page_bytes = host_bytes(snapshot.pages);
  if (!edited_) snapshot_cost_ = Clock::now() - started;
  plan_next_snapshot();

  // The one to go leaves the smallest gap for its age, so the recent past stays the nearest.
  while (!edited_ && bytes() > max_bytes_) {
    size_t victim = snapshots_.size() - 1;
    double least = 1e300;
    for (size_t i = 1; i + 1 < snapshots_.size(); ++i) {
      const auto gap =
          static_cast<double>(snapshots_[i + 1].moment.tick - snapshots_[i - 1].moment.tick);
      const double loss = gap / static_cast<double>(now_.tick - snapshots_[i].moment.tick + 1);
      if (loss < least) victim = i;
      least = std::min(least, loss);
    }
    drop(victim);
  }
}

// A short replay takes no snapshot. A long one takes some, for the steps back that tend to follow.
void History::plan_next_snapshot() {
  const Clock::duration gap = now_.tick < furthest_tick_
                                  ? kReplaySpacing * snapshot_cost_
                                  : std::max(snapshot_cost_, run_time_ / kSpacing);
  next_snapshot_at_ = run_time_ + std::max<Clock::duration>(gap, std::chrono::milliseconds(1));
  wants_snapshot_ = false;
}

void History::drop(size_t index) {
  if (index + 1 == snapshots_.size()) {
    pages_.mark(snapshots_[index].pages);
  } else {
    Snapshot& next = snapshots_[index + 1];
    next.pages.merge(snapshots_[index].pages);
    next.page_bytes = host_bytes(next.pages);
  }
  snapshots_.erase(snapshots_.begin() + static_cast<ptrdiff_t>(index));
}

void History::start_again() {
  take_snapshot();
  while (snapshots_.size() > 1) drop(snapshots_.size() - 2);
  edited_ = false;
}

void History::rewind(uint64_t tick) {
  if (edited_) start_again();
  while (snapshots_.size() > 1 && snapshots_.back().moment.tick > tick) drop(snapshots_.size() - 1);
  std::vector<const PageCopies*> newest_first;
  for (auto older = snapshots_.rbegin(); older != snapshots_.rend(); ++older)
    newest_first.push_back(&older->pages);
  const Snapshot& snapshot = snapshots_.back();
  Machine& machine = subject_.machine;
  pages_.put_back(newest_first);
  machine.restore(*snapshot.machine);
  if (subject_.checker != nullptr) *subject_.checker = *snapshot.checker;
  if (subject_.printed != nullptr) subject_.printed->resize(snapshot.printed);
  // The restored checker may end a tracing that it began long ago. That must not end this one.
  for (unsigned core = 0; core < machine.core_count(); ++core) {
    machine.trace_instructions(static_cast<CoreId>(core), true);
  }
  furthest_tick_ = std::max(furthest_tick_, now_.tick);
  run_time_ = snapshot.run_time;
  now_ = snapshot.moment;
  state_ = snapshot.state;
  pause_at_ = UINT64_MAX;
  plan_next_snapshot();
}

void History::replay_to(const Moment& moment) {
  while (state_ == Stop::paused && now_.tick < moment.tick) {
    pause_at(moment.tick);
    advance();
  }
  while (state_ == Stop::paused && moment.end_of_cycle != kNever &&
         now_.end_of_cycle != moment.end_of_cycle) {
    advance(moment.end_of_cycle);
  }
}

uint64_t History::first_tick() const { return edited_ ? now_.tick : snapshots_[0].moment.tick; }

size_t History::snapshot_count() const { return snapshots_.size(); }

uint64_t History::bytes() const {
  uint64_t total = 0;
  for (size_t i = 1; i < snapshots_.size(); ++i)
    total += snapshots_[i].state_bytes + snapshots_[i].page_bytes;
  return total;
}

}  // namespace kiln::emu
