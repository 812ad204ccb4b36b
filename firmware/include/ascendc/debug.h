// Printing and assertions in kernels.
#pragma once

#include <assert.h>

#include "ascendc/tensor.h"
#include "cce/system.h"

namespace AscendC {

template <class... Values>
KILN_INLINE void printf(const char* format, Values... values) {
  kiln::print(format, values...);
}
template <class... Values>
KILN_INLINE void PRINTF(const char* format, Values... values) {
  kiln::print(format, values...);
}

namespace detail {

template <class... Values>
KILN_INLINE void check(bool holds, const char* condition, const char* format = nullptr,
                       Values... values) {
  if (holds) return;
  if (format != nullptr) kiln::print(format, values...);
  __kiln_assert_true(0, "%s", condition);
}

}  // namespace detail

template <class T>
KILN_INLINE void DumpTensor(const LocalTensor<T>& tensor, uint32_t label, uint32_t count) {
  if (tensor.space() == kiln::Space::ub ? kiln::kRunsVector : kiln::kRunsCube) {
    kiln::dump<T>(tensor.space(), tensor.address(), label, count);
  }
}
template <class T>
KILN_INLINE void DumpTensor(const GlobalTensor<T>& tensor, uint32_t label, uint32_t count) {
  kiln::dump<T>(kiln::Space::gm, (uint64_t)tensor.GetPhyAddr(), label, count);
}
template <class Tensor>
KILN_INLINE void DumpAccChkPoint(const Tensor& tensor, uint32_t label, uint32_t first,
                                 uint32_t count) {
  DumpTensor(tensor[first], label, count);
}

// Watches the 32-byte blocks of UB from startAddr to endAddr.
struct CheckLocalMemoryIAParam {
  uint8_t enableBit = 0;
  uint32_t startAddr = 0;
  uint32_t endAddr = 0;
  bool isScalarRead = false;
  bool isScalarWrite = false;
  bool isVectorRead = false;
  bool isVectorWrite = false;
  bool isMteRead = false;
  bool isMteWrite = false;
  bool isEnable = false;
  uint32_t reserved = 0;
};

KILN_INLINE void CheckLocalMemoryIA(const CheckLocalMemoryIAParam& watch) {
  if constexpr (!kiln::kRunsVector) return;
  const int kinds = watch.isScalarRead | watch.isScalarWrite << 1 | watch.isVectorRead << 2 |
                    watch.isVectorWrite << 3 | watch.isMteRead << 4 | watch.isMteWrite << 5;
  __kiln_ub_check(watch.enableBit, watch.startAddr, watch.endAddr, watch.isEnable ? kinds : 0);
}

}  // namespace AscendC

#define ascendc_assert(condition, ...) \
  ::AscendC::detail::check(static_cast<bool>(condition), #condition, ##__VA_ARGS__)
#define ASCENDC_ASSERT(condition, action) ascendc_assert(condition)
#define ASSERT(condition) ascendc_assert(condition)

// A kernel's assert may carry a message.
#undef assert
#ifdef NDEBUG
#define assert(...) static_cast<void>(0)
#elif defined(__CCE_AICORE__)
#define assert(...) ascendc_assert(__VA_ARGS__)
#else
#define assert(condition, ...) \
  ((condition) ? void() : __assert_fail(#condition, __FILE__, __LINE__, __PRETTY_FUNCTION__))
#endif
