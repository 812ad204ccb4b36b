#include "tools/run/confirm.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/numbers/numbers.h"
#include "tools/host/schedule.h"

namespace kiln::run {
namespace {

using Replay = std::vector<std::string>;

constexpr emu::Cycle kShortestHold = 20'000;
constexpr emu::Cycle kLongestHold = 400'000;
constexpr size_t kFollowersTried = 2;
constexpr uint64_t kSeedsTried = 6;

bool is_conflict(const report::ResolvedFinding& finding) {
  return finding.kind <= emu::FindingKind::false_sharing;
}

std::string element_text(Type type, std::span<const std::byte> content, uint64_t index) {
  const double value = decode_number(type, load_element(type, content.data(), index));
  return is_float(type) ? fmt::format("{}", static_cast<float>(value))
                        : fmt::format("{:.0f}", value);
}

// Of the outputs; or of every buffer, if none is marked as one.
std::string first_difference(Session& usual, Session& bent) {
  const std::vector<BufferPlan>& buffers = usual.plan().buffers;
  const auto is_output = [](const BufferPlan& buffer) { return buffer.is_output || buffer.golden; };
  const bool any = std::ranges::any_of(buffers, is_output);
  for (size_t i = 0; i < buffers.size(); ++i) {
    if (any && !is_output(buffers[i])) continue;
    const std::span<const std::byte> old = usual.content(i);
    const std::span<const std::byte> now = bent.content(i);
    const auto byte = static_cast<uint64_t>(std::ranges::mismatch(old, now).in1 - old.begin());
    if (byte == old.size()) continue;
    const Type type = buffers[i].spec.element_type();
    uint64_t index = byte * 8 / bits_of(type);
    // Of two 4-bit elements, only the second may differ.
    if (load_element(type, old.data(), index) == load_element(type, now.data(), index)) ++index;
    return fmt::format("{}[{}] is {}, not {}", usual.name_of(i), index,
                       element_text(type, now, index), element_text(type, old, index));
  }
  return usual.printed() == bent.printed() ? "" : "the kernel prints something else";
}

class Prover {
 public:
  Prover(Session& usual, emu::Stop stop) : usual_(usual), stop_(stop) {}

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
    const emu::Cycle cycles = std::clamp(2 * usual_.machine().now(), kShortestHold, kLongestHold);
    const bool one_core = finding.sites[0].core == finding.sites[1].core;
    for (const size_t index : {1U, 0U}) {
      const report::ResolvedSite& site = finding.sites[index];
      if (site.pc == 0) continue;
      const std::string hold = fmt::format("hold:{:#x}:{}", site.pc, cycles);
      schedules.push_back({"--schedule", hold});
      if (!one_core) schedules.push_back({"--schedule", hold + ":" + site.core});
    }
  }

  std::string run(const Replay& replay) {
    Plan plan = usual_.plan();
    plan.options.check = false;
    if (replay[0] == "--seed") {
      plan.options.seed = std::stoull(replay[1]);
    } else {
      plan.options.schedule = host::parse_schedule(replay[1], *plan.chip, plan.options.devices);
    }
    Session bent(std::move(plan));
    const emu::Stop stop = bent.run();
    // Holding back costs cycles, so a spent budget shows nothing.
    if (stop == emu::Stop::budget || stop_ == emu::Stop::budget) return {};
    if (stop == stop_) return stop == emu::Stop::finished ? first_difference(usual_, bent) : "";
    if (stop == emu::Stop::finished) return "the kernel runs to its end";
    return stop == emu::Stop::deadlock ? "the kernel hangs" : "the kernel faults";
  }

  Session& usual_;
  emu::Stop stop_;
  std::map<Replay, std::string> effects_;
};

}  // namespace

void confirm(Session& session, emu::Stop stop, report::Findings& findings) {
  Prover prover(session, stop);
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
    finding.notes.push_back(
        fmt::format("confirmed: with this schedule {}; replay it with `{}`, in `kiln debug` too",
                    prover.effect_of(*proof), fmt::join(*proof, " ")));
  }
}

}  // namespace kiln::run
