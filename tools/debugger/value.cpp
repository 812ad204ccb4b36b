#include "tools/debugger/value.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "isa/assembler/instruction.h"
#include "isa/numbers/numbers.h"
#include "isa/support/error.h"
#include "isa/support/text.h"
#include "isa/table/special_registers.h"
#include "isa/types/layout.h"
#include "linker/memory_map.h"
#include "tools/debugger/variables.h"

namespace kiln::debugger {
namespace {

constexpr uint64_t kMaxElements = uint64_t{1} << 26;

unsigned width_of(Type type) { return type == kDouble ? 64 : bits_of(type); }

Value register_value(std::string_view name, Debugger& debugger, CoreId core, bool reads) {
  const auto from = [&](unsigned index, Type type) {
    const uint64_t bits =
        reads ? debugger.read_register(core, index) & low_mask(width_of(type)) : 0;
    return Value{.type = type, .bits = bits, .in_register = index};
  };
  if (const auto r = isa::parse_register(name); r && r->is_general()) {
    if (r->number == 31 && !r->is_sp) return {};
    return from(r->number, r->kind == 'x' ? Type::i64 : Type::i32);
  } else if (r && r->kind != 'q') {
    const Type type = r->kind == 'd'   ? kDouble
                      : r->kind == 's' ? Type::f32
                      : r->kind == 'h' ? Type::f16
                                       : Type::u8;
    return from(emu::reg::kFirstVector + 2 * r->number, type);
  }
  if (name == "pc") return from(emu::reg::kPc, Type::u64);
  if (name == "nzcv" || name == "cpsr") return from(emu::reg::kNzcv, Type::u32);
  if (name == "fpsr" || name == "fpcr")
    return from(name == "fpsr" ? emu::reg::kFpsr : emu::reg::kFpcr, Type::u32);
  const emu::CoreState& state = debugger.look().core(core);
  if (name == "cycle") return {.bits = debugger.machine().now()};
  if (name == "block") return {.bits = state.block.index};
  const auto specials = split(isa::kSpecialRegisterNames, ' ');
  const auto special = std::ranges::find(specials, name);
  if (special == specials.end()) {
    throw InputError(fmt::format("No register ${}{}", name, did_you_mean(name, specials)));
  }
  return {.type = Type::u64,
          .bits = state.special[static_cast<size_t>(special - specials.begin())]};
}

Value tile_value(const isa::Tile& tile, const emu::Profile& chip) {
  Layout layout = tile.layout;
  if (layout == Layout::none) {
    layout = tile.space == Space::l0a                              ? chip.l0a_layout
             : tile.space == Space::l0b                            ? Layout::zn
             : tile.space == Space::l1 || tile.space == Space::l0c ? Layout::nz
                                                                   : Layout::nd;
  }
  return {.form = Value::Form::tile,
          .type = tile.type,
          .bits = address_in(tile.space, tile.address),
          .shape = {tile.rows, tile.cols},
          .layout = layout,
          .tile = &tile};
}

// The last two dimensions, as they are stored.
MatrixShape matrix_of(const Value& value) {
  const size_t rank = value.shape.size();
  MatrixShape matrix{value.layout, rank > 1 ? value.shape[rank - 2] : 1, value.shape.back(),
                     kFractalRows};
  if (value.type != kDouble && (value.tile == nullptr || value.tile->space != Space::l0c))
    matrix.c0 = c0_of(value.type);
  if (value.tile != nullptr && value.layout == Layout::nd)
    matrix.cols = round_up(matrix.cols, c0_of(value.type));
  return matrix;
}

uint64_t matrix_count(const Value& value) {
  uint64_t count = 1;
  for (size_t i = 0; i + 2 < value.shape.size(); ++i) count *= value.shape[i];
  return count;
}

std::string format_matrix(const Value& value, const std::vector<uint64_t>& elements, char letter,
                          uint64_t limit) {
  const uint64_t cols = value.shape.back(), rows = elements.size() / cols;
  const uint64_t shown_cols =
      std::min(cols, std::max<uint64_t>(limit / std::min<uint64_t>(rows, 16), 1));
  const uint64_t shown_rows = std::min(rows, std::max<uint64_t>(limit / shown_cols, 1));
  std::vector<std::string> cells;
  size_t width = 0;
  for (uint64_t i = 0; i < shown_rows * shown_cols; ++i) {
    cells.push_back(
        format_number(value.type, elements[i / shown_cols * cols + i % shown_cols], letter));
    width = std::max(width, cells.back().size());
  }
  std::string text =
      fmt::format("{} {}x{} {}", name_of(value.type), rows, cols, name_of(value.layout));
  for (uint64_t i = 0; i < cells.size(); ++i) {
    if (i % shown_cols == 0) text += fmt::format("\n{:>5}:", i / shown_cols);
    text += fmt::format(" {:>{}}", cells[i], width);
    if ((i + 1) % shown_cols == 0 && shown_cols < cols) text += " ...";
  }
  return shown_rows < rows ? text + "\n  ..." : text;
}

}  // namespace

double Value::real() const {
  if (!is_real())
    return type == Type::u64 ? static_cast<double>(bits) : static_cast<double>(integer());
  return type == kDouble ? std::bit_cast<double>(bits) : decode_number(type, bits);
}

int64_t Value::integer() const {
  if (form == Form::object && !storage.address) throw InputError("That is not a number.");
  if (is_real()) return static_cast<int64_t>(encode_number(Type::i64, real(), Rounding::trunc));
  return form != Form::number || is_unsigned(type) ? static_cast<int64_t>(bits)
                                                   : sign_extend(bits, bits_of(type));
}

Value named_value(std::string_view name, Debugger& debugger, CoreId core, bool reads) {
  if (name.starts_with('$'))
    return register_value(lower_case(name.substr(1)), debugger, core, reads);
  const linker::Image& image = *debugger.look().image_of(core);
  if (const auto tile = std::ranges::find(image.tiles, name, &isa::Tile::name);
      tile != image.tiles.end()) {
    return tile_value(*tile, debugger.machine().chip());
  }
  for (const NamedBuffer& buffer : debugger.target().buffers()) {
    if (buffer.name != name && buffer.other_name != name) continue;
    if (buffer.type == Type::none || buffer.shape.empty()) {
      return {.form = Value::Form::array,
              .type = Type::u8,
              .bits = buffer.address,
              .shape = {buffer.bytes}};
    }
    return {.form = Value::Form::array,
            .type = buffer.type,
            .bits = buffer.address,
            .shape = buffer.shape,
            .layout = buffer.layout};
  }
  for (const linker::Symbol& symbol : image.symbols) {
    if (symbol.name != name) continue;
    const uint64_t address =
        symbol.space == Space::local ? symbol.address : address_in(symbol.space, symbol.address);
    if (symbol.bytes == 0 && !memory_map::kCode.contains(address)) return {.bits = address};
    if (symbol.is_function || symbol.bytes == 0)
      return {.form = Value::Form::pointer, .type = Type::u32, .bits = address};
    // Assembly gives data no type.
    const Type type = symbol.bytes % 4 == 0 ? Type::i32 : Type::u8;
    return {.form = Value::Form::array,
            .type = type,
            .bits = address,
            .shape = {symbol.bytes / size_of(type)}};
  }
  const std::vector<std::string> names = value_names(debugger);
  const bool is_cpp = image.language == linker::Language::cpp;
  throw InputError(fmt::format("No symbol \"{}\"{}", name,
                               isa::parse_register(name)
                                   ? fmt::format("; the register is ${}", name)
                               : is_cpp ? " in the current context."
                                        : did_you_mean(name, {names.begin(), names.end()})));
}

std::vector<std::string> value_names(Debugger& debugger) {
  std::vector<std::string> names;
  const linker::Image& image = *debugger.look().image_of(debugger.selected);
  for (const isa::Tile& tile : image.tiles) names.push_back(tile.name);
  for (const NamedBuffer& buffer : debugger.target().buffers()) names.push_back(buffer.name);
  for (const linker::Symbol& symbol : image.symbols) names.push_back(symbol.name);
  return names;
}

Extent extent_of(const Value& value) {
  if (value.form == Value::Form::object)
    return {static_cast<uint64_t>(value.integer()), value.data_type->bytes};
  if (value.address) return {*value.address, size_of(value.type)};
  if (value.shape.empty()) {
    return {static_cast<uint64_t>(value.integer()),
            value.form == Value::Form::pointer ? size_of(value.type) : 1};
  }
  return {value.bits, size_of(value.type, matrix_count(value) * matrix_of(value).elements())};
}

uint64_t element_at(Type type, std::span<const std::byte> bytes, uint64_t index) {
  return load_element(type == kDouble ? Type::u64 : type, bytes.data(), index);
}

std::vector<uint64_t> elements_of(const Value& value, Inspector& look, CoreId core) {
  const MatrixShape matrix = matrix_of(value);
  if (matrix_count(value) * matrix.elements() > kMaxElements) {
    throw InputError(fmt::format("That is more than {} elements; take a part, as in NAME[0]@100.",
                                 kMaxElements));
  }
  const std::vector<std::byte> bytes = look.read(core, value.bits, extent_of(value).bytes);
  std::vector<uint64_t> elements;
  for (uint64_t row = 0; row < matrix_count(value) * matrix.rows; ++row) {
    for (uint64_t col = 0; col < value.shape.back(); ++col) {
      elements.push_back(element_at(
          value.type, bytes,
          row / matrix.rows * matrix.elements() + matrix.offset(row % matrix.rows, col)));
    }
  }
  return elements;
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
  const uint64_t count = bytes.size() * 8 / width_of(type);
  std::string text;
  for (uint64_t i = 0; i < std::min(count, kShown); ++i) {
    text += (i > 0 ? ", " : "") + format_number(type, element_at(type, bytes, i));
  }
  return count == 1 ? text : "{" + text + (count > kShown ? "...}" : "}");
}

std::string format_value(const Value& value, Inspector& look, CoreId core, char letter,
                         uint64_t max_elements) {
  if (value.form == Value::Form::object)
    return format_object(*value.data_type, value.storage, look, core, letter, max_elements);
  if (value.form == Value::Form::number && value.data_type != nullptr && letter == 0) {
    const auto& names = value.data_type->enumerators;
    if (const auto name = names.find(value.integer()); name != names.end()) return name->second;
    if (value.data_type->name == "bool") return value.bits != 0 ? "true" : "false";
  }
  if (value.form == Value::Form::pointer || letter == 'a' ||
      (value.in_register == emu::reg::kPc && letter == 0)) {
    return look.describe_address(core, value.bits);
  }
  if (value.form == Value::Form::number) return format_number(value.type, value.bits, letter);
  const std::vector<uint64_t> elements = elements_of(value, look, core);
  if (value.shape.size() > 1 && !elements.empty())
    return format_matrix(value, elements, letter, max_elements);
  std::string text;
  for (uint64_t i = 0; i < std::min<uint64_t>(elements.size(), max_elements); ++i) {
    text += (i > 0 ? ", " : "") + format_number(value.type, elements[i], letter);
  }
  return "{" + text + (elements.size() > max_elements ? "...}" : "}");
}

}  // namespace kiln::debugger
