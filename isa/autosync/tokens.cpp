#include "isa/autosync/tokens.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "isa/a64/register_flow.h"
#include "isa/autosync/barriers.h"
#include "isa/autosync/journey.h"

namespace kiln::isa::autosync {
namespace {

constexpr unsigned kUsableIds = 6;  // libraries keep the other two

class Planner {
 public:
  explicit Planner(const Graph& graph) : graph_(graph) {
    plan.before.resize(graph.nodes.size());
    uint64_t mentioned = 0;
    for (const Node& node : graph.nodes) mentioned |= node.reads | node.writes;
    for (unsigned r = 30; r-- > 0;) {
      if ((mentioned & x_bit(r)) == 0) spare_.push_back(r);
    }
    for (Resource& resource : find_resources(graph))
      journeys_.push_back(journey_of(graph, std::move(resource)));
    for (size_t i = 0; i < journeys_.size(); ++i) {
      const uint32_t count = journeys_[i].resource.count;
      if (count > 1 && spare_.size() < (std::has_single_bit(count) ? 1U : 2U)) {
        share(i, i, "no register is free to compute an event id");
      }
    }
    while (!assign_ids()) continue;
    for (const bool waits : {false, true}) write_flags(waits);
    add_barriers(graph, journeys_, plan);
  }

  Plan plan;

 private:
  void note(size_t node, std::string text) {
    plan.notes.emplace_back(graph_.nodes[node].statement, std::move(text));
  }

  void share(size_t a, size_t b, std::string_view why) {
    journeys_[a] = journey_of(graph_, merged(journeys_[a].resource, journeys_[b].resource));
    note(journeys_[a].resource.touches.begin()->first,
         fmt::format("{}, so one flag orders all of {}", why, journeys_[a].resource.name));
    if (a != b) journeys_.erase(journeys_.begin() + static_cast<ptrdiff_t>(b));
  }

  // Makes some buffers share a token, and gives false, if a pair of pipes has too few ids.
  bool assign_ids() {
    std::map<PipePair, unsigned> taken;
    std::map<PipePair, std::vector<size_t>> users;
    for (size_t i = 0; i < journeys_.size(); ++i) {
      for (auto& [pair, first_id] : journeys_[i].first_ids) {
        first_id = taken[pair];
        taken[pair] += journeys_[i].resource.count;
        users[pair].push_back(i);
      }
    }
    for (auto& [pair, rivals] : users) {
      if (taken[pair] <= kUsableIds) continue;
      // Single buffers have the least overlap to lose.
      std::ranges::stable_sort(rivals, {}, [&](size_t i) { return journeys_[i].resource.count; });
      const bool two_singles = rivals.size() > 1 && journeys_[rivals[1]].resource.count == 1;
      share(two_singles ? rivals[0] : rivals.back(), two_singles ? rivals[1] : rivals.back(),
            fmt::format("{} and {} have only {} event ids", name_of(pair.first),
                        name_of(pair.second), kUsableIds));
      return false;
    }
    return true;
  }

  void write_flag(Lines& lines, const Journey& journey, const Flag& flag) const {
    const unsigned first_id = journey.first_ids.at({flag.from, flag.to});
    const uint32_t count = journey.resource.count;
    std::string id = std::to_string(first_id + flag.index.value);
    if (flag.index.source == Source::x_register) {
      id = fmt::format("x{}", spare_[0]);
      if (std::has_single_bit(count)) {
        lines.push_back(fmt::format("and {}, x{}, #{}", id, flag.index.value, count - 1));
      } else {
        lines.push_back(fmt::format("mov x{}, #{}", spare_[1], count));
        lines.push_back(fmt::format("udiv {}, x{}, x{}", id, flag.index.value, spare_[1]));
        lines.push_back(fmt::format("msub {0}, {0}, x{1}, x{2}", id, spare_[1], flag.index.value));
      }
      if (first_id != 0) lines.push_back(fmt::format("add {0}, {0}, #{1}", id, first_id));
    }
    lines.push_back(fmt::format("{}_flag {}, {}, {}  // {}", flag.waits ? "wait" : "set",
                                name_of(flag.from), name_of(flag.to), id, journey.resource.name));
  }

  // On each edge, the sets that need no wait go first, so that no other token's wait delays them.
  void write_flags(bool from_first_wait) {
    for (const Journey& journey : journeys_) {
      for (const auto& [place, flags] : journey.flags) {
        Lines& lines = place.second == kEntry ? plan.on_entry[place.first] : plan.on_edge[place];
        bool waited = false;
        for (const Flag& flag : flags) {
          waited |= flag.waits;
          if (waited == from_first_wait) write_flag(lines, journey, flag);
        }
      }
    }
  }

  const Graph& graph_;
  std::vector<unsigned> spare_;  // X registers that the program never names
  std::vector<Journey> journeys_;
};

}  // namespace

Plan plan_synchronisation(const Graph& graph) { return Planner(graph).plan; }

}  // namespace kiln::isa::autosync
