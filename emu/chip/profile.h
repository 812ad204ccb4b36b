// A chip is data. Units ask the profile; none asks which generation it is on.
#pragma once

#include <array>
#include <memory>
#include <string>

#include "emu/chip/lacks.h"
#include "emu/model/ids.h"

namespace kiln::emu {

struct TimingProfile;

// Group (address / 32) % groups; bank in the group (address >> bank_shift) % banks_per_group.
struct UbBanks {
  unsigned groups = 0;
  unsigned banks_per_group = 0;
  unsigned bank_shift = 0;
  unsigned reads_per_group = 0;  // in one cycle, from different banks
  bool late_write = false;       // a write may wait one repeat for its banks
};

struct Profile {
  std::string name;
  std::string family;     // the built-in profile that this one is, or extends
  unsigned npu_arch = 0;  // __NPU_ARCH__ for C++ kernels
  unsigned ai_cores = 0;  // on each device
  double ghz = 0;
  double counter_mhz = 0;
  uint64_t gm_bytes = 0;
  std::array<uint64_t, kSpaceCount> bytes = {};  // of each on-chip buffer; 0 if it has none
  std::array<uint64_t, kSpaceCount> alignment = {};
  uint64_t ub_reserved_bytes = 0;  // at the top of UB, for the library
  Layout l0a_layout = Layout::zz;
  UbBanks ub_banks;

  uint64_t dcache_bytes = 0;
  unsigned dcache_ways = 0;
  bool dcache_coherent = false;

  std::array<unsigned, kPipeCount> queue_depth = {};
  std::array<bool, kPipeCount> ordered_pipe = {};  // its commands never overlap each other
  unsigned ordered_mad_fractals = 0;  // from this many result fractals, M needs no barrier
  unsigned reserved_event_ids = 0;    // at the top of the range
  bool cross_wait_blocks_issue = false;

  bool flushes_subnormals = false;  // in exp, ln, sqrt, rsqrt, div and reciprocal
  bool saturates_bf16 = false;      // whether CTRL[48] governs bf16 arithmetic too
  unsigned hf32_mantissa_bits = 0;

  Lacks lacks;
  std::vector<std::string> warnings;  // about the profile's file, each with its place

  std::shared_ptr<const TimingProfile> timing;

  [[nodiscard]] uint64_t size_of(Space space) const { return bytes[index_of(space)]; }
  [[nodiscard]] unsigned cores_per_device() const { return ai_cores * kCoresPerCluster; }
  [[nodiscard]] unsigned device_of(CoreId core) const { return core / cores_per_device(); }
  [[nodiscard]] double microseconds(Cycle cycles) const {
    return static_cast<double>(cycles) / (ghz * 1000);
  }

  // "aic3", "aiv7", "dev1.aiv0", "host"
  [[nodiscard]] std::string core_name(CoreId core) const;
  [[nodiscard]] bool has_pipe(CoreKind kind, Pipe pipe) const;
  [[nodiscard]] bool has(isa::Feature feature) const { return lacks.find(feature) == nullptr; }
};

using ProfilePtr = std::shared_ptr<const Profile>;

// "220x", "351x", or the path of a TOML file that extends one of them. Throws InputError.
ProfilePtr load_profile(const std::string& name_or_path);

}  // namespace kiln::emu
