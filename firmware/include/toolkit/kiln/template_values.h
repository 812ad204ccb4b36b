#pragma once

#include <cstdint>
#include <stdexcept>
#include <vector>

namespace kiln::op {

// The values of an unsigned template parameter, from what follows its name and width:
// ASCENDC_TPL_UI_LIST and the values; or ASCENDC_TPL_UI_RANGE or _MIX, a number of ranges, the
// first and last value of each, and single values.
inline std::vector<uint64_t> listed_values(const std::vector<uint64_t>& words) {
  constexpr uint64_t kList = 1;
  constexpr uint64_t kLongestRange = 1 << 20;
  std::vector<uint64_t> values;
  size_t next = 1;
  for (uint64_t ranges = words.at(0) == kList ? 0 : words.at(next++); ranges > 0; --ranges) {
    const uint64_t first = words.at(next++);
    const uint64_t length = words.at(next++) - first + 1;
    if (length > kLongestRange) throw std::out_of_range("a range of ASCENDC_TPL_UINT is too long");
    for (uint64_t i = 0; i < length; ++i) values.push_back(first + i);
  }
  while (next < words.size()) values.push_back(words[next++]);
  return values;
}

}  // namespace kiln::op
