#include "tools/debugger/operators.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/numbers/numbers.h"
#include "isa/support/arithmetic.h"
#include "tools/debugger/variables.h"

namespace kiln::debugger {
namespace {

using Form = Value::Form;

constexpr int64_t kMaxCount = 1 << 26;

uint64_t checked_count(int64_t count, std::string_view what) {
  if (count < 1 || count > kMaxCount)
    throw InputError(fmt::format("{} must be 1 to {}.", what, kMaxCount));
  return static_cast<uint64_t>(count);
}

template <class Number>
std::optional<Value> compared(std::string_view op, Number a, Number b) {
  if (op == "==" || op == "!=") return integer_value((a == b) == (op == "=="));
  if (op == "<" || op == ">") return integer_value(op == "<" ? a < b : a > b);
  if (op == "<=" || op == ">=") return integer_value(op == "<=" ? a <= b : a >= b);
  return std::nullopt;
}

Value apply_real(std::string_view op, double a, double b) {
  if (const auto result = compared(op, a, b)) return *result;
  if (op == "+" || op == "-") return real_value(op == "+" ? a + b : a - b);
  if (op == "*" || op == "/") return real_value(op == "*" ? a * b : a / b);
  throw InputError(fmt::format("'{}' takes integers.", op));
}

Value apply_integer(std::string_view op, int64_t a, int64_t b) {
  const auto x = static_cast<uint64_t>(a), y = static_cast<uint64_t>(b);
  if (const auto result = compared(op, a, b)) return *result;
  if (op == "/" || op == "%") {
    if (b == 0) throw InputError("Division by zero.");
    if (b == -1) return {.bits = op == "/" ? -x : 0};
    return integer_value(op == "/" ? a / b : a % b);
  }
  if (op == "<<") return {.bits = y < 64 ? x << y : 0};
  if (op == ">>") return integer_value(a >> std::min<uint64_t>(y, 63));
  if (op == "+" || op == "-") return {.bits = op == "+" ? x + y : x - y};
  if (op == "&" || op == "|") return {.bits = op == "&" ? x & y : x | y};
  return {.bits = op == "*" ? x * y : x ^ y};
}

uint64_t step_of(const Value& pointer) {
  const bool to_objects = pointer.form == Form::pointer && pointer.data_type != nullptr;
  return to_objects ? pointer.data_type->bytes : size_of(pointer.type);
}

Value apply_pointer(std::string_view op, const Value& left, const Value& right) {
  const auto start = static_cast<uint64_t>(left.integer());
  const auto other = static_cast<uint64_t>(right.integer());
  if (right.form != Form::number)
    return integer_value(static_cast<int64_t>(start - other) / static_cast<int64_t>(step_of(left)));
  const uint64_t offset = other * step_of(left);
  Value moved = pointer_value(left.type, op == "+" ? start + offset : start - offset);
  if (left.form == Form::pointer) moved.data_type = left.data_type;
  return moved;
}

Value at_index(const Value& value, uint64_t index, const Scope& scope) {
  if (value.form == Form::tile) return buffer_of_tile(value, index);
  if (value.form == Form::queue) {
    if (index < value.buffers.size()) return value.buffers[index];
    throw InputError(fmt::format("The queue has {} buffers.", value.buffers.size()));
  }
  if (value.data_type != nullptr) return object_at(value, index, scope);
  return nth_element(array_value(value.type, value.bits + index / 2 * size_of(value.type, 2), {2}),
                     index % 2, scope);
}

}  // namespace

bool is_true(const Value& value) { return value.real() != 0; }

Value converted(const Value& value, Type type) {
  if (type == kDouble) return real_value(value.real());
  if (!is_integer(type)) return {.type = type, .bits = encode_number(type, value.real())};
  return {.type = type, .bits = static_cast<uint64_t>(value.integer()) & low_mask(bits_of(type))};
}

Value apply(std::string_view operation, const Value& left, const Value& right) {
  if (operation == "@") {
    if (!left.address) throw InputError("Only values in memory can be extended with '@'.");
    return array_value(left.type, *left.address,
                       {checked_count(right.integer(), "The count after '@'")});
  }
  if (left.is_real() || right.is_real()) return apply_real(operation, left.real(), right.real());
  const bool moves = operation == "-" || (operation == "+" && right.form == Form::number);
  if (left.form != Form::number && moves) return apply_pointer(operation, left, right);
  return apply_integer(operation, left.integer(), right.integer());
}

Value subscripted(const Value& value, std::span<const Subscript> subscripts, const Scope& scope) {
  if (value.form == Form::number)
    throw InputError("Cast it to a pointer first, as in ((float*)$x0)[1].");
  const Subscript& first = subscripts[0];
  if (subscripts.size() == 1 && !first.is_slice && value.window.empty())
    return at_index(value, first.first, scope);
  if (value.has_elements()) return part_of(value, subscripts, scope);
  if (value.form != Form::pointer || value.data_type != nullptr)
    throw InputError("Only numbers in memory can be sliced, or indexed by row and column.");
  if (subscripts.size() > 1 || !first.end)
    throw InputError(
        "Its size is not known; write NAME[FIRST:END] or $matrix(NAME, ROWS, COLUMNS).");
  const uint64_t count = checked_count(static_cast<int64_t>(*first.end), "The end of the slice");
  return part_of(array_value(value.type, value.bits, {count}), subscripts, scope);
}

Value dereferenced(const Value& value, const Scope& scope) {
  if (value.form != Form::number && value.data_type != nullptr) return object_at(value, 0, scope);
  return load_value(value.form == Form::number ? Type::i32 : value.type,
                    static_cast<uint64_t>(value.integer()), scope);
}

Value address_of(const Value& value) {
  if (value.form == Form::object)
    return pointer_to(*value.data_type, static_cast<uint64_t>(value.integer()));
  if (!value.address && value.form == Form::number)
    throw InputError("Only values in memory have an address.");
  return pointer_value(value.type, extent_of(value).address);
}

Value as_matrix(const Value& value, int64_t rows, int64_t columns, std::optional<Layout> layout,
                const Scope& scope) {
  const bool is_pointer = value.form == Form::pointer && value.data_type == nullptr;
  if (!value.has_elements() && !value.address && !is_pointer)
    throw InputError("$matrix takes a tensor, an element of one, or a pointer to numbers.");
  const uint64_t address = extent_of(value).address;
  Value matrix =
      array_value(value.type, address,
                  {checked_count(rows, "The rows"), checked_count(columns, "The columns")});
  matrix.layout = layout.value_or(usual_layout(space_at(address), scope.debugger.machine().chip()));
  return matrix;
}

Value assign(const Value& place, const Value& source, const Scope& scope) {
  const Value value = converted(source, place.form == Form::pointer ? Type::u64 : place.type);
  if (place.in_register) {
    scope.debugger.write_register(scope.core, *place.in_register, value.bits);
  } else if (place.address) {
    const auto bytes = std::as_bytes(std::span(&value.bits, 1)).first(size_of(place.type));
    scope.debugger.write_memory(scope.core, *place.address, bytes);
  } else {
    throw InputError("Left operand of assignment is not an lvalue.");
  }
  return value;
}

}  // namespace kiln::debugger
