#pragma once

#include "../../platform/platform_infos_def.h"
#include "extended_kernel_context.h"

namespace gert {

// For the function that notes the chip's sizes before any tiling is done.
class TilingParseContext : public ExtendedKernelContext {
 public:
  TilingParseContext(ComputeNodeInfo& node, void* compile_info)
      : ExtendedKernelContext(node), compile_info_(compile_info) {}

  fe::PlatFormInfos* GetPlatformInfo() const { return &fe::PlatFormInfos::emulated(); }
  const char* GetCompiledJson() const { return "{}"; }
  template <class T>
  T* GetCompiledInfo() {
    return static_cast<T*>(compile_info_);
  }

 private:
  void* compile_info_;
};

}  // namespace gert
