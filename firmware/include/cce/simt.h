// SIMT on 351x: functions that pipe V runs once for each thread.
#pragma once

#if KILN_ARCH == 3510
#include "cce/system.h"

#define __launch_bounds__(threads)
#define LAUNCH_BOUND(threads)

namespace kiln::simt {

// Reads as a uint32_t. `kFact` is an operand of `simt.id`.
template <unsigned kFact>
struct Coordinate {
  KILN_INLINE operator uint32_t() const { return static_cast<uint32_t>(__kiln_simt_id(kFact)); }
};
template <unsigned kFirst>
struct Position {
  Coordinate<kFirst> x;
  Coordinate<kFirst + 1> y;
  Coordinate<kFirst + 2> z;
};

#ifdef __NPU_COMPILER_INTERNAL_PURE_SIMT__
inline uint32_t grid_width, grid_height;  // set by kiln/grid.h

// Of blockIdx if `kFact` is 0, and of gridDim if it is 1.
template <unsigned kFact, unsigned kAxis>
struct GridCoordinate {
  KILN_INLINE operator uint32_t() const {
    const auto linear = static_cast<uint32_t>(__kiln_core_info(kFact));
    if (kAxis == 2) return linear / (grid_width * grid_height);
    if (kFact == 1) return kAxis == 0 ? grid_width : grid_height;
    return kAxis == 0 ? linear % grid_width : linear / grid_width % grid_height;
  }
};
template <unsigned kFact, uint32_t>
struct GridPosition {
  GridCoordinate<kFact, 0> x;
  GridCoordinate<kFact, 1> y;
  GridCoordinate<kFact, 2> z;
};
#else
// `kFact` is an operand of `core_info`.
template <unsigned kFact, uint32_t kOtherAxes>
struct GridPosition {
  struct {
    KILN_INLINE operator uint32_t() const { return static_cast<uint32_t>(__kiln_core_info(kFact)); }
  } x;
  static constexpr uint32_t y = kOtherAxes;
  static constexpr uint32_t z = kOtherAxes;
};
#endif

template <class Body>
__aicore__ void thread_entry(const Body* body) {
  (*body)();
}

template <class Pointer>
using Pointee = plain_t<std::remove_pointer_t<Pointer>>;

// In the order of the instructions' keywords.
enum class Atomic { add, sub, min, max, bit_and, bit_or, bit_xor, exchange, cas, inc, dec };
enum class Warp { shuffle, up, down, butterfly, all, any, ballot, sum, min, max };

constexpr AtomicUpdate scalar_update(Atomic operation) {
  return operation == Atomic::add        ? AtomicUpdate::add
         : operation == Atomic::min      ? AtomicUpdate::min
         : operation == Atomic::max      ? AtomicUpdate::max
         : operation == Atomic::exchange ? AtomicUpdate::exchange
                                         : AtomicUpdate::cas;
}

// Scalar code calls the same names, so these use its instruction, which threads can run too, for
// all that it can do.
template <class T>
KILN_INLINE T atomic_element(Atomic operation, uint64_t address, T value, T expected = {}) {
  if constexpr (sizeof(T) >= 4) {
    const AtomicUpdate update = scalar_update(operation);
    if (update != AtomicUpdate::cas || operation == Atomic::cas) {
      return from_raw<T>(__kiln_scalar_atomic<type_of<T>>(update, address, value, expected));
    }
  }
  return from_raw<T>(__kiln_simt_atomic<type_of<T>>(operation, address, value, expected));
}

// A pair such as half2 is exchanged whole, and computed element by element.
template <class T>
KILN_INLINE T atomic(Atomic operation, uint64_t address, T value, T expected = {}) {
  if constexpr (!std::is_class_v<T>) {
    return atomic_element(operation, address, value, expected);
  } else if (operation == Atomic::exchange || operation == Atomic::cas) {
    return from_raw<T>(atomic_element(operation, address, __builtin_bit_cast(uint32_t, value),
                                      __builtin_bit_cast(uint32_t, expected)));
  } else {
    return {atomic_element(operation, address, value.x),
            atomic_element(operation, address + sizeof value.x, value.y)};
  }
}

template <class T>
KILN_INLINE T warp(Warp operation, T value, uint32_t site, uint32_t lane = 0, int32_t width = 32) {
  constexpr Type kType = std::is_class_v<T> ? kUnsignedOfSize<T> : type_of<T>;
  return from_raw<T>(__kiln_simt_warp<kType>(operation, value, lane, width, site));
}

// The optimiser may copy a warp operation into both arms of a branch. Threads still meet at it,
// because both copies carry its place in the source.
constexpr uint32_t here(uint32_t line = __builtin_LINE(), uint32_t column = __builtin_COLUMN()) {
  return line << 8 | (column & 255);
}

}  // namespace kiln::simt

namespace cce {

struct dim3 {
  constexpr dim3(uint32_t x = 1, uint32_t y = 1, uint32_t z = 1) : x(x), y(y), z(z) {}

  uint32_t x, y, z;
};

template <auto kFunction, class... Arguments>
KILN_INLINE void async_invoke(dim3 threads, Arguments... arguments) {
  if constexpr (kiln::kRunsVector) {
    const auto body = [=]() __attribute__((always_inline)) { kFunction(arguments...); };
    __kiln_simt_call_block(reinterpret_cast<uint64_t>(&kiln::simt::thread_entry<decltype(body)>),
                           threads.x, threads.y, threads.z, &body, sizeof body);
  }
}

}  // namespace cce

namespace __cce_simt {

using cce::dim3;

inline constexpr kiln::simt::Position<3> threadIdx = {};
inline constexpr kiln::simt::Position<6> blockDim = {};
inline constexpr kiln::simt::GridPosition<0, 0> blockIdx = {};
inline constexpr kiln::simt::GridPosition<1, 1> gridDim = {};
inline constexpr int32_t warpSize = 32;

}  // namespace __cce_simt

using namespace __cce_simt;

#ifndef KILN_VENDOR_LIBRARY
template <auto kFunction, class... Arguments>
KILN_INLINE void asc_vf_call(cce::dim3 threads, Arguments... arguments) {
  cce::async_invoke<kFunction>(threads, arguments...);
}
#endif

KILN_INLINE void __sync_workitems() { __kiln_simt_barrier(); }

#define KILN_SIMT_ATOMIC(function, operation)                                              \
  template <class Pointer, class T = kiln::simt::Pointee<Pointer>>                         \
  KILN_INLINE T function(Pointer address, kiln::simt::Pointee<Pointer> value) {            \
    return kiln::simt::atomic<T>(kiln::simt::Atomic::operation, (uint64_t)address, value); \
  }
#define KILN_SIMT_CAS(function)                                                                \
  template <class Pointer, class T = kiln::simt::Pointee<Pointer>>                             \
  KILN_INLINE T function(Pointer address, kiln::simt::Pointee<Pointer> expected,               \
                         kiln::simt::Pointee<Pointer> value) {                                 \
    return kiln::simt::atomic<T>(kiln::simt::Atomic::cas, (uint64_t)address, value, expected); \
  }
#define KILN_SIMT_SHUFFLE(function, operation)                                      \
  template <class T>                                                                \
  KILN_INLINE T function(T value, uint32_t lane, int32_t width = 32,                \
                         uint32_t site = kiln::simt::here()) {                      \
    return kiln::simt::warp(kiln::simt::Warp::operation, value, site, lane, width); \
  }
#define KILN_SIMT_REDUCE(function, operation)                           \
  template <class T>                                                    \
  KILN_INLINE T function(T value, uint32_t site = kiln::simt::here()) { \
    return kiln::simt::warp(kiln::simt::Warp::operation, value, site);  \
  }
#define KILN_SIMT_VOTE(function, operation)                                              \
  KILN_INLINE uint32_t function(int32_t predicate, uint32_t site = kiln::simt::here()) { \
    return kiln::simt::warp<uint32_t>(kiln::simt::Warp::operation, predicate, site);     \
  }

KILN_SIMT_ATOMIC(atomicAdd, add)
KILN_SIMT_ATOMIC(atomicSub, sub)
KILN_SIMT_ATOMIC(atomicMin, min)
KILN_SIMT_ATOMIC(atomicMax, max)
KILN_SIMT_ATOMIC(atomicAnd, bit_and)
KILN_SIMT_ATOMIC(atomicOr, bit_or)
KILN_SIMT_ATOMIC(atomicXOr, bit_xor)
KILN_SIMT_ATOMIC(atomicExch, exchange)
KILN_SIMT_ATOMIC(atomicInc, inc)
KILN_SIMT_ATOMIC(atomicDec, dec)
KILN_SIMT_CAS(atomicCAS)
#endif
