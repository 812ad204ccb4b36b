// What the instructions of a vector function compete for, in schedule.cpp.
#pragma once

#include <algorithm>
#include <queue>
#include <vector>

#include "emu/model/ids.h"

namespace kiln::emu::registers {

// Equal ports, booked a cycle at a time.
class Ports {
 public:
  explicit Ports(Cycle count) : count_(std::clamp<Cycle>(count, 1, UINT8_MAX / 2)) {}

  [[nodiscard]] Cycle first_free(Cycle from) const {
    while (from < used_.size() && used_[from] >= count_) ++from;
    return from;
  }
  void book(Cycle cycle) {
    if (cycle >= used_.size()) used_.resize(2 * cycle + 64);
    ++used_[cycle];
  }
  // Books the first `cycles` that are free, and gives the one after the last.
  Cycle book_next(Cycle from, Cycle cycles) {
    for (; cycles > 0; --cycles, ++from) {
      from = first_free(from);
      book(from);
    }
    return from;
  }

 private:
  Cycle count_;
  std::vector<uint8_t> used_;
};

// A bank of UB serves one access in a cycle. Sets of banks have a bit for each.
class BankUse {
 public:
  [[nodiscard]] bool are_free(Cycle cycle, uint64_t banks) const {
    return cycle >= used_.size() || (used_[cycle] & banks) == 0;
  }
  void book(Cycle cycle, uint64_t banks) {
    if (cycle >= used_.size()) used_.resize(2 * cycle + 64);
    used_[cycle] |= banks;
  }

 private:
  std::vector<uint64_t> used_;
};

// Equal things that are taken in order, and given back in any.
class Pool {
 public:
  explicit Pool(Cycle size) : free_at_(std::greater<>(), std::vector<Cycle>(size)) {}

  // When one is free. With more in use than there are, the compiler would have spilled some.
  Cycle take() {
    if (free_at_.empty()) {
      ++overdrawn_;
      return 0;
    }
    const Cycle at = free_at_.top();
    free_at_.pop();
    return at;
  }
  void give_back(Cycle at) {
    if (overdrawn_ > 0) {
      --overdrawn_;
    } else {
      free_at_.push(at);
    }
  }

 private:
  std::priority_queue<Cycle, std::vector<Cycle>, std::greater<>> free_at_;
  size_t overdrawn_ = 0;
};

}  // namespace kiln::emu::registers
