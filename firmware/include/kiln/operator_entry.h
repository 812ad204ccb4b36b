// The entry of an operator's kernel, as the vendor's build generates it. Kiln includes this after
// the operator's source, with the macros that tools/op/kernel_build.cpp defines.
#pragma once

#include "kernel_operator.h"

extern "C" __global__ __aicore__ KILN_ENTRY_CORES void KILN_ENTRY_NAME(
    KILN_ENTRY_PARAMETERS __kfc_workspace__ GM_ADDR workspace, GM_ADDR tiling) {
#ifdef KILN_HOST_TILING_STRUCT
  ::kiln::tiling_data_is<KILN_HOST_TILING_STRUCT>(nullptr);
#endif
  // The library keeps the start of the workspace for itself.
  KILN_ENTRY_FUNCTION(KILN_ENTRY_ARGUMENTS AscendC::GetUserWorkspace(workspace), tiling);
  // The includer closes this, under the #line of the operator's own closing brace. A finding at the
  // end of the kernel, and its fix, belong there.
