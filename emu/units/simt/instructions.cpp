// What the scalar unit does with the SIMT instructions. Threads run theirs in thread_block.cpp.
#include <fmt/core.h>

#include "emu/cpu/program.h"
#include "emu/issue/issue.h"
#include "emu/issue/resolution.h"
#include "emu/units/simt/call.h"
#include "isa/support/arithmetic.h"
#include "isa/table/simt.names.h"

namespace kiln::emu {
namespace {

void check_call(const simt::Call& call, const Program& program) {
  if (call.entry % 4 != 0 || program.slot(call.entry).kind == Slot::Kind::data) {
    throw Fault(FindingKind::illegal, fmt::format("{:#x} is not the address of code", call.entry),
                "pass the thread function's label, or its address in a register");
  }
  const auto [x, y, z] = call.size;
  if (x * y * z > simt::kMaxThreads) {
    throw Fault(FindingKind::illegal,
                fmt::format("{} x {} x {} threads are more than {}", x, y, z, simt::kMaxThreads),
                "start fewer threads, and let each loop");
  }
}

void submit(Issue& issue, simt::Call call) {
  const Program& program = issue.program();
  check_call(call, program);
  if (call.threads() == 0) return;
  call.globals.resize(program.globals_bytes());
  if (!call.globals.empty()) {
    issue.read_local(memory_map::kGlobals.base, call.globals.data(), call.globals.size());
  }
  // A compiler may load a little past the end of a structure.
  for (auto* bytes : {&call.globals, &call.block}) bytes->resize(round_up(bytes->size(), 64));
  call.image_gm = issue.gm_address(memory_map::kImageGm.base);
  const auto last_fact = static_cast<uint64_t>(isa::find_op("core_info")->operands[1].max);
  for (uint64_t fact = 0; fact <= last_fact; ++fact) call.facts.push_back(issue.core_fact(fact));
  issue.submit(Pipe::v,
               {.resolver = [call = std::make_shared<const simt::Call>(std::move(call))](
                                Resolution& start) { return simt::run_threads(*call, start); }});
}

[[noreturn]] void refuse_outside_threads(const Issue& issue) {
  throw Fault(FindingKind::illegal, fmt::format("{} runs only in a SIMT thread", issue.mnemonic()),
              "start the function with `simt.call`; in C++, with asc_vf_call and a dim3");
}

}  // namespace

namespace behaviour {

void simt_call(Issue& issue) {
  simt::Call call{.entry = issue.operand(arg::function),
                  .size = {issue.operand(arg::threads), 1, 1}};
  for (size_t i = 0; i < call.registers.size(); ++i)
    call.registers[i] = issue.operand(arg::a.then(i));
  submit(issue, std::move(call));
}

void simt_call_block(Issue& issue) {
  const auto [entry, x, y, z, block, bytes] =
      issue.operands(arg::function, arg::x, arg::y, arg::z, arg::block, arg::bytes);
  simt::Call call{.entry = entry, .size = {x, y, z}, .block = std::vector<std::byte>(bytes)};
  if (bytes > 0) issue.read_local(block, call.block.data(), bytes);
  submit(issue, std::move(call));
}

void simt_id(Issue& issue) { refuse_outside_threads(issue); }
void simt_barrier(Issue& issue) { refuse_outside_threads(issue); }
void simt_fence(Issue& issue) { refuse_outside_threads(issue); }
void simt_atomic(Issue& issue) { refuse_outside_threads(issue); }
void simt_warp(Issue& issue) { refuse_outside_threads(issue); }

}  // namespace behaviour
}  // namespace kiln::emu
