// A limit of the Matmul object on 220x, on either library.
#pragma once

#include "kiln/core.h"

namespace kiln::matmul {

KILN_INLINE void check_inner_axis(const char* operand, uint32_t elements) {
  if (elements < UINT16_MAX) return;
  __kiln_report_finding(Finding::unsupported, Severity::fatal,
                        "%s has an inner axis of %d elements on this core; from 65535 on, 220x "
                        "cannot copy it in one instruction",
                        "set intrinsicsCheck in the MatmulConfig, as with GetNormalConfig(true)",
                        operand, elements);
}

}  // namespace kiln::matmul
