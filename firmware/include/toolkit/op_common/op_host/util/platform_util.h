// Short forms of questions about the chip. There is one chip, so the context says nothing.
#pragma once

#include "../../../register/op_impl_registry.h"
#include "../../log/log.h"
#include "tiling/platform/platform_ascendc.h"

namespace Ops::Base {

inline platform_ascendc::PlatformAscendC emulated_platform() {
  return platform_ascendc::PlatformAscendC(&fe::PlatFormInfos::emulated());
}

inline uint32_t GetAivCoreNum(const void*) { return emulated_platform().GetCoreNumAiv(); }
inline uint32_t GetAicCoreNum(const void*) { return emulated_platform().GetCoreNumAic(); }
inline uint32_t GetWorkspaceSize(const void*) {
  return emulated_platform().GetLibApiWorkSpaceSize();
}
inline uint32_t GetUbSize(const void*) {
  uint64_t bytes = 0;
  emulated_platform().GetCoreMemSize(platform_ascendc::CoreMemType::UB, bytes);
  return bytes;
}

inline uint32_t GetUbBlockSize(const void*) { return 32; }
inline uint32_t GetVRegSize(const void*) { return 256; }
inline uint32_t GetCacheLineSize(const void*) { return 256; }
inline uint32_t GetSectorCacheLineSize(const void*) { return 128; }
inline uint32_t GetNddmaDcacheSize(const void*) { return 8 << 10; }
inline uint32_t GetSimtMaxThreadNum(const void*) { return 2048; }
inline uint32_t GetSimtMaxDCacheSize(const void*) { return 128 << 10; }

}  // namespace Ops::Base
