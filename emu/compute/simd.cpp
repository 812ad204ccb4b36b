#include "emu/compute/simd.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "emu/compute/prefetch.h"
#include "isa/numbers/numbers.h"
#include "isa/numbers/simd_targets.h"
#include "isa/support/arithmetic.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "emu/compute/simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kiln::emu::simd::HWY_NAMESPACE {
namespace {

constexpr uint64_t kSide = 16;

template <uint64_t kBytes>
HWY_INLINE void copy_grid(std::byte* dst, const std::byte* src, Loop rows, Loop cols) {
  // Rows of a large matrix lie too far apart for the host to foresee them.
  constexpr uint64_t kRowsAhead = 8;
  const auto prefetch = [&](uint64_t row) {
    if (row >= rows.count || cols.src_step != kBytes) return;
    for (uint64_t at = 0; at < cols.count * kBytes; at += kHostLineBytes) {
      __builtin_prefetch(src + row * rows.src_step + at, 0, 2);
    }
  };
  for (uint64_t row = 0; row < kRowsAhead; ++row) prefetch(row);
  // A few rows at a time: one side of the copy is usually strided by a power of two.
  constexpr uint64_t kRowsAtOnce = 4;
  for (uint64_t first = 0; first < rows.count; first += kRowsAtOnce) {
    const uint64_t last = std::min(rows.count, first + kRowsAtOnce);
    for (uint64_t row = first; row < last; ++row) prefetch(row + kRowsAhead);
    for (uint64_t col = 0; col < cols.count; ++col) {
      if (rows.dst_step == kBytes) {
        const std::byte* later = dst + (first + kRowsAhead) * kBytes + col * cols.dst_step;
        for (uint64_t at = 0; at < kRowsAtOnce * kBytes; at += kHostLineBytes)
          __builtin_prefetch(later + at, 1, 2);
      }
      for (uint64_t row = first; row < last; ++row) {
        hwy::HWY_NAMESPACE::CappedTag<uint8_t, kBytes> d;
        const auto* from = reinterpret_cast<const uint8_t*>(src + row * rows.src_step);
        auto* to = reinterpret_cast<uint8_t*>(dst + row * rows.dst_step);
        for (uint64_t at = 0; at < kBytes; at += Lanes(d)) {
          StoreU(LoadU(d, from + col * cols.src_step + at), d, to + col * cols.dst_step + at);
        }
      }
    }
  }
}

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using Row = hn::FixedTag<uint16_t, kSide>;

constexpr uint64_t kLanes = hn::MaxLanes(Floats());
// The block of results that stays in registers.
constexpr uint64_t kBlockRows = HWY_TARGET == HWY_AVX3 ? 8 : 4;
constexpr uint64_t kBlockVectors = 3;

// Interleaves rows i and i + 4. Three rounds transpose the 8 x 8 elements of each 128-bit half.
HWY_INLINE void interleave_rows(hn::Vec<Row> (&rows)[8]) {
  hn::Vec<Row> mixed[8];
#pragma GCC unroll 4
  for (size_t i = 0; i < 4; ++i) {
    mixed[2 * i] = hn::InterleaveLower(Row(), rows[i], rows[i + 4]);
    mixed[2 * i + 1] = hn::InterleaveUpper(Row(), rows[i], rows[i + 4]);
  }
#pragma GCC unroll 8
  for (size_t i = 0; i < 8; ++i) rows[i] = mixed[i];
}

HWY_INLINE void transpose(uint16_t* dst, const uint16_t* src) {
  const hn::Half<Row> half;
#pragma GCC unroll 2
  for (size_t side = 0; side < kSide; side += 8) {
    hn::Vec<Row> rows[8];
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; ++i) {
      rows[i] = hn::Combine(Row(), hn::LoadU(half, src + (i + 8) * kSide + side),
                            hn::LoadU(half, src + i * kSide + side));
    }
    interleave_rows(rows);
    interleave_rows(rows);
    interleave_rows(rows);
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; ++i) hn::StoreU(rows[i], Row(), dst + (side + i) * kSide);
  }
}

template <class Narrow>
HWY_INLINE void widen_as(float* dst, const uint16_t* src) {
  const hn::Rebind<Narrow, Floats> narrow;
#pragma GCC unroll 16
  for (uint64_t i = 0; i < kTile; i += kLanes) {
    const auto values = hn::LoadU(narrow, reinterpret_cast<const Narrow*>(src + i));
    hn::StoreU(hn::PromoteTo(Floats(), values), Floats(), dst + i);
  }
}

HWY_INLINE void widen(float* dst, const uint16_t* src, Type type) {
  if (type == Type::f16) {
    widen_as<hwy::float16_t>(dst, src);
  } else {
    widen_as<hwy::bfloat16_t>(dst, src);
  }
}

// For one k: a column of A times a row of B.
template <uint64_t kRows, uint64_t kVectors>
HWY_INLINE void add_term(hn::Vec<Floats> (&sums)[kRows][kVectors], const float* a,
                         const float* const (&b)[kVectors], uint64_t b_offset) {
  const Floats d;
  hn::Vec<Floats> right[kVectors];
#pragma GCC unroll 4
  for (uint64_t v = 0; v < kVectors; ++v) right[v] = hn::LoadU(d, b[v] + b_offset);
#pragma GCC unroll 8
  for (uint64_t r = 0; r < kRows; ++r) {
    const auto left = hn::Set(d, a[r * kSide]);
#pragma GCC unroll 4
    for (uint64_t v = 0; v < kVectors; ++v) sums[r][v] = hn::MulAdd(left, right[v], sums[r][v]);
  }
}

// kRows x kVectors results. Gives 0 in the lanes where all are finite, else NaN.
template <uint64_t kRows, uint64_t kVectors>
HWY_INLINE hn::Vec<Floats> multiply_block(const float* a, const float* const (&b)[kVectors],
                                          float* const (&c)[kVectors], uint64_t c_offset,
                                          uint64_t depth, bool from_zero) {
  const Floats d;
  hn::Vec<Floats> sums[kRows][kVectors];
#pragma GCC unroll 4
  for (uint64_t v = 0; v < kVectors; ++v) {
#pragma GCC unroll 8
    for (uint64_t r = 0; r < kRows; ++r) {
      sums[r][v] = from_zero ? hn::Zero(d) : hn::LoadU(d, c[v] + c_offset + r * kSide);
      if (v % 2 == 0 || kLanes == kSide) __builtin_prefetch(c[v] + c_offset + (kRows + r) * kSide);
    }
  }
  // Unrolled, a tile's terms take no instructions but loads and arithmetic.
  uint64_t k = 0;
  for (; k + kSide <= depth; k += kSide, a += kTile) {
#pragma GCC unroll 16
    for (uint64_t i = 0; i < kSide; ++i) add_term(sums, a + i, b, (k + i) * kSide);
  }
#pragma GCC unroll 1
  for (; k < depth; ++k, ++a) add_term(sums, a, b, k * kSide);
  auto trouble = hn::Zero(d);
#pragma GCC unroll 4
  for (uint64_t v = 0; v < kVectors; ++v) {
#pragma GCC unroll 8
    for (uint64_t r = 0; r < kRows; ++r) {
      hn::StoreU(sums[r][v], d, c[v] + c_offset + r * kSide);
      trouble = hn::Or(trouble, hn::Sub(sums[r][v], sums[r][v]));
    }
  }
  return trouble;
}

template <uint64_t kRows, uint64_t kVectors>
HWY_NOINLINE bool multiply_columns(const Product product, uint64_t col) {
  const float* b[kVectors];
  float* c[kVectors];
#pragma GCC unroll 4
  for (uint64_t v = 0; v < kVectors; ++v) {
    const uint64_t first = col + v * kLanes;
    b[v] = product.b + first / kSide * product.depth_tiles * kTile + first % kSide;
    c[v] = product.c + first / kSide * product.c_pitch + first % kSide;
  }
  auto trouble = hn::Zero(Floats());
  // Wider vectors make fewer blocks of the same product, and each must fetch more.
  constexpr uint64_t kSteps = ceil_div(kRows * kVectors * kLanes, 128);
  ReadAhead& read_ahead = ReadAhead::of_this_thread();
  for (uint64_t row = 0; row < product.rows; row += kRows) {
    for (uint64_t step = 0; step < kSteps; ++step) read_ahead.step();
    const float* a = product.a + row / kSide * product.depth_tiles * kTile + row % kSide * kSide;
    trouble = hn::Or(trouble,
                     multiply_block<kRows>(a, b, c, row * kSide, product.depth, product.from_zero));
  }
  return hn::AllFalse(Floats(), hn::IsNaN(trouble));
}

bool multiply_all(const Product& product) {
  bool finite = true;
  for (uint64_t col = 0, vectors = product.col_tiles * kSide / kLanes; vectors > 0;) {
    uint64_t width = 1;
    if (product.rows == 1) {
      finite &= multiply_columns<1, 1>(product, col);
    } else if (vectors == 1) {
      finite &= multiply_columns<kBlockRows, 1>(product, col);
    } else if (vectors == 2 || vectors == 4) {
      width = 2;
      finite &= multiply_columns<kBlockRows, 2>(product, col);
    } else {
      width = kBlockVectors;
      finite &= multiply_columns<kBlockRows, kBlockVectors>(product, col);
    }
    col += width * kLanes;
    vectors -= width;
  }
  return finite;
}

#else

void transpose(uint16_t* dst, const uint16_t* src) {
  for (uint64_t i = 0; i < kTile; ++i) dst[i] = src[i % kSide * kSide + i / kSide];
}

void widen(float* dst, const uint16_t* src, Type type) {
  for (uint64_t i = 0; i < kTile; ++i) dst[i] = static_cast<float>(decode_number(type, src[i]));
}

bool multiply_all(const Product& product) {
  bool finite = true;
  for (uint64_t col = 0; col < product.col_tiles * kSide; ++col) {
    const float* b = product.b + col / kSide * product.depth_tiles * kTile + col % kSide;
    for (uint64_t row = 0; row < product.rows; ++row) {
      const float* a = product.a + row / kSide * product.depth_tiles * kTile + row % kSide * kSide;
      float& result = product.c[col / kSide * product.c_pitch + row * kSide + col % kSide];
      float sum = product.from_zero ? 0 : result;
      for (uint64_t k = 0; k < product.depth; ++k) {
        sum = std::fma(a[k / kSide * kTile + k % kSide], b[k * kSide], sum);
      }
      result = sum;
      finite &= std::isfinite(sum);
    }
  }
  return finite;
}

#endif

}  // namespace

void CopyBlocks(std::byte* dst, const std::byte* src, Loop rows, Loop cols) {
  copy_grid<kBlockBytes>(dst, src, rows, cols);
}

void CopyAccumulatorRows(std::byte* dst, const std::byte* src, Loop rows, Loop cols) {
  copy_grid<kSide * sizeof(float)>(dst, src, rows, cols);
}

void TransposeFractal(std::byte* dst, const std::byte* src) {
  transpose(reinterpret_cast<uint16_t*>(dst), reinterpret_cast<const uint16_t*>(src));
}

void WidenFractals(float* dst, const std::byte* src, Loop fractals, Type type, bool transposed) {
  alignas(64) uint16_t turned[kTile];
  const uint64_t tile_step = fractals.dst_step / sizeof(float);
  for (uint64_t i = 0; i < fractals.count; ++i) {
    const auto* fractal = reinterpret_cast<const uint16_t*>(src + i * fractals.src_step);
    if (transposed) transpose(turned, fractal);
    widen(dst + i * tile_step, transposed ? turned : fractal, type);
  }
}

bool Multiply(const Product& product) { return multiply_all(product); }

}  // namespace kiln::emu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::emu::simd {

HWY_EXPORT(CopyBlocks);
HWY_EXPORT(CopyAccumulatorRows);
HWY_EXPORT(TransposeFractal);
HWY_EXPORT(WidenFractals);
HWY_EXPORT(Multiply);

void copy_blocks(std::byte* dst, const std::byte* src, Loop rows, Loop cols) {
  HWY_DYNAMIC_DISPATCH(CopyBlocks)(dst, src, rows, cols);
}

void copy_accumulator_rows(std::byte* dst, const std::byte* src, Loop rows, Loop cols) {
  HWY_DYNAMIC_DISPATCH(CopyAccumulatorRows)(dst, src, rows, cols);
}

void transpose_fractal(std::byte* dst, const std::byte* src) {
  HWY_DYNAMIC_DISPATCH(TransposeFractal)(dst, src);
}

void widen_fractals(float* dst, const std::byte* src, Loop fractals, Type type, bool transpose) {
  HWY_DYNAMIC_DISPATCH(WidenFractals)(dst, src, fractals, type, transpose);
}

bool multiply(const Product& product) { return HWY_DYNAMIC_DISPATCH(Multiply)(product); }

}  // namespace kiln::emu::simd
#endif
