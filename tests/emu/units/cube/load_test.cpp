#include "emu/units/cube/load.h"

#include <doctest/doctest.h>

#include "tests/support/payload_bench.h"

namespace kiln::emu {
namespace {

using test::PayloadBench;

constexpr Layout kLayouts[] = {Layout::nz, Layout::zz, Layout::zn, Layout::nn};

TEST_CASE("extract keeps every element between any two layouts, on every target") {
  test::for_each_simd_target([] {
    PayloadBench bench;
    for (const Type type : {Type::i4, Type::i8, Type::f16, Type::f32}) {
      const uint64_t side = std::max<uint64_t>(c0_of(type), 16);
      for (const Layout from : kLayouts) {
        const Layout to = kLayouts[(index_of(from) + bench.random(4)) % 4];
        const Extract request{{{Space::l0a, 512}, {to, 2 * side, side + 16, c0_of(type)}},
                              {{Space::l1, 32}, {from, 3 * side, 4 * side, c0_of(type)}},
                              type,
                              side,
                              side,
                              2 * side - 3,
                              side + 5};
        bench.run(extract(request));
        uint64_t wrong = 0;
        for (uint64_t r = 0; r < request.rows; ++r) {
          for (uint64_t c = 0; c < request.cols; ++c) {
            wrong +=
                load_element(type, bench.at(request.dst.place), request.dst.shape.offset(r, c)) !=
                load_element(type, bench.at(request.src.place),
                             request.src.shape.offset(side + r, side + c));
          }
        }
        CHECK_MESSAGE(wrong == 0, name_of(type), " from ", name_of(from), " to ", name_of(to));
      }
    }
  });
}

TEST_CASE("extract starts on a fractal") {
  const FractalMatrix matrix{{Space::l1, 0}, {Layout::nz, 32, 32, 16}};
  CHECK(test::fault_of([&] {
          extract({matrix, matrix, Type::f16, 8, 0, 16, 16});
        }).starts_with("align: the window starts inside a fractal"));
}

TEST_CASE("img2col matches the definition") {
  PayloadBench bench;
  for (int round = 0; round < 24; ++round) {
    const Type type = std::array{Type::i8, Type::f16, Type::f32}[bench.random(3)];
    const uint64_t c0 = c0_of(type);
    const uint64_t planes = 1 + bench.random(2);
    const uint64_t width = round % 4 == 0 ? 4 : c0;
    Img2col request{.dst = {{Space::l0a, 0}, {kLayouts[bench.random(4)], 64, 96, c0}},
                    .src = {Space::l1, 64},
                    .type = type,
                    .map = {7 + bench.random(4), 7 + bench.random(4)},
                    .channels = width == 4 ? 4 : planes * c0,
                    .filter = {3, 3 + bench.random(2)},
                    .stride = {1 + bench.random(2), 1 + bench.random(2)},
                    .dilation = {1 + bench.random(2), 1 + bench.random(2)},
                    .pad_left = bench.random(3),
                    .pad_right = bench.random(3),
                    .pad_top = bench.random(3),
                    .pad_bottom = bench.random(3),
                    .pad_value = 0x77};
    std::vector<std::vector<uint64_t>> matrix;
    const auto [height, across] = request.map;
    for (uint64_t top = 0;
         top + 2 * request.dilation.h < height + request.pad_top + request.pad_bottom;
         top += request.stride.h) {
      for (uint64_t left = 0; left + (request.filter.w - 1) * request.dilation.w <
                              across + request.pad_left + request.pad_right;
           left += request.stride.w) {
        std::vector<uint64_t>& row = matrix.emplace_back();
        for (uint64_t i = 0; i < request.channels * 3 * request.filter.w; ++i) {
          const uint64_t tap = i / width;
          const uint64_t h =
              top + tap / request.filter.w % 3 * request.dilation.h - request.pad_top;
          const uint64_t w = left + tap % request.filter.w * request.dilation.w - request.pad_left;
          const uint64_t at =
              ((tap / request.filter.w / 3 * height + h) * across + w) * width + i % width;
          row.push_back(h < height && w < across ? load_element(type, bench.at(request.src), at)
                                                 : 0x77);
        }
      }
    }
    request.row = bench.random(matrix.size());
    request.rows = std::min<uint64_t>(matrix.size() - request.row, 64);
    request.col = c0;
    request.cols = std::min<uint64_t>(matrix[0].size() - c0, 96);
    bench.run(img2col(request));
    uint64_t wrong = 0;
    for (uint64_t r = 0; r < request.rows; ++r) {
      for (uint64_t c = 0; c < request.cols; ++c) {
        wrong += load_element(type, bench.at(request.dst.place), request.dst.shape.offset(r, c)) !=
                 matrix[request.row + r][c0 + c];
      }
    }
    CHECK_MESSAGE(wrong == 0, "round ", round);
  }
}

}  // namespace
}  // namespace kiln::emu
