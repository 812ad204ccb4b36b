#include "isa/autosync/journey.h"

#include <algorithm>
#include <utility>

#include "isa/a64/register_flow.h"

namespace kiln::isa::autosync {
namespace {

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
  if (!earlier.any) return {State::Kind::unused};
  if (!later.any) return {State::Kind::done};
  for (const auto& [to, distance] : later.touches) {
    if (std::ranges::find(earlier.touches, to, &Neighbours::Near::touch) != earlier.touches.end()) {
      return {State::Kind::held, to.pipe, to.pipe, to.index};
    }
    for (const Neighbours::Near& near : earlier.touches) {
      const Touch& from = near.touch;
      if (from.index != to.index) continue;
      if (from.pipe == resource.last && to.pipe == resource.first) return {State::Kind::resting};
      return {State::Kind::sent, from.pipe, to.pipe, from.index};
    }
  }
  return {State::Kind::resting};
}

// Spreads each touch forwards and backwards until it meets the next, so that every instruction
// knows its neighbours, and chooses its state from them.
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
class Handover {
 public:
  Handover(const Resource& resource, State from, const State& to) : resource_(resource), at_(from) {
    if (at_ == to) return;
    const bool single = resource.count == 1;
    if (at_.kind == State::Kind::unused) {
      if (to.kind == State::Kind::done) return;
      // A token that no pipe has used yet can start anywhere.
      const Pipe start = to.kind == State::Kind::resting ? resource.last : to.pipe;
      at_ = single ? State{State::Kind::held, start, start} : State{State::Kind::resting};
      if (!single) for_every_buffer(false);
    }
    if (to.kind == State::Kind::done) {
      if (single && at_.kind != State::Kind::resting) {
        receive();
      } else {
        rest();
        for_every_buffer(true);
      }
      return;
    }
    if (to.kind == State::Kind::resting || at_.index != to.index) rest();
    if (to.kind == State::Kind::resting) return;
    if (at_.kind == State::Kind::resting)
      at_ = {State::Kind::sent, resource.last, resource.first, to.index};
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
    if (at_.kind != State::Kind::sent) return;
    flags.push_back({true, at_.pipe, at_.to, at_.index});
    at_ = {State::Kind::held, at_.to, at_.to, at_.index};
  }
  void send(Pipe to) {
    receive();
    if (at_.pipe == to) return;
    flags.push_back({false, at_.pipe, to, at_.index});
    at_ = {State::Kind::sent, at_.pipe, to, at_.index};
  }
  void reach(const State& goal) {
    if (at_ == goal) return;
    send(goal.pipe);
    send(goal.to);
  }
  void rest() {
    if (at_.kind == State::Kind::resting) return;
    reach({State::Kind::sent, resource_.last, resource_.first, at_.index});
    at_ = {State::Kind::resting};
  }

  const Resource& resource_;
  State at_;
};

}  // namespace

Journey journey_of(const Graph& graph, Resource resource) {
  Journey journey{std::move(resource)};
  journey.states = assign_states(graph, journey.resource);
  const auto add = [&](size_t node, size_t edge, const State& from, size_t to) {
    Flags flags = Handover(journey.resource, from, journey.states[to]).flags;
    for (const Flag& flag : flags) journey.first_ids[{flag.from, flag.to}] = 0;
    if (!flags.empty()) journey.flags[{node, edge}] = std::move(flags);
  };
  for (const size_t entry : graph.entries) add(entry, kEntry, {}, entry);
  for (size_t n = 0; n < graph.nodes.size(); ++n) {
    for (size_t e = 0; graph.nodes[n].reachable && e < graph.nodes[n].edges.size(); ++e) {
      add(n, e, journey.states[n], graph.nodes[n].edges[e].to);
    }
  }
  return journey;
}

}  // namespace kiln::isa::autosync
