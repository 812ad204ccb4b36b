// z = x + y for any length. Two buffers in each queue let the copies overlap the arithmetic.
#include "kernel_operator.h"

using namespace AscendC;

#ifndef TILE
#define TILE 4096
#endif
constexpr uint32_t kTile = TILE;

extern "C" __global__ __vector__ void add(__gm__ float* x, __gm__ float* y, __gm__ float* z,
                                          uint64_t count) {
  GlobalTensor<float> x_gm, y_gm, z_gm;
  x_gm.SetGlobalBuffer(x, count);
  y_gm.SetGlobalBuffer(y, count);
  z_gm.SetGlobalBuffer(z, count);

  TPipe pipe;
  TQue<TPosition::VECIN, 1> x_queue, y_queue;
  TQue<TPosition::VECOUT, 1> z_queue;
  pipe.InitBuffer(x_queue, 2, kTile * sizeof(float));
  pipe.InitBuffer(y_queue, 2, kTile * sizeof(float));
  pipe.InitBuffer(z_queue, 2, kTile * sizeof(float));

  for (uint64_t first = GetBlockIdx() * kTile; first < count; first += GetBlockNum() * kTile) {
    const uint32_t length = Std::min(count - first, kTile);
    const DataCopyExtParams extent{1, length * uint32_t{sizeof(float)}, 0, 0, 0};
    const DataCopyPadExtParams<float> unpadded{false, 0, 0, 0};

    LocalTensor<float> x_tile = x_queue.AllocTensor<float>();
    LocalTensor<float> y_tile = y_queue.AllocTensor<float>();
    DataCopyPad(x_tile, x_gm[first], extent, unpadded);
    DataCopyPad(y_tile, y_gm[first], extent, unpadded);
    x_queue.EnQue(x_tile);
    y_queue.EnQue(y_tile);

    x_tile = x_queue.DeQue<float>();
    y_tile = y_queue.DeQue<float>();
    LocalTensor<float> z_tile = z_queue.AllocTensor<float>();
    Add(z_tile, x_tile, y_tile, length);
    z_queue.EnQue(z_tile);
    x_queue.FreeTensor(x_tile);
    y_queue.FreeTensor(y_tile);

    z_tile = z_queue.DeQue<float>();
    DataCopyPad(z_gm[first], z_tile, extent);
    z_queue.FreeTensor(z_tile);
  }
}
