// LoadData and its relatives: fractals into L0A, L0B and L1, and fills.
#pragma once

#include "ascendc/cube/params.h"
#include "ascendc/data_copy/into_l1.h"

// Issues row `to_a` or `to_b`, as `dst` is in L0A or L0B.
#define KILN_FROM_L1(function, to_a, to_b, ...)                                  \
  if constexpr (kiln::kRunsCube) {                                               \
    const bool from_l1 = src.space() == kiln::Space::l1;                         \
    if (from_l1 && dst.space() == kiln::Space::l0a) {                            \
      to_a<kiln::fractal_type_of<T>>(dst.address(), src.address(), __VA_ARGS__); \
    } else if (from_l1 && dst.space() == kiln::Space::l0b) {                     \
      to_b<kiln::fractal_type_of<T>>(dst.address(), src.address(), __VA_ARGS__); \
    } else {                                                                     \
      kiln::refuse_path(function);                                               \
    }                                                                            \
  }

namespace AscendC {

template <class T>
KILN_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const LoadData2DParams& params) {
  KILN_FROM_L1("LoadData", __kiln_load_cbuf_to_ca, __kiln_load_cbuf_to_cb, params.repeatTimes,
               params.startIndex, params.srcStride, params.dstGap, params.addrMode != 0,
               params.ifTranspose)
}

template <class T>
KILN_INLINE void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                          const LoadData2DParams& params) {
#define KILN_FROM_GM(row)                                                           \
  row<kiln::fractal_type_of<T>>(dst.address(), src.address(), params.repeatTimes,   \
                                params.startIndex, params.srcStride, params.dstGap, \
                                params.addrMode != 0)
  if constexpr (kiln::kRunsCube) {
    if (dst.space() == kiln::Space::l1) return KILN_FROM_GM(__kiln_load_gm_to_cbuf);
    if (dst.space() == kiln::Space::l0a) return KILN_FROM_GM(__kiln_load_gm_to_ca);
    if (dst.space() == kiln::Space::l0b) return KILN_FROM_GM(__kiln_load_gm_to_cb);
    kiln::refuse_path("LoadData");
  }
#undef KILN_FROM_GM
}

template <class T>
KILN_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const LoadData2DParamsV2& params) {
  KILN_FROM_L1("LoadData", __kiln_load_cbuf_to_ca_v2, __kiln_load_cbuf_to_cb_v2, params.mStep,
               params.kStep, int64_t{params.srcStride}, params.dstStride, params.mStartPosition,
               params.kStartPosition, params.ifTranspose)
}

template <class T>
KILN_INLINE void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                          const LoadData2DParamsV2& params) {
  if (dst.space() != kiln::Space::l1) {
    kiln::refuse_path("LoadData with LoadData2DParamsV2");
  } else if constexpr (kiln::kRunsCube) {
    __kiln_load_gm_to_cbuf_v2<kiln::fractal_type_of<T>>(
        dst.address(), src.address(), params.mStep, params.kStep, int64_t{params.srcStride},
        params.dstStride, params.mStartPosition, params.kStartPosition);
  }
}

// An MX operand together with its scales.
template <class T, class U = T>
KILN_INLINE void LoadData(const LocalTensor<U>& dst, const LocalTensor<T>& src,
                          const LocalTensor<fp8_e8m0_t>& scales, const LoadData2DParamsV2& params,
                          const LoadData2DMxParams& mx) {
  if constexpr (kiln::kRunsCube) {
    LoadData(dst.template ReinterpretCast<T>(), src, params);
    const auto* from = reinterpret_cast<const __cbuf__ void*>(scales.address());
    if (dst.space() == kiln::Space::l0a) {
      load_cbuf_to_ca_mx(dst.address() / 16, from, mx.xStartPosition, mx.yStartPosition, mx.xStep,
                         mx.yStep, mx.srcStride, mx.dstStride);
    } else {
      load_cbuf_to_cb_mx(dst.address() / 16, from, mx.xStartPosition, mx.yStartPosition, mx.xStep,
                         mx.yStep, mx.srcStride, mx.dstStride);
    }
  }
}

template <class T>
KILN_INLINE void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                       const LoadData2dTransposeParams& params) {
  constexpr uint32_t kParts = kiln::square_fractals(kiln::fractal_type_of<T>);
  KILN_FROM_L1("LoadDataWithTranspose", __kiln_load_cbuf_to_ca_transpose,
               __kiln_load_cbuf_to_cb_transpose, params.repeatTimes, params.startIndex * kParts,
               params.srcStride * kParts, params.dstGap, params.addrMode != 0, params.dstFracGap)
}

template <class T>
KILN_INLINE void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                       const LoadData2dTransposeParamsV2& params) {
  KILN_FROM_L1("LoadDataWithTranspose", __kiln_load_cbuf_to_ca_transpose,
               __kiln_load_cbuf_to_cb_transpose, params.repeatTimes, params.startIndex,
               params.srcStride, params.dstGap, params.addrMode != 0, params.dstFracGap,
               params.srcFracGap)
}
#undef KILN_FROM_L1

template <class T = int8_t, class U = uint8_t>
KILN_INLINE void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                    const LocalTensor<U>& indices, const LoadData2DParams& params) {
  static_assert(std::is_same_v<T, int8_t> && std::is_same_v<U, uint8_t>,
                "a sparse matrix is int8_t, and its indices are uint8_t");
  if constexpr (kiln::kRunsCube) {
    __kiln_load_cbuf_to_cb_sp(dst.address(), src.address(), indices.address(), params.repeatTimes,
                              params.startIndex);
  }
}

KILN_INLINE void SetFmatrix(uint16_t height, uint16_t width, const uint8_t pads[PAD_SIZE],
                            FmatrixMode side) {
  uint64_t map = uint64_t{height} << 16 | width;
  for (int i = 0; i < PAD_SIZE; ++i) map |= uint64_t{pads[i]} << (32 + 8 * i);
  side == FmatrixMode::FMATRIX_LEFT ? set_fmatrix(map) : set_fmatrix_b(map);
}

template <class T>
KILN_INLINE void SetLoadDataPaddingValue(T value) {
  set_padding(kiln::bits_in(value));
}

KILN_INLINE void SetLoadDataBoundary(uint32_t bytes) {
  if constexpr (kiln::kRunsCube) set_l1_3d_size(bytes);
}

// Bit 63 tells a count of 0 from the register's value after reset.
KILN_INLINE void SetLoadDataRepeat(const LoadDataRepeatParam& params) {
  set_l3d_rpt(params.repeatStride | uint64_t{params.repeatTime} << 16 |
              uint64_t{params.repeatMode} << 24 | uint64_t{params.dstStride} << 32 |
              uint64_t{1} << 63);
}
KILN_INLINE void SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& params) {
  SetLoadDataRepeat(params);
}

template <class T, const IsResetLoad3dConfig& kConfig = IS_RESER_LOAD3D_DEFAULT_CONFIG, class U = T>
KILN_INLINE void LoadDataWithStride(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                    const LoadData3DParamsV2<U>& params) {
#define KILN_WINDOW                                                                       \
  dst.address(), src.address(), params.mExtension, params.kExtension, params.channelSize, \
      params.mStartPt, params.kStartPt, params.filterH + 256 * params.filterSizeH,        \
      params.filterW + 256 * params.filterSizeW, params.strideH, params.strideW,          \
      params.dilationFilterH, params.dilationFilterW, params.fMatrixCtrl
  if constexpr (kiln::kRunsCube) {
    if (kConfig.isSetFMatrix) {
      SetFmatrix(params.l1H, params.l1W, params.padList, FmatrixMode::FMATRIX_LEFT);
    }
    if (kConfig.isSetPadding) SetLoadDataPaddingValue(params.padValue);
    if (src.space() == kiln::Space::l1 && dst.space() == kiln::Space::l0a) {
      __kiln_img2col_cbuf_to_ca<kiln::fractal_type_of<T>>(KILN_WINDOW, params.enTranspose);
    } else if (src.space() == kiln::Space::l1 && dst.space() == kiln::Space::l0b) {
      __kiln_img2col_cbuf_to_cb<kiln::fractal_type_of<T>>(KILN_WINDOW);
    } else {
      kiln::refuse_path("LoadData");
    }
  }
#undef KILN_WINDOW
}

// Packs the destination's columns, whatever dstStride says.
template <class T, const IsResetLoad3dConfig& kConfig = IS_RESER_LOAD3D_DEFAULT_CONFIG, class U = T>
KILN_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const LoadData3DParamsV2<U>& params) {
  if constexpr (KILN_ARCH != 2201) {
    set_l3d_rpt(__kiln_sreg_get(kiln::SpecialRegister::load3d_repeat) & ~(uint64_t{0xffff} << 32));
  }
  LoadDataWithStride<T, kConfig>(dst, src, params);
}

template <class T>
KILN_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const LoadData3DParamsV2Pro& params) {
  static constexpr IsResetLoad3dConfig kKeepRegisters = {false, false};
  const uint8_t pads[PAD_SIZE] = {};
  const uint64_t window = params.extConfig;
  const uint64_t filter = params.filterConfig;
  LoadDataWithStride<T, kKeepRegisters>(
      dst, src,
      LoadData3DParamsV2<uint8_t>(
          pads, 0, 0, params.channelSize, window, window >> 16, window >> 32, window >> 48, filter,
          filter >> 8, filter >> 16, filter >> 24, filter >> 32, filter >> 40, params.enTranspose,
          params.enSmallK, 0, params.filterSizeW, params.filterSizeH, params.fMatrixCtrl));
}

template <class T, class U = T>
KILN_INLINE void Fill(const LocalTensor<T>& dst, const InitConstValueParams<U>& params) {
  static_assert(sizeof(T) == 2 || sizeof(T) == 4, "Fill takes elements of 16 or 32 bits");
#define KILN_FILL(row)                                                                       \
  row<kiln::raw_type_of<T>>(dst.address(), kiln::bits_in(params.initValue), params.blockNum, \
                            params.repeatTimes, params.dstGap)
  if constexpr (kiln::kRunsCube) {
    if (dst.space() == kiln::Space::l1) return KILN_FILL(__kiln_create_cbuf_matrix);
    if (dst.space() == kiln::Space::l0a) return KILN_FILL(__kiln_create_ca_matrix);
    if (dst.space() == kiln::Space::l0b) return KILN_FILL(__kiln_create_cb_matrix);
    kiln::refuse("Fill takes a tensor in L1, L0A or L0B", "fill UB with Duplicate");
  }
#undef KILN_FILL
}

template <class T, class U = T>
KILN_INLINE void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<U>& params) {
  Fill(dst, params);
}

}  // namespace AscendC
