#include "tools/tensor/npy.h"

#include <fmt/core.h>

#include <charconv>

#include "isa/support/error.h"
#include "isa/support/text.h"

namespace kiln::tensor {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr uint64_t kDataAlignment = 64;

bool numpy_has(Type type) { return type != Type::bf16 && type > Type::none && type < Type::i4; }

char kind_of(Type type) {
  if (!numpy_has(type) || is_unsigned(type)) return 'u';
  return is_float(type) ? 'f' : 'i';
}

[[noreturn]] void damaged(std::string_view cause) {
  throw InputError(fmt::format("damaged .npy header: {}; save it again with numpy.save", cause));
}

// Reads the Python dictionary of a header.
class Reader {
 public:
  explicit Reader(std::string_view text) : text_(text) {}

  bool take(std::string_view token) {
    text_ = trim(text_);
    if (!text_.starts_with(token)) return false;
    text_.remove_prefix(token.size());
    return true;
  }

  void need(std::string_view token) {
    if (!take(token)) damaged(fmt::format("expected '{}'", token));
  }

  std::string_view quoted() {
    const char quote = take("'") ? '\'' : '"';
    if (quote == '"') need("\"");
    const size_t end = text_.find(quote);
    if (end == std::string_view::npos) damaged("a string does not end");
    const std::string_view text = text_.substr(0, end);
    text_.remove_prefix(end + 1);
    return text;
  }

  Shape shape() {
    Shape sizes;
    need("(");
    while (!take(")")) {
      uint64_t size = 0;
      const auto [end, error] = std::from_chars(text_.data(), text_.data() + text_.size(), size);
      if (error != std::errc{}) damaged("the shape is not a list of sizes");
      text_.remove_prefix(static_cast<size_t>(end - text_.data()));
      sizes.push_back(size);
      take("L");  // as Python 2 wrote them
      take(",");
    }
    return sizes;
  }

 private:
  std::string_view text_;
};

void parse_item_type(std::string_view descr, NpyHeader& header) {
  std::string_view rest = descr;
  header.big_endian = rest.starts_with('>');
  if (rest.find_first_of("<>|=") == 0) rest.remove_prefix(1);
  if (rest.size() == 2) {
    header.kind = rest[0];
    header.item_bytes = static_cast<unsigned>(rest[1] - '0');
  }
  if (rest.size() != 2 || std::string_view("fiubV").find(rest[0]) == std::string_view::npos ||
      std::string_view("1248").find(rest[1]) == std::string_view::npos) {
    throw InputError(
        fmt::format("holds items of NumPy type '{}', not plain numbers; convert them with astype",
                    valid_utf8(descr.substr(0, 20))));
  }
}

void parse_dictionary(std::string_view text, NpyHeader& header) {
  Reader reader(text);
  unsigned seen = 0;
  reader.need("{");
  while (!reader.take("}")) {
    const std::string_view key = reader.quoted();
    reader.need(":");
    if (key == "descr") {
      if (reader.take("[")) throw InputError("holds records; save one field as a plain array");
      parse_item_type(reader.quoted(), header);
      seen |= 1;
    } else if (key == "fortran_order") {
      header.fortran_order = reader.take("True");
      if (!header.fortran_order) reader.need("False");
      seen |= 2;
    } else if (key == "shape") {
      header.shape = reader.shape();
      seen |= 4;
    } else {
      damaged("it has an unknown key");
    }
    reader.take(",");
  }
  if (seen != 7) damaged("it lacks descr, fortran_order or shape");
}

}  // namespace

Type NpyHeader::type() const {
  if (kind == 'b' && item_bytes == 1) return Type::u8;
  for (size_t i = 0; i < kTypeCount; ++i) {
    const auto type = static_cast<Type>(i);
    if (numpy_has(type) && kind_of(type) == kind && bytes_of(type) == item_bytes) return type;
  }
  return Type::none;
}

bool NpyHeader::carries_bits_of(Type wanted) const {
  return !numpy_has(wanted) && bytes_of(wanted) == item_bytes && kind != 'b' &&
         (kind != 'f' || item_bytes == 1);
}

std::string NpyHeader::type_name() const {
  if (kind == 'b') return "bool";
  const char* stem = kind == 'f' ? "float" : kind == 'i' ? "int" : kind == 'u' ? "uint" : "void";
  return fmt::format("{}{}", stem, item_bytes * 8);
}

NpyHeader parse_npy_header(std::string_view start) {
  if (!start.starts_with(kMagic)) {
    throw InputError(start.empty() ? "is empty; save the array with numpy.save"
                                   : "is not in NumPy's format; save it with numpy.save, or give "
                                     "raw bytes a name that does not end in .npy");
  }
  if (start.size() < 12) damaged("the file is truncated");
  const auto byte = [&](size_t index) -> uint64_t { return static_cast<uint8_t>(start[index]); };
  if (byte(6) < 1 || byte(6) > 3) {
    throw InputError(fmt::format("has .npy version {}; save it as version 1, 2 or 3", byte(6)));
  }
  const size_t prefix = byte(6) == 1 ? 10 : 12;
  const uint64_t length =
      byte(8) | byte(9) << 8 | (prefix == 12 ? byte(10) << 16 | byte(11) << 24 : 0);
  NpyHeader header;
  header.data_offset = prefix + length;
  if (header.data_offset > kMaxNpyHeaderBytes) {
    damaged(fmt::format("it claims {} bytes, and the limit is {}", length, kMaxNpyHeaderBytes));
  }
  if (header.data_offset > start.size()) damaged("the file is truncated");
  parse_dictionary(start.substr(prefix, length), header);
  element_count(header.shape);
  return header;
}

std::string make_npy_header(const Spec& spec) {
  const Type type = spec.element_type();
  Shape shape = spec.layout == Layout::nd ? spec.shape : Shape{spec.stored_elements()};
  if (bits_of(type) < 8) {
    if (!shape.empty() && shape.back() % 2 == 0) {
      shape.back() /= 2;
    } else {
      shape = {spec.bytes()};
    }
  }
  std::string sizes;
  for (const uint64_t size : shape) sizes += fmt::format("{}{}", sizes.empty() ? "" : ", ", size);
  std::string text = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                 bytes_of(type) == 1 ? '|' : '<', kind_of(type), bytes_of(type),
                                 sizes, shape.size() == 1 ? "," : "");
  const size_t prefix = kMagic.size() + 4;
  text.resize(round_up(prefix + text.size() + 1, kDataAlignment) - prefix, ' ');
  text.back() = '\n';
  std::string header(kMagic);
  header +=
      {'\1', '\0', static_cast<char>(text.size() & 0xff), static_cast<char>(text.size() >> 8)};
  return header + text;
}

}  // namespace kiln::tensor
