// Tile operations on pipe V. Each is written on dense arrays; this layer gathers them from UB,
// puts the results back, and works out the footprint and the cost.
#pragma once

#include <span>

#include "emu/compute/arithmetic.h"
#include "emu/units/tile/view.h"

namespace kiln::emu::tile {

inline constexpr uint64_t kRepeatBytes = 256;

// A valid region without its gaps. Each row starts on a byte.
struct Array {
  std::byte* data = nullptr;
  Type type = Type::none;
  uint64_t rows = 0;
  uint64_t cols = 0;

  [[nodiscard]] uint64_t count() const { return rows * cols; }
  [[nodiscard]] uint64_t bytes() const { return rows * bytes_of(type, cols); }
  [[nodiscard]] std::byte* row(uint64_t r) const { return data + r * bytes_of(type, cols); }
  // By position along the rows.
  [[nodiscard]] uint64_t get(uint64_t i) const {
    return load_element(type, row(i / cols), i % cols);
  }
  void set(uint64_t i, uint64_t bits) const { store_element(type, row(i / cols), i % cols, bits); }
  [[nodiscard]] double value(uint64_t i) const { return decode_number(type, get(i)); }
};
using Arrays = std::span<const Array>;

// Outputs never overlap inputs, unless the job is `elementwise`. The rules for an Action apply.
using Compute = std::function<void(Arrays outputs, Arrays inputs)>;

// Looks at the inputs when the command starts, and may throw Fault.
using Inspect = std::function<void(Arrays inputs)>;

struct VectorJob {
  std::vector<View> outputs = {};
  std::vector<View> inputs = {};
  VectorClass kind = VectorClass::binary;
  uint32_t passes = 1;   // over the largest operand, each by instructions of that class
  bool updates = false;  // the outputs start with what the tiles held
  Inspect inspect = {};
  // It writes all of its one output, which may therefore be the tile itself, and also an input of
  // the same type and size.
  bool elementwise = false;
};

// An output with no valid elements makes it do nothing.
void submit_vector(Issue& issue, VectorJob job, Compute compute);

// Row-major and in UB.
void require_vector_operand(const Issue& issue, const View& view);

// Refuses a type that the operation, or this chip's vector unit, does not compute in.
void require_arithmetic(const Issue& issue, const View& view, bool defined = true);
void require_indices(const Issue& issue, const View& view);

// One row or one column of `count` elements.
void require_vector_of(const Issue& issue, const View& view, uint64_t count);

// The operand as a source of the same type and valid region as `like`.
View matching(Issue& issue, isa::OperandName operand, const View& like);
// The operand as a result of the same type as `like`.
View result_for(Issue& issue, isa::OperandName operand, const View& like, Extent valid);

// The valid region of a row-major tile, packed into `bytes` if it has gaps.
Array read_array(const Memories& memories, const View& view, std::vector<std::byte>& bytes);

}  // namespace kiln::emu::tile
