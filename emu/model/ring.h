#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace kiln::emu {

// A queue that, unlike std::deque, allocates nothing while empty or in a steady state.
template <class Item>
class Ring {
 public:
  struct Iterator {
    using value_type = Item;
    using difference_type = ptrdiff_t;

    const Ring* ring = nullptr;
    size_t index = 0;

    const Item& operator*() const { return (*ring)[index]; }
    Iterator& operator++() { return ++index, *this; }
    Iterator operator++(int) { return {ring, index++}; }
    bool operator==(const Iterator&) const = default;
  };

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  Item& operator[](size_t index) { return items_[(first_ + index) & mask_]; }
  const Item& operator[](size_t index) const { return items_[(first_ + index) & mask_]; }
  [[nodiscard]] const Item& front() const { return items_[first_]; }
  [[nodiscard]] Iterator begin() const { return {this, 0}; }
  [[nodiscard]] Iterator end() const { return {this, size_}; }

  Item& push(Item item) { return push_used() = std::move(item); }
  // Adds an item that holds whatever its place held before.
  Item& push_used() {
    if (items_.empty() || size_ > mask_) [[unlikely]]
      grow();
    return (*this)[size_++];
  }
  Item pop() {
    Item item = std::move(items_[first_]);
    drop(1);
    return item;
  }
  // The items are not destroyed before their places are used again.
  void drop(size_t count) {
    size_ -= count;
    first_ = size_ == 0 ? 0 : (first_ + count) & mask_;
  }

 private:
  [[gnu::noinline]] void grow() {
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

}  // namespace kiln::emu
