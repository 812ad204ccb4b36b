// The Cpu as SIMT threads have it: with one stack, on which they take turns, and read-only copies
// of the core's globals and of the call's arguments.
#pragma once

#include <memory>

#include "emu/cpu/program.h"
#include "emu/units/simt/call.h"

namespace kiln::emu::simt {

// Apart from the scalar unit's stack, which threads cannot reach.
inline constexpr memory_map::Window kThreadStack{0x0a00'0000, 64 * 1024};
inline constexpr memory_map::Window kArgumentBlock{0x0b00'0000, 4096};

class ThreadCpu {
 public:
  // The registers and the used stack of a thread that is not running.
  struct Context {
    RegisterFile registers;
    std::vector<std::byte> stack;
  };

  ThreadCpu(const Program& program, const Call& call, RunCounts& counts, SharedPort& shared,
            NpuPort& npu);

  // Goes on with a thread; with no context, starts one that returns to memory_map::kExit.
  void bring_in(Context* context);
  void put_away(std::unique_ptr<Context>& context);

  Cpu::Progress run(uint64_t pc, uint64_t instructions) {
    return cpu_.run(*registers_, pc, {0, UINT64_MAX, instructions});
  }
  [[nodiscard]] RegisterFile& registers() const { return *registers_; }
  // Its stack, arguments, constants or globals. Throws Fault.
  [[nodiscard]] const std::byte* private_bytes(uint64_t address, uint64_t bytes) const;

 private:
  std::vector<std::byte> stack_;
  Cpu cpu_;
  RegisterFile initial_;
  RegisterFile fresh_;  // of a thread in its first turn, which is the only one for most
  RegisterFile* registers_ = &fresh_;
};

// For a load or store that is in none of the memories that threads have.
Fault out_of_reach(uint64_t address, bool stores);

}  // namespace kiln::emu::simt
