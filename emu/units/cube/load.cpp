#include "emu/units/cube/load.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "emu/compute/simd.h"
#include "emu/model/finding.h"
#include "emu/units/dma/footprint.h"

namespace kiln::emu {
namespace {

constexpr uint64_t kMaxParts = 4;

// The fractals of a square: `down` stacked, or `across` side by side.
struct Square {
  uint64_t down;
  uint64_t across;

  explicit Square(Type type)
      : down(std::max<uint64_t>(c0_of(type) / kFractalRows, 1)),
        across(std::max<uint64_t>(kFractalRows / c0_of(type), 1)) {}

  [[nodiscard]] uint64_t parts() const { return down * across; }
};

// With its fractals end to end, as Square orders them.
template <class Element>
void transpose_elements(std::byte* dst, const std::byte* src) {
  constexpr uint64_t kC0 = kBlockBytes / sizeof(Element);
  constexpr uint64_t kSide = std::max(kC0, kFractalRows);
  const auto at = [](uint64_t r, uint64_t c) {
    return ((c / kC0 * kSide + r) * kC0 + c % kC0) * sizeof(Element);
  };
  for (uint64_t r = 0; r < kSide; ++r) {
    for (uint64_t c = 0; c < kSide; ++c)
      std::memcpy(dst + at(r, c), src + at(c, r), sizeof(Element));
  }
}

// A part that is null reads as zeros, or is not written.
void transpose_square(Type type, std::byte* const* dst, const std::byte* const* src) {
  if (bits_of(type) == 16 && src[0] != nullptr) return simd::transpose_fractal(dst[0], src[0]);
  const uint64_t parts = Square(type).parts();
  std::byte in[kMaxParts * kFractalBytes] = {};
  std::byte out[kMaxParts * kFractalBytes] = {};
  for (uint64_t i = 0; i < parts; ++i) {
    if (src[i] != nullptr) std::memcpy(in + i * kFractalBytes, src[i], kFractalBytes);
  }
  if (bits_of(type) == 32) transpose_elements<uint32_t>(out, in);
  if (bits_of(type) == 8) transpose_elements<uint8_t>(out, in);
  if (bits_of(type) == 4) {
    constexpr uint64_t kSide = c0_of(Type::i4);
    for (uint64_t i = 0; i < kSide * kSide; ++i) {
      store_element(type, out, i, load_element(type, in, i % kSide * kSide + i / kSide));
    }
  }
  for (uint64_t i = 0; i < parts; ++i) {
    if (dst[i] != nullptr) std::memcpy(dst[i], out + i * kFractalBytes, kFractalBytes);
  }
}

void require_transposable(Type type) {
  if (bits_of(type) <= 32) return;
  throw Fault(FindingKind::unsupported,
              fmt::format("fractals of {} cannot be transposed", name_of(type)),
              "use elements of 4, 8, 16 or 32 bits");
}

template <class Byte>
Byte* fractal_at(const FractalGrid& grid, Byte* start, uint64_t row, uint64_t col) {
  if (row >= grid.rows || col >= grid.cols) return nullptr;
  return start + static_cast<int64_t>(row * grid.row_step + col * grid.col_step);
}

Loops loops_of(const FractalGrid& grid) {
  const Loop rows{grid.rows, grid.row_step, grid.row_step};
  const Loop cols{grid.cols, grid.col_step, grid.col_step};
  return grid.row_step <= grid.col_step ? Loops{rows, cols} : Loops{cols, rows};
}

Format format_of(const FractalGrid& grid, Type type) {
  // The older form of LoadData takes any run of fractals as one row.
  const bool is_run = grid.rows == 1 && grid.col_step == kFractalBytes;
  return fractal_format(type, grid.cols > 1 && !is_run ? grid.col_step : 0);
}

}  // namespace

Payload load_fractals(const FractalLoad& request) {
  if (request.transpose) require_transposable(request.type);
  const uint64_t parts = request.transpose ? Square(request.type).parts() : 1;
  const Loop walk[] = {{parts, request.dst_part_step, request.src_part_step},
                       request.loops[0],
                       request.loops[1],
                       request.loops[2]};
  const uint64_t bytes = total_bytes(kFractalBytes, walk);
  Payload payload{.work = TransferWork{.from = request.src.space,
                                       .to = request.dst.space,
                                       .kind = parts > 1 ? TransferWork::Kind::transposed
                                                         : TransferWork::Kind::plain,
                                       .bytes = bytes}};
  if (bytes == 0) return payload;
  require_aligned(request.dst, walk, &Loop::dst_step);
  require_aligned(request.src, walk, &Loop::src_step);

  // Only a square of two columns says anything about the pitch.
  const bool wide = request.transpose && Square(request.type).across > 1;
  const auto format = [&](const Format& given, uint64_t part_step) {
    return fractal_format(request.type, wide ? part_step : given.pitch);
  };
  add_accesses(payload, request.src.run(kFractalBytes), walk, Access::Mode::read,
               format(request.src_format, request.src_part_step));
  add_accesses(payload, request.dst.run(kFractalBytes), walk, Access::Mode::write,
               format(request.dst_format, request.dst_part_step));
  payload.action = [request, parts](const Memories& memories) {
    const auto move_unit = [&](std::byte* dst, const std::byte* src) {
      if (!request.transpose) return void(std::memmove(dst, src, kFractalBytes));
      std::byte* to[kMaxParts] = {};
      const std::byte* from[kMaxParts] = {};
      for (uint64_t i = 0; i < parts; ++i) {
        to[i] = dst + i * request.dst_part_step;
        from[i] = src + i * request.src_part_step;
      }
      transpose_square(request.type, to, from);
    };
    for_each_burst(request.dst.in(memories), request.src.in(memories), request.loops, move_unit);
  };
  return payload;
}

void move_grid(const GridLoad& request, std::byte* dst, const std::byte* src) {
  const Square square(request.transpose ? request.type : Type::f16);
  const uint64_t parts = square.parts();
  const uint64_t stacked = square.down > 1 ? 1 : 0;
  for (uint64_t j = 0; j * square.across < request.dst.cols; ++j) {
    for (uint64_t i = 0; i * square.down < request.dst.rows; ++i) {
      if (!request.transpose) {
        std::memmove(fractal_at(request.dst, dst, i, j), fractal_at(request.src, src, i, j),
                     kFractalBytes);
        continue;
      }
      std::byte* to[kMaxParts] = {};
      const std::byte* from[kMaxParts] = {};
      for (uint64_t part = 0; part < parts; ++part) {
        const uint64_t down = part * stacked;
        const uint64_t across = part - down;
        to[part] = fractal_at(request.dst, dst, i * square.down + down, j * square.across + across);
        from[part] =
            fractal_at(request.src, src, j * square.down + down, i * square.across + across);
      }
      transpose_square(request.type, to, from);
    }
  }
}

Payload load_grid(const GridLoad& request) {
  if (request.transpose) require_transposable(request.type);
  const Loops writes = loops_of(request.dst);
  const Loops reads = loops_of(request.src);
  const uint64_t bytes =
      total_bytes(kFractalBytes, reads) == 0 ? 0 : total_bytes(kFractalBytes, writes);
  Payload payload{.work = TransferWork{.from = request.src.place.space,
                                       .to = request.dst.place.space,
                                       .bytes = bytes}};
  if (bytes == 0) return payload;
  require_aligned(request.dst.place, writes, &Loop::dst_step);
  require_aligned(request.src.place, reads, &Loop::src_step);
  add_accesses(payload, request.src.place.run(kFractalBytes), reads, Access::Mode::read,
               format_of(request.src, request.type));
  add_accesses(payload, request.dst.place.run(kFractalBytes), writes, Access::Mode::write,
               format_of(request.dst, request.type));
  payload.action = [request](const Memories& memories) {
    move_grid(request, request.dst.place.in(memories), request.src.place.in(memories));
  };
  return payload;
}

FractalGrid FractalMatrix::window(uint64_t row, uint64_t col, uint64_t rows, uint64_t cols) const {
  if (mirrored()) {
    const Layout stored = shape.layout == Layout::zn ? Layout::nz : Layout::zz;
    const FractalMatrix transpose{place, {stored, shape.cols, shape.rows, shape.c0}};
    return transpose.window(col, row, cols, rows);
  }
  if (row % kFractalRows != 0 || col % shape.c0 != 0) {
    throw Fault(FindingKind::align,
                fmt::format("the window starts inside a fractal, at element {} of its 16 rows and "
                            "{} of its {} columns as stored",
                            row % kFractalRows, col % shape.c0, shape.c0),
                "start on a whole fractal");
  }
  const uint64_t all_rows = ceil_div(shape.rows, kFractalRows);
  const uint64_t all_cols = ceil_div(shape.cols, shape.c0);
  const uint64_t first_row = std::min(row / kFractalRows, all_rows);
  const uint64_t first_col = std::min(col / shape.c0, all_cols);
  FractalGrid grid{place, std::min(ceil_div(rows, kFractalRows), all_rows - first_row),
                   std::min(ceil_div(cols, shape.c0), all_cols - first_col)};
  if (shape.layout == Layout::zz) {
    grid.row_step *= all_cols;
  } else {
    grid.col_step *= all_rows;
  }
  grid.place = place.plus(first_row * grid.row_step + first_col * grid.col_step);
  return grid;
}

Payload extract(const Extract& request) {
  GridLoad load{request.dst.window(0, 0, request.rows, request.cols),
                request.src.window(request.row, request.col, request.rows, request.cols),
                request.type, request.dst.mirrored() != request.src.mirrored()};
  if (!load.transpose) {
    load.dst.rows = load.src.rows = std::min(load.dst.rows, load.src.rows);
    load.dst.cols = load.src.cols = std::min(load.dst.cols, load.src.cols);
  }
  return load_grid(load);
}

}  // namespace kiln::emu
