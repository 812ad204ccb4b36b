// Address registers, and the loads and stores that take their offset from one.
#pragma once

#include "cce/dma.h"
#include "cce/registers_transfers.h"

namespace kiln::reg {

template <class Pointer>
KILN_INLINE auto offset_by(Pointer base, Offset offset) {
  return (Pointer)((uint64_t)base + offset.bytes);
}

template <unsigned kBytes>
KILN_INLINE Offset indexed_offset(uint16_t index0, uint32_t stride0, uint16_t index1 = 0,
                                  uint32_t stride1 = 0, uint16_t index2 = 0, uint32_t stride2 = 0,
                                  uint16_t index3 = 0, uint32_t stride3 = 0) {
  const uint32_t elements =
      index0 * stride0 + index1 * stride1 + index2 * stride2 + index3 * stride3;
  return {static_cast<int32_t>(elements * kBytes)};
}

// The chip multiplies each stride by the counter of a hardware loop. C++ loops are ordinary
// branches here, so the passes through this call stand for the counter of a single loop.
template <unsigned kBytes, class... Inner>
KILN_INLINE Offset generate_offset(uint32_t stride, Inner...) {
  if constexpr (sizeof...(Inner) > 0) {
    refuse("Kiln lacks vag_b8, vag_b16 and vag_b32 (asc_update_addr_reg) for nested loops",
           "add the outer loops' offsets to the pointer, or use CreateAddrReg with the indices");
  }
  return {static_cast<int32_t>(__kiln_vf_passes() * stride * kBytes)};
}

}  // namespace kiln::reg

#define KILN_ADDRESS_GENERATOR(bits)                           \
  template <class... Strides>                                  \
  KILN_INLINE vector_address vag_b##bits(Strides... strides) { \
    return kiln::reg::generate_offset<bits / 8>(strides...);   \
  }
KILN_ADDRESS_GENERATOR(8)
KILN_ADDRESS_GENERATOR(16)
KILN_ADDRESS_GENERATOR(32)
#undef KILN_ADDRESS_GENERATOR

template <class D, class Pointer, class Spread>
KILN_INLINE void vld(D& dst, Pointer base, vector_address offset, Spread spread) {
  vlds(dst, kiln::reg::offset_by(base, offset), 0, spread);
}

template <class D, class D1, class Pointer, class Spread>
KILN_INLINE void vld(D& even, D1& odd, Pointer base, vector_address offset, Spread spread) {
  vlds(even, odd, kiln::reg::offset_by(base, offset), 0, spread);
}

template <class S, class Pointer, class Spread>
KILN_INLINE void vst(const S& src, Pointer base, vector_address offset, Spread spread,
                     const vector_bool& mask) {
  vsts(src, kiln::reg::offset_by(base, offset), 0, spread, mask);
}

template <class S, class S1, class Pointer, class Spread>
KILN_INLINE void vst(const S& even, const S1& odd, Pointer base, vector_address offset,
                     Spread spread, const vector_bool& mask) {
  vsts(even, odd, kiln::reg::offset_by(base, offset), 0, spread, mask);
}

template <class Pointer, class Spread>
KILN_INLINE void pld(vector_bool& dst, Pointer base, vector_address offset, Spread spread) {
  plds(dst, base, offset.bytes, spread);
}

template <class Pointer, class Spread>
KILN_INLINE void pst(const vector_bool& src, Pointer base, vector_address offset, Spread spread) {
  psts(src, base, offset.bytes, spread);
}

template <class Pointer>
KILN_INLINE void vlda(vector_align& carry, Pointer base, vector_address offset) {
  vldas(carry, kiln::reg::offset_by(base, offset));
}

template <class D, class Pointer>
KILN_INLINE void vldu(D& dst, vector_align& carry, vector_address& offset, Pointer base,
                      uint32_t increment) {
  vldus(dst, carry, kiln::reg::offset_by(base, offset));
  offset.bytes += increment * sizeof(*base);
}

// Stores a whole register.
template <class S, class Pointer, class Post>
KILN_INLINE void vstu(vector_align& carry, vector_address& offset, const S& src, Pointer base,
                      Post) {
  __kiln_vstore_unaligned(KILN_ID(src), KILN_ID(carry), kiln::reg::address(base) + offset.bytes,
                          CCE_VL);
  if constexpr (kiln::reg::kPost<Post>) offset.bytes += CCE_VL;
}

template <class Pointer>
KILN_INLINE void vsta(vector_align& carry, Pointer, vector_address) {
  __kiln_vstore_flush(KILN_ID(carry));
}
