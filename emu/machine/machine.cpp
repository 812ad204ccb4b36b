#include "emu/machine/machine.h"

#include <fmt/core.h>

#include "emu/machine/cache_port.h"
#include "emu/machine/chip.h"
#include "emu/machine/dispatcher.h"
#include "emu/machine/launch.h"
#include "emu/machine/pipes.h"
#include "emu/machine/scalar_unit.h"
#include "emu/machine/stuck.h"
#include "isa/support/error.h"

namespace kiln::emu {
namespace {

void act(Chip& chip, EventQueue::Agent agent, Cycle until) {
  const auto core = static_cast<CoreId>(agent / EventQueue::kAgentsPerCore);
  const unsigned slot = agent % EventQueue::kAgentsPerCore;
  if (agent == chip.state.events.dispatcher()) {
    dispatch(chip);
  } else if (slot == EventQueue::kScalarSlot) {
    chip.scalar->resume(core, until);
  } else if (slot == EventQueue::kCacheSlot) {
    CachePort(chip, chip.scalar_origin(core, chip.state.cores[core].last_pc), chip.state.now)
        .evict_at_random();
  } else {
    advance_pipe(chip, core, static_cast<Pipe>(slot));
  }
}

std::byte* host_access(Chip& chip, uint64_t address, uint64_t bytes, bool writes) {
  const GmBuffer* buffer = chip.storage.buffer_at(address);
  const uint64_t offset = buffer == nullptr ? 0 : address - buffer->address;
  if (buffer == nullptr || offset > buffer->bytes || bytes > buffer->bytes - offset) {
    throw InputError(fmt::format("the host {} {} bytes at {:#x}, which no GM buffer holds",
                                 writes ? "writes" : "reads", bytes, address));
  }
  chip.executor.catch_up();
  chip.tell(&Observer::on_host_access, HostAccess{{Space::gm, address, bytes}, writes});
  if (writes) {
    chip.state.last_progress = chip.state.now;
    chip.state.skipped.remove(address, address + bytes);
  }
  return buffer->pages->data() + offset;
}

}  // namespace

Machine::Machine(ProfilePtr chip, const Options& options)
    : chip_(std::make_unique<Chip>(*this, std::move(chip), options)) {}

Machine::~Machine() = default;

void Machine::attach(Observer& observer) { chip_->observers.push_back(&observer); }

uint64_t Machine::allocate(std::string name, uint64_t bytes, unsigned device, uint64_t slack) {
  return storage().allocate(std::move(name), bytes, device, slack).address;
}

void Machine::release(uint64_t address) {
  const GmBuffer* buffer = storage().buffer_at(address);
  if (buffer == nullptr) return;
  chip_->executor.forget(*buffer);
  for (MemorySystem& system : chip_->state.memory_systems) system.forget(*buffer);
  chip_->storage.release(address);
}

std::span<std::byte> Machine::host_write(uint64_t address, uint64_t bytes) {
  return {host_access(*chip_, address, bytes, true), bytes};
}

std::span<const std::byte> Machine::host_read(uint64_t address, uint64_t bytes) {
  return {host_access(*chip_, address, bytes, false), bytes};
}

TaskId Machine::launch(Launch launch) { return add_task(*chip_, std::move(launch)); }

Stop Machine::run(Cycle until) {
  Chip& chip = *chip_;
  MachineState& state = chip.state;
  while (state.stop == Stop::finished) {
    const EventQueue::Event event = state.events.next();
    if (event.cycle == kNever) {
      if (state.first_open_task < state.tasks.size()) abort_deadlocked(chip);
      break;
    }
    if (chip.pausing.load(std::memory_order_relaxed)) {
      chip.pausing = false;
      return Stop::paused;
    }
    if (event.cycle > until) {
      state.now = std::max(state.now, until);
      return Stop::paused;
    }
    if (event.cycle > chip.options.max_cycles) {
      state.now = chip.options.max_cycles;
      abort_over_budget(chip);
      break;
    }
    state.events.pop(event);
    state.now = event.cycle;
    act(chip, event.agent, until);
  }
  chip.pausing = false;
  chip.executor.catch_up();
  return state.stop;
}

void Machine::request_pause() { chip_->pausing = true; }
void Machine::interrupt() { chip_->pausing = true; }
std::vector<CorePosition> Machine::positions() const { return positions_of(*chip_); }

const Profile& Machine::chip() const { return *chip_->profile; }
const Options& Machine::options() const { return chip_->options; }
Cycle Machine::now() const { return chip_->state.now; }
CoreId Machine::core_count() const { return static_cast<CoreId>(chip_->state.cores.size()); }
const Task& Machine::task(TaskId id) const { return chip_->tasks.at(id); }
size_t Machine::task_count() const { return chip_->state.tasks.size(); }
SyncMode Machine::sync_mode(TaskId id) const { return chip_->sync_mode(id); }

std::vector<uint64_t> Machine::call_stack(StackId stack) const {
  constexpr size_t kMaxShown = 256;
  std::vector<uint64_t> addresses;
  for (; stack != 0 && addresses.size() < kMaxShown; stack = chip_->stacks.caller_of(stack)) {
    addresses.push_back(chip_->stacks.return_address(stack));
  }
  return addresses;
}

FindingLog& Machine::findings() { return chip_->state.findings; }
void Machine::report(Finding finding) { chip_->report(std::move(finding)); }

Cycle Machine::busy_cycles(CoreId core, Pipe pipe) const {
  return chip_->state.cores.at(core).pipe(pipe).busy;
}
bool Machine::core_was_used(CoreId core) const { return chip_->state.cores.at(core).used; }

Storage& Machine::storage() {
  chip_->executor.catch_up();
  return chip_->storage;
}
Memories Machine::memories(CoreId core) { return {storage(), core}; }
const Storage& Machine::storage_layout() const { return chip_->storage; }

void Machine::trace_instructions(CoreId core, bool on) {
  unsigned& tracers = chip_->tracers.at(core);
  if (on) ++tracers;
  if (!on && tracers > 0) --tracers;
  chip_->scalar->pay_attention();
}

void Machine::set_lockstep(bool on) {
  chip_->lockstep = on;
  chip_->scalar->pay_attention();
}

uint64_t Machine::read_register(CoreId core, unsigned index) {
  return chip_->scalar->read_register(core, index);
}
void Machine::write_register(CoreId core, unsigned index, uint64_t value) {
  chip_->scalar->write_register(core, index, value);
}

const MachineState& Machine::state() const { return chip_->state; }

std::shared_ptr<const MachineState> Machine::save() {
  chip_->executor.catch_up();
  chip_->scalar->put_registers_away();
  return std::make_shared<MachineState>(chip_->state);
}

void Machine::restore(const MachineState& state) {
  chip_->executor.catch_up();
  chip_->scalar->put_registers_away();
  chip_->state = state;
  chip_->pausing = false;
}

}  // namespace kiln::emu
