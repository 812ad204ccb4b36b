// Shared by the kernels of this folder.
#pragma once

#include "../cube/helpers.h"

// A buffer of `count` elements that lasts as long as the pipe.
template <class T>
__aicore__ inline AscendC::LocalTensor<T> take(AscendC::TPipe& pipe, uint32_t count) {
  AscendC::TBuf<> buffer;
  pipe.InitBuffer(buffer, count * sizeof(T));
  return buffer.Get<T>();
}

template <class T>
__aicore__ inline AscendC::LocalTensor<T> load(AscendC::TPipe& pipe, GM_ADDR from, uint32_t count) {
  const AscendC::LocalTensor<T> tensor = take<T>(pipe, count);
  AscendC::DataCopyPad(tensor, tensor_at<T>(from),
                       AscendC::DataCopyExtParams(1, count * sizeof(T), 0, 0, 0), {});
  order<AscendC::HardEvent::MTE2_V>();
  return tensor;
}

template <class T>
__aicore__ inline void store(GM_ADDR to, const AscendC::LocalTensor<T>& tensor, uint32_t count) {
  order<AscendC::HardEvent::V_MTE3>();
  AscendC::DataCopyPad(tensor_at<T>(to), tensor,
                       AscendC::DataCopyExtParams(1, count * sizeof(T), 0, 0, 0));
}
