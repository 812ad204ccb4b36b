#include "emu/model/region.h"

#include <doctest/doctest.h>

#include <bitset>

#include "emu/memory/range_set.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu {
namespace {

using Bytes = std::bitset<1024>;

TEST_CASE("regions hold exactly the bytes of their strides, and overlap as those do") {
  uint64_t state = 1;
  const auto pick = [&](uint64_t count) { return (state = scramble(state)) % count; };
  const auto make = [&](Bytes& bytes) {
    Region region{Space::ub, pick(200), pick(12)};
    for (uint64_t i = 0; i < region.run; ++i) bytes.set(region.base + i);
    for (uint64_t depth = pick(4); depth > 0; --depth) {
      const uint64_t count = 1 + pick(4), step = pick(60);
      region = region.repeated(count, step);
      const Bytes once = bytes;
      for (uint64_t i = 1; i < count; ++i) bytes |= once << (i * step);
    }
    Bytes visited;
    region.for_each_run([&](uint64_t start) {
      for (uint64_t i = 0; i < region.run; ++i) visited.set(start + i);
    });
    REQUIRE((visited == bytes));
    return region;
  };
  for (int round = 0; round < 3000; ++round) {
    Bytes left, right;
    const Region a = make(left), b = make(right);
    REQUIRE(overlap(a, b) == (left & right).any());
  }
}

TEST_CASE("a range set agrees with a bit set") {
  RangeSet ranges;
  Bytes bits;
  for (uint64_t round = 0; round < 3000; ++round) {
    const uint64_t begin = scramble(round) % 200, end = begin + 1 + scramble(~round) % 20;
    const Bytes range = Bytes(low_mask(static_cast<unsigned>(end - begin))) << begin;
    REQUIRE(ranges.touches(begin, end) == (bits & range).any());
    if (round % 3 == 0) {
      ranges.add(begin, end);
      bits |= range;
    } else {
      ranges.remove(begin, end);
      bits &= ~range;
    }
  }
}

}  // namespace
}  // namespace kiln::emu
