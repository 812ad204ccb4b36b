#include "emu/units/simt/meter.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "emu/chip/timing_profile.h"
#include "emu/units/registers/schedule.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu::simt {
namespace {

constexpr unsigned kLineShift = std::countr_zero(kCacheLineBytes);
constexpr unsigned kSubBankShift = 3;
constexpr size_t kMaxSubBanks = 256;
// Bounds the memory that a long call takes.
constexpr size_t kMaxUnplayed = size_t{1} << 20;

uint16_t count_of(size_t count) { return static_cast<uint16_t>(count); }

}  // namespace

Meter::Meter(unsigned threads, const Program& program, const Profile& chip)
    : program_(program),
      chip_(chip),
      costs_(program.memo<CodeCosts>()),
      thread_runs_{std::vector<uint32_t>(program.code().instructions.size()), {}},
      warp_runs_(thread_runs_),
      traces_(ceil_div(threads, kWarpThreads)),
      from_hbm_(chip, traces_.size()) {}

void Meter::access(size_t word, uint64_t address, unsigned bytes) {
  const uint32_t site = costs_.site_number(word, program_);
  if (site >= visits_.size()) visits_.resize(site + 1);
  Visits& visits = visits_[site];
  if (std::exchange(visits.thread_turn, thread_turn_) != thread_turn_) visits.count = 0;
  if (visits.count == visits.requests.size()) {
    visits.requests.push_back(static_cast<uint32_t>(requests_.size()));
    requests_.push_back({site, static_cast<uint8_t>(bytes), 0, {}});
  }
  Request& request = requests_[visits.requests[visits.count++]];
  request.addresses[request.threads++] = address;
}

void Meter::end_thread_turn() {
  for (const uint32_t word : thread_runs_.words) {
    uint32_t& most = warp_runs_.by_word[word];
    if (most == 0) warp_runs_.words.push_back(word);
    most = std::max(most, std::exchange(thread_runs_.by_word[word], 0));
  }
  thread_runs_.words.clear();
  ++thread_turn_;
}

uint64_t Meter::take_slots() {
  uint64_t slots = 0;
  for (const uint32_t word : warp_runs_.words) {
    slots +=
        uint64_t{std::exchange(warp_runs_.by_word[word], 0)} * costs_.slots(word, program_, chip_);
  }
  warp_runs_.words.clear();
  return slots;
}

// The turn's instructions are spread evenly between its requests.
void Meter::end_warp_turn(unsigned warp) {
  if (warp_runs_.words.empty()) return;
  WarpTrace& trace = traces_[warp];
  uint64_t slots = take_slots();
  size_t gaps = requests_.size() + 1;
  unplayed_ += gaps;
  for (const Request& request : requests_) {
    WarpStep& step = trace.steps.emplace_back(step_of(request, trace));
    step.slots = static_cast<uint32_t>(slots / gaps--);
    step.waits = costs_.site(request.site).is_awaited;
    slots -= step.slots;
    visits_[request.site].requests.clear();
  }
  trace.steps.push_back({.slots = static_cast<uint32_t>(slots)});
  requests_.clear();
  if (unplayed_ > kMaxUnplayed) replay();
}

std::span<const uint64_t> Meter::units_of(const Request& request, unsigned shift) {
  units_.clear();
  bool ascending = true;
  for (const uint64_t address : std::span(request.addresses).first(request.threads)) {
    for (uint64_t unit = address >> shift; unit <= (address + request.bytes - 1) >> shift; ++unit) {
      if (!units_.empty() && unit == units_.back()) continue;
      ascending = ascending && (units_.empty() || unit > units_.back());
      units_.push_back(unit);
    }
  }
  if (ascending) return units_;
  std::ranges::sort(units_);
  return {units_.begin(), std::unique(units_.begin(), units_.end())};
}

WarpStep Meter::step_of(const Request& request, WarpTrace& trace) {
  if (memory_map::kUb.contains(request.addresses[0])) return ub_step(request);
  const AccessKind kind = costs_.site(request.site).kind;
  if (kind >= AccessKind::atomic) return gm_atomic_step(request, kind == AccessKind::posted_atomic);
  const std::span<const uint64_t> lines = units_of(request, kLineShift);
  if (kind == AccessKind::store) {
    return {.count = count_of(lines.size()), .kind = WarpStep::Kind::gm_store};
  }
  trace.lines.insert(trace.lines.end(), lines.begin(), lines.end());
  unplayed_ += lines.size();
  reads_gm_ = true;
  return {.count = count_of(lines.size()), .kind = WarpStep::Kind::gm_load};
}

// Each 8-byte sub-bank of a bank group serves one row in a turn.
WarpStep Meter::ub_step(const Request& request) {
  ub_bytes_used_ = std::max(ub_bytes_used_, request.addresses[0]);
  if (const AccessKind kind = costs_.site(request.site).kind; kind >= AccessKind::atomic) {
    return {
        .count = request.threads,
        .kind = kind == AccessKind::atomic ? WarpStep::Kind::ub_atomic : WarpStep::Kind::ub_posted};
  }
  const uint64_t sub_banks = chip_.ub_banks.groups * (kBlockBytes >> kSubBankShift);
  const std::span<const uint64_t> cells = units_of(request, kSubBankShift);
  uint16_t turns = 1;
  if (cells.back() - cells.front() >= sub_banks) {
    std::array<uint16_t, kMaxSubBanks> rows = {};
    for (const uint64_t cell : cells) turns = std::max(turns, ++rows[cell % sub_banks]);
  }
  return {.count = turns, .kind = WarpStep::Kind::ub};
}

// L2 does the atomics on one line one after another. Posted ones on different elements of a line
// go there together.
WarpStep Meter::gm_atomic_step(const Request& request, bool posted) {
  const auto addresses = std::span(request.addresses).first(request.threads);
  const std::span<const uint64_t> lines = units_of(request, kLineShift);
  if (!posted) {
    const double each = registers::timing_amount(chip_, "simt_gm_atomic");
    for (const uint64_t address : addresses) atomic_cycles_[address >> kLineShift] += each;
    reads_gm_ = true;
    return {.count = count_of(lines.size()), .kind = WarpStep::Kind::gm_atomic};
  }
  ptrdiff_t repeats = 1;
  for (const uint64_t address : addresses) {
    repeats = std::max(repeats, std::ranges::count(addresses, address));
  }
  const double each = registers::timing_amount(chip_, "simt_posted_atomic");
  for (const uint64_t line : lines) atomic_cycles_[line] += each * static_cast<double>(repeats);
  return {.count = static_cast<uint16_t>(repeats), .kind = WarpStep::Kind::gm_repeats};
}

void Meter::replay() {
  if (reads_gm_ && !from_l2_) from_l2_.emplace(from_hbm_);
  from_hbm_.play(traces_, ub_bytes_used_, registers::timing_amount(chip_, "simt_gm_latency"));
  if (from_l2_) from_l2_->play(traces_, ub_bytes_used_, chip_.timing->l2_latency);
  for (WarpTrace& trace : traces_) {
    trace.steps.clear();
    trace.lines.clear();
  }
  unplayed_ = 0;
}

void Meter::barrier() {
  replay();
  from_hbm_.barrier();
  if (from_l2_) from_l2_->barrier();
}

ThreadWork Meter::finish() {
  replay();
  const Cycle body = cycles(from_hbm_.end());
  ThreadWork work{.cycles = registers::timing_figure(chip_, "simt_start") + body,
                  .setup_cycles = registers::timing_figure(chip_, "simt_setup")};
  if (from_l2_) work.miss_cycles = body - std::min(body, cycles(from_l2_->end()));
  for (const auto& [line, held] : atomic_cycles_) {
    const uint64_t address = line << kLineShift;
    // The lowest of equals, so that cores on the same lines choose the same one.
    if (std::pair(cycles(held), work.atomic_line) <= std::pair(work.atomic_cycles, address))
      continue;
    work.atomic_cycles = cycles(held);
    work.atomic_line = address;
  }
  return work;
}

}  // namespace kiln::emu::simt
