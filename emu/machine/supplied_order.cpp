#include "emu/cpu/program.h"
#include "emu/machine/chip.h"
#include "emu/machine/pipes.h"
#include "emu/model/tensor_accessors.h"

namespace kiln::emu {
namespace {

// `space` chooses the mode's rule.
bool awaits_as_in(Space space, const Chip& chip, const Origin& origin, uint64_t sequence,
                  const Access& access) {
  const SyncMode mode = chip.sync_mode(origin.task);
  const bool among_status_writers = access.region.space == Space::status && origin.pipe == Pipe::v;
  if (mode == SyncMode::manual || among_status_writers) return false;
  const auto conflicts = [&](const CommandPtr& command) {
    const Payload* payload = command->payload();
    if (payload == nullptr || command->sequence >= sequence) return false;
    if (payload->resolver || &access == &kAnyAccess) return true;
    return std::ranges::any_of(payload->accesses, [&](const Access& earlier) {
      return (earlier.writes() || access.writes()) && overlap(earlier.region, access.region);
    });
  };
  for (PipeSet busy = chip.state.cores[origin.core].busy_pipes; !busy.empty();) {
    const Pipe earlier = busy.pop();
    const size_t index = index_of(earlier);
    if (!supplies_order(mode, kind_of(origin.core), earlier, origin.pipe, space)) {
      continue;
    }
    const PipeState& pipe = chip.state.cores[origin.core].pipes[index];
    // Without a seed, a pipe's own commands complete in order. A V barrier still costs its time.
    const bool in_order =
        chip.profile->ordered_pipe[index] || (earlier != Pipe::v && !chip.options.perturbed());
    if (earlier == origin.pipe && in_order) continue;
    if (std::ranges::any_of(pipe.running, conflicts, &Running::command)) return true;
    if (earlier != origin.pipe && std::ranges::any_of(pipe.queue, conflicts)) return true;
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
