// One missing barrier leaves many pairs of accesses unordered. The fix for a pair goes just before
// its later access, so the pairs are taken in the order of their later accesses: the first is a
// cause, and so is each that no fix so far would order. That gives the fewest fixes.
#include "tools/report/causes.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <tuple>
#include <utility>

namespace kiln::report {
namespace {

constexpr size_t kCausesTried = 64;  // the latest; an older one is seldom the only that fits
constexpr size_t kFollowersKept = 8;

std::string first_site_key(const ResolvedFinding& finding) {
  return fmt::format("{} {}", name_of(finding.kind),
                     finding.sites.empty() ? "" : finding.sites[0].place());
}

// Races with one key take the same words as their fix, at the same place.
std::string fix_key(const Folded& race) {
  const std::vector<ResolvedSite>& sites = race.finding.sites;
  if (sites.size() > 2) return "the poll at " + sites[2].place();
  return fmt::format("{} {} {} {} {} {}", sites[0].place(), sites[0].pipe, sites[1].pipe,
                     name_of(race.finding.severity), race.raw->steps.size(),
                     race.gaps.empty() ? race.raw->fix : "in one core");
}

bool explains(const Folded& cause, const Folded& other) {
  if (cause.finding.severity > other.finding.severity) return false;
  return std::ranges::any_of(
      cause.gaps, [&](const emu::Gap& gap) { return gap.closing_closes(other.gaps[0]); });
}

void absorb(Folded& cause, Folded& follower) {
  cause.finding.count += follower.finding.count;
  cause.parts += std::exchange(follower.parts, 0);
  if (cause.finding.followers.size() < kFollowersKept) {
    cause.finding.followers.push_back(std::move(follower.finding));
  }
}

// Within a core, by the later access, and then the nearest earlier one first.
std::vector<Folded*> races_in_program_order(std::vector<Folded>& findings) {
  std::vector<Folded*> races;
  for (Folded& one : findings) {
    const bool is_pair = one.finding.kind == emu::FindingKind::race && one.raw->sites.size() >= 2;
    if (is_pair) races.push_back(&one);
  }
  std::ranges::stable_sort(races, {}, [](const Folded* race) {
    const emu::Gap gap = race->gaps.empty() ? emu::Gap{} : race->gaps[0];
    return std::tuple(gap.agent, gap.later.tick, race->finding.severity, ~gap.earlier.tick);
  });
  return races;
}

}  // namespace

std::string line_key(const Folded& one) {
  const ResolvedFinding& finding = one.finding;
  std::vector<std::string> places;
  for (const ResolvedSite& site : finding.sites) places.push_back(site.place() + " " + site.pipe);
  if (one.gaps.empty()) std::ranges::sort(places);
  std::string key = fmt::format("{} {}", name_of(finding.kind), name_of(finding.severity));
  for (const std::string& place : places) key += "\n" + place;
  return places.empty() ? key + finding.message : key;
}

void drop_outgrown(std::vector<Folded>& findings) {
  std::set<std::string> errors;
  for (const Folded& one : findings) {
    if (one.raw->severity == emu::Severity::error) errors.insert(first_site_key(one.finding));
  }
  std::erase_if(findings, [&](const Folded& one) {
    return one.raw->provisional && errors.contains(first_site_key(one.finding));
  });
}

void fold_consequences(std::vector<Folded>& findings) {
  std::map<std::string, Folded*> by_fix;
  std::vector<Folded*> causes;
  for (Folded* race : races_in_program_order(findings)) {
    const std::string key = fix_key(*race);
    if (const auto same = by_fix.find(key); same != by_fix.end()) {
      std::vector<emu::Gap>& gaps = same->second->gaps;
      if (gaps.size() < kCausesTried) gaps.insert(gaps.end(), race->gaps.begin(), race->gaps.end());
      absorb(*same->second, *race);
      continue;
    }
    if (!race->gaps.empty()) {
      auto latest = causes | std::views::reverse | std::views::take(kCausesTried);
      const auto cause =
          std::ranges::find_if(latest, [&](const Folded* one) { return explains(*one, *race); });
      if (cause != latest.end()) {
        absorb(**cause, *race);
        continue;
      }
      causes.push_back(race);
    }
    by_fix[key] = race;
  }
  std::erase_if(findings, [](const Folded& one) { return one.parts == 0; });
}

uint64_t keep_gravest(std::vector<Folded>& findings) {
  const auto is_error = [](const Folded& one) {
    return one.finding.severity == emu::Severity::error;
  };
  const auto errors = static_cast<size_t>(std::ranges::count_if(findings, is_error));
  size_t room_for_errors = std::min(errors, kMaxListed);
  size_t room_for_warnings = kMaxListed - room_for_errors;
  for (Folded& one : findings) {
    size_t& room = is_error(one) ? room_for_errors : room_for_warnings;
    if (room == 0) {
      one.parts = 0;
    } else {
      --room;
    }
  }
  return std::erase_if(findings, [](const Folded& one) { return one.parts == 0; });
}

}  // namespace kiln::report
