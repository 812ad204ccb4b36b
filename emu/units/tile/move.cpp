// Copies from tile to tile. The two spaces choose the pipe.
#include <fmt/core.h>

#include <algorithm>

#include "emu/units/cube/load.h"
#include "emu/units/dma/copy.h"
#include "emu/units/dma/to_nz.h"
#include "emu/units/tile/queue.h"
#include "emu/units/tile/transfer.h"
#include "emu/units/tile/vector_job.h"
#include "isa/table/tile.names.h"

namespace kiln::emu::tile {
namespace {

enum class Target : uint8_t { aiv0, aiv1, rows, cols };

// `from` is a part of `src`, and `to` a part of the destination with as many elements.
struct Move {
  View to;
  View src;
  View from;
};

Target target_of(const Issue& issue) { return static_cast<Target>(issue.operand(arg::to)); }

// What each AIV gets of `size` elements.
Extent share_of(Target target, Extent size) {
  return {target == Target::rows ? size.rows / 2 : size.rows,
          target == Target::cols ? size.cols / 2 : size.cols};
}

[[noreturn]] void refuse_layouts(const Issue& issue, const Move& move) {
  refuse(issue,
         fmt::format("no transfer takes {} ({} in {}) to {} ({} in {})", move.src.name(),
                     name_of(move.src.layout), name_of(move.src.space()), move.to.name(),
                     name_of(move.to.layout), name_of(move.to.space())),
         "see docs/tiles.md for the layouts that each path takes");
}

void drain(Issue& issue, const Move& move, Target target) {
  const View& to = move.to;
  if (to.layout != Layout::nd && to.layout != Layout::nz) refuse_layouts(issue, move);
  Fixpipe request = drain_request(issue, move.src, move.from, to.type, to.layout);
  request.dst = to.start();
  request.dst_step = to.pitch();
  const Halves halves = target == Target::rows ? Halves::rows : Halves::columns;
  Payload payload = target < Target::rows ? fixpipe(request)
                                          : fixpipe_to_both(request, halves, aic_of(issue.core()));
  describe_tile(payload, to);
  submit_drain(issue, std::move(payload), move.src, move.from);
}

Payload fractal_load(const Issue& issue, const Move& move) {
  if (!move.src.fractal()) refuse_layouts(issue, move);
  return extract({.dst = {move.to.base, move.to.storage()},
                  .src = {move.src.base, move.src.storage()},
                  .type = move.src.type,
                  .row = move.from.corner.rows,
                  .col = move.from.corner.cols,
                  .rows = move.from.valid.rows,
                  .cols = move.from.valid.cols});
}

Payload block_copy(const Issue& issue, const Move& move) {
  const View& to = move.to;
  const View& from = move.from;
  const auto [rows, cols] = from.valid;
  if (to.layout == Layout::nz && from.layout == Layout::nd && from.space() == Space::ub) {
    return to_nz({.dst = to.start(),
                  .src = from.start(),
                  .type = to.type,
                  .rows = rows,
                  .cols = cols,
                  .src_step = from.pitch(),
                  .column_blocks = to.pitch() / kBlockBytes});
  }
  if (to.layout != from.layout) refuse_layouts(issue, move);
  Copy request{.dst = to.start(), .src = from.start(), .format = {.type = to.type}};
  if (to.layout == Layout::nz) {
    request.bytes = rows * kBlockBytes;
    request.loops[0] = {ceil_div(cols, c0_of(to.type)), to.pitch(), from.pitch()};
  } else if (to.layout == Layout::nd) {
    request.bytes = from.row_bytes();
    request.loops[0] = {rows, to.pitch(), from.pitch()};
  } else {
    refuse_layouts(issue, move);
  }
  return copy(request);
}

Payload copy_payload(const Issue& issue, const Move& move) {
  const View& to = move.to;
  const bool widens = to.space() == Space::bt && to.type == Type::f32 &&
                      (move.src.type == Type::f16 || move.src.type == Type::bf16);
  if (widens) {
    if (move.src.fractal() || to.fractal() || to.valid.rows != 1) refuse_layouts(issue, move);
    return converting_copy({.dst = to.start(),
                            .src = move.from.start(),
                            .dst_type = to.type,
                            .src_type = move.src.type,
                            .elements = to.valid.cols});
  }
  require_same_type(issue, to, move.src);
  if (to.packed() && to.fractal()) return fractal_load(issue, move);
  Payload payload = block_copy(issue, move);
  describe_tile(payload, to);
  describe_tile(payload, move.src);
  return payload;
}

void submit_move(Issue& issue, Move move) {
  const Space from = move.src.space();
  const Space to = move.to.space();
  const Target target = issue.has(arg::to) ? target_of(issue) : Target::aiv0;
  const bool to_other_core = to == Space::ub && from != Space::ub;
  if (target >= Target::rows ? !(to_other_core && from == Space::l0c)
                             : target == Target::aiv1 && !to_other_core) {
    refuse(issue, "`to` does not apply to this path",
           "`to=aiv1` is for UB from L1 or L0C; `to=rows` and `to=cols` are for UB from L0C");
  }
  if (issue.has(arg::relu) && from != Space::l0c) require_no_fixpipe(issue, move.src);
  if (from == Space::ub && to == Space::ub) {
    require_same_type(issue, move.to, move.src);
    submit_vector(
        issue, {.outputs = {move.to}, .inputs = {move.from}, .kind = VectorClass::move},
        [](Arrays out, Arrays in) { std::copy_n(in[0].data, in[0].bytes(), out[0].data); });
    return;
  }
  const Pipe pipe = transfer_pipe(issue, from, to);
  if (move.from.valid.empty()) return;
  if (to_other_core) move.to.base.owner = aiv_of(issue.core(), target == Target::aiv1 ? 1 : 0);
  if (from == Space::l0c) {
    drain(issue, move, target);
    return;
  }
  if (from == Space::l1) mark_resident(issue, move.src);
  Payload payload = copy_payload(issue, move);
  name_tile(payload, move.to);
  name_tile(payload, move.src);
  issue.submit(pipe, std::move(payload));
}

// What `row`, `col`, `rows` and `cols` choose. By default, the rest of the valid region as far as
// it fits in `room`.
View part_of(const Issue& issue, const View& src, Extent room) {
  const Extent offset = corner_operands(issue);
  const auto rest = [](uint64_t valid, uint64_t from, uint64_t most) {
    return std::min(valid - std::min(valid, from), most);
  };
  const Extent fitting{rest(src.valid.rows, offset.rows, room.rows),
                       rest(src.valid.cols, offset.cols, room.cols)};
  return src.valid_part(offset, size_operands(issue, fitting));
}

Extent room_in(const View& view) {
  return {view.shape.rows - view.corner.rows, view.shape.cols - view.corner.cols};
}

void require_cube_operand(const Issue& issue, const View& dst, const View& src) {
  require_space(issue, src, Space::l1);
  if (dst.space() != Space::l0b) require_space(issue, dst, Space::l0a);
}

// Scale (i, s) of S in a row lies at ((i / 16) * (S / 2) + s / 2) * 32 + (i % 16) * 2 + s % 2.
// Those of a GEMV's row follow each other.
Payload scale_load(const View& from, Place to, bool fractal) {
  const auto [rows, cols] = from.valid;
  const uint64_t pitch = from.pitch();
  const Place source = from.base.plus(from.corner.rows * pitch + from.corner.cols);
  const uint64_t bytes = (fractal ? round_up(rows, kFractalRows) : rows) * cols;
  const MatrixShape order{fractal ? Layout::zz : Layout::nd, rows, cols, 2};
  const Format format{.type = from.type};
  return {
      .accesses = {{source.run(cols).repeated(rows, pitch), Access::Mode::read, format, from.id},
                   {to.run(bytes), Access::Mode::write, format}},
      .work = TransferWork{.from = Space::l1, .to = to.space, .bytes = bytes},
      .action = [source, to, pitch, bytes, order](const Memories& memories) {
        const std::byte* in = source.in(memories);
        std::byte* out = to.in(memories);
        std::fill_n(out, bytes, std::byte{0});
        for (uint64_t i = 0; i < order.rows; ++i) {
          for (uint64_t s = 0; s < order.cols; ++s) out[order.offset(i, s)] = in[i * pitch + s];
        }
      }};
}

}  // namespace
}  // namespace kiln::emu::tile

namespace kiln::emu::behaviour {
using namespace tile;

void tmov(Issue& issue) {
  const View src = view_of(issue, arg::src);
  submit_move(issue, {resized(issue, arg::dst, share_of(target_of(issue), src.valid)), src, src});
}

void textract(Issue& issue) {
  const View src = view_of(issue, arg::src);
  const View from = part_of(issue, src, room_in(view_of(issue, arg::dst)));
  submit_move(issue, {resized(issue, arg::dst, share_of(target_of(issue), from.valid)), src, from});
}

void textract_t(Issue& issue) {
  const View src = view_of(issue, arg::src);
  const View dst = view_of(issue, arg::dst);
  require_cube_operand(issue, dst, src);
  const View from = part_of(issue, src, dst.shape.transposed()).transposed();
  submit_move(issue, {resized(issue, arg::dst, from.valid), src.transposed(), from});
}

void textract_scale(Issue& issue) {
  constexpr uint64_t kGroup = 32;         // elements of k that share a scale
  constexpr uint64_t kAddressRatio = 16;  // of an operand to its scales
  const View src = view_of(issue, arg::src);
  const View dst = view_of(issue, arg::dst);
  require_cube_operand(issue, dst, src);
  require_type(issue, src, {Type::e8m0});
  const bool left = dst.space() == Space::l0a;
  const Extent operand = left ? dst.valid : dst.valid.transposed();
  if (src.layout != Layout::nd || operand.cols % (2 * kGroup) != 0) {
    refuse(issue,
           fmt::format("{} is {}, and k is {}", src.name(), name_of(src.layout), operand.cols),
           "scales are row-major (`layout=nd`), and k is a multiple of 64");
  }
  const Extent size{operand.rows, operand.cols / kGroup};
  const View from = part_of(issue, src, size);
  require_valid(issue, from, size);
  if (size.empty()) return;
  const Place to{left ? Space::l0a_scale : Space::l0b_scale, dst.base.address / kAddressRatio};
  issue.submit(Pipe::mte1, scale_load(from, to, dst.fractal()));
}

void tinsert(Issue& issue) {
  const View src = view_of(issue, arg::src);
  const View dst = view_of(issue, arg::dst);
  if (dst.packed()) {
    refuse(issue, fmt::format("{} is packed to its valid region", dst.name()),
           "assemble the matrix in L1, then use textract");
  }
  const Extent size = share_of(target_of(issue), src.valid);
  submit_move(issue, {dst.part(corner_operands(issue), size), src, src});
}

}  // namespace kiln::emu::behaviour
