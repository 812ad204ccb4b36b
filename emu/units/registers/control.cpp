// Opening and closing vector functions, their loops and their barriers.
#include <fmt/core.h>

#include "emu/issue/resolution.h"
#include "emu/memory/storage.h"
#include "emu/units/registers/footprint.h"
#include "emu/units/registers/recorder.h"
#include "emu/units/registers/schedule.h"

namespace kiln::emu {
namespace {

using namespace registers;
using FunctionPtr = std::shared_ptr<const Function>;

constexpr size_t kMaxLoopDepth = 4;

template <class Report>
Payload payload_of(const FunctionPtr& function, const Trace& trace, const Profile& chip,
                   Report report) {
  Footprint footprint = footprint_of(*function, trace);
  for (Finding& finding : footprint.findings) report(std::move(finding));
  // An action may see other data than the trace did, and must still keep to the footprint.
  if (!function->data_dependent) footprint.written = {};
  return {.accesses = std::move(footprint.accesses),
          .work = schedule(*function, trace, chip),
          .action = [function, writable = std::move(footprint.written)](const Memories& memories) {
            execute(*function,
                    {memories.at(Space::ub, 0), memories.at(Space::status, 0), writable});
          }};
}

Payload resolve(const FunctionPtr& function, Resolution& start) {
  const auto copy_of = [&](Space space) {
    const std::span<std::byte> bytes = start.storage().on_chip(space, start.origin().core);
    return std::vector<std::byte>(bytes.begin(), bytes.end());
  };
  std::vector<std::byte> ub = copy_of(Space::ub);
  std::vector<std::byte> status = copy_of(Space::status);
  return payload_of(function, trace_run(*function, {ub.data(), status.data()}), start.chip(),
                    [&](Finding finding) { start.report(std::move(finding)); });
}

void finish(Issue& issue, Recorder& recorder) {
  if (!recorder.recording().loops.empty()) {
    throw Fault(FindingKind::illegal, "the vector function ends inside a hardware loop",
                "a hardware loop cannot be left early: run `vloop.next` until it gives 0");
  }
  if (const Slot ar = recorder.slot(Bank::internal, kAr); recorder.state(ar).written) {
    recorder.add({.kind = Kind::store,
                  .free = true,
                  .a = ar,
                  .place = {.address = kArStatusOffset, .lanes = 8, .space = Space::status}});
  }
  for (const Recording::SlotState& state : recorder.recording().states) {
    if (!state.pending) continue;
    issue.report({.kind = FindingKind::lost_write,
                  .message = "the last bytes of this unaligned store are still in their register "
                             "when the vector function ends",
                  .fix = "add `vstore.flush`; in Ascend C, StoreUnAlignPost",
                  .sites = {{*state.pending}}});
  }
}

}  // namespace

namespace behaviour {

void vf_begin(Issue& issue) {
  if (!issue.chip().has_pipe(kind_of(issue.core()), Pipe::v)) {
    throw Fault(FindingKind::unsupported, "an AIC has no vector unit to run a vector function",
                "run this code on an AIV");
  }
  if (issue.state<Recording>().depth++ == 0) issue.set_scalar_free(true);
}

void vf_end(Issue& issue) {
  Recorder recorder(issue);
  Recording& recording = recorder.recording();
  if (--recording.depth > 0) return;
  finish(issue, recorder);
  recording.function.ub_bytes = issue.chip().size_of(Space::ub);
  recording.function.origin = issue.origin();
  const auto function = std::make_shared<const Function>(std::move(recording.function));
  recording = {};
  issue.set_scalar_free(false);
  if (function->data_dependent) {
    issue.submit(Pipe::v,
                 {.resolver = [function](Resolution& start) { return resolve(function, start); }});
  } else {
    issue.submit(Pipe::v, payload_of(function, trace_without_data(*function), issue.chip(),
                                     [&](Finding finding) { issue.report(std::move(finding)); }));
  }
}

void vf_barrier(Issue& issue) {
  // Scalar accesses happen while the function is recorded, so they are first already.
  constexpr std::array<uint8_t, 5> kOrders = {kStoreLoad, kLoadStore, kStoreStore,
                                              kStoreLoad | kLoadStore | kStoreStore, 0};
  Recorder recorder(issue);
  if (issue.operand(0) >= kOrders.size()) {
    throw Fault(FindingKind::unsupported,
                "Kiln does not implement a local memory barrier from vector to scalar accesses",
                "end the vector function here, and make the scalar access after a V to S flag");
  }
  recorder.add({.kind = Kind::barrier, .variant = kOrders[issue.operand(0)]});
}

void vloop(Issue& issue) {
  std::vector<uint64_t>& loops = Recorder(issue).recording().loops;
  if (loops.size() == kMaxLoopDepth) {
    throw Fault(FindingKind::illegal,
                fmt::format("hardware loops nest only {} deep", kMaxLoopDepth),
                "merge two loops, or count the outer one in a scalar register");
  }
  loops.push_back(issue.operand(0));
}

void vloop_next(Issue& issue) {
  std::vector<uint64_t>& loops = Recorder(issue).recording().loops;
  if (loops.empty()) {
    throw Fault(FindingKind::illegal, "no hardware loop is open", "open one with `vloop`");
  }
  issue.set_result(0, --loops.back());
  if (loops.back() == 0) loops.pop_back();
}

}  // namespace behaviour
}  // namespace kiln::emu
