// The emulated chip, as an ordinary object: it never prints, exits or touches a file.
#pragma once

#include <any>
#include <memory>
#include <span>

#include "emu/chip/profile.h"
#include "emu/cpu/registers.h"
#include "emu/memory/memories.h"
#include "emu/model/finding_log.h"
#include "emu/model/observer.h"
#include "emu/model/options.h"
#include "emu/model/task.h"

namespace kiln::emu {

class Chip;
class Storage;
struct MachineState;

enum class Stop : uint8_t {
  finished,  // every launch has ended
  paused,    // on request, or at the cycle asked for; run() goes on from here
  fault,
  deadlock,
  budget,
};

// Where a core that has a block is.
struct CorePosition {
  Origin origin;  // of its next instruction, or of the one that it waits in
  Block block;
  std::string activity;  // "runs", "polls", "waits for flag mte2>s id 0 (...)"
};

class Machine {
 public:
  Machine(ProfilePtr chip, const Options& options);
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine();

  // The observer must outlive the machine's last run.
  void attach(Observer& observer);

  // A zeroed GM buffer, and its address.
  uint64_t allocate(std::string name, uint64_t bytes, unsigned device = 0, uint64_t slack = 0);
  void release(uint64_t address);
  // The host's way to GM, which observers hear of. Throws InputError outside a buffer.
  std::span<std::byte> host_write(uint64_t address, uint64_t bytes);
  std::span<const std::byte> host_read(uint64_t address, uint64_t bytes);

  // Throws InputError for an unknown kernel, or arguments that its signature rules out.
  TaskId launch(Launch launch);
  // Frees the arguments and edges of a task that has ended, and that no snapshot will run again.
  void retire(TaskId id);

  // Runs every event up to and including cycle `until`. After a fault, a deadlock or a spent
  // budget, it only says so again. Throws InputError if a timing-only run needs payload data.
  Stop run(Cycle until = kNever);
  // From an observer: run() returns before the next event or traced instruction. Asked from
  // on_instruction, that instruction has not run, and is not announced a second time.
  void request_pause();
  // Safe in a signal handler, or from another thread. Pauses soon, at no set place.
  void interrupt();
  // Only between runs.
  [[nodiscard]] std::vector<CorePosition> positions() const;

  [[nodiscard]] const Profile& chip() const;
  [[nodiscard]] const Options& options() const;
  [[nodiscard]] Cycle now() const;
  [[nodiscard]] CoreId core_count() const;
  [[nodiscard]] const Task& task(TaskId id) const;
  [[nodiscard]] size_t task_count() const;
  [[nodiscard]] SyncMode sync_mode(TaskId id) const;
  // Return addresses, innermost first.
  [[nodiscard]] std::vector<uint64_t> call_stack(StackId stack) const;

  [[nodiscard]] FindingLog& findings();
  void report(Finding finding);
  // Cycles in which this pipe was working.
  [[nodiscard]] Cycle busy_cycles(CoreId core, Pipe pipe) const;
  [[nodiscard]] bool core_was_used(CoreId core) const;

  // Arithmetic runs late and on worker threads. These two first let it catch up.
  [[nodiscard]] Storage& storage();
  [[nodiscard]] Memories memories(CoreId core);
  // For sizes and names only: the bytes may be out of date.
  [[nodiscard]] const Storage& storage_layout() const;

  // Counted: tracing stays on until each `true` has had its `false`.
  void trace_instructions(CoreId core, bool on);
  // Scalar units stop running ahead of the pipes, so the state between two instructions is that of
  // one moment. Results, cycles and findings are the same either way.
  void set_lockstep(bool on);
  [[nodiscard]] uint64_t read_register(CoreId core, unsigned index);
  void write_register(CoreId core, unsigned index, uint64_t value);

  // Everything but the bytes of storage(), as plain data; see emu/machine/state.h.
  [[nodiscard]] const MachineState& state() const;
  // Only between runs.
  [[nodiscard]] std::shared_ptr<const MachineState> save();
  void restore(const MachineState& state);

 private:
  std::unique_ptr<Chip> chip_;
};

}  // namespace kiln::emu
