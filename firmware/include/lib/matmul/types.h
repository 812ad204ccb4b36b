// What describes a Matmul object at compile time.
#pragma once

#include "ascendc/tensor.h"

enum class CubeFormat {
  ND,
  NZ,
  ZN,
  ZZ,
  NN,
  ND_ALIGN,
  SCALAR,
  VECTOR,
  COLUMN_MAJOR,
  ROW_MAJOR = ND
};
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };

// These choose among the vendor's schedules, which all give the same results. Kiln has one.
struct MatmulConfig {
  bool doNorm = false;
  bool doMultiDataLoad = false;
  bool doIBShareNorm = false;
  bool intrinsicsCheck = false;
  bool enUnitFlag = false;
  bool enableKdimReorderLoad = false;
  bool isA2B2Shared = false;
  uint32_t doMTE2Preload = 0;
  IterateOrder iterateOrder = IterateOrder::UNDEF;
  // Promises that the tiling also holds.
  uint32_t singleCoreM = 0, singleCoreN = 0, singleCoreK = 0;
  uint32_t basicM = 0, basicN = 0, basicK = 0;
  // This one changes which core does what, and is refused.
  bool enableMixDualMaster = false;
};

constexpr MatmulConfig GetNormalConfig(bool long_rows = false, bool = false, bool = false,
                                       BatchMode = BatchMode::BATCH_LESS_THAN_L1, bool = true,
                                       IterateOrder order = IterateOrder::UNDEF) {
  MatmulConfig config;
  config.doNorm = true;
  config.intrinsicsCheck = long_rows;
  config.iterateOrder = order;
  return config;
}

constexpr MatmulConfig GetMDLConfig(bool long_rows = false, bool = false, uint32_t preload = 0,
                                    bool = false, bool = false, bool = false,
                                    bool unit_flag = false, bool = true, bool = true, bool = false,
                                    bool dual_master = false, bool reorder_k = false) {
  MatmulConfig config;
  config.enableMixDualMaster = dual_master;
  config.enableKdimReorderLoad = reorder_k;
  config.doMultiDataLoad = true;
  config.intrinsicsCheck = long_rows;
  config.doMTE2Preload = preload;
  config.enUnitFlag = unit_flag;
  return config;
}

inline constexpr MatmulConfig CFG_NORM = GetNormalConfig();
inline constexpr MatmulConfig CFG_MDL = GetMDLConfig();
inline constexpr MatmulConfig CFG_IBSHARE_NORM = {false, false, true};

enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };

struct MatmulShapeParams {
  uint32_t singleCoreM, singleCoreN, singleCoreK;
  uint32_t basicM, basicN, basicK;
};

template <MatmulConfigMode kMode>
constexpr MatmulConfig GetMMConfig(const MatmulShapeParams& shape = {}) {
  MatmulConfig config = kMode == MatmulConfigMode::CONFIG_NORM      ? CFG_NORM
                        : kMode == MatmulConfigMode::CONFIG_IBSHARE ? CFG_IBSHARE_NORM
                                                                    : CFG_MDL;
  config.singleCoreM = shape.singleCoreM;
  config.singleCoreN = shape.singleCoreN;
  config.singleCoreK = shape.singleCoreK;
  config.basicM = shape.basicM;
  config.basicN = shape.basicN;
  config.basicK = shape.basicK;
  return config;
}

namespace AscendC {

template <TPosition kPosition, CubeFormat kFormat, class Element, bool kTransposed = false,
          LayoutMode kLayout = LayoutMode::NONE, bool kShared = false,
          TPosition kSource = TPosition::GM>
struct MatmulType {
  static_assert(kLayout == LayoutMode::NONE, "Kiln's Matmul object lacks batch layouts");

  using T = Element;
  static constexpr TPosition pos = kPosition;
  static constexpr CubeFormat format = kFormat;
  static constexpr bool isTrans = kTransposed;
  static constexpr LayoutMode layout = kLayout;
  static constexpr bool ibShare = kShared;
  static constexpr TPosition srcPos = kSource;
};

}  // namespace AscendC
