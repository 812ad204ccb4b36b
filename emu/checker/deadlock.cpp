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

const Command* queued_set_of(const CoreState& core, const EventFlag& flag) {
  return find_queued<SetFlag>(core, [&](const SetFlag& set) { return set.flag == flag; });
}

// The earliest wait at the head of a pipe that no set comes before in the program. The other
// pipes only stand behind it.
const Command* first_unanswered_wait(const CoreState& core) {
  const Command* first = nullptr;
  for (const PipeState& pipe : core.pipes) {
    if (pipe.queue.empty()) continue;
    const Command& head = *pipe.queue.front();
    const auto* wait = std::get_if<WaitFlag>(&head.body);
    if (wait == nullptr || (first != nullptr && first->sequence < head.sequence)) continue;
    const Command* set = queued_set_of(core, wait->flag);
    if (set == nullptr || set->sequence > head.sequence) first = &head;
  }
  return first;
}

std::optional<Site> setter_of(const MachineState& state, const Command& wait, size_t site) {
  const CoreState& core = state.cores[wait.origin.core];
  const Command* queued = nullptr;
  const Signal* signal = nullptr;
  if (const auto* flag = std::get_if<WaitFlag>(&wait.body)) {
    queued = queued_set_of(core, flag->flag);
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

bool suggest_missing_set(const CoreState& core, const Origin& first_command, Finding& deadlock) {
  const Command* wait = first_unanswered_wait(core);
  if (wait == nullptr) return false;
  const EventFlag flag = std::get<WaitFlag>(wait->body).flag;
  // A loop that sets the flag only lacks the set for its first round. One that does not is left
  // with a set for each round, which the next run will find a last wait for.
  const bool lacks_priming = core.flag(flag).sets == 0 || queued_set_of(core, flag) != nullptr;
  const Origin& place = lacks_priming ? first_command : wait->origin;
  auto site = std::ranges::find(deadlock.sites, place, &Site::origin);
  if (site == deadlock.sites.end()) {
    site = deadlock.sites.insert(site, {place, lacks_priming ? "is the block's first command"
                                                             : "has no set left to answer"});
  }
  if (place == wait->origin && lacks_priming) return true;  // a set there would be inside the loop
  deadlock.steps = {{.add = FixStep::Add::set_flag,
                     .from = flag.from,
                     .to = flag.to,
                     .id = flag.id,
                     .site = static_cast<uint8_t>(site - deadlock.sites.begin()),
                     .after = !lacks_priming}};
  return true;
}

}  // namespace kiln::emu::checker
