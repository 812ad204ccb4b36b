#include "emu/model/finding.h"

#include <algorithm>

#include "isa/support/arithmetic.h"

namespace kiln {

KILN_NAMES(emu::FindingKind, "race", "stale-read", "lost-write", "false-sharing", "uninit",
           "bounds", "align", "layout", "flag", "queue", "state", "deadlock", "unsupported",
           "illegal", "assert", "budget")
KILN_NAMES(emu::Severity, "error", "warning")

}  // namespace kiln

namespace kiln::emu {
namespace {

uint64_t key_of(FindingKind kind, Severity severity) {
  return scramble(index_of(kind) * 2 + index_of(severity));
}

// Keys are sums, since a pair of instructions is the same pair in either order.
uint64_t key_of(const Origin& origin) { return scramble(scramble(origin.pc) + origin.stack); }

}  // namespace

const Finding* FindingLog::add(Finding finding) {
  uint64_t key = key_of(finding.kind, finding.severity);
  for (const Site& site : finding.sites) key += key_of(site.origin);
  if (const auto found = std::ranges::find(keys_, key); found != keys_.end()) {
    Finding& first = findings_[static_cast<size_t>(found - keys_.begin())];
    const uint64_t count = first.count + finding.count;
    if (finding.cycle < first.cycle) first = std::move(finding);
    first.count = count;
    return nullptr;
  }
  const bool ends_the_run = finding.kind >= FindingKind::deadlock;
  if (findings_.size() >= kMaxFindings && !ends_the_run) {
    ++dropped_;
    return nullptr;
  }
  keys_.push_back(key);
  return &findings_.emplace_back(std::move(finding));
}

bool FindingLog::add_repeat(FindingKind kind, Severity severity,
                            std::initializer_list<Origin> sites, Cycle cycle) {
  uint64_t key = key_of(kind, severity);
  for (const Origin& origin : sites) key += key_of(origin);
  const auto found = std::ranges::find(keys_, key);
  if (found == keys_.end()) return false;
  Finding& first = findings_[static_cast<size_t>(found - keys_.begin())];
  if (cycle < first.cycle) return false;
  ++first.count;
  return true;
}

std::vector<Finding> FindingLog::sorted() const {
  std::vector<Finding> findings = findings_;
  const auto order = [](const Finding& finding) {
    return std::pair(finding.cycle, finding.sites.empty() ? kNoCore : finding.sites[0].origin.core);
  };
  std::ranges::stable_sort(findings, {}, order);
  return findings;
}

}  // namespace kiln::emu
