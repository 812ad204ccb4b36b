#include "tools/debugger/format.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/support/arithmetic.h"
#include "tools/debugger/value_tree.h"

namespace kiln::debugger {
namespace {

using Form = Value::Form;

constexpr int kMaxNesting = 6;
constexpr uint64_t kElementsInSummaries = 8;
constexpr uint64_t kLongestString = 200;

std::string format_matrix(const Value& value, const Scope& scope, const Style& style) {
  const uint64_t cols = shown_shape(value).back(), rows = element_count(value) / cols;
  const uint64_t limit = style.max_elements;
  const uint64_t shown_cols = std::clamp<uint64_t>(limit / std::min<uint64_t>(rows, 16), 1, cols);
  const uint64_t shown_rows = std::clamp<uint64_t>(limit / shown_cols, 1, rows);
  std::vector<std::string> cells;
  size_t width = 0;
  for (uint64_t i = 0; i < shown_rows * shown_cols; ++i) {
    const Value cell = nth_element(value, i / shown_cols * cols + i % shown_cols, scope);
    cells.push_back(format_number(value.type, cell.bits, style.letter));
    width = std::max(width, cells.back().size());
  }
  std::string text = type_name(value);
  for (uint64_t i = 0; i < cells.size(); ++i) {
    if (i % shown_cols == 0) text += fmt::format("\n{:>5}:", i / shown_cols);
    text += fmt::format(" {:>{}}", cells[i], width);
    if ((i + 1) % shown_cols == 0 && shown_cols < cols) text += " ...";
  }
  return shown_rows < rows ? text + "\n  ..." : text;
}

// `item` gives the text of each of the first `limit`.
template <class Item>
std::string format_list(uint64_t count, uint64_t limit, const Item& item) {
  std::string text = "{";
  for (uint64_t i = 0; i < std::min(count, limit); ++i) text += (i > 0 ? ", " : "") + item(i);
  return text + (count > limit ? "...}" : "}");
}

std::string format_scalar(const Value& value, const Scope& scope, char letter) {
  if (value.form == Form::number && value.data_type != nullptr && letter == 0) {
    const auto& names = value.data_type->enumerators;
    if (const auto name = names.find(value.integer()); name != names.end()) return name->second;
    if (value.data_type->name == "bool") return value.bits != 0 ? "true" : "false";
  }
  const bool is_address = value.form == Form::pointer || value.in_register == emu::reg::kPc;
  if (letter == 'a' || (is_address && letter == 0))
    return scope.look().describe_address(scope.core, value.bits);
  return format_number(is_address ? Type::u64 : value.type, value.bits, letter);
}

std::string format_nested(const Value& value, const Scope& scope, const Style& style, int depth);

std::string format_child(const Child& child, const Scope& scope, const Style& style, int depth) {
  if (!child.value) return fmt::format("<{}>", child.error);
  try {
    return format_nested(*child.value, scope, style, depth);
  } catch (const InputError& error) {
    return fmt::format("<{}>", error.what());
  }
}

std::string format_children(const Value& value, const Scope& scope, const Style& style, int depth) {
  if (depth == kMaxNesting) return "{...}";
  const Style inner{style.letter, std::min(style.max_elements, kElementsInSummaries), true};
  const bool is_numbered = has_numbered_children(value);
  const uint64_t limit = is_numbered ? style.max_elements : UINT64_MAX;
  return format_list(child_count(value), limit, [&](uint64_t index) {
    const Child child = child_of(value, index, scope);
    const std::string text = format_child(child, scope, inner, depth + 1);
    if (value.form == Form::queue) return fmt::format("{} {}", value.buffers[index].state, text);
    return is_numbered ? text : fmt::format("{} = {}", child.name, text);
  });
}

std::string format_nested(const Value& value, const Scope& scope, const Style& style, int depth) {
  if (value.form == Form::object || value.form == Form::queue)
    return format_children(value, scope, style, depth);
  if (!value.has_elements()) return format_scalar(value, scope, style.letter);
  if (shown_shape(value).size() > 1 && element_count(value) > 0 && !style.one_line)
    return format_matrix(value, scope, style);
  return format_list(element_count(value), style.max_elements, [&](uint64_t i) {
    return format_number(value.type, nth_element(value, i, scope).bits, style.letter);
  });
}

}  // namespace

std::string format_value(const Value& value, const Scope& scope, const Style& style) {
  return format_nested(value, scope, style, 0);
}

std::string summarise(const Child& child, const Scope& scope, char letter) {
  // Starting deeper keeps the members of members out.
  constexpr int kDepth = kMaxNesting - 2;
  std::string text = format_child(child, scope, {letter, kElementsInSummaries, true}, kDepth);
  if (!child.value) return text;
  if (child.value->has_elements()) text = type_name(*child.value) + " " + text;
  for (const std::string& caution : cautions_about(*child.value, scope))
    text += fmt::format(" ({})", caution);
  return text;
}

std::string format_number(Type type, uint64_t bits, char letter) {
  const Value value{.type = type, .bits = bits};
  switch (letter) {
    case 'x':
      return fmt::format("{:#x}", bits);
    case 'o':
      return fmt::format("{:#o}", bits);
    case 't':
      return fmt::format("{:b}", bits);
    case 'u':
      return std::to_string(value.is_real() ? static_cast<uint64_t>(value.integer()) : bits);
    case 'd':
      return std::to_string(value.is_real() ? value.integer() : sign_extend(bits, width_of(type)));
    case 'c': {
      const auto c = static_cast<unsigned char>(bits);
      return c >= ' ' && c < 0x7f ? fmt::format("{} '{}'", +c, static_cast<char>(c))
                                  : fmt::format("{} '\\{:03o}'", +c, +c);
    }
    default:
      if (type == kDouble) return fmt::format("{}", value.real());
      if (type == Type::f32) return fmt::format("{}", static_cast<float>(value.real()));
      if (value.is_real()) return fmt::format("{:.5g}", value.real());
      return is_unsigned(type) ? std::to_string(bits) : std::to_string(value.integer());
  }
}

std::string format_bytes(Type type, std::span<const std::byte> bytes) {
  constexpr uint64_t kShown = 16;
  const auto item = [&](uint64_t i) { return format_number(type, element_at(type, bytes, i)); };
  const uint64_t count = bytes.size() * 8 / width_of(type);
  return count == 1 ? item(0) : format_list(count, kShown, item);
}

std::string read_string(uint64_t address, const Scope& scope) {
  std::string text;
  while (text.size() < kLongestString) {
    const auto c = static_cast<char>(scope.read(address + text.size(), 1)[0]);
    if (c == 0) break;
    text += c;
  }
  return text;
}

}  // namespace kiln::debugger
