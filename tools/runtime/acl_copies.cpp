// ACL: copying and setting memory. The pointers decide the direction, whatever kind is named.
#include <fmt/core.h>

#include <bit>
#include <cstring>

#include "tools/runtime/handles.h"
#include "tools/runtime/locked_memory.h"
#include "tools/runtime/process.h"

namespace {

using namespace kiln::runtime;

// `rows` of `bytes` each. A copy in one piece has one row.
struct Copy {
  void* target = nullptr;
  const void* source = nullptr;
  size_t bytes = 0;
  size_t rows = 1;
  size_t target_pitch = 0;
  size_t source_pitch = 0;

  [[nodiscard]] bool empty() const { return bytes == 0 || rows == 0; }
  [[nodiscard]] size_t extent(size_t pitch) const { return (rows - 1) * pitch + bytes; }
};

bool is_pageable(const void* pointer) {
  return !on_device(pointer) && !LockedMemory::get().find(pointer);
}

[[noreturn]] void fail_on_host_memory(const std::string& message, const char* fix) {
  Process::get().board().machine().report(
      {.kind = kiln::emu::FindingKind::bounds, .message = message, .fix = fix, .sites = {{}}});
  throw AclError(ACL_ERROR_RT_PARAM_INVALID, message);
}

// Gives a check to make just before a queued step uses these bytes of the host's.
std::function<void()> watch(const void* pointer, size_t bytes) {
  const auto buffer = LockedMemory::get().find(pointer);
  if (!buffer) return [] {};
  const auto room = buffer->data + buffer->bytes - static_cast<const std::byte*>(pointer);
  if (bytes > static_cast<size_t>(room)) {
    fail_on_host_memory(
        fmt::format("the host copies {} bytes where {} of an aclrtMallocHost buffer are left",
                    bytes, room),
        "copy fewer bytes, or allocate more");
  }
  return [alive = std::weak_ptr(buffer)] {
    if (!alive.expired()) return;
    fail_on_host_memory("an asynchronous copy uses host memory after aclrtFreeHost",
                        "synchronise the stream before freeing it");
  };
}

void* writable(void* pointer, size_t bytes) {
  if (!on_device(pointer)) return pointer;
  return Process::get().board().for_writing(std::bit_cast<uintptr_t>(pointer), bytes).data();
}

const void* readable(const void* pointer, size_t bytes) {
  if (!on_device(pointer)) return pointer;
  return Process::get().board().for_reading(std::bit_cast<uintptr_t>(pointer), bytes).data();
}

void transfer(const Copy& copy) {
  for (size_t row = 0; row < copy.rows; ++row) {
    const auto* source = static_cast<const std::byte*>(copy.source) + row * copy.source_pitch;
    auto* target = static_cast<std::byte*>(copy.target) + row * copy.target_pitch;
    const void* from = readable(source, copy.bytes);
    std::memmove(writable(target, copy.bytes), from, copy.bytes);
  }
}

// Programs rarely look at the code of a copy, so a refused one is also printed.
[[noreturn]] void refuse_copy(aclError code, const std::string& why) {
  Process::get().warn(why + "; nothing is written");
  throw AclError(code, why);
}

void check_room(const void* target, size_t room, size_t bytes) {
  require(target != nullptr, "the destination is null");
  if (bytes <= room) return;
  refuse_copy(ACL_ERROR_RT_PARAM_INVALID,
              fmt::format("{} bytes do not fit the {} of the destination", bytes, room));
}

void check_rows(const Copy& copy, aclrtMemcpyKind kind) {
  require(copy.target != nullptr, "the destination is null");
  if (copy.bytes > std::min(copy.target_pitch, copy.source_pitch)) {
    refuse_copy(ACL_ERROR_INVALID_PARAM, "the width is greater than a pitch");
  }
  if (copy.rows > SIZE_MAX / std::max(copy.target_pitch, copy.source_pitch)) {
    refuse_copy(ACL_ERROR_INVALID_PARAM, "the rows pass the end of all memory");
  }
  if (kind == ACL_MEMCPY_HOST_TO_HOST) {
    refuse_copy(ACL_ERROR_INVALID_PARAM, "rows cannot be copied within the host");
  }
}

aclrtMemcpyKind direction_of(const Copy& copy) {
  if (on_device(copy.source)) {
    return on_device(copy.target) ? ACL_MEMCPY_DEVICE_TO_DEVICE : ACL_MEMCPY_DEVICE_TO_HOST;
  }
  return on_device(copy.target) ? ACL_MEMCPY_HOST_TO_DEVICE : ACL_MEMCPY_HOST_TO_HOST;
}

// Says how the kind contradicts the pointers, if it does.
std::string contradiction(const Copy& copy, aclrtMemcpyKind kind) {
  constexpr const char* kNames[] = {"HOST_TO_HOST", "HOST_TO_DEVICE", "DEVICE_TO_HOST",
                                    "DEVICE_TO_DEVICE"};
  require(copy.source != nullptr, "the source is null");
  if (kind == ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE) kind = ACL_MEMCPY_HOST_TO_DEVICE;
  if (static_cast<unsigned>(kind) > ACL_MEMCPY_DEFAULT) {
    refuse_copy(ACL_ERROR_INVALID_PARAM, "the kind is not one that this call takes");
  }
  if (kind == ACL_MEMCPY_DEFAULT || kind == direction_of(copy)) return "";
  return fmt::format("the kind is ACL_MEMCPY_{}, but the pointers make it ACL_MEMCPY_{}",
                     kNames[kind], kNames[direction_of(copy)]);
}

void copy_now(const Copy& copy, aclrtMemcpyKind kind) {
  if (const std::string wrong = contradiction(copy, kind); !wrong.empty()) {
    Process::get().warn(wrong);
  }
  watch(copy.source, copy.extent(copy.source_pitch));
  watch(copy.target, copy.extent(copy.target_pitch));
  transfer(copy);
}

// The chip's DMA cannot reach pageable memory, so the host waits and then does the work itself.
void queue(aclrtStream stream, bool pageable, std::function<void()> work) {
  const StreamId id = handles().stream_for_work(stream);
  if (!pageable) return Process::get().streams().copy(id, std::move(work));
  Process::get().synchronise(id);
  work();
}

void copy_later(const Copy& copy, aclrtMemcpyKind kind, aclrtStream stream) {
  const std::string wrong = contradiction(copy, kind);
  const bool pageable = is_pageable(copy.source) || is_pageable(copy.target);
  if (direction_of(copy) == ACL_MEMCPY_HOST_TO_HOST) {
    refuse_copy(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "a copy within the host cannot be asynchronous");
  }
  // The runtime corrects the kind only if it knows both pointers.
  if (!wrong.empty() && pageable) refuse_copy(ACL_ERROR_RT_PARAM_INVALID, wrong);
  if (!wrong.empty()) Process::get().warn(wrong);
  queue(stream, pageable,
        [copy, check_source = watch(copy.source, copy.extent(copy.source_pitch)),
         check_target = watch(copy.target, copy.extent(copy.target_pitch))] {
          check_source();
          check_target();
          transfer(copy);
        });
}

std::function<void()> setter(void* target, size_t room, int32_t value, size_t count) {
  check_room(target, room, count);
  if (is_pageable(target)) {
    Process::get().warn("setting host memory that is not from aclrtMallocHost is undefined");
  }
  return [=, check = watch(target, count)] {
    check();
    std::memset(writable(target, count), value, count);
  };
}

}  // namespace

aclError aclrtMemcpy(void* dst, size_t room, const void* src, size_t count, aclrtMemcpyKind kind) {
  return Process::get().call(__func__, [&] {
    if (count == 0) return;
    check_room(dst, room, count);
    copy_now({dst, src, count}, kind);
  });
}

aclError aclrtMemcpyAsync(void* dst, size_t room, const void* src, size_t count,
                          aclrtMemcpyKind kind, aclrtStream stream) {
  return Process::get().call(__func__, [&] {
    if (count == 0) return;
    check_room(dst, room, count);
    copy_later({dst, src, count}, kind, stream);
  });
}

aclError aclrtMemcpy2d(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width,
                       size_t height, aclrtMemcpyKind kind) {
  return Process::get().call(__func__, [&] {
    const Copy copy{dst, src, width, height, dst_pitch, src_pitch};
    if (copy.empty()) return;
    check_rows(copy, kind);
    copy_now(copy, kind);
  });
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dst_pitch, const void* src, size_t src_pitch,
                            size_t width, size_t height, aclrtMemcpyKind kind, aclrtStream stream) {
  return Process::get().call(__func__, [&] {
    const Copy copy{dst, src, width, height, dst_pitch, src_pitch};
    if (copy.empty()) return;
    check_rows(copy, kind);
    copy_later(copy, kind, stream);
  });
}

aclError aclrtMemset(void* dst, size_t room, int32_t value, size_t count) {
  return Process::get().call(__func__, [&] {
    if (count != 0) setter(dst, room, value, count)();
  });
}

aclError aclrtMemsetAsync(void* dst, size_t room, int32_t value, size_t count, aclrtStream stream) {
  return Process::get().call(__func__, [&] {
    if (count != 0) queue(stream, is_pageable(dst), setter(dst, room, value, count));
  });
}
