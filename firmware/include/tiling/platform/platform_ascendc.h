// The chip that a host program runs on, for its tiling.
#pragma once

#include "../../kiln/module.h"

enum class NpuArch : uint32_t { DAV_2201 = 2201, DAV_3510 = 3510 };

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class SocVersion { ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND950 };

class PlatformAscendC {
 public:
  PlatformAscendC() { kiln_query_platform(&chip_); }

  uint32_t GetCoreNumAic() const { return chip_.ai_cores; }
  uint32_t GetCoreNumAiv() const { return 2 * chip_.ai_cores; }
  uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
  NpuArch GetCurNpuArch() const { return static_cast<NpuArch>(chip_.npu_arch); }
  SocVersion GetSocVersion() const {
    return chip_.npu_arch == 2201 ? SocVersion::ASCEND910B : SocVersion::ASCEND950;
  }
  uint32_t GetLibApiWorkSpaceSize() const { return 16 << 20; }

  void GetCoreMemSize(CoreMemType memory, uint64_t& bytes) const {
    const uint64_t l2_bytes = uint64_t{chip_.npu_arch == 2201 ? 192U : 128U} << 20;
    const uint64_t sizes[] = {
        chip_.l0a_bytes, chip_.l0b_bytes, chip_.l0c_bytes, chip_.l1_bytes, l2_bytes,
        chip_.ub_bytes,  chip_.gm_bytes,  chip_.fb_bytes,  chip_.bt_bytes, 0};
    bytes = sizes[static_cast<int>(memory)];
  }

  // The blocks of a launch that gives each of `slices` a vector core.
  uint32_t CalcTschBlockDim(uint32_t slices, uint32_t aics, uint32_t aivs) const {
    if (aics == 0 || aivs < aics) return slices;
    return (slices + aivs / aics - 1) / (aivs / aics);
  }

 private:
  KilnPlatform chip_;
};

struct PlatformAscendCManager {
  // Always the emulated chip, whatever the name.
  static PlatformAscendC* GetInstance(const char* = nullptr) {
    static PlatformAscendC platform;
    return &platform;
  }
};

}  // namespace platform_ascendc
