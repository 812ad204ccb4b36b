// What an expression or a variable stands for. Failures throw InputError.
#pragma once

#include "tools/debugger/storage.h"

namespace kiln::debugger {

// Stands for double, which the NPU has no name for.
inline constexpr Type kDouble = Type::none;

constexpr unsigned width_of(Type type) { return type == kDouble ? 64 : bits_of(type); }
constexpr uint64_t size_of(Type type, uint64_t count = 1) {
  return type == kDouble ? 8 * count : bytes_of(type, count);
}

// The part of one dimension that a subscript has chosen. A plain index drops the dimension.
struct Range {
  uint64_t first = 0;
  uint64_t count = 1;
  bool is_dropped = false;
};

struct Value {
  // An array is any run of numbers in memory: a C array, a tensor, a buffer, or a part of one.
  // An object is a structure, or an array of anything else.
  enum class Form : uint8_t { number, pointer, array, tile, object, queue };

  Form form = Form::number;
  Type type = Type::i64;                 // of the number, or of the elements
  uint64_t bits = 0;                     // of the number, or the address of the elements
  std::optional<uint64_t> address = {};  // where the number is kept
  std::optional<unsigned> in_register = {};
  std::vector<uint64_t> shape = {};  // of an array or a tile, as it is stored
  std::vector<Range> window = {};    // one for each dimension, or none for the whole
  Layout layout = Layout::nd;
  const isa::Tile* tile = nullptr;
  const linker::DataType* data_type = nullptr;  // of a number, an object, or what a pointer is to
  Storage storage = {};                         // of an object
  std::vector<Value> buffers = {};              // of a queue
  std::string state = {};                       // of a queue's buffer
  bool is_from_twin = false;

  [[nodiscard]] bool is_real() const { return form == Form::number && !is_integer(type); }
  [[nodiscard]] bool has_elements() const { return form == Form::array || form == Form::tile; }
  [[nodiscard]] double real() const;
  [[nodiscard]] int64_t integer() const;
};

// Values of earlier expressions, which are $1, $2 and so on, and those that `set $name` has kept.
struct Remembered {
  std::vector<Value> history;
  std::map<std::string, Value, std::less<>> named;
};

Value integer_value(int64_t number);
Value real_value(double number);
Value pointer_value(Type type, uint64_t address);
Value array_value(Type type, uint64_t address, std::vector<uint64_t> shape);
Value load_value(Type type, uint64_t address, const Scope& scope);
Value buffer_of_tile(Value tile, uint64_t index);
// The order that the chip expects of a matrix in this memory.
Layout usual_layout(Space space, const emu::Profile& chip);

// The bytes that the value occupies, or that it points to. A window's may include others between.
struct Extent {
  uint64_t address = 0;
  uint64_t bytes = 0;
};
Extent extent_of(const Value& value);

// Of an array or a tile, as far as its window goes. Elements are numbered in row-major order.
std::vector<uint64_t> shown_shape(const Value& value);
uint64_t element_count(const Value& value);
Value nth_element(const Value& value, uint64_t number, const Scope& scope);
std::vector<uint64_t> bits_of_elements(const Value& value, const Scope& scope);

// `first`, or with `is_slice` from `first` up to `end`.
struct Subscript {
  uint64_t first = 0;
  std::optional<uint64_t> end = {};
  bool is_slice = false;
};
// One subscript for each of the first dimensions.
Value part_of(Value array, std::span<const Subscript> subscripts, const Scope& scope);

uint64_t element_at(Type type, std::span<const std::byte> bytes, uint64_t index);

}  // namespace kiln::debugger
