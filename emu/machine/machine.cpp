#include "emu/machine/machine.h"

#include "emu/machine/chip.h"
#include "emu/machine/host_access.h"
#include "emu/machine/launch.h"
#include "emu/machine/scheduler.h"
#include "emu/machine/stuck.h"

namespace kiln::emu {

Machine::Machine(ProfilePtr chip, const Options& options)
    : chip_(std::make_unique<Chip>(std::move(chip), options)) {}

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

void Machine::retire(TaskId id) { chip_->tasks.retire(id); }

Stop Machine::run(Cycle until) { return run_events(*chip_, until); }

void Machine::request_pause() { chip_->pausing = true; }
void Machine::interrupt() { chip_->pausing = true; }
std::vector<CorePosition> Machine::positions() const { return positions_of(*chip_); }

const Profile& Machine::chip() const { return *chip_->profile; }
const Options& Machine::options() const { return chip_->options; }
Cycle Machine::now() const { return chip_->state.now; }
CoreId Machine::core_count() const { return chip_->core_count(); }
const Task& Machine::task(TaskId id) const { return chip_->tasks.at(id); }
size_t Machine::task_count() const { return chip_->state.task_count(); }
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
  chip_->attention = 0;
}

void Machine::set_lockstep(bool on) {
  chip_->lockstep = on;
  chip_->attention = 0;
}

uint64_t Machine::read_register(CoreId core, unsigned index) {
  const CoreState& state = chip_->state.cores.at(core);
  return index == reg::kPc ? state.pc : state.registers.read(index);
}

void Machine::write_register(CoreId core, unsigned index, uint64_t value) {
  CoreState& state = chip_->state.cores.at(core);
  if (!state.used) return;
  if (index == reg::kPc) state.pc = value;
  state.registers.write(index, value);
}

const MachineState& Machine::state() const { return chip_->state; }

std::shared_ptr<const MachineState> Machine::save() {
  chip_->executor.catch_up();
  return std::make_shared<MachineState>(chip_->state);
}

void Machine::restore(const MachineState& state) {
  chip_->tell_all_quiet_accesses();  // in case the last run ended in an exception
  chip_->executor.catch_up();
  chip_->state = state;
  chip_->pausing = false;
}

}  // namespace kiln::emu
