// Labels, constants and tiles.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "isa/assembler/diagnostics.h"
#include "isa/assembler/lexer.h"
#include "isa/assembler/pass.h"
#include "isa/support/text.h"

namespace kiln::isa {
namespace {

constexpr size_t kMaxTiles = 4096, kMaxKernels = 4096;

std::string local_label(std::string_view digits, uint32_t count) {
  return fmt::format(".L {} {}", digits, count);
}

bool is_local_reference(std::string_view name) { return is_digits(name.substr(0, 1)); }
bool looks_forward(std::string_view name) { return name.back() == 'f' || name.back() == 'F'; }

}  // namespace

std::optional<Value> Pass::value_of(const std::string& name) const {
  for (const Pass* pass : {this, previous_}) {
    if (pass == nullptr) break;
    const auto found = pass->symbols_.find(name);
    if (found == pass->symbols_.end()) continue;
    const Definition& definition = found->second;
    if (!definition.section) return definition.value;
    const uint64_t base = program_.sections[*definition.section].address;
    return Value{static_cast<int64_t>(base) + definition.value.integer};
  }
  return std::nullopt;
}

std::optional<Value> Pass::find(std::string_view name) const {
  if (name == ".") return Value{static_cast<int64_t>(pc())};
  if (is_local_reference(name)) {
    const std::string_view digits = name.substr(0, name.size() - 1);
    const auto seen = local_counts_.find(digits);
    const uint32_t count = seen == local_counts_.end() ? 0 : seen->second;
    return value_of(local_label(digits, looks_forward(name) ? count + 1 : count));
  }
  if (const Tile* tile = placed_tile(name)) return Value{static_cast<int64_t>(tile->address)};
  return value_of(std::string(name));
}

std::string Pass::why_unknown(std::string_view name) const {
  if (!explains_) return {};
  if (is_local_reference(name)) {
    return fmt::format("there is no label '{}:' {} this line", name.substr(0, name.size() - 1),
                       looks_forward(name) ? "below" : "above");
  }
  if (find_register(name)) return in_quotes(name) + " is a register; a constant is needed here";
  if (std::string reason = why_parameter_has_no_register(name); !reason.empty()) return reason;
  std::vector<std::string_view> names = register_names();
  for (const auto& [symbol, definition] : previous_->symbols_) {
    if (!symbol.starts_with(".L ")) names.emplace_back(symbol);
  }
  for (const auto& [tile, number] : previous_->tiles_) names.push_back(tile);
  // Sorted, so that a tie between two near names always goes one way.
  if (nearest_name(name, names)) std::ranges::sort(names);
  return "undefined symbol " + in_quotes(name) + did_you_mean(name, names);
}

const Tile* Pass::placed_tile(std::string_view name) const {
  if (previous_ == nullptr) return nullptr;
  const auto found = previous_->tiles_.find(name);
  return found == previous_->tiles_.end() ? nullptr
                                          : &previous_->program_.tiles[found->second].tile;
}

uint16_t Pass::tile_number(std::string_view name) const {
  if (const auto found = tiles_.find(name); found != tiles_.end()) return found->second;
  if (placed_tile(name) != nullptr) return previous_->tiles_.at(name);
  if (!explains_) throw SyntaxError{name, {}};
  std::vector<std::string_view> names;
  for (const TileRequest& request : previous_->program_.tiles)
    names.emplace_back(request.tile.name);
  throw SyntaxError{
      name, in_quotes(name) + " is not a tile declared by .tile" + did_you_mean(name, names)};
}

int64_t Pass::tile_address(std::string_view name, int64_t buffer) const {
  (void)tile_number(name);
  if (buffer < 0) throw SyntaxError{name, "a buffer index cannot be negative"};
  const Tile* tile = placed_tile(name);
  if (tile == nullptr) return 0;
  return static_cast<int64_t>(tile->address +
                              static_cast<uint64_t>(buffer) % tile->count * tile->buffer_bytes);
}

int64_t Pass::tile_bytes(std::string_view name) const {
  const uint16_t number = tile_number(name);
  const Tile* tile = placed_tile(name);
  return static_cast<int64_t>((tile != nullptr ? *tile : program_.tiles[number].tile).buffer_bytes);
}

void Pass::claim(std::string_view name) const {
  if (!is_symbol_name(name)) throw SyntaxError{name, in_quotes(name) + " is not a valid name"};
  const auto symbol = symbols_.find(std::string(name));
  const auto tile = tiles_.find(name);
  if (symbol == symbols_.end() && tile == tiles_.end()) return;
  const uint64_t line = symbol != symbols_.end() ? symbol->second.position.line
                                                 : program_.tiles[tile->second].tile.declared_at;
  throw SyntaxError{name, fmt::format("{} is already defined {}", in_quotes(name),
                                      line == 0 ? "by -D" : fmt::format("at line {}", line))};
}

void Pass::define_label(std::string_view name) {
  const bool is_local = is_digits(name);
  if (!is_local) claim(name);
  const std::string key = is_local ? local_label(name, ++local_counts_[name]) : std::string(name);
  symbols_[key] = {{static_cast<int64_t>(section().bytes)}, current_, statement_->user};
}

void Pass::define_constant(std::string_view name, Value value, bool once) {
  const auto old = symbols_.find(std::string(name));
  if (once || old == symbols_.end() || old->second.section) claim(name);
  symbols_[std::string(name)] = {value, std::nullopt, statement_->user};
}

void Pass::declare_tile(const TileRequest& request) {
  const std::string_view name = request.statement->operands[0];
  claim(name);
  if (tiles_.size() == kMaxTiles) {
    throw SyntaxError{name, fmt::format("a file may declare at most {} tiles", kMaxTiles)};
  }
  tiles_[name] = static_cast<uint16_t>(program_.tiles.size());
  program_.tiles.push_back(request);
}

void Pass::declare_kernel(Kernel kernel) {
  if (program_.kernels.size() == kMaxKernels) {
    throw SyntaxError{statement_->operands[0],
                      fmt::format("a file may declare at most {} kernels", kMaxKernels)};
  }
  name_parameters(kernel.signature);
  program_.kernels.push_back(std::move(kernel));
}

// A label reaches to the next one of its section, and a function to the next function.
void Pass::list_symbols() {
  const std::set<std::string_view> globals(globals_.begin(), globals_.end());
  std::vector<ProgramSymbol> symbols;
  for (const auto& [name, definition] : symbols_) {
    if (name.starts_with(".L") || definition.value.real) continue;
    const bool is_global = globals.contains(name);
    const bool is_function =
        definition.section == kText && (is_global || functions_.contains(name));
    symbols.push_back({name, definition.section, static_cast<uint64_t>(value_of(name)->integer), 0,
                       is_global, is_function});
  }
  std::ranges::sort(symbols, {},
                    [](const auto& s) { return std::tie(s.section, s.value, s.name); });
  std::optional<size_t> walking;
  uint64_t start = 0, end = 0;
  for (auto symbol = symbols.rbegin(); symbol != symbols.rend() && symbol->section; ++symbol) {
    const Section& home = program_.sections[*symbol->section];
    if (walking != symbol->section) start = end = home.address + home.bytes;
    walking = symbol->section;
    if (symbol->section == kText && !symbol->is_function) continue;
    if (symbol->value != start) end = std::exchange(start, symbol->value);
    const auto size = sizes_.find(symbol->name);
    symbol->bytes = size != sizes_.end() ? std::min(size->second, home.address + home.bytes - start)
                                         : end - start;
  }
  for (const ProgramSymbol& symbol : symbols) {
    const Space space = symbol.section ? program_.sections[*symbol.section].space : Space::local;
    if (space != Space::local && symbol.bytes > 0) {
      program_.ranges.push_back({symbol.name, space, symbol.value, symbol.bytes});
    }
    program_.symbols.push_back(symbol);
  }
}

Program Pass::result() && {
  const Section& text = program_.sections[kText];
  if (program_.kernels.empty() && text.bytes > 0) {
    const auto first = std::ranges::find_if(globals_, [&](std::string_view name) {
      const auto found = symbols_.find(std::string(name));
      return found != symbols_.end() && found->second.section == kText;
    });
    const std::string name(first != globals_.end() ? *first : "_start");
    symbols_.try_emplace(name, Definition{{}, kText, {}});
    mark_function(first != globals_.end() ? *first : "_start");
    const auto entry = symbols_[name].section == kText
                           ? static_cast<uint64_t>(value_of(name)->integer)
                           : text.address;
    program_.kernels.push_back({name, KernelKind::unspecified, entry, entry});
  }
  list_symbols();
  return std::move(program_);
}

}  // namespace kiln::isa
