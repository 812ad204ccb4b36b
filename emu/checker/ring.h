#pragma once

#include <utility>
#include <vector>

namespace kiln::emu::checker {

// A queue that, unlike std::deque, allocates nothing while empty or in a steady state.
template <class Item>
class Ring {
 public:
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  Item& operator[](size_t index) { return items_[(first_ + index) & mask_]; }
  const Item& operator[](size_t index) const { return items_[(first_ + index) & mask_]; }

  void push(Item item) {
    if (items_.empty() || size_ > mask_) grow();
    (*this)[size_++] = std::move(item);
  }
  Item pop() {
    Item item = std::move((*this)[0]);
    first_ = --size_ == 0 ? 0 : (first_ + 1) & mask_;
    return item;
  }

 private:
  void grow() {
    std::vector<Item> larger(items_.empty() ? 2 : 2 * items_.size());
    for (size_t i = 0; i < size_; ++i) larger[i] = std::move((*this)[i]);
    items_ = std::move(larger);
    first_ = 0;
    mask_ = items_.size() - 1;
  }

  std::vector<Item> items_;
  size_t first_ = 0;
  size_t size_ = 0;
  size_t mask_ = 0;
};

}  // namespace kiln::emu::checker
