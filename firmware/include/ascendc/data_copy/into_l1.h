// Copies from GM into L1. Only an AIC can make them, so the vector code that drives a Matmul object
// hands them to its AIC.
#pragma once

#include "ascendc/data_copy/params.h"

namespace kiln {

// With `element` 0 these are bursts: `rows` of `cols` blocks, with the two strides as gaps.
// Otherwise it is ND to NZ, with the operands of that instruction.
struct L1Copy {
  uint64_t dst;
  uint64_t src;
  uint64_t element;
  uint64_t rows;
  uint64_t cols;
  uint64_t src_stride;
  uint64_t dst_stride;
  uint64_t row_blocks;
  uint64_t matrices;
  uint64_t src_matrix_stride;
  uint64_t dst_matrix_stride;
  uint64_t c0_of_4;
};

// Set on an AIV by REGIST_MATMUL_OBJ.
struct CubeService {
  void (*copy)(const L1Copy&);
  uint64_t staging;  // a mirror of UB in GM, for data on its way to or from the AIC
};
inline CubeService cube_service;

template <Type kType>
KILN_INLINE void issue_to_nz(const L1Copy& copy) {
  __kiln_copy_gm_to_cbuf_nd2nz<kType>(copy.dst, copy.src, copy.rows, copy.cols, copy.src_stride,
                                      copy.dst_stride, copy.row_blocks, copy.matrices,
                                      copy.src_matrix_stride, copy.dst_matrix_stride, copy.c0_of_4);
}

KILN_INLINE void issue(const L1Copy& copy) {
  if (copy.element == 0) {
    __kiln_copy_gm_to_cbuf(copy.dst, copy.src, copy.rows, copy.cols, copy.src_stride,
                           copy.dst_stride);
  }
  if (copy.element == 1) issue_to_nz<Type::u8>(copy);
  if (copy.element == 2) issue_to_nz<Type::u16>(copy);
  if (copy.element == 4) issue_to_nz<Type::u32>(copy);
}

KILN_INLINE void copy_into_l1(const L1Copy& copy) {
  if constexpr (kRunsCube) {
    issue(copy);
  } else if (cube_service.copy != nullptr) {
    cube_service.copy(copy);
  }
}

// 4-bit elements move as bytes, and the parameters count bytes.
template <class T>
KILN_INLINE L1Copy to_nz(uint64_t dst, uint64_t src, const AscendC::Nd2NzParams& params,
                         bool c0_of_4 = false) {
  static_assert(sizeof(T) <= 4, "ND to NZ takes elements of at most 32 bits");
  return {dst,
          src,
          sizeof(T),
          params.nValue,
          params.dValue,
          params.srcDValue * sizeof(T),
          params.dstNzC0Stride,
          params.dstNzNStride,
          params.ndNum,
          params.srcNdMatrixStride * sizeof(T),
          params.dstNzMatrixStride * sizeof(T),
          c0_of_4};
}

// Whether a copy from UB to L1 takes the way through GM.
KILN_INLINE bool detours_to_l1() {
  if constexpr (KILN_ARCH == 2201 && !kRunsCube) return cube_service.copy != nullptr;
  return false;
}

KILN_INLINE void refuse_path(const char* function) {
  __kiln_report_finding(
      Finding::unsupported, Severity::fatal,
      "%s has no data path between the positions of these tensors",
      "data goes from GM to VECIN, A1, B1, C1 or TSCM with DataCopy, on to A2 and "
      "B2 with LoadData, and out of CO1 with Fixpipe",
      function);
}

}  // namespace kiln
