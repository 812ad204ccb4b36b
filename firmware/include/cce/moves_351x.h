// The intrinsics of the DMA pipes, the Cube path and the scalar unit that only 351x has.
#pragma once

#if KILN_ARCH == 3510
#include "cce/cube.h"
#include "cce/system.h"
#include "cce/vector_move.h"

// Lengths and strides count blocks.
KILN_INLINE void copy_gm_to_cbuf_v2(__cbuf__ void* dst, const __gm__ void* src, uint8_t sid,
                                    uint32_t bursts, uint32_t blocks, uint8_t padding,
                                    uint8_t cache, uint64_t src_stride, uint32_t dst_stride) {
  if (padding != PAD_NONE) {
    kiln::refuse("Kiln lacks the channel padding modes of copy_gm_to_cbuf_v2",
                 "use mode 0, or an ND to NZ copy, which pads rows with zeros");
  }
  src = kiln::with_l2_control(src, cache);
  __kiln_copy_gm_to_cbuf_align_v2<kiln::Type::u8>(dst, src, bursts, blocks * 32, src_stride * 32,
                                                  dst_stride * 32);
}

template <class T, class... Rest>
KILN_INLINE void load_gm_to_cbuf_2dv2_s4(__cbuf__ T* dst, Rest... rest) {
  load_gm_to_cbuf_2dv2((__cbuf__ int4x2_t*)dst, rest...);
}

// `window` holds the first row and column, 16 bits each, and the rows and columns, 8 bits each.
// `strides` holds that of the source below that of the destination.
#define KILN_PACKED_LOAD(name, to)                                                              \
  template <class T>                                                                            \
  KILN_INLINE void name(to T* dst, const __cbuf__ void* src, uint64_t window, uint64_t strides, \
                        bool transpose) {                                                       \
    name(dst, src, uint16_t(window), uint16_t(window >> 16), uint8_t(window >> 32),             \
         uint8_t(window >> 40), int16_t(strides), uint16_t(strides >> 16), transpose);          \
  }
KILN_PACKED_LOAD(load_cbuf_to_ca, __ca__)
KILN_PACKED_LOAD(load_cbuf_to_cb, __cb__)
KILN_PACKED_LOAD(load_cbuf_to_ca_s4, __ca__)
KILN_PACKED_LOAD(load_cbuf_to_cb_s4, __cb__)
#undef KILN_PACKED_LOAD

// The mode already says that the result has 4 bits.
#define KILN_FIXPIPE_S4(name)                          \
  template <class... Arguments>                        \
  KILN_INLINE void name##_s4(Arguments... arguments) { \
    name(arguments...);                                \
  }
KILN_FIXPIPE_S4(copy_matrix_cc_to_gm)
KILN_FIXPIPE_S4(copy_matrix_cc_to_cbuf)
KILN_FIXPIPE_S4(copy_matrix_cc_to_ub)
#undef KILN_FIXPIPE_S4

// Bits 31:13 are the top of a float. The rest is for Fixpipe's second stage.
KILN_INLINE void set_relu_alpha(uint64_t alphas) {
  __kiln_sreg_set(kiln::SpecialRegister::leaky_alpha, alphas & 0xffffe000);
}
// Only that second stage reads it, and a Fixpipe that asks for the stage is refused.
KILN_INLINE void set_quant_post(uint64_t) {}
// Tunes reads across PCIe, and GM here is never on the host.
KILN_INLINE void set_pcie_rd_ctrl(uint64_t) {}

// The repeats are in bits 63:56.
template <class T>
KILN_INLINE void vbs(__ubuf__ T* dst, kiln::UbSource scores, kiln::UbSource indices,
                     uint64_t config) {
  vbitsort(dst, scores, indices, config >> 56);
}

KILN_INLINE void dci() { __kiln_dci_all(); }

namespace bisheng::cce {
// Marks a place for the vendor's profiler. Kiln's trace has every command with its line.
template <pipe_t, uint16_t = 0>
KILN_INLINE void mark_stamp(uint16_t = 0) {}
}  // namespace bisheng::cce

// All of UB but the 8 KB that the compiler keeps.
KILN_INLINE int64_t get_shmem_sz() { return __kiln_core_info(kiln::Fact::ub_bytes) - 8 * 1024; }

// Tells the vendor's optimiser how far a buffer reaches.
template <class Address>
KILN_INLINE Address set_ub_addr_upper_bound(Address address, uint64_t /*bytes*/) {
  return address;
}
#endif
