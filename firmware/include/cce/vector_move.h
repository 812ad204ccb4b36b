// Fills, gathers, transposition and sorting.
#pragma once

#include "cce/vector_state.h"

template <class T, class Scalar>
KILN_INLINE void vector_dup(__ubuf__ T* dst, Scalar value, uint8_t repeat, uint16_t dst_block,
                            uint16_t /*src_block*/, uint16_t dst_repeat, uint16_t /*src_repeat*/) {
  __kiln_vector_dup<kiln::type_of<T>>(dst, static_cast<T>(value), repeat, dst_block, dst_repeat);
}

template <class T>
KILN_INLINE void vbrcb(__ubuf__ T* dst, kiln::UbSource src, uint16_t dst_block, uint16_t dst_repeat,
                       uint8_t repeat) {
  __kiln_vbrcb<kiln::type_of<T>>(dst, src, dst_block, dst_repeat, repeat);
}

template <class T>
KILN_INLINE void vgather(__ubuf__ T* dst, kiln::UbSource offsets, uint32_t base,
                         uint16_t dst_repeat, uint8_t repeat) {
  __kiln_vgather<kiln::type_of<T>>(dst, offsets, base, dst_repeat, repeat);
}

template <class T>
KILN_INLINE void vgatherb(__ubuf__ T* dst, kiln::UbSource offsets, uint32_t base,
                          uint16_t dst_repeat, uint8_t dst_block, uint8_t repeat) {
  __kiln_vgatherb(dst, offsets, base, dst_repeat, dst_block, repeat);
}

template <class T, class Pattern>
KILN_INLINE void vreducev2(__ubuf__ T* dst, kiln::UbSource src, kiln::UbSource bits,
                           uint16_t repeat, uint8_t src_block, Pattern pattern, uint16_t src_repeat,
                           uint8_t bits_repeat) {
  __kiln_vreducev2<kiln::type_of<T>>(dst, src, bits, repeat, src_block, pattern, src_repeat,
                                     bits_repeat);
}

// The results are packed, so the destination's strides and the bits' block stride say nothing.
template <class T>
KILN_INLINE void vreduce(__ubuf__ T* dst, kiln::UbSource src, kiln::UbSource bits, uint8_t repeat,
                         uint8_t /*dst_block*/, uint8_t src_block, uint8_t /*bits_block*/,
                         uint8_t /*dst_repeat*/, uint8_t src_repeat, uint8_t bits_repeat) {
  vreducev2(dst, src, bits, repeat, src_block, 0, src_repeat, bits_repeat);
}

template <class T>
KILN_INLINE void vtranspose(__ubuf__ T* dst, kiln::UbSource src) {
  static_assert(sizeof(T) == 2, "vtranspose takes 16-bit elements");
  __kiln_vtranspose(dst, src);
}

KILN_INLINE void scatter_vnchwconv_b8(ub_addr8_t dst, ub_addr8_t src, uint8_t repeat,
                                      uint16_t dst_repeat, uint16_t src_repeat, bool dst_high,
                                      bool src_high) {
  __kiln_vnchwconv<kiln::Type::u8>(dst, src, repeat, dst_repeat, src_repeat, dst_high, src_high);
}
KILN_INLINE void scatter_vnchwconv_b16(ub_addr8_t dst, ub_addr8_t src, uint8_t repeat,
                                       uint16_t dst_repeat, uint16_t src_repeat) {
  __kiln_vnchwconv<kiln::Type::u16>(dst, src, repeat, dst_repeat, src_repeat);
}
KILN_INLINE void scatter_vnchwconv_b32(ub_addr8_t dst, ub_addr8_t src, uint8_t repeat,
                                       uint16_t dst_repeat, uint16_t src_repeat) {
  __kiln_vnchwconv<kiln::Type::u32>(dst, src, repeat, dst_repeat, src_repeat);
}

template <class T>
KILN_INLINE void vbitsort(__ubuf__ T* dst, kiln::UbSource scores, kiln::UbSource indices,
                          uint8_t repeat) {
  __kiln_vbitsort<kiln::type_of<T>>(dst, scores, indices, repeat);
}

// `lengths` has 16 bits for each list. In `config`, bits 7:0 are the repeats, 11:8 tell the valid
// lists, and 12 stops the merge when one runs out. `lists` may end after the last valid one.
template <class T, class List>
KILN_INLINE void vmrgsort4(__ubuf__ T* dst, const List* lists, uint64_t lengths, uint64_t config) {
  const uint64_t valid = config >> 8 & 15;
  uint64_t at[4] = {};
  for (int i = 0; i < 4; ++i) {
    if (valid >> i & 1) at[i] = (uint64_t)lists[i];
  }
  __kiln_vmrgsort4<kiln::type_of<T>>(dst, at[0], at[1], at[2], at[3], lengths & 0xffff,
                                     lengths >> 16 & 0xffff, lengths >> 32 & 0xffff, lengths >> 48,
                                     valid, config >> 12 & 1, config & 0xff);
}
template <class T, class List>
KILN_INLINE void vmrgsort4(__ubuf__ T* dst, const List* lists, uint8_t repeat, uint16_t length0,
                           uint16_t length1, uint16_t length2, uint16_t length3, bool stop,
                           uint8_t valid) {
  const uint64_t lengths =
      length0 | uint64_t{length1} << 16 | uint64_t{length2} << 32 | uint64_t{length3} << 48;
  vmrgsort4(dst, lists, lengths, repeat | (valid & 15) << 8 | stop << 12);
}
