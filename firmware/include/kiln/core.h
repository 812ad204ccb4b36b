// What every device header builds on. `kiln cc` includes it, through kiln/prelude.h.
//
// A source is compiled once for each kind of core that it needs, and once more for the host if it
// is a whole program. KILN_ARCH (2201 or 3510) is defined in all of these, __NPU_ARCH__ only for
// the cores. On the host the bodies of __aicore__ functions are dropped, unless constexpr.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <cstdint>
#include <type_traits>

#include "kiln/dialect.h"
#include "kiln/elements.h"

// Generated from the instruction table: the enumerations kiln::Type, Space, Pipe and
// SpecialRegister, and a builtin for each row.
#include <kiln_builtins.h>

namespace kiln {

// Without const, volatile or an address space.
template <class T>
struct Plain {
  using type = T;
};
template <class T, int kSpace>
struct Plain<T __attribute__((address_space(kSpace)))> {
  using type = T;
};
#ifdef __CCE_AICORE__
template <class T>
struct Plain<__attribute__((opencl_global)) T> {
  using type = T;
};
template <class T>
struct Plain<__ubuf__ T> {
  using type = T;
};
#endif
template <class T>
using plain_t = typename Plain<std::remove_cv_t<T>>::type;

template <class T>
constexpr Type type_of_plain() {
  if constexpr (std::is_integral_v<T>) {
    constexpr bool kSigned = std::is_signed_v<T>;
    if (sizeof(T) == 1) return kSigned ? Type::i8 : Type::u8;
    if (sizeof(T) == 2) return kSigned ? Type::i16 : Type::u16;
    if (sizeof(T) == 4) return kSigned ? Type::i32 : Type::u32;
    return kSigned ? Type::i64 : Type::u64;
  }
  if (std::is_same_v<T, float>) return Type::f32;
  if (std::is_same_v<T, half>) return Type::f16;
  if (std::is_same_v<T, bfloat16_t>) return Type::bf16;
  if (std::is_same_v<T, float8_e4m3_t>) return Type::e4m3;
  if (std::is_same_v<T, float8_e5m2_t>) return Type::e5m2;
  if (std::is_same_v<T, float8_e8m0_t>) return Type::e8m0;
  if (std::is_same_v<T, hifloat8_t>) return Type::hif8;
  if (std::is_same_v<T, float4_e2m1x2_t>) return Type::e2m1;
  if (std::is_same_v<T, float4_e1m2x2_t>) return Type::e1m2;
  if (std::is_same_v<T, int4x2_t> || std::is_same_v<T, Int4>) return Type::i4;
  return Type::none;
}

// Type::none for what is not an element type.
template <class T>
inline constexpr Type type_of = type_of_plain<plain_t<T>>();

// Bits of one element in memory: 4 for the packed types.
template <class T>
inline constexpr uint32_t bits_of =
    type_of<T> == Type::i4 || type_of<T> == Type::e2m1 || type_of<T> == Type::e1m2 ? 4
                                                                                   : 8 * sizeof(T);

template <class T>
constexpr uint64_t bytes_of(uint64_t elements) {
  return bits_of<T> == 4 ? elements / 2 : elements * sizeof(T);
}

template <class...>
inline constexpr bool kNever = false;

#ifdef __DAV_CUBE__
inline constexpr bool kIsAic = true;
#else
inline constexpr bool kIsAic = false;
#endif

// In a source compiled for both kinds of core, each skips the other's API calls. Otherwise nothing
// is skipped, and a call on the wrong core is a finding.
inline constexpr bool kRunsCube = kIsAic || !__kiln_mixed;
inline constexpr bool kRunsVector = !kIsAic || !__kiln_mixed;

// Set on the AIC of a mixed kernel, which cannot ask the hardware.
inline uint8_t aivs_per_block;

// `kiln cc` wraps the first argument of each InitBuffer call in named().
inline const char* buffer_name;

template <class T>
KILN_BUILTIN T&& named(T&& object, const char* name) {
  buffer_name = name;
  return static_cast<T&&>(object);
}

// The library's part of a kernel's workspace.
inline __gm__ uint8_t* system_workspace;

// The first operand of __kiln_report_finding, and the second.
// clang-format off
enum class Finding {
  race, stale_read, lost_write, false_sharing, uninit, bounds, align, layout, flag, queue, state,
  deadlock, unsupported, illegal, assertion, overflow,
};
// clang-format on
enum class Severity { error, warning, fatal };

}  // namespace kiln

KILN_INLINE void __set_kfc_workspace_addr(GM_ADDR address) { kiln::system_workspace = address; }
KILN_INLINE GM_ADDR __get_kfc_workspace_addr() { return kiln::system_workspace; }

// Templates, so that the user's own macros and functions of these names win.
template <class T>
KILN_BUILTIN constexpr bool likely(const T& condition) {
  return static_cast<bool>(condition);
}
template <class T>
KILN_BUILTIN constexpr bool unlikely(const T& condition) {
  return static_cast<bool>(condition);
}

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_FIX, PIPE_ALL };
enum event_t {
  EVENT_ID0,
  EVENT_ID1,
  EVENT_ID2,
  EVENT_ID3,
  EVENT_ID4,
  EVENT_ID5,
  EVENT_ID6,
  EVENT_ID7,
};
