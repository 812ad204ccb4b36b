// The registers and modes of AscendC::Reg.
#pragma once

#include "ascendc/vector.h"
#include "cce/registers.h"

namespace AscendC {

enum class SpecialPurposeReg { AR };
enum class LogAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
using Log2Algo = LogAlgo;
using Log10Algo = LogAlgo;

inline constexpr uint32_t VECTOR_REG_WIDTH = CCE_VL;
constexpr uint32_t GetVecLen() { return CCE_VL; }

template <auto kFunction, class... Arguments>
KILN_INLINE void VF_CALL(Arguments... arguments) {
  asc_vf_call<kFunction>(arguments...);
}

template <SpecialPurposeReg>
KILN_INLINE void ClearSpr() {
  sprclr(SPR_AR);
}
template <SpecialPurposeReg>
KILN_INLINE int64_t GetSpr() {
  return get_ar();
}

namespace Reg {

using AscendC::ClearSpr;
using AscendC::ReduceType;
using MaskReg = vector_bool;
using AddrReg = vector_address;
using UnalignReg = vector_align;
using UnalignRegForLoad = vector_align;
using UnalignRegForStore = vector_align;
using MaskPattern = LanePattern;

// clang-format off
enum class RegLayout { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode { UNKNOWN = -1, NO_SAT, SAT };
enum class IndexOrder { INCREASE_ORDER, DECREASE_ORDER };
enum class MaskMergeMode { UNKNOWN, MERGING, ZEROING };
enum class HistogramsBinType { BIN0, BIN1 };
enum class HistogramsType { FREQUENCY, ACCUMULATE };
enum class HighLowPart { LOWEST, HIGHEST };
enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class DataCopyMode { DATA_BLOCK_COPY };
enum class GatherMaskMode { NO_STORE_REG, STORE_REG };
enum class PairReduce { SUM };
enum class MemType { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };
enum class MaskDist { DIST_NORM, DIST_US, DIST_DS, DIST_PACK = 1 };
// These two have the numbers of Dist and DistVST.
enum class LoadDist {
  DIST_NORM, DIST_BRC_B8, DIST_BRC_B16, DIST_BRC_B32, DIST_US_B8 = 6, DIST_US_B16, DIST_DS_B8,
  DIST_DS_B16, DIST_DINTLV_B8 = 11, DIST_DINTLV_B16, DIST_UNPACK_B8, DIST_UNPACK_B16, DIST_BLK,
  DIST_E2B_B16, DIST_E2B_B32, DIST_UNPACK_B32, DIST_DINTLV_B32, DIST_UNPACK4_B8,
};
enum class StoreDist {
  DIST_NORM_B8, DIST_NORM_B16, DIST_NORM_B32, DIST_FIRST_ELEMENT_B8, DIST_FIRST_ELEMENT_B16,
  DIST_FIRST_ELEMENT_B32, DIST_PACK_B16, DIST_PACK_B32, DIST_INTLV_B8, DIST_INTLV_B16,
  DIST_PACK_B64, DIST_INTLV_B32, DIST_PACK4_B32, DIST_NORM,
};
// clang-format on

struct DefaultType {};

struct CastTrait {
  RegLayout layoutMode = RegLayout::UNKNOWN;
  SatMode satMode = SatMode::UNKNOWN;
  MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
  RoundMode roundMode = RoundMode::UNKNOWN;
};
inline constexpr CastTrait kDefaultCastTrait = {};

template <class Algo>
struct SpecificMode {
  MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
  Algo algo = Algo::INTRINSIC;
};
template <class Algo>
struct PrecisionMode {
  MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
  bool precisionMode = false;
  Algo algo = Algo::INTRINSIC;
};
using ExpSpecificMode = SpecificMode<ExpAlgo>;
using LnSpecificMode = SpecificMode<LnAlgo>;
using LogSpecificMode = SpecificMode<LogAlgo>;
using Log2SpecificMode = LogSpecificMode;
using Log10SpecificMode = LogSpecificMode;
using DivSpecificMode = PrecisionMode<DivAlgo>;
using SqrtSpecificMode = PrecisionMode<SqrtAlgo>;

struct RegTrait {
  int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne = {1};
inline constexpr RegTrait RegTraitNumTwo = {2};

// Two registers hold 64 elements of 64 bits, the first 32 in reg[0].
template <class T, const RegTrait& kTrait = RegTraitNumOne>
struct RegTensor {
  static_assert(kTrait.REG_NUM == 1 || sizeof(T) == 8, "RegTraitNumTwo is for 64-bit integers");
  using ActualT = T;
  using RegType = kiln::reg::Vector<std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>>;
  static constexpr RegTrait trait = kTrait;
  static constexpr int REG_NUM = kTrait.REG_NUM;

  KILN_INLINE RegTensor() {}
  KILN_INLINE operator RegType&() { return reg[0]; }

  RegType reg[REG_NUM];
  // The chip loads and stores two registers as one, which orders their accesses. Here both pass
  // through the register of this name.
  struct {
  } transit;
};

}  // namespace Reg

namespace MicroAPI = Reg;

}  // namespace AscendC

namespace kiln::reg {

// Visits the registers of a RegTensor, each with its part of the mask.
template <class Tensor>
class Parts {
 public:
  KILN_INLINE explicit Parts(const Predicate& mask) : mask_(mask) {}

  KILN_INLINE bool next() {
    if (++index == Tensor::REG_NUM) return false;
    if constexpr (Tensor::REG_NUM == 2) __kiln_vp_unpack(name(half_), name(mask_), index);
    return true;
  }
  template <class Other>
  KILN_INLINE uint64_t of(const Other& tensor) const {
    return name(tensor.reg[index]);
  }
  KILN_INLINE uint64_t mask() const { return Tensor::REG_NUM == 2 ? name(half_) : name(mask_); }

  int index = -1;

 private:
  const Predicate& mask_;
  static inline Predicate half_;
};

template <class Tensor>
KILN_INLINE uint64_t only(const Tensor& tensor) {
  static_assert(Tensor::REG_NUM == 1, "Kiln does not implement this call for RegTraitNumTwo");
  return name(tensor);
}

constexpr bool merges(AscendC::Reg::MaskMergeMode mode) {
  return mode == AscendC::Reg::MaskMergeMode::MERGING;
}
constexpr bool keeps_subnormals(AscendC::Reg::MaskMergeMode) { return false; }

template <class Algo>
constexpr bool keeps_subnormals(const AscendC::Reg::SpecificMode<Algo>* mode) {
  return mode->algo == Algo::PRECISION_1ULP_FTZ_FALSE;
}
template <class Algo>
constexpr bool keeps_subnormals(const AscendC::Reg::PrecisionMode<Algo>* mode) {
  return mode->algo == Algo::PRECISION_1ULP_FTZ_FALSE ||
         mode->algo == Algo::PRECISION_0ULP_FTZ_FALSE;
}
template <class Mode>
constexpr bool merges(const Mode* mode) {
  return merges(mode->mrgMode);
}

}  // namespace kiln::reg

#define KILN_EACH_PART(Tensor, mask) for (kiln::reg::Parts<Tensor> part(mask); part.next();)
