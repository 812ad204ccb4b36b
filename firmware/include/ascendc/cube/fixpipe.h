// Fixpipe, and the form of DataCopy that takes results out of L0C.
#pragma once

#include "ascendc/cube/params.h"
#include "ascendc/data_copy/into_l1.h"

namespace kiln {

// The operands of one Fixpipe instruction.
struct FixCall {
  Space space;
  uint64_t dst;
  uint64_t src;
  uint32_t m;
  uint32_t n;
  uint32_t src_rows;
  uint32_t dst_stride;
  FixLayout layout;
  bool stride_in_blocks;
  QuantMode_t mode;
  uint8_t activation;
  uint8_t unit_flag;
  bool split;
  bool clip;
  FixTarget target;
};

template <class U>
KILN_INLINE void issue(const FixCall& call) {
#define KILN_OPERANDS                                                              \
  call.dst, call.src, call.m, call.n, call.src_rows, call.dst_stride, call.layout, \
      fix_mode(call.mode), call.activation, call.unit_flag, call.split, call.clip, \
      call.stride_in_blocks
  constexpr Type kType = accumulator_type_of<U>;
  if (call.space == Space::gm) return __kiln_copy_matrix_cc_to_gm<kType>(KILN_OPERANDS);
  if (call.space == Space::l1) return __kiln_copy_matrix_cc_to_cbuf<kType>(KILN_OPERANDS);
  if (call.space == Space::ub)
    return __kiln_copy_matrix_cc_to_ub<kType>(KILN_OPERANDS, call.target);
  refuse_path("Fixpipe");
#undef KILN_OPERANDS
}

// With a parameter for each column at `table` in L1, which goes through the Fixpipe buffer in
// parts.
template <class T, class U>
KILN_INLINE void issue_with_table(const FixCall& whole, uint64_t table) {
  constexpr uint32_t kColumns = 256;
  for (uint32_t col = 0; col < whole.n; col += kColumns) {
    FixCall part = whole;
    part.n = whole.n - col < kColumns ? whole.n - col : kColumns;
    part.src += col * whole.src_rows * sizeof(U);
    if (whole.layout == FixLayout::nd) {
      part.dst += bytes_of<T>(col);
    } else {
      const uint32_t c0 = sizeof(T) == 1 || whole.split ? 256 / bits_of<T> : 16;
      const uint64_t strides =
          uint64_t{whole.dst_stride} * col / (whole.layout == FixLayout::nz ? c0 : 1);
      part.dst += whole.stride_in_blocks ? strides * 32 : bytes_of<T>(strides);
    }
    __kiln_pipe_barrier(PIPE_FIX);
    __kiln_copy_cbuf_to_fbuf(0, table + col * sizeof(uint64_t), 1, (part.n + 3) / 4);
    __kiln_pipe_barrier(PIPE_FIX);
    set_fpc(0);
    issue<U>(part);
  }
}

template <class T>
KILN_INLINE Space space_of(const AscendC::GlobalTensor<T>&) {
  return Space::gm;
}
template <class T>
KILN_INLINE Space space_of(const AscendC::LocalTensor<T>& tensor) {
  return tensor.space();
}

constexpr FixLayout fix_layout(AscendC::CO2Layout format) {
  return fix_layout(format == AscendC::CO2Layout::ROW_MAJOR,
                    format == AscendC::CO2Layout::COLUMN_MAJOR);
}

// A count of 0 leaves the register apart from its value after reset, which is one matrix.
KILN_INLINE void set_fix_batch(uint64_t count, uint64_t src_rows, uint64_t dst_stride) {
  set_loop3_para(count == 0 ? 1 << 16 : count | (src_rows & 0xffff) << 16 | dst_stride << 32);
}

// Between the matrices of L0C, strides count fractals on 220x and rows of a fractal on 351x.
inline constexpr uint32_t kRowsPerBatchStride = KILN_ARCH == 2201 ? 16 : 1;

// These two set the registers, and fill in all but the places.
template <AscendC::CO2Layout kFormat>
KILN_INLINE FixCall prepare(const AscendC::FixpipeParamsV220& params) {
  constexpr FixLayout kLayout = fix_layout(kFormat);
  static_assert(kLayout != FixLayout::dn, "column-major output takes FixpipeParamsArch3510");
  if (kLayout == FixLayout::nd) {
    set_fix_batch(params.ndNum, params.srcNdStride * kRowsPerBatchStride, params.dstNdStride);
  }
  if (is_scaled(params.quantPre)) set_quant_pre(params.deqScalar);
  return {{},
          0,
          0,
          params.mSize,
          params.nSize,
          params.srcStride,
          params.dstStride,
          kLayout,
          kLayout == FixLayout::nz && KILN_ARCH == 2201,
          params.quantPre,
          params.reluEn,
          params.unitFlag,
          params.isChannelSplit};
}

template <AscendC::CO2Layout kFormat>
KILN_INLINE FixCall prepare(const AscendC::FixpipeParamsArch3510<kFormat>& params) {
  constexpr FixLayout kLayout = fix_layout(kFormat);
  const auto& batch = params.params;
  if constexpr (kLayout == FixLayout::nd) {
    set_fix_batch(batch.ndNum, batch.srcNdStride, batch.dstNdStride);
  } else if constexpr (kLayout == FixLayout::dn) {
    set_fix_batch(batch.dnNum, batch.srcNzMatrixStride, batch.dstDnMatrixStride);
    set_channel_para(uint64_t{batch.srcNzC0Stride} << 48);
  }
  if (is_scaled(params.quantPre)) set_quant_pre(params.deqScalar);
  if (params.preReluMode > AscendC::ReluMode::NORMAL_RELU ||
      params.preClipReluMode != AscendC::ClipReluMode::NOCLIP_RELU) {
    refuse("Fixpipe takes only a plain ReLU on this chip", "set reluEn alone");
  }
  const bool relu = params.reluEn || params.preReluMode == AscendC::ReluMode::NORMAL_RELU;
  return {{},
          0,
          0,
          params.mSize,
          params.nSize,
          params.srcStride,
          params.dstStride,
          kLayout,
          false,
          params.quantPre,
          relu,
          params.unitFlag,
          params.isChannelSplit,
          false,
          fix_target(params.dualDstCtl, params.subBlockId)};
}

template <class Destination, class U>
KILN_INLINE FixCall placed(FixCall call, const Destination& dst,
                           const AscendC::LocalTensor<U>& src) {
  if (src.space() != Space::l0c) refuse_path("Fixpipe");
  rules::check_fixpipe_result<typename Destination::PrimType>(call.mode);
  call.space = space_of(dst);
  call.dst = dst.address();
  call.src = src.address();
  return call;
}

}  // namespace kiln

namespace AscendC {

// `Tensor` is GlobalTensor or LocalTensor. On 220x a transfer to GM waits for the earlier ones.
#define KILN_FIXPIPE(Params)                                                                      \
  template <class T, class U, const FixpipeConfig& kConfig = CFG_ROW_MAJOR,                       \
            template <class> class Tensor>                                                        \
  KILN_INLINE void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src,                       \
                           const Params& params) {                                                \
    if constexpr (kiln::kRunsCube) {                                                              \
      const kiln::FixCall call = kiln::placed(kiln::prepare<kConfig.format>(params), dst, src);   \
      if (KILN_ARCH == 2201 && call.space == kiln::Space::gm) pipe_barrier(PIPE_FIX);             \
      kiln::issue<U>(call);                                                                       \
    }                                                                                             \
  }                                                                                               \
  template <class T, class U, const FixpipeConfig& kConfig = CFG_ROW_MAJOR, class S = uint64_t,   \
            template <class> class Tensor>                                                        \
  KILN_INLINE void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src,                       \
                           const LocalTensor<S>& table, const Params& params) {                   \
    if constexpr (kiln::kRunsCube) {                                                              \
      kiln::issue_with_table<T, U>(kiln::placed(kiln::prepare<kConfig.format>(params), dst, src), \
                                   table.address());                                              \
    }                                                                                             \
  }
KILN_FIXPIPE(FixpipeParamsV220)
KILN_FIXPIPE(FixpipeParamsArch3510<kConfig.format>)
#undef KILN_FIXPIPE

// Takes its scales, its batch and its clipping from the registers that the functions below set.
template <class T, class U, template <class> class Tensor>
KILN_INLINE void DataCopy(const Tensor<T>& dst, const LocalTensor<U>& src,
                          const DataCopyCO12DstParams& params) {
  if constexpr (kiln::kRunsCube) {
    kiln::refuse_post_stage(params.eltWiseOp != 0);
    const kiln::FixCall call{{},
                             0,
                             0,
                             params.mSize,
                             params.nSize,
                             params.srcStride,
                             params.dstStride,
                             kiln::fix_layout(params.nz2ndEn, false),
                             !params.nz2ndEn,
                             params.quantPre,
                             params.reluPre,
                             params.unitFlag,
                             params.channelSplit,
                             params.clipReluPre != 0};
    kiln::issue<U>(kiln::placed(call, dst, src));
  }
}

KILN_INLINE void SetFixpipeNz2ndFlag(uint16_t count, uint16_t src_stride, uint32_t dst_stride) {
  kiln::set_fix_batch(count, src_stride * kiln::kRowsPerBatchStride, dst_stride);
}

KILN_INLINE void SetFixpipePreQuantFlag(uint64_t parameter) { set_quant_pre(parameter); }
KILN_INLINE void SetFixPipeClipRelu(uint64_t largest) { set_fix_clip_relu(largest); }

template <class T>
KILN_INLINE void SetFixPipeConfig(const LocalTensor<T>& negative_scales,
                                  const LocalTensor<T>& parameters, bool clear_unit_flags = false) {
  set_fpc(negative_scales.address() / 64 | parameters.address() / 128 << 8 |
          uint64_t{clear_unit_flags} << 63);
}

template <class T, bool kNegativeScales = false>
KILN_INLINE void SetFixPipeConfig(const LocalTensor<T>& table, bool clear_unit_flags = false) {
  SetFixPipeConfig(kNegativeScales ? table : LocalTensor<T>(),
                   kNegativeScales ? LocalTensor<T>() : table, clear_unit_flags);
}

}  // namespace AscendC
