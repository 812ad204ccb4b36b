#include "tools/host/proof.h"

#include <fmt/core.h>

#include <algorithm>

#include "emu/machine/machine.h"
#include "tools/host/schedule.h"

namespace kiln::host {
namespace {

using Replay = std::vector<std::string>;  // an option and its value

constexpr emu::Cycle kLeastCyclesHeld = 20'000;
constexpr emu::Cycle kMostCyclesHeld = 400'000;
constexpr size_t kFollowersTried = 2;
constexpr uint64_t kSeedsTried = 6;

bool is_conflict(const report::ResolvedFinding& finding) {
  return finding.kind <= emu::FindingKind::false_sharing;
}

class Prover {
 public:
  explicit Prover(const Rerunnable& work) : work_(work) {}

  // What the options change; empty if nothing.
  const std::string& effect_of(const Replay& replay) {
    const auto [known, is_new] = effects_.try_emplace(replay);
    if (is_new) known->second = run(replay);
    return known->second;
  }

  // The likeliest first. Seeds bend everything, so they prove something only of a lone conflict.
  [[nodiscard]] std::vector<Replay> schedules_for(const report::ResolvedFinding& finding,
                                                  bool is_alone) const {
    std::vector<Replay> schedules;
    const bool by_scalar = std::ranges::count(finding.sites, "s", &report::ResolvedSite::pipe) > 0;
    if (by_scalar) schedules.push_back({"--schedule", "evict"});
    add_holds(finding, schedules);
    for (size_t i = 0; i < std::min(finding.followers.size(), kFollowersTried); ++i) {
      add_holds(finding.followers[i], schedules);
    }
    for (uint64_t seed = 1; is_alone && seed <= kSeedsTried; ++seed) {
      schedules.push_back({"--seed", std::to_string(seed)});
    }
    return schedules;
  }

 private:
  // Site 1 is the earlier access. Between cores, it may take the one core alone to fall behind.
  void add_holds(const report::ResolvedFinding& finding, std::vector<Replay>& schedules) const {
    if (finding.sites.size() < 2) return;
    const emu::Cycle cycles = std::clamp(2 * work_.cycles, kLeastCyclesHeld, kMostCyclesHeld);
    const bool one_core = finding.sites[0].core == finding.sites[1].core;
    for (const size_t index : {1U, 0U}) {
      const report::ResolvedSite& site = finding.sites[index];
      if (site.pc == 0) continue;
      const std::string hold = fmt::format("hold:{:#x}:{}", site.pc, cycles);
      schedules.push_back({"--schedule", hold});
      if (!one_core) schedules.push_back({"--schedule", hold + ":" + site.core});
    }
  }

  [[nodiscard]] std::string run(const Replay& replay) const {
    emu::Options options = work_.settings.options;
    options.check = false;
    if (replay[0] == "--seed") {
      options.seed = std::stoull(replay[1]);
    } else {
      options.schedule = parse_schedule(replay[1], *work_.settings.chip, options.devices);
    }
    return work_.change_under(options);
  }

  const Rerunnable& work_;
  std::map<Replay, std::string> effects_;
};

}  // namespace

std::string change_of_end(emu::Stop usual, emu::Stop bent) {
  // Holding back costs cycles, so a spent budget shows nothing.
  if (bent == usual || bent == emu::Stop::budget || usual == emu::Stop::budget) return {};
  if (bent == emu::Stop::finished) return "the kernel runs to its end";
  return bent == emu::Stop::deadlock ? "the kernel hangs" : "the kernel faults";
}

void prove(const Rerunnable& work, report::Findings& findings) {
  Prover prover(work);
  const bool is_alone = std::ranges::count_if(findings.shown, is_conflict) == 1;
  for (report::ResolvedFinding& finding : findings.shown) {
    if (!is_conflict(finding)) continue;
    const std::vector<Replay> schedules = prover.schedules_for(finding, is_alone);
    const auto proof = std::ranges::find_if(
        schedules, [&](const Replay& replay) { return !prover.effect_of(replay).empty(); });
    if (proof == schedules.end()) {
      finding.proof = report::Proof{};
      finding.notes.emplace_back(
          "not confirmed: no schedule that was tried changes an output, with these inputs");
      continue;
    }
    finding.proof = {true, *proof};
    finding.notes.push_back(fmt::format("confirmed: with this schedule {}; replay it with {}",
                                        prover.effect_of(*proof),
                                        work.how_to_replay((*proof)[0], (*proof)[1])));
  }
}

}  // namespace kiln::host
