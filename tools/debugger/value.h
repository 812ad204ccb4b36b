// Expressions at the prompt: C's operators over registers, memory, buffers and tiles.
#pragma once

#include "tools/debugger/location.h"

namespace kiln::debugger {

// Stands for double, which the NPU has no name for.
inline constexpr Type kDouble = Type::none;

struct Value {
  enum class Form : uint8_t { number, pointer, array, tile, object };

  Form form = Form::number;
  Type type = Type::i64;                 // of the number, or of the elements
  uint64_t bits = 0;                     // of the number, or the address of the elements
  std::optional<uint64_t> address = {};  // where the number is kept
  std::optional<unsigned> in_register = {};
  std::vector<uint64_t> shape = {};  // of an array or a tile
  Layout layout = Layout::nd;
  const isa::Tile* tile = nullptr;
  const linker::DataType* data_type = nullptr;  // of a C++ number, object or pointer to one
  Storage storage = {};                         // of an object

  [[nodiscard]] bool is_real() const { return form == Form::number && !is_integer(type); }
  [[nodiscard]] double real() const;
  [[nodiscard]] int64_t integer() const;
};

constexpr uint64_t size_of(Type type, uint64_t count = 1) {
  return type == kDouble ? 8 * count : bytes_of(type, count);
}

// Both throw InputError. `history` holds $1, $2 and so on. `assigns` allows `=`. C++ variables are
// those of `frame`.
Value evaluate(std::string_view text, Debugger& debugger, CoreId core,
               const std::vector<Value>& history, bool assigns = false, size_t frame = 0);
// Looks for mistakes of syntax and unknown names, without reading the machine.
void check_expression(std::string_view text, Debugger& debugger, const std::vector<Value>& history);

// A register (with its $), a buffer, a tile or a symbol.
Value named_value(std::string_view name, Debugger& debugger, CoreId core, bool reads);
std::vector<std::string> value_names(Debugger& debugger);

// The bytes that the value occupies, or that it points to.
struct Extent {
  uint64_t address = 0;
  uint64_t bytes = 0;
};
Extent extent_of(const Value& value);

// The bits of the elements of an array or a tile, in row-major order.
std::vector<uint64_t> elements_of(const Value& value, Inspector& look, CoreId core);

// `letter` is a format of gdb's: x d u o t c f, or 0 for the type's own.
std::string format_number(Type type, uint64_t bits, char letter = 0);
std::string format_value(const Value& value, Inspector& look, CoreId core, char letter,
                         uint64_t max_elements);
// The first few elements.
std::string format_bytes(Type type, std::span<const std::byte> bytes);
uint64_t element_at(Type type, std::span<const std::byte> bytes, uint64_t index);

}  // namespace kiln::debugger
