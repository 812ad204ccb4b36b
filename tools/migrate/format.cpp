#include <fmt/core.h>

#include <algorithm>

#include "tools/migrate/migration.h"
#include "tools/report/json.h"

namespace kiln::migrate {
namespace {

using report::counted;
using report::json_string;

std::string format_change(const Change& change) {
  const std::string place =
      change.at.line == 0 ? change.at.file : fmt::format("{}:{}", change.at.file, change.at.line);
  return fmt::format("{}: {}: {} [{}]\n{}", place, change.required ? "change" : "check",
                     change.message, change.topic,
                     change.remedy.empty() ? "" : fmt::format("    {}\n", change.remedy));
}

std::string format_output(const OutputDifference& output) {
  const tensor::Comparison& found = output.comparison;
  if (output.identical) return fmt::format("output '{}': identical\n", output.buffer);
  if (found.wrong == 0) {
    return fmt::format("output '{}': within tolerance; largest difference {:g}\n", output.buffer,
                       found.max_error);
  }
  return fmt::format(
      "output '{}': {} of {} elements differ; the first, {}, goes from {:g} to {:g}\n",
      output.buffer, found.wrong, found.compared, found.first.index, found.first.golden,
      found.first.got);
}

std::string format_run(const std::string& chip, const std::optional<report::Result>& result) {
  if (!result) return fmt::format("{}: not run\n", chip);
  const std::string status(name_of(result->status));
  if (result->finished()) {
    return fmt::format("{}: {} cycles, {:.2f} us, {}\n", chip, result->cycles, result->time_us,
                       status);
  }
  const auto& findings = result->findings.shown;
  if (findings.empty()) return fmt::format("{}: stopped ({})\n", chip, status);
  const report::ResolvedFinding& last = findings.back();
  return fmt::format("{}: stopped ({}) at {}: {}\n", chip, status,
                     last.sites.empty() ? "no one line" : last.sites[0].place(), last.message);
}

// The new chip's run, with the removals that it did not reach among its findings.
report::Result combined_result(const Migration& migration) {
  report::Result result = migration.after.value_or(report::Result{});
  result.chip = migration.to;
  std::vector<report::ResolvedFinding>& findings = result.findings.shown;
  for (const Change& change : migration.changes) {
    if (!change.required || (change.topic != "removed" && change.topic != "build")) continue;
    const bool known = std::ranges::any_of(findings, [&](const report::ResolvedFinding& finding) {
      return finding.kind == emu::FindingKind::unsupported && !finding.sites.empty() &&
             Line{finding.sites[0].file, finding.sites[0].line} == change.at;
    });
    if (known) continue;
    report::ResolvedFinding& finding = findings.emplace_back();
    finding.kind = emu::FindingKind::unsupported;
    finding.message = change.message;
    finding.fix = change.remedy;
    report::ResolvedSite& site = finding.sites.emplace_back();
    site.file = change.at.file;
    site.line = change.at.line;
  }
  if (result.status == report::Status::ok && migration.exit_status() == 1) {
    result.status =
        migration.required_changes() > 0 ? report::Status::findings : report::Status::mismatch;
  }
  return result;
}

std::string run_json(const std::string& chip, const std::optional<report::Result>& result) {
  if (!result) return fmt::format(R"({{"chip": {}, "status": null}})", json_string(chip));
  return fmt::format(R"({{"chip": {}, "status": "{}", "cycles": {}, "time_us": {}}})",
                     json_string(chip), name_of(result->status), result->cycles, result->time_us);
}

}  // namespace

std::string format_migration(const Migration& migration) {
  std::string text;
  for (const Change& change : migration.changes) text += format_change(change);
  for (const std::string& note : migration.notes) text += fmt::format("note: {}\n", note);
  for (const OutputDifference& output : migration.outputs) text += format_output(output);
  text += format_run(migration.from, migration.before) + format_run(migration.to, migration.after);
  const size_t required = migration.required_changes();
  return text + fmt::format("{} to {}: {} to make, {} to check{}\n", migration.from, migration.to,
                            counted(required, "change"), migration.changes.size() - required,
                            migration.outputs_differ() ? "; the outputs differ" : "");
}

std::string migration_json(const Migration& migration) {
  std::string changes;
  for (const Change& change : migration.changes) {
    changes += fmt::format(
        R"({}{{"file": {}, "line": {}, "required": {}, "topic": {}, "message": {}, "fix": {}}})",
        changes.empty() ? "\n" : ",\n", json_string(change.at.file), change.at.line,
        change.required, json_string(change.topic), json_string(change.message),
        json_string(change.remedy));
  }
  std::string outputs;
  for (const OutputDifference& output : migration.outputs) {
    outputs += fmt::format(R"({}{{"name": {}, "identical": {}, "compared": {}, "different": {}}})",
                           outputs.empty() ? "\n" : ",\n", json_string(output.buffer),
                           output.identical, output.comparison.compared, output.comparison.wrong);
  }
  const std::string report = report::report_json(combined_result(migration));
  return fmt::format(
      "{},\n\"migration\": {{\"version\": {},\n\"from\": {},\n\"to\": {},\n\"changes\": [{}],\n"
      "\"outputs\": [{}]}}\n}}\n",
      report.substr(0, report.find_last_not_of(" \n", report.rfind('}') - 1) + 1),
      kMigrationVersion, run_json(migration.from, migration.before),
      run_json(migration.to, migration.after), changes, outputs);
}

}  // namespace kiln::migrate
