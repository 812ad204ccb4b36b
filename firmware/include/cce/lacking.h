// Intrinsics that libraries mention and Kiln lacks. Each ends the run by name if it is reached.
#pragma once

#include "cce/dma.h"

#define KILN_LACKING(name, fix)                           \
  template <class... Arguments>                           \
  KILN_INLINE int64_t name(Arguments...) {                \
    kiln::refuse("Kiln lacks the intrinsic " #name, fix); \
    return 0;                                             \
  }

enum mem_t { MEM_L1, MEM_L0A, MEM_L0B, MEM_L0C, MEM_UB, MEM_BT };
KILN_LACKING(hset_flag, "use set_flag after the instruction")
KILN_LACKING(hwait_flag, "use wait_flag before the instruction")

KILN_LACKING(get_status, "test the results for infinities and NaNs instead")
KILN_LACKING(get_overflow_status, "test the results for infinities and NaNs instead")
KILN_LACKING(get_para_base, "use the kernel's parameters by their names")
KILN_LACKING(get_smmu_tag_ver, "leave this query out under #ifdef __KILN__")
KILN_LACKING(get_stack_phy_base, "leave this query out under #ifdef __KILN__")
KILN_LACKING(get_sys_va_base, "leave this query out under #ifdef __KILN__")
KILN_LACKING(__get_entry_sys_cnt, "read get_sys_cnt() at the start of the kernel")

// Only other generations have these.
KILN_LACKING(broadcast_ub_to_cc, "add a bias through the bias table")
KILN_LACKING(set_aipp_spr_18, "set the scales with set_aipp_spr_7")
KILN_LACKING(set_aipp_spr_19, "set the scales with set_aipp_spr_7")
KILN_LACKING(set_aipp_spr_20, "set the means with set_aipp_spr_5")
KILN_LACKING(set_aipp_spr_21, "set the means with set_aipp_spr_5")
KILN_LACKING(copy_matrix_cbuf_to_cc, "add a bias through the bias table")
#undef KILN_LACKING
