// .tile and .kernel
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "isa/assembler/diagnostics.h"
#include "isa/assembler/lexer.h"
#include "isa/assembler/pass.h"
#include "isa/support/text.h"
#include "isa/types/layout.h"

namespace kiln::isa {
namespace {

constexpr int64_t kMaxSide = 1 << 24;
constexpr int64_t kMaxBuffers = 4096;

// One of the enumerators from `first` to `last`.
template <class Enum>
Enum keyword(std::string_view text, Enum first, Enum last, std::string_view what) {
  const auto found = parse_name<Enum>(lower_case(text));
  if (found && *found >= first && *found <= last) return *found;
  std::string names;
  for (size_t i = index_of(first); i <= index_of(last); ++i) {
    names += fmt::format(" {}", names_of<Enum>()[i]);
  }
  throw SyntaxError{text, fmt::format("{} is not {}; use one of{}", in_quotes(text), what, names)};
}

// An `x` may be part of a name or a number, so the separator is the one between two expressions.
std::pair<uint32_t, uint32_t> parse_shape(std::string_view text, const Pass& pass, int64_t min) {
  constexpr size_t kLongest = 1000;
  std::optional<SyntaxError> failure;
  for (size_t i = 1; i + 1 < text.size() && i < kLongest; ++i) {
    if (text[i] != 'x' && text[i] != 'X') continue;
    const bool stands_alone = !is_name_character(text[i - 1]) && !is_name_character(text[i + 1]);
    try {
      const int64_t rows =
          evaluate_in_range(text.substr(0, i), pass, min, kMaxSide, "the number of rows");
      const int64_t cols =
          evaluate_in_range(trim(text.substr(i + 1)), pass, min, kMaxSide, "the number of columns");
      return {static_cast<uint32_t>(rows), static_cast<uint32_t>(cols)};
    } catch (const SyntaxError& error) {
      if (!failure || stands_alone) failure = error;
    }
  }
  throw failure.value_or(SyntaxError{text, "write a shape as ROWSxCOLS: 16x32, or TM x TK"});
}

Layout padding_layout(const Tile& tile) {
  if (tile.layout != Layout::none) return tile.layout;
  if (tile.space == Space::l0b) return Layout::zn;
  const bool fractal =
      tile.space == Space::l1 || tile.space == Space::l0a || tile.space == Space::l0c;
  return fractal ? Layout::nz : Layout::nd;
}

uint64_t padded_bytes(const Tile& tile) {
  if (tile.space == Space::l0a_scale || tile.space == Space::l0b_scale) {
    return bytes_of(tile.type, round_up(tile.rows, kFractalRows) * round_up(tile.cols, 2));
  }
  const Layout layout = padding_layout(tile);
  if (layout == Layout::nd)
    return tile.rows * round_up(bytes_of(tile.type, tile.cols), kBlockBytes);
  if (layout == Layout::dn)
    return tile.cols * round_up(bytes_of(tile.type, tile.rows), kBlockBytes);
  const uint64_t c0 = tile.space == Space::l0c ? kFractalRows : c0_of(tile.type);
  return bytes_of(tile.type, MatrixShape{layout, tile.rows, tile.cols, c0}.elements());
}

void apply_tile_option(std::string_view text, const Pass& pass, TileRequest& request) {
  Tile& tile = request.tile;
  const auto option = split_named(text);
  const std::string name = option ? lower_case(option->name) : "";
  if (name == "layout") {
    tile.layout = keyword(option->value, Layout::nd, Layout::nn, "a layout");
  } else if (name == "buffers") {
    tile.count = static_cast<uint32_t>(
        evaluate_in_range(option->value, pass, 1, kMaxBuffers, "the number of buffers"));
  } else if (name == "at") {
    request.at = evaluate_in_range(option->value, pass, 0, UINT32_MAX, "the address");
  } else if (name == "valid") {
    std::tie(tile.valid_rows, tile.valid_cols) = parse_shape(option->value, pass, 0);
    if (tile.valid_rows > tile.rows || tile.valid_cols > tile.cols) {
      throw SyntaxError{
          option->value,
          fmt::format("the valid region must lie within the tile's {}x{}", tile.rows, tile.cols)};
    }
  } else {
    throw SyntaxError{text, "expected layout=, buffers=, valid= or at="};
  }
}

Parameter parse_parameter(std::string_view text) {
  const size_t colon = text.find(':');
  const std::string_view name = trim(text.substr(0, colon));
  if (colon == std::string_view::npos || !is_symbol_name(name)) {
    throw SyntaxError{text, "expected a parameter such as x:ptr or n:u64, or aic=, aiv= or aivs="};
  }
  const std::string_view kind = trim(text.substr(colon + 1));
  if (const auto parameter = parameter_of(name, lower_case(kind))) return *parameter;
  const Type type = keyword(kind, Type::f32, Type::e3m2, "ptr, struct or a type");
  return {std::string(name), Parameter::Kind::scalar, type};
}

}  // namespace

void declare_tile(Pass& pass, const Statement& statement) {
  const auto& operands = statement.operands;
  if (operands.size() < 4)
    throw SyntaxError{statement.head, "write .tile NAME, SPACE, TYPE, ROWSxCOLS"};
  TileRequest request{{std::string(operands[0])}, std::nullopt, &statement};
  Tile& tile = request.tile;
  tile.declared_at = statement.user.line;
  try {
    tile.space = keyword(operands[1], Space::ub, Space::ssbuf, "an on-chip buffer");
    tile.type = keyword(operands[2], Type::f32, Type::e3m2, "a type");
    std::tie(tile.rows, tile.cols) = parse_shape(operands[3], pass, 1);
    tile.valid_rows = tile.rows;
    tile.valid_cols = tile.cols;
    for (const std::string_view text : std::span(operands).subspan(4)) {
      apply_tile_option(text, pass, request);
    }
  } catch (const SyntaxError&) {
    pass.declare_tile(request);  // so that its uses add no errors of their own
    throw;
  }
  tile.buffer_bytes = padded_bytes(tile);
  pass.declare_tile(request);
}

void declare_kernel(Pass& pass, const Statement& statement) {
  const auto& operands = statement.operands;
  if (operands.empty() || !is_symbol_name(operands[0])) {
    throw SyntaxError{statement.head, "write .kernel NAME, aic|aiv|mix[, PARAMETER:KIND ...]"};
  }
  pass.enter_section(kText);
  pass.align(4);
  pass.define_label(operands[0]);
  pass.mark_global(operands[0]);
  Kernel kernel{std::string(operands[0])};
  if (operands.size() > 1) {
    kernel.kind = keyword(operands[1], KernelKind::aic, KernelKind::mix, "a kind of kernel");
  }
  if (kernel.kind != KernelKind::aiv) kernel.aic_entry = pass.pc();
  if (kernel.kind != KernelKind::aic) kernel.aiv_entry = pass.pc();
  for (size_t i = 2; i < operands.size(); ++i) {
    const auto option = split_named(operands[i]);
    const std::string name = option ? lower_case(option->name) : "";
    if (name == "aivs") {
      kernel.aivs_per_block =
          static_cast<uint32_t>(evaluate_in_range(option->value, pass, 1, 2, "the number of AIVs"));
    } else if (name == "aic" || name == "aiv") {
      (name == "aic" ? kernel.aic_entry : kernel.aiv_entry) =
          static_cast<uint64_t>(evaluate_integer(option->value, pass));
      pass.mark_function(option->value);
    } else {
      kernel.signature.push_back(parse_parameter(operands[i]));
    }
  }
  pass.declare_kernel(std::move(kernel));
}

}  // namespace kiln::isa
