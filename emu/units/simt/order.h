// Happens-before among the threads of one SIMT function.
#pragma once

#include <bitset>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "emu/units/simt/call.h"

namespace kiln::emu::simt {

// Counts synchronising events.
using Moment = uint32_t;

// For some other threads, a moment before which all that each did is known.
class Knowledge {
 public:
  struct Fact {
    ThreadId thread;
    Moment before;
  };

  [[nodiscard]] Moment of(ThreadId thread) const;  // 0 if nothing is known
  [[nodiscard]] std::span<const Fact> facts() const { return facts_; }
  // In the order of their threads. Gives whether any was news.
  bool learn(std::span<const Fact> others);

 private:
  std::vector<Fact> facts_;
};

class Order {
 public:
  explicit Order(unsigned threads) : thread_count_(threads) {}

  [[nodiscard]] Moment now() const { return now_; }
  [[nodiscard]] bool has_fenced() const { return has_fenced_; }
  // Whether what `earlier` did at `when` precedes all that `later` does from now on.
  [[nodiscard]] bool precedes(ThreadId earlier, Moment when, ThreadId later) const;
  // Whether a signal of `earlier` has reached `later`. Only after some fence.
  [[nodiscard]] bool has_heard_of(ThreadId earlier, ThreadId later) const {
    return threads_[later].knows.of(earlier) != 0;
  }

  void barrier();
  // These threads of one warp have run a warp operation together.
  void converge(std::span<const ThreadId> group);
  void fence(ThreadId thread);
  // An atomic does both, a wait for a word the first, and a store that signals the second.
  void acquire(ThreadId thread, uint64_t address);
  void release(ThreadId thread, uint64_t address);
  // Whether this store is the thread's first since a fence, and so stands for a signal.
  bool take_signal(ThreadId thread) {
    return has_fenced_ && std::exchange(threads_[thread].may_signal, false);
  }

  // As in ThreadStep.
  [[nodiscard]] bool has_acquired(ThreadId thread) const { return acquired_[thread]; }
  [[nodiscard]] bool is_released(ThreadId thread, Moment when) const {
    return has_fenced_ && when < std::max(released_for_all_, threads_[thread].released);
  }

 private:
  struct Thread {
    std::array<Moment, kWarpThreads> met = {};  // by lane
    Knowledge knows;
    Knowledge publishes;
    // Its address, and when.
    std::pair<uint64_t, Moment> last_acquire = {};
    std::pair<uint64_t, Moment> last_release = {};
    Moment fenced = 0;
    Moment barrier_before_fence = 0;
    Moment released = 0;  // what it did before, other cores can know of
    bool may_signal = false;
  };

  void release_to_other_cores(const Thread& self);

  unsigned thread_count_;
  std::vector<Thread> threads_;                        // empty until two threads first communicate
  std::unordered_map<uint64_t, Knowledge> published_;  // by address
  std::bitset<kMaxThreads> acquired_;
  Moment released_for_all_ = 0;
  Moment barrier_at_release_ = 0;
  Moment now_ = 1;
  Moment barrier_ = 0;
  bool has_fenced_ = false;
};

}  // namespace kiln::emu::simt
