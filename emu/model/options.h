#pragma once

#include <optional>

#include "emu/model/ids.h"

namespace kiln::emu {

enum class ExitCache : uint8_t { flush, invalidate, keep };

// Ordering supplied for the kernel. `vendor`: dependences within V, and on an AIV between S and
// V, MTE2 or MTE3, on chip only. `automatic`: every dependence inside a core.
enum class SyncMode : uint8_t { manual, vendor, automatic };

inline constexpr Cycle kDefaultMaxCycles = 4'000'000'000;

// Whether the host's `out:` and `scratch:` buffers count as written. They hold zeros either way.
enum class InitialGm : uint8_t { zero, undefined };

// One legal schedule, bent on purpose to show a conflict.
struct Schedule {
  uint64_t held_pc = 0;        // each access of this instruction takes
  Cycle held_cycles = 0;       // so much longer,
  CoreId held_core = kNoCore;  // on this core, or else on all
  bool evicts_early = false;   // a line leaves the DataCache as soon as it has been used

  [[nodiscard]] bool holds(const Origin& origin) const {
    return origin.pc == held_pc && (held_core == kNoCore || held_core == origin.core);
  }
};

struct Options {
  unsigned devices = 1;
  ExitCache exit_cache = ExitCache::flush;
  std::optional<SyncMode> sync = {};  // default: vendor for C++, else manual
  std::optional<uint64_t> seed = {};  // perturbs the schedule
  bool check = true;                  // false drops the findings that do not end the run
  bool timing_only = false;
  Cycle max_cycles = kDefaultMaxCycles;
  unsigned threads = 1;
  InitialGm gm = InitialGm::zero;
  Schedule schedule = {};

  // Whether unordered commands of one pipe may complete out of turn.
  [[nodiscard]] bool perturbed() const { return seed || schedule.held_pc != 0; }
};

// Whether `mode` orders a conflict in `space` between these two pipes of one core.
constexpr bool supplies_order(SyncMode mode, CoreKind kind, Pipe earlier, Pipe later, Space space) {
  if (mode != SyncMode::vendor) return mode == SyncMode::automatic;
  if (kind != CoreKind::aiv || space == Space::gm) return false;
  return earlier == Pipe::s || later == Pipe::s || (earlier == Pipe::v && later == Pipe::v);
}

}  // namespace kiln::emu
