#include <fmt/core.h>

#include "emu/issue/issue.h"
#include "isa/table/system.names.h"

namespace kiln::emu::behaviour {
namespace {

EventFlag flag_of(const Issue& issue) {
  const auto [from, to, id] = issue.operands(arg::from, arg::to, arg::id);
  return {static_cast<Pipe>(from), static_cast<Pipe>(to), static_cast<uint8_t>(id)};
}

// What the hardware does with steps out of turn is undefined. Here they are left out.
void report_out_of_turn(Issue& issue, uint64_t id, Pipe holder) {
  issue.report(FindingKind::flag, Severity::error,
               fmt::format("{} of mutex {}, which is {}", issue.mnemonic(), id,
                           holder == Pipe::all ? "not locked"
                                               : fmt::format("locked by {}", name_of(holder))),
               "lock and unlock in turn, and name the same pipe in both");
}

}  // namespace

void set_flag(Issue& issue) { issue.submit(SetFlag{flag_of(issue)}); }
void wait_flag(Issue& issue) { issue.submit(WaitFlag{flag_of(issue)}); }
void pipe_barrier(Issue& issue) {
  issue.submit_barrier(static_cast<Pipe>(issue.operand(arg::pipe)));
}

void cross_set(Issue& issue) {
  const auto [pipe, mode, id] = issue.operands(arg::pipe, arg::mode, arg::id);
  issue.submit_cross_set(static_cast<Pipe>(pipe), mode, id);
}

void cross_wait(Issue& issue) {
  const auto [id, pipe, mode] = issue.operands(arg::id, arg::pipe, arg::mode);
  issue.submit_cross_wait(static_cast<Pipe>(pipe), mode, id);
}

void mutex_lock(Issue& issue) {
  const auto [pipe, id] = issue.operands(arg::pipe, arg::id);
  const Pipe holder = issue.mutex_holder(id);
  if (holder != Pipe::all) return report_out_of_turn(issue, id, holder);
  issue.submit_lock(static_cast<Pipe>(pipe), id);
}

void mutex_unlock(Issue& issue) {
  const auto [pipe, id] = issue.operands(arg::pipe, arg::id);
  const Pipe holder = issue.mutex_holder(id);
  if (holder != static_cast<Pipe>(pipe)) report_out_of_turn(issue, id, holder);
  if (holder != Pipe::all) issue.submit_unlock(id);
}

}  // namespace kiln::emu::behaviour
