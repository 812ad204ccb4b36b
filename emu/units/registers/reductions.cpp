#include "emu/units/registers/reductions.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "emu/units/registers/kernels.h"
#include "isa/numbers/convert.h"

namespace kiln::emu::registers {
namespace {

using vector::Reduction;

constexpr unsigned kFloats = kRegisterBytes / sizeof(float);
constexpr uint32_t kComputedNan = 0x7fffffff;

// A tree, neighbours first.
void sum_floats(Register& result, const Register& source, unsigned groups) {
  auto values = std::bit_cast<std::array<float, kFloats>>(source);
  for (unsigned count = kFloats / 2; count >= groups; count /= 2) {
    for (unsigned i = 0; i < count; ++i) values[i] = values[2 * i] + values[2 * i + 1];
  }
  for (unsigned i = 0; i < groups; ++i) {
    const uint32_t bits = std::isnan(values[i]) ? kComputedNan : std::bit_cast<uint32_t>(values[i]);
    std::memcpy(&result[i * sizeof bits], &bits, sizeof bits);
  }
}

// Maps a float's bits to an integer that is larger if it wins: NaN first, and +0 above -0.
int32_t rank_of(int32_t bits, Reduction reduction) {
  const int32_t ordered = bits < 0 ? bits ^ INT32_MAX : bits;
  const bool is_nan = (bits & INT32_MAX) > 0x7f800000;
  return is_nan ? INT32_MAX : reduction == Reduction::max ? ordered : ~ordered;
}

// Over a whole register, lane 1 gets the first lane that holds the same value.
void extreme_floats(Register& result, const Register& source, unsigned groups,
                    Reduction reduction) {
  auto ranks = std::bit_cast<std::array<int32_t, kFloats>>(source);
  for (int32_t& rank : ranks) rank = rank_of(rank, reduction);
  std::array<int32_t, kFloats> lanes{};
  const unsigned size = kFloats / groups;
  for (unsigned group = 0; group < groups; ++group) {
    int32_t best = INT32_MIN;
    for (unsigned i = 0; i < size; ++i) best = std::max(best, ranks[group * size + i]);
    const int32_t ordered = reduction == Reduction::max ? best : ~best;
    lanes[group] = best == INT32_MAX ? best : ordered < 0 ? ordered ^ INT32_MAX : ordered;
    if (groups > 1) continue;
    // The two zeros rank 0 and -1, and are one value.
    const int32_t least = best == 0 ? -1 : best;
    const auto first = std::ranges::find_if(ranks, [&](int32_t rank) { return rank >= least; });
    lanes[1] = static_cast<int32_t>(first - ranks.begin());
  }
  result = std::bit_cast<Register>(lanes);
}

}  // namespace

void reduce(const MicroOp& op, Register& result, Register source, const Register* mask) {
  const auto reduction = static_cast<Reduction>(op.variant);
  const unsigned count = kRegisterBytes / op.lane;
  if (mask != nullptr) {
    Register identity;
    vector::fill(op.type, identity.data(), vector::identity_of(reduction, op.type), count);
    moving_kernel(Shape::blend, op.lane)(source.data(), source.data(), identity.data(),
                                         mask->data());
  }
  const auto groups = static_cast<unsigned>(count / op.scalar);
  if (op.type == Type::f32) {
    return reduction == Reduction::sum ? sum_floats(result, source, groups)
                                       : extreme_floats(result, source, groups, reduction);
  }
  if (reduction == Reduction::sum && is_integer(op.type) && op.lane == 2) {
    std::array<std::byte, 2 * kRegisterBytes> wide{};
    convert_array(Type::i32, wide.data(), op.type, source.data(), count);
    vector::reduce_groups(reduction, Type::i32, result.data(), wide.data(), groups, op.scalar);
    return;
  }
  vector::reduce_groups(reduction, op.type, result.data(), source.data(), groups, op.scalar,
                        op.mode);
  if (groups == 1 && reduction != Reduction::sum) {
    store_element(op.type, result.data(), 1,
                  vector::index_of_extreme(reduction, op.type, source.data(), count));
  }
}

}  // namespace kiln::emu::registers
