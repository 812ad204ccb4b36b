#include "isa/autosync/barriers.h"

#include <fmt/core.h>

#include <bit>

namespace kiln::isa::autosync {
namespace {

class BarrierSearch {
 public:
  BarrierSearch(const Graph& graph, std::span<const Journey> journeys)
      : graph_(graph), journeys_(journeys) {}

  // By node: the use that needs a barrier before it, or null.
  [[nodiscard]] std::vector<const Use*> run() const {
    std::vector<Pending> pending(graph_.nodes.size());
    std::vector<const Use*> barrier(graph_.nodes.size());
    const auto decide = [&](size_t n) {
      if (barrier[n] == nullptr && graph_.nodes[n].pipe) barrier[n] = conflict(n, pending[n]);
    };
    propagate(graph_, [&](size_t from, size_t to) {
      const Node& node = graph_.nodes[from];
      decide(from);
      Pending after = pending[from];
      std::erase_if(after, [&](const Unfinished& use) {
        return node.opaque ||
               (barrier[from] != nullptr && graph_.nodes[use.node].pipe == node.pipe);
      });
      for (size_t place = 0; place < node.uses.size(); ++place) after.insert({from, place});
      bool changed = false;
      for (Unfinished use : after) {
        if (still_matters(use, to)) changed |= pending[to].insert(use).second;
      }
      return changed;
    });
    for (size_t n = 0; n < graph_.nodes.size(); ++n) decide(n);
    return barrier;
  }

 private:
  // A use that may still be under way, with no barrier of its pipe behind it.
  struct Unfinished {
    size_t node;
    size_t place;  // among the node's uses
    // The node's single tokens that have left its pipe since. Whoever gets one follows the node.
    uint64_t passed_on = 0;

    auto operator<=>(const Unfinished&) const = default;
  };
  using Pending = std::set<Unfinished>;

  // Updates the use for the states at `node`. False if its own token has left its pipe, which
  // orders it before every later use of the same bytes.
  bool still_matters(Unfinished& use, size_t node) const {
    for (size_t i = 0; i < journeys_.size(); ++i) {
      const Resource& resource = journeys_[i].resource;
      const auto touch = resource.touches.find(use.node);
      if (touch == resource.touches.end()) continue;
      const auto [pipe, index] = touch->second;
      if (journeys_[i].states[node] == State{State::Kind::held, pipe, pipe, index}) continue;
      if (resource.guards.contains(&graph_.nodes[use.node].uses[use.place])) return false;
      if (resource.count == 1 && i < 64) use.passed_on |= uint64_t{1} << i;
    }
    return true;
  }

  [[nodiscard]] bool follows(size_t node, const Unfinished& use) const {
    for (uint64_t rest = use.passed_on; rest != 0; rest &= rest - 1) {
      if (journeys_[static_cast<size_t>(std::countr_zero(rest))].resource.touches.contains(node))
        return true;
    }
    return false;
  }

  [[nodiscard]] const Use* conflict(size_t n, const Pending& pending) const {
    const Node& node = graph_.nodes[n];
    // Accumulating instructions issue their own barrier where the chip needs one.
    if (node.pipe == Pipe::m && node.npu->op->has(Trait::accumulates)) return nullptr;
    for (const Unfinished& unfinished : pending) {
      if (graph_.nodes[unfinished.node].pipe != node.pipe || follows(n, unfinished)) continue;
      const Use& earlier = graph_.nodes[unfinished.node].uses[unfinished.place];
      for (const Use& use : node.uses) {
        const bool other_rows = use.object == earlier.object && (use.first_row >= earlier.end_row ||
                                                                 earlier.first_row >= use.end_row);
        if ((use.writes || earlier.writes) && !other_rows && may_overlap(graph_, use, earlier))
          return &use;
      }
    }
    return nullptr;
  }

  const Graph& graph_;
  std::span<const Journey> journeys_;
};

}  // namespace

void add_barriers(const Graph& graph, std::span<const Journey> journeys, Plan& plan) {
  const std::vector<const Use*> conflicts = BarrierSearch(graph, journeys).run();
  for (size_t n = 0; n < graph.nodes.size(); ++n) {
    const Node& node = graph.nodes[n];
    if (const Use* use = conflicts[n]) {
      const std::string& name = graph.object_names[use->object];
      plan.before[n].push_back(fmt::format("pipe_barrier {}  // {}", name_of(*node.pipe), name));
      if (use->object >= graph.tiles.size()) {
        plan.notes.emplace_back(
            node.statement,
            fmt::format("cannot prove that accesses to {} are disjoint, so a barrier orders them",
                        name));
      }
    }
    if (!node.opaque || !node.reachable) continue;
    plan.before[n].emplace_back("pipe_barrier all");
    if (!node.edges.empty()) {
      Lines& after = plan.on_edge[{n, 0}];
      after.insert(after.begin(), "pipe_barrier all");
    }
    plan.notes.emplace_back(node.statement,
                            "cannot tell what this touches, so it runs between full barriers; any "
                            "dcci is still up to you");
  }
}

}  // namespace kiln::isa::autosync
