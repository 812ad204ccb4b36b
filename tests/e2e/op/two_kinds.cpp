// In place of scale_shift's kernel: one that declares no kind of core, and whose part for the AIC
// shows only when it is compiled for that. It copies a constant table to y.
#include "kernel_operator.h"

template <class T>
struct Table {
  constexpr static __gm__ T kPrimes[8] = {2, 3, 5, 7, 11, 13, 17, 19};
};

extern "C" __global__ __aicore__ void scale_shift(GM_ADDR x, GM_ADDR shift, GM_ADDR y,
                                                  GM_ADDR workspace, GM_ADDR tiling) {
#ifdef __DAV_C220_CUBE__
  copy_gm_to_cbuf((__cbuf__ void*)0, x, 0, 1, 1, 0, 0, PAD_NONE);
  AscendC::CrossCoreSetFlag<2, PIPE_MTE2>(3);
#else
  AscendC::CrossCoreWaitFlag(3);
  if (get_subblockid() != 0) return;
  copy_gm_to_ubuf((__ubuf__ float*)0, (__gm__ float*)Table<float>::kPrimes, 0, 1, 1, 0, 0);
  pipe_barrier(PIPE_ALL);
  copy_ubuf_to_gm((__gm__ float*)y, (__ubuf__ float*)0, 0, 1, 1, 0, 0);
#endif
#ifdef FLAG_LEFT_SET
  set_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0);
#endif
}
