// Opening and closing vector functions, their loops and their barriers.
#include <fmt/core.h>

#include <algorithm>

#include "emu/issue/resolution.h"
#include "emu/memory/storage.h"
#include "emu/units/registers/catalogue.h"
#include "emu/units/registers/footprint.h"
#include "emu/units/registers/schedule.h"
#include "emu/units/registers/translator.h"

namespace kiln::emu {
namespace {

using namespace registers;
using FunctionPtr = std::shared_ptr<const Function>;

constexpr size_t kMaxLoopDepth = 4;

// An action may see other data than the trace did, and must still keep to the footprint.
Payload resolve(const FunctionPtr& function, Resolution& start) {
  const auto copy_of = [&](Space space) {
    const std::span<std::byte> bytes = start.storage().on_chip(space, start.origin().core);
    return std::vector<std::byte>(bytes.begin(), bytes.end());
  };
  std::vector<std::byte> ub = copy_of(Space::ub);
  std::vector<std::byte> status = copy_of(Space::status);
  const Trace trace = trace_run(*function, {ub.data(), status.data()});
  Footprint footprint = footprint_of(*function, trace);
  for (Finding& finding : footprint.findings) start.report(std::move(finding));
  return {.accesses = std::move(footprint.accesses),
          .work = schedule(*function, trace, start.chip()),
          .action = [function, writable = std::move(footprint.written)](const Memories& memories) {
            execute(*function,
                    {memories.at(Space::ub, 0), memories.at(Space::status, 0), writable});
          }};
}

std::shared_ptr<const Analysis> analyse(Issue& issue, const Function& function) {
  std::shared_ptr<Catalogue>& kept = issue.state<Recording>().catalogue;
  if (!kept) kept = std::make_shared<Catalogue>();
  Catalogue& catalogue = *kept;
  if (auto known = catalogue.find(function)) return known;
  const Trace trace = trace_without_data(function);
  Footprint footprint = footprint_of(function, trace);
  auto analysis = std::make_shared<const Analysis>(Analysis{function, std::move(footprint.accesses),
                                                            schedule(function, trace, issue.chip()),
                                                            make_plan(function, trace)});
  // Findings name their core and task, so each call has its own.
  if (footprint.findings.empty()) catalogue.keep(analysis);
  for (Finding& finding : footprint.findings) issue.report(std::move(finding));
  return analysis;
}

Payload payload_of(Issue& issue, const Function& function) {
  if (function.data_dependent) {
    return {.resolver = [kept = std::make_shared<const Function>(function)](Resolution& start) {
      return resolve(kept, start);
    }};
  }
  const std::shared_ptr<const Analysis> analysis = analyse(issue, function);
  return {.accesses = analysis->accesses,
          .work = analysis->work,
          .action = [analysis](const Memories& memories) {
            run_plan(analysis->plan, analysis->function,
                     {memories.at(Space::ub, 0), memories.at(Space::status, 0)});
          }};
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
  issue.set_scalar_free(false);
  Payload payload = payload_of(issue, recording.function);
  issue.state<Recording>().clear();
  issue.submit(Pipe::v, std::move(payload));
}

void vf_passes(Issue& issue) {
  std::vector<Recording::Passes>& all = Recorder(issue).recording().passes;
  const Origin origin = issue.origin();
  auto own = std::ranges::find_if(all, [&](const Recording::Passes& passes) {
    return passes.pc == origin.pc && passes.stack == origin.stack;
  });
  if (own == all.end()) own = all.insert(own, {origin.pc, origin.stack});
  issue.set_result(arg::count, own->count++);
}

void vf_barrier(Issue& issue) {
  // Scalar accesses happen while the function is recorded, so they are first already.
  constexpr std::array<uint8_t, 5> kOrders = {kStoreLoad, kLoadStore, kStoreStore,
                                              kStoreLoad | kLoadStore | kStoreStore, 0};
  Recorder recorder(issue);
  if (issue.operand(arg::order) >= kOrders.size()) {
    throw Fault(FindingKind::unsupported,
                "Kiln does not implement a local memory barrier from vector to scalar accesses",
                "end the vector function here, and make the scalar access after a V to S flag");
  }
  recorder.add({.kind = Kind::barrier, .variant = kOrders[issue.operand(arg::order)]});
}

void vloop(Issue& issue) {
  std::vector<uint64_t>& loops = Recorder(issue).recording().loops;
  if (loops.size() == kMaxLoopDepth) {
    throw Fault(FindingKind::illegal,
                fmt::format("hardware loops nest only {} deep", kMaxLoopDepth),
                "merge two loops, or count the outer one in a scalar register");
  }
  loops.push_back(issue.operand(arg::count));
}

void vloop_next(Issue& issue) {
  std::vector<uint64_t>& loops = Recorder(issue).recording().loops;
  if (loops.empty()) {
    throw Fault(FindingKind::illegal, "no hardware loop is open", "open one with `vloop`");
  }
  issue.set_result(arg::left, --loops.back());
  if (loops.back() == 0) loops.pop_back();
}

}  // namespace behaviour
}  // namespace kiln::emu
