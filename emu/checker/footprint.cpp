#include "emu/checker/footprint.h"

#include <algorithm>
#include <bit>

#include "isa/support/arithmetic.h"

namespace kiln::emu::checker {
namespace {

// Calls visit(begin, end) for the part of each run that lies in the window.
template <class Visit>
void clip(const Region& region, size_t depth, uint64_t start, Span window, Visit& visit) {
  if (depth == 0) {
    const uint64_t begin = std::max(start, window.begin);
    const uint64_t end = std::min(start + region.run, window.end);
    if (begin < end) visit(begin, end);
    return;
  }
  const Region::Stride& stride = region.strides[depth - 1];
  if (stride.count == 1 || stride.step == 0) return clip(region, depth - 1, start, window, visit);
  uint64_t reach = start + region.run;
  for (size_t i = 0; i + 1 < depth; ++i) {
    reach += (region.strides[i].count - 1) * region.strides[i].step;
  }
  uint64_t i = reach > window.begin ? 0 : (window.begin - reach) / stride.step + 1;
  for (; i < stride.count && start + i * stride.step < window.end; ++i) {
    clip(region, depth - 1, start + i * stride.step, window, visit);
  }
}

template <class Visit>
void for_each_part(const Region& region, Span window, Visit visit) {
  clip(region, region.runs() == 1 ? 0 : region.strides.size(), region.base, window, visit);
}

// Tiles of one matrix: rows at the same pitch.
bool same_pitch(const Region& a, const Region& b) {
  return !a.contiguous() && !b.contiguous() && a.strides[1].count == 1 && b.strides[1].count == 1 &&
         a.strides[0].step == b.strides[0].step && a.strides[0].step != 0;
}

}  // namespace

ByteMask mask_in_line(const Region& region, uint64_t line) {
  ByteMask mask = 0;
  for_each_part(region, {line, line + kLineBytes}, [&](uint64_t begin, uint64_t end) {
    mask |= low_mask(static_cast<unsigned>(end - begin)) << (begin - line);
  });
  return mask;
}

Span span_of(uint64_t line, ByteMask mask) {
  return {line + static_cast<uint64_t>(std::countr_zero(mask)),
          line + static_cast<uint64_t>(std::bit_width(mask))};
}

bool meet(const Region& a, const Region& b) {
  if (a.contiguous()) return touches(b, a.base, a.base + a.run);
  if (b.contiguous()) return touches(a, b.base, b.base + b.run);
  if (same_pitch(a, b)) {
    const Region& low = a.base <= b.base ? a : b;
    const Region& high = a.base <= b.base ? b : a;
    const uint64_t pitch = a.strides[0].step;
    const uint64_t column = (high.base - low.base) % pitch;
    if (column >= low.run && column + high.run <= pitch) return false;
  }
  return overlap(a, b);
}

bool covers(const Region& outer, const Region& inner) {
  if (inner.base < outer.base || inner.end() > outer.end()) return false;
  if (outer.contiguous() || outer == inner) return true;
  if (outer.strides[1].count != 1 || outer.strides[0].step == 0) return false;
  return (inner.contiguous() || same_pitch(outer, inner)) &&
         (inner.base - outer.base) % outer.strides[0].step + inner.run <= outer.run;
}

Span shared_span(const Region& a, const Region& b) {
  const Region& fewer = a.runs() <= b.runs() ? a : b;
  const Region& more = &fewer == &a ? b : a;
  Span span{UINT64_MAX, 0};
  fewer.for_each_run([&](uint64_t start) {
    for_each_part(more, {start, start + fewer.run}, [&](uint64_t begin, uint64_t end) {
      span = {std::min(span.begin, begin), std::max(span.end, end)};
    });
  });
  return span;
}

}  // namespace kiln::emu::checker
