#include "tools/report/known.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "isa/support/error.h"
#include "isa/support/files.h"

namespace kiln::report {
namespace {

constexpr int kKnownVersion = 1;

// Bytes outside ASCII are left out too, since they depend on how the file was saved.
std::string code_of(std::string_view line) {
  std::string code;
  for (const char c : line.substr(0, line.find("//"))) {
    if (c > ' ' && c < '\x7f') code += c;
  }
  return code;
}

std::string lasting_place(const ResolvedSite& site) {
  if (site.file.empty()) return site.pc == 0 ? "the host" : "no source";
  const std::string& function = site.stack[site.user_frame].function;
  return fmt::format("{} {} {}", code_of(site.file.substr(site.file.rfind('/') + 1)),
                     code_of(function.substr(0, function.find('<'))), code_of(site.excerpt));
}

}  // namespace

std::string fingerprint_of(const ResolvedFinding& finding) {
  // Later sites only explain, and some of them depend on the schedule.
  constexpr size_t kSitesUsed = 2;
  std::vector<std::string> places;
  for (size_t i = 0; i < std::min(finding.sites.size(), kSitesUsed); ++i) {
    places.push_back(lasting_place(finding.sites[i]));
  }
  std::ranges::sort(places);
  std::string text = fmt::format("{} {}", name_of(finding.severity), name_of(finding.kind));
  for (const std::string& place : places) text += " | " + place;
  return text;
}

KnownFindings read_known(const std::string& path) {
  try {
    const auto json = nlohmann::json::parse(read_text_file(path));
    if (const int version = json.at("version"); version != kKnownVersion) {
      throw InputError(fmt::format("{}: has version {}, and this Kiln reads version {}", path,
                                   version, kKnownVersion));
    }
    return json.at("known").get<KnownFindings>();
  } catch (const nlohmann::json::exception& error) {
    throw InputError(fmt::format(
        "{}: not a file of known findings ({}); write one with --save-known", path, error.what()));
  }
}

std::string known_json(const KnownFindings& known) {
  const nlohmann::ordered_json json{{"version", kKnownVersion}, {"known", known}};
  return json.dump(2) + "\n";
}

void merge_known(KnownFindings& all, const KnownFindings& more) {
  for (const auto& [fingerprint, count] : more) {
    all[fingerprint] = std::max(all[fingerprint], count);
  }
}

}  // namespace kiln::report
