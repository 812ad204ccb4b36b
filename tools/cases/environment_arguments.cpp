// The part of Environment that turns the arguments of a case into bytes.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "isa/numbers/numbers.h"
#include "isa/support/text.h"
#include "tools/cases/environment.h"
#include "tools/run/arguments.h"

namespace kiln::cases {
namespace {

Value rounded(const Value& value, Type type) {
  std::vector<double> numbers(value.numbers().begin(), value.numbers().end());
  for (double& number : numbers) number = decode_number(type, encode_number(type, number));
  return {value.shape(), std::move(numbers)};
}

// These go to the kernel digit for digit, as a double would round those beyond 2^53.
bool is_integer_literal(std::string_view text) {
  const bool hex = text.starts_with("0x");
  text.remove_prefix(hex ? 2 : text.starts_with('-') ? 1 : 0);
  return !text.empty() &&
         text.find_first_not_of(hex ? "0123456789abcdefABCDEF" : "0123456789") == text.npos;
}

}  // namespace

tensor::Spec Environment::work_out_spec(size_t argument) {
  const Item& item = *arguments_[argument].item;
  if (item.has("bytes")) return {Type::none, {size(item.need("bytes"))}};
  if (item.has("fields") || item.has("struct")) {
    return {Type::none, {structure(argument, {}).size()}};
  }
  tensor::Spec spec;
  if (item.has("file") && !(item.has("type") && item.has("shape"))) {
    const tensor::TensorFile file(run_.resolve(text_of(item, "file")));
    spec = item.has("type") && file.header() ? tensor::Spec{Type::none, file.header()->shape}
                                             : file.spec();
    if (!file.header() && item.has("type")) {
      spec.shape[0] = spec.shape[0] * 8 / bits_of(tensor::parse_type(text_of(item, "type")));
    }
  }
  if (item.has("type") || !item.has("file")) {
    spec.type = tensor::parse_type(text(item.need("type")));
  }
  if (item.has("shape") || !(item.has("file") || item.has("init"))) {
    const Item& shape = item.need("shape");
    const Value sizes = value(shape);
    spec.shape.clear();
    for (const double size : sizes.numbers()) spec.shape.push_back(Value(size).size());
  } else if (item.has("init")) {
    spec.shape = value(item.need("init")).shape();
  }
  if (item.has("layout")) {
    const std::optional<Layout> layout = parse_name<Layout>(lower_case(text_of(item, "layout")));
    if (!layout || layout == Layout::none) item.fail("the layouts are nd, dn, nz, zz, zn and nn");
    spec.layout = *layout;
  }
  spec.c0 = size_of(item, "c0").value_or(0);
  if (spec.c0 > kFractalBytes) item.fail("c0 is at most 512");
  return spec;
}

const tensor::Spec& Environment::spec(size_t argument) {
  if (!specs_.contains(argument)) {
    arguments_[argument].item->blame([&] {
      kept(fmt::format("the shape of {}", arguments_[argument].name), {}, [&] {
        specs_[argument] = work_out_spec(argument);
        return Value(static_cast<double>(specs_[argument].elements()));
      });
    });
  }
  return specs_.at(argument);
}

// One number for all elements, or a tensor in the argument's shape.
Value Environment::fitted(size_t argument, std::string_view key, unsigned device) {
  const CaseArgument& owner = arguments_[argument];
  const Item& item = owner.item->need(key);
  const tensor::Spec& wanted = spec(argument);
  const std::string name = fmt::format("{} of {}", key, owner.name);
  return item.blame([&] {
    return kept(name, {device}, [&] {
      const Value found = value(item, {device}, &wanted.shape, name);
      if (found.numbers().size() == 1) return found.reshaped({});
      const bool other_sizes = found.rank() == wanted.shape.size() &&
                               found.shape() != wanted.shape &&
                               std::ranges::count(found.shape(), 1) == 0;
      if (found.numbers().size() == wanted.elements() && !other_sizes) {
        return found.reshaped(wanted.shape);
      }
      return reference::broadcast(found, wanted.shape);
    });
  });
}

// The file holds the plain matrix, which the buffer may store in another layout.
std::vector<std::byte> Environment::stored_file(size_t argument, const Item& path,
                                                unsigned device) {
  return path.blame([&] {
    const tensor::Spec& stored = spec(argument);
    const tensor::Spec plain{stored.type, stored.shape};
    const tensor::TensorFile file(run_.resolve(text(path, {device})));
    std::vector<std::byte> content = tensor::read_golden(file, plain).content;
    if (stored.layout == Layout::nd) return content;
    std::vector<std::byte> arranged(stored.bytes());
    for (uint64_t i = 0, count = plain.elements(); i < count; ++i) {
      store_element(plain.element_type(), arranged.data(), stored.position(i),
                    load_element(plain.element_type(), content.data(), i));
    }
    return arranged;
  });
}

Value Environment::initial(size_t argument, At at) {
  const Item& item = *arguments_[argument].item;
  if (arguments_[argument].kind == CaseArgument::Kind::scalar) {
    const std::string type = text(item.need("type"), at);
    const Value given = value(item.need("value"), at);
    return type == "f64" ? given : rounded(given, tensor::parse_type(type));
  }
  if (item.has("fields") || item.has("struct")) throw InputError("a structure is not a number");
  const tensor::Spec& stored = spec(argument);
  if (item.has("file")) {
    return {stored.shape,
            tensor::decode(stored, stored_file(argument, item.need("file"), at.device))};
  }
  const Value first = item.has("init") ? fitted(argument, "init", at.device) : Value(0.0);
  return reference::broadcast(rounded(first, stored.element_type()), stored.shape);
}

void Environment::fill(size_t argument, unsigned device, std::span<std::byte> content) {
  const Item& item = *arguments_[argument].item;
  if (item.has("init")) {
    tensor::encode(spec(argument), fitted(argument, "init", device).numbers(), content);
    return;
  }
  const std::vector<std::byte> bytes = item.has("file")
                                           ? stored_file(argument, item.need("file"), device)
                                           : structure(argument, {device});
  if (bytes.size() != content.size()) item.fail("its size differs from device to device");
  std::ranges::copy(bytes, content.begin());
}

tensor::Golden Environment::golden(size_t argument, unsigned device) {
  const Item& item = *arguments_[argument].item;
  const tensor::Spec& stored = spec(argument);
  tensor::Golden golden;
  if (item.has("expect_file")) {
    golden.content = stored_file(argument, item.need("expect_file"), device);
  } else {
    golden.content.resize(stored.bytes());
    tensor::encode(stored, fitted(argument, "expect", device).numbers(), golden.content);
  }
  if (item.has("where")) {
    const Value mask = reference::broadcast(fitted(argument, "where", device), stored.shape);
    for (const double number : mask.numbers()) golden.compared.push_back(number != 0);
  }
  return golden;
}

emu::Argument Environment::scalar(const std::string& type, const Item& given, At at) {
  return given.blame([&] {
    const std::string_view literal = trim(given.text);
    const bool whole = type.starts_with('i') || type.starts_with('u');
    if (whole && is_integer_literal(literal)) return run::scalar_argument(type, literal);
    const double computed = number(given, at);
    return run::scalar_argument(type, computed == std::trunc(computed)
                                          ? fmt::format("{:.0f}", computed)
                                          : fmt::format("{}", computed));
  });
}

emu::Argument Environment::typed_scalar(const Item& item, At at) {
  const std::string whole = text(item, at);
  const size_t colon = whole.find(':');
  if (colon == std::string::npos) item.fail(fmt::format("write '{}' as TYPE:EXPRESSION", whole));
  Item expression = item;
  expression.text = whole.substr(colon + 1);
  return scalar(std::string(trim(whole.substr(0, colon))), expression, at);
}

std::vector<std::byte> Environment::structure(size_t argument, At at) {
  const Item& item = *arguments_[argument].item;
  if (const Item* path = item.find("struct")) {
    return path->blame([&] { return run::struct_argument(run_.resolve(text(*path, at))).content; });
  }
  std::vector<std::byte> content;
  uint64_t alignment = 1;
  for (const Item& field : item.each("fields")) {
    const uint64_t bits = typed_scalar(field, at).bits;
    const std::string whole = text(field, at);
    const std::string type(trim(whole.substr(0, whole.find(':'))));
    const uint64_t bytes = type == "f64" ? sizeof(double) : bytes_of(tensor::parse_type(type));
    alignment = std::max(alignment, bytes);
    content.resize(round_up(content.size(), bytes) + bytes);
    std::memcpy(&content[content.size() - bytes], &bits, bytes);
  }
  if (content.empty()) item.fail("a structure needs at least one field");
  content.resize(round_up(content.size(), alignment));
  return content;
}

emu::Argument Environment::pass(size_t argument, At at) {
  const Item& item = *arguments_[argument].item;
  switch (arguments_[argument].kind) {
    case CaseArgument::Kind::scalar:
      return scalar(text(item.need("type"), at), item.need("value"), at);
    case CaseArgument::Kind::structure:
      return {emu::Argument::Kind::structure, 0, structure(argument, at)};
    default:
      return {emu::Argument::Kind::integer, address(argument, at.device)};
  }
}

}  // namespace kiln::cases
