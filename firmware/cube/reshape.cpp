// 351x: two copies that reshape a 6 x 5 x 8 tensor on its way into UB.
#include "helpers.h"

using namespace AscendC;

__global__ __vector__ void reshape(GM_ADDR x, GM_ADDR turned, GM_ADDR swapped) {
  const LocalTensor<float> first(TPosition::VECIN, 0, 320), second(TPosition::VECIN, 2048, 240);

  // N-dimensional DMA reverses the axes, and puts -1 at both ends of the new innermost one.
  const NdDmaParams<float, 3> reversal{{{40, 8, 1}, {1, 8, 40}, {6, 5, 8}, {1, 0, 0}, {1, 0, 0}},
                                       -1};
  NdDmaDci();
  DataCopy(first, tensor_at<float>(x), reversal);

  // Loop mode swaps the two outer axes, a block at a time.
  SetLoopModePara(LoopModeParams(5, 6, 32, 6 * 32, 5 * 32, 32), DataCopyMVType::OUT_TO_UB);
  DataCopy(second, tensor_at<float>(x), 8);
  ResetLoopModePara(DataCopyMVType::OUT_TO_UB);

  order<HardEvent::MTE2_MTE3>();
  DataCopy(tensor_at<float>(turned), first, 320);
  DataCopy(tensor_at<float>(swapped), second, 240);
}
