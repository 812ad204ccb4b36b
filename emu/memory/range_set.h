#pragma once

#include <algorithm>
#include <cstdint>
#include <map>

namespace kiln::emu {

// A set of numbers, kept as disjoint ranges [begin, end).
class RangeSet {
 public:
  [[nodiscard]] bool touches(uint64_t begin, uint64_t end) const {
    const auto after = ends_.lower_bound(end);
    return after != ends_.begin() && std::prev(after)->second > begin;
  }

  void add(uint64_t begin, uint64_t end) {
    auto next = ends_.upper_bound(begin);
    if (next != ends_.begin() && std::prev(next)->second >= begin) {
      if (std::prev(next)->second >= end) return;
      begin = (--next)->first;
    }
    for (; next != ends_.end() && next->first <= end; next = ends_.erase(next)) {
      end = std::max(end, next->second);
    }
    ends_.emplace_hint(next, begin, end);
  }

  void remove(uint64_t begin, uint64_t end) {
    if (!touches(begin, end)) return;
    add(begin, end);
    const auto holder = std::prev(ends_.upper_bound(begin));
    const uint64_t old_end = holder->second;
    if (holder->first < begin) {
      holder->second = begin;
    } else {
      ends_.erase(holder);
    }
    if (end < old_end) ends_.emplace(end, old_end);
  }

 private:
  std::map<uint64_t, uint64_t> ends_;
};

}  // namespace kiln::emu
