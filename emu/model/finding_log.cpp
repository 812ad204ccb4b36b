#include "emu/model/finding_log.h"

#include <algorithm>

#include "isa/support/arithmetic.h"

namespace kiln::emu {
namespace {

constexpr size_t kGapsKept = 4;

uint64_t key_of_kind(FindingKind kind, Severity severity) {
  return scramble(index_of(kind) * 2 + index_of(severity));
}

}  // namespace

void FindingLog::add_task(TaskId task, const void* image) {
  if (images_.empty() || images_.back().second != image) images_.emplace_back(task, image);
}

// Keys are sums, since a pair of instructions is the same pair in either order. Within a core it is
// not, as each order needs its own fix, so there the first site counts twice.
uint64_t FindingLog::key_of(const Origin& origin) const {
  const auto next =
      std::ranges::upper_bound(images_, origin.task, {}, &std::pair<TaskId, const void*>::first);
  const bool by_host = origin.core == kNoCore || next == images_.begin();
  const void* image = by_host ? nullptr : std::prev(next)->second;
  return scramble(scramble(origin.pc ^ reinterpret_cast<uintptr_t>(image)) + origin.stack);
}

// Those of the first block, so that the gaps of different findings can be compared.
void FindingLog::Entry::add_gap(const Gap& gap) {
  if (!gaps.empty() && gap.agent < gaps[0].agent) gaps.clear();
  if (gaps.empty() || (gap.agent == gaps[0].agent && gaps.size() < kGapsKept)) gaps.push_back(gap);
}

const Finding* FindingLog::add(Finding finding) {
  uint64_t key = key_of_kind(finding.kind, finding.severity);
  for (const Site& site : finding.sites) key += key_of(site.origin);
  if (!finding.gaps.empty()) key += key_of(finding.sites[0].origin);
  const auto [position, is_new] = positions_.try_emplace(key, entries_.size());
  Entry& entry = is_new ? entries_.emplace_back() : entries_[position->second];
  entry.count += finding.count;
  for (const Gap& gap : finding.gaps) entry.add_gap(gap);
  if (is_new || finding.cycle < entry.first->cycle) {
    entry.first = std::make_shared<Finding>(std::move(finding));
  }
  return is_new ? entry.first.get() : nullptr;
}

bool FindingLog::add_repeat(FindingKind kind, Severity severity,
                            std::initializer_list<Origin> sites, Cycle cycle, const Gap* gap) {
  uint64_t key = key_of_kind(kind, severity);
  for (const Origin& origin : sites) key += key_of(origin);
  if (gap != nullptr) key += key_of(*sites.begin());
  const auto position = positions_.find(key);
  if (position == positions_.end()) return false;
  Entry& entry = entries_[position->second];
  if (cycle < entry.first->cycle) return false;
  ++entry.count;
  if (gap != nullptr) entry.add_gap(*gap);
  return true;
}

std::vector<Finding> FindingLog::sorted() const {
  std::vector<Finding> findings;
  findings.reserve(entries_.size());
  for (const Entry& entry : entries_) {
    Finding& finding = findings.emplace_back(*entry.first);
    finding.count = entry.count;
    finding.gaps = entry.gaps;
  }
  const auto order = [](const Finding& finding) {
    return std::pair(finding.cycle, finding.sites.empty() ? kNoCore : finding.sites[0].origin.core);
  };
  std::ranges::stable_sort(findings, {}, order);
  return findings;
}

}  // namespace kiln::emu
