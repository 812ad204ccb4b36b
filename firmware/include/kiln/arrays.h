// Variables in the on-chip buffers. `kiln cc` turns `__ubuf__ T name[N];` into a reference to what
// on_chip() gives.
#pragma once

#include "kiln/core.h"

namespace kiln {

// The numbers of the address spaces are those of Space.
template <class T>
struct MemoryOf : std::integral_constant<Space, Space::gm> {};
template <class T, int kSpace>
struct MemoryOf<T __attribute__((address_space(kSpace)))>
    : std::integral_constant<Space, static_cast<Space>(kSpace)> {};
#ifdef __CCE_AICORE__
template <class T>
struct MemoryOf<__ubuf__ T> : std::integral_constant<Space, Space::ub> {};
#endif
template <class T>
inline constexpr Space memory_of = MemoryOf<std::remove_all_extents_t<T>>::value;

constexpr uint32_t alignment_in(Space space) {
  if (space == Space::l0a || space == Space::l0b) return 512;
  return space == Space::l0c ? 1024 : space == Space::fb ? 128 : space == Space::bt ? 64 : 32;
}

template <Space kSpace>
inline uint32_t bytes_declared;
template <class Site>
inline uint32_t end_of_variable;

// The `__kiln_place` of a function tells whose its variables are. Each function that starts threads
// declares a type of its own with that name.
struct ScalarCode;
struct AnyThread;

// Threads cannot write globals, so their variables are placed before the kernel starts, from
// address 0: first those of the functions that threads call, and then those of the functions that
// start threads, which never run together and so share their bytes.
template <class Place>
inline uint32_t thread_bytes;
inline uint32_t most_thread_bytes;  // of any function that starts threads

struct ThreadVariable {
  uint32_t offset;

  KILN_INLINE ThreadVariable(uint32_t& end, uint32_t bytes) : offset(end) {
    end += bytes;
    if (&end != &thread_bytes<AnyThread> && end > most_thread_bytes) most_thread_bytes = end;
    bytes_declared<Space::ub> = thread_bytes<AnyThread> + most_thread_bytes;
  }
};
template <class Place, class Site, uint32_t kBytes>
__attribute__((init_priority(101))) inline const ThreadVariable thread_variable{thread_bytes<Place>,
                                                                                kBytes};

// A variable of scalar code takes the next free bytes when its declaration first runs in a block,
// so the other kernels of an image take none. `Site` is a type that only this declaration has.
template <class Variable, class Place, class Site>
KILN_INLINE Variable& on_chip(Site, const char* name) {
  constexpr Space kSpace = memory_of<Variable>;
  constexpr uint32_t kAlignment = alignment_in(kSpace);
  constexpr uint32_t kBytes = (sizeof(Variable) + kAlignment - 1) / kAlignment * kAlignment;
  if constexpr (std::is_same_v<Place, ScalarCode>) {
    uint32_t& end = end_of_variable<Site>;
    if (end == 0) {
      end = bytes_declared<kSpace> += kBytes;
      if (kSpace == Space::ub ? kRunsVector : kRunsCube) {
        __kiln_region_begin(kSpace, end - kBytes, kBytes, name);
      }
    }
    return *(Variable*)uint64_t{end - kBytes};
  } else {
    const uint32_t base = std::is_same_v<Place, AnyThread> ? 0 : thread_bytes<AnyThread>;
    return *(Variable*)uint64_t{base + thread_variable<Place, Site, kBytes>.offset};
  }
}

// `extern __ubuf__ T name[];` starts after the variables that are placed so far.
template <class Variable>
KILN_INLINE Variable& after_declared() {
  return *(Variable*)uint64_t{bytes_declared<memory_of<Variable>>};
}

}  // namespace kiln

#ifdef __NPU_COMPILER_INTERNAL_PURE_SIMT__
using __kiln_place = kiln::AnyThread;
#else
using __kiln_place = kiln::ScalarCode;
#endif
