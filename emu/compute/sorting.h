// Sorting works on 8-byte records: an f32 score, or an f16 score and two zero bytes, then a
// 32-bit index. Order is by descending score; equal scores keep their order.
#pragma once

#include <array>
#include <span>

#include "isa/types/types.h"

namespace kiln::emu::vector {

inline constexpr uint64_t kRecordBytes = 8;
inline constexpr uint64_t kSortGroup = 32;
inline constexpr size_t kMaxMergeLists = 4;

// Makes `count` records from scores and indices, and sorts each group of 32 by itself.
void sort_groups(Type type, std::byte* records, const std::byte* scores, const std::byte* indices,
                 uint64_t count);

struct SortedList {
  const std::byte* records = nullptr;
  uint64_t count = 0;
};

// Merges up to four lists, the earlier list winning ties, and gives how many records it took from
// each. With `stop_when_exhausted` it ends as soon as one list that had records runs out. A null
// `out` only counts. `out` may overlap the lists.
std::array<uint64_t, kMaxMergeLists> merge_lists(Type type, std::byte* out,
                                                 std::span<const SortedList> lists,
                                                 bool stop_when_exhausted = false);

}  // namespace kiln::emu::vector
