// Storage for the small objects that every command makes and drops. Each thread keeps the blocks
// that it has freed and reuses the latest first, so a steady run never calls the allocator, and
// writes to memory that is still in the host's cache.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>

namespace kiln::emu {

[[nodiscard]] void* take_block(size_t bytes);
// On any thread, with the size that was asked for.
void return_block(void* block, size_t bytes) noexcept;

template <class Value>
struct PoolAllocator {
  using value_type = Value;

  PoolAllocator() = default;
  template <class Other>
  PoolAllocator(const PoolAllocator<Other>&) {}

  [[nodiscard]] Value* allocate(size_t count) const {
    return static_cast<Value*>(take_block(count * sizeof(Value[1])));
  }
  void deallocate(Value* values, size_t count) const {
    return_block(static_cast<void*>(values), count * sizeof(Value[1]));
  }

  bool operator==(const PoolAllocator&) const = default;
};

template <class Value, class... Arguments>
std::shared_ptr<Value> make_pooled(Arguments&&... arguments) {
  return std::allocate_shared<Value>(PoolAllocator<Value>(), std::forward<Arguments>(arguments)...);
}

}  // namespace kiln::emu
