#include "emu/units/dma/to_nz.h"

#include <algorithm>
#include <cstring>

#include "emu/compute/simd.h"
#include "emu/units/dma/footprint.h"
#include "isa/types/layout.h"

namespace kiln::emu {
namespace {

// In bytes. 4-bit data moves as pairs.
struct Geometry {
  uint64_t element;
  uint64_t cols;
  uint64_t block;  // one row of a fractal
  uint64_t blocks;
  uint64_t row_step;
  uint64_t column_step;
};

Geometry geometry_of(const ToNz& request) {
  const uint64_t element = bytes_of(request.type);
  const uint64_t cols = bytes_of(request.type, request.cols) / element;
  const uint64_t block = request.four_channels ? 4 * element : kBlockBytes;
  return {element,
          cols,
          block,
          ceil_div(cols * element, block),
          request.four_channels ? block : request.row_blocks * kBlockBytes,
          request.column_blocks * kBlockBytes};
}

// Columns from `first` on, an element at a time.
void move_elements(const ToNz& request, const Geometry& shape, std::byte* dst, const std::byte* src,
                   uint64_t first) {
  const bool by_rows = request.src_layout == Layout::nd;
  const uint64_t src_row_step = by_rows ? request.src_step : shape.element;
  const uint64_t src_col_step = by_rows ? shape.element : request.src_step;
  const uint64_t c0 = shape.block / shape.element;
  for (uint64_t col = first; col < shape.cols; col += c0) {
    const uint64_t count = std::min(c0, shape.cols - col);
    for (uint64_t row = 0; row < request.rows; ++row) {
      std::byte* block = dst + col / c0 * shape.column_step + row * shape.row_step;
      const std::byte* from = src + row * src_row_step + col * src_col_step;
      std::memset(block, 0, shape.block);
      if (by_rows) {
        std::memcpy(block, from, count * shape.element);
        continue;
      }
      for (uint64_t i = 0; i < count; ++i) {
        std::memcpy(block + i * shape.element, from + i * src_col_step, shape.element);
      }
    }
  }
}

void move_matrix(const ToNz& request, const Geometry& shape, std::byte* dst, const std::byte* src) {
  uint64_t whole_blocks = 0;
  if (request.four_channels) {
    std::memset(dst, 0, round_up(request.rows * shape.block, kBlockBytes));
  } else if (request.src_layout == Layout::nd) {
    whole_blocks = shape.cols * shape.element / kBlockBytes;
    simd::copy_blocks(dst, src, {request.rows, shape.row_step, request.src_step},
                      {whole_blocks, shape.column_step, kBlockBytes});
  }
  move_elements(request, shape, dst, src, whole_blocks * kBlockBytes / shape.element);
}

}  // namespace

Payload to_nz(const ToNz& request) {
  const Geometry shape = geometry_of(request);
  const Loops writes = {Loop{request.rows, shape.row_step}, Loop{shape.blocks, shape.column_step},
                        request.matrices};
  const uint64_t bytes = total_bytes(shape.block, writes);
  Payload payload{.work = TransferWork{.from = request.src.space,
                                       .to = request.dst.space,
                                       .kind = TransferWork::Kind::reformat,
                                       .bytes = bytes}};
  if (bytes == 0) return payload;
  require_aligned(request.dst, {&request.matrices, 1}, &Loop::dst_step);
  require_aligned(request.src);

  const bool by_rows = request.src_layout == Layout::nd;
  const Loops reads = {Loop{by_rows ? request.rows : shape.cols, 0, request.src_step},
                       request.matrices};
  add_accesses(payload, request.src.run((by_rows ? shape.cols : request.rows) * shape.element),
               reads, Access::Mode::read, {request.type});
  if (request.four_channels) {
    add_accesses(payload, request.dst.run(round_up(request.rows * shape.block, kBlockBytes)),
                 {&request.matrices, 1}, Access::Mode::write, {request.type});
  } else {
    // With gaps between rows, the fractals are whatever the caller makes of several such copies.
    const Format format =
        request.row_blocks == 1
            ? fractal_format(request.type, shape.blocks > 1 ? shape.column_step : 0)
            : Format{request.type};
    add_accesses(payload, request.dst.run(kBlockBytes), writes, Access::Mode::write, format);
  }
  payload.action = [request, shape](const Memories& memories) {
    for_each_burst(
        request.dst.in(memories), request.src.in(memories), {request.matrices},
        [&](std::byte* dst, const std::byte* src) { move_matrix(request, shape, dst, src); });
  };
  return payload;
}

}  // namespace kiln::emu
