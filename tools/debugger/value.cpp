#include "tools/debugger/value.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "isa/numbers/numbers.h"
#include "isa/types/layout.h"

namespace kiln::debugger {
namespace {

using Form = Value::Form;

constexpr uint64_t kMaxElements = uint64_t{1} << 26;

// The last two dimensions, as they are stored.
MatrixShape matrix_of(const Value& value) {
  const size_t rank = value.shape.size();
  MatrixShape matrix{value.layout, rank > 1 ? value.shape[rank - 2] : 1, value.shape.back(),
                     kFractalRows};
  if (value.type != kDouble && space_at(value.bits) != Space::l0c) matrix.c0 = c0_of(value.type);
  if (value.tile != nullptr && value.layout == Layout::nd)
    matrix.cols = round_up(matrix.cols, c0_of(value.type));
  return matrix;
}

Range range_of(const Value& value, size_t dimension) {
  return value.window.empty() ? Range{0, value.shape[dimension]} : value.window[dimension];
}

// How many stored elements lie before the one that is shown with this number.
uint64_t stored_position(const Value& value, uint64_t number) {
  uint64_t position = 0, stride = 1;  // in row-major order of the whole
  for (size_t dimension = value.shape.size(); dimension-- > 0;) {
    const Range range = range_of(value, dimension);
    position += (range.first + number % range.count) * stride;
    number /= range.count;
    stride *= value.shape[dimension];
  }
  const MatrixShape matrix = matrix_of(value);
  const uint64_t row = position / value.shape.back();
  return row / matrix.rows * matrix.elements() +
         matrix.offset(row % matrix.rows, position % value.shape.back());
}

void narrow(Range& range, const Subscript& subscript) {
  const uint64_t end =
      subscript.is_slice ? subscript.end.value_or(range.count) : subscript.first + 1;
  if (subscript.first >= end || end > range.count) {
    const auto first = static_cast<int64_t>(subscript.first);
    throw InputError(fmt::format("{} is not within a dimension of {}.",
                                 subscript.is_slice
                                     ? fmt::format("{}:{}", first, static_cast<int64_t>(end))
                                     : std::to_string(first),
                                 range.count));
  }
  range = {range.first + subscript.first, end - subscript.first, !subscript.is_slice};
}

}  // namespace

double Value::real() const {
  if (!is_real())
    return type == Type::u64 ? static_cast<double>(bits) : static_cast<double>(integer());
  return type == kDouble ? std::bit_cast<double>(bits) : decode_number(type, bits);
}

int64_t Value::integer() const {
  if (form == Form::queue || (form == Form::object && !storage.address))
    throw InputError("That is not a number.");
  if (is_real()) return static_cast<int64_t>(encode_number(Type::i64, real(), Rounding::trunc));
  if (has_elements()) return static_cast<int64_t>(extent_of(*this).address);
  return form != Form::number || is_unsigned(type) ? static_cast<int64_t>(bits)
                                                   : sign_extend(bits, bits_of(type));
}

Value integer_value(int64_t number) { return {.bits = static_cast<uint64_t>(number)}; }

Value real_value(double number) {
  return {.type = kDouble, .bits = std::bit_cast<uint64_t>(number)};
}

Value pointer_value(Type type, uint64_t address) {
  return {.form = Form::pointer, .type = type, .bits = address};
}

Value array_value(Type type, uint64_t address, std::vector<uint64_t> shape) {
  return {.form = Form::array, .type = type, .bits = address, .shape = std::move(shape)};
}

Value load_value(Type type, uint64_t address, const Scope& scope) {
  const uint64_t bits = element_at(type, scope.read(address, size_of(type)), 0);
  if (width_of(type) < 8) return {.type = type, .bits = bits};
  return {.type = type, .bits = bits, .address = address};
}

Value buffer_of_tile(Value tile, uint64_t index) {
  tile.bits += index % tile.tile->count * tile.tile->buffer_bytes;
  tile.form = Form::array;
  return tile;
}

Layout usual_layout(Space space, const emu::Profile& chip) {
  if (space == Space::l0a) return chip.l0a_layout;
  if (space == Space::l0b) return Layout::zn;
  return space == Space::l1 || space == Space::l0c ? Layout::nz : Layout::nd;
}

Extent extent_of(const Value& value) {
  if (value.form == Form::object)
    return {static_cast<uint64_t>(value.integer()), value.data_type->bytes};
  if (value.address) return {*value.address, size_of(value.type)};
  if (!value.has_elements()) {
    return {static_cast<uint64_t>(value.integer()),
            value.form == Form::pointer ? size_of(value.type) : 1};
  }
  const uint64_t count = element_count(value);
  if (count == 0) return {value.bits, 0};
  const uint64_t skipped = stored_position(value, 0) * width_of(value.type) / 8;
  return {value.bits + skipped,
          size_of(value.type, stored_position(value, count - 1) + 1) - skipped};
}

std::vector<uint64_t> shown_shape(const Value& value) {
  std::vector<uint64_t> shape;
  for (size_t dimension = 0; dimension < value.shape.size(); ++dimension) {
    const Range range = range_of(value, dimension);
    if (!range.is_dropped) shape.push_back(range.count);
  }
  return shape;
}

uint64_t element_count(const Value& value) {
  uint64_t count = 1;
  for (const uint64_t side : shown_shape(value)) count *= side;
  return count;
}

Value nth_element(const Value& value, uint64_t number, const Scope& scope) {
  const uint64_t position = stored_position(value, number);
  const uint64_t address = value.bits + position * width_of(value.type) / 8;
  if (width_of(value.type) >= 8) return load_value(value.type, address, scope);
  return {.type = value.type, .bits = element_at(value.type, scope.read(address, 1), position % 2)};
}

std::vector<uint64_t> bits_of_elements(const Value& value, const Scope& scope) {
  const uint64_t count = element_count(value);
  if (count > kMaxElements) {
    throw InputError(fmt::format("That is more than {} elements; take a part, as in NAME[0:100].",
                                 kMaxElements));
  }
  const Extent extent = extent_of(value);
  const std::vector<std::byte> bytes = scope.read(extent.address, extent.bytes);
  const uint64_t skipped = (extent.address - value.bits) * 8 / width_of(value.type);
  std::vector<uint64_t> elements(count);
  for (uint64_t i = 0; i < count; ++i)
    elements[i] = element_at(value.type, bytes, stored_position(value, i) - skipped);
  return elements;
}

Value part_of(Value array, std::span<const Subscript> subscripts, const Scope& scope) {
  const size_t rank = shown_shape(array).size();
  if (subscripts.size() > rank) {
    throw InputError(
        fmt::format("That has {} dimension{}; $matrix(NAME, ROWS, COLUMNS) gives a tensor two.",
                    rank, rank == 1 ? "" : "s"));
  }
  if (array.window.empty()) {
    for (const uint64_t side : array.shape) array.window.push_back({0, side});
  }
  auto next = subscripts.begin();
  for (Range& range : array.window) {
    if (!range.is_dropped && next != subscripts.end()) narrow(range, *next++);
  }
  array.form = Form::array;
  return shown_shape(array).empty() ? nth_element(array, 0, scope) : array;
}

uint64_t element_at(Type type, std::span<const std::byte> bytes, uint64_t index) {
  return load_element(type == kDouble ? Type::u64 : type, bytes.data(), index);
}

}  // namespace kiln::debugger
