// The CCE intrinsics that move data, and the registers that they read. `sid` says nothing that Kiln
// models, and a cache control argument only whether the transfer goes past L2.
#pragma once

#include "kiln/core.h"

enum pad_t : uint8_t {
  PAD_NONE,
  PAD_MODE1,
  PAD_MODE2,
  PAD_MODE3,
  PAD_MODE4,
  PAD_MODE5,
  PAD_MODE6,
  PAD_MODE7,
  PAD_MODE8,
};

namespace kiln {

// The suffix of a move, which cares only for an element's width. 64-bit elements move as pairs.
template <class T>
inline constexpr Type raw_type_of =
    sizeof(T) == 1 ? Type::u8 : (sizeof(T) == 2 ? Type::u16 : Type::u32);

template <class T>
using element_t = std::conditional_t<std::is_void_v<plain_t<T>>, uint8_t, plain_t<T>>;

// The address with the mark of a transfer past L2, for the cache controls that allocate no line.
template <class Pointer>
KILN_INLINE Pointer with_l2_control(Pointer address, uint8_t control) {
  constexpr uint64_t kNoAllocation = 4;
  return (Pointer)((uint64_t)address | (control & kNoAllocation) << 60);
}

constexpr uint64_t field(uint64_t value, unsigned low, unsigned width) {
  return (value >> low) & ((uint64_t{1} << width) - 1);
}

template <class T>
KILN_INLINE uint64_t bits_in(T value) {
  uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value < sizeof bits ? sizeof value : sizeof bits);
  return bits;
}

KILN_INLINE void refuse(const char* message, const char* fix) {
  __kiln_report_finding(Finding::unsupported, Severity::fatal, message, fix);
}

// The values of register `atomic_op`.
enum class AtomicOp { none, add, max, min };

// As on the chip, naming a type turns the mode on, and the operation starts as add.
KILN_INLINE void set_atomic_type(Type type) {
  __kiln_sreg_set(SpecialRegister::atomic_type, type);
  if (__kiln_sreg_get(SpecialRegister::atomic_op) == 0) {
    __kiln_sreg_set(SpecialRegister::atomic_op, AtomicOp::add);
  }
}

// One pass of each loop is the state after reset.
KILN_INLINE void set_loop_sizes(SpecialRegister name, uint64_t sizes) {
  __kiln_sreg_set(name, sizes == (1 << 21 | 1) ? 0 : sizes);
}

// What the chip keeps in registers for the next N-dimensional copy.
struct NdDmaState {
  uint64_t strides[5];  // destination in 19:0, source in 59:20
  uint64_t pads;        // left and right of dimensions 1 to 4, a byte each
  uint64_t value;
};
inline NdDmaState nddma_state;

// Until it is, UB gets whatever padding an earlier kernel left in the register.
inline bool pad_value_set;
KILN_INLINE bool pads_at_random(uint32_t left, uint32_t right) {
  return (left | right) != 0 && !pad_value_set;
}

}  // namespace kiln

KILN_INLINE void set_atomic_none() {
  __kiln_sreg_set(kiln::SpecialRegister::atomic_op, kiln::AtomicOp::none);
  __kiln_sreg_set(kiln::SpecialRegister::atomic_type, kiln::Type::none);
}

#define KILN_ATOMIC_OP(name)                                                 \
  KILN_INLINE void set_atomic_##name() {                                     \
    __kiln_sreg_set(kiln::SpecialRegister::atomic_op, kiln::AtomicOp::name); \
  }
KILN_ATOMIC_OP(add)
KILN_ATOMIC_OP(max)
KILN_ATOMIC_OP(min)
#undef KILN_ATOMIC_OP

KILN_INLINE void set_atomic_f32() { kiln::set_atomic_type(kiln::Type::f32); }
KILN_INLINE void set_atomic_f16() { kiln::set_atomic_type(kiln::Type::f16); }
KILN_INLINE void set_atomic_bf16() { kiln::set_atomic_type(kiln::Type::bf16); }
KILN_INLINE void set_atomic_s32() { kiln::set_atomic_type(kiln::Type::i32); }
KILN_INLINE void set_atomic_s16() { kiln::set_atomic_type(kiln::Type::i16); }
KILN_INLINE void set_atomic_s8() { kiln::set_atomic_type(kiln::Type::i8); }

#define KILN_REGISTER_SETTER(function, name) \
  KILN_INLINE void function(uint64_t value) { __kiln_sreg_set(kiln::SpecialRegister::name, value); }
KILN_REGISTER_SETTER(set_pad_val_outtol1, pad_value_l1)
KILN_REGISTER_SETTER(set_mte2_nz_para, nd2nz)
KILN_REGISTER_SETTER(set_loop1_stride_outtoub, loop_in_stride1)
KILN_REGISTER_SETTER(set_loop2_stride_outtoub, loop_in_stride2)
KILN_REGISTER_SETTER(set_loop1_stride_ubtoout, loop_out_stride1)
KILN_REGISTER_SETTER(set_loop2_stride_ubtoout, loop_out_stride2)
KILN_REGISTER_SETTER(set_loop1_stride_outtol1, loop_l1_stride1)
KILN_REGISTER_SETTER(set_loop2_stride_outtol1, loop_l1_stride2)

KILN_INLINE void set_mov_pad_val(uint64_t value) {
  kiln::pad_value_set = true;
  __kiln_sreg_set(kiln::SpecialRegister::pad_value, value);
}
KILN_INLINE void set_pad_val_outtoub(uint64_t value) { set_mov_pad_val(value); }

KILN_INLINE void set_loop_size_outtoub(uint64_t sizes) {
  kiln::set_loop_sizes(kiln::SpecialRegister::loop_in_size, sizes);
}
KILN_INLINE void set_loop_size_ubtoout(uint64_t sizes) {
  kiln::set_loop_sizes(kiln::SpecialRegister::loop_out_size, sizes);
}
KILN_INLINE void set_loop_size_outtol1(uint64_t sizes) {
  kiln::set_loop_sizes(kiln::SpecialRegister::loop_l1_size, sizes);
}

// The packed form holds the bursts in 15:4, their length in 31:16, and the gaps in 47:32 and 63:48.
#define KILN_PACKED_BURSTS(config)                                                      \
  kiln::field(config, 4, 12), kiln::field(config, 16, 16), kiln::field(config, 32, 16), \
      kiln::field(config, 48, 16)
#define KILN_BLOCK_COPY(name, to, from)                                                   \
  KILN_INLINE void name(to void* dst, const from void* src, uint8_t sid, uint16_t bursts, \
                        uint16_t blocks, uint16_t src_gap, uint16_t dst_gap) {            \
    __kiln_##name(dst, src, bursts, blocks, src_gap, dst_gap);                            \
  }                                                                                       \
  KILN_INLINE void name(to void* dst, const from void* src, uint64_t config) {            \
    __kiln_##name(dst, src, KILN_PACKED_BURSTS(config));                                  \
  }
KILN_BLOCK_COPY(copy_gm_to_ubuf, __ubuf__, __gm__)
KILN_BLOCK_COPY(copy_ubuf_to_gm, __gm__, __ubuf__)
KILN_BLOCK_COPY(copy_ubuf_to_ubuf, __ubuf__, __ubuf__)
KILN_BLOCK_COPY(copy_cbuf_to_gm, __gm__, __cbuf__)
KILN_BLOCK_COPY(copy_ubuf_to_cbuf, __cbuf__, __ubuf__)
#undef KILN_BLOCK_COPY

KILN_INLINE void copy_ubuf_to_ubuf(__ubuf__ void* dst, const __ubuf__ void* src, uint16_t bursts,
                                   uint16_t blocks, uint16_t src_gap, uint16_t dst_gap) {
  __kiln_copy_ubuf_to_ubuf(dst, src, bursts, blocks, src_gap, dst_gap);
}

KILN_INLINE void copy_gm_to_cbuf(__cbuf__ void* dst, const __gm__ void* src, uint8_t sid,
                                 uint16_t bursts, uint16_t blocks, uint16_t src_gap,
                                 uint16_t dst_gap, pad_t mode) {
  if (mode != PAD_NONE) {
    kiln::refuse("Kiln lacks the channel padding modes of copy_gm_to_cbuf",
                 "use PAD_NONE, or an ND to NZ copy, which pads rows with zeros");
  }
  __kiln_copy_gm_to_cbuf(dst, src, bursts, blocks, src_gap, dst_gap);
}
KILN_INLINE void copy_gm_to_cbuf(__cbuf__ void* dst, const __gm__ void* src, uint64_t config,
                                 pad_t mode) {
  copy_gm_to_cbuf(dst, src, 0, KILN_PACKED_BURSTS(config), mode);
}

KILN_INLINE void copy_cbuf_to_ubuf(__ubuf__ void* dst, const __cbuf__ void* src, bool aiv,
                                   uint16_t bursts, uint16_t blocks, uint16_t src_gap,
                                   uint16_t dst_gap) {
  __kiln_copy_cbuf_to_ubuf(dst, src, bursts, blocks, src_gap, dst_gap, aiv);
}

// Lengths and destination gaps count 64 bytes on 220x and 32 on 351x.
template <class Destination, class T>
KILN_INLINE void copy_cbuf_to_bt(Destination dst, __cbuf__ T* src, uint16_t widen, uint16_t bursts,
                                 uint16_t length, uint16_t src_gap, uint16_t dst_gap) {
  constexpr uint32_t kBlocks = KILN_ARCH == 2201 ? 2 : 1;
  if constexpr (kiln::type_of<T> == kiln::Type::bf16) {
    __kiln_copy_cbuf_to_bt<kiln::Type::bf16>(dst, src, bursts, length * kBlocks, src_gap,
                                             dst_gap * kBlocks);
  } else if (widen != 0) {
    __kiln_copy_cbuf_to_bt<kiln::Type::f16>(dst, src, bursts, length * kBlocks, src_gap,
                                            dst_gap * kBlocks);
  } else {
    __kiln_copy_cbuf_to_bt<kiln::Type::u32>(dst, src, bursts, length * kBlocks, src_gap,
                                            dst_gap * kBlocks);
  }
}
template <class Destination, class T>
KILN_INLINE void copy_cbuf_to_bt(Destination dst, __cbuf__ T* src, uint64_t config) {
  copy_cbuf_to_bt(dst, src, kiln::field(config, 3, 1), KILN_PACKED_BURSTS(config));
}

// Lengths and destination gaps count 128 bytes on 220x and 64 on 351x.
KILN_INLINE void copy_cbuf_to_fbuf(__fbuf__ void* dst, const __cbuf__ void* src, uint16_t bursts,
                                   uint16_t length, uint16_t src_gap, uint16_t dst_gap) {
  constexpr uint32_t kBlocks = KILN_ARCH == 2201 ? 4 : 2;
  __kiln_copy_cbuf_to_fbuf(dst, src, bursts, length * kBlocks, src_gap, dst_gap * kBlocks);
}
KILN_INLINE void copy_cbuf_to_fbuf(__fbuf__ void* dst, const __cbuf__ void* src, uint64_t config) {
  copy_cbuf_to_fbuf(dst, src, KILN_PACKED_BURSTS(config));
}
#undef KILN_PACKED_BURSTS

// Padding on the way out adds nothing to GM.
#define KILN_BYTE_COPIES(bits)                                                                   \
  KILN_INLINE void copy_gm_to_ubuf_align_b##bits(                                                \
      __ubuf__ void* dst, const __gm__ void* src, uint8_t sid, uint16_t bursts, uint32_t bytes,  \
      uint8_t left, uint8_t right, uint32_t src_gap, uint32_t dst_gap) {                         \
    __kiln_copy_gm_to_ubuf_align<kiln::Type::u##bits>(dst, src, bursts, bytes, src_gap, dst_gap, \
                                                      left, right,                               \
                                                      kiln::pads_at_random(left, right));        \
  }                                                                                              \
  KILN_INLINE void copy_ubuf_to_gm_align_b##bits(                                                \
      __gm__ void* dst, const __ubuf__ void* src, uint8_t sid, uint16_t bursts, uint32_t bytes,  \
      uint8_t left, uint8_t right, uint32_t src_gap, uint32_t dst_gap) {                         \
    __kiln_copy_ubuf_to_gm_align(dst, src, bursts, bytes, src_gap, dst_gap);                     \
  }
KILN_BYTE_COPIES(8)
KILN_BYTE_COPIES(16)
KILN_BYTE_COPIES(32)
#undef KILN_BYTE_COPIES

#define KILN_STRIDED_COPY(name, to, unset)                                                         \
  template <class T>                                                                               \
  KILN_INLINE void name(to T* dst, const __gm__ void* src, uint8_t sid, uint32_t bursts,           \
                        uint32_t bytes, uint8_t left, uint8_t right, bool constant, uint8_t cache, \
                        uint64_t src_stride, uint32_t dst_stride) {                                \
    __kiln_##name<kiln::raw_type_of<kiln::element_t<T>>>(dst, kiln::with_l2_control(src, cache),   \
                                                         bursts, bytes, src_stride, dst_stride,    \
                                                         left, right, constant, unset);            \
  }
KILN_STRIDED_COPY(copy_gm_to_ubuf_align_v2, __ubuf__, kiln::pads_at_random(left, right))
KILN_STRIDED_COPY(copy_gm_to_cbuf_align_v2, __cbuf__, false)
#undef KILN_STRIDED_COPY

KILN_INLINE void copy_ubuf_to_gm_align_v2(__gm__ void* dst, const __ubuf__ void* src, uint8_t sid,
                                          uint32_t bursts, uint32_t bytes, uint8_t cache,
                                          uint64_t dst_stride, uint32_t src_stride) {
  __kiln_copy_ubuf_to_gm_align_v2(kiln::with_l2_control(dst, cache), src, bursts, bytes, src_stride,
                                  dst_stride);
}

// Source strides and the stride between destination matrices are in elements.
#define KILN_ND2NZ(suffix, bits)                                                                 \
  KILN_INLINE void copy_gm_to_cbuf_multi_nd2nz_##suffix(                                         \
      __cbuf__ void* dst, const __gm__ void* src, uint8_t sid, uint16_t matrices, uint16_t rows, \
      uint16_t cols, uint16_t src_matrix_stride, uint16_t src_stride, uint16_t column_blocks,    \
      uint16_t row_blocks, uint16_t dst_matrix_stride) {                                         \
    __kiln_copy_gm_to_cbuf_nd2nz<kiln::Type::u##bits>(                                           \
        dst, src, rows, cols, src_stride * (bits / 8), column_blocks, row_blocks, matrices,      \
        src_matrix_stride * (bits / 8), dst_matrix_stride * (bits / 8));                         \
  }
KILN_ND2NZ(b8, 8)
KILN_ND2NZ(b16, 16)
KILN_ND2NZ(b32s, 32)
#undef KILN_ND2NZ

// Source strides are in bytes. set_mte2_nz_para gives, 16 bits each, the number of matrices and
// the blocks between rows, between columns of fractals and between matrices.
#define KILN_TO_NZ(layout)                                                                       \
  template <class T>                                                                             \
  KILN_INLINE void copy_gm_to_cbuf_multi_##layout##2nz(                                          \
      __cbuf__ T * dst, const __gm__ void* src, uint8_t sid, uint64_t src_stride, uint8_t cache, \
      uint16_t rows, uint32_t cols, uint64_t src_matrix_stride, bool c0_of_4) {                  \
    const uint64_t para = __kiln_sreg_get(kiln::SpecialRegister::nd2nz);                         \
    src = kiln::with_l2_control(src, cache);                                                     \
    __kiln_copy_gm_to_cbuf_##layout##2nz < kiln::raw_type_of < T >>                              \
        (dst, src, rows, cols, src_stride, kiln::field(para, 32, 16), kiln::field(para, 16, 16), \
         kiln::field(para, 0, 16), src_matrix_stride, kiln::field(para, 48, 16) * 32, c0_of_4);  \
  }
KILN_TO_NZ(nd)
KILN_TO_NZ(dn)
#undef KILN_TO_NZ

KILN_INLINE void set_loop0_stride_nddma(uint64_t strides) {
  kiln::nddma_state.strides[0] = strides;
}
KILN_INLINE void set_loop1_stride_nddma(uint64_t strides) {
  kiln::nddma_state.strides[1] = strides;
}
KILN_INLINE void set_loop2_stride_nddma(uint64_t strides) {
  kiln::nddma_state.strides[2] = strides;
}
KILN_INLINE void set_loop3_stride_nddma(uint64_t strides) {
  kiln::nddma_state.strides[3] = strides;
}
KILN_INLINE void set_loop4_stride_nddma(uint64_t strides) {
  kiln::nddma_state.strides[4] = strides;
}
KILN_INLINE void set_pad_cnt_nddma(uint64_t pads) { kiln::nddma_state.pads = pads; }
KILN_INLINE void set_pad_val_nddma(uint64_t value) { kiln::nddma_state.value = value; }
// Kiln's N-dimensional copies read GM itself, so there is no cache to drop.
KILN_INLINE void nd_dma_dci() {}

#define KILN_DIMENSION(i) \
  size##i, kiln::field(state.strides[i], 20, 40), kiln::field(state.strides[i], 0, 20)
#define KILN_NDDMA(bits)                                                                       \
  KILN_INLINE void nddma_out_to_ub_b##bits(                                                    \
      __ubuf__ void* dst, const __gm__ void* src, uint8_t sid, uint32_t size0, uint32_t size1, \
      uint32_t size2, uint32_t size3, uint32_t size4, uint8_t left0, uint8_t right0,           \
      bool constant, uint8_t cache) {                                                          \
    const kiln::NdDmaState& state = kiln::nddma_state;                                         \
    src = kiln::with_l2_control(src, cache);                                                   \
    uint64_t left = left0;                                                                     \
    uint64_t right = right0;                                                                   \
    for (unsigned i = 0; i < 4; ++i) {                                                         \
      left |= kiln::field(state.pads, 16 * i, 8) << (8 * i + 8);                               \
      right |= kiln::field(state.pads, 16 * i + 8, 8) << (8 * i + 8);                          \
    }                                                                                          \
    __kiln_nddma_out_to_ub<kiln::Type::u##bits>(                                               \
        dst, src, KILN_DIMENSION(0), KILN_DIMENSION(1), KILN_DIMENSION(2), KILN_DIMENSION(3),  \
        KILN_DIMENSION(4), left, right, constant, state.value);                                \
  }
KILN_NDDMA(8)
KILN_NDDMA(16)
KILN_NDDMA(32)
#undef KILN_NDDMA
#undef KILN_DIMENSION

// `config` holds the repeats in 14:0, the units in each in 30:16, and the gap in 46:32. A 16-bit
// value fills with that; any other fills with 32 bits.
#define KILN_FILL(buffer, to)                                                                      \
  template <class Value>                                                                           \
  KILN_INLINE void create_##buffer##_matrix(to void* dst, int64_t config, Value value) {           \
    __kiln_create_##buffer##_matrix<sizeof value == 2 ? kiln::Type::u16 : kiln::Type::u32>(        \
        dst, static_cast<uint32_t>(kiln::bits_in(value)), kiln::field(config, 16, 15),             \
        kiln::field(config, 0, 15), kiln::field(config, 32, 15));                                  \
  }                                                                                                \
  KILN_INLINE void create_##buffer##_matrix_bf16(to void* dst, int64_t config, bfloat16_t value) { \
    create_##buffer##_matrix(dst, config, value);                                                  \
  }                                                                                                \
  KILN_INLINE void create_##buffer##_matrix_h(to void* dst, int64_t config, half value) {          \
    create_##buffer##_matrix(dst, config, value);                                                  \
  }                                                                                                \
  KILN_INLINE void create_##buffer##_matrix_ui(to void* dst, int64_t config, uint32_t value) {     \
    create_##buffer##_matrix(dst, config, value);                                                  \
  }
KILN_FILL(cbuf, __cbuf__)
KILN_FILL(ca, __ca__)
KILN_FILL(cb, __cb__)
#undef KILN_FILL
