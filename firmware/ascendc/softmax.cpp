// The softmax of each row, for rows of up to kMaxCols. It leans on the barriers that the vendor's
// compiler adds within the vector pipe, and between that pipe and scalar code.
#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t kMaxCols = 8192;

extern "C" __global__ __aicore__ void softmax(GM_ADDR x, GM_ADDR y, uint64_t rows, uint64_t cols) {
  assert(cols <= kMaxCols, "a row has %lu elements\n", cols);  // @limit
  GlobalTensor<float> x_gm, y_gm;
  x_gm.SetGlobalBuffer((__gm__ float*)x, rows * cols);
  y_gm.SetGlobalBuffer((__gm__ float*)y, rows * cols);

  TPipe pipe;
  TQue<TPosition::VECIN, 1> in_queue;
  TQue<TPosition::VECOUT, 1> out_queue;
  TBuf<> work_buffer, result_buffer;
  pipe.InitBuffer(in_queue, 2, cols * sizeof(float));
  pipe.InitBuffer(out_queue, 2, cols * sizeof(float));
  pipe.InitBuffer(work_buffer, 4096);
  pipe.InitBuffer(result_buffer, ONE_BLK_SIZE);
  const LocalTensor<float> work = work_buffer.Get<float>();
  const LocalTensor<float> result = result_buffer.Get<float>();
  const DataCopyExtParams extent{1, static_cast<uint32_t>(cols * sizeof(float)), 0, 0, 0};
  const auto count = static_cast<int32_t>(cols);

  for (uint64_t row = GetBlockIdx(); row < rows; row += GetBlockNum()) {
    LocalTensor<float> in = in_queue.AllocTensor<float>();
    DataCopyPad(in, x_gm[row * cols], extent, DataCopyPadExtParams<float>{false, 0, 0, 0});
    in_queue.EnQue(in);

    in = in_queue.DeQue<float>();
    LocalTensor<float> out = out_queue.AllocTensor<float>();
    ReduceMax(result, in, work, count);
    Adds(out, in, -result.GetValue(0), count);
    in_queue.FreeTensor(in);
    Exp(out, out, count);
    ReduceSum(result, out, work, count);
    Muls(out, out, 1 / result.GetValue(0), count);
    out_queue.EnQue(out);

    out = out_queue.DeQue<float>();
    DataCopyPad(y_gm[row * cols], out, extent);
    out_queue.FreeTensor(out);
  }
}
