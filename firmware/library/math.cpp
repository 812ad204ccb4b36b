// The high-level calls of the built-in library.
#include "helpers.h"

using namespace AscendC;

template <class T>
__global__ __vector__ void activations(GM_ADDR x, GM_ADDR gate, GM_ADDR sigmoid, GM_ADDR silu,
                                       GM_ADDR swiglu, GM_ADDR steps, uint32_t count) {
  TPipe pipe;
  const LocalTensor<T> in = load<T>(pipe, x, count);
  const LocalTensor<T> gates = load<T>(pipe, gate, count);
  LocalTensor<T> out[4];
  for (LocalTensor<T>& one : out) one = take<T>(pipe, count);
  const LocalTensor<uint8_t> space = take<uint8_t>(pipe, 1536);
  Sigmoid(out[0], in, count);
  Silu(out[1], in, count);
  SwiGLU(out[2], gates, in, 1.5f, space, count);
  Arange(out[3], T(-3), T(0.5), count);
  store(sigmoid, out[0], count);
  store(silu, out[1], count);
  store(swiglu, out[2], count);
  store(steps, out[3], count);
}

// Rows start `pitch` elements apart. `space` is the bytes of temporary space, or 0 to let SoftMax
// find its own.
template <class T>
__global__ __vector__ void by_rows(GM_ADDR x, GM_ADDR y, GM_ADDR maxima, GM_ADDR sums,
                                   GM_ADDR totals, uint32_t rows, uint32_t cols, uint32_t pitch,
                                   uint32_t space) {
  constexpr uint32_t kBlock = 32 / sizeof(T);
  TPipe pipe;
  const LocalTensor<T> matrix = load<T>(pipe, x, rows * pitch);
  const LocalTensor<T> largest = take<T>(pipe, rows * kBlock);
  const LocalTensor<T> divisors = take<T>(pipe, rows * kBlock);
  const LocalTensor<T> row_sums = take<T>(pipe, rows);
  Sum(row_sums, matrix, SumParams{rows, pitch, cols});
  const SoftMaxShapeInfo shape{rows, pitch, rows, cols};
  if (space == 0) {
    SoftMax<T>(matrix, divisors, largest, matrix, SoftMaxTiling{}, shape);
  } else {
    SoftMax<T>(matrix, divisors, largest, matrix, take<uint8_t>(pipe, space), SoftMaxTiling{},
               shape);
  }
  store(y, matrix, rows * pitch);
  store(maxima, largest, rows * kBlock);
  store(sums, divisors, rows * kBlock);
  store(totals, row_sums, rows);
}

template <class T>
__global__ __vector__ void spread(GM_ADDR x, GM_ADDR y, uint32_t rows, uint32_t cols,
                                  uint32_t src_rows, uint32_t src_cols) {
  TPipe pipe;
  const LocalTensor<T> in = load<T>(pipe, x, src_rows * src_cols);
  const LocalTensor<T> out = take<T>(pipe, rows * cols);
  const uint32_t shape[] = {rows, cols};
  const uint32_t src_shape[] = {src_rows, src_cols};
  if (src_cols == 1) {
    Broadcast<T, 2, 1>(out, in, shape, src_shape);
  } else {
    Broadcast<T, 2, 0>(out, in, shape, src_shape);
  }
  store(y, out, rows * cols);
}

template __global__ void activations<half>(GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR,
                                           uint32_t);
template __global__ void activations<float>(GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR,
                                            uint32_t);
template __global__ void by_rows<half>(GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR, uint32_t,
                                       uint32_t, uint32_t, uint32_t);
template __global__ void by_rows<float>(GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR, uint32_t,
                                        uint32_t, uint32_t, uint32_t);
template __global__ void spread<float>(GM_ADDR, GM_ADDR, uint32_t, uint32_t, uint32_t, uint32_t);
template __global__ void spread<int8_t>(GM_ADDR, GM_ADDR, uint32_t, uint32_t, uint32_t, uint32_t);
