// Runs the scalar code of one core at a time. A core runs ahead of the machine's clock until an
// instruction needs shared state; then it yields, and tries that instruction again in its turn.
#pragma once

#include <exception>

#include "emu/cpu/program.h"
#include "emu/machine/cache_port.h"
#include "emu/machine/chip.h"

namespace kiln::emu {

class ScalarUnit {
 public:
  explicit ScalarUnit(Chip& chip) : chip_(chip) {}

  void begin_block(CoreId core, const Block& block, Cycle start);
  void resume(CoreId core, Cycle until);

  uint64_t read_register(CoreId core, unsigned index);
  void write_register(CoreId core, unsigned index, uint64_t value);
  // Moves the registers from the engine back into the machine's state.
  void put_registers_away();
  // Tracing or lockstep has changed.
  void pay_attention() { attention_ = 0; }

  static void hook(uc_struct*, uint64_t pc, uint32_t, void* unit);

  // The rest is for the instruction being run.
  [[nodiscard]] Chip& chip() const { return chip_; }
  [[nodiscard]] CoreId id() const { return id_; }
  [[nodiscard]] CoreState& core() const { return *core_; }
  [[nodiscard]] const Task& task() const { return chip_.tasks[core_->block.task]; }
  [[nodiscard]] Program& program() const { return *program_; }
  [[nodiscard]] Origin origin() const { return chip_.scalar_origin(id_, core_->pc); }
  [[nodiscard]] CachePort cache() const { return {chip_, origin(), core_->time}; }
  [[nodiscard]] bool bypasses_l2() const { return bypasses_l2_; }

  // If one of these is false, the instruction must return at once, and will be run again.
  // Waits until everything before this moment has happened.
  bool catch_up();
  // Also checks the access's bounds, and waits for what --sync orders before it.
  bool prepare(Access& access);
  // Waits until the payloads that this core has issued have completed, or never will.
  bool await_payloads();

  // Makes a prepared access.
  void transfer(const Access& access, std::span<std::byte> bytes, ScalarAccess::Route route);
  // Stack, globals or constants. Throws Fault.
  [[nodiscard]] const std::byte* private_bytes(uint64_t address, uint64_t bytes) const;

  void queue(Pipe pipe, Command::Body body);
  void fence();
  void spend(Cycle cost) { cost_ = cost; }
  // The instruction runs again once what it has queued on pipe S is done.
  void retry() { must_retry_ = true; }
  // The instruction has taken its time, and runs again as if it were a loop.
  void poll_again() { must_retry_ = polls_ = true; }
  // Timing-only: whether the bytes of a register or an access are not the real ones.
  void note_result(unsigned x_register, const Region* loaded_from);

 private:
  bool may_continue();
  void bring_in(CoreId core);
  void step(uint64_t pc);
  bool attend(Slot slot);
  bool execute(Slot slot);
  void fetch();
  void retire();
  void yield(ScalarStatus status);
  void fail(const Fault& fault, uint64_t pc);
  [[noreturn]] void fault_on_word(Slot slot) const;

  bool issue(const NpuSite& site);
  uint64_t operand_value(const NpuSite& site, size_t index);
  [[nodiscard]] uint64_t read_x(unsigned number) const {
    return number == 31 ? 0 : engine_->read(number);
  }

  bool load_or_store(const LoadStore& access);
  bool access_memory(uint64_t address, std::span<std::byte> bytes, bool stores);
  [[nodiscard]] std::optional<Region> shared_region(uint64_t address, uint64_t bytes) const;
  [[nodiscard]] std::byte* local_bytes(uint64_t address, uint64_t bytes) const;
  void finish_structure_store();
  void follow_skipped_data(Slot slot);
  void note_skipped_access(const LoadStore& access, uint64_t address);

  Chip& chip_;
  CoreId id_ = kNoCore;  // whose registers are in the engine
  CoreState* core_ = nullptr;
  Program* program_ = nullptr;
  Engine* engine_ = nullptr;
  std::byte* locals_ = nullptr;

  Cycle until_ = kNever;
  Cycle attention_ = 0;  // from this time on, each instruction goes through attend()
  Cycle instruction_cycles_ = 1;
  unsigned code_line_shift_ = 0;
  bool stopped_ = false;
  std::exception_ptr failure_;

  // Of the current instruction.
  Cycle cost_ = 0;
  bool must_retry_ = false;
  bool polls_ = false;
  bool bypasses_l2_ = false;
  std::string_view mnemonic_;
  std::optional<ScalarStatus> wait_after_;
  uint8_t staged_store_bytes_ = 0;
};

// What `core_info` gives on the running core.
uint64_t core_fact(const ScalarUnit& unit, uint64_t fact);

}  // namespace kiln::emu
