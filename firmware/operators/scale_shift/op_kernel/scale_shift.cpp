#include "kernel_operator.h"

using namespace AscendC;

template <class T, bool kShifts>
class ScaleShift {
 public:
  __aicore__ ScaleShift(GM_ADDR x, GM_ADDR shift, GM_ADDR y, const ScaleShiftTiling& tiling)
      : tiling_(tiling) {
    x_.SetGlobalBuffer((__gm__ T*)x);
    shift_.SetGlobalBuffer((__gm__ T*)shift);
    y_.SetGlobalBuffer((__gm__ T*)y);
    pipe_.InitBuffer(xQueue_, 2, tiling.tile * sizeof(T));
    pipe_.InitBuffer(shiftQueue_, 2, tiling.tile * sizeof(T));
    pipe_.InitBuffer(yQueue_, 2, tiling.tile * sizeof(T));
  }

  __aicore__ void Process() {
    const uint32_t first = GetBlockIdx() * tiling_.rowsPerCore;
    for (uint64_t row = first; row < first + tiling_.rowsPerCore && row < tiling_.rows; ++row) {
      for (uint32_t i = 0; i < tiling_.tiles; ++i) {
        const uint32_t count = i + 1 < tiling_.tiles ? tiling_.tile : tiling_.lastTile;
        if (count > 0) ProcessTile(row * tiling_.columns, i * tiling_.tile, count);
      }
    }
  }

 private:
  using InQueue = TQue<TPosition::VECIN, 1>;

  __aicore__ static LocalTensor<T> Load(InQueue& queue, const GlobalTensor<T>& from,
                                        const DataCopyExtParams& copy) {
    const LocalTensor<T> to = queue.AllocTensor<T>();
    DataCopyPad(to, from, copy, DataCopyPadExtParams<T>());
    queue.EnQue(to);
    return queue.DeQue<T>();
  }

  __aicore__ void ProcessTile(uint64_t rowStart, uint32_t column, uint32_t count) {
    const DataCopyExtParams copy(1, count * sizeof(T), 0, 0, 0);
    LocalTensor<T> x = Load(xQueue_, x_[rowStart + column], copy);
    LocalTensor<T> y = yQueue_.AllocTensor<T>();
    Muls(y, x, static_cast<T>(tiling_.scale), count);
    xQueue_.FreeTensor(x);
    if constexpr (kShifts) {
      LocalTensor<T> shift = Load(shiftQueue_, shift_[column], copy);
      PipeBarrier<PIPE_V>();
      Add(y, y, shift, count);
      shiftQueue_.FreeTensor(shift);
    }
    yQueue_.EnQue(y);
    y = yQueue_.DeQue<T>();
    DataCopyPad(y_[rowStart + column], y, copy);
    yQueue_.FreeTensor(y);
  }

  const ScaleShiftTiling& tiling_;
  TPipe pipe_;
  GlobalTensor<T> x_, shift_, y_;
  InQueue xQueue_, shiftQueue_;
  TQue<TPosition::VECOUT, 1> yQueue_;
};

extern "C" __global__ __aicore__ void scale_shift(GM_ADDR x, GM_ADDR shift, GM_ADDR y,
                                                  GM_ADDR workspace, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  GET_TILING_DATA(data, tiling);
  if (TILING_KEY_IS(1)) {
    ScaleShift<DTYPE_X, true>(x, shift, y, data).Process();
  } else if (TILING_KEY_IS(2)) {
    ScaleShift<DTYPE_X, false>(x, shift, y, data).Process();
  }
}
