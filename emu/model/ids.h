#pragma once

#include <cstdint>
#include <string>

#include "isa/types/types.h"

namespace kiln::emu {

using Cycle = uint64_t;
inline constexpr Cycle kNever = UINT64_MAX;

// Cores are numbered across devices, three to an AI Core: its AIC, then its two AIVs.
using CoreId = uint16_t;
inline constexpr CoreId kNoCore = UINT16_MAX;
inline constexpr unsigned kCoresPerCluster = 3;

constexpr CoreKind kind_of(CoreId core) {
  return core % kCoresPerCluster == 0 ? CoreKind::aic : CoreKind::aiv;
}
constexpr CoreId aic_of(CoreId core) { return static_cast<CoreId>(core - core % kCoresPerCluster); }
constexpr CoreId aiv_of(CoreId core, unsigned which) {
  return static_cast<CoreId>(aic_of(core) + 1 + which);
}

// Launches are numbered from 0 in the order that they were made.
using TaskId = uint32_t;

// A chain of return addresses; see Machine::call_stack. 0 is the kernel's own frame.
using StackId = uint32_t;

// The instruction behind a command or an access. The host has core kNoCore.
struct Origin {
  uint64_t pc = 0;
  TaskId task = 0;
  StackId stack = 0;
  CoreId core = kNoCore;
  Pipe pipe = Pipe::s;

  bool operator==(const Origin&) const = default;
};

}  // namespace kiln::emu
