#include <doctest/doctest.h>

#include <set>

#include "emu/units/vector/overlap.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu::vector {
namespace {

TEST_CASE("a stream's accesses cover exactly its active lanes") {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const auto random = [&](uint64_t which) { return scramble(seed * 16 + which); };
    const Type type = seed % 2 == 0 ? Type::f16 : Type::f32;
    const uint64_t size = bytes_of(type);
    const auto width = static_cast<unsigned>(256 / size);
    const uint64_t block_stride = random(0) % 4;
    const uint64_t repeat_stride = random(1) % 20;
    const uint64_t count = 1 + random(2) % 300;
    const LaneSet mask{
        {random(3) | 1 | (seed % 8 < 4 ? 0xffffffff00U : 0), width > 64 ? random(4) : 0}};
    const bool counted = seed % 4 < 2;
    const Lanes lanes = counted ? Lanes::count(width, count) : Lanes{width, 3, mask, mask};
    std::set<uint64_t> wanted;
    for (uint64_t i = 0; i < (counted ? count : 3 * width); ++i) {
      if (!counted && !mask.has(static_cast<unsigned>(i % width))) continue;
      const uint64_t at = i % width * size;
      for (uint64_t b = 0; b < size; ++b) {
        wanted.insert(64 + 32 * (i / width * repeat_stride + at / 32 * block_stride) + at % 32 + b);
      }
    }
    const Stream stream = Stream::strided(64, type, lanes, block_stride, repeat_stride);
    Accesses accesses;
    stream.add_accesses(accesses, Access::Mode::read);
    std::set<uint64_t> covered;
    for (const Access& access : accesses) {
      access.region.for_each_run([&](uint64_t start) {
        for (uint64_t b = 0; b < access.region.run; ++b) covered.insert(start + b);
      });
    }
    INFO("seed ", seed);
    CHECK(covered == wanted);
    CHECK(stream.limit() > *wanted.rbegin());
  }
}

TEST_CASE("overlap is judged by active bytes and by the order of repeats") {
  const auto stream = [](uint64_t base, uint64_t repeat_stride, uint64_t active = 64,
                         uint64_t repeats = 4) {
    return Stream::strided(base, Type::f32,
                           {64, repeats, LaneSet::first(active), LaneSet::first(active)}, 1,
                           repeat_stride);
  };
  CHECK(overlap_of(stream(0, 8), stream(1024, 8)) == Overlap::none);
  CHECK(overlap_of(stream(0, 8), stream(0, 8)) == Overlap::in_place);
  CHECK(overlap_of(stream(0, 2, 16), stream(0, 2, 16)) == Overlap::in_place);
  CHECK(overlap_of(stream(0, 2, 17), stream(0, 2, 17)) == Overlap::dependent);
  CHECK(overlap_of(stream(0, 8), stream(0, 16)) == Overlap::behind);
  CHECK(overlap_of(stream(0, 8, 32), stream(128, 8, 32)) == Overlap::behind);
  CHECK(overlap_of(stream(0, 8, 64, 1), stream(32, 8, 64, 1)) == Overlap::same_repeat);
  CHECK(overlap_of(stream(256, 8), stream(0, 8)) == Overlap::dependent);
}

}  // namespace
}  // namespace kiln::emu::vector
