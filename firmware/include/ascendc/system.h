// Ascend C on the scalar unit: block indices, the DataCache, CTRL, atomics and bit counts.
#pragma once

#include "ascendc/tensor.h"
#include "cce/system.h"

namespace AscendC {

KILN_INLINE int64_t GetBlockNum() { return get_block_num(); }
KILN_INLINE int64_t GetSubBlockIdx() { return get_subblockid(); }
KILN_INLINE int64_t GetSubBlockNum() { return get_subblockdim(); }
KILN_INLINE int64_t GetTaskRatio() { return get_subblockdim(); }
KILN_INLINE int64_t GetTaskRation() { return GetTaskRatio(); }
KILN_INLINE int64_t GetBlockIdx() { return get_block_idx() * GetTaskRatio() + GetSubBlockIdx(); }
KILN_INLINE int64_t GetSystemCycle() { return get_sys_cnt(); }
KILN_INLINE int64_t GetProgramCounter() { return get_pc(); }
KILN_INLINE void GetArchVersion(uint32_t& version) { version = get_arch_ver() >> 32; }
KILN_INLINE void Trap() { trap(); }
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
constexpr uint32_t GetUBSizeInBytes() { return TOTAL_UB_SIZE; }
KILN_INLINE uint32_t GetRuntimeUBSize() { return TOTAL_UB_SIZE; }

// Where scalar code sees the SSBuffer of 351x.
KILN_INLINE __ssbuf__ void* GetSsbufBaseAddr() { return (__ssbuf__ void*)0; }

namespace detail {
inline constexpr uint64_t kDefaultCtrl = uint64_t{1} << 60;
}

// Puts the sticky modes back to their defaults.
KILN_INLINE void InitSocState() {
  using kiln::SpecialRegister;
  __kiln_sreg_set(SpecialRegister::atomic_op, 0);
  __kiln_sreg_set(SpecialRegister::atomic_type, 0);
  __kiln_sreg_set(SpecialRegister::mask_mode, 0);
  if ASCEND_IS_AIC {
    __kiln_sreg_set(SpecialRegister::l1_boundary, 0);
    __kiln_sreg_set(SpecialRegister::load3d_padding, 0);
  } else {
    __kiln_sreg_set(SpecialRegister::mask_low, ~uint64_t{0});
    __kiln_sreg_set(SpecialRegister::mask_high, ~uint64_t{0});
  }
  if constexpr (KILN_ARCH == 3510) {
    set_ctrl((get_ctrl() & uint64_t{1} << 48) | detail::kDefaultCtrl);
    __kiln_sreg_set(SpecialRegister::deq_scale, half(1));
    __kiln_sreg_set(SpecialRegister::store_atomic, 0);
    __kiln_sreg_set(SpecialRegister::loop_in_size, 0);
    __kiln_sreg_set(SpecialRegister::loop_out_size, 0);
  }
}

enum class EngineType : int32_t { AIC = 1, AIV = 2 };

template <EngineType kEngine, auto kFunction, class... Arguments>
KILN_INLINE void Async(Arguments... arguments) {
  if constexpr (static_cast<int32_t>(kEngine) == g_coreType) kFunction(arguments...);
}

namespace detail {
inline constexpr uint32_t kSystemWorkspaceBytes = 16 << 20;

template <int kFirst, int kLast>
constexpr uint64_t ctrl_mask() {
  static_assert(0 <= kFirst && kFirst <= kLast && kLast < 64, "CTRL has bits 0 to 63");
  return ~uint64_t{0} >> (63 - kLast + kFirst) << kFirst;
}

template <class T>
KILN_INLINE T atomic(kiln::AtomicUpdate update, __gm__ T* address, T value, T expected = 0) {
  return kiln::from_raw<T>(
      __kiln_scalar_atomic<kiln::type_of<T>>(update, address, value, expected));
}
}  // namespace detail

KILN_INLINE void SetSysWorkspace(GM_ADDR workspace) { __set_kfc_workspace_addr(workspace); }
// An operator's kernel is given the user's part already, and may still ask for it.
KILN_INLINE GM_ADDR GetUserWorkspace(GM_ADDR workspace) {
  GM_ADDR whole = __get_kfc_workspace_addr();
  return (whole != nullptr ? whole : workspace) + detail::kSystemWorkspaceBytes;
}

template <int8_t kFirst, int8_t kLast>
KILN_INLINE int64_t GetCtrlSpr() {
  return (get_ctrl() & detail::ctrl_mask<kFirst, kLast>()) >> kFirst;
}
template <int8_t kFirst, int8_t kLast>
KILN_INLINE void SetCtrlSpr(int64_t value) {
  constexpr uint64_t kMask = detail::ctrl_mask<kFirst, kLast>();
  if constexpr (kFirst <= 48 && 48 <= kLast) __kiln_sets_overflow_mode();
  set_ctrl((get_ctrl() & ~kMask) | (static_cast<uint64_t>(value) << kFirst & kMask));
}
template <int8_t kFirst, int8_t kLast>
KILN_INLINE void ResetCtrlSpr() {
  SetCtrlSpr<kFirst, kLast>(detail::kDefaultCtrl >> kFirst);
}

// Of the vendor's modes, the one that the units honour: CTRL[48].
enum class SaturationMode : uint8_t { FLOAT };

template <SaturationMode kMode>
KILN_INLINE void SetSaturationFlag(bool saturate) {
  SetCtrlSpr<48, 48>(!saturate);
}
template <SaturationMode kMode>
KILN_INLINE bool GetSaturationFlag() {
  return GetCtrlSpr<48, 48>() == 0;
}

enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

template <class T, CacheLine kExtent, DcciDst kTarget = DcciDst::CACHELINE_ALL>
KILN_INLINE void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor) {
  dcci(tensor.GetPhyAddr(), static_cast<uint64_t>(kExtent), static_cast<uint64_t>(kTarget));
}

template <class Offset>
KILN_INLINE void DataCachePreload(const GlobalTensor<uint64_t>& tensor, Offset offset) {
  dc_preload(tensor.GetPhyAddr(), offset);
}

KILN_INLINE void ICachePreLoad(int64_t length) { preload(get_pc(), length); }
KILN_INLINE int64_t GetICachePreloadStatus() { return get_icache_prl_st(); }

template <class T>
KILN_INLINE T ReadGmByPassDCache(__gm__ T* address) {
  return ld_dev(address, 0);
}
template <class T>
KILN_INLINE void WriteGmByPassDCache(__gm__ T* address, T value) {
  st_dev(value, address, 0);
}

template <class T>
KILN_INLINE T AtomicAdd(__gm__ T* address, T value) {
  return detail::atomic(kiln::AtomicUpdate::add, address, value);
}
template <class T>
KILN_INLINE T AtomicMin(__gm__ T* address, T value) {
  return detail::atomic(kiln::AtomicUpdate::min, address, value);
}
template <class T>
KILN_INLINE T AtomicMax(__gm__ T* address, T value) {
  return detail::atomic(kiln::AtomicUpdate::max, address, value);
}
template <class T>
KILN_INLINE T AtomicExch(__gm__ T* address, T value) {
  return detail::atomic(kiln::AtomicUpdate::exchange, address, value);
}
template <class T>
KILN_INLINE T AtomicCas(__gm__ T* address, T expected, T value) {
  return detail::atomic(kiln::AtomicUpdate::cas, address, value, expected);
}

template <int kBit>
constexpr int64_t GetBitCount(uint64_t value) {
  return kBit == 0 ? bcnt0(value) : bcnt1(value);
}
template <int kBit>
constexpr int64_t GetSFFValue(uint64_t value) {
  return kBit == 0 ? sff0(value) : sff1(value);
}
constexpr int64_t CountLeadingZero(uint64_t value) { return clz(value); }
constexpr int64_t CountBitsCntSameAsSignBit(int64_t value) { return sflbits(value); }

template <int kBit>
constexpr int64_t ScalarGetCountOfValue(uint64_t value) {
  return GetBitCount<kBit>(value);
}
template <int kBit>
constexpr int64_t ScalarGetSFFValue(uint64_t value) {
  return GetSFFValue<kBit>(value);
}
constexpr int64_t ScalarCountLeadingZero(uint64_t value) { return clz(value); }

KILN_INLINE bfloat16_t ToBfloat16(float value) { return static_cast<bfloat16_t>(value); }
KILN_INLINE float ToFloat(bfloat16_t value) { return static_cast<float>(value); }

// A list of tensors in GM: the byte offset of their addresses, their shapes, then the addresses.
class ListTensorDesc {
 public:
  ListTensorDesc() = default;
  KILN_INLINE ListTensorDesc(__gm__ void* list) { Init(list); }
  KILN_INLINE void Init(__gm__ void* list) { words_ = (__gm__ uint64_t*)list; }

  template <class T>
  KILN_INLINE __gm__ T* GetDataPtr(uint32_t index) const {
    return (__gm__ T*)words_[words_[0] / sizeof(uint64_t) + index];
  }

 private:
  __gm__ uint64_t* words_ = nullptr;
};

}  // namespace AscendC

KILN_INLINE GM_ADDR GetSysWorkSpacePtr() { return __get_kfc_workspace_addr(); }
KILN_INLINE void SetSysWorkSpacePtr(GM_ADDR workspace) { AscendC::SetSysWorkspace(workspace); }
