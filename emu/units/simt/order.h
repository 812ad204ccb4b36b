// Happens-before among the threads of one SIMT function.
#pragma once

#include <map>
#include <span>
#include <unordered_map>

#include "emu/units/simt/call.h"

namespace kiln::emu::simt {

// Counts synchronising events.
using Moment = uint32_t;

class Order {
 public:
  explicit Order(unsigned threads) : thread_count_(threads) {}

  [[nodiscard]] Moment now() const { return now_; }
  [[nodiscard]] bool has_fenced() const { return has_fenced_; }
  // Whether what `earlier` did at `when` precedes all that `later` does from now on.
  [[nodiscard]] bool precedes(ThreadId earlier, Moment when, ThreadId later) const;

  void barrier();
  // These threads of one warp have run a warp operation together.
  void converge(std::span<const ThreadId> group);
  void fence(ThreadId thread);
  void atomic(ThreadId thread, uint64_t address);

 private:
  // What each other thread did before the given moment is known.
  using Knowledge = std::map<ThreadId, Moment>;

  struct Thread {
    std::array<Moment, kWarpThreads> met = {};  // by lane
    Knowledge knows;
    Knowledge publishes;
    std::pair<uint64_t, Moment> last_atomic = {};  // its address, and when
  };

  unsigned thread_count_;
  std::vector<Thread> threads_;                        // empty until two threads first communicate
  std::unordered_map<uint64_t, Knowledge> published_;  // by address
  Moment now_ = 1;
  Moment barrier_ = 0;
  bool has_fenced_ = false;
};

}  // namespace kiln::emu::simt
