// What the scalar unit knows about one buffer of a tile: its shape and its valid region.
#pragma once

#include "emu/issue/issue.h"
#include "emu/units/dma/place.h"
#include "isa/types/layout.h"

namespace kiln::emu::tile {

struct Extent {
  uint64_t rows = 0;
  uint64_t cols = 0;

  bool operator==(const Extent&) const = default;
  [[nodiscard]] bool empty() const { return rows == 0 || cols == 0; }
  [[nodiscard]] Extent transposed() const { return {cols, rows}; }
};

struct View {
  const isa::Tile* tile = nullptr;
  uint16_t id = 0;
  uint32_t buffer = 0;
  Place base;
  Type type = Type::none;
  Layout layout = Layout::nd;
  Extent shape;
  Extent corner;  // of the valid region
  Extent valid;

  [[nodiscard]] Space space() const { return base.space; }
  [[nodiscard]] bool fractal() const { return layout != Layout::nd && layout != Layout::dn; }
  // The Cube takes no strides, so a matrix in L0 is stored without gaps whatever the shape.
  [[nodiscard]] bool packed() const {
    return space() == Space::l0a || space() == Space::l0b || space() == Space::l0c;
  }
  [[nodiscard]] MatrixShape storage() const;

  // Bytes from row to row (nd), or from one column of fractals to the next (nz).
  [[nodiscard]] uint64_t pitch() const;
  [[nodiscard]] uint64_t row_bytes() const { return bytes_of(type, valid.cols); }
  // Where the valid region starts. Throws an `align` Fault unless that is on a block.
  [[nodiscard]] Place start() const;
  // The valid region of a row-major tile.
  [[nodiscard]] Region region() const;
  [[nodiscard]] Format format() const;

  // The same bytes, described as the transposed matrix.
  [[nodiscard]] View transposed() const;
  // A part, counted from the corner. Throws a `bounds` Fault if it leaves the shape.
  [[nodiscard]] View part(Extent offset, Extent size) const;
  // A part to read. A packed tile has nothing outside its valid region, so there that is the limit.
  [[nodiscard]] View valid_part(Extent offset, Extent size) const;

  // "a1[1]"
  [[nodiscard]] std::string name() const;
};

View view_of(Issue& issue, isa::OperandName operand);

// The tile of an operand, with a new valid region that later instructions will see.
View resized(Issue& issue, isa::OperandName operand, Extent valid);
void make_all_valid(Issue& issue, isa::OperandName operand);

// The `rows` and `cols` operands, with `otherwise` for those left out.
Extent size_operands(const Issue& issue, Extent otherwise = {});
// The `row` and `col` operands.
Extent corner_operands(const Issue& issue);

// Names the tile in the payload's accesses to its space.
void name_tile(Payload& payload, const View& view);

// Names the tile in those accesses, and gives them its format.
void describe_tile(Payload& payload, const View& view);

// "16x32"
std::string text_of(Extent extent);

[[noreturn]] void refuse(const Issue& issue, const std::string& cause, std::string fix);
void require_space(const Issue& issue, const View& view, Space space);
void require_type(const Issue& issue, const View& view, std::initializer_list<Type> types);
void require_same_type(const Issue& issue, const View& a, const View& b);
void require_valid(const Issue& issue, const View& view, Extent valid);

}  // namespace kiln::emu::tile
