// The documented limits of Ascend C calls that no instruction shows. The built-in library calls
// these, and kiln/vendor/ hooks them into the vendor's, so that both give the same findings.
#pragma once

#include "cce/quant_modes.h"

namespace kiln::rules {

KILN_INLINE void check_copy_count(uint32_t count, uint64_t bytes) {
  if (bytes % 32 == 0) return;
  __kiln_report_finding(Finding::align, Severity::warning,
                        "DataCopy of %d elements is %d bytes, which it rounds down to %d",
                        "use DataCopyPad, or round the count up to a multiple of 32 bytes", count,
                        bytes, bytes / 32 * 32);
}

// A scalar access near address 0 would land in UB.
KILN_INLINE void check_gm_tensor(uint64_t address) {
  if (address != 0) return;
  __kiln_report_finding(Finding::bounds, Severity::fatal, "this GlobalTensor has no address",
                        "call SetGlobalBuffer first, with a pointer that is not null");
  __builtin_unreachable();
}

// For an argument that is wider than the field of its instruction.
KILN_INLINE void check_field(const char* name, int64_t value, uint32_t bits) {
  if (static_cast<uint64_t>(value) >> bits == 0) return;
  __kiln_report_finding(
      Finding::overflow, Severity::error, "%s is %d, which does not fit in %d bits, and became %d",
      "split the work into several calls", name, value, bits, value & ((1 << bits) - 1));
}

KILN_INLINE void check_buffer_view(uint64_t offset, uint64_t bytes, uint64_t room) {
  if (offset % 32 != 0) {
    __kiln_report_finding(
        Finding::align, Severity::warning,
        "this tensor starts %d bytes into its TBuf, which is not a multiple of 32",
        "only scalar code can use such a tensor; round the offset", offset);
  }
  if (offset >= room || offset + bytes <= room) return;
  __kiln_report_finding(
      Finding::bounds, Severity::warning, "this tensor ends at byte %d of a TBuf that has %d bytes",
      "the size counts elements; correct it, or make the buffer larger", offset + bytes, room);
}

inline constexpr uint64_t kNoSize = UINT64_MAX;

KILN_INLINE void report_unknown_size() {
  __kiln_report_finding(Finding::uninit, Severity::error,
                        "GetSize() is asked of a GlobalTensor that was given no size",
                        "pass the number of elements to SetGlobalBuffer");
}

KILN_INLINE void check_mask_count(uint64_t count, uint64_t lanes) {
  if (count <= lanes || __kiln_sreg_get(SpecialRegister::mask_mode) != 0) return;
  __kiln_report_finding(Finding::bounds, Severity::warning,
                        "the mask asks for %d elements, but a repeat of this type has only %d",
                        "raise repeatTime, or use the form that takes a count", count, lanes);
}

KILN_INLINE void check_reduction_count(int64_t count) {
  if (count > 0) return;
  __kiln_report_finding(Finding::uninit, Severity::warning,
                        "the reduction is given a count of %d, so it leaves its result unwritten",
                        "skip the reduction and its result when there is nothing to reduce", count);
}

// 220x compares whole repeats only. Gives the elements that are compared.
KILN_INLINE uint32_t compared_count(uint32_t count, uint32_t element_bytes) {
  const uint32_t rest = KILN_ARCH == 2201 ? count % (256 / element_bytes) : 0;
  if (rest != 0) {
    __kiln_report_finding(
        Finding::align, Severity::warning,
        "a comparison of %d elements drops the last %d, which are not a whole repeat",
        "round the count up to a multiple of 256 bytes", count, rest);
  }
  return count - rest;
}

// One bit for each RoundMode.
enum CastModes : uint32_t {
  kCastNone = 1,
  kCastRint = 2,
  kCastRound = 16,
  kCastRounded = 0x3e,  // RINT, FLOOR, CEIL, ROUND and TRUNC
  kCastOdd = 64,
  kCastHybrid = 128,
  kCastAny = 0xff,
};

constexpr bool is_integer(Type type) {
  return type == Type::i4 || type == Type::i8 || type == Type::u8 || type == Type::i16 ||
         type == Type::u16 || type == Type::i32 || type == Type::u32 || type == Type::i64 ||
         type == Type::u64;
}

constexpr uint32_t cast_modes(Type to, Type from, bool widens) {
  if (to == Type::none || from == Type::none || to == Type::e8m0) return kCastAny;
  if (to == Type::f16 && from == Type::i32) return kCastAny;  // scaled, whatever the mode
  if (to == Type::f16 && from == Type::f32) return kCastRounded | kCastNone | kCastOdd;
  if (to == Type::hif8) return kCastRound | kCastHybrid;
  if (to == Type::e4m3 || to == Type::e5m2) return kCastRint;
  const bool to_bytes = to == Type::i4 || to == Type::i8 || to == Type::u8;
  if ((from == Type::f16 && to_bytes) || (from == Type::i16 && to == Type::f16) ||
      (from == Type::i32 && to == Type::f32)) {
    return kCastRounded | kCastNone;
  }
  const bool rounds = is_integer(to) ? !is_integer(from) : !widens;
  return rounds ? kCastRounded : kCastNone;
}

// False if the pair of types lacks this RoundMode. The call then does nothing on the chip.
template <class To, class From>
KILN_INLINE bool check_cast(uint32_t mode) {
  constexpr uint32_t kModes = cast_modes(type_of<To>, type_of<From>, bits_of<To> > bits_of<From>);
  if (mode < 8 && (kModes >> mode & 1) != 0) return true;
  static constexpr const char* kNames[] = {"CAST_NONE",  "CAST_RINT",  "CAST_FLOOR", "CAST_CEIL",
                                           "CAST_ROUND", "CAST_TRUNC", "CAST_ODD",   "CAST_HYBRID"};
  __kiln_report_finding(Finding::unsupported, Severity::error,
                        "Cast has no %s for these types, so it leaves its destination unwritten",
                        "use %s", mode < 8 ? kNames[mode] : "such mode",
                        kNames[__builtin_ctz(kModes)]);
  return false;
}

// The bits of each result, or 0 for a mode that Fixpipe itself refuses.
constexpr uint32_t result_bits(uint64_t mode) {
  constexpr auto either = [](QuantMode_t one) {
    return uint64_t{1} << one | uint64_t{1} << per_column(one);
  };
  constexpr uint64_t k32 = uint64_t{1} << NoQuant | either(QF322F32_PRE);
  constexpr uint64_t k16 = uint64_t{1} << F322F16 | uint64_t{1} << F322BF16 | either(DEQF16) |
                           either(SHIFTS322S16) | either(QS322BF16_PRE) | either(QF322F16_PRE) |
                           either(QF322BF16_PRE);
  constexpr uint64_t k8 = either(REQ8) | either(QF322B8_PRE) | either(QF322FP8_PRE) |
                          either(QF322HIF8_PRE) | either(QF322HIF8_PRE_HYBRID);
  const uint64_t bit = mode < 64 ? uint64_t{1} << mode : 0;
  return bit & k32 ? 32 : bit & k16 ? 16 : bit & k8 ? 8 : 0;
}

// A destination of bytes, or of no type, may stand for any.
template <class T>
KILN_INLINE void check_fixpipe_result(uint64_t mode) {
  if constexpr (!std::is_void_v<plain_t<T>>) {
    const uint32_t bits = result_bits(mode);
    if (type_of<T> == Type::u8 || bits == 0 || bits == bits_of<T>) return;
    __kiln_report_finding(Finding::unsupported, Severity::fatal,
                          "Fixpipe's quantisation mode gives %d-bit results, but the destination "
                          "has %d-bit elements",
                          "set quantPre to match: F322F16 for half, F322BF16 for bfloat16_t, "
                          "NoQuant for 32 bits",
                          bits, bits_of<T>);
  }
}

KILN_INLINE void report_second_pipe() {
  __kiln_report_finding(Finding::queue, Severity::error,
                        "a second TPipe is made while the first is live; they hand out the same "
                        "memory and event ids, which can hang the chip",
                        "pass the first one on, or call Destroy() on it before");
}

KILN_INLINE void check_pool_buffers(uint32_t buffers, uint32_t most) {
  if (buffers <= most) return;
  __kiln_report_finding(Finding::queue, Severity::error,
                        "this call brings the TBufPool to %d buffers, but it has room to describe "
                        "only %d",
                        "raise its second template argument", buffers, most);
}

KILN_INLINE void report_reserved_ub(uint64_t asked, uint64_t room) {
  __kiln_report_finding(Finding::bounds, Severity::error,
                        "the buffers now take %d bytes of UB, but a kernel may use only %d; the "
                        "rest is reserved for the compiler",
                        "use smaller buffers, remembering that each is rounded up to 32 bytes",
                        asked, room);
}

// With a Matmul object, its AIC places its own buffers from the bottom of L1.
KILN_INLINE void report_vector_core_fills_a1() {
  __kiln_report_finding(Finding::queue, Severity::error,
                        "an AIV cannot fill an A1, B1 or C1 buffer made after REGIST_MATMUL_OBJ: "
                        "the AIC keeps the Matmul object's own buffers at the same addresses",
                        "declare the queue as TSCM<TPosition::GM>, or define ASCENDC_CUBE_ONLY");
}

KILN_INLINE void report_tscm_query(const char* call) {
  __kiln_report_finding(Finding::queue, Severity::warning, "a TSCM queue does not support %s",
                        "count its buffers in the kernel", call);
}

KILN_INLINE void check_sync_workspace(const char* call, uint64_t given, uint64_t needed) {
  if (given >= needed) return;
  __kiln_report_finding(Finding::bounds, Severity::error,
                        "%s overwrites %d bytes of its UB workspace, which has only %d",
                        "give it a buffer of its own, with 32 bytes for each core", call, needed,
                        given);
}

}  // namespace kiln::rules
