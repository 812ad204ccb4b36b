// The emulated chip, for host code that has no context to ask. Every call gives 0 for success.
#pragma once

#include "platform_infos_def.h"

// Operators count on these.
using std::map;
using std::string;
using std::vector;

namespace fe {

struct PlatformInfo {
  struct {
    std::string short_soc_version;
  } str_info;
  struct {
    uint32_t ai_core_cnt;
    uint32_t vector_core_cnt;
    uint64_t l2_size;
  } soc_info = {};
  struct {
    uint64_t l0_a_size;
    uint64_t l0_b_size;
    uint64_t l0_c_size;
    uint64_t l1_size;
    uint64_t ub_size;
  } ai_core_spec = {};
  std::map<std::string, std::vector<std::string>> ai_core_intrinsic_dtype_map;
};

struct OptionalInfo {
  std::string soc_version;
};

struct PlatformInfoManager {
  static PlatformInfoManager& Instance() {
    static PlatformInfoManager manager;
    return manager;
  }
  static PlatformInfoManager& GeInstance() { return Instance(); }

  uint32_t InitializePlatformInfo() { return 0; }
  uint32_t InitRuntimePlatformInfos(const std::string&) { return 0; }
  uint32_t GetRuntimePlatformInfosByDevice(uint32_t, PlatFormInfos& platform, bool = false) {
    platform = PlatFormInfos::emulated();
    return 0;
  }
  uint32_t GetPlatformInfoWithOutSocVersion(PlatFormInfos& platform, OptionalInfos&) {
    return GetRuntimePlatformInfosByDevice(0, platform);
  }

  uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& info, OptionalInfo& optional) {
    const PlatFormInfos& chip = PlatFormInfos::emulated();
    const auto core = [&](const char* key) { return chip.number("AICoreSpec", key); };
    optional.soc_version = OptionalInfos().GetSocVersion();
    chip.GetPlatformRes("version", "Short_SoC_version", info.str_info.short_soc_version);
    info.soc_info = {chip.GetCoreNumByType("AiCore"), chip.GetCoreNumByType("VectorCore"),
                     chip.number("SoCInfo", "l2_size")};
    info.ai_core_spec = {core("l0_a_size"), core("l0_b_size"), core("l0_c_size"), core("l1_size"),
                         core("ub_size")};
    PlatFormInfos::Section intrinsics;
    chip.GetPlatformRes("AICoreintrinsicDtypeMap", intrinsics);
    for (const auto& [name, list] : intrinsics) {
      std::vector<std::string> types(1);
      for (const char letter : list)
        letter == ',' ? types.push_back("") : types.back().push_back(letter);
      info.ai_core_intrinsic_dtype_map[name] = types;
    }
    return 0;
  }
};

}  // namespace fe
