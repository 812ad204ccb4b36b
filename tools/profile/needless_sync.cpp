// Words the checker's verdicts on the barriers and flags that the user wrote.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "emu/checker/checker.h"
#include "tools/profile/summary.h"
#include "tools/report/result.h"

namespace kiln::profile {

std::vector<std::string> describe_needless_sync(const Timeline& timeline, emu::Machine& machine,
                                                const emu::Checker& checker) {
  // Some instructions bring a barrier with them.
  std::set<std::pair<emu::TaskId, uint64_t>> work;
  for (const Site& site : timeline.sites) {
    if (site.is_work) work.emplace(site.origin.task, site.origin.pc);
  }
  report::FindingResolver resolver(machine);
  const emu::SyncVerdicts verdicts = checker.needless_sync([&](const emu::Origin& origin) {
    return !work.contains({origin.task, origin.pc}) &&
           is_plain_sync(library_call_at(resolver.resolve(origin)));
  });

  // A macro or a template may put many instructions on one line.
  std::vector<emu::NeedlessSync> totals;
  std::map<std::string, size_t> positions;
  for (const emu::NeedlessSync& found : verdicts.needless) {
    const std::string text = resolver.resolve(found.origin).place() + ": " + found.message;
    const auto [entry, is_new] = positions.try_emplace(text, totals.size());
    if (is_new) totals.push_back({.origin = found.origin, .message = text});
    totals[entry->second].times += found.times;
    totals[entry->second].cycles += found.cycles;
  }
  std::vector<std::string> texts;
  texts.reserve(totals.size() + 1);
  for (const emu::NeedlessSync& total : totals) {
    texts.push_back(fmt::format("{} ({}, {})", total.message, report::counted(total.times, "time"),
                                report::counted(total.cycles, "cycle")));
  }
  if (verdicts.unexamined > 0) {
    texts.push_back(fmt::format(
        "the {} cheapest barriers and flags were not examined, to save time", verdicts.unexamined));
  }
  return texts;
}

}  // namespace kiln::profile
