// The C-style SIMT calls: barriers, atomics, warp operations and bit functions.
#pragma once

static_assert(KILN_ARCH == 3510, "SIMT needs --chip 351x");

#include "cce/simt_intrinsics.h"
#include "simt_api/math_functions.h"

KILN_INLINE void asc_syncthreads() { __kiln_simt_barrier(); }
KILN_INLINE void asc_threadfence() { __kiln_simt_fence(); }
KILN_INLINE void asc_threadfence_block() { __kiln_simt_fence(); }

KILN_SIMT_ATOMIC(asc_atomic_add, add)
KILN_SIMT_ATOMIC(asc_atomic_sub, sub)
KILN_SIMT_ATOMIC(asc_atomic_min, min)
KILN_SIMT_ATOMIC(asc_atomic_max, max)
KILN_SIMT_ATOMIC(asc_atomic_and, bit_and)
KILN_SIMT_ATOMIC(asc_atomic_or, bit_or)
KILN_SIMT_ATOMIC(asc_atomic_xor, bit_xor)
KILN_SIMT_ATOMIC(asc_atomic_exch, exchange)
KILN_SIMT_ATOMIC(asc_atomic_inc, inc)
KILN_SIMT_ATOMIC(asc_atomic_dec, dec)
KILN_SIMT_CAS(asc_atomic_cas)

KILN_SIMT_SHUFFLE(asc_shfl, shuffle)
KILN_SIMT_SHUFFLE(asc_shfl_up, up)
KILN_SIMT_SHUFFLE(asc_shfl_down, down)
KILN_SIMT_SHUFFLE(asc_shfl_xor, butterfly)
KILN_SIMT_REDUCE(asc_reduce_add, sum)
KILN_SIMT_REDUCE(asc_reduce_min, min)
KILN_SIMT_REDUCE(asc_reduce_max, max)
KILN_SIMT_VOTE(asc_all, all)
KILN_SIMT_VOTE(asc_any, any)
KILN_SIMT_VOTE(asc_ballot, ballot)

KILN_INLINE uint32_t asc_activemask(uint32_t site = kiln::simt::here()) {
  return asc_ballot(1, site);
}

KILN_INLINE int32_t __float_as_int(float x) { return __builtin_bit_cast(int32_t, x); }
KILN_INLINE uint32_t __float_as_uint(float x) { return __builtin_bit_cast(uint32_t, x); }
KILN_INLINE float __int_as_float(int32_t x) { return __builtin_bit_cast(float, x); }
KILN_INLINE float __uint_as_float(uint32_t x) { return __builtin_bit_cast(float, x); }
