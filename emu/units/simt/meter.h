// How long a SIMT function takes; the vendor publishes no figures, so all of this is assumed.
// A warp issues each instruction as often as its busiest thread runs it, so divergent paths add
// up. The function is as slow as its schedulers, its memory traffic or its slowest warp.
#pragma once

#include <unordered_set>

#include "emu/chip/profile.h"
#include "emu/cpu/cpu.h"
#include "emu/units/simt/call.h"

namespace kiln::emu::simt {

class Meter {
 public:
  Meter(unsigned threads, size_t code_words);

  // Of the running thread, in this turn.
  RunCounts& counts() { return thread_runs_; }
  void access(size_t word, uint64_t address, bool loads);
  void end_thread_turn();
  // Each thread of the warp that could run has had a turn.
  void end_warp_turn(unsigned warp);
  void barrier() { ++barriers_; }

  [[nodiscard]] FixedWork work(const Profile& chip) const;

 private:
  struct Warp {
    uint64_t instructions = 0;
    uint64_t gm_loads = 0;
  };

  std::vector<Warp> warps_;
  RunCounts thread_runs_;
  std::vector<uint32_t> warp_runs_;
  std::vector<size_t> warp_words_;
  std::vector<bool> loads_gm_;  // by code word
  std::unordered_set<uint64_t> warp_lines_;
  std::array<uint64_t, 256> recent_lines_ = {};  // some of those, by hash, plus 1
  uint64_t ub_lines_ = 0;
  uint64_t gm_lines_ = 0;
  uint64_t barriers_ = 0;
};

}  // namespace kiln::emu::simt
