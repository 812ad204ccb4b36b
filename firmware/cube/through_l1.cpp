// 351x: the two AIVs swap their halves of x by way of L1, with no trip through GM.
#include "helpers.h"

using namespace AscendC;

constexpr uint32_t kCount = 256;
constexpr uint16_t kSecondAiv = 16;  // what the AIC adds to an id of mode 4

__global__ __mix__(1, 2) void swap_halves(GM_ADDR x, GM_ADDR y) {
  const LocalTensor<float> sent(TPosition::VECOUT, 0, kCount);
  const LocalTensor<float> received(TPosition::VECIN, 1024, kCount);
  const LocalTensor<float> shared(TPosition::A1, 0, 2 * kCount);
  if ASCEND_IS_AIV {
    const uint32_t own = GetSubBlockIdx() * kCount;
    DataCopy(sent, tensor_at<float>(x)[own], kCount);
    order<HardEvent::MTE2_MTE3>();
    DataCopy(shared[own], sent, kCount);
    CrossCoreSetFlag<4, PIPE_MTE3>(0);
    CrossCoreWaitFlag<4, PIPE_MTE3>(1);
    DataCopy(tensor_at<float>(y)[own], received, kCount);
  } else {
    CrossCoreWaitFlag<4, PIPE_MTE1>(0);
    CrossCoreWaitFlag<4, PIPE_MTE1>(kSecondAiv);
    DataCopyL1ToUB<float, 0>(received, shared[kCount], kCount);
    // The same for the second AIV, with the intrinsic.
    copy_cbuf_to_ubuf((__ubuf__ void*)received.GetPhyAddr(), (__cbuf__ void*)shared.GetPhyAddr(), 1,
                      1, kCount / 8, 0, 0);
    CrossCoreSetFlag<4, PIPE_MTE1>(1);
    CrossCoreSetFlag<4, PIPE_MTE1>(1 + kSecondAiv);
  }
}
