#include "emu/units/registers/runs.h"

#include <bit>
#include <utility>

namespace kiln::emu::registers {

void RunMerger::add(uint64_t address, uint64_t bytes) {
  if (address != end_) {
    finish();
    begin_ = address;
  }
  end_ = address + bytes;
}

void RunMerger::add_bits(uint64_t address, uint32_t bits) {
  for (uint64_t left = bits; left != 0;) {
    const auto from = static_cast<unsigned>(std::countr_zero(left));
    const auto count = static_cast<unsigned>(std::countr_one(left >> from));
    add(address + from, count);
    left = left >> (from + count) << (from + count);
  }
}

void RunMerger::finish() {
  const uint64_t begin = std::exchange(begin_, end_);
  const uint64_t bytes = end_ - begin;
  if (bytes == 0) return;
  if (accesses_.size() > first_ && accesses_.back().region.run == bytes) {
    Region& last = accesses_.back().region;
    Region::Stride& stride = last.strides[0];
    if (stride.count == 1) stride.step = begin - last.base;
    if (last.base + stride.count * stride.step == begin) {
      ++stride.count;
      return;
    }
  }
  accesses_.push_back({{space_, begin, bytes}, mode_, {.type = type_}});
}

}  // namespace kiln::emu::registers
