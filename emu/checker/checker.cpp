// Hands each of the machine's events to the rules that it concerns.
#include "emu/checker/checker.h"

#include <algorithm>

#include "emu/checker/all_core_barriers.h"
#include "emu/checker/cache_rules.h"
#include "emu/checker/deadlock.h"
#include "emu/checker/flag_rules.h"
#include "emu/checker/layout_rules.h"
#include "emu/checker/lost_return.h"
#include "emu/checker/queues.h"
#include "emu/checker/shared_tensors.h"
#include "emu/checker/sticky_modes.h"
#include "emu/checker/undefined_data.h"
#include "emu/checker/undefined_scalars.h"
#include "emu/checker/wrong_values.h"
#include "emu/machine/machine.h"
#include "emu/machine/state.h"
#include "emu/memory/storage.h"

namespace kiln::emu {

using namespace checker;

namespace {

// Only merged accesses to UB are as long; see history.h.
constexpr uint64_t kScalarPageBytes = 1024;

bool is_own(const Region& region, CoreId core) {
  return region.owner == owner_of(region.space, core);
}

}  // namespace

struct Checker::State {
  struct Core {
    FlagRules flags;
    Queues queues;
    CacheRules cache;
    StickyModes modes;
    SharedTensors tensors;
    UndefinedScalars scalars;
    WrongValues wrong_values;
    std::map<uint64_t, Source> undefined_operands;  // by the sequence of the command
  };

  explicit State(Machine& machine)
      : context{.machine = &machine},
        cores(machine.core_count()),
        conflicts(cores.size()),
        layouts(cores.size()),
        undefined(cores.size()),
        follows_data(!machine.options().timing_only) {
    context.orders.resize(cores.size());
    context.places.resize(cores.size());
    context.stale_polls.resize(cores.size());
    for (const auto& [address, buffer] : machine.storage_layout().buffers()) {
      undefined.note_gm_write(context, {.base = address, .run = buffer.bytes});
    }
  }

  // Whether all that has touched GM is complete and visible before whatever comes next.
  [[nodiscard]] bool at_rest() const {
    return context.agents.idle() &&
           std::ranges::all_of(cores, [](const Core& core) { return core.cache.empty(); });
  }

  EventPtr order_payload(const Command& command, bool in_thought = false);
  void complete_sync(const Command& command);
  void order_scalar(const ScalarAccess& access);
  void check_access(const Command& command, const Access& access);
  void retire();
  bool drain_one(CoreId core, Pipe pipe);

  Context context;
  std::vector<Core> cores;
  Conflicts conflicts;
  AllCoreBarriers barriers;
  LayoutRules layouts;
  UndefinedData undefined;
  bool follows_data;
  bool aborted = false;  // no kernel will end, so the host has nothing left to wait for
};

EventPtr Checker::State::order_payload(const Command& command, bool in_thought) {
  CoreOrder& order = context.orders[command.origin.core];
  const Payload& payload = *command.payload();
  Pooled<Event> event = order.complete_payload(command);
  bool learned = payload.unit_flag != 0 && order.pass_unit_flag(payload, event);
  for (const Access& access : payload.accesses) {
    if (access.region.empty() || access.region.space == Space::local) continue;
    learned |= conflicts.add(context, {.region = access.region,
                                       .entry = {.event = event,
                                                 .mode = access.mode,
                                                 .atomic_op = access.format.atomic_op,
                                                 .step = access.step},
                                       .learner = event.get()});
  }
  conflicts.judge(context, follows_data && !in_thought ? &command : nullptr);
  if (learned) order.learn(*event);
  return event;
}

void Checker::State::complete_sync(const Command& command) {
  CoreOrder& order = context.orders[command.origin.core];
  FlagRules& flags = cores[command.origin.core].flags;
  const Stamp stamp = order.complete_sync(command);
  if (const auto* set = std::get_if<SetFlag>(&command.body)) {
    flags.fire(*context.machine, command, order.last_set(set->flag));
  } else if (const auto* wait = std::get_if<CrossWait>(&command.body)) {
    flags.pass_cross_wait(wait->counter, stamp);
  } else if (const auto* cross = std::get_if<CrossSet>(&command.body)) {
    if (cross->mode == 0) barriers.meet(context, command);
    context.agents.note_signal(stamp.agent);
  }
}

// The rules that go by program order.
void Checker::State::check_access(const Command& command, const Access& access) {
  Machine& machine = *context.machine;
  const Origin& origin = command.origin;
  const Places& places = context.places[origin.core];
  if (access.region.space == Space::gm) return;
  if (is_own(access.region, origin.core)) places.check(machine, command, access);
  places.check_guards(machine, origin, access, command.issued);
  cores[origin.core].queues.check_use(machine, places, origin, access.region, command.issued);
  cores[origin.core].tensors.access(context, origin, access, command.payload()->accesses.size() > 1,
                                    command.issued);
}

// A line that stays in a DataCache keeps alive all that came after its fill.
void Checker::State::retire() {
  const bool rests = at_rest();
  if (!rests && context.machine->options().exit_cache == ExitCache::keep) return;
  context.agents.retire();
  if (rests) return conflicts.forget_gm();
  conflicts.retire(context.agents);
}

void Checker::State::order_scalar(const ScalarAccess& access) {
  using Route = ScalarAccess::Route;
  const Region& region = access.region;
  CoreOrder& order = context.orders[access.origin.core];
  const bool writes = access.mode != Access::Mode::read;
  // A coherent cache and SSBuffer show a store at once, and an atomic waits for its answer.
  const bool is_posted = access.mode == Access::Mode::write &&
                         (access.route != Route::direct || region.space == Space::ub);
  const Path path = access.route == Route::cached   ? Path::cached
                    : access.route == Route::bypass ? Path::bypass
                                                    : Path::scalar;
  const auto event =
      order.scalar_event(access.origin, is_posted ? kStoreLane : kIssueLane, access.cycle);
  if (!writes) order.note_read(region);
  bool learned = false;
  for (uint64_t line = line_of(region.base); line < region.end();) {
    Arrival arrival{.region = line_region(region, line),
                    .entry = {event, mask_in_line(region, line), access.mode, path},
                    .learner = event.get()};
    if (line % kScalarPageBytes == 0 && line >= region.base &&
        line + kScalarPageBytes <= region.end()) {
      arrival.region.run = kScalarPageBytes;
    }
    line += arrival.region.run;
    learned |= path == Path::cached
                   ? cores[access.origin.core].cache.access(context, conflicts, std::move(arrival))
                   : conflicts.add(context, std::move(arrival));
  }
  conflicts.judge(context);
  if (context.audit && is_posted) context.audit->store(order.agent(), event->stamp.tick);
  if (learned) order.learn(*event);
  if (writes) order.pass_store();
}

// Lets the oldest command of the pipe complete in thought, if it could have.
bool Checker::State::drain_one(CoreId core, Pipe pipe) {
  const CoreOrder& order = context.orders[core];
  if (order.queued(pipe).empty()) return false;
  const CommandPtr command = order.queued(pipe)[0].command;
  const Payload* payload = command->payload();
  if (!order.could_pass(*command) || (payload != nullptr && payload->unit_flag != 0)) return false;
  if (payload != nullptr) {
    order_payload(*command, true);
  } else {
    complete_sync(*command);
  }
  return true;
}

Checker::Checker(Machine& machine) : state_(std::make_unique<State>(machine)) {}
Checker::Checker(const Checker& other) : state_(std::make_unique<State>(*other.state_)) {}
Checker::~Checker() = default;

Checker& Checker::operator=(const Checker& other) {
  if (this == &other) return *this;
  // What is known of the code holds in any state, and is costly to work out.
  const auto code = state_->context.code;
  *state_ = *other.state_;
  state_->context.code = code;
  return *this;
}

void Checker::treat_as_undefined(uint64_t address) {
  const GmBuffer* buffer = state_->context.machine->storage_layout().buffer_at(address);
  if (buffer != nullptr) state_->undefined.treat_as_undefined(*buffer);
}

void Checker::treat_as_scratch(uint64_t address) {
  const GmBuffer* buffer = state_->context.machine->storage_layout().buffer_at(address);
  if (buffer != nullptr) state_->undefined.treat_as_scratch(*buffer);
}

bool Checker::is_unwritten(uint64_t address) {
  const GmBuffer* buffer = state_->context.machine->storage_layout().buffer_at(address);
  return buffer != nullptr && state_->undefined.is_unwritten(*buffer);
}

std::vector<QueueView> Checker::queues(CoreId core) const {
  return state_->cores.at(core).queues.view();
}

uint64_t Checker::shadow_bytes() const {
  uint64_t bytes = state_->conflicts.host_bytes() + state_->layouts.host_bytes() +
                   state_->undefined.host_bytes();
  for (const State::Core& core : state_->cores) bytes += core.cache.host_bytes();
  return bytes;
}

void Checker::watch_for_needless_sync() { state_->context.audit.emplace(); }

SyncVerdicts Checker::needless_sync(const SyncFilter& may_change) const {
  return state_->context.audit ? state_->context.audit->verdicts(may_change) : SyncVerdicts{};
}

void Checker::on_launch(const Task& task) {
  state_->context.machine->findings().add_task(task.id, task.launch.image.get());
  if (state_->context.agents.idle()) state_->retire();
  state_->context.agents.launch(task);
}

void Checker::on_task_end(const Task& task, Cycle cycle) {
  state_->context.agents.end_task(task.id);
  for (size_t core = 0; core < state_->cores.size(); ++core) {
    state_->cores[core].flags.end_task(*state_->context.machine, static_cast<CoreId>(core), task.id,
                                       cycle);
  }
  state_->barriers.end_task(task.id);
  state_->undefined.settle_stores(state_->context, task.id);
  state_->retire();
}

void Checker::on_block_begin(CoreId core, const Block& block, Cycle) {
  Context& context = state_->context;
  const AgentId agent = context.agents.begin(block.task, block.index);
  context.orders[core].begin(agent, context.machine->sync_mode(block.task),
                             context.machine->chip());
  context.places[core].begin(context.machine->task(block.task).launch.image);
  state_->cores[core].modes.begin_block(*context.machine, core);
  if (context.audit) context.audit->begin(agent);
}

void Checker::on_block_end(const Origin& exit, const Block&, Cycle cycle) {
  Context& context = state_->context;
  State::Core& core = state_->cores[exit.core];
  core.scalars.stop(*context.machine, exit.core);
  core.cache.end_block(context, state_->conflicts, exit, cycle);
  core.queues.end_block(*context.machine, cycle);
  core.flags.end_block(*context.machine, exit, context.orders[exit.core], cycle);
  core.modes.end_block(*context.machine, exit, cycle);
  core.tensors.end_block();
  core.wrong_values.stop(*context.machine, exit.core);
  context.stale_polls[exit.core].reset();
  state_->conflicts.end_block(context.orders[exit.core].agent());
  context.agents.end(context.orders[exit.core].agent());
}

void Checker::on_host_access(const HostAccess& access) {
  Context& context = state_->context;
  if (access.region.empty() || state_->aborted) return;
  if (state_->follows_data) state_->undefined.host_access(context, access);
  if (state_->at_rest()) return;
  const auto event = make_pooled<Event>(Event{.origin = {},
                                              .stamp = context.agents.host_stamp(),
                                              .cycle = context.machine->now(),
                                              .clock = {}});
  const Access::Mode mode = access.writes ? Access::Mode::write : Access::Mode::read;
  state_->conflicts.add(context,
                        {access.region, {.event = event, .mode = mode, .path = Path::host}});
  state_->conflicts.judge(context);
}

void Checker::on_issue(const CommandPtr& command) {
  Context& context = state_->context;
  const CoreId id = command->origin.core;
  State::Core& core = state_->cores[id];
  const Tick tick = context.orders[id].issue(command);
  if (context.audit)
    context.audit->issue(*context.machine, context.orders[id].agent(), *command, tick);
  const Payload* payload = command->payload();
  if (payload == nullptr)
    return core.flags.issue(*context.machine, context.orders[id], *command, tick);
  core.modes.payload(*context.machine, *command);
  for (const Access& access : payload->accesses) state_->check_access(*command, access);
  if (const Source* operand = core.scalars.operand())
    core.undefined_operands[command->sequence] = *operand;
}

void Checker::on_complete(const CommandPtr& command, Cycle) {
  State& state = *state_;
  if (command->payload() == nullptr) return state.complete_sync(*command);
  const EventPtr event = state.order_payload(*command);
  if (command->origin.pipe != Pipe::v) state.layouts.payload(state.context, *command, *event);
  // Another core's buffers need not exist yet when the command is issued.
  for (const Access& access : command->payload()->accesses) {
    if (is_own(access.region, command->origin.core)) continue;
    state.context.places[access.region.owner].check(*state.context.machine, *command, access);
  }
  if (!state.follows_data) return UndefinedData::warn_of_doubt(state.context, *command);
  auto& operands = state.cores[command->origin.core].undefined_operands;
  if (operands.empty())
    return state.undefined.payload(state.context, *command, event->stamp.agent, nullptr);
  const auto operand = operands.extract(command->sequence);
  state.undefined.payload(state.context, *command, event->stamp.agent,
                          operand ? &operand.mapped() : nullptr);
}

void Checker::on_cross_signal(const CrossSignal& signal) {
  Context& context = state_->context;
  Clock message;
  for (const CommandPtr& set : signal.sets) {
    message.join(context.orders[set->origin.core].take_cross_set(set->sequence));
  }
  for (const CoreId receiver : signal.receivers) {
    context.orders[receiver].deliver(signal.counter, message);
    state_->cores[receiver].flags.signal(*context.machine, context.agents, receiver, signal.counter,
                                         *signal.sets.front(), message);
  }
}

void Checker::on_stall(const Stall& stall) {
  if (state_->context.audit) state_->context.audit->stall(*state_->context.machine, stall);
}

void Checker::on_scalar_access(const ScalarAccess& access) {
  State& state = *state_;
  Context& context = state.context;
  State::Core& core = state.cores[access.origin.core];
  state.order_scalar(access);
  context.places[access.origin.core].check_guards(*context.machine, access.origin,
                                                  {access.region, access.mode}, access.cycle);
  core.queues.check_use(*context.machine, context.places[access.origin.core], access.origin,
                        access.region, access.cycle);
  core.tensors.access(context, access.origin, {access.region, access.mode}, false, access.cycle);
  core.wrong_values.scalar_access(context, access);
  if (!state.follows_data) return;
  if (access.mode != Access::Mode::read) {
    state.undefined.scalar_store(context, access, core.scalars.operand());
  } else if (const auto source = state.undefined.scalar_load(context, access)) {
    core.scalars.loaded(context, access.origin, *source);
  }
}

uint64_t Checker::quiet_bytes(const ScalarAccess& line) {
  Context& context = state_->context;
  const CoreId id = line.origin.core;
  const State::Core& core = state_->cores[id];
  const CoreOrder& order = context.orders[id];
  const bool writes = line.mode != Access::Mode::read;
  const bool cached = line.route == ScalarAccess::Route::cached;
  if (context.places[id].has_guards() || core.queues.has_freed(line.region)) return 0;
  // A cached store is judged when it is written back.
  if (cached && writes) return order.mode() == SyncMode::automatic ? 0 : kWholeLine;
  const Event next = order.next_load(line.origin);
  const Event* fill = cached ? core.cache.fill_of(line.region.base) : nullptr;
  const ByteMask ordered =
      state_->conflicts.unopposed(context, line.region, fill != nullptr ? *fill : next,
                                  cached ? Path::cached : Path::scalar, writes);
  if (writes || !state_->follows_data) return ordered;
  return ordered & state_->undefined.defined_in(context, id, line.region);
}

void Checker::on_cache_event(const CacheEvent& event) {
  state_->cores[event.origin.core].cache.event(state_->context, state_->conflicts, event);
}

void Checker::on_fence(const Origin& origin, Cycle) { state_->context.orders[origin.core].fence(); }

void Checker::on_marker(const Marker& marker, Cycle cycle) {
  Machine& machine = *state_->context.machine;
  Places& places = state_->context.places[marker.origin.core];
  State::Core& core = state_->cores[marker.origin.core];
  switch (marker.kind) {
    case Marker::Kind::region_begin:
      return places.add_live(machine, marker,
                             marker.name.empty() ? "a region" : "'" + marker.name + "'", cycle);
    case Marker::Kind::region_end:
      return places.end_live(marker.space, marker.address);
    case Marker::Kind::guard:
      return places.guard(marker);
    case Marker::Kind::narrowed:
      return core.wrong_values.narrowed(state_->context, marker, cycle);
    case Marker::Kind::slice:
      return core.wrong_values.sliced(state_->context, marker, cycle);
    case Marker::Kind::tensor:
      return core.tensors.place(marker);
    case Marker::Kind::identity:
      return state_->context.orders[marker.origin.core].note_identity();
    case Marker::Kind::overflow_mode:
      return core.modes.name_overflow_mode(marker.origin);
    case Marker::Kind::whole_start:
      return state_->barriers.note_whole_start(marker.origin.task);
    case Marker::Kind::claim_cross:
    case Marker::Kind::own_cross:
      return core.flags.mark(machine, marker, cycle);
    default:
      return core.queues.mark(machine, places, marker, cycle);
  }
}

void Checker::on_special_write(const Origin& origin, uint8_t special) {
  state_->cores[origin.core].modes.write(origin, special);
}

void Checker::on_instruction(const Origin& origin, Cycle cycle) {
  state_->cores[origin.core].scalars.instruction(state_->context, origin, cycle);
  state_->cores[origin.core].wrong_values.instruction(state_->context, origin);
}

void Checker::on_local_access(const Origin& origin, uint64_t address, uint64_t bytes, bool writes) {
  state_->cores[origin.core].scalars.local_access(address, bytes, writes);
  state_->cores[origin.core].wrong_values.local_access(address, bytes, writes);
}

// What ended the run may follow from a conflict with work that is still queued or cached.
void Checker::on_abort(Finding& finding) {
  State& state = *state_;
  state.aborted = true;
  if (finding.kind == FindingKind::deadlock && !finding.sites.empty()) {
    const MachineState& now = state.context.machine->state();
    add_possible_setters(now, finding);
    for (size_t core = 0; core < now.cores.size(); ++core) {
      const Origin& first_command = state.context.orders[core].first_command();
      if (suggest_missing_set(now.cores[core], first_command, finding)) break;
    }
  }
  explain_lost_return(state.context, finding);
  for (size_t core = 0; core < state.cores.size(); ++core) {
    for (bool moved = true; moved;) {
      moved = false;
      for (size_t pipe = 0; pipe < kPipeCount; ++pipe) {
        moved |= state.drain_one(static_cast<CoreId>(core), static_cast<Pipe>(pipe));
      }
    }
  }
  for (State::Core& core : state.cores) core.cache.settle(state.context, state.conflicts);
  state.undefined.settle_stores(state.context, std::nullopt);
}

}  // namespace kiln::emu
