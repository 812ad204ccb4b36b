#include "emu/checker/core_order.h"

#include <algorithm>
#include <stdexcept>
#include <tuple>

#include "emu/compute/prefetch.h"
#include "emu/model/unit_flags.h"
#include "isa/types/layout.h"

namespace kiln::emu::checker {
namespace {

constexpr size_t kRememberedSyncs = 128;
// More than a pipe's queue holds, so by then the flag has been reported as set twice.
constexpr size_t kMaxPendingSets = 1 << 14;
constexpr uint8_t kFlipsUnitFlag = 3;

uint64_t copy_signature(const Command& command) {
  const Payload& payload = *command.payload();
  const auto* transfer = std::get_if<TransferWork>(&payload.work);
  if (transfer == nullptr || transfer->from == Space::l0c || payload.accesses.size() != 2) return 0;
  const auto& [source, target] = std::tie(payload.accesses[0], payload.accesses[1]);
  if (source.mode != Access::Mode::read || target.mode != Access::Mode::write ||
      source.region.bytes() != target.region.bytes()) {
    return 0;
  }
  const Region::Stride& rows = source.region.strides[0];
  return scramble(scramble(scramble(source.region.base) + (rows.step << 20 ^ rows.count)) +
                  (index_of(transfer->from) << 8 | index_of(transfer->kind)));
}

}  // namespace

bool holds_its_pipe(const Command& command, const Profile& chip) {
  const Payload* payload = command.payload();
  if (payload == nullptr) return false;
  if (chip.ordered_pipe[index_of(command.origin.pipe)]) return true;
  // The vendor's Matmul lets each transposing load overwrite the tail of the one before.
  if (command.origin.pipe == Pipe::mte1) return true;
  const auto* work = std::get_if<MatrixWork>(&payload->work);
  if (work == nullptr) return false;
  // The documented test rounds down. A tile product adds whatever barrier it needs.
  const bool of_tiles = !payload->accesses.empty() && payload->accesses[0].tile != kNoTile;
  const uint64_t spare = of_tiles ? kFractalRows - 1 : 0;
  return (work->m + spare) / kFractalRows * ((work->n + spare) / kFractalRows) >=
         chip.ordered_mad_fractals;
}

void CoreOrder::begin(AgentId agent, SyncMode mode, const Profile& chip) {
  chip_ = &chip;
  agent_ = agent;
  mode_ = mode;
  first_command_ = {};
  now_ = 1;
  period_ = 0;
  inputs_ = 0;
  knows_its_block_ = false;
  scalar_ = {};
  for (PipeState& pipe : pipes_) pipe.clock = pipe.learned = {};
  // A flag left set still lets a wait pass, but says nothing of this block.
  for (Ring<Clock>& sets : flags_) {
    for (size_t i = 0; i < sets.size(); ++i) sets[i] = {};
  }
  mutexes_.clear();
  unit_flags_.clear();
  recent_.drop(recent_.size());
}

Tick CoreOrder::end_period() {
  period_ = ++now_;
  return now_++;
}

void CoreOrder::remember(const Command& command, Tick tick) {
  if (const auto* barrier = std::get_if<Barrier>(&command.body)) {
    recent_.push({tick, true, barrier->all ? Pipe::all : command.origin.pipe});
  } else if (const auto* wait = std::get_if<WaitFlag>(&command.body)) {
    recent_.push({tick, false, wait->flag.from, wait->flag.to});
  }
  if (recent_.size() == kRememberedSyncs) recent_.drop(1);
}

void CoreOrder::note_read(const Region& region) {
  if (region.space == Space::gm) inputs_ = scramble(inputs_ + region.base) + region.end();
}

Tick CoreOrder::issue(const CommandPtr& command) {
  if (const Payload* payload = command->payload()) {
    for (const Access& access : payload->accesses) {
      if (access.reads()) note_read(access.region);
    }
  }
  if (first_command_.core == kNoCore) first_command_ = command->origin;
  const Tick tick = end_period();
  scalar_.own[kIssueLane] = tick;
  Ring<Queued>& queue = pipes_[index_of(command->origin.pipe)].queue;
  Queued& entry = queue.push_used();
  entry.command = command;
  entry.tick = tick;
  entry.sequence = static_cast<uint32_t>(command->sequence);
  entry.holds_pipe = holds_its_pipe(*command, *chip_);
  entry.knows_its_block = knows_its_block_;
  entry.clock = scalar_;
  entry.inputs = inputs_;
  prefetch_object(queue[queue.size()]);
  remember(*command, tick);
  return tick;
}

CoreOrder::Queued& CoreOrder::take(const Command& command) {
  const Pipe pipe = command.origin.pipe;
  PipeState& state = pipes_[index_of(pipe)];
  Clock& clock = clock_of(pipe);
  for (size_t i = 0; i < state.queue.size(); ++i) {
    Queued& entry = state.queue[i];
    if (i == state.reached) {
      clock.join(entry.clock);
      entry.clock = clock;
      if (entry.holds_pipe) clock.include({agent_, entry.tick, lane_of(pipe)});
      ++state.reached;
    }
    if (!entry.command || entry.sequence != static_cast<uint32_t>(command.sequence)) continue;
    entry.command.reset();
    for (; !state.queue.empty() && !state.queue[0].command; --state.reached) state.queue.drop(1);
    prefetch_object(state.queue[state.reached + 1]);
    return entry;
  }
  throw std::logic_error("a command completed that was never issued");
}

Pooled<Event> CoreOrder::complete_payload(const Command& command) {
  Queued& entry = take(command);
  const Stamp stamp{agent_, entry.tick, lane_of(command.origin.pipe)};
  auto event =
      make_pooled<Event>(command.origin, stamp, entry.tick, command.issued, std::move(entry.clock),
                         copy_signature(command), entry.inputs, entry.knows_its_block);
  if (const auto* transfer = std::get_if<TransferWork>(&command.payload()->work)) {
    event->trusted =
        transfer->kind == TransferWork::Kind::fill && command.origin.pipe == Pipe::mte2;
    event->result_is_read = transfer->from != Space::gm || transfer->to == Space::gm;
  } else if (const auto* work = std::get_if<MatrixWork>(&command.payload()->work)) {
    event->trusted = ceil_div(work->m, kFractalRows) * ceil_div(work->n, kFractalRows) >=
                     chip_->ordered_mad_fractals;
  }
  return event;
}

bool CoreOrder::pass_unit_flag(const Payload& payload, const Pooled<Event>& event) {
  unit_flags_.resize(chip_->size_of(Space::l0c) / kFractalBytes);
  const Event* joined = nullptr;
  for_each_unit_flag(payload, [&](uint64_t bit) {
    EventPtr& last = unit_flags_[bit];
    if (last && last.get() != joined && last->origin.pipe != event->origin.pipe) {
      joined = last.get();
      event->clock.join(last->clock);
      event->clock.include(last->stamp);
    }
    if (payload.unit_flag == kFlipsUnitFlag) last = event;
  });
  return joined != nullptr;
}

const Event* CoreOrder::unit_flag_left_set() const {
  const auto set = std::ranges::find_if(
      unit_flags_, [](const EventPtr& last) { return last && last->origin.pipe == Pipe::m; });
  return set == unit_flags_.end() ? nullptr : set->get();
}

void CoreOrder::learn(const Event& event) {
  const Pipe pipe = event.origin.pipe;
  clock_of(pipe).join(event.clock);
  if (pipe == Pipe::s) {
    end_period();
  } else {
    pipes_[index_of(pipe)].learned.join(event.clock);
  }
}

void CoreOrder::release(Queued& set, Pipe pipe) {
  set.clock.join(pipes_[index_of(pipe)].learned);
  set.clock.include({agent_, set.tick, pipe == Pipe::s ? kStoreLane : lane_of(pipe)});
}

void CoreOrder::pass_barrier(const Queued& barrier, Pipe pipe, bool all) {
  if (!all) return clock_of(pipe).include({agent_, barrier.tick, lane_of(pipe)});
  for (const PipeState& state : pipes_) scalar_.join(state.clock);
  scalar_.own.fill(barrier.tick);
}

Stamp CoreOrder::complete_sync(const Command& command) {
  const Pipe pipe = command.origin.pipe;
  Queued& entry = take(command);
  if (const auto* set = std::get_if<SetFlag>(&command.body)) {
    release(entry, pipe);
    uint16_t& slot = flag_slots_[flag_index(set->flag)];
    if (slot == 0) {
      flags_.emplace_back();
      slot = static_cast<uint16_t>(flags_.size());
    }
    if (flags_[slot - 1].size() < kMaxPendingSets)
      flags_[slot - 1].push_used() = std::move(entry.clock);
  } else if (const auto* wait = std::get_if<WaitFlag>(&command.body)) {
    const uint16_t slot = flag_slots_[flag_index(wait->flag)];
    if (slot != 0 && !flags_[slot - 1].empty()) {
      clock_of(pipe).join(flags_[slot - 1].front());
      flags_[slot - 1].drop(1);
    }
  } else if (const auto* barrier = std::get_if<Barrier>(&command.body)) {
    pass_barrier(entry, pipe, barrier->all);
  } else if (std::holds_alternative<CrossSet>(command.body)) {
    release(entry, pipe);
    cross_sets_[command.sequence] = entry.clock.message(agent_);
  } else if (const auto* cross = std::get_if<CrossWait>(&command.body)) {
    if (could_pass(command)) clock_of(pipe).receive(counters_[cross->counter].pop(), agent_);
  } else if (const auto* unlock = std::get_if<Unlock>(&command.body)) {
    mutexes_.resize(std::max<size_t>(mutexes_.size(), unlock->id + 1));
    entry.clock.join(pipes_[index_of(pipe)].learned);
    mutexes_[unlock->id] = {entry.clock, pipe, entry.tick, unlock->turn + 1};
  } else if (const auto* lock = std::get_if<Lock>(&command.body); lock->id < mutexes_.size()) {
    const Released& last = mutexes_[lock->id];
    clock_of(pipe).join(last.clock);
    // Two sections on one pipe are not ordered by the mutex.
    const Lane lane = last.pipe == Pipe::s ? kStoreLane : lane_of(last.pipe);
    if (last.pipe != pipe) clock_of(pipe).include({agent_, last.tick, lane});
  }
  return {agent_, entry.tick, lane_of(pipe)};
}

bool CoreOrder::could_pass(const Command& command) const {
  if (const auto* wait = std::get_if<WaitFlag>(&command.body)) {
    const uint16_t slot = flag_slots_[flag_index(wait->flag)];
    return slot != 0 && !flags_[slot - 1].empty();
  }
  if (const auto* cross = std::get_if<CrossWait>(&command.body)) {
    return !counters_[cross->counter].empty();
  }
  if (const auto* lock = std::get_if<Lock>(&command.body)) {
    return lock->turn == 0 ||
           (lock->id < mutexes_.size() && mutexes_[lock->id].turns >= lock->turn);
  }
  const auto* barrier = std::get_if<Barrier>(&command.body);
  return barrier == nullptr || !barrier->all ||
         std::all_of(pipes_.begin() + 1, pipes_.end(),
                     [](const PipeState& state) { return state.queue.empty(); });
}

Clock CoreOrder::take_cross_set(uint64_t sequence) {
  auto node = cross_sets_.extract(sequence);
  return node ? std::move(node.mapped()) : Clock{};
}

Pooled<Event> CoreOrder::scalar_event(const Origin& origin, Lane lane, Cycle cycle) {
  scalar_.own[kIssueLane] = now_;
  return make_pooled<Event>(origin, Stamp{agent_, now_, lane}, period_, cycle, scalar_, 0, inputs_,
                            knows_its_block_);
}

bool CoreOrder::will_write(const Region& region, uint64_t sequence) const {
  for (const PipeState& pipe : pipes_) {
    for (size_t i = 0; i < pipe.queue.size(); ++i) {
      const Command* command = pipe.queue[i].command.get();
      if (command == nullptr || command->sequence >= sequence || !command->payload()) continue;
      for (const Access& access : command->payload()->accesses) {
        if (access.writes() && overlap(access.region, region)) return true;
      }
    }
  }
  return false;
}

const Clock& CoreOrder::last_set(const EventFlag& flag) const {
  const Ring<Clock>& sets = flags_[flag_slots_[flag_index(flag)] - 1];
  return sets[sets.size() - 1];
}

Event CoreOrder::next_load(const Origin& origin) const {
  Event event{origin, {agent_, now_, kIssueLane}, period_, 0, scalar_};
  event.clock.own[kIssueLane] = now_;
  return event;
}

}  // namespace kiln::emu::checker
