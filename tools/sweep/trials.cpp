#include "tools/sweep/trials.h"

#include <fmt/core.h>

#include "isa/support/parse_whole.h"
#include "isa/support/text.h"
#include "tools/cases/case_plan.h"
#include "tools/op/errors.h"
#include "tools/run/explore.h"
#include "tools/run/session.h"

namespace kiln::sweep {
namespace {

std::string kind_and_place(const report::ResolvedFinding& finding) {
  const std::string kind(name_of(finding.kind));
  if (finding.sites.empty() || finding.sites[0].file.empty()) return kind;
  return fmt::format("{} at {}:{}", kind, finding.sites[0].file, finding.sites[0].line);
}

std::string fault_of(const report::Result& result) {
  for (const report::ResolvedFinding& finding : result.findings.shown) {
    if (finding.severity == emu::Severity::error) return kind_and_place(finding);
  }
  return std::string(name_of(result.status));
}

// The start of its line with "error:", which is the place if it has one.
std::string fault_of(const op::Defect& defect) {
  constexpr size_t kTellingBytes = 40;
  const std::string_view text = defect.what();
  const size_t error = text.rfind("error: ");
  if (error == text.npos) return std::string(text.substr(0, kTellingBytes));
  const size_t start = text.rfind('\n', error) + 1;
  return std::string(text.substr(start, error - start));
}

}  // namespace

Trials::Trials(run::RunOptions options, std::vector<Dimension> dimensions)
    : options_(std::move(options)), dimensions_(std::move(dimensions)) {}

run::RunOptions Trials::options_at(const Point& point) const {
  run::RunOptions options = options_;
  for (size_t i = 0; i < point.size(); ++i)
    options.params.push_back(fmt::format("{}={}", dimensions_[i].name, point[i]));
  return options;
}

std::string Trials::name_of(const Point& point) const {
  std::string name;
  for (size_t i = 0; i < point.size(); ++i)
    name += fmt::format("{}{}={}", i > 0 ? " " : "", dimensions_[i].name, point[i]);
  return name;
}

std::string Trials::command_for(const Point& point) const {
  return host::command_for("op", options_at(point));
}

Trial Trials::run(const Point& point) {
  const run::RunOptions options = options_at(point);
  run::Plan plan = cases::make_plan_with(options, operators_);
  Trial trial;
  if (!plan.preamble.empty()) trial.key = operators_.tiling().key;
  known_keys_.insert(operators_.tiling().known_keys.begin(), operators_.tiling().known_keys.end());
  for (const op::TilingField& field : operators_.tiling().fields) {
    if (const auto value = parse_whole<uint64_t>(field.value)) trial.tiling_values.insert(*value);
  }
  const run::Exploration exploration = run::explore(plan, options);
  run::Session session(plan);
  const cases::CoverageCounter counter(session.machine());
  report::Result result = session.finish(session.run());
  exploration.merge_into(result);
  coverage_.add(counter.coverage());
  for (const report::ResolvedFinding& finding : result.findings.shown) {
    if (finding.severity == emu::Severity::warning) trial.warnings.insert(kind_and_place(finding));
  }
  trial.exit_status = result.exit_status();
  if (trial.exit_status == 0) return trial;
  trial.outcome = Trial::Outcome::failed;
  trial.fault = fault_of(result);
  trial.text = plan.preamble + report::format_findings(result.findings, false) +
               report::format_mismatches(result);
  return trial;
}

const Trial& Trials::at(const Point& point) {
  if (const auto found = trials_.find(point); found != trials_.end()) return found->second;
  Trial trial;
  try {
    trial = run(point);
  } catch (const op::Refusal& refusal) {
    trial = {.outcome = Trial::Outcome::refused, .text = refusal.what()};
  } catch (const op::Defect& defect) {
    trial = {.outcome = Trial::Outcome::failed,
             .fault = fault_of(defect),
             .text = std::string(defect.what()) + "\n",
             .exit_status = 1};
  } catch (const InputError& error) {
    if (trials_.empty()) throw;
    throw InputError(
        fmt::format("{}\nnote: the sweep had come to {}", trim(error.what()), name_of(point)));
  }
  return trials_[point] = trial;
}

}  // namespace kiln::sweep
