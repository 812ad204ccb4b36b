// The rows of isa/table/dma.def.
#include <fmt/core.h>

#include "emu/issue/issue.h"
#include "emu/units/dma/copy.h"
#include "emu/units/dma/image.h"
#include "emu/units/dma/limits.h"
#include "isa/support/arithmetic.h"
#include "isa/table/dma.names.h"

namespace kiln::emu::behaviour {
namespace {

using isa::SpecialRegister;

void submit_copy(Issue& issue, Copy request) {
  if (request.dst.space == Space::gm) request.atomic = atomic_mode(issue);
  Payload payload = copy(request);
  if (!request.atomic.active()) {
    check_own_overlap(issue, payload, request.dst.run(request.bytes), request.loops);
  }
  issue.submit(transfer_pipe(issue, request.src.space, request.dst.space), std::move(payload));
}

Copy bursts_of(const Issue& issue, Space to, Space from) {
  const uint64_t bytes = issue.operand(arg::blocks) * kBlockBytes;
  return {{to, issue.operand(arg::dst)},
          {from, issue.operand(arg::src)},
          bytes,
          {Loop{issue.operand(arg::bursts), bytes + issue.operand(arg::dst_gap) * kBlockBytes,
                bytes + issue.operand(arg::src_gap) * kBlockBytes}}};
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
  request.undefined = request.filler == Filler::value && issue.operand(arg::unset) != 0;
  Payload payload = padded_copy(request);
  check_own_overlap(issue, payload, request.copy.dst.run(request.copy.bytes), request.copy.loops);
  issue.submit(Pipe::mte2, std::move(payload));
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
      issue.operands(arg::dst, arg::src, arg::bursts, arg::bytes, arg::src_stride, arg::dst_stride,
                     arg::left, arg::right, arg::filler);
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
              src_matrix_stride, dst_matrix_stride, four_channels] =
      issue.operands(arg::dst, arg::src, arg::rows, arg::cols, arg::src_stride, arg::column_blocks,
                     arg::row_blocks, arg::matrices, arg::src_matrix_stride, arg::dst_matrix_stride,
                     arg::c0_of_4);
  if (four_channels != 0 && cols > 4) {
    throw Fault(FindingKind::illegal, fmt::format("C0 = 4 takes at most 4 columns, not {}", cols),
                "use the usual C0");
  }
  const ToNz request{.dst = {Space::l1, dst},
                     .src = {Space::gm, src},
                     .type = issue.type(),
                     .src_layout = layout,
                     .rows = rows,
                     .cols = cols,
                     .src_step = src_stride,
                     .column_blocks = column_blocks,
                     .row_blocks = row_blocks,
                     .matrices = {matrices, dst_matrix_stride, src_matrix_stride},
                     .four_channels = four_channels != 0};
  check_ranges(issue, request);
  Payload payload = to_nz(request);
  if (!request.four_channels) {
    const uint64_t blocks = ceil_div(bytes_of(request.type, cols), kBlockBytes);
    check_own_overlap(issue, payload, request.dst.run(kBlockBytes),
                      Loops{Loop{rows, row_blocks * kBlockBytes},
                            Loop{blocks, column_blocks * kBlockBytes}, request.matrices});
  }
  issue.submit(Pipe::mte2, std::move(payload));
}

void fill_units(Issue& issue, Space space, uint64_t unit) {
  const uint64_t bytes = issue.operand(arg::units) * unit;
  issue.submit(
      transfer_pipe(issue, space, space),
      fill({.dst = {space, issue.operand(arg::dst)},
            .bytes = bytes,
            .loops = {Loop{issue.operand(arg::repeats), bytes + issue.operand(arg::gap) * unit}},
            .format = {issue.type()},
            .value = issue.number(arg::value, issue.type())}));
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
  request.dst.owner = aiv_of(issue.core(), static_cast<unsigned>(issue.operand(arg::aiv)));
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
  const auto [dst, src, bursts, bytes, src_gap, dst_gap, left, right] =
      issue.operands(arg::dst, arg::src, arg::bursts, arg::bytes, arg::src_gap, arg::dst_gap,
                     arg::left, arg::right);
  const uint64_t padded = round_up(bytes + bytes_of(issue.type(), left + right), kBlockBytes);
  const Loop loop{bursts, padded + dst_gap * kBlockBytes, bytes + src_gap};
  submit_padded(issue,
                {.copy = {{Space::ub, dst}, {Space::gm, src}, bytes, {loop}},
                 .filler = left + right != 0 ? Filler::value : Filler::first_element,
                 .value = issue.special(SpecialRegister::pad_value)},
                left, right);
}

void copy_ubuf_to_gm_align(Issue& issue) {
  const auto [dst, src, bursts, bytes, src_gap, dst_gap] =
      issue.operands(arg::dst, arg::src, arg::bursts, arg::bytes, arg::src_gap, arg::dst_gap);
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
  const auto [dst, src, bursts, bytes, src_stride, dst_stride] =
      issue.operands(arg::dst, arg::src, arg::bursts, arg::bytes, arg::src_stride, arg::dst_stride);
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
  constexpr isa::OperandName kDimensions[][3] = {{arg::size0, arg::dst_stride0, arg::src_stride0},
                                                 {arg::size1, arg::dst_stride1, arg::src_stride1},
                                                 {arg::size2, arg::dst_stride2, arg::src_stride2},
                                                 {arg::size3, arg::dst_stride3, arg::src_stride3},
                                                 {arg::size4, arg::dst_stride4, arg::src_stride4}};
  StridedCopy request{.dst = {Space::ub, issue.operand(arg::dst)},
                      .src = {Space::gm, issue.operand(arg::src)},
                      .type = issue.type(),
                      .pad_with_nearest = issue.operand(arg::filler) == 0,
                      .value = issue.operand(arg::constant)};
  for (unsigned i = 0; i < request.dimensions.size(); ++i) {
    const auto& [size, dst_stride, src_stride] = kDimensions[i];
    request.dimensions[i] = {.size = issue.operand(size),
                             .dst_stride = issue.operand(dst_stride),
                             .src_stride = issue.operand(src_stride),
                             .left = bit_field(issue.operand(arg::left), 8 * i, 8),
                             .right = bit_field(issue.operand(arg::right), 8 * i, 8)};
  }
  issue.submit(Pipe::mte2, strided_copy(request));
}

void create_cbuf_matrix(Issue& issue) { fill_units(issue, Space::l1, kBlockBytes); }
void create_ca_matrix(Issue& issue) { fill_units(issue, Space::l0a, kFractalBytes); }
void create_cb_matrix(Issue& issue) { fill_units(issue, Space::l0b, kFractalBytes); }

void load_image_to_cbuf(Issue& issue) {
  ImageLoad request{.dst = {Space::l1, issue.operand(arg::dst)},
                    .src = {Space::gm, issue.operand(arg::src)},
                    .chroma = {Space::gm, issue.operand(arg::chroma)},
                    .type = issue.type(),
                    .pixels = static_cast<ImageLoad::Pixels>(issue.operand(arg::format)),
                    .width = issue.operand(arg::width),
                    .height = issue.operand(arg::height),
                    .src_width = issue.operand(arg::src_width),
                    .x = issue.operand(arg::x),
                    .y = issue.operand(arg::y),
                    .top = issue.operand(arg::top),
                    .bottom = issue.operand(arg::bottom),
                    .left = issue.operand(arg::left),
                    .right = issue.operand(arg::right),
                    .border = static_cast<ImageLoad::Border>(issue.operand(arg::border)),
                    .swap = issue.operand(arg::swap) != 0,
                    .x_first = issue.operand(arg::x_first) != 0,
                    .convert_colours = issue.operand(arg::convert_colours) != 0,
                    .four_channels = issue.operand(arg::c0_of_4) != 0,
                    .channel_value = static_cast<uint16_t>(issue.operand(arg::channel_value))};
  for (unsigned i = 0; i < request.channels.size(); ++i) {
    const uint64_t colour = issue.operand(arg::colour0.then(i));
    const auto part = [&](isa::OperandName name) { return issue.operand(name) >> (16 * i); };
    const auto weight = [&](unsigned j) { return static_cast<int16_t>(colour >> (16 * j)); };
    request.channels[i] = {.border_value = static_cast<uint16_t>(part(arg::border_value)),
                           .mean = static_cast<uint8_t>(part(arg::mean)),
                           .minimum = static_cast<uint16_t>(part(arg::minimum)),
                           .scale = static_cast<uint16_t>(part(arg::scale)),
                           .weights = {weight(0), weight(1), weight(2)},
                           .bias_in = static_cast<uint8_t>(colour >> 48),
                           .bias_out = static_cast<uint8_t>(colour >> 56)};
  }
  issue.submit(Pipe::mte2, load_image(request));
}

}  // namespace kiln::emu::behaviour
