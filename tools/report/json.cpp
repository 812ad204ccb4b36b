#include "tools/report/json.h"

#include <fmt/core.h>

#include <cctype>
#include <nlohmann/json.hpp>

#include "tools/version.h"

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

std::string uri_of(const std::string& path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = std::isalnum(byte) != 0 || c == '/' || c == '.' || c == '_' || c == '-';
    uri += plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

Json sarif_result(const ResolvedFinding& finding) {
  Json json;
  json["ruleId"] = name_of(finding.kind);
  json["level"] = name_of(finding.severity);
  json["message"]["text"] = finding.message + (finding.fix.empty() ? "" : "\nFix: " + finding.fix);
  json["occurrenceCount"] = finding.count;
  for (size_t i = 0; i < finding.sites.size(); ++i) {
    const ResolvedSite& site = finding.sites[i];
    if (site.file.empty() || site.line == 0) continue;
    Json location;
    location["id"] = i;
    location["physicalLocation"]["artifactLocation"]["uri"] = uri_of(site.file);
    location["physicalLocation"]["region"]["startLine"] = site.line;
    location["message"]["text"] = fmt::format("{} {}: {}", site.core, site.pipe, site.note);
    json[json.contains("locations") ? "relatedLocations" : "locations"].push_back(location);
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

std::string sarif_json(const std::vector<ResolvedFinding>& findings) {
  Json run;
  Json& driver = run["tool"]["driver"];
  driver["name"] = "kiln";
  driver["version"] = kVersion;
  for (const std::string_view kind : names_of<emu::FindingKind>()) {
    driver["rules"].emplace_back()["id"] = kind;
  }
  run["results"] = Json::array();
  for (const ResolvedFinding& finding : findings) run["results"].push_back(sarif_result(finding));
  Json json;
  json["$schema"] = "https://json.schemastore.org/sarif-2.1.0.json";
  json["version"] = "2.1.0";
  json["runs"].push_back(run);
  return dump(json, 2) + "\n";
}

std::string json_string(std::string_view text) {
  std::string quoted;
  for (const char c : dump(Json(text), -1)) quoted += c == '<' ? "\\u003c" : std::string(1, c);
  return quoted;
}

}  // namespace kiln::report
