// The page-locked host memory of aclrtMallocHost, which alone can be copied asynchronously.
// Used only inside Process::call.
#pragma once

#include <cstddef>
#include <map>
#include <memory>

namespace kiln::runtime {

class LockedMemory {
 public:
  struct Buffer {
    std::byte* data = nullptr;
    size_t bytes = 0;  // in whole pages
  };

  static LockedMemory& get();

  // Null if the host has no room.
  void* allocate(size_t bytes);
  // False if no live buffer starts there.
  bool release(void* address);
  // The buffer that holds the address, until it is released; else null.
  [[nodiscard]] std::shared_ptr<const Buffer> find(const void* address) const;

 private:
  std::map<const void*, std::shared_ptr<const Buffer>> buffers_;
};

}  // namespace kiln::runtime
