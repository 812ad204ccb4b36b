// One run of handlers (cpu.cpp). Starting it is inline, as an NPU instruction ends one every few
// words.
#pragma once

#include <algorithm>

#include "emu/cpu/cpu.h"

namespace kiln::emu::cpu {

// In instructions. It bounds the host's stack where calls stay calls.
inline constexpr uint64_t kLongestChain = 2048;

// Each count of a chain starts as far below this as its budget allows.
inline constexpr uint64_t kSpent = uint64_t{1} << 31;

constexpr Tally tally_of(uint64_t cycles, uint64_t instructions) {
  return cycles << 32 | instructions;
}
constexpr bool is_spent(Tally tally) { return (tally & tally_of(kSpent, kSpent)) != 0; }

// What the handlers of one chain share. A *stretch* is the part of it between two jumps.
struct Chain {
  const Handler* end;    // no stretch gets this far
  uint64_t pc_offset;    // see pc_of()
  uint64_t jumps_begin;  // a jump to outside these bytes ends the chain
  uint64_t jumps_bytes;
  uint64_t zero_time;  // the time, less the cycles in the tally

  const Handler* stretch;
  const Handler* last_jump = nullptr;

  // How it ended: before an instruction or else by a jump to `target`.
  Tally tally = 0;
  const Handler* stop = nullptr;
  uint64_t target = 0;

  static uint64_t position_of(const Handler* at) {
    return reinterpret_cast<uintptr_t>(at) / (sizeof(Handler) / 4);
  }
  [[nodiscard]] uint64_t pc_of(const Handler* at) const { return position_of(at) + pc_offset; }
};

// As Cpu::run, for at most kLongestChain instructions, and without counting them. `now` is the time
// for leases. Unless `jumps`, it ends at the first jump.
[[gnu::always_inline]] inline Cpu::Progress run_chain(const Cpu& cpu, RegisterFile& registers,
                                                      uint64_t pc, const Cpu::Limits& limits,
                                                      uint64_t now = 0, bool jumps = true) {
  const Code& code = *cpu.code;
  const uint64_t begin = std::max(limits.begin, code.base), end = std::min(limits.end, code.end());
  if (pc < begin || pc >= end || pc % 4 != 0 || limits.instructions == 0 || limits.cycles == 0) {
    return {.pc = pc};
  }
  const size_t word = (pc - code.base) / 4;
  const Handler* const first = &code.handlers[word];
  const Tally start = tally_of(kSpent - std::min(limits.cycles, kSpent),
                               kSpent - std::min(limits.instructions, kLongestChain));
  Chain chain{.end = first + (end - pc) / 4,
              .pc_offset = pc - Chain::position_of(first),
              .jumps_begin = begin,
              .jumps_bytes = jumps ? end - begin : 0,
              .zero_time = now - (start >> 32),
              .stretch = first};
  first->function(cpu, chain, registers, &code.instructions[word], first, start);
  const bool jumped = chain.stop == nullptr || chain.stop == chain.stretch;
  return {.pc = chain.stop == nullptr ? chain.target : chain.pc_of(chain.stop),
          .last_pc = jumped ? chain.pc_of(chain.last_jump) : chain.pc_of(chain.stop) - 4,
          .instructions = static_cast<uint32_t>(chain.tally - start),
          .cycles = (chain.tally - start) >> 32};
}

}  // namespace kiln::emu::cpu
