// Documented limits of the vector core's calls. Each kernel breaks one if `wrong` is not 0, and
// writes 8 words of 32 bits.
#include "helpers.h"

using namespace AscendC;

__global__ __vector__ void cast_mode(GM_ADDR y, uint32_t wrong) {
  TPipe pipe;
  const LocalTensor<float> reals = take<float>(pipe, 8);
  const LocalTensor<int32_t> wholes = take<int32_t>(pipe, 8);
  Duplicate(reals, 2.7f, 8);
  Duplicate(wholes, 77, 8);
  Cast(wholes, reals, wrong ? RoundMode::CAST_NONE : RoundMode::CAST_RINT, 8);  // @cast_mode
  store(y, wholes, 8);
}

__global__ __vector__ void mask_count(GM_ADDR y, uint32_t wrong) {
  TPipe pipe;
  const LocalTensor<int32_t> words = take<int32_t>(pipe, 128);
  Duplicate(words, 1, 128);
  Adds(words, words, 2, wrong ? 128 : 64, 1, {1, 1, 8, 8});  // @mask_count
  store(y, words[56], 8);
}

// Not a mistake, but a surprise: on 220x the count is of 16-bit lanes.
__global__ __vector__ void wide_and(GM_ADDR y, uint32_t) {
  TPipe pipe;
  const LocalTensor<int32_t> words = take<int32_t>(pipe, 8);
  const LocalTensor<int32_t> bits = take<int32_t>(pipe, 8);
  Duplicate(words, 7, 8);
  Duplicate(bits, 3, 8);
  And(words, words, bits, 8);
  store(y, words, 8);
}

// The call orders its result before the copy itself.
__global__ __vector__ void empty_sum(GM_ADDR y, uint32_t wrong) {
  TPipe pipe;
  const LocalTensor<float> terms = take<float>(pipe, 200);
  const LocalTensor<float> sum = take<float>(pipe, 8);
  Duplicate(terms, 1.0f, 200);
  Duplicate(sum, 0.0f, 8);
  order<HardEvent::V_MTE3>();
  ReduceSum(sum, terms, take<float>(pipe, 8), wrong ? 0 : 200);  // @empty_sum
  DataCopy(tensor_at<float>(y), sum, 8);
}

// The largest of 4 repeats that lie 128 elements apart is element 261.
__global__ __vector__ void work_buffer(GM_ADDR y, uint32_t wrong) {
  TPipe pipe;
  const LocalTensor<float> values = take<float>(pipe, 512);
  const LocalTensor<float> work = take<float>(pipe, wrong ? 8 : 16);
  const LocalTensor<float> found = take<float>(pipe, 8);
  Duplicate(found, 0.0f, 8);
  Duplicate(values, 0.0f, 512);
  values.SetValue(261, 9.0f);
  ReduceMax(found, values, work, 64, 4, 16, true);  // @work_buffer
  store(y, found, 8);
}

__global__ __vector__ void two_pipes(GM_ADDR y, uint32_t wrong) {
  TPipe first;
  if (!wrong) first.Destroy();
  TPipe second;  // @two_pipes
}

__global__ __vector__ void full_pool(GM_ADDR y, uint32_t wrong) {
  TPipe pipe;
  TBufPool<TPosition::VECCALC> pool;
  pipe.InitBufPool(pool, 4096);
  TQue<TPosition::VECIN, 2> first, second;
  pool.InitBuffer(first, 3, 256);
  if (!wrong) pool.Reset();
  pool.InitBuffer(second, 2, 256);  // @full_pool
}

__global__ __vector__ void reserved_ub(GM_ADDR y, uint32_t wrong) {
  TPipe pipe;
  TBuf<> everything;
  pipe.InitBuffer(everything, GetUBSizeInBytes() + wrong);  // @reserved_ub
}

// Leaves the round's number at the start of each core's block.
__global__ __vector__ void soft_sync(GM_ADDR y, uint32_t wrong, GM_ADDR signals) {
  TPipe pipe;
  const LocalTensor<int32_t> copy = take<int32_t>(pipe, wrong ? 8 : 16);
  Duplicate(copy, 77, 8);
  SyncAll(tensor_at<int32_t>(signals), copy);  // @soft_sync
  if (GetBlockIdx() == 0) store(y, copy, 8);
}

// Five floats, and three more of padding.
__global__ __vector__ void random_padding(GM_ADDR y, uint32_t wrong) {
  TPipe pipe;
  const LocalTensor<float> row = take<float>(pipe, 8);
  Duplicate(row, 1.0f, 8);
  order<HardEvent::V_MTE2>();
  const DataCopyPadExtParams<float> padding(!wrong, 0, 3, 0);
  DataCopyPad(row, tensor_at<float>(y), DataCopyExtParams(1, 20, 0, 0, 0), padding);
  order<HardEvent::MTE2_MTE3>();
  DataCopy(tensor_at<float>(y), row, 8);  // @random_padding
}

__global__ __vector__ void null_tensor(GM_ADDR y, uint32_t wrong) {
  GlobalTensor<int32_t> words;
  if (!wrong) words = tensor_at<int32_t>(y);
  words.SetValue(3, 1);  // @null_tensor
}

__global__ __vector__ void no_size(GM_ADDR y, uint32_t wrong) {
  GlobalTensor<int32_t> words = tensor_at<int32_t>(y);
  if (!wrong) words.SetGlobalBuffer((__gm__ int32_t*)y, 8);
  words.SetValue(0, words.GetSize());  // @no_size
}

__global__ __vector__ void silu_in_place(GM_ADDR y, uint32_t wrong) {
  TPipe pipe;
  const LocalTensor<float> values = take<float>(pipe, 16);
  Duplicate(values, 0.0f, 16);
  Silu(values[wrong ? 0 : 8], values, 8);  // @silu_in_place
}

// The vendor's compiler orders a tensor's GetValue after a copy, but not a plain load.
__global__ __vector__ void value_after_copy(GM_ADDR y, uint32_t wrong) {
  TPipe pipe;
  const LocalTensor<int32_t> ones = take<int32_t>(pipe, 8);
  const GlobalTensor<int32_t> words = tensor_at<int32_t>(y);
  Duplicate(ones, 1, 8);
  order<HardEvent::V_MTE3>();
  DataCopy(words, ones, 8);
  if (wrong) return (void)*(volatile __gm__ int32_t*)y;  // @plain_load
  ascendc_assert(words.GetValue(0) == 1, "the copy has not landed");
}
