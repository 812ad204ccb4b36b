#include "emu/checker/gm_history.h"

#include <algorithm>
#include <tuple>

#include "emu/memory/storage.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu::checker {
namespace {

constexpr uint64_t kGrainBytes = 32;

// A log of reads is folded once it is this long for the size of its buffer.
constexpr uint64_t kBytesPerLoggedRead = 2048;
constexpr uint64_t kSmallestLog = 8;

using Log = std::vector<std::pair<Region, Entry>>;

// Drops each read that the same instruction of the same agent has made again, as indexing would.
void fold_repeats(Log& log) {
  std::vector<std::tuple<uint64_t, AgentId, uint32_t>> keys;
  keys.reserve(log.size());
  for (const auto& [region, entry] : log) {
    keys.emplace_back(region.base, entry.event->stamp.agent, keys.size());
  }
  std::ranges::sort(keys);
  for (size_t i = 1; i < keys.size(); ++i) {
    const auto [base, agent, index] = keys[i - 1];
    if (base != std::get<0>(keys[i]) || agent != std::get<1>(keys[i])) continue;
    auto& [region, entry] = log[index];
    const auto& [next_region, next] = log[std::get<2>(keys[i])];
    if (region == next_region && entry.event->origin == next.event->origin) entry.mask = 0;
  }
  std::erase_if(log, [](const auto& logged) { return logged.second.mask == 0; });
}

}  // namespace

bool GmHistory::claim(const GmBuffer& buffer, const Region& region) {
  const uint64_t first = (region.base - buffer.address) / kGrainBytes;
  const uint64_t end = ceil_div(region.base + region.run - buffer.address, kGrainBytes);
  if (claimed_.size() * 64 < end) claimed_.resize(ceil_div(end, 64));
  for (uint64_t at = first; at < end; at = (at / 64 + 1) * 64) {
    const uint64_t bits = low_mask(static_cast<unsigned>(std::min<uint64_t>(64, end - at)))
                          << at % 64;
    if ((claimed_[at / 64] & bits) != 0) return false;
    claimed_[at / 64] |= bits;
  }
  return true;
}

bool GmHistory::log(const Agents& agents, const GmBuffer& buffer, const Region& region,
                    Entry& entry) {
  const Use use = entry.writes() ? Use::written_once : Use::read;
  const bool fits = use_ == Use::none || use_ == use;
  if (!fits ||
      (entry.writes() && (entry.by_scalar() || !region.contiguous() || !claim(buffer, region)))) {
    use_ = Use::any;
    return false;
  }
  use_ = use;
  if (entry.by_scalar()) return false;
  if (use == Use::read && log_.size() >= kSmallestLog + buffer.bytes / kBytesPerLoggedRead) {
    // Only the index folds the reads of one launch into those of the next.
    if (log_.front().second.event->origin.task != entry.event->origin.task) {
      indexed(agents);
    } else if (log_.size() == log_.capacity()) {
      fold_repeats(log_);
      log_.reserve(2 * log_.size());
    }
  }
  log_.emplace_back(region, std::move(entry));
  return true;
}

History& GmHistory::indexed(const Agents& agents) {
  if (use_ == Use::written_once) use_ = Use::any;
  for (auto& [region, entry] : log_) {
    Cell& cell = history_.visit(region, entry.writes(), [](Cell&) {});
    cell.insert(agents, std::move(entry));
  }
  log_.clear();
  return history_;
}

size_t GmHistory::retire(const Agents& agents) {
  std::erase_if(log_,
                [&](const auto& logged) { return agents.retired(logged.second.event->stamp); });
  return log_.size() + history_.retire(agents);
}

uint64_t GmHistory::host_bytes() const {
  return log_.capacity() * (sizeof(log_[0]) + sizeof(Event)) + claimed_.size() * sizeof(uint64_t) +
         history_.host_bytes();
}

}  // namespace kiln::emu::checker
