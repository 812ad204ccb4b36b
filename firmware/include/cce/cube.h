// The CCE intrinsics of the Cube path: fractal loads, products and Fixpipe.
#pragma once

#include "cce/dma.h"
#include "cce/rules.h"

namespace __cce_scalar {
enum addr_cal_mode_t : uint8_t { inc, dec };
using ::copy_ubuf_to_gm_align_v2;
using ::copy_ubuf_to_ubuf;
}  // namespace __cce_scalar
// The vendor's library names `inc` and `dec` bare. Without it, a kernel may have such a name.
#ifdef KILN_VENDOR_LIBRARY
using namespace __cce_scalar;
#else
using __cce_scalar::addr_cal_mode_t;
#endif

namespace kiln {

// The choices of the native rows.
enum class MadStart { zero, accumulate, bias };
enum class FixLayout { nd, nz, dn };
enum class FixTarget { aiv0, aiv1, split_rows, split_columns };

template <class T>
inline constexpr Type fractal_type_of = bits_of<T> == 4 ? Type::i4 : raw_type_of<T>;

// Fractals in a square that a load transposes as one.
constexpr uint32_t square_fractals(Type type) {
  return type == Type::i4 ? 4 : (type == Type::u16 ? 1 : 2);
}

constexpr MadStart mad_start(bool from_bias, bool from_zero) {
  return from_zero ? MadStart::zero : (from_bias ? MadStart::bias : MadStart::accumulate);
}

// `shape_flag` pads fp32 k to 16 on 220x, and turns GEMV off on 351x.
template <Type kA, Type kB, bool kScaled>
KILN_INLINE void multiply(uint64_t c, uint64_t a, uint64_t b, uint64_t bias, uint16_t m, uint16_t k,
                          uint16_t n, uint8_t unit_flag, bool shape_flag, MadStart start) {
  const bool gemv = KILN_ARCH == 2201 || !shape_flag;
  if constexpr (kScaled) {
    __kiln_mad_mx<kA, kB>(c, a, b, m, k, n, start, bias, unit_flag, gemv);
  } else if constexpr (kA == Type::e4m3 || kA == Type::e5m2) {
    __kiln_mad_fp8<kA, kB>(c, a, b, m, k, n, start, bias, unit_flag, gemv);
  } else {
    static_assert(kA == kB, "both operands of this product must have one type");
    __kiln_mad<kA>(c, a, b, m, k, n, start, bias, unit_flag, gemv, KILN_ARCH == 2201 && shape_flag);
  }
}

constexpr FixLayout fix_layout(bool to_rows, bool to_columns) {
  return to_rows ? FixLayout::nd : (to_columns ? FixLayout::dn : FixLayout::nz);
}

constexpr FixTarget fix_target(uint8_t dual, bool aiv) {
  return static_cast<FixTarget>(dual != 0 ? dual + 1 : aiv);
}

template <class T>
inline constexpr Type accumulator_type_of = std::is_integral_v<plain_t<T>> ? Type::i32 : Type::f32;

KILN_INLINE void refuse_post_stage(bool wanted) {
  if (wanted) {
    refuse("Kiln lacks Fixpipe's second stage, element-wise operand, C0 padding and broadcast",
           "leave these arguments at 0");
  }
}

}  // namespace kiln

KILN_REGISTER_SETTER(set_fmatrix, fmatrix)
KILN_REGISTER_SETTER(set_fmatrix_b, fmatrix_b)
KILN_REGISTER_SETTER(set_padding, load3d_padding)
KILN_REGISTER_SETTER(set_padding_b, load3d_padding_b)
KILN_REGISTER_SETTER(set_l3d_rpt, load3d_repeat)
KILN_REGISTER_SETTER(set_l3d_rpt_b, load3d_repeat_b)
KILN_REGISTER_SETTER(set_mte2_src_para, load2d_source)
KILN_REGISTER_SETTER(set_quant_pre, fix_quant)
KILN_REGISTER_SETTER(set_fpc, fix_config)
KILN_REGISTER_SETTER(set_fix_clip_relu, fix_clip)
KILN_REGISTER_SETTER(set_loop3_para, fix_nd)
KILN_REGISTER_SETTER(set_channel_para, fix_channel)
#undef KILN_REGISTER_SETTER

KILN_INLINE int64_t get_fpc() { return __kiln_sreg_get(kiln::SpecialRegister::fix_config); }
KILN_INLINE void set_l1_3d_size(uint64_t bytes) { __kiln_set_l1_boundary(bytes); }
KILN_INLINE void set_lrelu_alpha(float alpha) {
  __kiln_sreg_set(kiln::SpecialRegister::leaky_alpha, kiln::bits_in(alpha));
}
// As set_loop3_para, but the source stride counts fractals of 16 rows.
KILN_INLINE void set_nd_para(uint64_t para) {
  set_loop3_para((para & 0xffff0000ffff) | kiln::field(para, 16, 12) << 20);
}

// The two generations give these names to different loads. The last argument tells them apart.
#define KILN_LOAD_2D(name, row, to, type)                                                     \
  template <class T>                                                                          \
  KILN_INLINE void name(to T* dst, const __cbuf__ void* src, uint16_t start, uint8_t count,   \
                        uint16_t src_stride, uint16_t dst_gap, uint8_t sid, bool transpose,   \
                        addr_cal_mode_t direction) {                                          \
    __kiln_##row<type>(dst, src, count, start, src_stride, dst_gap, direction, transpose);    \
  }                                                                                           \
  template <class T>                                                                          \
  KILN_INLINE void name(to T* dst, const __cbuf__ void* src, uint16_t start, uint8_t count,   \
                        uint16_t src_stride, uint8_t sid, bool transpose) {                   \
    __kiln_##row<type>(dst, src, count, start, src_stride, 0, 0, transpose);                  \
  }                                                                                           \
  template <class T>                                                                          \
  KILN_INLINE void name(to T* dst, const __cbuf__ void* src, uint16_t first_row,              \
                        uint16_t first_col, uint8_t rows, uint8_t cols, int16_t src_stride,   \
                        uint16_t dst_stride, bool transpose) {                                \
    __kiln_##row##_v2<type>(dst, src, rows, cols, int64_t{src_stride}, dst_stride, first_row, \
                            first_col, transpose);                                            \
  }
KILN_LOAD_2D(load_cbuf_to_ca, load_cbuf_to_ca, __ca__, kiln::fractal_type_of<T>)
KILN_LOAD_2D(load_cbuf_to_cb, load_cbuf_to_cb, __cb__, kiln::fractal_type_of<T>)
KILN_LOAD_2D(load_cbuf_to_ca_s4, load_cbuf_to_ca, __ca__, kiln::Type::i4)
KILN_LOAD_2D(load_cbuf_to_cb_s4, load_cbuf_to_cb, __cb__, kiln::Type::i4)
#undef KILN_LOAD_2D

#define KILN_LOAD_FROM_GM(name, row, to, type)                                            \
  template <class T>                                                                      \
  KILN_INLINE void name(to T* dst, const __gm__ void* src, uint16_t start, uint8_t count, \
                        uint16_t src_stride, uint16_t dst_gap, uint8_t sid,               \
                        addr_cal_mode_t direction) {                                      \
    __kiln_##row<type>(dst, src, count, start, src_stride, dst_gap, direction);           \
  }                                                                                       \
  template <class T>                                                                      \
  KILN_INLINE void name(to T* dst, const __gm__ void* src, uint16_t start, uint8_t count, \
                        uint16_t src_stride, uint8_t sid) {                               \
    __kiln_##row<type>(dst, src, count, start, src_stride);                               \
  }
KILN_LOAD_FROM_GM(load_gm_to_ca, load_gm_to_ca, __ca__, kiln::fractal_type_of<T>)
KILN_LOAD_FROM_GM(load_gm_to_cb, load_gm_to_cb, __cb__, kiln::fractal_type_of<T>)
KILN_LOAD_FROM_GM(load_gm_to_cbuf, load_gm_to_cbuf, __cbuf__, kiln::fractal_type_of<T>)
KILN_LOAD_FROM_GM(load_gm_to_ca_s4, load_gm_to_ca, __ca__, kiln::Type::i4)
KILN_LOAD_FROM_GM(load_gm_to_cb_s4, load_gm_to_cb, __cb__, kiln::Type::i4)
#undef KILN_LOAD_FROM_GM

// set_mte2_src_para gives the source stride.
template <class T>
KILN_INLINE void load_gm_to_cbuf_2dv2(__cbuf__ T* dst, const __gm__ void* src, uint32_t first_row,
                                      uint32_t first_col, uint16_t dst_stride, uint16_t rows,
                                      uint16_t cols, uint8_t sid, uint8_t decompress,
                                      uint8_t cache) {
  if (decompress != 0) kiln::refuse("Kiln lacks decompressing loads", "load plain fractals");
  const auto src_stride =
      static_cast<int32_t>(__kiln_sreg_get(kiln::SpecialRegister::load2d_source));
  src = kiln::with_l2_control(src, cache);
  __kiln_load_gm_to_cbuf_v2<kiln::fractal_type_of<T>>(dst, src, rows, cols, int64_t{src_stride},
                                                      dst_stride, first_row, first_col);
}

// The shorter form counts the source in squares, and the longer, of 351x, in fractals.
#define KILN_LOAD_SQUARES(name, row, to, type)                                                   \
  template <class T>                                                                             \
  KILN_INLINE void name(to T* dst, const __cbuf__ void* src, uint16_t start, uint8_t count,      \
                        uint16_t src_stride, uint16_t dst_gap, bool backwards,                   \
                        uint16_t dst_part_gap) {                                                 \
    constexpr uint32_t kParts = kiln::square_fractals(type);                                     \
    __kiln_##row<type>(dst, src, count, start * kParts, src_stride * kParts, dst_gap, backwards, \
                       dst_part_gap);                                                            \
  }                                                                                              \
  template <class T>                                                                             \
  KILN_INLINE void name(to T* dst, const __cbuf__ void* src, uint16_t start, uint8_t count,      \
                        uint16_t src_stride, uint16_t dst_gap, bool backwards,                   \
                        uint16_t dst_part_gap, uint16_t src_part_gap) {                          \
    __kiln_##row<type>(dst, src, count, start, src_stride, dst_gap, backwards, dst_part_gap,     \
                       src_part_gap);                                                            \
  }
KILN_LOAD_SQUARES(load_cbuf_to_ca_transpose, load_cbuf_to_ca_transpose, __ca__,
                  kiln::fractal_type_of<T>)
KILN_LOAD_SQUARES(load_cbuf_to_cb_transpose, load_cbuf_to_cb_transpose, __cb__,
                  kiln::fractal_type_of<T>)
KILN_LOAD_SQUARES(load_cbuf_to_cb_transpose_s4, load_cbuf_to_cb_transpose, __cb__, kiln::Type::i4)
#undef KILN_LOAD_SQUARES

// The high half of `src` is the address of the indices.
KILN_INLINE void load_cbuf_to_cb_sp(__cb__ void* dst, const __cbuf__ void* src, uint16_t start,
                                    uint8_t count) {
  const auto both = reinterpret_cast<uint64_t>(src);
  __kiln_load_cbuf_to_cb_sp(dst, both & 0xffffffff, both >> 32, count, start);
}

#define KILN_LOAD_SCALES(name)                                                               \
  KILN_INLINE void name(uint64_t dst, const __cbuf__ void* src, uint16_t first_row,          \
                        uint16_t first_col, uint8_t rows, uint8_t cols, uint16_t src_stride, \
                        uint16_t dst_stride) {                                               \
    __kiln_##name(dst, src, rows, cols, src_stride, dst_stride, first_row, first_col);       \
  }
KILN_LOAD_SCALES(load_cbuf_to_ca_mx)
KILN_LOAD_SCALES(load_cbuf_to_cb_mx)
#undef KILN_LOAD_SCALES

// The packed form holds the four window arguments, 16 bits each, and then the rest from bit 0 with
// 6 bits for a stride, 8 for a filter size or dilation, 1 for a flag and 16 for the channels.
#define KILN_IMG2COL(name, row, to, type, ...)                                                    \
  template <class T>                                                                              \
  KILN_INLINE void name(to T* dst, const __cbuf__ void* src, uint16_t cols, uint16_t rows,        \
                        uint16_t first_col, uint16_t first_row, uint8_t stride_w,                 \
                        uint8_t stride_h, uint8_t filter_w, uint8_t filter_h, uint8_t dilation_w, \
                        uint8_t dilation_h, bool wide_filter, bool tall_filter, bool transpose,   \
                        bool registers_b, uint16_t channels) {                                    \
    __kiln_##row<type>(dst, src, rows, cols, channels, first_row, first_col,                      \
                       filter_h + 256 * tall_filter, filter_w + 256 * wide_filter, stride_h,      \
                       stride_w, dilation_h, dilation_w, __VA_ARGS__);                            \
  }                                                                                               \
  template <class T>                                                                              \
  KILN_INLINE void name(to T* dst, const __cbuf__ void* src, uint64_t window, uint64_t rest) {    \
    name(dst, src, window, window >> 16, window >> 32, window >> 48, kiln::field(rest, 0, 6),     \
         kiln::field(rest, 6, 6), rest >> 12, rest >> 20, rest >> 28, rest >> 36,                 \
         kiln::field(rest, 44, 1), kiln::field(rest, 45, 1), kiln::field(rest, 46, 1),            \
         kiln::field(rest, 47, 1), rest >> 48);                                                   \
  }
KILN_IMG2COL(img2colv2_cbuf_to_ca, img2col_cbuf_to_ca, __ca__, kiln::fractal_type_of<T>,
             registers_b, transpose)
KILN_IMG2COL(img2colv2_cbuf_to_ca_s4, img2col_cbuf_to_ca, __ca__, kiln::Type::i4, registers_b,
             transpose)
KILN_IMG2COL(img2colv2_cbuf_to_cb, img2col_cbuf_to_cb, __cb__, kiln::fractal_type_of<T>,
             registers_b)
#undef KILN_IMG2COL

// Without a `bias` argument, the high half of `c` is the bias table's address. The packed form
// holds m, k and n, 12 bits each, the unit flag in 56:55, and the three flags in 61, 62 and 63.
#define KILN_MAD(name, ...)                                                                        \
  template <class A, class B>                                                                      \
  KILN_INLINE void name(__cc__ void* c, __ca__ A* a, __cb__ B* b, uint64_t bias, uint16_t m,       \
                        uint16_t k, uint16_t n, uint8_t unit_flag, bool shape_flag,                \
                        bool from_bias, bool from_zero) {                                          \
    kiln::multiply<__VA_ARGS__>((uint64_t)c & 0xffffffff, (uint64_t)a, (uint64_t)b, bias, m, k, n, \
                                unit_flag, shape_flag, kiln::mad_start(from_bias, from_zero));     \
  }                                                                                                \
  template <class A, class B>                                                                      \
  KILN_INLINE void name(__cc__ void* c, __ca__ A* a, __cb__ B* b, uint16_t m, uint16_t k,          \
                        uint16_t n, uint8_t unit_flag, bool shape_flag, bool from_bias,            \
                        bool from_zero) {                                                          \
    name(c, a, b, (uint64_t)c >> 32, m, k, n, unit_flag, shape_flag, from_bias, from_zero);        \
  }                                                                                                \
  template <class A, class B>                                                                      \
  KILN_INLINE void name(__cc__ void* c, __ca__ A* a, __cb__ B* b, uint16_t m, uint16_t k,          \
                        uint16_t n, uint8_t feature_offset, uint8_t mask_offset,                   \
                        uint8_t unit_flag, bool shape_flag, bool weight_offset, bool from_bias,    \
                        bool from_zero) {                                                          \
    if (feature_offset != 0 || weight_offset) {                                                    \
      kiln::refuse("Kiln lacks the feature and weight offsets of " #name, "leave them at 0");      \
    }                                                                                              \
    name(c, a, b, m, k, n, unit_flag, shape_flag, from_bias, from_zero);                           \
  }                                                                                                \
  template <class A, class B>                                                                      \
  KILN_INLINE void name(__cc__ void* c, __ca__ A* a, __cb__ B* b, uint64_t config) {               \
    name(c, a, b, kiln::field(config, 0, 12), kiln::field(config, 12, 12),                         \
         kiln::field(config, 24, 12), kiln::field(config, 55, 2), kiln::field(config, 61, 1),      \
         kiln::field(config, 62, 1), kiln::field(config, 63, 1));                                  \
  }
KILN_MAD(mad, kiln::type_of<A>, kiln::type_of<B>, false)
KILN_MAD(mad_s4, kiln::Type::i4, kiln::Type::i4, false)
KILN_MAD(mad_mx, kiln::type_of<A>, kiln::type_of<B>, true)
#undef KILN_MAD

KILN_INLINE void mad_sp(__cc__ int32_t* c, __ca__ int8_t* a, __cb__ int8_t* b, uint16_t m,
                        uint16_t k, uint16_t n, uint8_t unit_flag, bool from_bias, bool from_zero) {
  __kiln_mad_sp((uint64_t)c & 0xffffffff, a, b, m, k, n, kiln::mad_start(from_bias, from_zero),
                (uint64_t)c >> 32, unit_flag);
}

namespace kiln {

// Libraries pass enumerations of their own, scoped ones too, or plain numbers.
struct Choice {
  template <class T>
  KILN_INLINE Choice(T value) : number(static_cast<uint8_t>(value)) {}
  uint8_t number;
};

}  // namespace kiln

#define KILN_FIX_SHAPE uint8_t sid, uint16_t n, uint16_t m, uint32_t dst_stride, uint16_t src_rows
#define KILN_FIX_MODES \
  uint8_t unit_flag, uint64_t mode, kiln::Choice activation, bool split, bool to_rows
#define KILN_FIX_POST_STAGE                                                                       \
  uint64_t post_mode, uint8_t post_activation, bool post_clip, bool enhance, uint8_t elementwise, \
      bool antiquantise, bool merge, bool pad_c0, bool winograd, bool broadcast, bool to_columns
#define KILN_REFUSE_POST_STAGE                                                                   \
  kiln::refuse_post_stage(post_mode || post_activation || post_clip || enhance || elementwise || \
                          antiquantise || merge || pad_c0 || winograd || broadcast)

// The short form is that of 220x, whose NZ stride counts blocks. In the packed form, `sizes` holds
// n in 15:4, m in 31:16 and the stride in 63:32; `modes` holds the source rows in 15:0, clipping in
// 31:30, the unit flag in 33:32, the mode in 38:34 below bit 29, the activation in 41:39, channel
// split in 42, ND in 43 and DN in 62.
#define KILN_FIXPIPE(name, to, to_gm)                                                             \
  template <class Result, class T>                                                                \
  KILN_INLINE void name(to Result* dst, __cc__ T* src, KILN_FIX_SHAPE, KILN_FIX_MODES) {          \
    kiln::rules::check_fixpipe_result<Result>(mode);                                              \
    __kiln_##name<kiln::accumulator_type_of<T>>(                                                  \
        dst, src, m, n, src_rows, dst_stride, kiln::fix_layout(to_rows, false),                   \
        kiln::fix_mode(mode), activation.number, unit_flag, split, 0, !to_rows);                  \
  }                                                                                               \
  template <class T>                                                                              \
  KILN_INLINE void name(to void* dst, __cc__ T* src, KILN_FIX_SHAPE, uint8_t cache, uint8_t clip, \
                        KILN_FIX_MODES, KILN_FIX_POST_STAGE) {                                    \
    KILN_REFUSE_POST_STAGE;                                                                       \
    if constexpr (to_gm) dst = kiln::with_l2_control(dst, cache);                                 \
    __kiln_##name<kiln::accumulator_type_of<T>>(                                                  \
        dst, src, m, n, src_rows, dst_stride, kiln::fix_layout(to_rows, to_columns),              \
        kiln::fix_mode(mode), activation.number, unit_flag, split, clip);                         \
  }                                                                                               \
  template <class T>                                                                              \
  KILN_INLINE void name(to void* dst, __cc__ T* src, uint64_t sizes, uint64_t modes) {            \
    using kiln::field;                                                                            \
    const kiln::FixLayout layout = kiln::fix_layout(field(modes, 43, 1), field(modes, 62, 1));    \
    __kiln_##name<kiln::accumulator_type_of<T>>(                                                  \
        dst, src, field(sizes, 16, 16), field(sizes, 4, 12), field(modes, 0, 16), sizes >> 32,    \
        layout, kiln::fix_mode(field(modes, 34, 5) | field(modes, 29, 1) << 5),                   \
        field(modes, 39, 3), field(modes, 32, 2), field(modes, 42, 1), field(modes, 30, 2),       \
        KILN_ARCH == 2201 && layout == kiln::FixLayout::nz);                                      \
  }
KILN_FIXPIPE(copy_matrix_cc_to_gm, __gm__, true)
KILN_FIXPIPE(copy_matrix_cc_to_cbuf, __cbuf__, false)
#undef KILN_FIXPIPE

// The mode alone makes the results 4 bits wide.
template <class T>
KILN_INLINE void copy_matrix_cc_to_cbuf_b4(__cbuf__ void* dst, __cc__ T* src, KILN_FIX_SHAPE,
                                           KILN_FIX_MODES) {
  copy_matrix_cc_to_cbuf(dst, src, sid, n, m, dst_stride, src_rows, unit_flag, mode, activation,
                         split, to_rows);
}

// `dual` is 1 to halve the rows between the AIVs, 2 to halve the columns, or 0 to write to `aiv`.
template <class T>
KILN_INLINE void copy_matrix_cc_to_ub(__ubuf__ void* dst, __cc__ T* src, KILN_FIX_SHAPE,
                                      uint8_t dual, bool aiv, uint8_t clip, KILN_FIX_MODES,
                                      KILN_FIX_POST_STAGE) {
  KILN_REFUSE_POST_STAGE;
  __kiln_copy_matrix_cc_to_ub<kiln::accumulator_type_of<T>>(
      dst, src, m, n, src_rows, dst_stride, kiln::fix_layout(to_rows, to_columns),
      kiln::fix_mode(mode), activation.number, unit_flag, split, clip, 0,
      kiln::fix_target(dual, aiv));
}
#undef KILN_FIX_SHAPE
#undef KILN_FIX_MODES
#undef KILN_FIX_POST_STAGE
#undef KILN_REFUSE_POST_STAGE
