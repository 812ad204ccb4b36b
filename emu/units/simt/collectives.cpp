#include "emu/units/simt/collectives.h"

#include <algorithm>

#include "emu/compute/arithmetic.h"

namespace kiln::emu::simt {
namespace {

using vector::Binary;

uint64_t combine(Binary operation, Type type, uint64_t a, uint64_t b) {
  uint64_t result = 0;
  vector::binary(operation, type, reinterpret_cast<std::byte*>(&result),
                 reinterpret_cast<const std::byte*>(&a), reinterpret_cast<const std::byte*>(&b), 1);
  return result;
}

uint64_t source_lane(WarpOp operation, const Offer& own) {
  const uint64_t first = own.lane - own.lane % own.width;
  const uint64_t distance = static_cast<uint32_t>(own.partner);
  switch (operation) {
    case WarpOp::shuffle:
      return first + distance % own.width;
    case WarpOp::up:
      return distance <= own.lane - first ? own.lane - distance : own.lane;
    default:
      const uint64_t lane = operation == WarpOp::down ? own.lane + distance : own.lane ^ distance;
      return lane < first + own.width ? lane : own.lane;
  }
}

}  // namespace

uint64_t atomic_result(Atomic operation, Type type, uint64_t old, uint64_t value,
                       uint64_t expected) {
  constexpr Binary kArithmetic[] = {Binary::add,     Binary::sub,    Binary::min,    Binary::max,
                                    Binary::bit_and, Binary::bit_or, Binary::bit_xor};
  switch (operation) {
    case Atomic::exchange:
      return value;
    case Atomic::cas:
      return old == expected ? value : old;
    case Atomic::inc:
      return old >= value ? 0 : old + 1;
    case Atomic::dec:
      return old == 0 || old > value ? value : old - 1;
    default:
      return combine(kArithmetic[index_of(operation)], type, old, value);
  }
}

uint64_t warp_result(WarpOp operation, Type type, const Offer& own, std::span<const Offer> offers) {
  if (operation <= WarpOp::butterfly) {
    const auto source = std::ranges::find(offers, source_lane(operation, own), &Offer::lane);
    return source == offers.end() ? own.value : source->value;
  }
  if (operation <= WarpOp::ballot) {
    uint64_t ballot = 0;
    bool all = true;
    for (const Offer& offer : offers) {
      ballot |= uint64_t{offer.value != 0} << offer.lane;
      all = all && offer.value != 0;
    }
    return operation == WarpOp::ballot ? ballot : operation == WarpOp::all ? all : ballot != 0;
  }
  const Binary binary = operation == WarpOp::sum   ? Binary::add
                        : operation == WarpOp::min ? Binary::min
                                                   : Binary::max;
  uint64_t total = offers[0].value;
  for (const Offer& offer : offers.subspan(1)) total = combine(binary, type, total, offer.value);
  return total;
}

}  // namespace kiln::emu::simt
