// The temporary space of the high-level calls, and what they ask of their operands.
#pragma once

#include "ascendc/pipe.h"
#include "ascendc/vector.h"

namespace AscendC::detail {

template <class T>
inline constexpr bool kIsFloating = SupportType<T, half, float>();

template <class T>
inline constexpr uint32_t kBlockLanes = ONE_BLK_SIZE / sizeof(T);
template <class T>
inline constexpr uint32_t kRepeatLanes = ONE_REPEAT_BYTE_SIZE / sizeof(T);

// For a call that was given no temporary space: the part of UB that TPipe has not handed out.
KILN_INLINE LocalTensor<uint8_t> spare_ub() {
  LocalTensor<uint8_t> spare;
  PopStackBuffer<uint8_t, TPosition::VECCALC>(spare);
  return spare;
}

KILN_INLINE void require_space(const char* call, const LocalTensor<uint8_t>& space,
                               uint32_t bytes) {
  if (space.GetLength() >= bytes) return;
  __kiln_report_finding(kiln::Finding::bounds, kiln::Severity::fatal,
                        "%s needs at least %d bytes of temporary space, and has %d",
                        "pass a larger sharedTmpBuffer, or leave that much of UB unallocated", call,
                        bytes, space.GetLength());
}

template <class T>
KILN_INLINE void require_apart(const char* call, const LocalTensor<T>& dst,
                               const LocalTensor<T>& src, uint32_t count) {
  const uint64_t bytes = count * sizeof(T);
  if (dst.address() >= src.address() + bytes || src.address() >= dst.address() + bytes) return;
  __kiln_report_finding(kiln::Finding::bounds, kiln::Severity::error,
                        "%s keeps partial results in its destination, which overlaps a source",
                        "give the destination a buffer of its own", call);
}

}  // namespace AscendC::detail
