// Runs A64 code, for a scalar unit or for a SIMT thread, as far as it can by itself. It stops
// before whatever needs its owner and that no port takes: an NPU instruction, a fence, memory that
// others can see and that it has no lease on, or a word that is no instruction. It keeps no state
// but the registers that it is given.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "emu/cpu/register_file.h"
#include "isa/a64/instruction.h"

// A handler never returns to the one before it, so it need keep no registers for its caller.
#if defined(__x86_64__) && __has_cpp_attribute(clang::preserve_none)
#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)
#define KILN_HANDLER __attribute__((preserve_none))
#endif
#endif
#ifndef KILN_HANDLER
#define KILN_HANDLER
#endif

namespace kiln::emu {

struct Cpu;
struct Loan;

namespace cpu {
struct Chain;

// Two counts that one addition moves: cycles in the high half, and instructions in the low.
using Tally = uint64_t;

// Runs an instruction and those after it; see cpu.cpp.
struct Handler {
  using Function = void KILN_HANDLER(const Cpu&, Chain&, RegisterFile&,
                                     const isa::a64::Instruction*, const Handler*, Tally);
  Function* function;
  Tally cost;
};
}  // namespace cpu

// Of one instruction that the Cpu runs, leased or not.
inline constexpr uint64_t kMostCyclesEach = uint64_t{1} << 30;

// Decoded once, and shared by every core and thread.
struct Code {
  Code() = default;
  // An instruction for each word up to the last that is one; illegal for the others.
  Code(uint64_t base, std::span<const uint32_t> words,
       std::span<const isa::a64::Instruction> instructions);

  [[nodiscard]] uint64_t end() const { return base + 4 * instructions.size(); }
  // What the scalar unit takes for each instruction. Until this is called, a cycle.
  void set_cycles(std::span<const uint32_t> by_instruction);
  [[nodiscard]] uint32_t cycles_of(size_t word) const {
    return static_cast<uint32_t>(handlers[word].cost >> 32);
  }

  uint64_t base = 0;
  std::span<const uint32_t> words;
  std::span<const isa::a64::Instruction> instructions;
  std::vector<cpu::Handler> handlers;  // by instruction
  // The interpreter keeps no floating-point exception flags, so such code has Unicorn compute.
  bool reads_fpsr = false;
};

// Memory that belongs to one Cpu.
template <class Byte>
struct PrivateMemory {
  uint64_t base = 0;
  std::span<Byte> bytes = {};

  [[nodiscard]] bool holds(uint64_t address, uint64_t count) const {
    const uint64_t offset = address - base;
    return offset < bytes.size() && count <= bytes.size() - offset;
  }
  [[nodiscard]] Byte* at(uint64_t address) const { return &bytes[address - base]; }
  [[nodiscard]] Byte* find(uint64_t address, uint64_t count) const {
    return holds(address, count) ? at(address) : nullptr;
  }
};

// How often each instruction has run.
struct RunCounts {
  std::vector<uint32_t> by_word;
  std::vector<uint32_t> words;  // those whose count is not 0

  void add(size_t word, uint32_t times = 1) {
    if (by_word[word] == 0) words.push_back(static_cast<uint32_t>(word));
    by_word[word] += times;
  }
};

// Through these, the owner of a Cpu does its part without stopping it. They may throw.

// Makes the loads and stores that are in none of the Cpu's memories, if they need never wait.
class SharedPort {
 public:
  virtual ~SharedPort() = default;
  // Of `access.bytes` bytes.
  virtual void load(const isa::a64::Instruction& access, uint64_t pc, uint64_t address,
                    std::byte* to) = 0;
  virtual void store(const isa::a64::Instruction& access, uint64_t pc, uint64_t address,
                     const std::byte* from) = 0;
};

class NpuPort {
 public:
  struct Ran {
    uint32_t bytes = 0;  // of the instruction; 0 for the Cpu to stop before it
    bool goes_on = true;
  };

  virtual ~NpuPort() = default;
  // For a word that is no A64 instruction. `now` is the time, if the Cpu was told it.
  virtual Ran run_npu(uint64_t pc, uint64_t now) = 0;
};

class CallPort {
 public:
  virtual ~CallPort() = default;
  // False for the Cpu to stop before the call.
  virtual bool enter_call(uint64_t return_address) = 0;
  virtual void leave_call() = 0;
};

struct Cpu {
  // It runs only instructions from `begin` up to `end`, at most so many, and none that would start
  // after so many cycles.
  struct Limits {
    uint64_t begin = 0;
    uint64_t end = 0;
    uint64_t instructions = UINT64_MAX;
    uint64_t cycles = UINT64_MAX;
  };
  struct Progress {
    uint64_t pc = 0;       // of the next instruction
    uint64_t last_pc = 0;  // if any ran
    uint64_t instructions = 0;
    uint64_t cycles = 0;  // on a scalar unit
  };

  const Code* code = nullptr;
  std::array<PrivateMemory<std::byte>, 2> writable = {};
  std::array<PrivateMemory<const std::byte>, 3> read_only = {};
  uint64_t* fingerprint = nullptr;  // if set, stores keep it up to date; see fingerprint.h
  RunCounts* counts = nullptr;
  Loan* loan = nullptr;  // see leases.h
  SharedPort* shared = nullptr;
  NpuPort* npu = nullptr;
  CallPort* calls = nullptr;

  Progress run(RegisterFile& registers, uint64_t pc, const Limits& limits) const;

  [[nodiscard, gnu::always_inline]] std::byte* find_writable(uint64_t address,
                                                             uint64_t bytes) const {
    std::byte* found = writable[0].find(address, bytes);
    return found != nullptr ? found : writable[1].find(address, bytes);
  }
  [[nodiscard, gnu::always_inline]] const std::byte* find_readable(uint64_t address,
                                                                   uint64_t bytes) const {
    const std::byte* found = find_writable(address, bytes);
    return found != nullptr ? found : find_read_only(address, bytes);
  }
  [[nodiscard, gnu::always_inline]] const std::byte* find_read_only(uint64_t address,
                                                                    uint64_t bytes) const {
    for (const PrivateMemory<const std::byte>& memory : read_only) {
      if (const std::byte* found = memory.find(address, bytes)) return found;
    }
    return nullptr;
  }
};

}  // namespace kiln::emu
