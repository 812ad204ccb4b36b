// Lets a run go backwards: it restores a snapshot and replays from there, which is exact because
// the machine is deterministic. Time is counted in ticks, one for each instruction, completion,
// scalar access, write-back and finding of any core.
#pragma once

#include <chrono>
#include <functional>

#include "emu/snapshot/page_tracker.h"

namespace kiln::emu {

class Checker;

// The first place after a tick where the machine can pause, or the end of a cycle after that.
struct Moment {
  uint64_t tick = 0;
  Cycle end_of_cycle = kNever;
};

class History : private Observer {
 public:
  struct Subject {
    Machine& machine;
    Checker* checker = nullptr;
    std::string* printed = nullptr;       // a log that only grows, and is cut back on the way back
    std::function<Stop(Cycle)> run = {};  // if empty, Machine::run
  };

  // Attaches itself, so observers attached later see each tick already counted. `max_bytes` caps
  // the snapshots after the first, which holds one copy of the memories' non-zero pages.
  History(Subject subject, uint64_t max_bytes);
  ~History() override;

  // As Machine::run, but it also pauses now and then to take a snapshot.
  Stop advance(Cycle until = kNever);
  // From an observer, during a tick; in place of Machine::request_pause.
  void pause();
  // Pauses at this tick, or as soon after it as the machine can.
  void pause_at(uint64_t tick) { pause_at_ = tick; }

  // Restores the last snapshot at or before the tick, and forgets the later ones.
  void rewind(uint64_t tick);
  // Runs on, to a moment that is not behind the present one.
  void replay_to(const Moment& moment);

  // What changes the machine from outside cannot be replayed, so history starts again after it.
  // Launches and the host's writes are noticed; tell it of anything else.
  void note_edit(const Region& written = {});

  [[nodiscard]] Moment now() const { return now_; }
  [[nodiscard]] uint64_t first_tick() const;
  [[nodiscard]] Stop state() const { return state_; }
  [[nodiscard]] size_t snapshot_count() const;
  [[nodiscard]] uint64_t bytes() const;  // that count against the cap
  [[nodiscard]] uint64_t max_bytes() const { return max_bytes_; }

 private:
  using Clock = std::chrono::steady_clock;
  struct Snapshot;

  void tick();
  void take_snapshot();
  void plan_next_snapshot();
  void start_again();
  void drop(size_t index);

  void on_launch(const Task&) override;
  void on_host_access(const HostAccess& access) override;
  void on_block_end(const Origin&, const Block&, Cycle) override { tick(); }
  void on_complete(const CommandPtr&, Cycle) override { tick(); }
  void on_scalar_access(const ScalarAccess&) override { tick(); }
  void on_cache_event(const CacheEvent&) override { tick(); }
  void on_instruction(const Origin&, Cycle) override { tick(); }
  void on_local_access(const Origin&, uint64_t, uint64_t, bool) override { tick(); }
  void on_finding(const Finding&) override { tick(); }

  Subject subject_;
  uint64_t max_bytes_;
  PageTracker pages_;
  std::vector<Snapshot> snapshots_;
  Moment now_;
  Stop state_ = Stop::paused;
  uint64_t pause_at_ = UINT64_MAX;
  uint64_t furthest_tick_ = 0;
  bool running_ = false;
  bool paused_on_tick_ = false;
  bool edited_ = true;
  bool wants_snapshot_ = false;
  // The host's clock chooses only where snapshots fall, which no result depends on.
  Clock::time_point resumed_at_;
  Clock::duration run_time_ = {};
  Clock::duration snapshot_cost_ = {};
  Clock::duration next_snapshot_at_ = {};
};

}  // namespace kiln::emu
