#include "tools/report/json.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace kiln::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kReportVersion = 1;

std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json site_json(const ResolvedSite& site) {
  Json json;
  json["file"] = site.file;
  json["line"] = site.line;
  json["pc"] = site.pc;
  json["core"] = site.core;
  json["pipe"] = site.pipe;
  json["note"] = site.note;
  Json& stack = json["stack"] = Json::array();
  for (const linker::SourceFrame& frame : site.stack) {
    stack.push_back({{"file", frame.file}, {"line", frame.line}, {"function", frame.function}});
  }
  return json;
}

Json finding_json(const ResolvedFinding& finding) {
  Json json;
  json["kind"] = name_of(finding.kind);
  json["severity"] = name_of(finding.severity);
  json["message"] = finding.message;
  json["fix"] = finding.fix;
  json["count"] = finding.count;
  json["sites"] = Json::array();
  for (const ResolvedSite& site : finding.sites) json["sites"].push_back(site_json(site));
  json["notes"] = finding.notes;
  json["edits"] = Json::array();
  for (const Edit& edit : finding.edits) {
    json["edits"].push_back({{"file", edit.file},
                             {"line", edit.line},
                             {"column", edit.column},
                             {"offset", edit.offset},
                             {"insert", edit.text}});
  }
  for (const ResolvedFinding& follower : finding.followers) {
    json["also_orders"].push_back({site_json(follower.sites[0]), site_json(follower.sites[1])});
  }
  if (finding.proof) json["confirmed"] = finding.proof->confirmed;
  if (finding.proof && finding.proof->confirmed) json["replay"] = finding.proof->replay;
  return json;
}

Json golden_json(const GoldenCheck& check) {
  const tensor::Comparison& found = check.comparison;
  Json json;
  json["buffer"] = check.buffer;
  json["argument"] = check.argument;
  json["device"] = check.device;
  json["rtol"] = found.tolerance.rtol;
  json["atol"] = found.tolerance.atol;
  json["compared"] = found.compared;
  json["wrong"] = found.wrong;
  json["max_error"] = found.max_error;
  json["mean_error"] = found.mean_error;
  json["max_relative_error"] = found.max_relative_error;
  if (found.wrong > 0) json["first_wrong"] = found.first.index;
  if (check.writer) json["last_writer"] = site_json(*check.writer);
  return json;
}

Json exploration_json(const Result& result) {
  Json json;
  json["schedules"] = result.schedules();
  json["distinct_outputs"] = result.distinct_outputs();
  for (const Outcome& outcome : result.outcomes) {
    json["outcomes"].push_back({{"status", name_of(outcome.status)},
                                {"digest", fmt::format("{:016x}", outcome.digest)},
                                {"seeds", outcome.seeds},
                                {"replay", outcome.replay}});
  }
  return json;
}

}  // namespace

std::string report_json(const Result& result, const std::string& profile) {
  Json json;
  json["version"] = kReportVersion;
  json["status"] = name_of(result.status);
  json["cycles"] = result.cycles;
  json["time_us"] = result.time_us;
  for (size_t pipe = 0; pipe < kPipeCount; ++pipe) {
    json["pipes"][std::string(names_of<Pipe>()[pipe])]["busy_us"] = result.busy_us[pipe];
  }
  json["findings"] = Json::array();
  for (const auto& finding : result.findings.shown)
    json["findings"].push_back(finding_json(finding));
  json["suppressed"] = result.findings.suppressed;
  json["known"] = result.findings.known;
  json["dropped"] = result.findings.dropped;
  json["chip"] = result.chip;
  if (result.seed) json["seed"] = *result.seed;
  json["goldens"] = Json::array();
  for (const GoldenCheck& check : result.goldens) json["goldens"].push_back(golden_json(check));
  json["failed_checks"] = result.failed_checks;
  if (!result.outcomes.empty()) json["explore"] = exploration_json(result);
  if (!profile.empty()) json["profile"] = Json::parse(profile);
  return dump(json, 2) + "\n";
}

std::string json_string(std::string_view text) {
  std::string quoted;
  for (const char c : dump(Json(text), -1)) quoted += c == '<' ? "\\u003c" : std::string(1, c);
  return quoted;
}

}  // namespace kiln::report
