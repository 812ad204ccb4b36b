// y = 3 x, tile by tile. With RACE, the result leaves before it has been computed.
#include "kernel_operator.h"
using namespace AscendC;

struct Tiling {
  uint32_t tiles;
  uint32_t length;
};

class Scale {
 public:
  __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, const Tiling& given) {
    tiling = given;
    const uint32_t start = GetBlockIdx() * tiling.tiles * tiling.length;
    xGm.SetGlobalBuffer((__gm__ float*)x + start);
    yGm.SetGlobalBuffer((__gm__ float*)y + start);
    pipe.InitBuffer(inQueue, 2, tiling.length * sizeof(float));
    pipe.InitBuffer(result, tiling.length * sizeof(float));
  }

  __aicore__ inline void Step(uint32_t tile) {
    LocalTensor<float> in = inQueue.AllocTensor<float>();
    DataCopy(in, xGm[tile * tiling.length], tiling.length);  // @load
    inQueue.EnQue(in);                                       // @enqueue
    in = inQueue.DeQue<float>();                             // @dequeue
    LocalTensor<float> out = result.Get<float>();
    Muls(out, in, 3.0F, tiling.length);  // @compute
#ifndef RACE
    PipeBarrier<PIPE_ALL>();  // @barrier
#endif
    DataCopy(yGm[tile * tiling.length], out, tiling.length);  // @store
    PipeBarrier<PIPE_ALL>();
    inQueue.FreeTensor(in);  // @free
  }

  Tiling tiling;
  TPipe pipe;
  TQue<TPosition::VECIN, 2> inQueue;
  TBuf<TPosition::VECCALC> result;
  GlobalTensor<float> xGm, yGm;
};

extern "C" __global__ __vector__ void scale(GM_ADDR x, GM_ADDR y, uint32_t tiles) {
  Scale op;
  op.Init(x, y, {tiles, 16});
  for (uint32_t i = 0; i < tiles; ++i) {
    op.Step(i);  // @call
  }
}
