// How the high-level calls divide their work. Host and device share these layouts.
#pragma once

#include <stdint.h>

// clang-format off
#define KILN_CUBE_TILING_FIELDS(X) \
  X(usedCoreNum) X(M) X(N) X(Ka) X(Kb) X(singleCoreM) X(singleCoreN) X(singleCoreK) X(baseM) \
  X(baseN) X(baseK) X(depthA1) X(depthB1) X(stepM) X(stepN) X(isBias) X(transLength) \
  X(iterateOrder) X(shareMode) X(shareL1Size) X(shareL0CSize) X(shareUbSize) X(batchM) X(batchN) \
  X(singleBatchM) X(singleBatchN) X(stepKa) X(stepKb) X(depthAL1CacheUB) X(depthBL1CacheUB) \
  X(dbL0A) X(dbL0B) X(dbL0C) X(ALayoutInfoB) X(ALayoutInfoS) X(ALayoutInfoN) X(ALayoutInfoG) \
  X(ALayoutInfoD) X(BLayoutInfoB) X(BLayoutInfoS) X(BLayoutInfoN) X(BLayoutInfoG) \
  X(BLayoutInfoD) X(CLayoutInfoB) X(CLayoutInfoS1) X(CLayoutInfoN) X(CLayoutInfoG) \
  X(CLayoutInfoS2) X(BatchNum) X(mxTypePara)
// clang-format on

namespace AscendC::tiling {

struct TCubeTiling {
#define KILN_FIELD(name) int32_t name = 0;
  KILN_CUBE_TILING_FIELDS(KILN_FIELD)
#undef KILN_FIELD
};

// The built-in SoftMax reads only the shape, and divides the work itself.
struct SoftMaxTiling {
  uint32_t srcM = 0, srcK = 0, srcSize = 0;
  uint32_t outMaxM = 0, outMaxK = 0, outMaxSize = 0;
  uint32_t splitM = 0, splitK = 0, splitSize = 0;
  uint32_t reduceM = 0, reduceK = 0, reduceSize = 0;
  uint32_t rangeM = 0, tailM = 0, tailSplitSize = 0, tailReduceSize = 0;
};

}  // namespace AscendC::tiling

using AscendC::tiling::SoftMaxTiling;
using AscendC::tiling::TCubeTiling;

namespace kiln::matmul {

// What the tiling generator was told about an operand. It notes A, B and C in depthBL1CacheUB,
// which these chips do not use, so that the kernel can compare them with its own.
struct Declared {
  enum Memory : uint32_t { gm, ub, l1, l0c };

  static constexpr uint32_t kVersion = 0x4b1;  // bits 31:21; with any other, nothing is noted
  static constexpr uint32_t kBits = 7;

  Memory memory = gm;
  uint32_t format = 0;  // a CubeFormat
  bool transposed = false;

  constexpr uint32_t bits() const { return memory | format << 2 | uint32_t{transposed} << 6; }
  static constexpr Declared from(uint32_t note, uint32_t operand) {
    const uint32_t own = note >> (kBits * operand);
    return {static_cast<Memory>(own & 3), own >> 2 & 15, (own >> 6 & 1) != 0};
  }
};

}  // namespace kiln::matmul
