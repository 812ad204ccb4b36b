// ACL: memory and copies. A device pointer is its GM address.
#include <fmt/core.h>

#include <bit>
#include <cstdlib>
#include <cstring>

#include "emu/memory/storage.h"
#include "isa/support/arithmetic.h"
#include "linker/memory_map.h"
#include "tools/runtime/process.h"

namespace {

using namespace kiln::runtime;

uint64_t address_of(const void* pointer) { return std::bit_cast<uintptr_t>(pointer); }
bool on_device(const void* pointer) { return kiln::memory_map::kGm.contains(address_of(pointer)); }

void require(bool holds, const char* otherwise) {
  if (!holds) throw AclError(ACL_ERROR_INVALID_PARAM, otherwise);
}

void* for_writing(void* pointer, size_t bytes) {
  if (!on_device(pointer)) return pointer;
  return Process::get().board().for_writing(address_of(pointer), bytes).data();
}

// Programs rarely look at the code of a copy, so a refused one is also printed.
void check_target(const char* call, const void* target, size_t room, size_t bytes) {
  require(target != nullptr, "the destination is null");
  if (bytes <= room) return;
  const std::string message =
      fmt::format("{} bytes do not fit the {} of the destination; nothing is written", bytes, room);
  fmt::print(stderr, "kiln: warning: {}: {}\n", call, message);
  throw AclError(ACL_ERROR_INVALID_PARAM, message);
}

// The pointers decide the direction, whatever kind the caller names.
void copy(void* target, const void* source, size_t bytes) {
  if (on_device(source))
    source = Process::get().board().for_reading(address_of(source), bytes).data();
  std::memmove(for_writing(target, bytes), source, bytes);
}

void allocate(void** address, size_t bytes, uint64_t extra) {
  static unsigned count = 0;
  output(address);
  require(bytes != 0, "the size is 0");
  const unsigned device = current_device();
  try {
    const uint64_t size =
        kiln::round_up(std::min<uint64_t>(bytes, INT64_MAX), kiln::kBlockBytes) + extra;
    const std::string name = fmt::format("aclrtMalloc#{}", ++count);
    *address = std::bit_cast<void*>(Process::get().board().allocate_pages(name, size, device));
  } catch (const kiln::InputError& error) {
    throw AclError(ACL_ERROR_RT_MEMORY_ALLOCATION, error.what());
  }
}

std::set<void*>& host_buffers() {
  static auto* const buffers = new std::set<void*>;
  return *buffers;
}

}  // namespace

// As documented, the size is rounded up to 32 bytes and 32 more are added.
aclError aclrtMalloc(void** address, size_t size, aclrtMemMallocPolicy) {
  return Process::get().call(__func__, [&] { allocate(address, size, kiln::kBlockBytes); });
}

aclError aclrtMallocAlign32(void** address, size_t size, aclrtMemMallocPolicy) {
  return Process::get().call(__func__, [&] { allocate(address, size, 0); });
}

aclError aclrtFree(void* address) {
  return Process::get().call(__func__, [&] {
    require(on_device(address), "the address is not of device memory");
    Process::get().board().release(address_of(address));
  });
}

aclError aclrtMallocHost(void** address, size_t size) {
  return Process::get().call(__func__, [&] {
    output(address);
    require(size != 0, "the size is 0");
    // The real call hands out whole zeroed pages, and programs lean on both.
    constexpr size_t kPage = 4096;
    *address = size > PTRDIFF_MAX ? nullptr : std::calloc(kiln::ceil_div(size, kPage), kPage);
    if (*address == nullptr) throw AclError(ACL_ERROR_BAD_ALLOC, "the host is out of memory");
    host_buffers().insert(*address);
  });
}

aclError aclrtFreeHost(void* address) {
  return Process::get().call(__func__, [&] {
    require(host_buffers().erase(address) != 0,
            "the address is not a live one from aclrtMallocHost");
    std::free(address);
  });
}

aclError aclrtGetMemInfo(aclrtMemAttr, size_t* free, size_t* total) {
  return Process::get().call(__func__, [&] {
    const uint64_t base =
        kiln::memory_map::kGm.base + current_device() * kiln::memory_map::kDeviceGmBytes;
    output(free) = output(total) = Process::get().chip().gm_bytes;
    for (const auto& [address, buffer] :
         Process::get().board().machine().storage_layout().buffers()) {
      if (address - base < kiln::memory_map::kDeviceGmBytes) *free -= buffer.bytes;
    }
  });
}

aclError aclrtMemcpy(void* dst, size_t room, const void* src, size_t count, aclrtMemcpyKind) {
  return Process::get().call(__func__, [&] {
    if (count == 0) return;
    check_target("aclrtMemcpy", dst, room, count);
    require(src != nullptr, "the source is null");
    copy(dst, src, count);
  });
}

aclError aclrtMemcpyAsync(void* dst, size_t room, const void* src, size_t count, aclrtMemcpyKind,
                          aclrtStream stream) {
  return Process::get().call(__func__, [&] {
    if (count == 0) return;
    check_target("aclrtMemcpyAsync", dst, room, count);
    require(src != nullptr, "the source is null");
    Process::get().streams().copy(stream_id(stream), [=] { copy(dst, src, count); });
  });
}

aclError aclrtMemset(void* dst, size_t room, int32_t value, size_t count) {
  return Process::get().call(__func__, [&] {
    check_target("aclrtMemset", dst, room, count);
    std::memset(for_writing(dst, count), value, count);
  });
}

aclError aclrtMemsetAsync(void* dst, size_t room, int32_t value, size_t count, aclrtStream stream) {
  return Process::get().call(__func__, [&] {
    check_target("aclrtMemsetAsync", dst, room, count);
    Process::get().streams().copy(stream_id(stream),
                                  [=] { std::memset(for_writing(dst, count), value, count); });
  });
}
