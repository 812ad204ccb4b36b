// Copies `count` floats. DataCopy moves only whole blocks of 8; DataCopyPad moves them all.
#include "helpers.h"

using namespace AscendC;

__global__ __vector__ void copy(GM_ADDR x, GM_ADDR y, uint32_t count, uint32_t padded) {
  const LocalTensor<float> buffer(TPosition::VECIN, 0, 64);
  const DataCopyExtParams exact(1, count * sizeof(float), 0, 0, 0);
  DataCopyPad(buffer, tensor_at<float>(x), exact, DataCopyPadExtParams<float>());
  order<HardEvent::MTE2_MTE3>();
  if (padded) {
    DataCopyPad(tensor_at<float>(y), buffer, exact);
  } else {
    DataCopy(tensor_at<float>(y), buffer, count);  // @copy
  }
}
