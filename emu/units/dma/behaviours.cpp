// The rows of isa/table/dma.def.
#include <fmt/core.h>

#include "emu/issue/issue.h"
#include "emu/units/dma/copy.h"
#include "emu/units/dma/image.h"
#include "emu/units/dma/to_nz.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu::behaviour {
namespace {

using isa::SpecialRegister;

void submit_copy(Issue& issue, Copy request) {
  if (request.dst.space == Space::gm) request.atomic = atomic_mode(issue);
  issue.submit(transfer_pipe(issue, request.src.space, request.dst.space), copy(request));
}

// From the six operands that all block copies start with.
Copy bursts_of(const Issue& issue, Space to, Space from) {
  const uint64_t bytes = issue.operand(3) * kBlockBytes;
  return {{to, issue.operand(0)},
          {from, issue.operand(1)},
          bytes,
          {Loop{issue.operand(2), bytes + issue.operand(5) * kBlockBytes,
                bytes + issue.operand(4) * kBlockBytes}}};
}

void submit_padded(Issue& issue, PaddedCopy request, uint64_t left, uint64_t right) {
  const Type type = issue.type();
  request.copy.format.type = type;
  request.left = bytes_of(type, left);
  request.right = bytes_of(type, right);
  if (request.left > kBlockBytes || request.right > kBlockBytes) {
    throw Fault(FindingKind::illegal,
                fmt::format("the padding is {} bytes on the left and {} on the right, but neither "
                            "may pass 32",
                            request.left, request.right),
                "fill the rest with a vector instruction");
  }
  if (request.copy.bytes % bytes_of(type) != 0) {
    throw Fault(FindingKind::align,
                fmt::format("a burst of {} bytes is not whole {}-byte elements", request.copy.bytes,
                            bytes_of(type)),
                "give the length in bytes, not in elements");
  }
  issue.submit(Pipe::mte2, padded_copy(request));
}

// The size register holds two counts of 21 bits, or 0 for no loops. A stride register holds GM's
// stride in 40 bits, then the buffer's in 21.
Loops with_outer_loops(Issue& issue, const Loop& bursts, SpecialRegister sizes, bool into_gm) {
  Loops loops = {bursts};
  const uint64_t counts = issue.special(sizes);
  for (unsigned i = 0; counts != 0 && i < 2; ++i) {
    const uint64_t strides = issue.special(static_cast<SpecialRegister>(index_of(sizes) + 1 + i));
    const uint64_t gm = bit_field(strides, 0, 40);
    const uint64_t buffer = bit_field(strides, 40, 21);
    loops[1 + i] = {bit_field(counts, 21 * i, 21), into_gm ? gm : buffer, into_gm ? buffer : gm};
  }
  return loops;
}

void copy_in_v2(Issue& issue, Space to, SpecialRegister sizes, SpecialRegister pad_value) {
  const auto [dst, src, bursts, bytes, src_stride, dst_stride, left, right, constant] =
      issue.operands<9>();
  const Loops loops = with_outer_loops(issue, {bursts, dst_stride, src_stride}, sizes, false);
  submit_padded(issue,
                {.copy = {{to, dst}, {Space::gm, src}, bytes, loops},
                 .filler = constant + left + right != 0 ? Filler::value : Filler::first_element,
                 .value = issue.special(pad_value),
                 .compact = dst_stride == bytes},
                left, right);
}

void copy_to_nz(Issue& issue, Layout layout) {
  const auto [dst, src, rows, cols, src_stride, column_blocks, row_blocks, matrices,
              src_matrix_stride, dst_matrix_stride, four_channels] = issue.operands<11>();
  if (four_channels != 0 && cols > 4) {
    throw Fault(FindingKind::illegal, fmt::format("C0 = 4 takes at most 4 columns, not {}", cols),
                "use the usual C0");
  }
  issue.submit(Pipe::mte2, to_nz({.dst = {Space::l1, dst},
                                  .src = {Space::gm, src},
                                  .type = issue.type(),
                                  .src_layout = layout,
                                  .rows = rows,
                                  .cols = cols,
                                  .src_step = src_stride,
                                  .column_blocks = column_blocks,
                                  .row_blocks = row_blocks,
                                  .matrices = {matrices, dst_matrix_stride, src_matrix_stride},
                                  .four_channels = four_channels != 0}));
}

void fill_units(Issue& issue, Space space, uint64_t unit) {
  const uint64_t bytes = issue.operand(2) * unit;
  issue.submit(transfer_pipe(issue, space, space),
               fill({.dst = {space, issue.operand(0)},
                     .bytes = bytes,
                     .loops = {Loop{issue.operand(3), bytes + issue.operand(4) * unit}},
                     .format = {issue.type()},
                     .value = issue.number(1, issue.type())}));
}

}  // namespace

void copy_gm_to_ubuf(Issue& issue) { submit_copy(issue, bursts_of(issue, Space::ub, Space::gm)); }
void copy_ubuf_to_gm(Issue& issue) { submit_copy(issue, bursts_of(issue, Space::gm, Space::ub)); }
void copy_ubuf_to_ubuf(Issue& issue) { submit_copy(issue, bursts_of(issue, Space::ub, Space::ub)); }
void copy_gm_to_cbuf(Issue& issue) { submit_copy(issue, bursts_of(issue, Space::l1, Space::gm)); }
void copy_cbuf_to_gm(Issue& issue) { submit_copy(issue, bursts_of(issue, Space::gm, Space::l1)); }
void copy_ubuf_to_cbuf(Issue& issue) { submit_copy(issue, bursts_of(issue, Space::l1, Space::ub)); }
void copy_cbuf_to_fbuf(Issue& issue) { submit_copy(issue, bursts_of(issue, Space::fb, Space::l1)); }

void copy_cbuf_to_ubuf(Issue& issue) {
  Copy request = bursts_of(issue, Space::ub, Space::l1);
  request.dst.owner = aiv_of(issue.core(), static_cast<unsigned>(issue.operand(6)));
  submit_copy(issue, request);
}

void copy_cbuf_to_bt(Issue& issue) {
  Copy request = bursts_of(issue, Space::bt, Space::l1);
  request.format.type = issue.type();
  if (bits_of(issue.type()) == 32) return submit_copy(issue, request);
  request.loops[0].dst_step += request.bytes;
  issue.submit(Pipe::mte1, converting_copy({request.dst, request.src, Type::f32, issue.type(),
                                            request.bytes / 2, request.loops}));
}

void copy_gm_to_ubuf_align(Issue& issue) {
  const auto [dst, src, bursts, bytes, src_gap, dst_gap, left, right] = issue.operands<8>();
  const uint64_t padded = round_up(bytes + bytes_of(issue.type(), left + right), kBlockBytes);
  const Loop loop{bursts, padded + dst_gap * kBlockBytes, bytes + src_gap};
  submit_padded(issue,
                {.copy = {{Space::ub, dst}, {Space::gm, src}, bytes, {loop}},
                 .filler = left + right != 0 ? Filler::value : Filler::first_element,
                 .value = issue.special(SpecialRegister::pad_value)},
                left, right);
}

void copy_ubuf_to_gm_align(Issue& issue) {
  const auto [dst, src, bursts, bytes, src_gap, dst_gap] = issue.operands<6>();
  const Loop loop{bursts, bytes + dst_gap, round_up(bytes, kBlockBytes) + src_gap * kBlockBytes};
  submit_copy(issue, {{Space::gm, dst}, {Space::ub, src}, bytes, {loop}});
}

void copy_gm_to_ubuf_align_v2(Issue& issue) {
  copy_in_v2(issue, Space::ub, SpecialRegister::loop_in_size, SpecialRegister::pad_value);
}

void copy_gm_to_cbuf_align_v2(Issue& issue) {
  copy_in_v2(issue, Space::l1, SpecialRegister::loop_l1_size, SpecialRegister::pad_value_l1);
}

void copy_ubuf_to_gm_align_v2(Issue& issue) {
  const auto [dst, src, bursts, bytes, src_stride, dst_stride] = issue.operands<6>();
  submit_copy(issue, {.dst = {Space::gm, dst},
                      .src = {Space::ub, src},
                      .bytes = bytes,
                      .loops = with_outer_loops(issue, {bursts, dst_stride, src_stride},
                                                SpecialRegister::loop_out_size, true),
                      .packed_source = src_stride == bytes});
}

void copy_gm_to_cbuf_nd2nz(Issue& issue) { copy_to_nz(issue, Layout::nd); }
void copy_gm_to_cbuf_dn2nz(Issue& issue) { copy_to_nz(issue, Layout::dn); }

void nddma_out_to_ub(Issue& issue) {
  const auto values = issue.operands<21>();
  StridedCopy request{.dst = {Space::ub, values[0]},
                      .src = {Space::gm, values[1]},
                      .type = issue.type(),
                      .pad_with_nearest = values[19] == 0,
                      .value = values[20]};
  for (unsigned i = 0; i < request.dimensions.size(); ++i) {
    request.dimensions[i] = {.size = values[2 + 3 * i],
                             .dst_stride = values[4 + 3 * i],
                             .src_stride = values[3 + 3 * i],
                             .left = bit_field(values[17], 8 * i, 8),
                             .right = bit_field(values[18], 8 * i, 8)};
  }
  issue.submit(Pipe::mte2, strided_copy(request));
}

void create_cbuf_matrix(Issue& issue) { fill_units(issue, Space::l1, kBlockBytes); }
void create_ca_matrix(Issue& issue) { fill_units(issue, Space::l0a, kFractalBytes); }
void create_cb_matrix(Issue& issue) { fill_units(issue, Space::l0b, kFractalBytes); }

void load_image_to_cbuf(Issue& issue) {
  const auto [dst, src, chroma, format, width, height, src_width, x, y, top, bottom, left, right,
              border, border_value, swap, x_first, mean, minimum, scale, four_channels,
              channel_value, convert_colours, colour0, colour1, colour2] = issue.operands<26>();
  ImageLoad request{.dst = {Space::l1, dst},
                    .src = {Space::gm, src},
                    .chroma = {Space::gm, chroma},
                    .type = issue.type(),
                    .pixels = static_cast<ImageLoad::Pixels>(format),
                    .width = width,
                    .height = height,
                    .src_width = src_width,
                    .x = x,
                    .y = y,
                    .top = top,
                    .bottom = bottom,
                    .left = left,
                    .right = right,
                    .border = static_cast<ImageLoad::Border>(border),
                    .swap = swap != 0,
                    .x_first = x_first != 0,
                    .convert_colours = convert_colours != 0,
                    .four_channels = four_channels != 0,
                    .channel_value = static_cast<uint16_t>(channel_value)};
  const uint64_t colours[] = {colour0, colour1, colour2};
  for (unsigned i = 0; i < request.channels.size(); ++i) {
    const auto weight = [&](unsigned j) { return static_cast<int16_t>(colours[i] >> (16 * j)); };
    request.channels[i] = {.border_value = static_cast<uint16_t>(border_value >> (16 * i)),
                           .mean = static_cast<uint8_t>(mean >> (16 * i)),
                           .minimum = static_cast<uint16_t>(minimum >> (16 * i)),
                           .scale = static_cast<uint16_t>(scale >> (16 * i)),
                           .weights = {weight(0), weight(1), weight(2)},
                           .bias_in = static_cast<uint8_t>(colours[i] >> 48),
                           .bias_out = static_cast<uint8_t>(colours[i] >> 56)};
  }
  issue.submit(Pipe::mte2, load_image(request));
}

}  // namespace kiln::emu::behaviour
