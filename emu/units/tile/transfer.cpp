#include "emu/units/tile/transfer.h"

#include <fmt/core.h>

#include <algorithm>

#include "emu/units/dma/copy.h"
#include "emu/units/dma/to_nz.h"
#include "isa/table/tile.names.h"

namespace kiln::emu::tile {
namespace {

Window transposed(Window window) {
  window.layout = window.layout == Layout::nd ? Layout::dn : Layout::nd;
  window.corner = window.corner.transposed();
  return window;
}

// Bytes from one row (nd), column (dn) or column of fractals (nz) to the next.
uint64_t step_of(const Window& window, uint64_t c0) {
  const bool fractal = window.layout == Layout::nz;
  return bytes_of(window.type,
                  fractal ? round_up(window.stride, kFractalRows) * c0 : window.stride);
}

Place start_of(const Window& window, uint64_t c0) {
  const auto [row, col] = window.corner;
  const uint64_t unit = window.layout == Layout::nz ? c0 : ceil_div(8, bits_of(window.type));
  if (col % unit != 0 || (window.layout != Layout::nz && window.stride % unit != 0)) {
    throw Fault(FindingKind::align,
                fmt::format("column {} with stride {} splits a {} of the {} matrix in GM", col,
                            window.stride, window.layout == Layout::nz ? "fractal" : "byte",
                            name_of(window.type)),
                fmt::format("use multiples of {} columns", unit));
  }
  const uint64_t element = window.layout == Layout::nd ? row * window.stride + col
                           : window.layout == Layout::dn
                               ? col * window.stride + row
                               : MatrixShape{Layout::nz, window.stride, 0, c0}.offset(row, col);
  return {Space::gm, window.address + bytes_of(window.type, element)};
}

[[noreturn]] void refuse_layouts(const Issue& issue, const View& view, const Window& window) {
  refuse(
      issue,
      fmt::format("no transfer connects {} data in GM with {}, which is {} in {}",
                  name_of(window.layout), view.name(), name_of(view.layout), name_of(view.space())),
      "give the tile and `layout=` the same layout; see docs/tiles.md for the conversions");
}

// From GM to the tile, where both have one layout.
Copy straight_copy(const Issue& issue, const View& view, const Window& window) {
  const uint64_t c0 = c0_of(view.type);
  Copy request{.dst = view.start(), .src = start_of(window, c0), .format = {.type = view.type}};
  const uint64_t step = step_of(window, c0);
  if (window.layout == Layout::nz && view.layout == Layout::nz) {
    request.bytes = view.valid.rows * kBlockBytes;
    request.loops[0] = {ceil_div(view.valid.cols, c0), view.pitch(), step};
    return request;
  }
  if (window.layout != Layout::nd || view.fractal()) refuse_layouts(issue, view, window);
  const uint64_t rows = view.valid.rows / window.groups;
  request.bytes = view.row_bytes();
  request.loops[0] = {rows, view.pitch(), step};
  request.loops[1] = {window.groups, rows * view.pitch(), bytes_of(view.type, window.group_stride)};
  // Rows that follow each other on both sides are one burst.
  for (size_t i = 0; i < 2; ++i) {
    const Loop inner = request.loops[0];
    if (inner.count > 1 && (inner.dst_step != request.bytes || inner.src_step != request.bytes)) {
      break;
    }
    request.bytes *= inner.count;
    request.loops = {request.loops[1], Loop{}, Loop{}};
  }
  return request;
}

Payload load_as_nz(const Issue& issue, const View& dst, const Window& window) {
  if (window.layout == Layout::dn) issue.require(isa::Feature::dn2nz);
  const uint64_t rows = dst.valid.rows / window.groups;
  return to_nz(
      {.dst = dst.start(),
       .src = start_of(window, 1),
       .type = dst.type,
       .src_layout = window.layout,
       .rows = rows,
       .cols = dst.valid.cols,
       .src_step = step_of(window, 1),
       .column_blocks = dst.pitch() / kBlockBytes,
       .matrices = {window.groups, rows * kBlockBytes, bytes_of(dst.type, window.group_stride)}});
}

Payload load_columns(const Issue& issue, const View& dst, const Window& window) {
  issue.require(isa::Feature::nddma);
  if (bits_of(dst.type) < 8) refuse_layouts(issue, dst, window);
  StridedCopy request{.dst = dst.start(), .src = start_of(window, 1), .type = dst.type};
  request.dimensions[0] = {dst.valid.cols, 1, window.stride};
  request.dimensions[1] = {dst.valid.rows, dst.pitch() / bytes_of(dst.type), 1};
  return strided_copy(request);
}

Payload load_payload(const Issue& issue, const View& dst, const Window& window,
                     std::optional<uint64_t> pad) {
  if (pad && (dst.layout != Layout::nd || window.layout != Layout::nd)) {
    refuse(issue, "`pad` needs row-major data on both sides", "use tfillpad after the load");
  }
  if (dst.space() == Space::l1 && dst.fractal() && window.layout != Layout::nz) {
    if (dst.layout == Layout::nz) return load_as_nz(issue, dst, window);
    if (dst.layout == Layout::zn && window.groups == 1) {
      return load_as_nz(issue, dst.transposed(), transposed(window));
    }
  }
  if (dst.space() == Space::ub && !dst.fractal() && window.layout == Layout::dn) {
    return load_columns(issue, dst, window);
  }
  const Copy request = straight_copy(issue, dst, window);
  return pad ? padded_copy({.copy = request, .value = *pad}) : copy(request);
}

void store_accumulator(Issue& issue, const View& src, const View& part, const Window& window,
                       Atomic atomic) {
  if (window.layout == Layout::dn) issue.require(isa::Feature::nz2dn);
  Fixpipe request = drain_request(issue, src, part, window.type, window.layout);
  const uint64_t c0 = c0_of(window.type);
  request.dst = start_of(window, c0);
  request.dst_step = step_of(window, c0);
  request.m /= window.groups;
  request.matrices = {window.groups, bytes_of(window.type, window.group_stride),
                      bytes_of(src.type, request.m * kFractalRows)};
  request.atomic = atomic;
  submit_drain(issue, fixpipe(request), src, part);
}

Window window_of(const Issue& issue, Type type) {
  const Window window{.address = issue.operand(arg::address),
                      .type = type,
                      .layout = static_cast<Layout>(issue.operand(arg::layout) + 1),
                      .stride = issue.operand(arg::stride),
                      .corner = corner_operands(issue),
                      .groups = issue.operand(arg::groups),
                      .group_stride = issue.operand(arg::group_stride)};
  if (window.groups > 1 && window.layout != Layout::nd) {
    refuse(issue, "`groups` needs row-major data in GM", "use one transfer for each group");
  }
  return window;
}

Extent size_of(const Issue& issue, const View& view, uint64_t groups) {
  if (!issue.given(arg::rows) && view.valid.rows % groups != 0) {
    refuse(issue,
           fmt::format("the {} valid rows of {} do not make {} equal groups", view.valid.rows,
                       view.name(), groups),
           "give the rows of one group as `rows`");
  }
  const Extent size = size_operands(issue, {view.valid.rows / groups, view.valid.cols});
  return {size.rows * groups, size.cols};
}

}  // namespace

void load(Issue& issue, const View& dst, const Window& window, std::optional<uint64_t> pad) {
  if (dst.space() != Space::ub && dst.space() != Space::l1) {
    refuse(issue, fmt::format("{} is in {}", dst.name(), name_of(dst.space())),
           "load into a tile in ub or l1, and go on from there with textract");
  }
  if (dst.valid.empty()) return;
  Payload payload = load_payload(issue, dst, window, pad);
  describe_tile(payload, dst);
  issue.submit(Pipe::mte2, std::move(payload));
}

void store(Issue& issue, const View& src, const View& part, const Window& window, Atomic atomic) {
  const Pipe pipe = transfer_pipe(issue, src.space(), Space::gm);
  if (part.valid.empty()) return;
  if (src.space() == Space::l0c) {
    store_accumulator(issue, src, part, window, atomic);
    return;
  }
  require_no_fixpipe(issue, src);
  if (window.type != src.type) {
    refuse(issue,
           fmt::format("{} is {}, and only stores from L0C convert", src.name(), name_of(src.type)),
           "convert with tcvt first");
  }
  Copy request = straight_copy(issue, part, window);
  std::swap(request.dst, request.src);
  for (Loop& loop : request.loops) std::swap(loop.dst_step, loop.src_step);
  request.atomic = atomic;
  Payload payload = copy(request);
  describe_tile(payload, src);
  issue.submit(pipe, std::move(payload));
}

Atomic atomic_of(const Issue& issue, Type type) {
  const auto op = static_cast<isa::AtomicOp>(issue.operand(arg::atomic));
  if (op == isa::AtomicOp::none) return {};
  constexpr Type kTypes[] = {Type::f32, Type::f16, Type::bf16, Type::i8, Type::i16, Type::i32};
  if (std::ranges::find(kTypes, type) == std::end(kTypes)) {
    refuse(issue, fmt::format("there are no atomics on {}", name_of(type)),
           "use one of: f32 f16 bf16 i8 i16 i32");
  }
  return {op, type};
}

}  // namespace kiln::emu::tile

namespace kiln::emu::behaviour {
using namespace tile;

void tload(Issue& issue) {
  const View before = view_of(issue, arg::tile);
  const Window window = window_of(issue, before.type);
  const View dst = resized(issue, arg::tile, size_of(issue, before, window.groups));
  std::optional<uint64_t> pad;
  if (issue.given(arg::pad)) pad = issue.number(arg::pad, dst.type);
  load(issue, dst, window, pad);
}

void tstore(Issue& issue) {
  const View src = view_of(issue, arg::tile);
  const auto asked = static_cast<Type>(issue.operand(arg::type));
  const Window window = window_of(issue, asked == Type::none ? src.type : asked);
  const View part = src.valid_part({}, size_of(issue, src, window.groups));
  store(issue, src, part, window, atomic_of(issue, window.type));
}

}  // namespace kiln::emu::behaviour
