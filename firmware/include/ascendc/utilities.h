// The parts of the framework that are built on the copy and vector calls.
#pragma once

#include "ascendc/data_copy.h"
#include "ascendc/pipe.h"
#include "ascendc/vector.h"

namespace AscendC {

// Fills GM through the part of UB that TPipe has not handed out.
template <class T>
KILN_INLINE void InitOutput(GlobalTensor<T> output, uint32_t count, T value = 0) {
  if constexpr (!kiln::kRunsVector) return;
  LocalTensor<T> source;
  PopStackBuffer<T, TPosition::VECCALC>(source);
  const uint32_t step = Std::min(count, source.GetSize());
  ascendc_assert(step > 0 || count == 0, "InitOutput needs some free UB\n");
  pipe_barrier(PIPE_ALL);
  Duplicate(source, value, step);
  pipe_barrier(PIPE_ALL);
  for (uint32_t done = 0; done < count; done += step) {
    const uint32_t bytes = Std::min(step, count - done) * sizeof(T);
    DataCopyPad(output[done], source, DataCopyExtParams{1, bytes, 0, 0, 0});
  }
  pipe_barrier(PIPE_ALL);
}

template <class T>
KILN_INLINE void InitGlobalMemory(GlobalTensor<T>& output, uint64_t count, T value) {
  InitOutput(output, count, value);
}

// From float to int32_t, in any of the four directed or nearest modes.
template <class From, class To, RoundMode kMode>
KILN_INLINE To ScalarCast(From value) {
  static_assert(std::is_same_v<From, float> && std::is_same_v<To, int32_t> &&
                    kMode != RoundMode::CAST_ODD && kMode != RoundMode::CAST_NONE,
                "Kiln's ScalarCast converts float to int32_t, with a named rounding");
  const double whole = kMode == RoundMode::CAST_FLOOR   ? __builtin_floorf(value)
                       : kMode == RoundMode::CAST_CEIL  ? __builtin_ceilf(value)
                       : kMode == RoundMode::CAST_ROUND ? __builtin_roundf(value)
                       : kMode == RoundMode::CAST_TRUNC ? __builtin_truncf(value)
                                                        : __builtin_rintf(value);
  return whole != whole ? 0 : static_cast<To>(Std::min(Std::max(whole, INT32_MIN), INT32_MAX));
}

}  // namespace AscendC
