// The sticky mode that turns writes to GM into sums, maxima or minima.
#pragma once

#include "ascendc/tensor.h"
#include "cce/dma.h"

namespace AscendC {

template <class T>
KILN_INLINE void SetAtomicType() {
  static_assert(SupportType<T, float, half, bfloat16_t, int32_t, int16_t, int8_t>(),
                "atomic writes take float, half, bfloat16_t, int32_t, int16_t or int8_t");
  kiln::set_atomic_type(kiln::type_of<T>);
}

template <class T>
KILN_INLINE void SetAtomicAdd() {
  set_atomic_add();
  SetAtomicType<T>();
}

template <class T>
KILN_INLINE void SetAtomicMax() {
  set_atomic_max();
  SetAtomicType<T>();
}

template <class T>
KILN_INLINE void SetAtomicMin() {
  set_atomic_min();
  SetAtomicType<T>();
}

KILN_INLINE void DisableDmaAtomic() { set_atomic_none(); }
KILN_INLINE void SetAtomicNone() { set_atomic_none(); }

}  // namespace AscendC
