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

// A variable takes the next free bytes when its declaration first runs in a block, so the other
// kernels of an image take none. `Site` is a type that only this declaration has.
template <class Variable, class Site>
KILN_INLINE Variable& on_chip(Site, const char* name) {
  constexpr Space kSpace = memory_of<Variable>;
  constexpr uint32_t kAlignment = alignment_in(kSpace);
  constexpr uint32_t kBytes = (sizeof(Variable) + kAlignment - 1) / kAlignment * kAlignment;
  uint32_t& end = end_of_variable<Site>;
  if (end == 0) {
    end = bytes_declared<kSpace> += kBytes;
    if (kSpace == Space::ub ? kRunsVector : kRunsCube) {
      __kiln_region_begin(kSpace, end - kBytes, kBytes, name);
    }
  }
  return *(Variable*)uint64_t{end - kBytes};
}

}  // namespace kiln
