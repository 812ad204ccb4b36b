// Finds the stalls that lengthen the run, and says what each waits for.
//
// Most stalls cost nothing: while one pipe is the bottleneck, the others must wait for it. Those
// that count lie on the critical path, and hold up either the busiest pipe, or the scalar unit
// while it still has commands to issue.
#include <fmt/core.h>

#include <algorithm>

#include "emu/model/observer.h"
#include "tools/profile/summary.h"

namespace kiln::profile {
namespace {

using emu::StallReason;

constexpr double kSmallestStallShare = 0.05;
constexpr size_t kStallsNamed = 3;
constexpr int kMaxCauseSteps = 16;

// Cycles by site.
using Tally = std::map<uint32_t, Cycle>;

struct HoldUp {
  uint32_t site = 0;
  StallReason reason = StallReason::flag;
  Cycle cycles = 0;
  Tally awaited = {};
  Tally delayed = {};
};

// The work behind the signals and stalls that this span waited for.
std::optional<uint32_t> awaited_site(const Timeline& timeline, const Span& stall) {
  uint32_t index = stall.cause;
  for (int step = 0; step < kMaxCauseSteps && index != kNoSpan; ++step) {
    const Span& span = timeline.spans[index];
    if (span.kind == Span::Kind::work) return span.site;
    index = span.kind == Span::Kind::scalar ? kNoSpan : span.cause;
  }
  return std::nullopt;
}

// A cache miss or a fence is slow in itself, whatever comes after it.
bool waits_for_memory(StallReason reason) {
  return reason == StallReason::cache_miss || reason == StallReason::fence;
}

// The scalar unit looks again whenever a pipe completes something, so one wait may be several
// spans, of which only the last is on the path. Gives each such span the cycle when its wait began.
std::map<uint32_t, Cycle> beginnings_of_waits(const Timeline& timeline) {
  std::map<uint32_t, Cycle> beginnings;
  std::map<emu::CoreId, Span> waits;
  for (uint32_t index = 0; index < timeline.spans.size(); ++index) {
    const Span& span = timeline.spans[index];
    if (span.kind != Span::Kind::stall || span.pipe != Pipe::s) continue;
    const auto [entry, is_first] = waits.try_emplace(span.core, span);
    Span& wait = entry->second;
    if (!is_first && wait.site == span.site && wait.end == span.begin) {
      wait.end = span.end;
      beginnings[index] = wait.begin;
    } else {
      wait = span;
    }
  }
  return beginnings;
}

std::vector<HoldUp> find_hold_ups(const Summary& summary, const Timeline& timeline) {
  const PipeUse& busiest = *std::ranges::max_element(summary.pipes, {}, &PipeUse::busy);
  std::map<std::tuple<uint32_t, Pipe, StallReason>, HoldUp> by_line;
  const std::map<uint32_t, Cycle> beginnings = beginnings_of_waits(timeline);
  std::optional<uint32_t> next_work;
  for (uint32_t index = timeline.last; index != kNoSpan; index = timeline.spans[index].cause) {
    const Span& span = timeline.spans[index];
    if (span.kind == Span::Kind::work) next_work = span.site;
    const auto reason = static_cast<StallReason>(span.reason);
    if (span.kind != Span::Kind::stall || reason == StallReason::queue_full) continue;
    const bool is_busiest = span.pipe == busiest.pipe && emu::kind_of(span.core) == busiest.kind;
    const bool holds_issue = span.pipe == Pipe::s && (next_work || waits_for_memory(reason));
    if (!is_busiest && !holds_issue) continue;
    const auto key = std::tuple(summary.line_of_site[span.site], span.pipe, reason);
    HoldUp& hold_up = by_line.try_emplace(key, HoldUp{span.site, reason}).first->second;
    const Cycle cycles =
        span.end - (beginnings.contains(index) ? beginnings.at(index) : span.begin);
    hold_up.cycles += cycles;
    if (const auto awaited = awaited_site(timeline, span)) hold_up.awaited[*awaited] += cycles;
    if (next_work) hold_up.delayed[*next_work] += cycles;
  }
  std::vector<HoldUp> all;
  all.reserve(by_line.size());
  for (const auto& [key, hold_up] : by_line) all.push_back(hold_up);
  std::ranges::stable_sort(all, std::greater(), &HoldUp::cycles);
  return all;
}

std::string_view remedy_for(const HoldUp& hold_up, Pipe pipe) {
  switch (hold_up.reason) {
    case StallReason::cache_miss:
      return "If it loads from GM, copy the data to UB in one transfer, and read it there.";
    case StallReason::fence:
      return "Clean the DataCache once, after all the stores.";
    case StallReason::cross_core:
      return "Let the other core run a step ahead, with a second buffer between the two.";
    case StallReason::barrier:
      if (pipe != Pipe::s) break;
      return "Use a flag between the two pipes that share the data, so that the others run on.";
    default:
      break;
  }
  if (pipe != Pipe::s) return "";
  return "Issue the next tile's commands before this line, or keep the value in UB and read it "
         "after the loop.";
}

class StallNamer {
 public:
  StallNamer(const Summary& summary, const Timeline& timeline)
      : summary_(summary), timeline_(timeline) {}

  [[nodiscard]] std::string describe(const HoldUp& hold_up) const {
    const emu::Origin& origin = timeline_.sites[hold_up.site].origin;
    const SiteRole& role = summary_.roles[hold_up.site];
    const std::string pipe = PipeUse{emu::kind_of(origin.core), origin.pipe}.name();
    std::string text = fmt::format(
        "{} holds up {} for {:.0f}% of the run", named(hold_up.site, false),
        origin.pipe == Pipe::s ? "the scalar unit" : pipe + ", the busiest pipe,",
        100 * static_cast<double>(hold_up.cycles) / static_cast<double>(summary_.cycles));
    text += hold_up.awaited.empty() || waits_for_memory(hold_up.reason)
                ? fmt::format(" ({})", stall_name(index_of(hold_up.reason)))
                : ", waiting for " + named(costliest(hold_up.awaited), true);
    if (origin.pipe == Pipe::s && !hold_up.delayed.empty())
      text += fmt::format(", so it cannot issue {}", named(costliest(hold_up.delayed), true));
    std::string remedy(remedy_for(hold_up, origin.pipe));
    if (remedy.empty()) remedy = second_buffer_for(hold_up);
    if (role.is_inside_library) remedy = remedy_outside(hold_up);
    return fmt::format("{}.{}{}", text, remedy.empty() ? "" : " ", remedy);
  }

 private:
  static uint32_t costliest(const Tally& tally) {
    return std::ranges::max_element(tally, {}, &Tally::value_type::second)->first;
  }

  [[nodiscard]] std::string remedy_outside(const HoldUp& hold_up) const {
    const Site& site = timeline_.sites[hold_up.site];
    if (site.origin.pipe != Pipe::s || waits_for_memory(hold_up.reason))
      return "The wait is inside the library; fewer, larger calls wait less.";
    const bool loads_later = site.later_load && summary_.line_of_site[*site.later_load] !=
                                                    summary_.line_of_site[hold_up.site];
    return fmt::format(
        "The wait is inside the library{}. Issue the next tile's commands before {}.",
        loads_later ? ", and " + named(*site.later_load, false) + " then reads from UB" : "",
        loads_later ? "both lines" : "this line");
  }

  // Empty unless the transfer before or after the wait has only one buffer.
  [[nodiscard]] std::string second_buffer_for(const HoldUp& hold_up) const {
    for (const Tally* tally : {&hold_up.delayed, &hold_up.awaited}) {
      if (tally->empty() || !summary_.roles[costliest(*tally)].has_one_buffer) continue;
      return fmt::format("{} has one buffer: give it two.", named(costliest(*tally), true));
    }
    return "";
  }

  // "GetValue at k.cpp:20". Assembly has no calls, so there a command goes by its mnemonic.
  [[nodiscard]] std::string named(uint32_t site, bool is_command) const {
    const std::string& call = summary_.roles[site].call;
    const std::string& place = summary_.lines[summary_.line_of_site[site]].place;
    if (call.empty() && !is_command) return place;
    return fmt::format("{} at {}", call.empty() ? timeline_.sites[site].name : call, place);
  }

  const Summary& summary_;
  const Timeline& timeline_;
};

}  // namespace

void name_stalls(Summary& summary, const Timeline& timeline) {
  if (summary.path.empty() || summary.pipes.empty()) return;
  const double smallest = kSmallestStallShare * static_cast<double>(summary.cycles);
  for (const HoldUp& hold_up : find_hold_ups(summary, timeline)) {
    if (static_cast<double>(hold_up.cycles) < smallest || summary.advice.size() == kStallsNamed)
      break;
    summary.advice.push_back(fmt::format("{}: {}",
                                         summary.advice.empty() ? "Largest stall" : "Stall",
                                         StallNamer(summary, timeline).describe(hold_up)));
    const bool holds_issue = timeline.sites[hold_up.site].origin.pipe == Pipe::s;
    if (holds_issue && !waits_for_memory(hold_up.reason))
      summary.cycles_without_issue += hold_up.cycles;
  }
}

}  // namespace kiln::profile
