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
template <class T>
KILN_INLINE void Fill(GlobalTensor<T>& output, uint64_t count, T value) {
  InitOutput(output, count, value);
}

// From float: to int32_t in a directed or nearest mode, or to half by rounding to odd.
template <class From, class To, RoundMode kMode>
KILN_INLINE To ScalarCast(From value) {
  static_assert(std::is_same_v<From, float>, "ScalarCast converts from float");
  if constexpr (std::is_same_v<To, half>) {
    static_assert(kMode == RoundMode::CAST_ODD, "ScalarCast to half takes CAST_ODD");
    return conv_f322f16o(value);
  } else {
    static_assert(std::is_same_v<To, int32_t> && kMode != RoundMode::CAST_ODD &&
                      kMode != RoundMode::CAST_NONE,
                  "ScalarCast converts to half, or to int32_t with a named rounding");
    return kMode == RoundMode::CAST_FLOOR   ? conv_f322s32f(value)
           : kMode == RoundMode::CAST_CEIL  ? conv_f322s32c(value)
           : kMode == RoundMode::CAST_ROUND ? conv_f322s32a(value)
           : kMode == RoundMode::CAST_TRUNC ? conv_f322s32z(value)
                                            : conv_f322s32r(value);
  }
}

}  // namespace AscendC
