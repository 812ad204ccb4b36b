#include "emu/units/dma/copy.h"

#include <doctest/doctest.h>

#include <cstring>

#include "emu/units/dma/to_nz.h"
#include "isa/types/layout.h"
#include "tests/support/payload_bench.h"

namespace kiln::emu {
namespace {

using test::fault_of;
using test::PayloadBench;

TEST_CASE("a copy walks three loops") {
  PayloadBench bench;
  const auto gm = bench.copy_of(Space::gm);
  auto expected = bench.copy_of(Space::ub);
  for (uint64_t i = 0; i < 3 * 4 * 2; ++i) {
    std::memcpy(&expected[64 + i % 3 * 64 + i / 3 % 4 * 512 + i / 12 * 4096],
                &gm[5 + i % 3 * 41 + i / 3 % 4 * 1000 + i / 12 * 7], 37);
  }
  bench.run(
      copy({{Space::ub, 64}, bench.gm(5), 37, {{{3, 64, 41}, {4, 512, 1000}, {2, 4096, 7}}}}));
  CHECK(bench.copy_of(Space::ub) == expected);
}

TEST_CASE("atomic writes combine with what is in GM") {
  using isa::AtomicOp;
  for (const Type type : {Type::f32, Type::f16, Type::bf16, Type::i8, Type::i16, Type::i32}) {
    PayloadBench bench;
    for (const AtomicOp op : {AtomicOp::add, AtomicOp::max, AtomicOp::min}) {
      std::vector<double> expected;
      for (uint64_t i = 0; i < 300; ++i) {
        const double old = static_cast<double>(bench.random(101)) - 50;
        const double value = static_cast<double>(bench.random(101)) - 50;
        store_element(type, bench.at(bench.gm()), i, encode_number(type, old));
        store_element(type, bench.at({Space::ub, 0}), i, encode_number(type, value));
        expected.push_back(op == AtomicOp::add   ? old + value
                           : op == AtomicOp::max ? std::max(old, value)
                                                 : std::min(old, value));
      }
      const Payload payload = copy({.dst = bench.gm(),
                                    .src = {Space::ub, 0},
                                    .bytes = bytes_of(type, 300),
                                    .atomic = {op, type}});
      CHECK(payload.accesses.back().mode == Access::Mode::atomic);
      bench.run(payload);
      std::vector<double> found;
      for (uint64_t i = 0; i < 300; ++i) {
        found.push_back(decode_number(type, load_element(type, bench.at(bench.gm()), i)));
      }
      CHECK(found == expected);
    }
  }
}

TEST_CASE("a padded copy fills whole blocks") {
  for (const Filler filler : {Filler::value, Filler::first_element, Filler::unspecified}) {
    for (const bool compact : {false, true}) {
      PayloadBench bench;
      const auto gm = bench.copy_of(Space::gm);
      auto expected = bench.copy_of(Space::ub);
      for (uint64_t group = 0; group < (compact ? 1U : 3U); ++group) {
        const uint64_t first = load_element(Type::u16, &gm[group * 100], 0);
        for (uint64_t i = 0; filler != Filler::unspecified && i < (compact ? 64U : 32U); ++i) {
          store_element(Type::u16, &expected[group * 96], i,
                        filler == Filler::value ? 0xbeef : first);
        }
      }
      for (uint64_t i = 0; i < 3; ++i) {
        std::memcpy(&expected[6 + i * (compact ? 34 : 96)], &gm[i * 100], 34);
      }
      bench.run(padded_copy({{{Space::ub, 0}, bench.gm(), 34, {{{3, 96, 100}}}, {Type::u16}},
                             6,
                             4,
                             filler,
                             0xbeef,
                             compact}));
      CHECK(bench.copy_of(Space::ub) == expected);
    }
  }
}

TEST_CASE("a strided copy of five dimensions needs several regions") {
  PayloadBench bench;
  const auto gm = bench.copy_of(Space::gm);
  auto expected = bench.copy_of(Space::ub);
  StridedCopy request{{Space::ub, 0}, bench.gm(), Type::u16};
  const uint64_t dst_strides[] = {2, 7, 31, 131, 600};
  const uint64_t src_strides[] = {900, 3, 11, 50, 170};
  for (size_t d = 0; d < 5; ++d) request.dimensions[d] = {2, dst_strides[d], src_strides[d], 0, 1};
  request.pad_with_nearest = true;
  for (uint64_t i = 0; i < 243; ++i) {
    uint64_t to = 0;
    uint64_t from = 0;
    for (uint64_t d = 0, rest = i; d < 5; ++d, rest /= 3) {
      to += rest % 3 * dst_strides[d];
      from += std::min<uint64_t>(rest % 3, 1) * src_strides[d];
    }
    std::memcpy(&expected[2 * to], &gm[2 * from], 2);
  }
  bench.run(strided_copy(request));
  CHECK(bench.copy_of(Space::ub) == expected);
}

TEST_CASE("ND and DN become NZ on every target") {
  test::for_each_simd_target([] {
    PayloadBench bench;
    for (const Type type : {Type::u8, Type::f16, Type::f32}) {
      for (const Layout layout : {Layout::nd, Layout::dn}) {
        const uint64_t rows = 1 + bench.random(40);
        const uint64_t cols = 1 + bench.random(70);
        const auto gm = bench.copy_of(Space::gm);
        auto expected = bench.copy_of(Space::l1);
        const MatrixShape shape{Layout::nz, 48, cols, c0_of(type)};
        for (uint64_t r = 0; r < rows; ++r) {
          for (uint64_t c = 0; c < round_up(cols, shape.c0); ++c) {
            const uint64_t from = layout == Layout::nd ? r * 75 + c : c * 75 + r;
            store_element(type, expected.data(), shape.offset(r, c),
                          c < cols ? load_element(type, gm.data(), from) : 0);
          }
        }
        bench.run(
            to_nz({{Space::l1, 0}, bench.gm(), type, layout, rows, cols, bytes_of(type, 75), 48}));
        CHECK(bench.copy_of(Space::l1) == expected);
      }
    }
  });
}

TEST_CASE("copies refuse what the chip would stop on") {
  const PayloadBench bench;
  CHECK(fault_of([&] { copy({{Space::ub, 8}, bench.gm(), 32}); }) ==
        "align: ub address 0x8 is not a multiple of 32 bytes");
  CHECK(fault_of([&] { copy({{Space::ub, 0}, bench.gm(), 8, {{{2, 40, 8}}}}); }) ==
        "align: ub address 0x28 is not a multiple of 32 bytes");
  CHECK(fault_of([&] { copy({{Space::ub, 0}, bench.gm(), 32, {{{1 << 20}, {1 << 20}}}}); }) ==
        "bounds: this transfer would move more than 1024 MiB, the limit for one instruction");
  CHECK(copy({{Space::ub, 8}, bench.gm(), 0}).accesses.empty());
}

}  // namespace
}  // namespace kiln::emu
