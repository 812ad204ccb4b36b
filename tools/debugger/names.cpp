#include "tools/debugger/names.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/assembler/instruction.h"
#include "isa/support/arithmetic.h"
#include "isa/support/text.h"
#include "isa/table/special_registers.h"
#include "linker/memory_map.h"
#include "tools/debugger/variables.h"

namespace kiln::debugger {
namespace {

Type type_of_vector_register(char kind) {
  if (kind == 'd') return kDouble;
  return kind == 's' ? Type::f32 : kind == 'h' ? Type::f16 : Type::u8;
}

Value tile_value(const isa::Tile& tile, const emu::Profile& chip) {
  return {.form = Value::Form::tile,
          .type = tile.type,
          .bits = address_in(tile.space, tile.address),
          .shape = {tile.rows, tile.cols},
          .layout = tile.layout == Layout::none ? usual_layout(tile.space, chip) : tile.layout,
          .tile = &tile};
}

Value symbol_value(const linker::Symbol& symbol) {
  const uint64_t address =
      symbol.space == Space::local ? symbol.address : address_in(symbol.space, symbol.address);
  if (symbol.bytes == 0 && !memory_map::kCode.contains(address)) return {.bits = address};
  if (symbol.is_function || symbol.bytes == 0) return pointer_value(Type::u32, address);
  // Assembly gives data no type.
  const Type type = symbol.bytes % 4 == 0 ? Type::i32 : Type::u8;
  return array_value(type, address, {symbol.bytes / size_of(type)});
}

}  // namespace

std::optional<Value> register_named(std::string_view name, const Scope& scope, bool reads) {
  const auto from = [&](unsigned index, Type type) {
    const uint64_t bits = reads ? scope.debugger.read_register(scope.core, index) : 0;
    return Value{.type = type, .bits = bits & low_mask(width_of(type)), .in_register = index};
  };
  if (const auto r = isa::parse_register(name); r && r->is_general()) {
    if (r->number == 31 && !r->is_sp) return Value{};
    return from(r->number, r->kind == 'x' ? Type::i64 : Type::i32);
  } else if (r && r->kind != 'q') {
    return from(emu::reg::kFirstVector + 2 * r->number, type_of_vector_register(r->kind));
  }
  if (name == "pc") return from(emu::reg::kPc, Type::u64);
  if (name == "nzcv" || name == "cpsr") return from(emu::reg::kNzcv, Type::u32);
  if (name == "fpsr") return from(emu::reg::kFpsr, Type::u32);
  if (name == "fpcr") return from(emu::reg::kFpcr, Type::u32);
  const emu::CoreState& state = scope.look().core(scope.core);
  if (name == "cycle") return Value{.bits = scope.debugger.machine().now()};
  if (name == "block") return Value{.bits = state.block.index};
  const std::vector<std::string> specials = register_names(RegisterGroup::special);
  const auto special = std::ranges::find(specials, name);
  if (special == specials.end()) return std::nullopt;
  return Value{.type = Type::u64,
               .bits = state.special[static_cast<size_t>(special - specials.begin())]};
}

std::optional<Value> buffer_named(std::string_view name, const Scope& scope) {
  for (const NamedBuffer& buffer : scope.debugger.target().buffers()) {
    if (buffer.name != name && buffer.other_name != name) continue;
    if (buffer.type == Type::none || buffer.shape.empty())
      return array_value(Type::u8, buffer.address, {buffer.bytes});
    Value value = array_value(buffer.type, buffer.address, buffer.shape);
    value.layout = buffer.layout;
    return value;
  }
  return std::nullopt;
}

std::optional<Value> memory_named(std::string_view name, const Scope& scope) {
  const linker::Image& image = *scope.image();
  const auto tile = std::ranges::find(image.tiles, name, &isa::Tile::name);
  if (tile != image.tiles.end()) return tile_value(*tile, scope.debugger.machine().chip());
  if (auto buffer = buffer_named(name, scope)) return buffer;
  const auto symbol = std::ranges::find(image.symbols, name, &linker::Symbol::name);
  if (symbol != image.symbols.end()) return symbol_value(*symbol);
  return std::nullopt;
}

std::vector<std::string> value_names(const Scope& scope) {
  std::vector<std::string> names;
  for (const isa::Tile& tile : scope.image()->tiles) names.push_back(tile.name);
  for (const NamedBuffer& buffer : scope.debugger.target().buffers()) names.push_back(buffer.name);
  for (const linker::Symbol& symbol : scope.image()->symbols) names.push_back(symbol.name);
  for (const linker::Variable& variable : locals_of(scope)) names.push_back(variable.name);
  return names;
}

void refuse_name(std::string_view name, const Scope& scope) {
  if (name.starts_with('$')) {
    const auto specials = register_names(RegisterGroup::special);
    throw InputError(fmt::format("No register {}{}", name,
                                 did_you_mean(name.substr(1), {specials.begin(), specials.end()})));
  }
  if (isa::parse_register(name))
    throw InputError(fmt::format("No symbol \"{0}\"; the register is ${0}", name));
  const std::vector<std::string> names = value_names(scope);
  const std::string hint = did_you_mean(name, {names.begin(), names.end()});
  throw InputError(
      fmt::format("No symbol \"{}\"{}", name, hint.empty() ? " in the current context." : hint));
}

std::vector<std::string> register_names(RegisterGroup group) {
  std::vector<std::string> names;
  if (group == RegisterGroup::general) {
    for (int i = 0; i < 31; ++i) names.push_back(fmt::format("x{}", i));
    names.insert(names.end(), {"sp", "pc", "nzcv"});
  } else if (group == RegisterGroup::floating) {
    for (int i = 0; i < 32; ++i) names.push_back(fmt::format("s{}", i));
    names.insert(names.end(), {"fpsr", "fpcr"});
  } else {
    for (const auto name : split(isa::kSpecialRegisterNames, ' ')) names.emplace_back(name);
  }
  return names;
}

}  // namespace kiln::debugger
