// The loads and stores of a scalar unit that its Cpu cannot make alone.
#pragma once

#include "emu/issue/scalar_memory.h"
#include "emu/machine/cache_port.h"
#include "emu/machine/turn.h"

namespace kiln::emu {

class ScalarPort final : public ScalarMemory {
 public:
  explicit ScalarPort(Turn& turn) : turn_(turn) {}

  // False if it has to wait first. Throws Fault.
  bool load_or_store(const isa::a64::Instruction& instruction);
  // Stack, globals or constants. Throws Fault.
  [[nodiscard]] const std::byte* private_bytes(uint64_t address, uint64_t bytes) const;

  bool await_turn() override { return turn_.await_turn(); }
  bool prepare(Access& access) override;
  bool await_payloads() override;
  void transfer(const Access& access, std::span<std::byte> bytes, Route route) override;
  Cycle read_for_update(const Access& access, std::span<std::byte> bytes) override;
  const std::byte* inspect(Access access, std::string_view mnemonic) override;
  void clean_line(uint64_t address) override { turn_.cost = cache().clean(address); }
  void clean_cache() override { turn_.cost = cache().clean_all(); }
  void drop_cache() override { turn_.cost = cache().drop_all(); }
  void preload_line(uint64_t address) override { turn_.cost = cache().preload(address); }
  void fence() override;

 private:
  [[nodiscard]] CachePort cache() const { return {turn_.chip, turn_.origin(), turn_.core.time}; }
  [[nodiscard]] std::byte* local_bytes(uint64_t address, uint64_t bytes) const;
  [[nodiscard]] std::optional<Region> shared_region(uint64_t address, uint64_t bytes) const;
  [[nodiscard]] Cycle next_pipe_event() const {
    return turn_.chip.state.events.next_of_pipes(turn_.id);
  }

  bool access_memory(uint64_t address, std::span<std::byte> bytes, bool stores);
  Route move(const Access& access, std::span<std::byte> bytes, Route route);
  void tell(const Access& access, Route route);

  [[nodiscard]] bool may_lease(const Access& lines) const;
  [[nodiscard]] uint64_t quiet_bytes(const Access& lines, Route route) const;
  [[nodiscard]] Lease lease_on(uint64_t line, const Access& access) const;
  bool lease_ub_page(const Access& access);
  bool keep_quiet(uint64_t address, const Access& access, Route route);

  Turn& turn_;
};

}  // namespace kiln::emu
