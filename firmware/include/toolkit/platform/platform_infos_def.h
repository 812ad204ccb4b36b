// The emulated chip, as the sections and keys of the toolkit's platform files.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "../../kiln/module.h"
#include "soc_spec.h"

// Operators count on these leaking from the toolkit's headers.
using std::map;
using std::string;
using std::vector;

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

class PlatFormInfos {
 public:
  using Section = std::map<std::string, std::string>;

  static PlatFormInfos& emulated() {
    static PlatFormInfos platform;
    return platform;
  }

  PlatFormInfos() {
    KilnPlatform chip;
    kiln_query_platform(&chip);
    describe_sizes(chip);
    chip.npu_arch == 2201 ? describe_220x() : describe_351x();
    SetCoreNumByCoreType("VectorCore");
  }
  bool Init() { return true; }

  bool GetPlatformRes(const std::string& label, Section& section) const {
    const auto found = sections_.find(label);
    if (found != sections_.end()) section = found->second;
    return found != sections_.end();
  }
  bool GetPlatformRes(const std::string& label, const std::string& key, std::string& value) const {
    Section section;
    if (!GetPlatformRes(label, section) || section.count(key) == 0) return false;
    value = section[key];
    return true;
  }
  bool GetPlatformResWithLock(const std::string& label, Section& section) const {
    return GetPlatformRes(label, section);
  }
  bool GetPlatformResWithLock(const std::string& label, const std::string& key,
                              std::string& value) const {
    return GetPlatformRes(label, key, value);
  }
  void SetPlatformRes(const std::string& label, const Section& keys) { sections_[label] = keys; }
  void SetPlatformResWithLock(const std::string& label, const Section& keys) {
    SetPlatformRes(label, keys);
  }

  uint32_t GetCoreNum() const { return cores_; }
  uint32_t GetCoreNumWithLock() const { return cores_; }
  uint32_t GetCoreNumByType(const std::string& kind) const {
    return number("SoCInfo", kind == "VectorCore" ? "vector_core_cnt" : "ai_core_cnt");
  }
  void SetCoreNum(uint32_t cores) { cores_ = cores; }
  void SetCoreNumByCoreType(const std::string& kind) { cores_ = GetCoreNumByType(kind); }

  void GetLocalMemSize(LocalMemType memory, uint64_t& bytes) const {
    const char* const keys[] = {"l0_a_size", "l0_b_size", "l0_c_size",  "l1_size",
                                "l2_size",   "ub_size",   "memory_size"};
    const bool shared = memory == LocalMemType::L2 || memory == LocalMemType::HBM;
    if (memory >= LocalMemType::RESERVED) return;
    bytes = number(shared ? "SoCInfo" : "AICoreSpec", keys[static_cast<int>(memory)]);
  }
  void GetLocalMemBw(LocalMemType memory, uint64_t& bytes_per_cycle) const {
    const bool known = memory == LocalMemType::L2 || memory == LocalMemType::HBM;
    const char* key = memory == LocalMemType::L2 ? "l2_rate" : "ddr_rate";
    bytes_per_cycle = known ? number("AICoreMemoryRates", key) : 0;
  }

  // Kiln's own: a key's value, or 0 if there is none.
  uint64_t number(const std::string& label, const std::string& key) const {
    std::string value;
    return GetPlatformRes(label, key, value) ? std::stoull(value) : 0;
  }

 private:
  void describe_sizes(const KilnPlatform& chip) {
    using std::to_string;
    sections_["version"] = {{"NpuArch", to_string(chip.npu_arch)}};
    sections_["SoCInfo"] = {{"ai_core_cnt", to_string(chip.ai_cores)},
                            {"cube_core_cnt", to_string(chip.ai_cores)},
                            {"vector_core_cnt", to_string(2 * chip.ai_cores)},
                            {"core_type_list", "CubeCore,VectorCore"},
                            {"cube_vector_combine", "split"},
                            {"memory_size", to_string(chip.gm_bytes)},
                            {"support_bf16", "1"}};
    sections_["AICoreSpec"] = {
        {"l0_a_size", to_string(chip.l0a_bytes)}, {"l0_b_size", to_string(chip.l0b_bytes)},
        {"l0_c_size", to_string(chip.l0c_bytes)}, {"l1_size", to_string(chip.l1_bytes)},
        {"ub_size", to_string(chip.ub_bytes)},    {"fb0_size", to_string(chip.fb_bytes)},
        {"bt_size", to_string(chip.bt_bytes)},    {"ubblock_size", "32"}};
    sections_["AICoreintrinsicDtypeMap"] = {
        {"Intrinsic_fix_pipe_l0c2out", "f32,s32,f16"},
        {"Intrinsic_fix_pipe_pre_conv_cast", "f322f16,f322bf16"},
        {"Intrinsic_data_move_out2l1_nd2nz", "u8,s8,f16,bf16,u16,s16,f32,s32,u32"}};
  }

  void describe_220x() {
    sections_["version"].insert(
        {{"SoC_version", "Ascend910B1"}, {"Short_SoC_version", "Ascend910B"}});
    sections_["SoCInfo"]["l2_size"] = std::to_string(192 << 20);
    sections_["AICoreSpec"]["cube_freq"] = "1850";
    sections_["AICoreMemoryRates"] = {{"ddr_rate", "32"}, {"l2_rate", "110"}};
    sections_["AICoreintrinsicDtypeMap"].insert(
        {{"Intrinsic_data_move_l12bt", "u8,s8,f16,u16,s16,f32,s32,u32"},
         {"Intrinsic_mmad", "s8,s32s8s8,f162f32,f32f16f16,f322f32,h322f32"}});
  }

  void describe_351x() {
    sections_["version"].insert(
        {{"SoC_version", "Ascend950PR_9589"}, {"Short_SoC_version", "Ascend950"}});
    sections_["SoCInfo"]["l2_size"] = std::to_string(128 << 20);
    sections_["AICoreSpec"].insert({{"cube_freq", "1650"}, {"vector_reg_width", "256"}});
    sections_["AICoreMemoryRates"] = {{"ddr_rate", "31"}, {"l2_rate", "100"}};
    sections_["AICoreintrinsicDtypeMap"].insert(
        {{"Intrinsic_data_move_l12bt", "u8,s8,f16,bf16,u16,s16,f32,s32,u32"},
         {"Intrinsic_fix_pipe_l0c2ub", "f32,s32,f16"},
         {"Intrinsic_mmad", "s8,s32s8s8,f162f32,f32f16f16,bf162f32,f322f32,h322f32,e4m3e4m3"}});
  }

  std::map<std::string, Section> sections_;
  uint32_t cores_ = 0;
};

struct OptionalInfos {
  std::string GetSocVersion() const {
    std::string name;
    PlatFormInfos::emulated().GetPlatformRes("version", "SoC_version", name);
    return name;
  }
};

}  // namespace fe
