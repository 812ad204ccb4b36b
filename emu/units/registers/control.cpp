// Opening and closing vector functions, and their loops.
#include <fmt/core.h>

#include <algorithm>

#include "emu/cpu/program.h"
#include "emu/issue/resolution.h"
#include "emu/memory/storage.h"
#include "emu/units/registers/catalogue.h"
#include "emu/units/registers/footprint.h"
#include "emu/units/registers/schedule.h"
#include "isa/table/registers.names.h"

namespace kiln::emu::registers {
namespace {

using AnalysisPtr = std::shared_ptr<const Analysis>;

constexpr size_t kMaxLoopDepth = 4;

Buffers buffers_in(const Memories& memories, std::span<const BlockMask> writable = {}) {
  return {memories.at(Space::ub, 0), memories.at(Space::status, 0), writable};
}

// An action may see other data than the trace did, and must still keep to the footprint.
Payload resolve(const AnalysisPtr& analysis, Resolution& start) {
  const Function& function = analysis->function;
  const auto copy_of = [&](Space space) {
    const std::span<std::byte> bytes = start.storage().on_chip(space, start.origin().core);
    return std::vector<std::byte>(bytes.begin(), bytes.end());
  };
  std::vector<std::byte> ub = copy_of(Space::ub);
  std::vector<std::byte> status = copy_of(Space::status);
  const Trace trace = trace_run(function, {ub.data(), status.data()});
  Footprint footprint = footprint_of(function, trace, start.origin());
  for (Finding& finding : footprint.findings) start.report(std::move(finding));
  return {.accesses = std::move(footprint.accesses),
          .work = schedule(function, trace, start.chip()),
          .action = [analysis, writable = std::move(footprint.written)](const Memories& memories) {
            execute(analysis->function, buffers_in(memories, writable));
          }};
}

AnalysisPtr analyse(Issue& issue, Catalogue& catalogue) {
  auto [function, findings] = translate(issue, true);
  auto analysis = std::make_shared<Analysis>(Analysis{std::move(function)});
  if (!analysis->function.data_dependent) {
    const Trace trace = trace_without_data(analysis->function);
    Footprint footprint = footprint_of(analysis->function, trace, issue.origin());
    findings.insert(findings.end(), footprint.findings.begin(), footprint.findings.end());
    analysis->accesses = std::move(footprint.accesses);
    analysis->work = schedule(analysis->function, trace, issue.chip());
    analysis->plan = make_plan(analysis->function, trace);
    analysis->function.ops = std::vector<MicroOp>();  // the plan has those that it needs
  }
  // Findings name their core and task, so each call has its own.
  if (findings.empty()) catalogue.keep(issue.state<Recording>().log, analysis);
  for (Finding& finding : findings) issue.report(std::move(finding));
  return analysis;
}

Payload payload_of(const AnalysisPtr& analysis) {
  if (analysis->function.data_dependent) {
    return {.resolver = [analysis](Resolution& start) { return resolve(analysis, start); }};
  }
  return {.accesses = analysis->accesses,
          .work = analysis->work,
          .action = [analysis](const Memories& memories) {
            run_plan(analysis->plan, analysis->function, buffers_in(memories));
          }};
}

}  // namespace

namespace row {

void vf_begin(Issue& issue) {
  if (!issue.chip().has_pipe(kind_of(issue.core()), Pipe::v)) {
    throw Fault(FindingKind::unsupported, "an AIC has no vector unit to run a vector function",
                "run this code on an AIV");
  }
  if (issue.state<Recording>().depth++ == 0) issue.set_scalar_free(true);
}

void vf_end(Issue& issue) {
  Recording& recording = recording_of(issue);
  if (--recording.depth > 0) return;
  auto& catalogue = issue.program().memo<Catalogue>();
  AnalysisPtr analysis = catalogue.find(recording.log);
  if (!analysis) analysis = analyse(issue, catalogue);
  if (!recording.loops.empty()) {
    throw Fault(FindingKind::illegal, "the vector function ends inside a hardware loop",
                "a hardware loop cannot be left early: run `vloop.next` until it gives 0");
  }
  recording.clear();
  issue.set_scalar_free(false);
  issue.submit(Pipe::v, payload_of(analysis));
}

void vf_passes(Issue& issue) {
  std::vector<Recording::Passes>& all = recording_of(issue).passes;
  const Origin origin = issue.origin();
  auto own = std::ranges::find_if(all, [&](const Recording::Passes& passes) {
    return passes.pc == origin.pc && passes.stack == origin.stack;
  });
  if (own == all.end()) own = all.insert(own, {origin.pc, origin.stack});
  issue.set_result(arg::count, own->count++);
}

void vloop(Issue& issue) {
  std::vector<uint64_t>& loops = recording_of(issue).loops;
  if (loops.size() == kMaxLoopDepth) {
    throw Fault(FindingKind::illegal,
                fmt::format("hardware loops nest only {} deep", kMaxLoopDepth),
                "merge two loops, or count the outer one in a scalar register");
  }
  loops.push_back(issue.operand(arg::count));
}

void vloop_next(Issue& issue) {
  std::vector<uint64_t>& loops = recording_of(issue).loops;
  if (loops.empty()) {
    throw Fault(FindingKind::illegal, "no hardware loop is open", "open one with `vloop`");
  }
  issue.set_result(arg::left, --loops.back());
  if (loops.back() == 0) loops.pop_back();
}

}  // namespace row
}  // namespace kiln::emu::registers
