#include "emu/units/tile/view.h"

#include <fmt/core.h>

#include <algorithm>

#include "emu/units/dma/footprint.h"
#include "isa/table/tile.names.h"

namespace kiln::emu::tile {
namespace {

// By tile, then by buffer. Filled in when a buffer is first named.
struct Views {
  std::vector<std::vector<View>> tiles;
};

Layout default_layout(const Profile& chip, Space space) {
  switch (space) {
    case Space::l1:
    case Space::l0c:
      return Layout::nz;
    case Space::l0a:
      return chip.l0a_layout;
    case Space::l0b:
      return Layout::zn;
    default:
      return Layout::nd;
  }
}

Layout mirrored(Layout layout) {
  constexpr Layout kMirrors[] = {Layout::none, Layout::dn, Layout::nd, Layout::zn,
                                 Layout::nn,   Layout::nz, Layout::zz};
  return kMirrors[index_of(layout)];
}

void check_description(const Issue& issue, const View& view) {
  issue.require(view.type);
  if (view.layout == Layout::dn && view.shape.cols != 1) {
    refuse(issue, fmt::format("{} is column-major with {} columns", view.name(), view.shape.cols),
           "only a single column can be `dn` on chip; declare the transposed tile as `nd`");
  }
}

View& stored_view(Issue& issue, isa::OperandName operand) {
  const TileOperand named = issue.tile(operand);
  auto& tiles = issue.state<Views>().tiles;
  if (tiles.size() <= named.id) tiles.resize(named.id + size_t{1});
  auto& buffers = tiles[named.id];
  if (buffers.size() <= named.buffer) buffers.resize(named.buffer + size_t{1});
  View& view = buffers[named.buffer];
  if (view.tile != nullptr) return view;

  const isa::Tile& tile = named.tile;
  const View declared{.tile = &tile,
                      .id = named.id,
                      .buffer = named.buffer,
                      .base = {tile.space, named.address()},
                      .type = tile.type,
                      .layout = tile.layout == Layout::none
                                    ? default_layout(issue.chip(), tile.space)
                                    : tile.layout,
                      .shape = {tile.rows, tile.cols},
                      .corner = {},
                      .valid = {tile.valid_rows, tile.valid_cols}};
  check_description(issue, declared);
  return view = declared;
}

uint64_t bytes_needed(const View& view) {
  if (!view.fractal()) return view.shape.rows * view.pitch();
  return bytes_of(view.type, view.storage().elements());
}

}  // namespace

MatrixShape View::storage() const {
  const Extent size = packed() ? valid : shape;
  return {layout, size.rows, size.cols, space() == Space::l0c ? kFractalRows : c0_of(type)};
}

uint64_t View::pitch() const {
  if (layout == Layout::dn) return bytes_of(type);
  if (layout == Layout::nd) return round_up(bytes_of(type, shape.cols), kBlockBytes);
  const MatrixShape matrix = storage();
  return bytes_of(type, matrix.offset(0, matrix.c0));
}

Place View::start() const {
  const uint64_t bits = fractal() ? storage().offset(corner.rows, corner.cols) * bits_of(type)
                                  : corner.rows * pitch() * 8 + corner.cols * bits_of(type);
  if (bits % (kBlockBytes * 8) != 0) {
    throw Fault(FindingKind::align,
                fmt::format("element ({}, {}) of {} does not start a 32-byte block", corner.rows,
                            corner.cols, name()),
                fmt::format("use an offset that is a multiple of {} elements", c0_of(type)));
  }
  return base.plus(bits / 8);
}

Region View::region() const { return start().run(row_bytes()).repeated(valid.rows, pitch()); }

Format View::format() const {
  if (layout == Layout::zn || layout == Layout::nn) return transposed().format();
  if (!fractal()) return {.type = type};
  const MatrixShape matrix = storage();
  Format result = fractal_format(type, matrix.cols > matrix.c0 ? pitch() : 0);
  result.c0 = static_cast<uint16_t>(matrix.c0);
  return result;
}

View View::transposed() const {
  View result = *this;
  result.layout = mirrored(layout);
  result.shape = shape.transposed();
  result.corner = corner.transposed();
  result.valid = valid.transposed();
  return result;
}

View View::part(Extent offset, Extent size) const {
  View result = *this;
  result.corner = {corner.rows + offset.rows, corner.cols + offset.cols};
  result.valid = size;
  if (result.corner.rows + size.rows > shape.rows || result.corner.cols + size.cols > shape.cols) {
    throw Fault(FindingKind::bounds,
                fmt::format("{} elements at ({}, {}) leave tile {}, which is {}", text_of(size),
                            result.corner.rows, result.corner.cols, name(), text_of(shape)),
                "declare a larger tile, or work on a smaller part");
  }
  return result;
}

View View::valid_part(Extent offset, Extent size) const {
  View limited = *this;
  if (packed()) limited.shape = valid;
  return limited.part(offset, size);
}

std::string View::name() const {
  return tile->count == 1 ? tile->name : fmt::format("{}[{}]", tile->name, buffer);
}

View view_of(Issue& issue, isa::OperandName operand) { return stored_view(issue, operand); }

View resized(Issue& issue, isa::OperandName operand, Extent valid) {
  View& view = stored_view(issue, operand);
  return view = view.part({}, valid);
}

void make_all_valid(Issue& issue, isa::OperandName operand) {
  View& view = stored_view(issue, operand);
  view.corner = {};
  view.valid = view.shape;
}

Extent size_operands(const Issue& issue, Extent otherwise) {
  return {issue.given(arg::rows) ? issue.operand(arg::rows) : otherwise.rows,
          issue.given(arg::cols) ? issue.operand(arg::cols) : otherwise.cols};
}

Extent corner_operands(const Issue& issue) {
  return {issue.operand(arg::row), issue.operand(arg::col)};
}

void name_tile(Payload& payload, const View& view) {
  for (Access& access : payload.accesses) {
    if (access.region.space == view.space()) access.tile = view.id;
  }
}

void describe_tile(Payload& payload, const View& view) {
  name_tile(payload, view);
  for (Access& access : payload.accesses) {
    if (access.region.space == view.space()) access.format = view.format();
  }
}

std::string text_of(Extent extent) { return fmt::format("{}x{}", extent.rows, extent.cols); }

void refuse(const Issue& issue, const std::string& cause, std::string fix) {
  throw Fault(FindingKind::illegal, fmt::format("{}: {}", issue.mnemonic(), cause), std::move(fix));
}

void require_space(const Issue& issue, const View& view, Space space) {
  if (view.space() == space) return;
  refuse(issue, fmt::format("{} is in {}", view.name(), name_of(view.space())),
         fmt::format("this operand is a tile in {}", name_of(space)));
}

void require_type(const Issue& issue, const View& view, std::initializer_list<Type> types) {
  if (std::ranges::find(types, view.type) != types.end()) return;
  std::string fix = "use one of:";
  for (const Type type : types) fix += fmt::format(" {}", name_of(type));
  refuse(issue, fmt::format("{} is {}", view.name(), name_of(view.type)), fix);
}

void require_same_type(const Issue& issue, const View& a, const View& b) {
  if (a.type == b.type) return;
  refuse(issue,
         fmt::format("{} is {} but {} is {}", a.name(), name_of(a.type), b.name(), name_of(b.type)),
         "declare both with one type, or convert with tcvt");
}

void require_valid(const Issue& issue, const View& view, Extent valid) {
  if (view.valid == valid) return;
  refuse(issue,
         fmt::format("the valid region of {} is {}, where {} is needed", view.name(),
                     text_of(view.valid), text_of(valid)),
         "load the operands with matching sizes, or set the region with tvalid");
}

}  // namespace kiln::emu::tile

namespace kiln::emu::behaviour {

void tvalid(Issue& issue) {
  tile::View& view = tile::stored_view(issue, arg::tile);
  const tile::Extent corner = tile::corner_operands(issue);
  if (view.packed() && corner != tile::Extent{}) {
    tile::refuse(issue, fmt::format("{} is packed to its valid region", view.name()),
                 "a tile in L0 has no corner; take a part of it with textract");
  }
  view.corner = {};
  view = view.part(corner, tile::size_operands(issue));
}

void treshape(Issue& issue) {
  tile::View& view = tile::stored_view(issue, arg::tile);
  view.shape = view.valid = tile::size_operands(issue);
  view.corner = {};
  if (issue.operand(arg::type) != 0) view.type = static_cast<Type>(issue.operand(arg::type));
  if (issue.operand(arg::layout) != 0)
    view.layout = static_cast<Layout>(issue.operand(arg::layout));
  tile::check_description(issue, view);
  const uint64_t bytes = tile::bytes_needed(view);
  if (bytes > view.tile->buffer_bytes) {
    throw Fault(FindingKind::bounds,
                fmt::format("{} {} takes {} bytes with its padding, but tile {} has {}",
                            tile::text_of(view.shape), name_of(view.type), bytes, view.name(),
                            view.tile->buffer_bytes),
                "declare a larger tile, or choose a smaller shape");
  }
}

}  // namespace kiln::emu::behaviour
