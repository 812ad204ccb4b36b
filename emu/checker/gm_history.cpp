#include "emu/checker/gm_history.h"

#include "emu/memory/storage.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu::checker {
namespace {

constexpr uint64_t kGrainBytes = 512;

// Indexing folds repeated reads, so this bounds the log by the size of the buffer.
constexpr uint64_t kBytesPerLoggedRead = 2048;
constexpr uint64_t kSmallestLog = 8;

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
  if (use == Use::read && log_.size() >= kSmallestLog + buffer.bytes / kBytesPerLoggedRead)
    indexed(agents);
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
