#include "emu/model/pool.h"

#include <array>
#include <new>

namespace kiln::emu {
namespace {

// AddressSanitizer must see each block freed.
#ifndef __has_feature
constexpr bool kSanitized = false;
#else
constexpr bool kSanitized = __has_feature(address_sanitizer);
#endif

constexpr size_t kGrainBytes = 32;
constexpr size_t kLargestBytes = 1024;
constexpr size_t kBlocksKept = 8192;  // of each size

struct FreeBlock {
  FreeBlock* next;
};

struct Shelf {
  FreeBlock* top = nullptr;
  size_t room = 0;
};

// With no destructor, so that what is freed as the process ends still finds it.
constinit thread_local std::array<Shelf, kLargestBytes / kGrainBytes> shelves;

// A thread's shelves have room only while this lives.
struct ShelfKeeper {
  ShelfKeeper() { shelves.fill({.room = kBlocksKept}); }
  ~ShelfKeeper() {
    for (Shelf& shelf : shelves) {
      while (shelf.top != nullptr) operator delete(std::exchange(shelf.top, shelf.top->next));
      shelf.room = 0;
    }
  }
};

[[gnu::noinline]] void* new_block(size_t size_class) {
  if constexpr (!kSanitized) {
    thread_local const ShelfKeeper keeper;
  }
  return operator new((size_class + 1) * kGrainBytes);
}

}  // namespace

void* take_block(size_t bytes) {
  const size_t size_class = (bytes - 1) / kGrainBytes;
  if (size_class >= shelves.size()) return operator new(bytes);
  Shelf& shelf = shelves[size_class];
  if (shelf.top == nullptr) return new_block(size_class);
  ++shelf.room;
  FreeBlock* const block = std::exchange(shelf.top, shelf.top->next);
  // Blocks that a batch of commands has freed together have left the host's cache.
  if (shelf.top != nullptr) {
    const auto* const next = reinterpret_cast<const std::byte*>(shelf.top);
    __builtin_prefetch(next, 1);
    __builtin_prefetch(next + bytes / 4, 1);
    __builtin_prefetch(next + bytes / 2, 1);
    __builtin_prefetch(next + bytes - 1, 1);
  }
  return block;
}

void return_block(void* block, size_t bytes) noexcept {
  const size_t size_class = (bytes - 1) / kGrainBytes;
  if (size_class >= shelves.size() || shelves[size_class].room == 0) return operator delete(block);
  Shelf& shelf = shelves[size_class];
  --shelf.room;
  shelf.top = new (block) FreeBlock{shelf.top};
}

}  // namespace kiln::emu
