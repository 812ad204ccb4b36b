// Shared by the kernels of this folder.
#pragma once

#include "kernel_operator.h"

template <class T>
__aicore__ inline AscendC::GlobalTensor<T> tensor_at(GM_ADDR address) {
  AscendC::GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
  return tensor;
}

// Later work of one pipe follows earlier work of another.
template <AscendC::HardEvent kEvent>
__aicore__ inline void order() {
  AscendC::SetFlag<kEvent>(EVENT_ID0);
  AscendC::WaitFlag<kEvent>(EVENT_ID0);
}
