// Crops 6 x 4 pixels from an RGB image, swaps red and blue, normalises them, and adds a border of
// one pixel. 220x has an instruction for it into L1; 351x does it in software into UB.
#include "helpers.h"

using namespace AscendC;

#if __NPU_ARCH__ == 2201
#define CORES __cube__
constexpr TPosition kPosition = TPosition::A1;
#else
#define CORES __vector__
constexpr TPosition kPosition = TPosition::VECIN;
#endif

__global__ CORES void image(GM_ADDR pixels, GM_ADDR out, uint32_t border) {
  AippParams<half> params;
  params.paddingParams.paddingMode = border;
  params.swapParams.isSwapRB = true;
  params.dtcParams = {10, 20, 30, 0, 0, 1, 0.5, 0.25, 2};
  params.cPaddingParams = {1, 7};
  SetAippFunctions(tensor_at<uint8_t>(pixels), AippInputFormat::RGB888_U8, params);

  const LocalTensor<half> loaded(kPosition, 0, 6 * 8 * 4);
  LoadImageToLocal(loaded, LoadImageToLocalParams(6, 4, 2, 1, 10, 1, 1, 1, 1));
  PipeBarrier<PIPE_ALL>();
  DataCopy(tensor_at<half>(out), loaded, 6 * 8 * 4);
}
