#include "tools/host/positions.h"

#include <fmt/format.h>

#include <algorithm>

#include "emu/machine/machine.h"
#include "tools/report/findings.h"

namespace kiln::host {

std::string describe_positions(emu::Machine& machine) {
  struct Group {
    std::string place;
    std::string activity;
    std::vector<std::string> cores = {};
  };
  std::vector<Group> groups;
  report::FindingResolver resolver(machine);
  for (const emu::CorePosition& position : machine.positions()) {
    const report::ResolvedSite site = resolver.resolve(position.origin);
    auto group = std::ranges::find_if(groups, [&](const Group& other) {
      return other.place == site.place() && other.activity == position.activity;
    });
    if (group == groups.end()) group = groups.insert(group, {site.place(), position.activity});
    group->cores.push_back(site.core);
  }
  std::string text;
  for (const Group& group : groups) {
    text += fmt::format("{}: {}{} {}\n", group.place, group.cores.size() > 1 ? "each of " : "",
                        fmt::join(group.cores, " "), group.activity);
  }
  return text;
}

}  // namespace kiln::host
