#include "emu/checker/deadlock.h"

#include <fmt/core.h>

#include <algorithm>

#include "emu/machine/state.h"

namespace kiln::emu::checker {
namespace {

template <class Body, class Matches>
const Command* find_queued(const CoreState& core, Matches matches) {
  for (const PipeState& pipe : core.pipes) {
    for (const CommandPtr& command : pipe.queue) {
      const Body* body = std::get_if<Body>(&command->body);
      if (body != nullptr && matches(*body)) return command.get();
    }
  }
  return nullptr;
}

std::optional<Site> setter_of(const MachineState& state, const Command& wait, size_t site) {
  const CoreState& core = state.cores[wait.origin.core];
  const Command* queued = nullptr;
  const Signal* signal = nullptr;
  if (const auto* flag = std::get_if<WaitFlag>(&wait.body)) {
    queued = find_queued<SetFlag>(core, [&](const SetFlag& set) { return set.flag == flag->flag; });
    signal = &core.flag(flag->flag);
  } else if (const auto* cross = std::get_if<CrossWait>(&wait.body)) {
    const auto same_id = [&](const CrossSet& set) {
      return set.id % kCrossIds == cross->counter % kCrossIds;
    };
    for (const CoreState& other : state.cores) {
      if (queued == nullptr && other.block.task == core.block.task) {
        queued = find_queued<CrossSet>(other, same_id);
      }
    }
    signal = &core.counters[cross->counter];
  }
  if (queued != nullptr) {
    return Site{queued->origin, fmt::format("would end the wait at {{{}}}, but is held up", site)};
  }
  if (signal == nullptr || signal->sets == 0) return std::nullopt;
  return Site{signal->last_set, fmt::format("made the last set for the wait at {{{}}}", site)};
}

}  // namespace

void add_possible_setters(const MachineState& state, Finding& deadlock) {
  const size_t waits = deadlock.sites.size();
  for (size_t i = 0; i < waits; ++i) {
    const Origin origin = deadlock.sites[i].origin;
    if (origin.core == kNoCore) continue;
    const auto& queue = state.cores[origin.core].pipe(origin.pipe).queue;
    if (queue.empty() || queue.front()->origin != origin) continue;
    std::optional<Site> setter = setter_of(state, *queue.front(), i);
    if (setter) deadlock.sites.push_back(std::move(*setter));
    // The other waits on this core mostly follow from the first.
    while (i + 1 < waits && deadlock.sites[i + 1].origin.core == origin.core) ++i;
  }
}

void suggest_priming(const MachineState& state, const Origin& first_command, Finding& deadlock) {
  const Origin origin = deadlock.sites[0].origin;
  const CoreState& core = state.cores[origin.core];
  const auto& queue = core.pipe(origin.pipe).queue;
  const auto* wait = queue.empty() ? nullptr : std::get_if<WaitFlag>(&queue.front()->body);
  if (wait == nullptr || core.flag(wait->flag).sets != 0 || first_command == origin) return;
  const EventFlag flag = wait->flag;
  const Command* set =
      find_queued<SetFlag>(core, [&](const SetFlag& one) { return one.flag == flag; });
  if (set == nullptr || set->sequence < queue.front()->sequence) return;
  deadlock.steps = {{.add = FixStep::Add::set_flag,
                     .from = flag.from,
                     .to = flag.to,
                     .id = flag.id,
                     .site = static_cast<uint8_t>(deadlock.sites.size())}};
  deadlock.sites.push_back({first_command, "is the block's first command"});
}

}  // namespace kiln::emu::checker
