#include "emu/machine/pipes.h"

#include "emu/compute/prefetch.h"
#include "emu/machine/chip.h"
#include "emu/machine/command_start.h"
#include "emu/machine/footprint.h"
#include "emu/machine/skipped_data.h"
#include "emu/machine/spin.h"
#include "emu/model/unit_flags.h"
#include "emu/timing/cost.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu {
namespace {

using Blocked = std::optional<StallReason>;

// The hardware keeps these in order itself.
bool uses_status(const Payload& payload) {
  return std::ranges::any_of(
      payload.accesses, [](const Access& access) { return access.region.space == Space::status; });
}

class PipeStepper {
 public:
  PipeStepper(Chip& chip, CoreId id, Pipe pipe)
      : chip_(chip),
        id_(id),
        which_(pipe),
        core_(chip.state.cores[id]),
        pipe_(core_.pipe(pipe)),
        now_(chip.state.now) {}

  void advance() {
    complete_due();
    Cycle next = start_queued();
    if (!pipe_.running.empty()) next = std::min(next, pipe_.running.front().done);
    if (next != kNever) chip_.wake_pipe(id_, which_, next);
    if (pipe_.idle()) core_.busy_pipes.remove(which_);
    wake_scalar_if_free();
  }

 private:
  void complete_due() {
    while (!pipe_.running.empty() && pipe_.running.front().done <= now_) {
      CommandPtr command = pipe_.running.pop().command;
      chip_.tell(&Observer::on_complete, command, now_);
      if (const auto* set = std::get_if<SetFlag>(&command->body)) {
        Signal& flag = core_.flag(set->flag);
        ++flag.sets;
        flag.last_set = command->origin;
        wake_if_blocked(set->flag.to);
      } else if (const auto* unlock = std::get_if<Unlock>(&command->body)) {
        ++core_.mutexes[unlock->id].unlocks_done;
        wake_those_blocked_on(StallReason::mutex);
      } else if (std::holds_alternative<CrossSet>(command->body)) {
        fire_cross_set(chip_, command);
      } else {
        take_effect(std::move(command));
      }
    }
  }

  void take_effect(CommandPtr command) {
    const Payload& payload = *command->payload();
    if (payload.unit_flag == 3) {
      for_each_unit_flag(payload, [&](size_t flag) { core_.unit_flags[flag] = which_ == Pipe::m; });
      wake_those_blocked_on(StallReason::unit_flag);
    }
    wake_those_blocked_on(StallReason::supplied_order);
    if (core_.status == ScalarStatus::ordering) wake_scalar();
    if (!is_part_of_polling(core_, *command)) chip_.state.note_progress(now_);
    if (chip_.options.timing_only) {
      note_skipped(chip_.state.skipped, payload);
    } else {
      chip_.executor.add(std::move(command));
    }
  }

  // Gives the time at which the head of the queue could start, if that is all it waits for.
  Cycle start_queued() {
    while (!pipe_.queue.empty() && chip_.state.stop == Stop::finished) {
      const CommandPtr& head = pipe_.queue.front();
      const Cycle earliest = std::max(pipe_.free_at, head->issued + 1);
      if (earliest > now_) return earliest;
      const Blocked blocked = std::visit([&](const auto& body) { return check(body); }, head->body);
      if (pipe_.blocked_since != kNever && blocked != pipe_.blocked_on) {
        const Stall stall{head->origin, pipe_.blocked_on, pipe_.blocked_since, now_};
        if (stall.to > stall.from) chip_.tell(&Observer::on_stall, stall);
        pipe_.blocked_since = kNever;
        core_.blocked_pipes[index_of(pipe_.blocked_on)].remove(which_);
      }
      if (blocked) {
        pipe_.blocked_since = std::min(pipe_.blocked_since, now_);
        pipe_.blocked_on = *blocked;
        core_.blocked_pipes[index_of(*blocked)].add(which_);
        return kNever;
      }
      CommandPtr command = pipe_.queue.pop();
      prefetch_queued();
      std::visit([&](const auto& body) { start(std::move(command), body); }, command->body);
    }
    return kNever;
  }

  // A command has waited long enough to leave the host's cache. It is fetched in two steps, as the
  // first gives the addresses for the second.
  void prefetch_queued() const {
    constexpr size_t kFirstStep = 5, kSecondStep = 1;
    if (pipe_.queue.size() <= kFirstStep) return;
    prefetch_object(*pipe_.queue[kFirstStep]);
    if (const Payload* soon = pipe_.queue[kSecondStep]->payload()) {
      prefetch(std::as_bytes(std::span(soon->accesses)));
      if (const void* captures = soon->action.captures()) {
        prefetch({static_cast<const std::byte*>(captures), 3 * kHostLineBytes});
      }
    }
  }

  // A small transfer would otherwise wait for the host's memory as it completes.
  void prefetch_gm(const Payload& payload) const {
    constexpr uint64_t kSmallBytes = 1024;
    for (const Access& access : payload.accesses) {
      const Region& region = access.region;
      if (region.space != Space::gm || region.run > kSmallBytes || !region.contiguous()) continue;
      if (const std::byte* bytes = chip_.storage.find(region)) prefetch({bytes, region.run});
    }
  }

  static Blocked unless(bool passes, StallReason reason) { return passes ? Blocked{} : reason; }

  // Sets and unlocks never hold their pipe.
  static Blocked check(const auto&) { return {}; }
  Blocked check(const WaitFlag& wait) const {
    return unless(core_.flag(wait.flag).value() > 0, StallReason::flag);
  }
  Blocked check(const CrossWait& wait) const {
    return unless(core_.counters[wait.counter].value() > 0, StallReason::cross_core);
  }
  Blocked check(const Lock& lock) const {
    return unless(core_.mutexes[lock.id].unlocks_done >= lock.turn, StallReason::mutex);
  }
  Blocked check(const Barrier& barrier) const {
    PipeSet others = core_.busy_pipes;
    others.remove(which_);
    return unless(barrier.all ? others.empty() : pipe_.work_done_at <= now_, StallReason::barrier);
  }
  Blocked check(const Payload& payload) const {
    const Command& command = *pipe_.queue.front();
    // A resolver reads memory as its command starts.
    if (payload.resolver && follows_work_until(payload) > now_) return StallReason::barrier;
    // What a resolver will touch is not known yet.
    if (payload.resolver &&
        awaits_supplied_order(chip_, command.origin, command.sequence, kAnyAccess)) {
      return StallReason::supplied_order;
    }
    for (const Access& access : payload.accesses) {
      if (awaits_supplied_order(chip_, command.origin, command.sequence, access)) {
        return StallReason::supplied_order;
      }
    }
    return unless(payload.unit_flag == 0 || unit_flags_allow(payload), StallReason::unit_flag);
  }

  [[nodiscard]] Cycle follows_work_until(const Payload& payload) const {
    return uses_status(payload) ? pipe_.work_done_at : pipe_.in_order_after;
  }

  [[nodiscard]] bool unit_flags_allow(const Payload& payload) const {
    auto flags = core_.unit_flags;
    for (const Running& running : pipe_.running) {
      const Payload* earlier = running.command->payload();
      if (earlier == nullptr || earlier->unit_flag != 3) continue;
      for_each_unit_flag(*earlier, [&](size_t flag) { flags[flag] = which_ == Pipe::m; });
    }
    bool allowed = true;
    for_each_unit_flag(payload,
                       [&](size_t flag) { allowed &= flags[flag] != (which_ == Pipe::m); });
    return allowed;
  }

  void start(CommandPtr&& command, const SetFlag&) {
    fire(std::move(command), chip_.timing.flag_latency);
  }
  void start(CommandPtr&& command, const Unlock&) {
    fire(std::move(command), chip_.timing.flag_latency);
  }
  void start(CommandPtr&& command, const CrossSet& set) {
    fire(std::move(command),
         set.mode == kAllDevicesMode ? chip_.timing.link_latency : chip_.timing.cross_core_latency);
  }
  void start(const CommandPtr& command, const WaitFlag& wait) {
    ++core_.flag(wait.flag).waits;
    pass(command);
  }
  void start(const CommandPtr& command, const CrossWait& wait) {
    ++core_.counters[wait.counter].waits;
    pass(command);
  }
  void start(const CommandPtr& command, const Lock&) { pass(command); }
  void start(const CommandPtr& command, const Barrier&) { pass(command); }

  void start(CommandPtr&& command, const Payload& issued) {
    if (issued.resolver && !resolve(command)) return;
    const Payload& payload = *command->payload();
    if (!command->is_private) prefetch_gm(payload);
    Cost cost = cost_of(*chip_.profile, chip_.storage, chip_.state.memory_systems, *command, now_);
    if (chip_.options.seed) perturb(cost, *command);
    const Schedule& schedule = chip_.options.schedule;
    const auto holds_threads = [&](const Access& access) {
      return schedule.holds(access.made_at(command->origin));
    };
    if (schedule.holds(command->origin) ||
        (schedule.held_pc != 0 && std::ranges::any_of(payload.accesses, holds_threads)))
      cost.latency += schedule.held_cycles;
    const Cycle done = std::max(now_ + cost.latency, follows_work_until(payload));
    cost.latency = done - now_;
    if (!chip_.options.perturbed() || keeps_order(payload)) pipe_.in_order_after = done;
    pipe_.free_at = now_ + cost.occupancy;
    if (done > pipe_.work_done_at) {
      pipe_.busy += done - std::max(now_, pipe_.work_done_at);
      pipe_.work_done_at = done;
    }
    chip_.tell(&Observer::on_start, command, now_, cost);
    add_running(std::move(command), done);
  }

  bool resolve(CommandPtr& command) {
    try {
      const Payload& issued = *command->payload();
      if (chip_.options.timing_only) refuse_if_skipped(chip_, *command);
      CommandStart start(chip_, command->origin);
      Payload payload = issued.resolver(start);
      payload.resolver = {};
      place_accesses(chip_, command->origin, command->mnemonic, payload.accesses, now_);
      command = make_pooled<Command>(command->origin, command->mnemonic, command->sequence,
                                     command->issued, std::move(payload));
      return true;
    } catch (const Fault& fault) {
      const Stop stop = fault.kind == FindingKind::budget     ? Stop::budget
                        : fault.kind == FindingKind::deadlock ? Stop::deadlock
                                                              : Stop::fault;
      chip_.abort(stop, finding_of(fault, command->origin, now_));
      return false;
    }
  }

  // Most commands are a little slow, and a few very slow.
  void perturb(Cost& cost, const Command& command) const {
    const uint64_t dice = chip_.random(id_, command.sequence);
    const bool straggles = dice % 4 == 0;
    cost.occupancy += (dice >> 8) % (cost.occupancy / 4 + 1);
    const Cycle spread = straggles ? 4 * cost.latency + 500 : cost.latency / 2 + 4;
    cost.latency = std::max(cost.latency + (dice >> 32) % spread, cost.occupancy);
  }

  [[nodiscard]] bool keeps_order(const Payload& payload) const {
    if (chip_.profile->ordered_pipe[index_of(which_)] || payload.unit_flag != 0) return true;
    if (which_ == Pipe::mte1) return true;
    const auto* product = std::get_if<MatrixWork>(&payload.work);
    return product != nullptr && ceil_div(product->m, 16) * ceil_div(product->n, 16) >=
                                     chip_.profile->ordered_mad_fractals;
  }

  void fire(CommandPtr&& command, double latency) {
    add_running(std::move(command), std::max(now_, pipe_.work_done_at) + cycles(latency));
    pipe_.free_at = now_ + 1;
  }

  void pass(const CommandPtr& command) {
    chip_.tell(&Observer::on_complete, command, now_);
    pipe_.free_at = now_ + 1;
  }

  void add_running(CommandPtr&& command, Cycle done) {
    Ring<Running>& running = pipe_.running;
    running.push({std::move(command), done});
    for (size_t i = running.size() - 1; i > 0 && running[i - 1].done > done; --i) {
      std::swap(running[i - 1], running[i]);
    }
  }

  void wake_if_blocked(Pipe pipe) {
    if (core_.pipe(pipe).blocked_since != kNever) chip_.wake_pipe(id_, pipe, now_);
  }
  void wake_those_blocked_on(StallReason reason) {
    chip_.wake_pipes(id_, core_.blocked_on(reason), now_);
  }
  void wake_scalar() { chip_.wake_scalar(id_, std::max(now_, core_.time)); }

  void wake_scalar_if_free() {
    const bool idle = pipe_.idle();
    if (idle && which_ != Pipe::s && core_.pipe(Pipe::s).blocked_on == StallReason::barrier) {
      wake_if_blocked(Pipe::s);
    }
    const size_t depth = chip_.profile->queue_depth[index_of(which_)];
    if ((core_.status == ScalarStatus::draining && idle) ||
        (core_.status == ScalarStatus::syncing && which_ == Pipe::s && idle) ||
        (core_.status == ScalarStatus::queue_full && which_ == core_.full_pipe &&
         pipe_.queue.size() <= depth)) {
      wake_scalar();
    }
  }

  Chip& chip_;
  CoreId id_;
  Pipe which_;
  CoreState& core_;
  PipeState& pipe_;
  Cycle now_;
};

}  // namespace

void advance_pipe(Chip& chip, CoreId core, Pipe pipe) { PipeStepper(chip, core, pipe).advance(); }

// A pipe starts at most one command in a cycle.
bool advances_privately(const PipeState& pipe, Cycle cycle) {
  for (const Running& running : pipe.running) {
    if (running.done > cycle) break;
    if (!running.command->is_private) return false;
  }
  return pipe.queue.empty() || pipe.free_at > cycle || pipe.queue.front()->is_private;
}

}  // namespace kiln::emu
