#include "tools/cases/operator_tensors.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "isa/support/arithmetic.h"
#include "isa/support/error.h"
#include "isa/support/parse_whole.h"
#include "isa/support/text.h"
#include "tools/tensor/compare.h"

namespace kiln::cases {
namespace {

// The first of the characters that is outside all brackets, or else the end.
size_t find_outside_brackets(std::string_view text, std::string_view characters) {
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    depth += text[at] == '(' ? 1 : text[at] == ')' ? -1 : 0;
    if (depth == 0 && characters.find(text[at]) != text.npos) return at;
  }
  return text.size();
}

void read_from_file(op::Tensor& tensor, const std::string& path) {
  if (path.empty()) throw InputError("the path is missing");
  const tensor::TensorFile file(path);
  if (tensor.shape) {
    file.require({op::stored_as(tensor.type), *tensor.shape});
  } else if (const auto& header = file.header()) {
    const bool is_double = header->kind == 'f' && header->item_bytes == sizeof(double);
    tensor.type = header->kind == 'b' ? C_DT_BOOL
                  : is_double         ? C_DT_DOUBLE
                                      : op::type_of(file.spec().type);
    tensor.shape = header->shape;
  } else {
    throw InputError(
        fmt::format("{} is raw bytes, so say what it holds, as in f16:4x128:{}", path, path));
  }
  tensor.read = [file](std::span<std::byte> content) { file.read(content); };
}

}  // namespace

std::pair<std::string, std::string> name_and_value(std::string_view option, std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == text.npos || trim(text.substr(0, equals)).empty()) {
    throw InputError(fmt::format("{} {}: write it as NAME=VALUE", option, text));
  }
  return {std::string(trim(text.substr(0, equals))), std::string(text.substr(equals + 1))};
}

Dimensions::Dimensions(const std::vector<std::string>& assignments) {
  for (const std::string& assignment : assignments) {
    const auto [name, text] = name_and_value("--param", assignment);
    const std::optional<double> size = parse_whole<double>(trim(text));
    if (!size) throw InputError(fmt::format("--param {}: '{}' is not a number", assignment, text));
    sizes_[name] = *size;
    unused_.insert(name);
  }
}

std::optional<reference::Value> Dimensions::find(const std::string& name) {
  unused_.erase(name);
  return sizes_.contains(name) ? std::optional(reference::Value(sizes_.at(name))) : std::nullopt;
}

std::vector<std::string_view> Dimensions::names() const {
  std::vector<std::string_view> all;
  all.reserve(sizes_.size());
  for (const auto& [name, size] : sizes_) all.emplace_back(name);
  return all;
}

reference::Value Dimensions::query(const std::string& function, const std::string&,
                                   const std::optional<reference::Value>&) {
  throw InputError(fmt::format("{}() is for test cases", function));
}

void Dimensions::require_all_used() const {
  if (unused_.empty()) return;
  throw InputError(
      fmt::format("nothing uses the size {0}; name it in a shape, as in --input x=f16:4x{0}",
                  *unused_.begin()));
}

std::string Dimensions::expand(std::string_view text) {
  std::string expanded;
  for (size_t open = 0; !sizes_.empty() && (open = text.find('{')) != text.npos;) {
    const size_t close = text.find('}', open);
    if (close == text.npos) break;
    const reference::Node node =
        reference::parse_expression(text.substr(open + 1, close - open - 1));
    expanded += std::string(text.substr(0, open)) + reference::evaluate(node, *this).to_string();
    text.remove_prefix(close + 1);
  }
  return expanded + std::string(text);
}

tensor::Shape Dimensions::shape_of(std::string_view text) {
  if (text == "scalar") return {};
  if (const auto plain = tensor::parse_shape(text)) return *plain;
  tensor::Shape shape;
  try {
    for (std::string_view rest = text;; rest.remove_prefix(1)) {
      const size_t end = find_outside_brackets(rest, "x");
      shape.push_back(
          reference::evaluate(reference::parse_expression(rest.substr(0, end)), *this).size());
      rest.remove_prefix(end);
      if (rest.empty()) return shape;
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format(
        "'{}' is not a shape like 128x256, or MxN with --param or --sweep for each name: {}", text,
        error.what()));
  }
}

op::Tensor Dimensions::take_type_and_shape(std::string_view& text) {
  const size_t colon = text.find(':');
  std::error_code ignored;
  // Paths may hold colons too.
  if (colon == text.npos || std::filesystem::exists(text, ignored)) return {};
  const std::string_view rest = text.substr(colon + 1);
  const std::string_view sizes = rest.substr(0, find_outside_brackets(rest, ":="));
  const std::optional<C_DataType> type = op::find_type(text.substr(0, colon));
  if (!type && tensor::parse_shape(sizes))
    tensor::parse_type(text.substr(0, colon));  // for its message
  if (!type) return {};
  text = rest.substr(sizes.size());
  const op::Tensor tensor{*type, shape_of(sizes)};
  tensor::element_count(*tensor.shape);
  return tensor;
}

void Dimensions::generate(op::Tensor& tensor, const std::string& name,
                          std::string_view expression) {
  const tensor::Spec spec{op::stored_as(tensor.type), *tensor.shape};
  // An integer may be an index, and 0 is the likeliest to be a valid one.
  const std::string_view by_default = is_integer(spec.type)     ? "0"
                                      : spec.type == Type::e8m0 ? "1"
                                                                : "normal()";
  const reference::Node node =
      reference::parse_expression(expression.empty() ? by_default : expression);
  uint64_t seed = 0;
  for (const char letter : name) seed = scramble(seed + static_cast<uint8_t>(letter));
  reference::Value value = reference::evaluate(node, *this, &spec.shape, seed);
  if (value.numbers().size() != 1 && value.numbers().size() != spec.elements())
    value = reference::broadcast(value, spec.shape);
  tensor.read = [spec, value](std::span<std::byte> content) {
    tensor::encode(spec, value.numbers(), content);
  };
}

op::Tensor Dimensions::input(const std::string& name, std::string_view text, std::string& path) {
  op::Tensor tensor = take_type_and_shape(text);
  if (tensor.shape && !text.starts_with(':')) {
    generate(tensor, name, text.substr(text.empty() ? 0 : 1));
  } else {
    path = text.substr(tensor.shape ? 1 : 0);
    read_from_file(tensor, path);
  }
  return tensor;
}

op::Tensor Dimensions::output(std::string_view text, std::string& path) {
  const op::Tensor tensor = take_type_and_shape(text);
  if (tensor.shape && text.empty()) return tensor;
  path = text.substr(tensor.shape ? 1 : 0);
  if (path.empty() || (tensor.shape && !text.starts_with(':')))
    throw InputError("write it as NAME=[TYPE:SHAPE:]PATH");
  return tensor;
}

}  // namespace kiln::cases
