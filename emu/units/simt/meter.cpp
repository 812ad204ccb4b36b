#include "emu/units/simt/meter.h"

#include <algorithm>
#include <utility>

#include "emu/units/registers/schedule.h"
#include "isa/support/arithmetic.h"
#include "linker/memory_map.h"

namespace kiln::emu::simt {
namespace {

constexpr uint64_t kAccessBytes = 128;

}  // namespace

Meter::Meter(unsigned threads, size_t code_words)
    : warps_(ceil_div(threads, kWarpThreads)),
      thread_runs_{std::vector<uint32_t>(code_words), {}},
      warp_runs_(code_words),
      loads_gm_(code_words) {}

void Meter::access(size_t word, uint64_t address, bool loads) {
  const bool in_ub = memory_map::kUb.contains(address);
  if (loads && !in_ub) loads_gm_[word] = true;
  const uint64_t line = address / kAccessBytes;
  if (std::exchange(recent_lines_[recent_slot(line)], line + 1) == line + 1) return;
  if (warp_lines_.insert(line).second) ++(in_ub ? ub_lines_ : gm_lines_);
}

void Meter::end_thread_turn() {
  for (const size_t word : thread_runs_.words) {
    if (warp_runs_[word] == 0) warp_words_.push_back(word);
    warp_runs_[word] = std::max(warp_runs_[word], std::exchange(thread_runs_.by_word[word], 0));
  }
  thread_runs_.words.clear();
}

void Meter::end_warp_turn(unsigned warp) {
  for (const size_t word : warp_words_) {
    const uint32_t runs = std::exchange(warp_runs_[word], 0);
    warps_[warp].instructions += runs;
    if (loads_gm_[word]) warps_[warp].gm_loads += runs;
  }
  warp_words_.clear();
  if (warp_lines_.empty()) return;
  warp_lines_.clear();
  recent_lines_ = {};
}

FixedWork Meter::work(const Profile& chip) const {
  const auto figure = [&](const char* name) { return registers::timing_figure(chip, name); };
  uint64_t issued = 0;
  Cycle slowest = 0;
  for (const Warp& warp : warps_) {
    issued += warp.instructions;
    slowest = std::max(slowest, warp.instructions + warp.gm_loads * figure("simt_gm_latency"));
  }
  const Cycle body =
      std::max({ceil_div(issued, std::max<Cycle>(figure("simt_schedulers"), 1)), slowest,
                ub_lines_ * figure("simt_ub_cycles"), gm_lines_ * figure("simt_gm_line_cycles")});
  return {figure("simt_start") + body + barriers_ * figure("simt_barrier")};
}

}  // namespace kiln::emu::simt
