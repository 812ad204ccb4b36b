#include "emu/units/vector/lanes.h"

#include <fmt/core.h>

#include <bit>

#include "emu/issue/issue.h"
#include "isa/support/arithmetic.h"
#include "isa/table/special_registers.h"

namespace kiln::emu::vector {
namespace {

// Far more than UB holds. It bounds the work of an instruction whose strides are 0.
constexpr uint64_t kMaxCount = uint64_t{1} << 20;

}  // namespace

LaneSet LaneSet::first(uint64_t count) {
  LaneSet set;
  for (unsigned i = 0; i < set.words.size() && count > 64 * i; ++i) {
    set.words[i] = low_mask(static_cast<unsigned>(std::min<uint64_t>(64, count - 64 * i)));
  }
  return set;
}

unsigned LaneSet::next(unsigned lane, bool active) const {
  for (; lane < kRepeatBytes; lane = (lane / 64 + 1) * 64) {
    const uint64_t rest = (active ? words[lane / 64] : ~words[lane / 64]) >> lane % 64;
    if (rest != 0) return lane + static_cast<unsigned>(std::countr_zero(rest));
  }
  return kRepeatBytes;
}

unsigned LaneSet::end() const {
  for (unsigned i = 4; i > 0; --i) {
    if (words[i - 1] != 0) return 64 * i - static_cast<unsigned>(std::countl_zero(words[i - 1]));
  }
  return 0;
}

LaneSet LaneSet::grouped(unsigned size) const {
  LaneSet groups;
  for_each_run([&](unsigned lane, unsigned stop) {
    const LaneSet below = first(lane / size);
    const LaneSet through = first(ceil_div(stop, size));
    for (size_t i = 0; i < words.size(); ++i) groups.words[i] |= through.words[i] & ~below.words[i];
  });
  return groups;
}

Lanes Lanes::all(unsigned width, uint64_t repeats) {
  return {width, repeats, LaneSet::first(width), LaneSet::first(width)};
}

Lanes Lanes::count(unsigned width, uint64_t elements) {
  if (elements > kMaxCount) {
    throw Fault(FindingKind::bounds,
                fmt::format("the vector mask counts {} elements, more than UB holds", elements),
                "in counter mode, set the mask to the number of elements; for a mask of bits, "
                "return to normal mode first");
  }
  Lanes lanes = all(width, ceil_div(elements, width));
  if (elements % width != 0) lanes.last = LaneSet::first(elements % width);
  lanes.counted = true;
  return lanes;
}

Lanes Lanes::masked(Issue& issue, Type widest, uint64_t repeats) {
  using isa::SpecialRegister;
  const unsigned width = kRepeatBytes / static_cast<unsigned>(bytes_of(widest));
  const uint64_t low = issue.special(SpecialRegister::mask_low);
  if (issue.special(SpecialRegister::mask_mode) == index_of(isa::MaskMode::counter)) {
    return count(width, low);
  }
  const uint64_t high = issue.special(SpecialRegister::mask_high);
  LaneSet set = LaneSet::first(width);
  for (size_t i = 0; i < set.words.size(); ++i) set.words[i] &= i % 2 == 0 ? low : high;
  return {width, set.end() == 0 ? 0 : repeats, set, set};
}

bool Lanes::unbroken() const {
  return last == LaneSet::first(last.end()) && (repeats <= 1 || usual == LaneSet::first(width));
}

Lanes Lanes::grouped(unsigned size) const {
  return {width / size, repeats, usual.grouped(size), last.grouped(size), counted};
}

Stream Stream::strided(uint64_t base, Type type, const Lanes& lanes, uint64_t block_stride,
                       uint64_t repeat_stride) {
  const auto lane_bytes = static_cast<unsigned>(bytes_of(type));
  return {.base = base,
          .type = type,
          .lanes = bits_of(type) == 4 ? lanes.grouped(2) : lanes,
          .lane_bytes = lane_bytes,
          .block_lanes = static_cast<unsigned>(kBlockBytes) / lane_bytes,
          .block_step = block_stride * kBlockBytes,
          .repeat_step = repeat_stride * kBlockBytes};
}

Stream Stream::packed(uint64_t base, Type type, const Lanes& lanes) {
  return packed(base, type, lanes, bytes_of(type, lanes.width));
}

Stream Stream::packed(uint64_t base, Type type, const Lanes& lanes, uint64_t repeat_step) {
  Stream stream = strided(base, type, lanes, 1, 0);
  stream.repeat_step = repeat_step;
  return stream;
}

Stream Stream::fixed(Space space, uint64_t base, Type type, unsigned count) {
  Stream stream = packed(base, type, Lanes::all(count, 1), 0);
  stream.space = space;
  return stream;
}

bool Stream::contiguous() const {
  return dense_repeats() && (lanes.repeats <= 1 || repeat_step == repeat_bytes()) &&
         lanes.unbroken();
}

bool Stream::same_places(const Stream& other) const {
  return base == other.base && lane_bytes == other.lane_bytes && block_step == other.block_step &&
         lanes.width == other.lanes.width &&
         (lanes.repeats <= 1 || repeat_step == other.repeat_step);
}

uint64_t Stream::limit() const {
  const auto end_of = [&](uint64_t repeat) {
    const unsigned top = lanes.of(repeat).end() - 1;
    const unsigned lane = block_step == 0 ? std::min(top, block_lanes - 1) : top;
    return address(repeat, lane) + lane_bytes;
  };
  if (lanes.repeats == 0) return base;
  const uint64_t last = lanes.repeats - 1;
  return last == 0 ? end_of(0) : std::max(end_of(last), end_of(last - 1));
}

void Stream::add_accesses(Accesses& accesses, Access::Mode mode) const {
  const auto add = [&](const Region& region) { accesses.push_back({region, mode, {type}}); };
  if (lanes.repeats == 0 || contiguous()) return add({space, base, lanes.end() * lane_bytes});
  const auto add_repeats = [&](uint64_t first, uint64_t count) {
    lanes.of(first).for_each_run([&](unsigned lane, unsigned end) {
      while (lane < end) {
        const bool whole = !dense_repeats() && lane % block_lanes == 0 && end - lane >= block_lanes;
        const unsigned blocks = whole ? (end - lane) / block_lanes : 1;
        const unsigned run =
            dense_repeats() ? end - lane : std::min(end - lane, block_lanes - lane % block_lanes);
        add(Region{space, address(first, lane), uint64_t{run} * lane_bytes}
                .repeated(blocks, block_step)
                .repeated(count, repeat_step));
        lane += run * blocks;
      }
    });
  };
  const uint64_t alike = lanes.last == lanes.usual ? lanes.repeats : lanes.repeats - 1;
  if (alike > 0) add_repeats(0, alike);
  if (alike < lanes.repeats) add_repeats(alike, 1);
}

VectorWork::Walk Stream::walk() const {
  if (space != Space::ub) return {};
  const uint64_t blocks = ceil_div(lanes.of(0).end(), block_lanes);
  return {static_cast<uint32_t>(base), static_cast<uint16_t>(block_step / kBlockBytes),
          static_cast<uint16_t>(repeat_step / kBlockBytes),
          static_cast<uint8_t>(std::min<uint64_t>(blocks, kRepeatBlocks))};
}

Type bits_type(Type type) {
  const uint64_t bytes = bytes_of(type);
  return bytes == 1 ? Type::u8 : bytes == 2 ? Type::u16 : bytes == 4 ? Type::u32 : Type::u64;
}

}  // namespace kiln::emu::vector
