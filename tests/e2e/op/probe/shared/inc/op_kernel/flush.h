#pragma once

#include "kernel_operator.h"

template <class T>
__aicore__ void Flush(AscendC::GlobalTensor<T>& tensor) {
  AscendC::DataCacheCleanAndInvalid<T, AscendC::CacheLine::ENTIRE_DATA_CACHE>(tensor);
}
