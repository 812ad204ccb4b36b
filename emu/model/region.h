#pragma once

#include <array>

#include "emu/model/ids.h"

namespace kiln::emu {

// An exact set of bytes: runs of `run` bytes from `base`, repeated along up to three strides.
// Runs may overlap. A shape that needs more strides is several regions.
struct Region {
  struct Stride {
    uint64_t count = 1;
    uint64_t step = 0;  // from start to start

    bool operator==(const Stride&) const = default;
  };

  Space space = Space::gm;
  uint64_t base = 0;
  uint64_t run = 0;
  std::array<Stride, 3> strides = {};  // innermost first
  // Whose on-chip buffer. Left at kNoCore, it becomes the issuing core, or its AIC for a buffer
  // that only the AIC has. Stays kNoCore for GM, where the address tells the device.
  CoreId owner = kNoCore;

  bool operator==(const Region&) const = default;

  // `count` copies, `step` bytes apart. Merges them into longer runs where it can.
  [[nodiscard]] Region repeated(uint64_t count, uint64_t step) const;

  [[nodiscard]] bool empty() const { return run == 0; }
  [[nodiscard]] bool contiguous() const { return strides[0].count == 1; }
  [[nodiscard]] uint64_t runs() const {
    return strides[0].count * strides[1].count * strides[2].count;
  }
  [[nodiscard]] uint64_t bytes() const { return run * runs(); }
  // One past the highest byte; UINT64_MAX if that would wrap.
  [[nodiscard]] uint64_t end() const {
    return runs() == 1 && contiguous() && base + run >= base ? base + run : strided_end();
  }
  [[nodiscard]] uint64_t strided_end() const;

  // Calls visit(address) for the start of each run.
  template <class Visit>
  void for_each_run(Visit visit) const {
    if (empty()) return;
    for (uint64_t k = 0; k < strides[2].count; ++k) {
      for (uint64_t j = 0; j < strides[1].count; ++j) {
        const uint64_t start = base + k * strides[2].step + j * strides[1].step;
        for (uint64_t i = 0; i < strides[0].count; ++i) visit(start + i * strides[0].step);
      }
    }
  }
};

// Whether any byte of the region lies in [begin, end).
bool touches(const Region& region, uint64_t begin, uint64_t end);

// Whether two regions share a byte of one memory.
bool overlap(const Region& a, const Region& b);

}  // namespace kiln::emu
