#include "emu/checker/gm_history.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "emu/memory/storage.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu::checker {
namespace {

constexpr uint64_t kGrainBytes = 32;

// A log of reads is folded once it is this long for the size of its buffer.
constexpr uint64_t kBytesPerLoggedRead = 2048;
constexpr uint64_t kSmallestLog = 8;

}  // namespace

// Most buffers are accessed in a few shapes.
uint32_t GmHistory::shape_of(Region region) {
  constexpr size_t kShapesSearched = 8;
  region.base = 0;
  const auto latest = std::span(shapes_).last(std::min(kShapesSearched, shapes_.size()));
  const auto known = std::ranges::find(latest, region);
  if (known != latest.end()) return static_cast<uint32_t>(&*known - shapes_.data());
  shapes_.push_back(region);
  return static_cast<uint32_t>(shapes_.size() - 1);
}

// Drops each read that the same instruction of the same agent has made again, as indexing would.
void GmHistory::fold_repeats() {
  const auto repeats = [&](const Logged& a, const Logged& b) {
    return a.base == b.base && a.agent == b.agent && a.event->origin == b.event->origin &&
           shapes_[a.shape] == shapes_[b.shape];
  };
  // By hash: the latest read seen. Two that collide only leave a repeat for the next fold.
  std::vector<const Logged*> latest(std::bit_ceil(2 * log_.size()));
  for (Logged& read : log_ | std::views::reverse) {
    const Logged*& later =
        latest[scramble(read.base ^ uint64_t{read.agent} << 40) & (latest.size() - 1)];
    if (later != nullptr && repeats(read, *later)) {
      read.event.reset();
    } else {
      later = &read;
    }
  }
  std::erase_if(log_, [](const Logged& read) { return read.event == nullptr; });
  const std::vector<Region> shapes = std::exchange(shapes_, {});
  for (Logged& read : log_) read.shape = shape_of(shapes[read.shape]);
}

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
  if (entry.writes() && entry.by_scalar()) writers_.give_up();
  if (entry.writes()) writers_.add(entry.event->stamp);
  use_ = use_ == Use::none || use_ == use ? use : Use::any;
  if (entry.writes() && use_ != Use::any &&
      (entry.by_scalar() || !region.contiguous() || !claim(buffer, region))) {
    use_ = Use::any;
  }
  if (entry.by_scalar()) return false;
  if (use_ == Use::any && (entry.writes() || !writers_.precedes(agents, *entry.event)))
    return false;
  if (use == Use::read && log_.size() >= kSmallestLog + buffer.bytes / kBytesPerLoggedRead) {
    // Only the index folds the reads of one launch into those of the next.
    if (log_.front().event->origin.task != entry.event->origin.task) {
      indexed(agents);
    } else if (log_.size() == log_.capacity()) {
      fold_repeats();
      log_.reserve(2 * log_.size());
    }
  }
  const AgentId agent = entry.event->stamp.agent;
  log_.push_back({std::move(entry.event), entry.serial, region.base, agent, shape_of(region),
                  entry.mode, entry.path, entry.atomic_op, entry.step});
  return true;
}

History& GmHistory::indexed(const Agents& agents) {
  if (use_ == Use::written_once) use_ = Use::any;
  for (Logged& logged : log_) {
    Region region = shapes_[logged.shape];
    region.base = logged.base;
    Entry entry{.event = std::move(logged.event),
                .mode = logged.mode,
                .path = logged.path,
                .atomic_op = logged.atomic_op,
                .serial = logged.serial,
                .step = logged.step};
    history_.visit(agents, region, entry, [](Cell&) {}).insert(agents, std::move(entry));
  }
  log_.clear();
  shapes_.clear();
  return history_;
}

size_t GmHistory::retire(const Agents& agents) {
  std::erase_if(log_, [&](const Logged& logged) { return agents.retired(logged.event->stamp); });
  if (log_.empty()) shapes_.clear();
  writers_.retire(agents);
  return log_.size() + history_.retire(agents);
}

uint64_t GmHistory::host_bytes() const {
  return log_.capacity() * (sizeof(log_[0]) + sizeof(Event)) + claimed_.size() * sizeof(uint64_t) +
         history_.host_bytes();
}

}  // namespace kiln::emu::checker
