// Adds the bytes and operations of commands to a timeline's totals.
#pragma once

#include <bitset>
#include <unordered_map>

#include "emu/model/observer.h"
#include "tools/profile/timeline.h"

namespace kiln::profile {

class TrafficCounter {
 public:
  explicit TrafficCounter(Timeline& timeline) : timeline_(timeline) {}

  void count(const emu::Payload& payload, const emu::Cost& cost, Site& site);
  void count(const emu::ScalarAccess& access);

 private:
  static constexpr uint64_t kBlocksPerPage = 2048;

  void count(const emu::Region& region, emu::Access::Mode mode);

  Timeline& timeline_;
  std::unordered_map<uint64_t, std::bitset<kBlocksPerPage>> gm_blocks_read_;
};

}  // namespace kiln::profile
