// What the vendor's build gives an operator's kernel before its first line. Kiln defines
// TILING_KEY_VAR, and KILN_TILING_STRUCT as the struct that GET_TILING_DATA reads.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "kernel_tiling/kernel_tiling.h"

// Operators compare ORIG_DTYPE_ and FORMAT_ in #if, so DT_FLOAT and its kin must be macros. For a
// program that holds host code too, the vendor's library would make them enumerators.
#if defined(__NPU_DEVICE__) && defined(KILN_VENDOR_LIBRARY)
#undef __NPU_DEVICE__
#include "kernel_type.h"
#define __NPU_DEVICE__ 1
#elif defined(__NPU_DEVICE__)
#include "kiln/type_numbers.h"
#elif defined(__NPU_HOST__) && defined(KILN_VENDOR_LIBRARY)
// A unit test compiles the kernel for the host too. The library comes before a test's header can
// define its names as macros. What follows is told that it is on a core, as in the vendor's CPU
// mode; or else headers that tiling code shares would put stand-ins in place of the library.
#include "kernel_operator.h"
namespace AscendC {
namespace Reg {}
namespace MicroAPI = Reg;
}  // namespace AscendC
#if KILN_ARCH == 2201
#define __CCE_AICORE__ 220
#else
#define __CCE_AICORE__ 310
#endif
#endif

// A kernel may also name its cores on the 310P. The vendor's build passes over those on other
// chips.
#define KILN_CORES_OF_KERNEL_TYPE_AICORE
#define KILN_CORES_OF_KERNEL_TYPE_VECTORCORE
#define KILN_CORES_OF_KERNEL_TYPE_MIX_AICORE
#define KILN_CORES_OF_KERNEL_TYPE_MIX_VECTOR_CORE

namespace kiln {

// Does nothing. `kiln op` finds it in the image, and learns the struct's fields from its parameter.
template <class Tiling>
__aicore__ __attribute__((noinline)) void tiling_data_is(const Tiling* none) {
  static_assert(sizeof(Tiling) > 0);  // or else clang describes only its name
  __asm__ volatile("");
}

template <class T>
KILN_INLINE void load_tiling(T& to, const __gm__ void* from) {
  using Word = std::conditional_t<alignof(T) % 8 == 0, uint64_t,
                                  std::conditional_t<alignof(T) % 4 == 0, uint32_t, uint8_t>>;
  for (size_t i = 0; i < sizeof(T) / sizeof(Word); ++i) {
    ((Word*)&to)[i] = ((const volatile __gm__ Word*)from)[i];
  }
  pipe_barrier(PIPE_ALL);
}

}  // namespace kiln

#define GET_TILING_DATA_WITH_STRUCT(type, name, tiling) \
  ::kiln::tiling_data_is<type>(nullptr);                \
  type name;                                            \
  ::kiln::load_tiling(name, tiling);

#define GET_TILING_DATA(name, tiling) GET_TILING_DATA_WITH_STRUCT(KILN_TILING_STRUCT, name, tiling)

#define GET_TILING_DATA_MEMBER(type, member, name, tiling) \
  ::kiln::tiling_data_is<type>(nullptr);                   \
  decltype(((type*)nullptr)->member) name;                 \
  ::kiln::load_tiling(name, (const __gm__ uint8_t*)(tiling) + __builtin_offsetof(type, member));

#define __tiling_data_ptr__ __gm__ const
#define GET_TILING_DATA_PTR_WITH_STRUCT(type, name, tiling) \
  ::kiln::tiling_data_is<type>(nullptr);                    \
  __tiling_data_ptr__ type* name = (__tiling_data_ptr__ type*)(tiling);

#define COPY_TILING_WITH_STRUCT(type, from, name)               \
  type name##_copy;                                             \
  ::kiln::load_tiling(name##_copy, (const __gm__ void*)(from)); \
  const type* name = &name##_copy;

#define COPY_TILING_WITH_ARRAY(type, count, from, name)         \
  type name##_copy[count];                                      \
  ::kiln::load_tiling(name##_copy, (const __gm__ void*)(from)); \
  const type(*name)[count] = &name##_copy;

#define REGISTER_TILINGDATA_SIZE(type, counter)
