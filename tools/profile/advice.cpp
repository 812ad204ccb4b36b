// The bottleneck in a sentence, and what might be done about it. Each rule speaks only when what
// it found takes a real share of the run.
#include <fmt/format.h>

#include <algorithm>

#include "emu/machine/machine.h"
#include "isa/support/arithmetic.h"
#include "tools/profile/peaks.h"
#include "tools/profile/summary.h"

namespace kiln::profile {
namespace {

constexpr double kSaturated = 0.7;     // of the time that the cores ran
constexpr double kWorthSaying = 0.1;   // likewise
constexpr double kTakingTurns = 1.15;  // pipes at work, on average
constexpr double kHeldUp = 0.5;        // of the run
constexpr size_t kSitesPerRule = 3;

std::string_view role_of(Pipe pipe) {
  constexpr std::string_view kRoles[kPipeCount] = {
      "scalar code",   "the Vector unit", "the Cube",         "loads from L1",
      "loads from GM", "stores to GM",    "Fixpipe transfers"};
  return kRoles[index_of(pipe)];
}

class Adviser {
 public:
  Adviser(Summary& summary, const Timeline& timeline, const emu::Machine& machine)
      : summary_(summary), timeline_(timeline), machine_(machine) {
    for (const BlockSpan& block : timeline.blocks) {
      const auto cycles = static_cast<double>(std::min(block.end, summary.cycles) - block.begin);
      core_time_[index_of(emu::kind_of(block.core))] += cycles;
      time_of_core_[block.core] += cycles;
    }
  }

  void name_bottleneck() {
    if (summary_.pipes.empty()) return;
    const PipeUse& top = *std::ranges::max_element(summary_.pipes, {}, &PipeUse::busy);
    const double whole = std::max(static_cast<double>(summary_.cycles), 1.0);
    const double outside =
        1 - std::ranges::max_element(time_of_core_, {}, &CoreTime::second)->second / whole;
    const std::string figure =
        fmt::format("{} is busy for {:.0f}% of the run", top.name(), 100 * top.busy / whole);
    if (outside > 0.5 && machine_.task_count() == 1) {
      summary_.bound_by = "launch";
      summary_.bottleneck = fmt::format(
          "Bound by the launch, which takes {:.0f}% of this short run; {}.", 100 * outside, figure);
    } else if (share(top) >= kSaturated) {
      summary_.bound_by = top.name();
      summary_.bottleneck = fmt::format("Bound by {}: {}.", role_of(top.pipe), figure);
      if (top.pipe == Pipe::mte2 || top.pipe == Pipe::mte3 || top.pipe == Pipe::fix)
        name_shared_limit(whole * (1 - outside));
    } else {
      summary_.bound_by = "waiting";
      const auto reason = std::ranges::max_element(top.stalls);
      summary_.bottleneck = fmt::format(
          "Bound by waiting, with no pipe saturated: {}, more than any other{}.", figure,
          *reason == 0 ? ""
                       : fmt::format(", and stalls for {:.0f}% ({})", 100 * *reason / whole,
                                     stall_name(static_cast<size_t>(reason - top.stalls.begin()))));
    }
  }

  // Whether the cores' transfers are slow in themselves, or wait for the memory that all share.
  void name_shared_limit(double cycles) {
    const Roofline& roof = summary_.roofline;
    const double hbm = static_cast<double>(summary_.l2_miss_bytes) / (cycles * roof.hbm_bytes);
    const double l2 = roof.gm_bytes / (cycles * roof.l2_bytes);
    if (std::max(hbm, l2) < kSaturated) return;
    summary_.bound_by = hbm >= l2 ? "hbm" : "l2";
    summary_.bottleneck += fmt::format(
        " The cores use {:.0f}% of the bandwidth of {}, so only moving fewer bytes helps.",
        100 * std::min(std::max(hbm, l2), 1.0), hbm >= l2 ? "HBM" : "L2");
  }

  // Empty if there is nothing left to advise.
  [[nodiscard]] std::string way_to_overlap(CoreKind kind) const {
    const auto blocks = static_cast<uint64_t>(std::ranges::count(
        timeline_.blocks, kind, [](const BlockSpan& block) { return emu::kind_of(block.core); }));
    std::vector<std::string> single;
    bool has_loop = false, has_own_transfer = false;
    for (const size_t index : sites_by(&Site::busy)) {
      const Site& site = timeline_.sites[index];
      if (!site.buffer || emu::kind_of(site.origin.core) != kind) continue;
      if (summary_.roles[index].is_inside_library) continue;
      has_own_transfer = true;
      has_loop |= site.count > blocks || site.has_other_buffers;
      const bool is_single = summary_.roles[index].has_one_buffer;
      if (is_single && single.size() < kSitesPerRule &&
          std::ranges::count(single, place(index)) == 0)
        single.push_back(place(index));
    }
    if (!has_own_transfer) return "";
    if (!has_loop) return "Split the work into tiles, so that one is loaded while another is used";
    if (single.empty()) return "";
    return fmt::format(
        "Double-buffer the tiles of {}, so that one is filled while the other is used",
        fmt::join(single, ", "));
  }

  void check_overlap(CoreKind kind) {
    std::vector<const PipeUse*> units;
    double total = 0;
    for (const PipeUse& use : summary_.pipes) {
      if (use.kind != kind || use.pipe == Pipe::s) continue;
      units.push_back(&use);
      total += share(use);
    }
    std::ranges::stable_sort(units, std::greater(), &PipeUse::busy);
    if (units.size() < 2 || total > kTakingTurns) return;
    if (total - share(*units[0]) < kWorthSaying) return;
    // While the scalar unit issues nothing, a second buffer would stay empty.
    if (static_cast<double>(summary_.cycles_without_issue) >
        kHeldUp * static_cast<double>(summary_.cycles))
      return;
    const std::string remedy = way_to_overlap(kind);
    if (remedy.empty()) return;
    say("No overlap: {} and {} take turns. {}; the busiest pipe alone needs {:.0f}% of these "
        "cores' "
        "time.",
        units[0]->name(), units[1]->name(), remedy, 100 * share(*units[0]));
  }

  void check_transfers() {
    const uint64_t full_burst = peaks_of(machine_.chip()).burst_bytes;
    size_t said = 0;
    for (const size_t index : sites_by(&Site::busy)) {
      const Site& site = timeline_.sites[index];
      if (site.gm_bursts == 0 || share(site, site.busy) < kWorthSaying) continue;
      if (summary_.roles[index].is_inside_library) continue;
      if (++said > kSitesPerRule) return;
      if (const uint64_t burst = site.gm_bytes / site.gm_bursts; burst < full_burst) {
        say("Short bursts: {} moves {} bytes at a time in GM, and full rate needs {}. Make its "
            "rows longer, or contiguous.",
            place(index), burst, full_burst);
      } else if (site.unaligned * 2 > site.count) {
        say("Unaligned rows: {} starts rows off {}-byte boundaries in GM. Pad the row length to a "
            "multiple of that.",
            place(index), kRowAlignment);
      }
    }
  }

  // A t x t output tile loads 2t elements for each t * t multiply-adds, so loading falls as 1 / t.
  void check_tile_balance() {
    const PipeUse* cube = summary_.find(CoreKind::aic, Pipe::m);
    const PipeUse* loads = summary_.find(CoreKind::aic, Pipe::mte2);
    const uint64_t loaded = timeline_.traffic[index_of(Space::l1)].written;
    if (timeline_.cube_operations == 0 || loaded == 0 || cube == nullptr || loads == nullptr)
      return;
    if (std::ranges::max(summary_.pipes, {}, &PipeUse::busy).busy > loads->busy) return;
    if (loads->busy < 1.1 * cube->busy || share(*cube) < kWorthSaying / 2) return;
    const double side = static_cast<double>(timeline_.cube_operations) *
                        bits_of(timeline_.cube_type) / 8 / static_cast<double>(loaded);
    const uint64_t balanced = round_up(static_cast<uint64_t>(side * loads->busy / cube->busy), 16);
    say("Tile size: loads take {0:.1f} times as long as the Cube, and reuse in L1 is that of a "
        "{1:.0f}x{1:.0f} output tile. At this bandwidth, transfer and compute balance at about "
        "{2}x{2}; or keep one operand resident.",
        loads->busy / cube->busy, side, balanced);
  }

  void check_banks() {
    size_t said = 0;
    for (const size_t index : sites_by(&Site::bank_conflicts)) {
      const Site& site = timeline_.sites[index];
      if (summary_.roles[index].is_inside_library) continue;
      if (share(site, site.bank_conflicts) < kWorthSaying / 2 || ++said > kSitesPerRule) return;
      say("Bank conflicts: {} loses {} of its {} cycles. Offset an operand, or pad its rows, so "
          "that blocks read together lie in different bank groups.",
          place(index), site.bank_conflicts, site.busy);
    }
  }

  void check_cores(CoreKind kind) {
    const PipeUse* scalar = summary_.find(kind, Pipe::s);
    if (scalar == nullptr) return;
    if (share(*scalar) >= kSaturated) {
      say("Scalar code keeps {} busy, so the other pipes wait for commands. Issue fewer and larger "
          "ones, and move address arithmetic out of loops.",
          scalar->name());
    }
    double longest = 0;
    for (const auto& [core, cycles] : time_of_core_) {
      if (emu::kind_of(core) == kind) longest = std::max(longest, cycles);
    }
    const double mean = core_time_[index_of(kind)] / scalar->cores;
    if (longest > 1.25 * mean) {
      say("Uneven shares: the busiest {} runs for {:.0f} cycles and the average one for {:.0f}. "
          "Split the work more evenly.",
          name_of(kind), longest, mean);
    }
  }

  void check_idle_cores() {
    const unsigned clusters = machine_.core_count() / emu::kCoresPerCluster;
    const PipeUse* aic = summary_.find(CoreKind::aic, Pipe::s);
    const PipeUse* any = aic != nullptr ? aic : summary_.find(CoreKind::aiv, Pipe::s);
    const unsigned present = aic != nullptr ? clusters : 2 * clusters;
    if (any == nullptr || any->cores * 2 > present) return;
    say("Idle cores: the run uses {} of {} {}s. More blocks would share the work.", any->cores,
        present, aic != nullptr ? "AIC" : "AIV");
  }

 private:
  using CoreTime = std::map<emu::CoreId, double>::value_type;

  template <class... Arguments>
  void say(fmt::format_string<Arguments...> text, Arguments&&... arguments) {
    std::string advice = fmt::format(text, std::forward<Arguments>(arguments)...);
    if (std::ranges::count(summary_.advice, advice) == 0) summary_.advice.push_back(advice);
  }

  [[nodiscard]] double share(const PipeUse& use) const {
    return use.busy * use.cores / std::max(core_time_[index_of(use.kind)], 1.0);
  }
  [[nodiscard]] double share(const Site& site, Cycle cycles) const {
    return static_cast<double>(cycles) /
           std::max(core_time_[index_of(emu::kind_of(site.origin.core))], 1.0);
  }
  [[nodiscard]] const std::string& place(size_t site) const {
    return summary_.lines[summary_.line_of_site[site]].place;
  }

  [[nodiscard]] std::vector<size_t> sites_by(Cycle Site::* figure) const {
    std::vector<size_t> order(timeline_.sites.size());
    for (size_t i = 0; i < order.size(); ++i) order[i] = i;
    std::ranges::stable_sort(order, std::greater(),
                             [&](size_t site) { return timeline_.sites[site].*figure; });
    return order;
  }

  Summary& summary_;
  const Timeline& timeline_;
  const emu::Machine& machine_;
  std::array<double, 2> core_time_ = {};  // in blocks, summed by core kind
  std::map<emu::CoreId, double> time_of_core_;
};

}  // namespace

void advise(Summary& summary, const Timeline& timeline, const emu::Machine& machine) {
  if (timeline.blocks.empty()) return;
  Adviser adviser(summary, timeline, machine);
  adviser.name_bottleneck();
  for (const CoreKind kind : {CoreKind::aic, CoreKind::aiv}) adviser.check_overlap(kind);
  adviser.check_transfers();
  adviser.check_tile_balance();
  adviser.check_banks();
  for (const CoreKind kind : {CoreKind::aic, CoreKind::aiv}) adviser.check_cores(kind);
  adviser.check_idle_cores();
}

}  // namespace kiln::profile
