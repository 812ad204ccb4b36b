#include "emu/compute/sorting.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "isa/numbers/numbers.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu::vector {
namespace {

// Orders as the scores do, with both zeros equal and NaN beyond the infinity of its sign.
int64_t key_of(Type type, uint64_t record) {
  const unsigned sign_bit = bits_of(type) - 1;
  const auto magnitude = static_cast<int64_t>(record & low_mask(sign_bit));
  return bit_field(record, sign_bit, 1) != 0 ? -magnitude : magnitude;
}

}  // namespace

void sort_groups(Type type, std::byte* records, const std::byte* scores, const std::byte* indices,
                 uint64_t count) {
  std::vector<uint64_t> sorted(count);
  for (uint64_t i = 0; i < count; ++i) {
    const uint64_t record = load_element(type, scores, i) | load_element(Type::u32, indices, i)
                                                                << 32;
    uint64_t place = i;
    for (; place % kSortGroup != 0 && key_of(type, sorted[place - 1]) < key_of(type, record);
         --place) {
      sorted[place] = sorted[place - 1];
    }
    sorted[place] = record;
  }
  if (count > 0) std::memcpy(records, sorted.data(), count * kRecordBytes);
}

std::array<uint64_t, kMaxMergeLists> merge_lists(Type type, std::byte* out,
                                                 std::span<const SortedList> lists,
                                                 bool stop_when_exhausted) {
  std::array<uint64_t, kMaxMergeLists> taken{};
  std::vector<uint64_t> merged;
  for (;;) {
    size_t best = kMaxMergeLists;
    uint64_t best_record = 0;
    for (size_t i = 0; i < std::min(lists.size(), kMaxMergeLists); ++i) {
      if (taken[i] == lists[i].count) continue;
      const uint64_t record = load_element(Type::u64, lists[i].records, taken[i]);
      if (best == kMaxMergeLists || key_of(type, record) > key_of(type, best_record)) {
        best = i;
        best_record = record;
      }
    }
    if (best == kMaxMergeLists) break;
    merged.push_back(best_record);
    if (++taken[best] == lists[best].count && stop_when_exhausted) break;
  }
  if (out != nullptr && !merged.empty()) {
    std::memcpy(out, merged.data(), merged.size() * kRecordBytes);
  }
  return taken;
}

}  // namespace kiln::emu::vector
