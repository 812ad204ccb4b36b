#pragma once

#include "emu/issue/resolution.h"
#include "emu/machine/chip.h"
#include "emu/timing/cost.h"

namespace kiln::emu {

// An image records a kernel of --enable-simt by the parameters that give the shape of its launch.
inline bool is_all_simt(const isa::Kernel& kernel) {
  constexpr size_t kLastOfShape = 4;
  const isa::Signature& parameters = kernel.signature;
  return parameters.size() > kLastOfShape && parameters.front().name == "threads_x" &&
         parameters[kLastOfShape].name == "grid_y";
}

// The machine, as the resolver of one command sees it.
class CommandStart final : public Resolution {
 public:
  CommandStart(Chip& chip, const Origin& origin) : chip_(chip), origin_(origin) {}

  [[nodiscard]] const Origin& origin() const override { return origin_; }
  [[nodiscard]] const Profile& chip() const override { return *chip_.profile; }
  [[nodiscard]] const Options& options() const override { return chip_.options; }
  [[nodiscard]] const Program& program() const override {
    return chip_.tasks.program(origin_.task);
  }
  [[nodiscard]] const Storage& storage() override {
    chip_.executor.catch_up();
    return chip_.storage;
  }
  void report(Finding finding) override { chip_.report(std::move(finding)); }
  [[nodiscard]] Cycle time_of(const ThreadWork& work, const Payload& payload) override {
    const Task& task = chip_.tasks[origin_.task];
    const bool sets_up = !is_all_simt(task.kernel) &&
                         chip_.state.memory_systems[task.launch.device].is_first_call_of_threads(
                             origin_.core, task.id);
    return (sets_up ? work.setup_cycles : 0) +
           cycles_of_threads(*chip_.profile, chip_.storage, chip_.state.memory_systems, work,
                             payload, origin_.core, chip_.state.now);
  }
  void print(std::string_view text) override { chip_.tell(&Observer::on_print, origin_, text); }
  [[nodiscard]] bool is_traced() const override { return chip_.tracers[origin_.core] != 0; }
  void announce_thread_instruction(uint64_t pc, uint64_t times) override {
    Origin origin = origin_;
    origin.pc = pc;
    chip_.tell(&Observer::on_thread_instruction, origin, times);
  }

 private:
  [[nodiscard]] const std::any* state_slot(CoreId core, std::type_index key) const override {
    for (const auto& [type, state] : chip_.state.cores[core].families) {
      if (type == key) return &state;
    }
    return nullptr;
  }

  Chip& chip_;
  const Origin& origin_;
};

}  // namespace kiln::emu
