// Notes what each warp does while its threads run, for the Replay that gives the time.
//
// A warp issues an instruction as often as its busiest thread runs it, so divergent paths add up.
// The n-th time that each of its threads comes to a load or store is one *request*.
#pragma once

#include <unordered_map>

#include "emu/timing/cost.h"
#include "emu/units/simt/call.h"
#include "emu/units/simt/code_costs.h"
#include "emu/units/simt/replay.h"

namespace kiln::emu::simt {

class Meter {
 public:
  Meter(unsigned threads, const Program& program, const Profile& chip);

  // Of the running thread, in this turn.
  RunCounts& counts() { return thread_runs_; }
  // Once for each instruction that reaches UB or GM.
  void access(size_t word, uint64_t address, unsigned bytes);
  void end_thread_turn();
  // Each thread of the warp that could run has had a turn.
  void end_warp_turn(unsigned warp);
  void barrier();

  // When all threads have returned.
  [[nodiscard]] ThreadWork finish();

 private:
  struct Request {
    uint32_t site = 0;
    uint8_t bytes = 0;
    uint8_t threads = 0;
    std::array<uint64_t, kWarpThreads> addresses;
  };
  struct Visits {
    std::vector<uint32_t> requests;  // of this turn of the warp
    uint64_t thread_turn = 0;        // the last that came here
    uint32_t count = 0;              // and how often
  };

  uint64_t take_slots();
  WarpStep step_of(const Request& request, WarpTrace& trace);
  WarpStep ub_step(const Request& request);
  WarpStep gm_atomic_step(const Request& request, bool posted);
  // Each unit of memory that the request touches, once and in order. Good until the next call.
  std::span<const uint64_t> units_of(const Request& request, unsigned shift);
  void replay();

  const Program& program_;
  const Profile& chip_;
  CodeCosts& costs_;
  RunCounts thread_runs_;
  RunCounts warp_runs_;
  uint64_t thread_turn_ = 1;
  std::vector<Visits> visits_;  // by site
  std::vector<Request> requests_;
  std::vector<uint64_t> units_;
  std::vector<WarpTrace> traces_;
  size_t unplayed_ = 0;
  uint64_t ub_bytes_used_ = 0;
  bool reads_gm_ = false;
  Replay from_hbm_;
  std::optional<Replay> from_l2_;  // parts from the other at the first read of GM
  std::unordered_map<uint64_t, double> atomic_cycles_;  // by line
};

}  // namespace kiln::emu::simt
