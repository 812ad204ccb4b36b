// The vector unit's mask, its other registers and its scalar results.
#pragma once

#include "cce/dma.h"

namespace kiln {

// Any pointer into UB, where another operand already gives the type.
using UbSource = const volatile __ubuf__ void*;

// 220x gives reciprocals and reciprocal roots to 8 bits.
inline constexpr bool kEstimates = KILN_ARCH == 2201;

namespace detail {

// Whether the mask is one that an Ascend C call set for itself, which the kernel need not undo.
inline bool library_owns_mask;

KILN_INLINE void write_mask(uint64_t high, uint64_t low) {
  __kiln_sreg_set(SpecialRegister::mask_high, high);
  __kiln_sreg_set(SpecialRegister::mask_low, low);
}

KILN_INLINE void release_library_mask() {
  if (library_owns_mask) write_mask(~uint64_t{0}, ~uint64_t{0});
}

// As in emu/units/vector/status.h.
enum StatusOffset { kSum = 16, kExtreme = 24, kKeptCount = 32, kMergeCounts = 40 };

}  // namespace detail
}  // namespace kiln

KILN_INLINE void set_vector_mask(uint64_t high, uint64_t low) {
  kiln::detail::library_owns_mask = false;
  kiln::detail::write_mask(high, low);
}
KILN_INLINE void set_mask_norm() { __kiln_sreg_set(kiln::SpecialRegister::mask_mode, 0); }
KILN_INLINE void set_mask_count() { __kiln_sreg_set(kiln::SpecialRegister::mask_mode, 1); }

KILN_INLINE void set_cmpmask(kiln::UbSource source) { __kiln_set_cmpmask(source); }
KILN_INLINE void get_cmpmask(__ubuf__ void* destination) { __kiln_get_cmpmask(destination); }

// A half, or the 64-bit parameter of a conversion to 8 bits.
template <class T>
KILN_INLINE void set_deqscale(T value) {
  static_assert(std::is_integral_v<T> || std::is_same_v<T, half>,
                "set_deqscale takes a half or a 64-bit parameter");
  __kiln_sreg_set(kiln::SpecialRegister::deq_scale, value);
}

KILN_INLINE int64_t get_acc_val() { return __kiln_load_status(kiln::detail::kSum); }
KILN_INLINE int64_t get_max_min_cnt() { return __kiln_load_status(kiln::detail::kExtreme); }
// The vendor's GatherMask reads this with no flag, so the read itself must wait for pipe V.
KILN_INLINE int64_t get_rsvd_cnt() {
  set_flag(PIPE_V, PIPE_S, EVENT_ID7);
  wait_flag(PIPE_V, PIPE_S, EVENT_ID7);
  return __kiln_load_status(kiln::detail::kKeptCount);
}
KILN_INLINE int64_t get_vms4_sr() { return __kiln_load_status(kiln::detail::kMergeCounts); }

enum ub_addr8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };
enum vpart_t { L128, H128 };

template <class Address>
KILN_INLINE void set_va_reg_sb(ub_addr8_t target, const Address* list) {
  __kiln_set_va(target, list[0], list[1], list[2], list[3], list[4], list[5], list[6], list[7]);
}

KILN_INLINE void vld_va_reg(ub_addr8_t target, const __ubuf__ uint64_t* list, vpart_t part) {
  __kiln_load_va(target, list + (part == H128 ? 8 : 0));
}
KILN_INLINE void ldva(ub_addr8_t target, uint64_t list, bool high) {
  vld_va_reg(target, (const __ubuf__ uint64_t*)list, high ? H128 : L128);
}
