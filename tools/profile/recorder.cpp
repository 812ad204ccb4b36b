#include "tools/profile/recorder.h"

#include <algorithm>
#include <utility>

#include "emu/machine/machine.h"

namespace kiln::profile {
namespace {

using emu::StallReason;
using Kind = Span::Kind;

constexpr std::string_view kScalar = "scalar";
constexpr std::string_view kStall = "stall";
constexpr std::string_view kBlockEnd = "end of block";

unsigned flag_key(emu::EventFlag flag) {
  return static_cast<unsigned>((index_of(flag.from) * 8 + index_of(flag.to)) * 256 + flag.id) * 4;
}
unsigned counter_key(uint8_t counter) { return counter * 4U + 1; }
unsigned mutex_key(uint8_t id) { return id * 4U + 2; }

}  // namespace

Recorder::Recorder(emu::Machine& machine)
    : machine_(machine), traffic_(timeline_), cores_(machine.core_count()) {}

void Recorder::count_scalar_instructions() {
  for (emu::CoreId core = 0; core < machine_.core_count(); ++core)
    machine_.trace_instructions(core, true);
}

const Timeline& Recorder::timeline() {
  for (emu::CoreId core = 0; core < machine_.core_count(); ++core) end_scalar(core, machine_.now());
  return timeline_;
}

uint32_t Recorder::site_of(const emu::Origin& origin, std::string_view name) {
  const uint64_t context = uint64_t{origin.stack} << 8 | index_of(emu::kind_of(origin.core)) << 4 |
                           index_of(origin.pipe);
  const SiteKey key{machine_.task(origin.task).launch.image.get(), std::to_address(name.begin()),
                    origin.pc, context};
  const auto [entry, is_new] = site_ids_.try_emplace(key, timeline_.sites.size());
  if (is_new) timeline_.sites.push_back({origin, std::string(name)});
  return entry->second;
}

uint32_t Recorder::add(const emu::Origin& origin, uint32_t site, Kind kind, Cycle begin, Cycle end,
                       uint32_t cause, uint8_t reason) {
  timeline_.truncated |= timeline_.spans.size() == kMaxSpans;
  if (timeline_.truncated) return kNoSpan;
  timeline_.spans.push_back({begin, end, site, cause, 0, origin.core, origin.pipe, kind, reason});
  return static_cast<uint32_t>(timeline_.spans.size() - 1);
}

void Recorder::on_task_begin(const emu::Task& task, Cycle cycle) {
  timeline_.tasks.resize(machine_.task_count());
  task_ends_.resize(machine_.task_count());
  timeline_.tasks[task.id].begin = cycle;
}

void Recorder::on_task_end(const emu::Task& task, Cycle cycle) {
  timeline_.tasks[task.id].end = cycle;
  task_ends_[task.id] = {timeline_.last, cycle};
}

void Recorder::on_block_begin(emu::CoreId id, const emu::Block& block, Cycle cycle) {
  CoreState& core = cores_[id];
  core.block = timeline_.blocks.size();
  timeline_.blocks.push_back({block.task, block.index, id, cycle, emu::kNever});
  const emu::Task& task = machine_.task(block.task);
  Event cause = core.block_end;
  for (const emu::TaskId earlier : task.launch.after) cause = later(cause, task_ends_[earlier]);
  const bool is_aic = emu::kind_of(id) == CoreKind::aic;
  const emu::Origin entry{is_aic ? task.kernel.aic_entry : task.kernel.aiv_entry, block.task, 0,
                          id};
  core.scalar = add(entry, site_of(entry, kScalar), Kind::scalar, cycle, cycle, cause.span, 1);
}

void Recorder::close_scalar(emu::CoreId id, Cycle cycle) {
  CoreState& core = cores_[id];
  if (core.scalar == kNoSpan) return;
  Span& span = timeline_.spans[core.scalar];
  span.end = std::max(span.begin, cycle);
  core.scalar_recorded += span.end - span.begin;
}

// No event tells when a kernel returns, but the scalar unit's busy time does.
void Recorder::end_scalar(emu::CoreId id, Cycle latest) {
  CoreState& core = cores_[id];
  if (core.scalar == kNoSpan) return;
  const Cycle busy = machine_.busy_cycles(id, Pipe::s);
  const Cycle rest = busy - std::min(busy, core.scalar_recorded);
  close_scalar(id, std::min(latest, timeline_.spans[core.scalar].begin + rest));
  core.scalar_recorded = busy;
  core.scalar = core.instruction = kNoSpan;
}

void Recorder::on_block_end(const emu::Origin& exit, const emu::Block&, Cycle cycle) {
  CoreState& core = cores_[exit.core];
  Event cause{core.scalar};
  end_scalar(exit.core, cycle);
  if (cause.span != kNoSpan) cause.cycle = timeline_.spans[cause.span].end;
  for (const PipeState& pipe : core.pipes) cause = later(cause, later(pipe.freed, pipe.drained));
  timeline_.blocks[core.block].end = cycle;
  timeline_.last = add(exit, site_of(exit, kBlockEnd), Kind::signal, cycle, cycle, cause.span);
  core.block_end = {timeline_.last, cycle};
}

void Recorder::on_issue(const emu::CommandPtr& command) {
  CoreState& core = cores_[command->origin.core];
  core.pipes[index_of(command->origin.pipe)].queue.push_back(
      {command->sequence, {core.scalar, command->issued + 1}});
  ++timeline_.sites[site_of(command->origin, command->mnemonic)].count;
  ++timeline_.commands;
  if (command->payload() != nullptr) core.held_at.reset();
}

// Gives what the command was the last to wait for, a stall aside. Sets leave a queue without an
// event, so those before the command learn here what they follow.
Recorder::Event Recorder::leave_queue(const emu::Command& command) {
  CoreState& core = cores_[command.origin.core];
  PipeState& pipe = core.pipes[index_of(command.origin.pipe)];
  Event cause = pipe.freed;
  for (; !pipe.queue.empty() && pipe.queue.front().sequence <= command.sequence;
       pipe.queue.pop_front()) {
    cause = later(pipe.freed, pipe.queue.front().issuer);
    core.under_way[pipe.queue.front().sequence] = later(cause, pipe.drained).span;
  }
  return cause;
}

void Recorder::on_start(const emu::CommandPtr& command, Cycle cycle, const emu::Cost& cost) {
  CoreState& core = cores_[command->origin.core];
  PipeState& pipe = core.pipes[index_of(command->origin.pipe)];
  uint32_t cause = leave_queue(*command).span;
  if (pipe.stall != kNoSpan) cause = std::exchange(pipe.stall, kNoSpan);
  const Cycle begin = std::max(cycle, pipe.drained.cycle);
  const Cycle end = std::max(begin, cycle + cost.latency);
  const uint32_t site = site_of(command->origin, command->mnemonic);
  const uint32_t span = add(command->origin, site, Kind::work, begin, end, cause);
  if (span != kNoSpan) {
    timeline_.spans[span].head_start =
        static_cast<uint32_t>(std::min<Cycle>(begin - cycle, UINT32_MAX));
  }
  core.under_way[command->sequence] = core.last_started = span;
  pipe.freed = {span, cycle + cost.occupancy};
  pipe.drained = later(pipe.drained, {span, end});
  timeline_.sites[site].busy += end - begin;
  traffic_.count(*command->payload(), cost, timeline_.sites[site]);
}

uint32_t Recorder::fire(const emu::Command& command, Cycle cycle) {
  leave_queue(command);
  const auto cause = cores_[command.origin.core].under_way.extract(command.sequence);
  return add(command.origin, site_of(command.origin, command.mnemonic), Kind::signal, cycle, cycle,
             cause ? cause.mapped() : kNoSpan);
}

void Recorder::pass(const emu::Command& command, Cycle cycle, StallReason reason,
                    std::deque<uint32_t>* signals) {
  CoreState& core = cores_[command.origin.core];
  PipeState& pipe = core.pipes[index_of(command.origin.pipe)];
  const uint32_t ready = leave_queue(command).span;
  core.under_way.erase(command.sequence);
  uint32_t signal = kNoSpan;
  if (signals != nullptr && !signals->empty()) {
    signal = signals->front();
    signals->pop_front();
  }
  uint32_t span = std::exchange(pipe.stall, kNoSpan);
  if (span != kNoSpan && signal < span) timeline_.spans[span].cause = signal;
  if (span == kNoSpan && signal != kNoSpan) {
    span = add(command.origin, site_of(command.origin, kStall), Kind::stall, cycle, cycle, ready,
               static_cast<uint8_t>(reason));
  }
  if (span != kNoSpan && signal != kNoSpan) timeline_.arrows.push_back({signal, span});
  core.last_started = span != kNoSpan ? span : ready;
  pipe.freed = {core.last_started, cycle + 1};
}

void Recorder::on_complete(const emu::CommandPtr& command, Cycle cycle) {
  CoreState& core = cores_[command->origin.core];
  const emu::Command::Body& body = command->body;
  if (command->payload() != nullptr) {
    if (const auto work = core.under_way.extract(command->sequence))
      core.last_completed = work.mapped();
  } else if (const auto* set = std::get_if<emu::SetFlag>(&body)) {
    core.signals[flag_key(set->flag)].push_back(fire(*command, cycle));
  } else if (const auto* unlock = std::get_if<emu::Unlock>(&body)) {
    core.signals[mutex_key(unlock->id)] = {fire(*command, cycle)};
  } else if (std::holds_alternative<emu::CrossSet>(body)) {
    core.cross_sets[command->sequence] = fire(*command, cycle);
  } else if (const auto* wait = std::get_if<emu::WaitFlag>(&body)) {
    pass(*command, cycle, StallReason::flag, &core.signals[flag_key(wait->flag)]);
  } else if (const auto* cross = std::get_if<emu::CrossWait>(&body)) {
    pass(*command, cycle, StallReason::cross_core, &core.signals[counter_key(cross->counter)]);
  } else if (const auto* lock = std::get_if<emu::Lock>(&body)) {
    pass(*command, cycle, StallReason::mutex, &core.signals[mutex_key(lock->id)]);
  } else {
    pass(*command, cycle, StallReason::barrier, nullptr);
  }
}

void Recorder::on_cross_signal(const emu::CrossSignal& signal) {
  uint32_t last = kNoSpan;
  for (const emu::CommandPtr& set : signal.sets) {
    const auto fired = cores_[set->origin.core].cross_sets.extract(set->sequence);
    if (fired && (last == kNoSpan || fired.mapped() > last)) last = fired.mapped();
  }
  for (const emu::CoreId core : signal.receivers) {
    cores_[core].signals[counter_key(signal.counter)].push_back(last);
  }
}

void Recorder::on_stall(const emu::Stall& stall) {
  emu::Origin origin = stall.origin;
  if (stall.reason >= StallReason::queue_full) origin.pipe = Pipe::s;
  CoreState& core = cores_[origin.core];
  PipeState& pipe = core.pipes[index_of(origin.pipe)];
  // A pipe that is still finishing work counts as busy.
  const Cycle begin = std::min(std::max(stall.from, pipe.drained.cycle), stall.to);
  const uint32_t site = site_of(origin, kStall);
  timeline_.sites[site].stalled += stall.to - begin;
  timeline_
      .stalls[index_of(emu::kind_of(origin.core))][index_of(origin.pipe)][index_of(stall.reason)] +=
      stall.to - begin;
  uint32_t cause = core.last_completed;
  if (stall.reason == StallReason::queue_full) cause = core.last_started;
  if (stall.reason > StallReason::queue_full) cause = core.scalar;
  if (origin.pipe == Pipe::s) close_scalar(origin.core, begin);
  const uint32_t span =
      add(origin, site, Kind::stall, begin, stall.to, cause, static_cast<uint8_t>(stall.reason));
  if (!pipe.queue.empty() && stall.reason < StallReason::queue_full) pipe.stall = span;
  if (origin.pipe != Pipe::s) return;
  if (stall.reason < StallReason::queue_full) core.held_at = site;
  core.scalar = add(origin, site_of(origin, kScalar), Kind::scalar, stall.to, stall.to, span);
  core.instruction_began += stall.to - begin;
}

void Recorder::on_scalar_access(const emu::ScalarAccess& access) {
  traffic_.count(access);
  const std::optional<uint32_t> held_at = cores_[access.origin.core].held_at;
  if (!held_at || access.region.space != Space::ub || access.mode != emu::Access::Mode::read)
    return;
  const uint32_t load = site_of(access.origin, kScalar);
  timeline_.sites[*held_at].later_load = load;
}

void Recorder::on_instruction(const emu::Origin& origin, Cycle cycle) {
  CoreState& core = cores_[origin.core];
  if (core.instruction != kNoSpan && cycle > core.instruction_began) {
    timeline_.sites[core.instruction].busy += cycle - core.instruction_began;
  }
  core.instruction = site_of(origin, kScalar);
  core.instruction_began = cycle;
  ++timeline_.sites[core.instruction].count;
  ++timeline_.instructions;
}

}  // namespace kiln::profile
