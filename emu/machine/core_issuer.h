// Reads the operands of a core's NPU instructions, calls their behaviours, and does what those ask.
#pragma once

#include "emu/issue/issuer.h"
#include "emu/machine/scalar_port.h"

namespace kiln::emu {

namespace registers {
struct Recording;
}

class CoreIssuer final : private Issuer, public NpuPort {
 public:
  CoreIssuer(Turn& turn, ScalarPort& port);

  // False if the instruction must be run again. Throws Fault.
  bool issue(const NpuSite& site);
  // Within a vector function: takes the instructions that only join its log.
  Ran run_npu(uint64_t pc, Cycle now) override;
  // A load or store of UB within a vector function. False if it has to wait first. Throws Fault.
  bool access_in_function(const isa::a64::Instruction& instruction, uint64_t address);

 private:
  uint64_t operand_value(const NpuSite& site, const VariableOperand& operand);
  void read_operands(const NpuSite& site, uint64_t* values);
  [[nodiscard]] bool is_private(const Command::Body& body) const;
  // Only within a vector function.
  registers::Recording& recording();

  [[nodiscard]] Origin origin() const override { return turn_.origin(); }
  [[nodiscard]] Cycle time() const override { return turn_.core.time; }
  void write_result(unsigned x_register, uint64_t value, const Region* loaded_from) override;
  uint64_t& special(size_t index) override { return turn_.core.special[index]; }
  std::any& state_slot(std::type_index key) override;
  [[nodiscard]] const std::byte* private_bytes(uint64_t address, uint64_t bytes) const override {
    return port_.private_bytes(address, bytes);
  }
  ScalarMemory& memory() override { return port_; }

  void place(const Origin& origin, std::string_view mnemonic, Payload& payload) override;
  void queue(Pipe pipe, Command::Body&& body) override;
  [[nodiscard]] Pipe mutex_holder(uint8_t id) const override {
    return turn_.core.mutexes[id].holder;
  }
  void lock(Pipe pipe, uint8_t id) override;
  void unlock(uint8_t id) override;

  void spend(Cycle cycles) override { turn_.cost = cycles; }
  void set_free_of_charge(bool free) override;
  void retry() override { turn_.must_retry = true; }
  void poll_again() override { turn_.must_retry = turn_.polls = true; }

  void mark(const Marker& marker) override;
  void print(std::string_view text) override {
    turn_.chip.tell(&Observer::on_print, origin(), text);
  }
  void announce_special_write(uint8_t index) override {
    turn_.chip.tell(&Observer::on_special_write, origin(), index);
  }
  void report(Finding finding) override { turn_.chip.report(std::move(finding)); }

  Turn& turn_;
  ScalarPort& port_;
  registers::Recording* recording_ = nullptr;
  // Of the current instruction.
  std::string_view mnemonic_;
  bool bypasses_l2_ = false;
};

}  // namespace kiln::emu
