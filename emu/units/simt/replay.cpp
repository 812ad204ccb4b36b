#include "emu/units/simt/replay.h"

#include <algorithm>
#include <queue>

#include "emu/chip/timing_profile.h"
#include "emu/units/registers/schedule.h"

namespace kiln::emu::simt {
namespace {

constexpr size_t kCacheWays = 4;

size_t cache_sets(const Profile& chip, uint64_t ub_bytes_used) {
  const uint64_t largest = registers::timing_figure(chip, "simt_cache_kb") * 1024;
  const uint64_t usable = chip.size_of(Space::ub) - chip.ub_reserved_bytes;
  const uint64_t bytes = std::clamp(usable - std::min(usable, ub_bytes_used), largest / 4, largest);
  return std::max<size_t>(bytes / kCacheLineBytes / kCacheWays, 1);
}

}  // namespace

using registers::timing_amount;

Replay::Replay(const Profile& chip, size_t warps)
    : chip_(chip),
      issue_(timing_amount(chip, "simt_issue")),
      instruction_(timing_amount(chip, "simt_instruction")),
      near_latency_(timing_amount(chip, "simt_ub_latency")),
      ub_turn_(timing_amount(chip, "simt_ub_cycles")),
      ub_atomic_(timing_amount(chip, "simt_ub_atomic")),
      ub_posted_(timing_amount(chip, "simt_posted_ub_atomic")),
      miss_(timing_amount(chip, "simt_gm_line_cycles")),
      store_(timing_amount(chip, "simt_gm_store_cycles")),
      repeat_(timing_amount(chip, "simt_posted_repeat")),
      warps_(warps),
      schedulers_free_(std::max<Cycle>(registers::timing_figure(chip, "simt_schedulers"), 1)) {}

void Replay::play(std::span<const WarpTrace> traces, uint64_t ub_bytes_used, double gm_latency) {
  gm_latency_ = gm_latency;
  // Each is a warp that has come to the access of its next step.
  using Arrival = std::pair<double, size_t>;
  std::priority_queue<Arrival, std::vector<Arrival>, std::greater<>> arrivals;
  const auto go_on = [&](size_t index) {
    const Warp& warp = warps_[index];
    if (warp.step == traces[index].steps.size()) return;
    compute(index, traces[index].steps[warp.step].slots);
    arrivals.emplace(warp.now, index);
  };
  for (size_t index = 0; index < warps_.size(); ++index) {
    if (cache_.empty() && !traces[index].lines.empty()) {
      cache_.resize(cache_sets(chip_, ub_bytes_used) * kCacheWays);
    }
    warps_[index].step = warps_[index].line = 0;
    go_on(index);
  }
  while (!arrivals.empty()) {
    const size_t index = arrivals.top().second;
    arrivals.pop();
    Warp& warp = warps_[index];
    access(warp, traces[index].steps[warp.step++], traces[index]);
    go_on(index);
  }
}

// A warp that waits far into the future must not keep its scheduler from the others till then, so
// the scheduler is booked from the present, which is where the path to memory has got to.
void Replay::compute(size_t warp, uint32_t slots) {
  double& now = warps_[warp].now;
  double& free = schedulers_free_[warp % schedulers_free_.size()];
  free = std::max(free, std::min(now, memory_free_)) + slots * issue_;
  now = std::max(free, now + slots * instruction_);
}

void Replay::access(Warp& warp, const WarpStep& step, const WarpTrace& trace) {
  using enum WarpStep::Kind;
  if (step.kind == none) return;
  const double from = warp.now = std::max(warp.now, memory_free_);
  const double count = step.count;
  double done = 0;
  if (step.kind == gm_load) {
    for (unsigned i = 0; i < step.count; ++i) {
      done = std::max(done, load_line(from, trace.lines[warp.line++]));
    }
  } else if (step.kind == ub || step.kind == ub_atomic || step.kind == ub_posted) {
    const double each = step.kind == ub          ? ub_turn_
                        : step.kind == ub_atomic ? ub_atomic_
                                                 : ub_posted_;
    done = use_memory(from, count * each, near_latency_);
  } else if (step.kind == gm_atomic) {
    done = use_memory(from, count * miss_, gm_latency_);
  } else {
    const double cycles = step.kind == gm_store ? count * store_ : store_ + (count - 1) * repeat_;
    all_done_ = std::max(all_done_, use_memory(from, cycles, chip_.timing->store_latency));
  }
  all_done_ = std::max(all_done_, done);
  warp.loaded = std::max(warp.loaded, done);
  if (step.waits) warp.now = std::max(warp.now, warp.loaded);
}

double Replay::use_memory(double from, double cycles, double latency) {
  memory_free_ = std::max(memory_free_, from) + cycles;
  return memory_free_ + latency;
}

double Replay::load_line(double from, uint64_t line) {
  const size_t number = (line * 0x9e3779b97f4a7c15 >> 32) % (cache_.size() / kCacheWays);
  const auto set = std::span(cache_).subspan(number * kCacheWays, kCacheWays);
  auto way = std::ranges::find(set, line, &CachedLine::line);
  double done = 0;
  if (way == set.end()) {
    done = use_memory(from, miss_, gm_latency_);
    *--way = {line, done};
  } else {
    done = std::max(use_memory(from, ub_turn_, near_latency_), way->arrives);
  }
  std::rotate(set.begin(), way, way + 1);
  return done;
}

void Replay::barrier() {
  double last = memory_free_;
  for (const Warp& warp : warps_) last = std::max({last, warp.now, warp.loaded});
  const double passed = last + timing_amount(chip_, "simt_barrier");
  for (Warp& warp : warps_) warp.now = passed;
  memory_free_ = passed;
}

double Replay::end() const {
  return std::max(all_done_, std::ranges::max(warps_, {}, &Warp::now).now);
}

}  // namespace kiln::emu::simt
