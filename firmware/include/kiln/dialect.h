// The keywords of the Ascend dialect. Each becomes a marker that `kiln cc` acts on after
// preprocessing, or an attribute that clang knows.
#pragma once

#define __aicore__ [aicore]
#define __host__ __kiln_host
#define __host_aicore__ __kiln_host[aicore]
#define __global__ __kiln_global
#define __vector__ __kiln_cores(0, 1)
#define __cube__ __kiln_cores(1, 0)
#define __mix__(cubes, vectors) __kiln_cores(cubes, vectors)
#define __kfc_workspace__ __kiln_workspace
#if KILN_ARCH == 3510
#define __simd_vf__ [aicore] __kiln_simd_vf
#else
#define __simd_vf__ [aicore]
#endif
#define __callee__ [aicore]
#define __simd_callee__ [aicore] __kiln_simd_callee
#define __simt_vf__ [aicore] __kiln_simt_vf
#define __simt_callee__ [aicore] __kiln_simt_callee
#define __forceinline__ inline __attribute__((always_inline))

// The vendor's headers leave this one to the compiler when they see the second macro.
#define KERNEL_TASK_TYPE_DEFAULT(type) KILN_CORES_OF_##type
#define __PLUGIN__KERNEL_TASK_TYPE_DEFAULT_DEFINED__
#define KILN_CORES_OF_KERNEL_TYPE_AIV_ONLY __vector__
#define KILN_CORES_OF_KERNEL_TYPE_AIC_ONLY __cube__
#define KILN_CORES_OF_KERNEL_TYPE_MIX_AIV_1_0 __vector__
#define KILN_CORES_OF_KERNEL_TYPE_MIX_AIC_1_0 __cube__
#define KILN_CORES_OF_KERNEL_TYPE_MIX_AIC_1_1 __mix__(1, 1)
#define KILN_CORES_OF_KERNEL_TYPE_MIX_AIC_1_2 __mix__(1, 2)

// On the cores GM and UB are address spaces whose pointers convert to plain ones, so they can hold
// objects of classes. On the host GM is C++'s own, which lets it pass its pointers to a kernel.
#define __gm__ __kiln_gm
#ifdef __CCE_AICORE__
#define __ubuf__ __attribute__((opencl_local))
#else
#define __ubuf__ __attribute__((address_space(1)))
#endif
#define __cbuf__ __attribute__((address_space(2)))
#define __ca__ __attribute__((address_space(3)))
#define __cb__ __attribute__((address_space(4)))
#define __cc__ __attribute__((address_space(5)))
#define __biasbuf__ __attribute__((address_space(6)))
#define __fbuf__ __attribute__((address_space(7)))
#define __ssbuf__ __attribute__((address_space(10)))
#define __local_mem__ __ubuf__

// Hints for the vendor's optimiser and launcher.
#define __in__
#define __out__
#define __tf__
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)
#define __sync_alias__
#define __sync_noalias__
#define __check_sync_alias__
#define __schedmode__(mode) __kiln_schedule(mode)
#define __no_simd_vf_fusion__
#define __BLOCK_LOCAL__  // every global is
#define __cce_get_tile_ptr(tile) (tile)

// One type with `half`, as for the vendor's compiler.
#define __fp16 _Float16

#define GM_ADDR __gm__ uint8_t*

// Device headers mark their functions with this.
#define KILN_INLINE __aicore__ inline __attribute__((always_inline))
