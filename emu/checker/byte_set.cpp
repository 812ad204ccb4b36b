#include "emu/checker/byte_set.h"

#include <algorithm>
#include <bit>

#include "isa/support/arithmetic.h"

namespace kiln::emu::checker {
namespace {

constexpr size_t kMaxWholeRanges = 16;

}  // namespace

uint64_t ByteSet::next(uint64_t begin, uint64_t end, bool member) const {
  const uint64_t flip = member ? 0 : UINT64_MAX;
  for (uint64_t at = begin; at < end; at = (at / 64 + 1) * 64) {
    if (at / 64 >= words_.size()) return member ? end : at;
    const uint64_t bits = (words_[at / 64] ^ flip) >> at % 64;
    if (bits != 0) return std::min(end, at + static_cast<uint64_t>(std::countr_zero(bits)));
  }
  return end;
}

bool ByteSet::in_whole(Span span) const {
  return std::ranges::any_of(whole_, [&](const Span& whole) {
    return whole.begin <= span.begin && span.end <= whole.end;
  });
}

bool ByteSet::has_all(const Region& region) const {
  if (in_whole({region.base, region.end()})) return true;
  bool all = true;
  region.for_each_run([&](uint64_t start) {
    all = all && next(start, start + region.run, false) == start + region.run;
  });
  return all;
}

void ByteSet::assign(Span span, bool member) {
  if (span.begin >= span.end) return;
  if (words_.size() * 64 < span.end) words_.resize(ceil_div(span.end, 64));
  const uint64_t all = member ? UINT64_MAX : 0;
  const auto merge = [&](uint64_t& word, uint64_t bits) { word ^= (word ^ all) & bits; };
  const uint64_t first = span.begin / 64, last = (span.end - 1) / 64;
  const uint64_t head = UINT64_MAX << span.begin % 64, tail = UINT64_MAX >> -span.end % 64;
  if (first == last) return merge(words_[first], head & tail);
  merge(words_[first], head);
  std::fill(&words_[first + 1], &words_[last], all);
  merge(words_[last], tail);
}

void ByteSet::add_bits(const Region& region) {
  region.for_each_run([&](uint64_t start) { assign({start, start + region.run}, true); });
}

void ByteSet::add(const Region& region) {
  Span span{region.base, region.end()};
  if (in_whole(span)) return;
  add_bits(region);
  if (region.runs() != 1 && next(span.begin, span.end, false) != span.end) return;
  std::erase_if(whole_, [&](const Span& whole) {
    if (whole.end < span.begin || span.end < whole.begin) return false;
    span = {std::min(span.begin, whole.begin), std::max(span.end, whole.end)};
    return true;
  });
  if (whole_.size() == kMaxWholeRanges) whole_.erase(whole_.begin());
  whole_.push_back(span);
}

void ByteSet::remove(Span span) {
  assign(span, false);
  std::erase_if(
      whole_, [&](const Span& whole) { return whole.begin < span.end && span.begin < whole.end; });
}

}  // namespace kiln::emu::checker
