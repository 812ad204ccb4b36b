// Intrinsics of the scalar unit: flags, barriers, the DataCache, CTRL and facts about the core.
#pragma once

#include "cce/scalar.h"
#include "kiln/core.h"

namespace kiln {

// The operand of __kiln_core_info.
// clang-format off
enum class Fact {
  block, blocks, sub_block, sub_blocks, core, is_aic, cycles, ticks, device, devices, ub_bytes,
  l1_bytes, l0c_bytes,
};
// clang-format on

// Reads like a variable, and lets users have their own of the same name.
template <Fact kFact>
struct CoreVariable {
  KILN_INLINE operator int64_t() const { return __kiln_core_info(kFact); }
};

// `kiln cc` passes the operand of each cast to an `__ssbuf__` pointer through this. The window is
// that of linker/memory_map.h.
struct SsbufAddress {
  template <class T>
  KILN_INLINE explicit SsbufAddress(T value) : address((uint64_t)value | 0x80'0000) {}
  KILN_INLINE explicit operator uint64_t() const { return address; }

  uint64_t address;
};

enum class AtomicUpdate { add, min, max, exchange, cas };

template <class T>
KILN_INLINE T from_raw(uint64_t bits) {
  T value;
  __builtin_memcpy(&value, &bits, sizeof value);
  return value;
}

template <class T>
inline constexpr Type kUnsignedOfSize = sizeof(T) == 1   ? Type::u8
                                        : sizeof(T) == 2 ? Type::u16
                                        : sizeof(T) == 4 ? Type::u32
                                                         : Type::u64;

template <class T, class... U>
inline constexpr bool kIsScalarPair =
    sizeof...(U) == 1 && std::is_scalar_v<T> && (std::is_scalar_v<U> && ...);

// As the variadic printf would pass it.
template <class T>
KILN_INLINE uint64_t printed(T value) {
  if constexpr (std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>) {
    return detail::raw(static_cast<double>(static_cast<float>(value)));
  } else if constexpr (std::is_floating_point_v<T>) {
    return detail::raw(static_cast<double>(value));
  } else if constexpr (std::is_class_v<T>) {
    return static_cast<int64_t>(value);
  } else {
    return detail::raw(value);
  }
}

template <class... Values>
KILN_INLINE void print(const char* format, Values... values) {
  const uint64_t words[] = {printed(values)..., 0};
  __kiln_print_list(format, words, sizeof...(values));
}

template <class T>
KILN_INLINE void dump(Space space, uint64_t address, uint32_t label, uint32_t count) {
  constexpr const char* kMemories[] = {"GM", "UB", "L1", "L0A", "L0B", "L0C", "BIAS", "FIXBUF"};
  // In the order of Type, and as the vendor's runtime prints them.
  constexpr const char* kTypes[] = {"none",        "float32",       "float16",     "bfloat16",
                                    "int8",        "uint8",         "int16",       "uint16",
                                    "int32",       "uint32",        "int64",       "uint64",
                                    "int4",        "float8_e4m3fn", "float8_e5m2", "hifloat8",
                                    "float8_e8m0", "float4_e2m1",   "float4_e1m2"};
  constexpr const char* kType = kTypes[static_cast<int>(type_of<T>)];
  print("DumpTensor: desc=%u, addr=%lx, data_type=%s, position=%s, dump_size=%u\n", label, address,
        kType, kMemories[static_cast<int>(space)], count);
  __kiln_print_memory<type_of<T>>(space, address, count);
}

}  // namespace kiln

namespace cce {
template <class... Values>
KILN_INLINE void printf(const char* format, Values... values) {
  kiln::print(format, values...);
}
}  // namespace cce

inline constexpr kiln::CoreVariable<kiln::Fact::block> block_idx;
inline constexpr kiln::CoreVariable<kiln::Fact::blocks> block_num;

KILN_INLINE int64_t get_block_idx() { return block_idx; }
KILN_INLINE int64_t get_block_num() { return block_num; }
KILN_INLINE int64_t get_subblockid() { return __kiln_core_info(kiln::Fact::sub_block); }
KILN_INLINE int64_t get_subblockdim() {
  return kiln::kIsAic ? 1 : __kiln_core_info(kiln::Fact::sub_blocks);
}
KILN_INLINE int64_t get_coreid() { return __kiln_core_info(kiln::Fact::core); }
KILN_INLINE int64_t get_sys_cnt() { return __kiln_core_info(kiln::Fact::ticks); }
KILN_INLINE int64_t get_pc() { return (int64_t)__builtin_return_address(0); }
// Kiln has no instruction cache, so a preload is complete at once.
template <class Address>
KILN_INLINE void preload(Address, int64_t = 0) {}
KILN_INLINE void icache_preload(int64_t length) { preload(get_pc(), length); }
KILN_INLINE int64_t get_icache_prl_st() { return 0; }
constexpr uint64_t get_imm(uint64_t value) { return value; }
KILN_INLINE void trap() { __kiln_assert_true(0, "the kernel called trap()"); }
KILN_INLINE void trap(uint64_t code) {
  __kiln_assert_true(0, "the kernel called trap(%#lx)", code);
}
// Bits 43:32 name the generation. Assumed: its number, read as hexadecimal.
KILN_INLINE int64_t get_arch_ver() { return int64_t{KILN_ARCH == 2201 ? 0x220 : 0x310} << 32; }

// Marks for the vendor's profiler and sanitizer, which have no effect on the chip. Kiln profiles
// and checks the whole run.
namespace bisheng::cce {
KILN_INLINE void metrics_prof_start() {}
KILN_INLINE void metrics_prof_stop() {}
}  // namespace bisheng::cce
KILN_INLINE void __sync_all_stub(int32_t cores, bool aivs_only) {}
KILN_INLINE void __ib_set_stub(int32_t block, int32_t event, bool aivs_only) {}
KILN_INLINE void __ib_wait_stub(int32_t block, int32_t event, bool aivs_only) {}

// Guards UB. `config` holds the first block in 63:48 and the last in 47:32. Bits 31 down to 26
// forbid scalar, vector and transfer reads and writes, and bit 0 turns the guard on.
#define KILN_DEFINE(slot)                                                               \
  KILN_INLINE void set_data_exp_##slot(uint64_t config) {                               \
    const uint32_t kinds = __builtin_bitreverse32(config) & 63;                         \
    __kiln_ub_check(slot, config >> 48, config >> 32 & 0xffff, config & 1 ? kinds : 0); \
  }
KILN_DEFINE(0)
KILN_DEFINE(1)
KILN_DEFINE(2)
KILN_DEFINE(3)
#undef KILN_DEFINE

KILN_INLINE void set_flag(pipe_t from, pipe_t to, uint64_t id) { __kiln_set_flag(from, to, id); }
KILN_INLINE void wait_flag(pipe_t from, pipe_t to, uint64_t id) { __kiln_wait_flag(from, to, id); }
KILN_INLINE void pipe_barrier(pipe_t pipe) { __kiln_pipe_barrier(pipe); }

KILN_INLINE void set_ffts_base_addr(uint64_t address) {
  __kiln_sreg_set(kiln::SpecialRegister::ffts_base, address);
}
KILN_INLINE uint64_t get_ffts_base_addr() {
  return __kiln_sreg_get(kiln::SpecialRegister::ffts_base);
}
// Bits 5:4 of the message are the mode, and bits 11:8 the id.
KILN_INLINE void ffts_cross_core_sync(pipe_t pipe, uint64_t message) {
  __kiln_cross_set(pipe, message >> 4 & 3, message >> 8 & 15);
}
KILN_INLINE void wait_flag_dev(uint64_t id) { __kiln_cross_wait(id); }
KILN_INLINE void wait_flag_dev(pipe_t pipe, uint64_t id) { __kiln_cross_wait(id, pipe); }
KILN_INLINE void set_intra_block(pipe_t pipe, uint64_t id) { __kiln_cross_set(pipe, 4, id); }
KILN_INLINE void wait_intra_block(pipe_t pipe, uint64_t id) { __kiln_cross_wait(id, pipe, 4); }

// The third argument relaxes the order, which Kiln keeps.
KILN_INLINE void get_buf(pipe_t pipe, uint64_t id, bool = false) { __kiln_mutex_lock(pipe, id); }
KILN_INLINE void rls_buf(pipe_t pipe, uint64_t id, bool = false) { __kiln_mutex_unlock(pipe, id); }

enum mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };
enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

KILN_INLINE void dsb(mem_dsb_t scope) { __kiln_dsb(scope); }

// Scalar accesses to UB are not cached, so there is nothing of UB to clean.
template <class Address>
KILN_INLINE void dcci(Address address, uint64_t extent, uint64_t target = CACHELINE_ALL) {
  if (target == CACHELINE_UB) return;
  if (extent == ENTIRE_DATA_CACHE) {
    __kiln_dcci_all();
  } else {
    __kiln_dcci(address);
  }
}

template <class T>
KILN_INLINE void dc_preload(const __gm__ T* address, int64_t offset) {
  __kiln_dcache_preload((uint64_t)address + offset);
}

template <class T>
KILN_INLINE std::remove_cv_t<T> ld_dev(__gm__ T* address, int16_t offset) {
  return kiln::from_raw<std::remove_cv_t<T>>(
      __kiln_load_bypass<kiln::kUnsignedOfSize<T>>((uint64_t)address + offset));
}

// On 220x, a message stored at the address given to set_ffts_base_addr is a cross-core set.
template <class Value, class T>
KILN_INLINE void st_dev(Value value, __gm__ T* address, int16_t offset) {
  if constexpr (KILN_ARCH == 2201 && std::is_integral_v<T> && sizeof(T) == 8) {
    const uint64_t control = get_ffts_base_addr();
    if (control != 0 && (uint64_t)address + offset == control) {
      // It waits for no pipe, like a set that names one which this core lacks.
      return ffts_cross_core_sync(kiln::kIsAic ? PIPE_V : PIPE_M, value);
    }
  }
  __kiln_store_bypass<kiln::kUnsignedOfSize<T>>(static_cast<T>(value), (uint64_t)address + offset);
}

enum atomic_type_t {
  ATOMIC_NONE,
  ATOMIC_F32,
  ATOMIC_F16,
  ATOMIC_S16,
  ATOMIC_S32,
  ATOMIC_S8,
  ATOMIC_BF16
};
enum atomic_op_t { ATOMIC_SUM };

KILN_INLINE void set_st_atomic_cfg(uint64_t config) {
  __kiln_sreg_set(kiln::SpecialRegister::store_atomic, config);
}
KILN_INLINE void set_st_atomic_cfg(atomic_type_t type, atomic_op_t operation) {
  set_st_atomic_cfg(type | operation << 3);
}
KILN_INLINE int64_t get_st_atomic_cfg() {
  return __kiln_sreg_get(kiln::SpecialRegister::store_atomic);
}

template <class T>
KILN_INLINE void st_atomic(T value, __gm__ T* address) {
  if ((get_st_atomic_cfg() & 7) == ATOMIC_NONE) {
    *address = value;
  } else {
    __kiln_store_atomic<kiln::type_of<T>>(address, value);
  }
}

// CTRL also shows modes that Kiln keeps in registers of their own: the type of atomic writes in
// bits 8:6, their operation in bits 10:9, and counter mode in bit 56.
namespace kiln {
inline constexpr Type kCtrlAtomicTypes[8] = {Type::none, Type::f32, Type::f16,  Type::i16,
                                             Type::i32,  Type::i8,  Type::bf16, Type::none};
inline constexpr uint64_t kCtrlAtomicBits = 0x7c0;
inline constexpr unsigned kCtrlCounterBit = 56;

KILN_INLINE uint64_t ctrl_atomic_bits() {
  const uint64_t operation = __kiln_sreg_get(SpecialRegister::atomic_op);
  if (operation == 0) return 0;
  const auto type = static_cast<Type>(__kiln_sreg_get(SpecialRegister::atomic_type));
  uint64_t code = 0;
  while (code < 7 && kCtrlAtomicTypes[code] != type) ++code;
  return code << 6 | (operation - 1) << 9;
}
}  // namespace kiln

KILN_INLINE int64_t get_ctrl() {
  return __kiln_sreg_get(kiln::SpecialRegister::ctrl) | kiln::ctrl_atomic_bits() |
         __kiln_sreg_get(kiln::SpecialRegister::mask_mode) << kiln::kCtrlCounterBit;
}

KILN_INLINE void set_ctrl(uint64_t value) {
  using namespace kiln;
  __kiln_sreg_set(SpecialRegister::ctrl, value & ~(kCtrlAtomicBits | 1ULL << kCtrlCounterBit));
  __kiln_sreg_set(SpecialRegister::mask_mode, value >> kCtrlCounterBit & 1);
  if ((value & kCtrlAtomicBits) == ctrl_atomic_bits()) return;
  const Type type = kCtrlAtomicTypes[value >> 6 & 7];
  __kiln_sreg_set(SpecialRegister::atomic_type, type);
  __kiln_sreg_set(SpecialRegister::atomic_op, type == Type::none ? 0 : (value >> 9 & 3) + 1);
}

#ifdef __CCE_AICORE__
// The least specialised of templates, so that the C library's and the user's own functions of these
// names win.
template <class T, class... U, class = std::enable_if_t<kiln::kIsScalarPair<T, U...>>>
constexpr auto max(T a, U... b) {
  return ((a < b ? b : a), ...);
}
template <class T, class... U, class = std::enable_if_t<kiln::kIsScalarPair<T, U...>>>
constexpr auto min(T a, U... b) {
  return ((b < a ? b : a), ...);
}
template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
constexpr T abs(T value, ...) {
  return value < 0 ? -value : value;
}
template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
KILN_INLINE T sqrt(T value, ...) {
  return static_cast<T>(__builtin_sqrt(value));
}
#endif
