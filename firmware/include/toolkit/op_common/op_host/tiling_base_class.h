// A tiling template: one of several ways to tile an operator, which are tried in turn.
#pragma once

#include "util/platform_util.h"

#define ASCENDC_EXTERN_C

namespace Ops::Base {

struct AiCoreParams {
  uint64_t ubSize = 0, numBlocks = 0, aicNum = 0;
  uint64_t l1Size = 0, l0aSize = 0, l0bSize = 0, l0cSize = 0;
};

struct CompileInfoCommon {
  uint32_t aivNum, aicNum;
  uint64_t ubSize, l1Size, l0aSize, l0bSize, l0cSize, l2CacheSize;
  int64_t coreNum;
  int32_t socVersion;
  uint32_t rsvd;
};

class TilingBaseClass {
 public:
  explicit TilingBaseClass(gert::TilingContext* context) : context_(context) {}
  virtual ~TilingBaseClass() = default;
  virtual void Reset(gert::TilingContext* context) { context_ = context; }

  // GRAPH_PARAM_INVALID asks for the next template.
  ge::graphStatus DoTiling() {
    using Self = TilingBaseClass;
    for (const auto step :
         {&Self::GetShapeAttrsInfo, &Self::GetPlatformInfo, &Self::accept, &Self::DoOpTiling,
          &Self::DoLibApiTiling, &Self::GetWorkspaceSize, &Self::PostTiling}) {
      if (const ge::graphStatus status = (this->*step)()) return status;
    }
    context_->SetTilingKey(GetTilingKey());
    DumpTilingInfo();
    return ge::GRAPH_SUCCESS;
  }

 protected:
  virtual ge::graphStatus GetShapeAttrsInfo() = 0;
  virtual ge::graphStatus GetPlatformInfo() = 0;
  virtual bool IsCapable() = 0;
  virtual ge::graphStatus DoOpTiling() = 0;
  virtual ge::graphStatus DoLibApiTiling() = 0;
  virtual ge::graphStatus GetWorkspaceSize() = 0;
  virtual ge::graphStatus PostTiling() = 0;
  virtual uint64_t GetTilingKey() const = 0;
  virtual void DumpTilingInfo() {}  // `kiln op` shows the tiling data itself

  static uint32_t CalcTschBlockDim(uint32_t slices, uint32_t aics, uint32_t aivs) {
    return emulated_platform().CalcTschNumBlocks(slices, aics, aivs);
  }
  static std::string GetShapeDebugStr(const gert::Shape& shape) { return ToString(shape); }

  gert::TilingContext* context_;
  std::unique_ptr<platform_ascendc::PlatformAscendC> ascendcPlatform_;
  uint32_t blockDim_ = 0;
  uint64_t workspaceSize_ = 0;
  uint64_t tilingKey_ = 0;
  AiCoreParams aicoreParams_;

 private:
  ge::graphStatus accept() { return IsCapable() ? ge::GRAPH_SUCCESS : ge::GRAPH_PARAM_INVALID; }
};

}  // namespace Ops::Base
