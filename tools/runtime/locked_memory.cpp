#include "tools/runtime/locked_memory.h"

#include <sys/mman.h>

#include "isa/support/arithmetic.h"

namespace kiln::runtime {

LockedMemory& LockedMemory::get() {
  static auto* const only = new LockedMemory;
  return *only;
}

// The real call hands out whole zeroed pages, and programs lean on both.
void* LockedMemory::allocate(size_t bytes) {
  constexpr size_t kPage = 4096;
  void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) return nullptr;
  buffers_[data] =
      std::make_shared<Buffer>(Buffer{static_cast<std::byte*>(data), round_up(bytes, kPage)});
  return data;
}

bool LockedMemory::release(void* address) {
  const auto entry = buffers_.extract(address);
  if (entry) munmap(address, entry.mapped()->bytes);
  return !entry.empty();
}

std::shared_ptr<const LockedMemory::Buffer> LockedMemory::find(const void* address) const {
  const auto above = buffers_.upper_bound(address);
  if (above == buffers_.begin()) return nullptr;
  const std::shared_ptr<const Buffer>& buffer = std::prev(above)->second;
  return address < buffer->data + buffer->bytes ? buffer : nullptr;
}

}  // namespace kiln::runtime
