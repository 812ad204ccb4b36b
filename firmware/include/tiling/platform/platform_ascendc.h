// The chip that a host program runs on, for its tiling.
#pragma once

#include "../../toolkit/platform/platform_infos_def.h"

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };
// clang-format off
enum class SocVersion {
  ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND950, ASCEND910_95 = ASCEND950, ASCEND910_55,
  AS31XM1, ASCEND031, ASCEND035, ASCEND310, ASCEND610, ASCEND610Lite, ASCEND910_93, MC62, KIRINX90,
  KIRIN9030, ASCEND350, RESERVED_VERSION = 99999,
};
// clang-format on

class PlatformAscendC {
 public:
  PlatformAscendC() = default;
  explicit PlatformAscendC(fe::PlatFormInfos* chip) : chip_(chip) {}

  uint32_t GetCoreNum() const { return chip_->GetCoreNum(); }
  uint32_t GetCoreNumAic() const { return chip_->GetCoreNumByType("AiCore"); }
  uint32_t GetCoreNumAiv() const { return chip_->GetCoreNumByType("VectorCore"); }
  uint32_t GetCoreNumVector() const { return 0; }  // only a 310P has such cores
  uint32_t GetVecRegLen() const { return chip_->number("AICoreSpec", "vector_reg_width"); }
  NpuArch GetCurNpuArch() const { return NpuArch(chip_->number("version", "NpuArch")); }
  SocVersion GetSocVersion() const {
    return GetCurNpuArch() == NpuArch::DAV_2201 ? SocVersion::ASCEND910B : SocVersion::ASCEND950;
  }

  uint32_t GetLibApiWorkSpaceSize() const { return 16 << 20; }
  uint32_t GetResCubeGroupWorkSpaceSize() const { return 1 << 20; }
  uint32_t GetResGroupBarrierWorkSpaceSize() const { return 1 << 20; }

  void ReserveLocalMemory(ReservedSize size) { reserved_ub_ = 8192 << static_cast<int>(size); }
  void GetCoreMemSize(CoreMemType memory, uint64_t& bytes) const {
    bytes = memory == CoreMemType::FB   ? chip_->number("AICoreSpec", "fb0_size")
            : memory == CoreMemType::BT ? chip_->number("AICoreSpec", "bt_size")
                                        : 0;
    chip_->GetLocalMemSize(static_cast<fe::LocalMemType>(memory), bytes);
    if (memory == CoreMemType::UB) bytes -= reserved_ub_;
    // On 220x, the library keeps the end of both for the Matmul object's messages.
    const bool holds_messages = memory == CoreMemType::UB || memory == CoreMemType::L1;
    if (holds_messages && GetSocVersion() == SocVersion::ASCEND910B) bytes -= 256;
  }
  void GetCoreMemBw(CoreMemType memory, uint64_t& bytes_per_cycle) const {
    chip_->GetLocalMemBw(static_cast<fe::LocalMemType>(memory), bytes_per_cycle);
  }

  // The blocks of a launch that gives each of `slices` a vector core.
  uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t aics, uint32_t aivs) const {
    if (aics == 0 || aivs < aics) return slices;
    return (slices + aivs / aics - 1) / (aivs / aics);
  }
  uint32_t CalcTschBlockDim(uint32_t slices, uint32_t aics, uint32_t aivs) const {
    return CalcTschNumBlocks(slices, aics, aivs);
  }

 private:
  fe::PlatFormInfos* chip_ = &fe::PlatFormInfos::emulated();
  uint64_t reserved_ub_ = 0;
};

struct PlatformAscendCManager {
  // Always the emulated chip, whatever the name.
  static PlatformAscendC* GetInstance(const char* = nullptr) {
    static PlatformAscendC platform;
    return &platform;
  }
};

}  // namespace platform_ascendc
