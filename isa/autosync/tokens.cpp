#include "isa/autosync/tokens.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "isa/autosync/resources.h"
#include "isa/register_flow.h"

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
  bool any = false;
  std::vector<Touch> touches;  // those whose index register has kept its value

  bool add(const Neighbours& more, uint64_t overwritten) {
    const auto old = std::pair(any, touches.size());
    any |= more.any;
    for (const Touch& touch : more.touches) {
      const bool stale = touch.index.source == Source::x_register &&
                         (overwritten & x_bit(static_cast<uint64_t>(touch.index.value))) != 0;
      if (!stale && std::ranges::find(touches, touch) == touches.end()) touches.push_back(touch);
    }
    return old != std::pair(any, touches.size());
  }
};

State state_between(const Resource& resource, const Neighbours& earlier, const Neighbours& later) {
  if (!earlier.any) return {Kind::unused};
  if (!later.any) return {Kind::done};
  std::optional<State> sent;
  for (const Touch& from : earlier.touches) {
    for (const Touch& to : later.touches) {
      if (from == to) return {Kind::held, from.pipe, from.pipe, from.index};
      if (from.index == to.index && !sent) sent = {Kind::sent, from.pipe, to.pipe, from.index};
    }
  }
  const bool rests = !sent || (sent->pipe == resource.last && sent->to == resource.first);
  return rests ? State{Kind::resting} : *sent;
}

std::vector<State> assign_states(const Graph& graph, const Resource& resource) {
  std::vector<Neighbours> earlier(graph.nodes.size()), later(graph.nodes.size());
  for (const auto& [node, touch] : resource.touches) earlier[node] = later[node] = {true, {touch}};
  propagate(graph, [&](size_t from, size_t to) {
    const uint64_t overwritten = graph.nodes[from].writes;
    const bool forward =
        !resource.touches.contains(to) && earlier[to].add(earlier[from], overwritten);
    return (!resource.touches.contains(from) && later[from].add(later[to], overwritten)) || forward;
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
    for (unsigned r = 29; r-- > 8;) {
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

  // A use that may still be under way, with no set or barrier of its pipe behind it.
  using Pending = std::set<std::pair<size_t, size_t>>;  // node, and place among its uses

  // Whether the use's token has left its pipe by `node`, which orders it before every later use.
  [[nodiscard]] bool has_left(size_t user, const Use& use, size_t node) const {
    return std::ranges::any_of(routed_, [&](const Routed& routed) {
      const auto touch = routed.resource.touches.find(user);
      if (touch == routed.resource.touches.end() || !routed.resource.guards.contains(&use))
        return false;
      const State& state = routed.states[node];
      return state.kind != Kind::held || state.pipe != touch->second.pipe ||
             state.index != touch->second.index;
    });
  }

  [[nodiscard]] const Use* conflict(const Node& node, const Pending& pending) const {
    // Accumulating instructions issue their own barrier where the chip needs one.
    if (node.pipe == Pipe::m && node.npu->op->mnemonic.ends_with(".acc")) return nullptr;
    for (const auto& [user, place] : pending) {
      const Use& earlier = graph_.nodes[user].uses[place];
      for (const Use& use : node.uses) {
        if (graph_.nodes[user].pipe == node.pipe && (use.writes || earlier.writes) &&
            may_overlap(graph_, use, earlier)) {
          return &use;
        }
      }
    }
    return nullptr;
  }

  void add_barriers() {
    std::vector<Pending> pending(graph_.nodes.size());
    std::vector<const Use*> barrier(graph_.nodes.size());
    const auto decide = [&](size_t n) {
      if (barrier[n] == nullptr && graph_.nodes[n].pipe)
        barrier[n] = conflict(graph_.nodes[n], pending[n]);
    };
    propagate(graph_, [&](size_t from, size_t to) {
      const Node& node = graph_.nodes[from];
      decide(from);
      Pending after;
      for (const auto& entry : pending[from]) {
        const bool drained = node.opaque || (barrier[from] != nullptr &&
                                             graph_.nodes[entry.first].pipe == node.pipe);
        if (!drained) after.insert(entry);
      }
      for (size_t place = 0; place < node.uses.size(); ++place) after.emplace(from, place);
      bool changed = false;
      for (const auto& [user, place] : after) {
        if (!has_left(user, graph_.nodes[user].uses[place], to))
          changed |= pending[to].emplace(user, place).second;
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
