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
#define __simd_vf__ [aicore]
#define __simd_callee__ [aicore]
#define __simt_vf__ [aicore]
#define __simt_callee__ [aicore]

// GM is C++'s own address space, which lets the host pass its pointers to a kernel.
#define __gm__ __kiln_gm
#define __ubuf__ __attribute__((address_space(1)))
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
#define __schedmode__(mode)
#define __no_simd_vf_fusion__
#define __BLOCK_LOCAL__  // every global is
#define __cce_get_tile_ptr(tile) (tile)

// One type with `half`, as for the vendor's compiler.
#define __fp16 _Float16

#define GM_ADDR __gm__ uint8_t*

// Device headers mark their functions with this.
#define KILN_INLINE __aicore__ inline __attribute__((always_inline))
