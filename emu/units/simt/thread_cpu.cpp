#include "emu/units/simt/thread_cpu.h"

#include <fmt/core.h>

#include <algorithm>

namespace kiln::emu::simt {

ThreadCpu::ThreadCpu(const Program& program, const Call& call, RunCounts& counts,
                     SharedPort& shared, NpuPort& npu)
    : stack_(kThreadStack.bytes),
      cpu_{.code = &program.code(),
           .writable = {{{kThreadStack.base, stack_}}},
           .read_only = {{{kArgumentBlock.base, call.block},
                          program.constants(),
                          {memory_map::kGlobals.base, call.globals}}},
           .counts = &counts,
           .shared = &shared,
           .npu = &npu} {
  std::ranges::copy(call.registers, initial_.x.begin());
  if (!call.block.empty()) initial_.x[0] = kArgumentBlock.base;
  initial_.x[reg::kSp] = kThreadStack.end();
  initial_.x[reg::kLink] = memory_map::kExit;
}

const std::byte* ThreadCpu::private_bytes(uint64_t address, uint64_t bytes) const {
  if (const std::byte* on_stack = cpu_.writable[0].find(address, bytes)) return on_stack;
  for (const PrivateMemory<const std::byte>& memory : cpu_.read_only) {
    if (const std::byte* found = memory.find(address, bytes)) return found;
  }
  throw out_of_reach(address, false);
}

void ThreadCpu::bring_in(Context* context) {
  if (context == nullptr) {
    fresh_ = initial_;
    registers_ = &fresh_;
    return;
  }
  registers_ = &context->registers;
  std::ranges::copy_backward(context->stack, stack_.end());
}

void ThreadCpu::put_away(std::unique_ptr<Context>& context) {
  if (!context) context = std::make_unique<Context>(fresh_);
  const uint64_t sp = context->registers.x[reg::kSp];
  const uint64_t used = kThreadStack.contains(sp) ? kThreadStack.end() - sp : 0;
  context->stack.assign(stack_.end() - static_cast<ptrdiff_t>(used), stack_.end());
}

Fault out_of_reach(uint64_t address, bool stores) {
  if (kThreadStack.base - address <= memory_map::kMiB) {
    return {FindingKind::bounds,
            fmt::format("a thread overflowed its stack of {} bytes", kThreadStack.bytes),
            "keep large arrays in UB, and look for endless recursion"};
  }
  return {FindingKind::bounds,
          fmt::format("a thread {} address {:#x}, which it cannot reach",
                      stores ? "writes" : "uses", address),
          "threads can write UB, GM and their own stack, and read constants and globals; pass "
          "the caller's variables by value"};
}

}  // namespace kiln::emu::simt
