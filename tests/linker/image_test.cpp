#include <doctest/doctest.h>

#include <random>

#include "isa/disassembler/disassembler.h"
#include "isa/support/arithmetic.h"
#include "isa/support/error.h"
#include "linker/build.h"
#include "linker/listing.h"
#include "linker/memory_map.h"
#include "linker/source_map.h"

namespace kiln::linker {
namespace {

const std::string kSource = R"(
        .equ  TM, 17
        .tile a, l1, f16, TM x 33, buffers=2
        .tile c, l0c, f32, 20x20, valid=3x4
        .tile fixed, ub, u8, 1x100, at=96
        .tile rows, ub, f16, 3x5
n       .req  x1
        .macro say text, n=0
        print "\text %d\n", \n
        .endm
        .kernel both, mix, out:ptr, n:u64, aiv=vector_side
        mov   x2, a[1]
        ldr   x3, =0x1122334455667788
        say   "hello", n
1:      subs  n.w, n.w, #1
        b.ne  1b
vector_side:
        .irp  r, x4, x5
        ldr   \r, [x0, x1, lsl #3]
        .endr
        ret
        .ub
scratch: .space 64
        .data
count:  .word 7
        .bss
zeros:  .space 100
        .gm
shared: .float 1.5
        .space 4096
)";

ImagePtr build(const std::string& source) {
  return read_image(assemble_and_link(source, "k.s"), "k.s");
}

TEST_CASE("tiles are padded, aligned, and placed around sections and fixed tiles") {
  const ImagePtr image = build(kSource);
  REQUIRE(image->tiles.size() == 4);
  CHECK(image->tiles[0].buffer_bytes == 32 * 48 * 2);
  CHECK(image->tiles[1].buffer_bytes == 32 * 32 * 4);
  CHECK(image->tiles[1].valid_cols == 4);
  CHECK(image->tiles[3].buffer_bytes == 3 * 32);
  CHECK(image->tiles[3].address == 96 + 128);
  REQUIRE(image->ranges.size() == 2);
  CHECK(image->ranges[0].bytes == 4100);
  CHECK(image->ranges[1].name == "scratch");
}

TEST_CASE("an image tells its kernel, its code without the pool, and its lines") {
  const ImagePtr image = build(kSource);
  const isa::Kernel& kernel = image->kernels.at(0);
  CHECK(spell(kernel.signature, " ") == "out:ptr n:u64");
  CHECK(kernel.aic_entry == memory_map::kCode.base);
  CHECK(image->code.at(0).end == kernel.aiv_entry + 12);
  const SourceMap sources(image);
  CHECK(sources.frames(kernel.aic_entry + 8).at(0).line == 14);
  CHECK(sources.frames(kernel.aiv_entry).at(0).function == "vector_side");
  CHECK(std::string(reinterpret_cast<const char*>(image->segments.at(1).content.data())) ==
        "hello %d\n");
  CHECK(build("nop\n.global go\ngo: ret")->kernels.at(0).aiv_entry == memory_map::kCode.base + 4);
}

TEST_CASE("a listing assembles to the same segments, tiles and ranges") {
  const ImagePtr image = build(kSource), again = build(disassemble_image(image));
  REQUIRE(again->segments.size() == image->segments.size());
  for (size_t i = 0; i < image->segments.size(); ++i) {
    CHECK(again->segments[i].address == image->segments[i].address);
    CHECK(again->segments[i].bytes == image->segments[i].bytes);
    CHECK(again->segments[i].content == image->segments[i].content);
  }
  CHECK(again->tiles.at(3).address == image->tiles[3].address);
  CHECK(again->ranges.at(1).bytes == 64);
  CHECK(again->kernels.at(0).aiv_entry == image->kernels[0].aiv_entry);
}

TEST_CASE("mov builds any constant") {
  std::mt19937_64 random(1);
  for (int round = 0; round < 200; ++round) {
    uint64_t wanted = 0, held = 0;
    for (int half = 0; half < 4; ++half)
      wanted = wanted << 16 | (round % 3 == half ? 0xffff : random() % 3 * 0x4321);
    const ImagePtr image = build("mov x0, #" + std::to_string(wanted));
    for (const uint32_t word : words_of(*image, image->code.at(0))) {
      const uint64_t shift = bit_field(word, 21, 2) * 16, bits = bit_field(word, 5, 16) << shift;
      const uint64_t kind = bit_field(word, 29, 2);
      held = kind == 0 ? ~bits : kind == 2 ? bits : (held & ~(uint64_t{0xffff} << shift)) | bits;
    }
    CHECK(held == wanted);
  }
}

TEST_CASE("a newer format is refused by its version") {
  std::string elf = build("ret")->elf;
  elf[elf.find("kiln 1") + 5] = '2';
  CHECK_THROWS_WITH_AS(read_image(elf, "k"), doctest::Contains("format version '2'"), InputError);
}

}  // namespace
}  // namespace kiln::linker
