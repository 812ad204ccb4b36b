#include "emu/units/vector/overlap.h"

#include "isa/support/arithmetic.h"

namespace kiln::emu::vector {
namespace {

// Beyond any UB. The machine faults on such an operand, so its overlap does not matter.
constexpr uint64_t kMaxSpan = uint64_t{1} << 24;

// One bit for each byte of a range.
class ByteSet {
 public:
  ByteSet(uint64_t begin, uint64_t end)
      : begin_(begin), end_(end), words_(ceil_div(end - begin, 64)) {}

  void add(const Stream& stream, uint64_t repeat) {
    each_word(stream, repeat, [](uint64_t& word, uint64_t bits) { word |= bits; });
  }
  bool meets(const Stream& stream, uint64_t repeat) {
    uint64_t common = 0;
    each_word(stream, repeat, [&](uint64_t word, uint64_t bits) { common |= word & bits; });
    return common != 0;
  }

 private:
  template <class Visit>
  void each_word(const Stream& stream, uint64_t repeat, Visit visit) {
    stream.for_each_piece(repeat, [&](unsigned, uint64_t address, uint64_t bytes) {
      const uint64_t stop = std::clamp(address + bytes, begin_, end_) - begin_;
      for (uint64_t at = std::max(address, begin_) - begin_; at < stop; at = (at / 64 + 1) * 64) {
        const auto width = static_cast<unsigned>(std::min<uint64_t>(stop - at, 64));
        visit(words_[at / 64], low_mask(width) << at % 64);
      }
    });
  }

  uint64_t begin_;
  uint64_t end_;
  std::vector<uint64_t> words_;
};

}  // namespace

Overlap overlap_of(const Stream& destination, const Stream& source, uint64_t* first_dependent) {
  const uint64_t begin = std::max(destination.base, source.base);
  const uint64_t end = std::min(destination.limit(), source.limit());
  if (destination.space != source.space || begin >= end || end - begin > kMaxSpan) {
    return Overlap::none;
  }
  const bool same = destination.same_places(source);
  if (same && destination.contiguous()) return Overlap::in_place;
  Overlap worst = same ? Overlap::in_place : Overlap::behind;
  ByteSet written(begin, end);
  for (uint64_t repeat = 0; repeat < source.lanes.repeats; ++repeat) {
    if (written.meets(source, repeat)) {
      if (first_dependent != nullptr) *first_dependent = repeat;
      return Overlap::dependent;
    }
    if (repeat < destination.lanes.repeats) written.add(destination, repeat);
    if (worst == Overlap::behind && written.meets(source, repeat)) {
      // With different repeat strides, the first repeat may still be exactly in place.
      const bool coincide = destination.address(repeat, 0) == source.address(repeat, 0) &&
                            destination.block_step == source.block_step;
      if (!coincide) worst = Overlap::same_repeat;
    }
  }
  return worst;
}

Finding overlap_warning(std::string_view mnemonic) {
  return {.kind = FindingKind::race,
          .severity = Severity::warning,
          .message = std::string(mnemonic) +
                     " writes bytes that it also reads, which the vendor's documents forbid; here "
                     "it reads them first",
          .fix = "give the destination a buffer of its own"};
}

}  // namespace kiln::emu::vector
