#include "emu/model/region.h"

#include <algorithm>
#include <stdexcept>

namespace kiln::emu {
namespace {

// Whether the part of `region` that starts at `start` and spans `depth` strides meets the range.
bool touches_from(const Region& region, size_t depth, uint64_t start, uint64_t begin,
                  uint64_t end) {
  if (start >= end) return false;
  if (depth == 0) return start + region.run > begin;
  const Region::Stride& stride = region.strides[depth - 1];
  if (stride.count == 1 || stride.step == 0) {
    return touches_from(region, depth - 1, start, begin, end);
  }
  uint64_t inner_span = region.run;
  for (size_t i = 0; i + 1 < depth; ++i) {
    inner_span += (region.strides[i].count - 1) * region.strides[i].step;
  }
  uint64_t i = start + inner_span > begin ? 0 : (begin - start - inner_span) / stride.step + 1;
  for (; i < stride.count && start + i * stride.step < end; ++i) {
    if (touches_from(region, depth - 1, start + i * stride.step, begin, end)) return true;
  }
  return false;
}

}  // namespace

Region Region::repeated(uint64_t count, uint64_t step) const {
  Region result = *this;
  if (count == 0) result.run = 0;
  if (result.empty() || count == 1 || step == 0) return result;
  if (step <= run) {
    result.run += (count - 1) * step;
    if (strides == decltype(strides){}) return result;
    // The longer run may now reach its neighbours along the old strides.
    result.strides = {};
    for (const Stride& stride : strides) result = result.repeated(stride.count, stride.step);
    return result;
  }
  for (Stride& stride : result.strides) {
    if (stride.count == 1) {
      stride = {count, step};
      return result;
    }
    if (stride.count * stride.step == step) {
      stride.count *= count;
      return result;
    }
  }
  throw std::logic_error("a region has at most three strides");
}

uint64_t Region::strided_end() const {
  uint64_t end = 0;
  bool wrapped = __builtin_add_overflow(base, run, &end);
  for (const Stride& stride : strides) {
    uint64_t span = 0;
    wrapped |= __builtin_mul_overflow(stride.count - 1, stride.step, &span);
    wrapped |= __builtin_add_overflow(end, span, &end);
  }
  return wrapped ? UINT64_MAX : end;
}

bool touches(const Region& region, uint64_t begin, uint64_t end) {
  if (region.empty() || begin >= end) return false;
  if (region.runs() == 1) return region.base < end && region.base + region.run > begin;
  return touches_from(region, region.strides.size(), region.base, begin, end);
}

bool overlap(const Region& a, const Region& b) {
  if (a.space != b.space || a.owner != b.owner || a.end() <= b.base || b.end() <= a.base) {
    return false;
  }
  const Region& fewer = a.runs() <= b.runs() ? a : b;
  const Region& more = &fewer == &a ? b : a;
  bool found = false;
  fewer.for_each_run(
      [&](uint64_t start) { found = found || touches(more, start, start + fewer.run); });
  return found;
}

}  // namespace kiln::emu
