#include "tools/report/result.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "emu/machine/machine.h"
#include "isa/support/text.h"

namespace kiln {
KILN_NAMES(report::Status, "ok", "findings", "mismatch", "fault", "deadlock", "limit")
}

namespace kiln::report {
namespace {

Status status_of(emu::Stop stop, const Findings& findings) {
  switch (stop) {
    case emu::Stop::finished:
      return findings.count(emu::Severity::error) > 0 ? Status::findings : Status::ok;
    case emu::Stop::fault:
      return Status::fault;
    case emu::Stop::deadlock:
      return Status::deadlock;
    default:
      return Status::limit;
  }
}

double average_busy_us(const emu::Machine& machine, Pipe pipe) {
  emu::Cycle busy = 0;
  unsigned cores = 0;
  for (emu::CoreId core = 0; core < machine.core_count(); ++core) {
    if (!machine.core_was_used(core) || !machine.chip().has_pipe(emu::kind_of(core), pipe))
      continue;
    busy += machine.busy_cycles(core, pipe);
    ++cores;
  }
  return cores == 0 ? 0 : machine.chip().microseconds(busy) / cores;
}

std::string format_element(const GoldenCheck& check, const tensor::Comparison::Element& element) {
  const auto number = [&](double value) {
    return is_float(check.spec.type) ? fmt::format("{}", static_cast<float>(value))
                                     : fmt::format("{:.0f}", value);
  };
  return fmt::format("{} is {}, expected {} (off by {:.3g})",
                     tensor::format_index(check.spec.shape, element.index), number(element.got),
                     number(element.golden), element.error);
}

std::string format_mismatch(const GoldenCheck& check) {
  const tensor::Comparison& found = check.comparison;
  std::string text = fmt::format(
      "error: mismatch: {} (argument {}, {}): {} of {} differ from the golden (rtol {:g}, atol "
      "{:g})\n",
      check.buffer, check.argument, check.spec.describe(), found.wrong,
      counted(found.compared, "element"), found.tolerance.rtol, found.tolerance.atol);
  text += fmt::format("  error: max {:.3g}, mean {:.3g}, max relative {:.3g}\n", found.max_error,
                      found.mean_error, found.max_relative_error);
  const char* label = "worst:";
  for (const auto& element : found.worst) {
    text += fmt::format("  {:6} {}\n", std::exchange(label, ""), format_element(check, element));
  }
  text += fmt::format("  first: {}\n", format_element(check, found.first));
  if (!check.writer) return text + "  the kernel never wrote that element\n";
  text += fmt::format("  last written at {} by {} {}, cycle {}\n", check.writer->place(),
                      check.writer->core, check.writer->pipe, check.written_at);
  if (!check.writer->excerpt.empty()) text += fmt::format("    {}\n", trim(check.writer->excerpt));
  return text;
}

}  // namespace

bool Result::mismatched() const {
  return !failed_checks.empty() || std::ranges::any_of(goldens, [](const GoldenCheck& check) {
    return check.comparison.wrong > 0;
  });
}

size_t Result::schedules() const {
  size_t count = 0;
  for (const Outcome& outcome : outcomes) count += outcome.seeds.size();
  return count;
}

size_t Result::distinct_outputs() const {
  std::set<uint64_t> digests;
  for (const Outcome& outcome : outcomes) {
    if (outcome.status <= Status::mismatch) digests.insert(outcome.digest);
  }
  return digests.size();
}

Result summarise(emu::Machine& machine, emu::Stop stop, const Policy& policy) {
  Result result;
  const bool ended_early = stop != emu::Stop::finished && stop != emu::Stop::paused;
  result.findings = FindingResolver(machine).collect(policy, ended_early);
  result.status = status_of(stop, result.findings);
  result.chip = machine.chip().name;
  result.seed = machine.options().seed;
  result.cycles = machine.now();
  result.time_us = machine.chip().microseconds(result.cycles);
  for (size_t pipe = 0; pipe < kPipeCount; ++pipe) {
    result.busy_us[pipe] = average_busy_us(machine, static_cast<Pipe>(pipe));
  }
  return result;
}

std::string format_mismatches(const Result& result) {
  std::string text;
  for (const GoldenCheck& check : result.goldens) {
    if (check.comparison.wrong > 0) text += format_mismatch(check);
  }
  for (const std::string& failure : result.failed_checks) text += failure + "\n";
  return text;
}

std::string format_summary(const Result& result) {
  std::string text;
  for (const GoldenCheck& check : result.goldens) {
    if (check.comparison.wrong > 0) continue;
    text += fmt::format("{} matches its golden: {}, max error {:.3g}\n", check.buffer,
                        counted(check.comparison.compared, "element"), check.comparison.max_error);
  }
  if (!result.outcomes.empty()) {
    text += fmt::format("explored {}: {}\n", counted(result.schedules(), "schedule"),
                        counted(result.distinct_outputs(), "distinct output"));
  }
  for (const Outcome& outcome : result.outcomes) {
    const std::string output =
        outcome.status <= Status::mismatch ? fmt::format(", output {:016x}", outcome.digest) : "";
    text += fmt::format("  {}: {}{}\n    replay: {}\n", counted(outcome.seeds.size(), "schedule"),
                        name_of(outcome.status), output, outcome.replay);
  }
  return text + fmt::format("{}: {} cycles, {:.3f} us on {}{}\n", name_of(result.status),
                            result.cycles, result.time_us, result.chip,
                            result.seed ? fmt::format(", seed {}", *result.seed) : "");
}

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace kiln::report
