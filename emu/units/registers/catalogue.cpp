#include "emu/units/registers/catalogue.h"

#include <algorithm>

namespace kiln::emu::registers {
namespace {

constexpr size_t kMaxKeptBytes = size_t{64} << 20;

std::span<const uint64_t> words_of(const Log& log) { return {log.words.data(), log.used}; }

// Fletcher's sum: it depends on the order, and costs an addition or two for each word.
uint64_t hash_of(const Log& log) {
  uint64_t sum = 0, hash = 0;
  for (const uint64_t word : words_of(log)) {
    sum += word;
    hash += sum;
  }
  return hash;
}

size_t size_in_memory(const Log& log, const Analysis& analysis) {
  const Plan& plan = analysis.plan;
  return sizeof analysis + words_of(log).size_bytes() + std::span(plan.steps).size_bytes() +
         std::span(plan.others).size_bytes() + std::span(plan.file).size_bytes() +
         std::span(analysis.accesses).size_bytes() + std::span(analysis.function.ops).size_bytes();
}

}  // namespace

std::shared_ptr<const Analysis> Catalogue::find(const Log& log) const {
  const auto found = by_hash_.find(hash_of(log));
  const bool same =
      found != by_hash_.end() && std::equal(found->second.words.begin(), found->second.words.end(),
                                            log.words.data(), log.words.data() + log.used);
  return same ? found->second.analysis : nullptr;
}

void Catalogue::keep(const Log& log, std::shared_ptr<const Analysis> analysis) {
  const size_t bytes = size_in_memory(log, *analysis);
  if (bytes > kMaxKeptBytes) return;
  if (bytes_ + bytes > kMaxKeptBytes) {
    by_hash_.clear();
    bytes_ = 0;
  }
  bytes_ += bytes;
  const std::span<const uint64_t> words = words_of(log);
  by_hash_[hash_of(log)] = {{words.begin(), words.end()}, std::move(analysis)};
}

}  // namespace kiln::emu::registers
