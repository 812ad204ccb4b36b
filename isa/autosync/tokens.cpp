#include "isa/autosync/tokens.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "isa/a64/register_flow.h"
#include "isa/autosync/resources.h"

namespace kiln::isa::autosync {
namespace {

constexpr unsigned kUsableIds = 6;  // libraries keep the other two

struct State {
  // `resting`: every token is on its way from `last` to `first`. `held` and `sent` say where the
  // token of `index` is, while the others rest.
  enum class Kind : uint8_t { unused, resting, held, sent, done };

  Kind kind = Kind::unused;
  Pipe pipe = Pipe::s;  // holds it, or has sent it
  Pipe to = Pipe::s;
  Index index = {Source::integer, 0};

  bool operator==(const State&) const = default;
};
using Kind = State::Kind;

struct Flag {
  bool waits;
  Pipe from;
  Pipe to;
  Index index;
};
using Flags = std::vector<Flag>;

// The touches that can come just before, or just after, an instruction.
struct Neighbours {
  struct Near {
    Touch touch;
    uint64_t distance;
  };
  bool any = false;
  std::vector<Near> touches;  // those whose index register has kept its value; nearest first

  bool add(const Neighbours& more, uint64_t overwritten, uint64_t step) {
    bool changed = more.any && !std::exchange(any, true);
    for (const auto [touch, distance] : std::vector(more.touches)) {
      if (touch.index.source == Source::x_register &&
          (overwritten & x_bit(static_cast<uint64_t>(touch.index.value))) != 0) {
        continue;
      }
      const auto known = std::ranges::find(touches, touch, &Near::touch);
      if (known != touches.end() && known->distance <= distance + step) continue;
      if (known != touches.end()) touches.erase(known);
      touches.insert(std::ranges::upper_bound(touches, distance + step, {}, &Near::distance),
                     {touch, distance + step});
      changed = true;
    }
    return changed;
  }
};

// The token heads for the use that is most likely to come next.
State state_between(const Resource& resource, const Neighbours& earlier, const Neighbours& later) {
  if (!earlier.any) return {Kind::unused};
  if (!later.any) return {Kind::done};
  for (const auto& [to, distance] : later.touches) {
    if (std::ranges::find(earlier.touches, to, &Neighbours::Near::touch) != earlier.touches.end()) {
      return {Kind::held, to.pipe, to.pipe, to.index};
    }
    for (const Neighbours::Near& near : earlier.touches) {
      const Touch& from = near.touch;
      if (from.index != to.index) continue;
      if (from.pipe == resource.last && to.pipe == resource.first) return {Kind::resting};
      return {Kind::sent, from.pipe, to.pipe, from.index};
    }
  }
  return {Kind::resting};
}

std::vector<State> assign_states(const Graph& graph, const Resource& resource) {
  std::vector<Neighbours> earlier(graph.nodes.size()), later(graph.nodes.size());
  // Flags that need priming get it before the core's first work, while no pipe is blocked yet.
  const Node& sample = graph.nodes[resource.touches.begin()->first];
  for (size_t node = 0; node < graph.nodes.size() && (resource.count > 1 || sample.loops > 0);
       ++node) {
    earlier[node].any = graph.nodes[node].pipe && graph.nodes[node].on_aiv == sample.on_aiv;
  }
  for (const auto& [node, touch] : resource.touches)
    earlier[node] = later[node] = {true, {{touch, 0}}};
  propagate(graph, [&](size_t from, size_t to) {
    const uint64_t overwritten = graph.nodes[from].writes;
    // A loop usually goes round again.
    const uint64_t step = graph.nodes[to].loops < graph.nodes[from].loops ? graph.nodes.size() : 1;
    const bool forward =
        !resource.touches.contains(to) && earlier[to].add(earlier[from], overwritten, step);
    return (!resource.touches.contains(from) && later[from].add(later[to], overwritten, step)) ||
           forward;
  });
  std::vector<State> states;
  for (size_t node = 0; node < graph.nodes.size(); ++node) {
    states.push_back(state_between(resource, earlier[node], later[node]));
  }
  return states;
}

// The flags that take one resource from state to state.
class Route {
 public:
  Route(const Resource& resource, State from, const State& to) : resource_(resource), at_(from) {
    if (at_ == to) return;
    const bool single = resource.count == 1;
    if (at_.kind == Kind::unused) {
      if (to.kind == Kind::done) return;
      // A token that no pipe has used yet can start anywhere.
      const Pipe start = to.kind == Kind::resting ? resource.last : to.pipe;
      at_ = single ? State{Kind::held, start, start} : State{Kind::resting};
      if (!single) for_every_buffer(false);
    }
    if (to.kind == Kind::done) {
      if (single && at_.kind != Kind::resting) {
        receive();
      } else {
        rest();
        for_every_buffer(true);
      }
      return;
    }
    if (to.kind == Kind::resting || at_.index != to.index) rest();
    if (to.kind == Kind::resting) return;
    if (at_.kind == Kind::resting) at_ = {Kind::sent, resource.last, resource.first, to.index};
    reach(to);
  }

  Flags flags;

 private:
  void for_every_buffer(bool waits) {
    for (uint32_t i = 0; i < resource_.count; ++i) {
      flags.push_back({waits, resource_.last, resource_.first, {Source::integer, i}});
    }
  }
  void receive() {
    if (at_.kind != Kind::sent) return;
    flags.push_back({true, at_.pipe, at_.to, at_.index});
    at_ = {Kind::held, at_.to, at_.to, at_.index};
  }
  void send(Pipe to) {
    receive();
    if (at_.pipe == to) return;
    flags.push_back({false, at_.pipe, to, at_.index});
    at_ = {Kind::sent, at_.pipe, to, at_.index};
  }
  void reach(const State& goal) {
    if (at_ == goal) return;
    send(goal.pipe);
    send(goal.to);
  }
  void rest() {
    if (at_.kind == Kind::resting) return;
    reach({Kind::sent, resource_.last, resource_.first, at_.index});
    at_ = {Kind::resting};
  }

  const Resource& resource_;
  State at_;
};

using PipePair = std::pair<Pipe, Pipe>;
constexpr size_t kEntry = SIZE_MAX;

struct Routed {
  Resource resource;
  std::vector<State> states = {};
  std::map<std::pair<size_t, size_t>, Flags> flags = {};  // as Plan::on_edge, or (node, kEntry)
  std::map<PipePair, unsigned> first_ids = {};
};

Routed route(const Graph& graph, Resource resource) {
  Routed routed{std::move(resource)};
  routed.states = assign_states(graph, routed.resource);
  const auto add = [&](size_t node, size_t edge, const State& from, size_t to) {
    Flags flags = Route(routed.resource, from, routed.states[to]).flags;
    for (const Flag& flag : flags) routed.first_ids[{flag.from, flag.to}] = 0;
    if (!flags.empty()) routed.flags[{node, edge}] = std::move(flags);
  };
  for (const size_t entry : graph.entries) add(entry, kEntry, {}, entry);
  for (size_t n = 0; n < graph.nodes.size(); ++n) {
    for (size_t e = 0; graph.nodes[n].reachable && e < graph.nodes[n].edges.size(); ++e) {
      add(n, e, routed.states[n], graph.nodes[n].edges[e].to);
    }
  }
  return routed;
}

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
      routed_.push_back(route(graph, std::move(resource)));
    for (size_t i = 0; i < routed_.size(); ++i) {
      const uint32_t count = routed_[i].resource.count;
      if (count > 1 && spare_.size() < (std::has_single_bit(count) ? 1U : 2U)) {
        share(i, i, "no register is free to compute an event id");
      }
    }
    while (!assign_ids()) {
    }
    for (const bool waits : {false, true}) write_flags(waits);
    add_barriers();
  }

  Plan plan;

 private:
  void note(size_t node, std::string text) {
    plan.notes.emplace_back(graph_.nodes[node].statement, std::move(text));
  }

  void share(size_t a, size_t b, std::string_view why) {
    routed_[a] = route(graph_, merged(routed_[a].resource, routed_[b].resource));
    note(routed_[a].resource.touches.begin()->first,
         fmt::format("{}, so one flag orders all of {}", why, routed_[a].resource.name));
    if (a != b) routed_.erase(routed_.begin() + static_cast<ptrdiff_t>(b));
  }

  // Makes some buffers share a token, and gives false, if a pair of pipes has too few ids.
  bool assign_ids() {
    std::map<PipePair, unsigned> taken;
    std::map<PipePair, std::vector<size_t>> users;
    for (size_t i = 0; i < routed_.size(); ++i) {
      for (auto& [pair, first_id] : routed_[i].first_ids) {
        first_id = taken[pair];
        taken[pair] += routed_[i].resource.count;
        users[pair].push_back(i);
      }
    }
    for (auto& [pair, rivals] : users) {
      if (taken[pair] <= kUsableIds) continue;
      // Single buffers have the least overlap to lose.
      std::ranges::stable_sort(rivals, {}, [&](size_t i) { return routed_[i].resource.count; });
      const bool two_singles = rivals.size() > 1 && routed_[rivals[1]].resource.count == 1;
      share(two_singles ? rivals[0] : rivals.back(), two_singles ? rivals[1] : rivals.back(),
            fmt::format("{} and {} have only {} event ids", name_of(pair.first),
                        name_of(pair.second), kUsableIds));
      return false;
    }
    return true;
  }

  void write_flag(Lines& lines, const Routed& routed, const Flag& flag) const {
    const unsigned first_id = routed.first_ids.at({flag.from, flag.to});
    const uint32_t count = routed.resource.count;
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
                                name_of(flag.from), name_of(flag.to), id, routed.resource.name));
  }

  // On each edge, the sets that need no wait go first, so that no other token's wait delays them.
  void write_flags(bool from_first_wait) {
    for (const Routed& routed : routed_) {
      for (const auto& [place, flags] : routed.flags) {
        Lines& lines = place.second == kEntry ? plan.on_entry[place.first] : plan.on_edge[place];
        bool waited = false;
        for (const Flag& flag : flags) {
          waited |= flag.waits;
          if (waited == from_first_wait) write_flag(lines, routed, flag);
        }
      }
    }
  }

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
    for (size_t i = 0; i < routed_.size(); ++i) {
      const Resource& resource = routed_[i].resource;
      const auto touch = resource.touches.find(use.node);
      if (touch == resource.touches.end()) continue;
      const auto [pipe, index] = touch->second;
      if (routed_[i].states[node] == State{Kind::held, pipe, pipe, index}) continue;
      if (resource.guards.contains(&graph_.nodes[use.node].uses[use.place])) return false;
      if (resource.count == 1 && i < 64) use.passed_on |= uint64_t{1} << i;
    }
    return true;
  }

  [[nodiscard]] bool follows(size_t node, const Unfinished& use) const {
    for (uint64_t rest = use.passed_on; rest != 0; rest &= rest - 1) {
      if (routed_[static_cast<size_t>(std::countr_zero(rest))].resource.touches.contains(node))
        return true;
    }
    return false;
  }

  [[nodiscard]] const Use* conflict(size_t n, const Pending& pending) const {
    const Node& node = graph_.nodes[n];
    // Accumulating instructions issue their own barrier where the chip needs one.
    if (node.pipe == Pipe::m && node.npu->op->mnemonic.ends_with(".acc")) return nullptr;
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

  void add_barriers() {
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
    for (size_t n = 0; n < graph_.nodes.size(); ++n) {
      const Node& node = graph_.nodes[n];
      decide(n);
      if (barrier[n] != nullptr) {
        const std::string& name = graph_.object_names[barrier[n]->object];
        plan.before[n].push_back(fmt::format("pipe_barrier {}  // {}", name_of(*node.pipe), name));
        if (barrier[n]->object >= graph_.tiles.size()) {
          note(n, fmt::format(
                      "cannot prove that accesses to {} are disjoint, so a barrier orders them",
                      name));
        }
      }
      if (!node.opaque || !node.reachable) continue;
      plan.before[n].emplace_back("pipe_barrier all");
      if (!node.edges.empty())
        plan.on_edge[{n, 0}].insert(plan.on_edge[{n, 0}].begin(), "pipe_barrier all");
      note(n,
           "cannot tell what this touches, so it runs between full barriers; any dcci is still up "
           "to you");
    }
  }

  const Graph& graph_;
  std::vector<unsigned> spare_;  // X registers that the program never names
  std::vector<Routed> routed_;
};

}  // namespace

Plan plan_synchronisation(const Graph& graph) { return Planner(graph).plan; }

}  // namespace kiln::isa::autosync
