// Runs the scalar code of one core at a time. A core runs ahead of the machine's clock until an
// instruction needs shared state; then it yields, and tries that instruction again in its turn.
#pragma once

#include <exception>

#include "emu/cpu/program.h"
#include "emu/issue/issuer.h"
#include "emu/issue/scalar_memory.h"
#include "emu/machine/cache_port.h"
#include "emu/machine/chip.h"

namespace kiln::emu {

class ScalarUnit final : private Issuer, private ScalarMemory {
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

 private:
  [[nodiscard]] const Task& task() const { return *context_.task; }
  [[nodiscard]] CachePort cache() const { return {chip_, origin(), core_->time}; }

  [[nodiscard]] Origin origin() const override { return chip_.scalar_origin(id_, core_->pc); }
  [[nodiscard]] Cycle time() const override { return core_->time; }
  void write_result(unsigned x_register, uint64_t value, const Region* loaded_from) override;
  uint64_t& special(size_t index) override { return core_->special[index]; }
  std::any& state_slot(std::type_index key) override;
  [[nodiscard]] const std::byte* private_bytes(uint64_t address, uint64_t bytes) const override;
  ScalarMemory& memory() override { return *this; }
  void place(const Origin& origin, std::string_view mnemonic, Payload& payload) override;
  void queue(Pipe pipe, Command::Body&& body) override;
  [[nodiscard]] Pipe mutex_holder(uint8_t id) const override { return core_->mutexes[id].holder; }
  void lock(Pipe pipe, uint8_t id) override;
  void unlock(uint8_t id) override;
  void spend(Cycle cost) override { cost_ = cost; }
  void set_free_of_charge(bool free) override;
  void retry() override { must_retry_ = true; }
  void poll_again() override { must_retry_ = polls_ = true; }
  void mark(const Marker& marker) override {
    chip_.tell(&Observer::on_marker, marker, core_->time);
  }
  void print(std::string_view text) override { chip_.tell(&Observer::on_print, origin(), text); }
  void announce_special_write(uint8_t index) override {
    chip_.tell(&Observer::on_special_write, origin(), index);
  }
  void report(Finding finding) override { chip_.report(std::move(finding)); }

  bool await_turn() override;
  bool prepare(Access& access) override;
  bool await_payloads() override;
  void transfer(const Access& access, std::span<std::byte> bytes, Route route) override;
  Cycle read_for_update(const Access& access, std::span<std::byte> bytes) override {
    return cache().direct(access.region.base, bytes, false);
  }
  const std::byte* inspect(Access access, std::string_view mnemonic) override;
  void clean_line(uint64_t address) override { spend(cache().clean(address)); }
  void clean_cache() override { spend(cache().clean_all()); }
  void preload_line(uint64_t address) override { spend(cache().preload(address)); }
  void fence() override;

  // Timing-only: whether the bytes of a register or an access are not the real ones.
  void note_result(unsigned x_register, const Region* loaded_from);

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

}  // namespace kiln::emu
