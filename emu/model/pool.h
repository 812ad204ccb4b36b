// Storage for the small objects that every command makes and drops. Each thread keeps the blocks
// that it has freed and reuses the latest first, so a steady run never calls the allocator, and
// writes to memory that is still in the host's cache.
#pragma once

#include <concepts>
#include <cstddef>
#include <new>
#include <type_traits>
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

// What precedes the value of a Pooled in its block.
struct alignas(std::max_align_t) PooledHead {
  size_t owners;
  void (*destroy)(PooledHead*) noexcept;
};

// As std::shared_ptr, but all copies of one must be made and dropped by one thread at a time. An
// atomic count would make the host finish its pending stores, some dozens of times for a command.
template <class Value>
class Pooled {
 public:
  Pooled() = default;
  Pooled(std::nullptr_t) {}
  Pooled(const Pooled& other) noexcept : value_(other.value_) {
    if (value_ != nullptr) ++head()->owners;
  }
  Pooled(Pooled&& other) noexcept : value_(std::exchange(other.value_, nullptr)) {}
  template <class Other>
    requires(!std::same_as<Value, Other> &&
             (std::same_as<Value, const Other> || std::same_as<Value, const void>))
  Pooled(Pooled<Other> other) noexcept : value_(std::exchange(other.value_, nullptr)) {}
  Pooled& operator=(Pooled other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }
  ~Pooled() {
    if (value_ != nullptr && --head()->owners == 0) head()->destroy(head());
  }

  template <class... Arguments>
  static Pooled make(Arguments&&... arguments) {
    static_assert(alignof(Value) <= alignof(PooledHead));
    struct Block {
      void* bytes = take_block(sizeof(PooledHead) + sizeof(Value));
      ~Block() {
        if (bytes != nullptr) return_block(bytes, sizeof(PooledHead) + sizeof(Value));
      }
    } block;
    auto* const head = new (block.bytes) PooledHead{1, destroy};
    Pooled made;
    made.value_ = new (head + 1) Value(std::forward<Arguments>(arguments)...);
    block.bytes = nullptr;
    return made;
  }

  [[nodiscard]] Value* get() const { return value_; }
  std::add_lvalue_reference_t<Value> operator*() const { return *value_; }
  Value* operator->() const { return value_; }
  explicit operator bool() const { return value_ != nullptr; }
  [[nodiscard]] size_t use_count() const { return value_ == nullptr ? 0 : head()->owners; }
  void reset() { *this = nullptr; }

  bool operator==(const Pooled&) const = default;
  bool operator==(std::nullptr_t) const { return value_ == nullptr; }

 private:
  template <class>
  friend class Pooled;

  [[nodiscard]] PooledHead* head() const {
    return static_cast<PooledHead*>(const_cast<void*>(static_cast<const void*>(value_))) - 1;
  }
  static void destroy(PooledHead* head) noexcept {
    std::launder(reinterpret_cast<Value*>(head + 1))->~Value();
    return_block(head, sizeof(PooledHead) + sizeof(Value));
  }

  Value* value_ = nullptr;
};

template <class Value, class... Arguments>
Pooled<Value> make_pooled(Arguments&&... arguments) {
  return Pooled<Value>::make(std::forward<Arguments>(arguments)...);
}

}  // namespace kiln::emu
