#include <fmt/core.h>

#include <cctype>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "tools/report/json.h"
#include "tools/report/known.h"
#include "tools/version.h"

namespace kiln::report {
namespace {

using Sarif = nlohmann::ordered_json;

// A reader may refuse a URI with a ".." segment, so a path that needs one becomes absolute.
std::string uri_of(const std::string& file) {
  std::filesystem::path path = std::filesystem::path(file).lexically_normal();
  if (path.string().starts_with("..")) path = std::filesystem::absolute(path).lexically_normal();
  std::string uri = path.is_absolute() ? "file://" : "";
  for (const char c : path.string()) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = std::isalnum(byte) != 0 || c == '/' || c == '.' || c == '_' || c == '-';
    uri += plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

// A single brace would begin a placeholder, and square brackets a link.
Sarif sarif_message(std::string_view text) {
  std::string escaped;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '{' || text[i] == '}') escaped += text[i];
    if (text.substr(i).starts_with("](")) escaped += '\\';
    escaped += text[i];
  }
  return {{"text", escaped}};
}

Sarif sarif_fix(const ResolvedFinding& finding) {
  std::map<std::string, Sarif> replacements;
  for (const Edit& edit : finding.edits) {
    const Sarif nothing{{"startLine", edit.line},
                        {"startColumn", edit.column},
                        {"endLine", edit.line},
                        {"endColumn", edit.column}};
    replacements[edit.file].push_back(
        {{"deletedRegion", nothing}, {"insertedContent", {{"text", edit.text}}}});
  }
  Sarif fix;
  fix["description"] = sarif_message(finding.fix);
  for (const auto& [file, list] : replacements) {
    fix["artifactChanges"].push_back(
        {{"artifactLocation", {{"uri", uri_of(file)}}}, {"replacements", list}});
  }
  return fix;
}

Sarif sarif_result(const ResolvedFinding& finding) {
  Sarif json;
  json["ruleId"] = name_of(finding.kind);
  json["level"] = name_of(finding.severity);
  json["message"] =
      sarif_message(finding.message + (finding.fix.empty() ? "" : "\nFix: " + finding.fix));
  json["occurrenceCount"] = finding.count;
  json["partialFingerprints"]["kiln/v1"] = fingerprint_of(finding);
  for (size_t i = 0; i < finding.sites.size(); ++i) {
    const ResolvedSite& site = finding.sites[i];
    if (site.file.empty() || site.line == 0) continue;
    Sarif location;
    location["id"] = i;
    location["physicalLocation"]["artifactLocation"]["uri"] = uri_of(site.file);
    location["physicalLocation"]["region"]["startLine"] = site.line;
    location["message"] = sarif_message(fmt::format("{} {}: {}", site.core, site.pipe, site.note));
    json[json.contains("locations") ? "relatedLocations" : "locations"].push_back(location);
  }
  if (!finding.edits.empty()) json["fixes"].push_back(sarif_fix(finding));
  return json;
}

}  // namespace

std::string sarif_json(const std::vector<ResolvedFinding>& findings,
                       const std::vector<std::string>& failures) {
  Sarif run;
  Sarif& driver = run["tool"]["driver"];
  driver["name"] = "kiln";
  driver["version"] = kVersion;
  for (const std::string_view kind : names_of<emu::FindingKind>()) {
    driver["rules"].emplace_back()["id"] = kind;
  }
  run["columnKind"] = "unicodeCodePoints";
  Sarif& invocation = run["invocations"].emplace_back();
  invocation["executionSuccessful"] = failures.empty();
  for (const std::string& failure : failures) {
    invocation["toolExecutionNotifications"].push_back(
        {{"level", "error"}, {"message", sarif_message(failure)}});
  }
  // An empty list stands for a clean analysis.
  if (failures.empty()) run["results"] = Sarif::array();
  for (const ResolvedFinding& finding : findings) run["results"].push_back(sarif_result(finding));
  Sarif json;
  json["$schema"] = "https://json.schemastore.org/sarif-2.1.0.json";
  json["version"] = "2.1.0";
  json["runs"].push_back(run);
  return json.dump(2, ' ', false, Sarif::error_handler_t::replace) + "\n";
}

}  // namespace kiln::report
