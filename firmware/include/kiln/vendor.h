// What Kiln adds to the vendor's Ascend C library under --ascendc. These headers come before the
// library's own. tools/compiler/hooks.h describes `#pragma kiln hook`.
#pragma once

// Shipped kernels call std::min and std::max with no #include. <algorithm> takes longer to parse.
#include <bits/stl_algobase.h>

#include "kiln/core.h"

// In a hook: whether the kernel's own code made this call. The compiler gives it a constant.
extern "C" bool __kiln_called_by_user();

namespace kiln {

// Runs an `after` hook.
template <class Function>
struct AtExit {
  Function function;

  KILN_BUILTIN ~AtExit() { function(); }
};
template <class Function>
AtExit(Function) -> AtExit<Function>;

}  // namespace kiln

// The library declares its register API for every chip.
#if KILN_ARCH == 2201
struct vector_bool {};
struct vector_align {};
struct vector_address {};
#endif

#include "kiln/vendor/351x.h"

#ifdef __CCE_AICORE__
#include "kiln/vendor/buffers.h"
#include "kiln/vendor/calls.h"
#include "kiln/vendor/entry.h"
#include "kiln/vendor/matmul.h"
#include "kiln/vendor/printing.h"
#include "kiln/vendor/tensors.h"
#endif
