// The Matmul object. With ASCENDC_CUBE_ONLY defined, or in a kernel that has only AICs, the AIC's
// own code calls it. Otherwise the AIVs do, and REGIST_MATMUL_OBJ turns the AIC into their server.
#pragma once

#include "kernel_operator.h"
#include "kernel_tiling/kernel_tiling.h"
#include "lib/matmul/object.h"

namespace matmul = AscendC;

// The arguments after the workspace are each object, followed by the address of its tiling.
#define REGIST_MATMUL_OBJ(pipe, workspace, ...)                                  \
  const kiln::matmul::Session kiln_matmul_session(pipe, workspace, __VA_ARGS__); \
  if constexpr (kiln::matmul::kServed && kiln::kIsAic) return
#define REGIST_CUBE_OBJ REGIST_MATMUL_OBJ
