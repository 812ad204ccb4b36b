// ACL: allocation. A device pointer is its GM address.
#include <fmt/core.h>

#include <bit>

#include "emu/memory/storage.h"
#include "isa/support/arithmetic.h"
#include "tools/runtime/locked_memory.h"
#include "tools/runtime/process.h"

namespace {

using namespace kiln::runtime;

enum class Padding : uint8_t { as_the_chip, to_a_block };

void allocate(void** address, size_t bytes, Padding padding) {
  static uint64_t count = 0;
  output(address);
  require(bytes != 0, "the size is 0");
  const unsigned device = current_device();
  Board& board = Process::get().board();
  bytes = std::min<uint64_t>(bytes, INT64_MAX);
  const uint64_t size = padding == Padding::as_the_chip
                            ? kiln::emu::padded_size(Process::get().chip(), bytes)
                            : kiln::round_up(bytes, kiln::kBlockBytes);
  try {
    const std::string name = fmt::format("aclrtMalloc#{}", ++count);
    *address = std::bit_cast<void*>(board.allocate_undefined(name, size, device));
  } catch (const kiln::InputError& error) {
    throw AclError(ACL_ERROR_RT_MEMORY_ALLOCATION, error.what());
  }
}

}  // namespace

aclError aclrtMalloc(void** address, size_t size, aclrtMemMallocPolicy) {
  return Process::get().call(__func__, [&] { allocate(address, size, Padding::as_the_chip); });
}

aclError aclrtMallocAlign32(void** address, size_t size, aclrtMemMallocPolicy) {
  return Process::get().call(__func__, [&] { allocate(address, size, Padding::to_a_block); });
}

aclError aclrtFree(void* address) {
  return Process::get().call(__func__, [&] {
    require(on_device(address), "the address is not of device memory");
    Process::get().board().release(std::bit_cast<uintptr_t>(address));
  });
}

aclError aclrtMallocHost(void** address, size_t size) {
  return Process::get().call(__func__, [&] {
    output(address);
    require(size != 0, "the size is 0");
    *address = LockedMemory::get().allocate(size);
    if (*address == nullptr) throw AclError(ACL_ERROR_BAD_ALLOC, "the host is out of memory");
  });
}

aclError aclrtFreeHost(void* address) {
  return Process::get().call(__func__, [&] {
    require(LockedMemory::get().release(address),
            "the address is not a live one from aclrtMallocHost");
  });
}

aclError aclrtGetMemInfo(aclrtMemAttr, size_t* free, size_t* total) {
  return Process::get().call(__func__, [&] {
    const kiln::emu::Storage& storage = Process::get().board().machine().storage_layout();
    output(total) = Process::get().chip().gm_bytes;
    output(free) = *total - storage.used_bytes(current_device());
  });
}
