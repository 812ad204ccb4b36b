// Reductions and expansions along rows and columns.
#include <fmt/core.h>

#include <algorithm>

#include "emu/units/tile/vector_job.h"
#include "emu/units/vector/mode.h"
#include "isa/table/tile.names.h"

namespace kiln::emu::tile {
namespace {

using vector::Binary;
using vector::Input;
using vector::Reduction;

// Which of the two has one value.
enum class Axis : uint8_t { row, column };

Extent reduced(Axis axis, Extent size) {
  return axis == Axis::row ? Extent{size.rows, 1} : Extent{1, size.cols};
}

View source_to_reduce(Issue& issue, Axis axis) {
  const View a = view_of(issue, arg::a);
  require_arithmetic(issue, a);
  if (a.valid.empty() && !reduced(axis, a.valid).empty()) {
    refuse(issue, fmt::format("the valid region of {} is {}", a.name(), text_of(a.valid)),
           "skip the reduction when there is nothing to reduce");
  }
  return a;
}

void reduce_rows(Issue& issue, Reduction reduction) {
  const View a = source_to_reduce(issue, Axis::row);
  const View dst = result_for(issue, arg::dst, a, reduced(Axis::row, a.valid));
  submit_vector(issue, {{dst}, {a}, VectorClass::reduce_repeat},
                [=, mode = vector::mode_for(issue, a.type)](Arrays out, Arrays in) {
                  vector::reduce_groups(reduction, in[0].type, out[0].data, in[0].data, in[0].rows,
                                        in[0].cols, mode);
                });
}

void reduce_columns(Issue& issue, Binary operation) {
  const View a = source_to_reduce(issue, Axis::column);
  const View dst = result_for(issue, arg::dst, a, reduced(Axis::column, a.valid));
  submit_vector(
      issue, {{dst}, {a}}, [=, mode = vector::mode_for(issue, a.type)](Arrays out, Arrays in) {
        std::byte* total = out[0].data;
        std::copy_n(in[0].data, out[0].bytes(), total);
        for (uint64_t r = 1; r < in[0].rows; ++r) {
          vector::binary(operation, in[0].type, total, total, in[0].row(r), in[0].cols, mode);
        }
      });
}

void find_extremes(Issue& issue, Axis axis, Reduction reduction) {
  const View a = source_to_reduce(issue, axis);
  const View dst = resized(issue, arg::dst, reduced(axis, a.valid));
  require_indices(issue, dst);
  const VectorJob job = axis == Axis::row ? VectorJob{{dst}, {a}, VectorClass::reduce_repeat}
                                          : VectorJob{{dst}, {a}, VectorClass::select, 3};
  submit_vector(issue, job, [=](Arrays out, Arrays in) {
    const Array& all = in[0];
    std::vector<std::byte> bytes(bytes_of(all.type, all.rows));
    const Array column{bytes.data(), all.type, 1, all.rows};
    for (uint64_t i = 0; i < out[0].count(); ++i) {
      if (axis == Axis::row) {
        out[0].set(i, vector::index_of_extreme(reduction, all.type, all.row(i), all.cols));
        continue;
      }
      for (uint64_t r = 0; r < all.rows; ++r) column.set(r, all.get(r * all.cols + i));
      out[0].set(i, vector::index_of_extreme(reduction, all.type, column.data, all.rows));
    }
  });
}

View values_for(Issue& issue, isa::OperandName operand, Axis axis, const View& matrix) {
  const View values = view_of(issue, operand);
  require_same_type(issue, values, matrix);
  require_vector_of(issue, values, axis == Axis::row ? matrix.valid.rows : matrix.valid.cols);
  return values;
}

void expand(Issue& issue, Axis axis) {
  const View source = view_of(issue, arg::a);
  if (bits_of(source.type) < 8) require_arithmetic(issue, source);
  const uint64_t count = source.valid.rows * source.valid.cols;
  const Extent before = view_of(issue, arg::dst).valid;
  const View dst = resized(
      issue, arg::dst, axis == Axis::row ? Extent{count, before.cols} : Extent{before.rows, count});
  const View values = values_for(issue, arg::a, axis, dst);
  submit_vector(issue, {{dst}, {values}, VectorClass::move}, [=](Arrays out, Arrays in) {
    for (uint64_t r = 0; r < out[0].rows; ++r) {
      if (axis == Axis::row) {
        vector::fill(in[0].type, out[0].row(r), in[0].get(r), out[0].cols);
      } else {
        std::copy_n(in[0].data, in[0].bytes(), out[0].row(r));
      }
    }
  });
}

void combine(Issue& issue, Axis axis, Binary operation, bool then_exp = false) {
  const View a = view_of(issue, arg::a);
  require_arithmetic(issue, a, !then_exp || is_float(a.type));
  const View values = values_for(issue, arg::b, axis, a);
  VectorJob job{{result_for(issue, arg::dst, a, a.valid)}, {a, values}};
  job.elementwise = true;
  if (operation == Binary::div) job.kind = VectorClass::divide;
  if (then_exp) {
    job.kind = VectorClass::transcendental;
    job.passes = 2;
  }
  submit_vector(issue, job, [=, mode = vector::mode_for(issue, a.type)](Arrays out, Arrays in) {
    const Type type = in[0].type;
    const uint64_t pitch = bytes_of(type, out[0].cols);
    for (uint64_t r = 0; r < out[0].rows; ++r) {
      const Input b =
          axis == Axis::row ? Input::scalar(load_element(type, in[1].data, r)) : Input(in[1].data);
      vector::binary(operation, type, out[0].data + r * pitch, in[0].data + r * pitch, b,
                     out[0].cols, mode);
    }
    if (then_exp) {
      vector::unary(vector::Unary::exp, type, out[0].data, out[0].data, out[0].count(), mode);
    }
  });
}

}  // namespace
}  // namespace kiln::emu::tile

namespace kiln::emu::behaviour {
using namespace tile;

void trowsum(Issue& issue) { reduce_rows(issue, Reduction::sum); }
void trowprod(Issue& issue) { reduce_rows(issue, Reduction::product); }
void trowmax(Issue& issue) { reduce_rows(issue, Reduction::max); }
void trowmin(Issue& issue) { reduce_rows(issue, Reduction::min); }
void trowargmax(Issue& issue) { find_extremes(issue, Axis::row, Reduction::max); }
void trowargmin(Issue& issue) { find_extremes(issue, Axis::row, Reduction::min); }

void tcolsum(Issue& issue) { reduce_columns(issue, Binary::add); }
void tcolprod(Issue& issue) { reduce_columns(issue, Binary::mul); }
void tcolmax(Issue& issue) { reduce_columns(issue, Binary::max); }
void tcolmin(Issue& issue) { reduce_columns(issue, Binary::min); }
void tcolargmax(Issue& issue) { find_extremes(issue, Axis::column, Reduction::max); }
void tcolargmin(Issue& issue) { find_extremes(issue, Axis::column, Reduction::min); }

void tpairreducesum(Issue& issue) {
  const View a = view_of(issue, arg::a);
  require_arithmetic(issue, a);
  const View dst = result_for(issue, arg::dst, a, {a.valid.rows, ceil_div(a.valid.cols, 2)});
  submit_vector(issue, {{dst}, {a}, VectorClass::reduce_block},
                [mode = vector::mode_for(issue, a.type)](Arrays out, Arrays in) {
                  const uint64_t cols = in[0].cols;
                  for (uint64_t r = 0; r < in[0].rows; ++r) {
                    vector::reduce_groups(Reduction::sum, in[0].type, out[0].row(r), in[0].row(r),
                                          cols / 2, 2, mode);
                    if (cols % 2 == 0) continue;
                    out[0].set((r + 1) * out[0].cols - 1, in[0].get((r + 1) * cols - 1));
                  }
                });
}

void trowexpand(Issue& issue) { expand(issue, Axis::row); }
void trowexpandadd(Issue& issue) { combine(issue, Axis::row, Binary::add); }
void trowexpandsub(Issue& issue) { combine(issue, Axis::row, Binary::sub); }
void trowexpandmul(Issue& issue) { combine(issue, Axis::row, Binary::mul); }
void trowexpanddiv(Issue& issue) { combine(issue, Axis::row, Binary::div); }
void trowexpandmax(Issue& issue) { combine(issue, Axis::row, Binary::max); }
void trowexpandmin(Issue& issue) { combine(issue, Axis::row, Binary::min); }
void trowexpandexpdif(Issue& issue) { combine(issue, Axis::row, Binary::sub, true); }

void tcolexpand(Issue& issue) { expand(issue, Axis::column); }
void tcolexpandadd(Issue& issue) { combine(issue, Axis::column, Binary::add); }
void tcolexpandsub(Issue& issue) { combine(issue, Axis::column, Binary::sub); }
void tcolexpandmul(Issue& issue) { combine(issue, Axis::column, Binary::mul); }
void tcolexpanddiv(Issue& issue) { combine(issue, Axis::column, Binary::div); }
void tcolexpandmax(Issue& issue) { combine(issue, Axis::column, Binary::max); }
void tcolexpandmin(Issue& issue) { combine(issue, Axis::column, Binary::min); }
void tcolexpandexpdif(Issue& issue) { combine(issue, Axis::column, Binary::sub, true); }

}  // namespace kiln::emu::behaviour
