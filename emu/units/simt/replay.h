// Threads run one after another in Kiln, and warps side by side on the chip. This plays what the
// warps did again in that order, to find the time. They share the schedulers and one path to
// memory; a warp that waits for a load leaves both to the others.
#pragma once

#include <span>
#include <vector>

#include "emu/chip/profile.h"

namespace kiln::emu::simt {

inline constexpr uint64_t kCacheLineBytes = 128;

// Some instructions of a warp, and then one access by all its threads.
struct WarpStep {
  enum class Kind : uint8_t {
    none,
    ub,         // `count` turns at the banks
    ub_atomic,  // of `count` threads
    ub_posted,  // the same, with no result
    gm_load,    // of the next `count` in WarpTrace::lines
    gm_store,   // to `count` lines
    gm_atomic,  // on `count` lines
    gm_repeats  // a posted atomic, which the warp has to send `count` times
  };

  uint32_t slots = 0;
  uint16_t count = 0;
  Kind kind = Kind::none;
  bool waits = false;  // for this access, and all the earlier loads
};

struct WarpTrace {
  std::vector<WarpStep> steps;
  std::vector<uint64_t> lines;
};

class Replay {
 public:
  Replay(const Profile& chip, size_t warps);

  // Goes on from where each warp was. The data cache has what the threads leave of UB, and a line
  // that is not in it takes `gm_latency`.
  void play(std::span<const WarpTrace> traces, uint64_t ub_bytes_used, double gm_latency);
  void barrier();
  [[nodiscard]] double end() const;

 private:
  struct Warp {
    double now = 0;
    double loaded = 0;  // when its loads have all come
    size_t step = 0;
    size_t line = 0;
  };
  struct CachedLine {
    uint64_t line = UINT64_MAX;
    double arrives = 0;
  };

  void compute(size_t warp, uint32_t slots);
  void access(Warp& warp, const WarpStep& step, const WarpTrace& trace);
  // Each gives the time when the result is there.
  double use_memory(double from, double cycles, double latency);
  double load_line(double from, uint64_t line);

  const Profile& chip_;
  double gm_latency_ = 0;
  double issue_, instruction_, near_latency_, ub_turn_, ub_atomic_, ub_posted_;
  double miss_, store_, repeat_;
  std::vector<Warp> warps_;
  std::vector<double> schedulers_free_;
  std::vector<CachedLine> cache_;  // sets of a few ways, the latest used first
  double memory_free_ = 0;
  double all_done_ = 0;
};

}  // namespace kiln::emu::simt
