// From all that the machine has logged to what the user is shown.
#include <algorithm>

#include "emu/machine/machine.h"
#include "emu/model/finding_log.h"
#include "isa/support/text.h"
#include "tools/report/causes.h"
#include "tools/report/known.h"
#include "tools/report/source_text.h"

namespace kiln::report {
namespace {

bool suppresses(const Suppression& suppression, const ResolvedFinding& finding) {
  if (suppression.kind != finding.kind) return false;
  if (suppression.file.empty()) return true;
  return std::ranges::any_of(finding.sites, [&](const ResolvedSite& site) {
    return (site.file == suppression.file || site.file.ends_with("/" + suppression.file)) &&
           (suppression.line == 0 || suppression.line == site.line);
  });
}

bool comment_ignores(std::string_view line, emu::FindingKind kind) {
  constexpr std::string_view kTag = "kiln-ignore:";
  const size_t at = line.find(kTag);
  if (at == std::string_view::npos) return false;
  return std::ranges::any_of(split(line.substr(at + kTag.size()), ','), [&](std::string_view item) {
    item = trim(item);
    return item.substr(0, item.find_first_of(" \t*")) == name_of(kind);
  });
}

// Whether the library call at the site is one that does such a thing for the user.
bool was_asked_for(emu::Blame blame, const ResolvedSite& site) {
  const std::string callee = lower_case(site.callee());
  // Of the intrinsics, only those that read a result synchronise for themselves.
  if (site.dialect != Dialect::ascend_c) {
    return blame != emu::Blame::setter || !callee.starts_with("get_") ||
           callee.starts_with("get_buf");
  }
  const auto has = [&](std::string_view part) { return callee.find(part) != std::string::npos; };
  if (callee.empty()) return true;
  if (blame == emu::Blame::setter) return has("set") || callee == "lock";
  constexpr std::string_view kMovers[] = {"copy",  "fixpipe",  "store", "write",
                                          "value", "operator", "atomic"};
  return std::ranges::any_of(kMovers, has);
}

// A reduction leaves its mask set, and a request to the Matmul service has padding. The user asked
// for neither.
bool is_the_librarys_affair(emu::Blame blame, const ResolvedFinding& finding) {
  if (blame == emu::Blame::anyone || was_asked_for(blame, finding.sites[0])) return false;
  return finding.kind != emu::FindingKind::race || !was_asked_for(blame, finding.sites[1]);
}

// Libraries that are tested on silicon leave out barriers inside their own vector functions.
void excuse_if_within_a_call(const emu::Finding& raw, ResolvedFinding& finding) {
  const std::vector<ResolvedSite>& sites = finding.sites;
  const bool in_one_command = finding.kind == emu::FindingKind::race && sites.size() == 2 &&
                              raw.gaps.empty() && sites[0].core == sites[1].core &&
                              sites[0].pipe == "v" && sites[1].pipe == "v";
  if (!in_one_command || sites[0].pc == sites[1].pc || sites[0].place() != sites[1].place() ||
      sites[0].callee().empty() || sites[0].callee() != sites[1].callee()) {
    return;
  }
  finding.severity = emu::Severity::warning;
  finding.notes.push_back("both are inside " + sites[0].callee() +
                          "; if its operands overlap, try them apart");
}

void fold_by_line(std::vector<Folded>& findings, std::map<std::string, size_t>& positions,
                  Folded next) {
  const auto [position, is_new] = positions.try_emplace(line_key(next), findings.size());
  if (is_new) return findings.push_back(std::move(next));
  Folded& first = findings[position->second];
  first.finding.count += next.finding.count;
  ++first.parts;
  constexpr size_t kGapsKept = 16;
  if (first.gaps.size() < kGapsKept) {
    first.gaps.insert(first.gaps.end(), next.gaps.begin(), next.gaps.end());
  }
}

// A fingerprint excuses as many findings as it stood for when it was saved.
void drop_known(std::vector<Folded>& findings, const Policy& policy, Findings& result) {
  for (Folded& one : findings) {
    const std::string fingerprint = fingerprint_of(one.finding);
    const uint64_t seen = ++result.fingerprints[fingerprint];
    if (!policy.known) continue;
    const auto known = policy.known->find(fingerprint);
    if (known != policy.known->end() && seen <= known->second) one.parts = 0;
  }
  result.known = std::erase_if(findings, [](const Folded& one) { return one.parts == 0; });
}

}  // namespace

bool FindingResolver::is_suppressed(const Policy& policy, const ResolvedFinding& finding) {
  const auto covers_it = [&](const Suppression& one) { return suppresses(one, finding); };
  const auto has_comment = [&](const ResolvedSite& site) {
    const std::string_view above = trim(source(site.file).line(site.line - 1));
    const bool is_comment = above.starts_with("//") || above.starts_with("/*");
    return comment_ignores(site.excerpt, finding.kind) ||
           (is_comment && comment_ignores(above, finding.kind));
  };
  return std::ranges::any_of(policy.suppressions, covers_it) ||
         std::ranges::any_of(finding.sites, has_comment);
}

// What the user has excused goes before consequences are folded, so that it hides nothing else.
Findings FindingResolver::collect(const Policy& policy, bool ended_early) {
  const std::vector<emu::Finding> logged = machine_.findings().sorted();
  const emu::Finding* ending = ended_early && !logged.empty() ? &logged.back() : nullptr;
  Findings result;
  std::vector<Folded> findings;
  std::map<std::string, size_t> positions;
  for (const emu::Finding& raw : logged) {
    if (&raw == ending) continue;
    ResolvedFinding finding = without_fix(raw);
    if (is_the_librarys_affair(raw.blame, finding)) continue;
    excuse_if_within_a_call(raw, finding);
    fold_by_line(findings, positions, {&raw, std::move(finding), raw.gaps});
  }
  drop_outgrown(findings);
  result.suppressed = std::erase_if(
      findings, [&](const Folded& one) { return is_suppressed(policy, one.finding); });
  drop_known(findings, policy, result);
  fold_consequences(findings);
  for (Folded& one : findings) {
    const auto chosen = policy.severities.find(one.finding.kind);
    if (chosen != policy.severities.end()) one.finding.severity = chosen->second;
  }
  result.dropped = keep_gravest(findings);
  for (Folded& one : findings) {
    add_fix(*one.raw, one.parts == 1, one.finding);
    for (ResolvedFinding& follower : one.finding.followers) follower.fix = one.finding.fix;
    result.shown.push_back(std::move(one.finding));
  }
  if (ending != nullptr) result.shown.push_back(resolve(*ending));
  return result;
}

}  // namespace kiln::report
