#include "emu/units/registers/permutations.h"

#include <bit>
#include <optional>

namespace kiln::emu::registers {
namespace {

constexpr unsigned kWeaves = 5;
constexpr unsigned kLaneWidths = 4;  // 1, 2, 4 and 8 bytes

// The lane of a then b that lane i takes. Packing and unpacking count the narrower lanes.
std::optional<unsigned> source_lane(Weave weave, unsigned i, unsigned lanes, unsigned half) {
  switch (weave) {
    case Weave::interleave:
      return i % 2 * lanes + (half * lanes + i) / 2;
    case Weave::deinterleave:
      return 2 * i + half;
    case Weave::pack:
      return 2 * i / lanes == half ? std::optional(2 * i % lanes) : std::nullopt;
    case Weave::unpack:
      return i % 2 == 0 ? std::optional((half * lanes + i) / 2) : std::nullopt;
    default:
      return half * (lanes - 1);
  }
}

Permutation make_permutation(Weave weave, unsigned lane, unsigned half) {
  Permutation from{};
  for (unsigned byte = 0; byte < kRegisterBytes; ++byte) {
    const auto taken = source_lane(weave, byte / lane, kRegisterBytes / lane, half);
    from[byte] = taken ? static_cast<uint16_t>(*taken * lane + byte % lane) : kZeroByte;
  }
  return from;
}

std::vector<Permutation> all_permutations() {
  std::vector<Permutation> tables;
  for (unsigned weave = 0; weave < kWeaves; ++weave) {
    for (unsigned width = 0; width < kLaneWidths; ++width) {
      for (const unsigned half : {0U, 1U}) {
        tables.push_back(make_permutation(static_cast<Weave>(weave), 1U << width, half));
      }
    }
  }
  return tables;
}

}  // namespace

const Permutation& permutation_of(const MicroOp& op) {
  static const std::vector<Permutation> tables = all_permutations();
  const auto width = static_cast<unsigned>(std::countr_zero(op.lane));
  return tables[(op.variant * kLaneWidths + width) * 2 + op.scalar];
}

}  // namespace kiln::emu::registers
