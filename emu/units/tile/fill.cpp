#include <fmt/core.h>

#include "emu/memory/memories.h"
#include "emu/units/dma/copy.h"
#include "emu/units/tile/vector_job.h"
#include "isa/table/tile.names.h"

namespace kiln::emu::tile {
namespace {

// Adds a rectangle to a fill of UB. The vector unit masks lanes, so it may start anywhere.
void add_rectangle(std::vector<Region>& regions, const View& view, Extent corner, Extent size) {
  if (size.empty()) return;
  const Place start = view.base.plus(corner.rows * view.pitch() + bytes_of(view.type, corner.cols));
  regions.push_back(start.run(bytes_of(view.type, size.cols)).repeated(size.rows, view.pitch()));
}

void pad_in_ub(Issue& issue, const View& view, uint64_t bits) {
  require_vector_operand(issue, view);
  if (bits_of(view.type) < 8) {
    refuse(issue, fmt::format("{} has 4-bit elements", view.name()), "pad before converting");
  }
  const auto [top, left] = view.corner;
  const auto [rows, cols] = view.valid;
  const auto [all_rows, all_cols] = view.shape;
  std::vector<Region> regions;
  add_rectangle(regions, view, {0, 0}, {top, all_cols});
  add_rectangle(regions, view, {top, 0}, {rows, left});
  add_rectangle(regions, view, {top, left + cols}, {rows, all_cols - left - cols});
  add_rectangle(regions, view, {top + rows, 0}, {all_rows - top - rows, all_cols});
  if (regions.empty()) return;

  Payload payload;
  VectorWork work{.kind = VectorClass::move, .type = view.type, .repeats = 0, .instructions = 0};
  for (const Region& region : regions) {
    payload.accesses.push_back({region, Access::Mode::write, view.format(), view.id});
    work.repeats += region.runs() * ceil_div(region.run, kRepeatBytes);
    ++work.instructions;
  }
  work.destination = {.base = static_cast<uint32_t>(view.base.address), .blocks = 8};
  payload.work = work;
  payload.action = [regions, type = view.type, bits](const Memories& memories) {
    for (const Region& region : regions) {
      region.for_each_run([&](uint64_t address) {
        vector::fill(type, memories.at(Space::ub, address), bits, region.run / bytes_of(type));
      });
    }
  };
  issue.submit(Pipe::v, std::move(payload));
}

// L1 is filled in whole blocks.
void fill_in_l1(Issue& issue, const View& part, uint64_t bits) {
  if (part.valid.empty()) return;
  Fill request{.dst = part.start(), .format = part.format(), .value = bits};
  const uint64_t blocks = ceil_div(part.valid.cols, c0_of(part.type));
  const bool fractal = part.layout == Layout::nz;
  request.bytes = (fractal ? part.valid.rows : blocks) * kBlockBytes;
  request.loops[0] = {fractal ? blocks : part.valid.rows, part.pitch()};
  Payload payload = fill(request);
  name_tile(payload, part);
  issue.submit(Pipe::mte2, std::move(payload));
}

// The tile as nz or nd.
View upright(const Issue& issue, const View& view) {
  if (view.layout == Layout::zn) return view.transposed();
  if (view.layout != Layout::nz && view.layout != Layout::nd) {
    refuse(issue, fmt::format("{} is {}", view.name(), name_of(view.layout)),
           "a fill in L1 takes nz, zn or nd");
  }
  return view;
}

void pad_in_l1(Issue& issue, View view, uint64_t bits) {
  const auto [rows, cols] = view.valid;
  const uint64_t filled_cols = round_up(cols, c0_of(view.type));
  // A load has zeroed the rest of each row's last block, and no fill is finer than a block.
  const bool tail_is_right = view.layout == Layout::nz && bits == 0;
  if (view.corner != Extent{} ||
      (cols != view.shape.cols && filled_cols != cols && !tail_is_right)) {
    throw Fault(FindingKind::align,
                fmt::format("L1 is padded in whole blocks below and right of the valid region, "
                            "but that of {} is {} at ({}, {})",
                            view.name(), text_of(view.valid), view.corner.rows, view.corner.cols),
                "start the valid region at (0, 0), and pad with 0 or end it on a 32-byte block");
  }
  if (filled_cols < view.shape.cols) {
    fill_in_l1(issue, view.part({0, filled_cols}, {rows, view.shape.cols - filled_cols}), bits);
  }
  fill_in_l1(issue, view.part({rows, 0}, {view.shape.rows - rows, view.shape.cols}), bits);
}

}  // namespace
}  // namespace kiln::emu::tile

namespace kiln::emu::behaviour {
using namespace tile;

void texpands(Issue& issue) {
  const View view = view_of(issue, arg::tile);
  const uint64_t bits = issue.number(arg::value, view.type);
  if (view.space() == Space::l1) {
    fill_in_l1(issue, upright(issue, view), bits);
    return;
  }
  submit_vector(issue, {.outputs = {view}, .kind = VectorClass::move}, [bits](Arrays out, Arrays) {
    for (uint64_t r = 0; r < out[0].rows; ++r) {
      vector::fill(out[0].type, out[0].row(r), bits, out[0].cols);
    }
  });
}

void tfillpad(Issue& issue) {
  const View view = view_of(issue, arg::tile);
  const uint64_t bits = issue.number(arg::value, view.type);
  if (view.space() == Space::l1) {
    pad_in_l1(issue, upright(issue, view), bits);
  } else {
    pad_in_ub(issue, view, bits);
  }
  make_all_valid(issue, arg::tile);
}

}  // namespace kiln::emu::behaviour
