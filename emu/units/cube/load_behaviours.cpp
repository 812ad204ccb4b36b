// The loads of isa/table/cube.def.
#include <fmt/core.h>

#include "emu/issue/issue.h"
#include "emu/units/cube/load.h"
#include "emu/units/dma/copy.h"
#include "isa/table/cube.names.h"

namespace kiln::emu::behaviour {
namespace {

using isa::SpecialRegister;

// For the loads of single fractals and of squares.
FractalLoad walk_of(const Issue& issue, Space to, Space from) {
  const uint64_t src_step = issue.operand(arg::src_stride) * kFractalBytes;
  return {
      .dst = {to, issue.operand(arg::dst)},
      .src = {from, issue.operand(arg::src) + issue.operand(arg::start) * kFractalBytes},
      .type = issue.type(),
      .loops = {Loop{issue.operand(arg::count), (1 + issue.operand(arg::dst_gap)) * kFractalBytes,
                     issue.operand(arg::backwards) != 0 ? -src_step : src_step}}};
}

void load_from_l1(Issue& issue, Space to) {
  FractalLoad request = walk_of(issue, to, Space::l1);
  request.transpose = issue.operand(arg::transpose) != 0;
  if (request.transpose && bits_of(request.type) != 16) {
    throw Fault(
        FindingKind::unsupported,
        fmt::format("this load transposes only 16-bit fractals, not those of {}-bit elements",
                    bits_of(request.type)),
        "use LoadDataWithTranspose (load_cbuf_to_cb_transpose), which takes whole squares");
  }
  issue.submit(Pipe::mte1, load_fractals(request));
}

void load_from_gm(Issue& issue, Space to) {
  issue.submit(Pipe::mte2, load_fractals(walk_of(issue, to, Space::gm)));
}

void load_squares(Issue& issue, Space to) {
  FractalLoad request = walk_of(issue, to, Space::l1);
  request.transpose = true;
  request.dst_part_step = (1 + issue.operand(arg::dst_part_gap)) * kFractalBytes;
  request.src_part_step = (1 + issue.operand(arg::src_part_gap)) * kFractalBytes;
  issue.submit(Pipe::mte1, load_fractals(request));
}

uint64_t magnitude(uint64_t stride) { return static_cast<int64_t>(stride) < 0 ? -stride : stride; }

void load_rectangle(Issue& issue, Space to, Space from, bool transpose) {
  const uint64_t rows = issue.operand(arg::rows);
  const uint64_t cols = issue.operand(arg::cols);
  const uint64_t src_stride = issue.operand(arg::src_stride);
  const uint64_t first = issue.operand(arg::col) * magnitude(src_stride) + issue.operand(arg::row);
  GridLoad request{{{to, issue.operand(arg::dst)},
                    rows,
                    cols,
                    kFractalBytes,
                    issue.operand(arg::dst_stride) * kFractalBytes},
                   {{from, issue.operand(arg::src) + first * kFractalBytes},
                    rows,
                    cols,
                    kFractalBytes,
                    src_stride * kFractalBytes},
                   issue.type(),
                   transpose};
  if (transpose) {
    const uint64_t c0 = c0_of(request.type);
    if (rows * kFractalRows % c0 != 0 || cols * c0 % kFractalRows != 0) {
      throw Fault(FindingKind::align,
                  fmt::format("{} x {} fractals of {}-bit elements are not whole squares", rows,
                              cols, bits_of(request.type)),
                  "to transpose, make mStep a multiple of 4 for 4-bit elements and of 2 for 8-bit "
                  "ones, and kStep a multiple of 2 for 32-bit ones");
    }
    request.dst.rows = cols * c0 / kFractalRows;
    request.dst.cols = rows * kFractalRows / c0;
  }
  issue.submit(transfer_pipe(issue, from, to), load_grid(request));
}

void load_scales(Issue& issue, Space to) {
  const auto [dst, src, rows, cols, src_stride, dst_stride, row, col] =
      issue.operands(arg::dst, arg::src, arg::rows, arg::cols, arg::src_stride, arg::dst_stride,
                     arg::row, arg::col);
  issue.submit(Pipe::mte1,
               copy({.dst = {to, dst},
                     .src = {Space::l1, src + (row * magnitude(src_stride) + col) * kBlockBytes},
                     .bytes = cols * kBlockBytes,
                     .loops = {Loop{rows, dst_stride * kBlockBytes, src_stride * kBlockBytes}}}));
}

// `load3d_repeat` holds the stride in 15:0, the count in 23:16, the direction in 24 and the
// destination's pitch in fractals in 47:32. All zeros is one window.
void load_window(Issue& issue, Space to, bool transpose) {
  const bool second = issue.operand(arg::registers) != 0;
  // Chips with one padding and one repeat register leave the second ones at 0.
  const auto chosen = [&](SpecialRegister a, SpecialRegister b) {
    return second && issue.special(b) != 0 ? issue.special(b) : issue.special(a);
  };
  const uint64_t map =
      issue.special(second ? SpecialRegister::fmatrix_b : SpecialRegister::fmatrix);
  const uint64_t repeat = chosen(SpecialRegister::load3d_repeat, SpecialRegister::load3d_repeat_b);
  Img2col request{
      .dst = {{to, issue.operand(arg::dst)}, {}},
      .src = {Space::l1, issue.operand(arg::src)},
      .type = issue.type(),
      .map = {bit_field(map, 16, 16), bit_field(map, 0, 16)},
      .channels = issue.operand(arg::channels),
      .filter = {issue.operand(arg::filter_h), issue.operand(arg::filter_w)},
      .stride = {issue.operand(arg::stride_h), issue.operand(arg::stride_w)},
      .dilation = {issue.operand(arg::dilation_h), issue.operand(arg::dilation_w)},
      .pad_left = bit_field(map, 32, 8),
      .pad_right = bit_field(map, 40, 8),
      .pad_top = bit_field(map, 48, 8),
      .pad_bottom = bit_field(map, 56, 8),
      .pad_value = chosen(SpecialRegister::load3d_padding, SpecialRegister::load3d_padding_b),
      .row = issue.operand(arg::row),
      .col = issue.operand(arg::col),
      .rows = issue.operand(arg::rows),
      .cols = issue.operand(arg::cols),
      .repeats = repeat == 0 ? 1 : bit_field(repeat, 16, 8),
      .repeat_stride = bit_field(repeat, 0, 16),
      .repeat_along_cols = bit_field(repeat, 24, 1) != 0,
      .boundary = issue.special(SpecialRegister::l1_boundary)};

  Layout layout = to == Space::l0b ? Layout::zn : issue.chip().l0a_layout;
  if (transpose) layout = layout == Layout::zz ? Layout::nn : Layout::zn;
  const uint64_t c0 = c0_of(request.type);
  const bool wide = request.repeat_along_cols;
  request.dst.shape = {layout, round_up(request.rows, kFractalRows) * (wide ? 1 : request.repeats),
                       round_up(request.cols, c0) * (wide ? request.repeats : 1), c0};
  if (layout == Layout::nz || layout == Layout::zn) {
    request.dst_pitch = bit_field(repeat, 32, 16) * kFractalBytes;
  }
  issue.submit(Pipe::mte1, img2col(request));
}

}  // namespace

void load_cbuf_to_ca(Issue& issue) { load_from_l1(issue, Space::l0a); }
void load_cbuf_to_cb(Issue& issue) { load_from_l1(issue, Space::l0b); }
void load_gm_to_ca(Issue& issue) { load_from_gm(issue, Space::l0a); }
void load_gm_to_cb(Issue& issue) { load_from_gm(issue, Space::l0b); }
void load_gm_to_cbuf(Issue& issue) { load_from_gm(issue, Space::l1); }
void load_cbuf_to_ca_transpose(Issue& issue) { load_squares(issue, Space::l0a); }
void load_cbuf_to_cb_transpose(Issue& issue) { load_squares(issue, Space::l0b); }

void load_cbuf_to_cb_sp(Issue& issue) {
  constexpr uint64_t kIndexBytes = kFractalBytes / 4;
  const auto [dst, src, indices, count, start] =
      issue.operands(arg::dst, arg::src, arg::indices, arg::count, arg::start);
  Payload values =
      copy({{Space::l0b, dst}, {Space::l1, src + start * kFractalBytes}, count * kFractalBytes});
  if (count != 0) {
    append(values, copy({{Space::l0b_scale, dst / 4},
                         {Space::l1, indices + start * kIndexBytes},
                         count * kIndexBytes}));
  }
  issue.submit(Pipe::mte1, std::move(values));
}

void load_cbuf_to_ca_v2(Issue& issue) {
  load_rectangle(issue, Space::l0a, Space::l1, issue.operand(arg::transpose) != 0);
}
void load_cbuf_to_cb_v2(Issue& issue) {
  load_rectangle(issue, Space::l0b, Space::l1, issue.operand(arg::transpose) != 0);
}
void load_gm_to_cbuf_v2(Issue& issue) { load_rectangle(issue, Space::l1, Space::gm, false); }
void load_cbuf_to_ca_mx(Issue& issue) { load_scales(issue, Space::l0a_scale); }
void load_cbuf_to_cb_mx(Issue& issue) { load_scales(issue, Space::l0b_scale); }

void img2col_cbuf_to_ca(Issue& issue) {
  load_window(issue, Space::l0a, issue.operand(arg::transpose) != 0);
}
void img2col_cbuf_to_cb(Issue& issue) { load_window(issue, Space::l0b, false); }

void set_l1_boundary(Issue& issue) {
  constexpr uint64_t kLowest = 1024;
  const uint64_t bytes = issue.operand(arg::bytes);
  if (bytes != 0 && (bytes < kLowest || bytes % kBlockBytes != 0)) {
    throw Fault(FindingKind::illegal, fmt::format("the L1 boundary cannot be at {} bytes", bytes),
                "use 0, or a multiple of 32 from 1024 up");
  }
  issue.special(SpecialRegister::l1_boundary) = bytes;
}

}  // namespace kiln::emu::behaviour
