#include "emu/cpu/program.h"
#include "emu/machine/chip.h"
#include "emu/machine/pipes.h"
#include "emu/model/tensor_accessors.h"

namespace kiln::emu {
namespace {

[[gnu::noinline]] bool awaits_pipe(const Chip& chip, Pipe earlier, const Origin& origin,
                                   uint64_t sequence, const Access& access) {
  const auto conflicts = [&](const CommandPtr& command) {
    const Payload* payload = command->payload();
    if (payload == nullptr || command->sequence >= sequence) return false;
    if (payload->resolver || &access == &kAnyAccess) return true;
    return std::ranges::any_of(payload->accesses, [&](const Access& other) {
      return (other.writes() || access.writes()) && overlap(other.region, access.region);
    });
  };
  const PipeState& pipe = chip.state.cores[origin.core].pipe(earlier);
  // Without a seed, a pipe's own commands complete in order. A V barrier still costs its time.
  const bool in_order = chip.profile->ordered_pipe[index_of(earlier)] ||
                        (earlier != Pipe::v && !chip.options.perturbed());
  if (earlier == origin.pipe && in_order) return false;
  return std::ranges::any_of(pipe.running, conflicts, &Running::command) ||
         (earlier != origin.pipe && std::ranges::any_of(pipe.queue, conflicts));
}

// `space` chooses the mode's rule.
[[gnu::always_inline]] inline bool awaits_as_in(Space space, const Chip& chip, const Origin& origin,
                                                uint64_t sequence, const Access& access) {
  PipeSet busy = chip.state.cores[origin.core].busy_pipes;
  if (busy.empty()) return false;
  const SyncMode mode = chip.sync_mode(origin.task);
  const bool among_status_writers = access.region.space == Space::status && origin.pipe == Pipe::v;
  if (mode == SyncMode::manual || among_status_writers) return false;
  while (!busy.empty()) {
    const Pipe earlier = busy.pop();
    if (supplies_order(mode, kind_of(origin.core), earlier, origin.pipe, space) &&
        awaits_pipe(chip, earlier, origin, sequence, access)) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool awaits_supplied_order(const Chip& chip, const Origin& origin, uint64_t sequence,
                           const Access& access) {
  const Space space = access.region.space;
  if (space != Space::gm || origin.pipe != Pipe::s ||
      chip.sync_mode(origin.task) != SyncMode::vendor) {
    return awaits_as_in(space, chip, origin, sequence, access);
  }
  return awaits_as_in(Space::ub, chip, origin, sequence, access) &&
         chip.tasks.program(origin.task)
             .memo<TensorAccessors>()
             .contains(chip.tasks[origin.task].launch.image, origin.pc);
}

}  // namespace kiln::emu
