// What threads do with each other and with memory: warp operations, fences, loads with cache hints
// and the questions that they can ask about a pointer.
#pragma once

#include "cce/simt.h"
#include "cce/simt_types.h"

// Kiln does not model the caches that these choose.
// clang-format off
enum class L1CacheType { NON_CACHEABLE, CACHEABLE };
enum class LD_L2CacheType {
  L2_CACHE_HINT_NORMAL_FV, L2_CACHE_HINT_NORMAL_LV, L2_CACHE_HINT_NORMAL_PERS,
  L2_CACHE_HINT_NORMAL_PREF, L2_CACHE_HINT_NOTALLOC_KEEP, L2_CACHE_HINT_NOTALLOC_CLEAN,
  L2_CACHE_HINT_NOTALLOC_DROP,
};
enum class ST_L2CacheType {
  L2_CACHE_HINT_NORMAL_FV, L2_CACHE_HINT_NORMAL_LV, L2_CACHE_HINT_NORMAL_PERS,
  L2_CACHE_HINT_NORMAL_RED, L2_CACHE_HINT_NOTALLOC_CI,
};
// clang-format on

// A load that passes the cache must happen each time, since threads poll with it.
template <LD_L2CacheType = LD_L2CacheType{}, L1CacheType kCache = L1CacheType::CACHEABLE, class T>
KILN_INLINE kiln::plain_t<T> __ldg(T* address) {
  if constexpr (kCache == L1CacheType::NON_CACHEABLE) asm volatile("" ::: "memory");
  return *address;
}
template <ST_L2CacheType = ST_L2CacheType{}, L1CacheType = L1CacheType::CACHEABLE, class T>
KILN_INLINE void __stg(T* address, kiln::plain_t<T> value) {
  *address = value;
}

KILN_INLINE void __threadfence() { __kiln_simt_fence(); }
KILN_INLINE void __threadfence_block() { __kiln_simt_fence(); }
KILN_INLINE uint64_t __cce_simt_get_CLOCK64() { return __kiln_core_info(kiln::Fact::cycles); }

namespace kiln::simt {

// Keeps the optimiser from copying the code around a call into both arms of a branch.
__aicore__ inline __attribute__((noinline, convergent, nodebug)) void stay_single() {
  asm volatile("");
}

// A library wraps each warp intrinsic in one function, whose place in the source would not tell its
// callers apart. So these pass no site, and threads meet where they run the same instruction.
template <class T>
KILN_INLINE T meet(Warp operation, T value, uint32_t lane = 0, int32_t width = 32) {
  stay_single();
  return warp(operation, value, 0, lane, width);
}

}  // namespace kiln::simt

#define KILN_VOTE(function, operation)                                         \
  KILN_INLINE uint32_t function(int32_t predicate) {                           \
    return kiln::simt::meet<uint32_t>(kiln::simt::Warp::operation, predicate); \
  }
#define KILN_REDUCE(function, operation)                         \
  template <class T>                                             \
  KILN_INLINE T function(T value) {                              \
    return kiln::simt::meet(kiln::simt::Warp::operation, value); \
  }
// The packed form has the lane in bits 4:0, and 32 less the width in bits 20:16.
#define KILN_SHUFFLE(function, operation)                                     \
  template <class T>                                                          \
  KILN_INLINE T function(T value, uint32_t lane, int32_t width) {             \
    return kiln::simt::meet(kiln::simt::Warp::operation, value, lane, width); \
  }                                                                           \
  template <class T>                                                          \
  KILN_INLINE T function(T value, uint32_t packed) {                          \
    return function(value, packed & 31, warpSize - (packed >> 16 & 31));      \
  }
KILN_VOTE(__all, all)
KILN_VOTE(__any, any)
KILN_VOTE(__ballot, ballot)
KILN_REDUCE(__reduce_add, sum)
KILN_REDUCE(__reduce_min, min)
KILN_REDUCE(__reduce_max, max)
KILN_SHUFFLE(__shfl, shuffle)
KILN_SHUFFLE(__shfl_up, up)
KILN_SHUFFLE(__shfl_down, down)
KILN_SHUFFLE(__shfl_xor, butterfly)
#undef KILN_VOTE
#undef KILN_REDUCE
#undef KILN_SHUFFLE

KILN_INLINE uint32_t __activemask() { return __ballot(1); }
// Whether the threads agree.
KILN_INLINE int32_t __uni(int32_t predicate) { return __all(predicate) == __any(predicate); }

KILN_SIMT_ATOMIC(__atomic_add, add)
KILN_SIMT_ATOMIC(__atomic_sub, sub)
KILN_SIMT_ATOMIC(__atomic_min, min)
KILN_SIMT_ATOMIC(__atomic_max, max)
KILN_SIMT_ATOMIC(__atomic_and, bit_and)
KILN_SIMT_ATOMIC(__atomic_or, bit_or)
KILN_SIMT_ATOMIC(__atomic_xor, bit_xor)
KILN_SIMT_ATOMIC(__atomic_exch, exchange)
KILN_SIMT_ATOMIC(__atomic_inc, inc)
KILN_SIMT_ATOMIC(__atomic_dec, dec)
KILN_SIMT_CAS(__atomic_cas)

// The vendor's headers declare the rest as static functions.
#ifdef __CCE_AICORE__
#define KILN_STATIC static KILN_INLINE

KILN_STATIC int32_t laneid() { return static_cast<int32_t>(__kiln_simt_id(2)); }
KILN_STATIC int32_t lanemask_eq() { return 1U << laneid(); }
KILN_STATIC int32_t lanemask_lt() { return uint32_t(lanemask_eq()) - 1; }
KILN_STATIC int32_t lanemask_le() { return lanemask_lt() | lanemask_eq(); }
KILN_STATIC int32_t lanemask_gt() { return ~lanemask_le(); }
KILN_STATIC int32_t lanemask_ge() { return ~lanemask_lt(); }

// As in linker/memory_map.h. One address space holds every memory, so a pointer needs no
// conversion.
KILN_STATIC unsigned __isUbuf(const void* pointer) { return (uint64_t)pointer < 0x80'0000; }
KILN_STATIC unsigned __isGlobal(const void* pointer) { return (uint64_t)pointer >= 0x4000'0000; }
KILN_STATIC unsigned __isLocal(const void* pointer) { return (uint64_t)pointer >> 24 == 9; }

#define KILN_ADDRESS_CONVERSIONS(space)                                                         \
  KILN_STATIC size_t __cvta_generic_to_##space(const void* pointer) { return (size_t)pointer; } \
  KILN_STATIC void* __cvta_##space##_to_generic(size_t address) { return (void*)address; }
KILN_ADDRESS_CONVERSIONS(global)
KILN_ADDRESS_CONVERSIONS(ubuf)
KILN_ADDRESS_CONVERSIONS(local)
#undef KILN_ADDRESS_CONVERSIONS
#undef KILN_STATIC
#endif
