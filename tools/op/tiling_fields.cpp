#include "tools/op/tiling_fields.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "isa/numbers/numbers.h"
#include "linker/variable_map.h"

namespace kiln::op {
namespace {

using linker::DataType;

void flatten(const DataType* type, const std::string& name, uint64_t offset, TilingLayout& layout) {
  if (type == nullptr) return;
  if (type->kind == DataType::Kind::structure) {
    for (const DataType::Member& member : type->members) {
      const char* dot = name.empty() || member.name.empty() ? "" : ".";
      if (member.bits == 0)
        flatten(member.type, name + dot + member.name, offset + member.offset, layout);
    }
  } else if (type->kind != DataType::Kind::array) {
    layout.fields.push_back({name, offset, type->number});
  } else if (type->element != nullptr && type->element->kind == DataType::Kind::number) {
    layout.fields.push_back({name, offset, type->element->number, type->count, true});
  } else {
    for (uint64_t i = 0; type->element != nullptr && i < type->count; ++i) {
      flatten(type->element, fmt::format("{}[{}]", name, i), offset + i * type->element->bytes,
              layout);
    }
  }
}

std::string number_at(Type type, std::string_view bytes) {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  if (type == Type::none) return fmt::to_string(std::bit_cast<double>(bits));
  if (!is_integer(type)) return fmt::to_string(static_cast<float>(decode_number(type, bits)));
  if (is_unsigned(type)) return fmt::to_string(bits);
  const size_t unused = 64 - 8 * bytes.size();
  return fmt::to_string(static_cast<int64_t>(bits << unused) >> unused);
}

uint64_t element_bytes(const TilingLayout::Field& field) {
  return field.type == Type::none ? sizeof(double) : bytes_of(field.type);
}

// A run of equal elements is written as "0 x 40".
std::string value_of(const TilingLayout::Field& field, std::string_view data) {
  constexpr size_t kShortestRun = 4;
  const uint64_t size = element_bytes(field);
  std::vector<std::string> numbers;
  for (uint64_t at = field.offset; numbers.size() < field.count && at + size <= data.size();
       at += size) {
    numbers.push_back(number_at(field.type, data.substr(at, size)));
  }
  if (numbers.empty()) return "unset";
  if (!field.is_array) return numbers.front();
  std::vector<std::string> parts;
  for (size_t first = 0, end = 0; first < numbers.size(); first = end) {
    while (end < numbers.size() && numbers[end] == numbers[first]) ++end;
    if (end - first < kShortestRun) end = first + 1;
    parts.push_back(end - first > 1 ? fmt::format("{} x {}", numbers[first], end - first)
                                    : numbers[first]);
  }
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

}  // namespace

std::vector<TilingLayout> tiling_layouts(const linker::Image& image) {
  linker::VariableMap variables(image);
  std::vector<TilingLayout> layouts;
  for (const linker::Symbol& symbol : image.symbols) {
    if (symbol.name.find("tiling_data_is") == std::string::npos) continue;
    for (const linker::Variable& pointer : variables.locals(symbol.address, 0)) {
      const DataType* tiling = pointer.type != nullptr ? pointer.type->element : nullptr;
      if (tiling == nullptr) continue;
      flatten(tiling, "", 0, layouts.emplace_back(TilingLayout{tiling->name, tiling->bytes}));
    }
  }
  return layouts;
}

std::optional<std::string> reconcile_layouts(const std::vector<TilingLayout>& layouts,
                                             const std::string& name, std::string& data) {
  const auto host = std::ranges::find(layouts, kHostLayoutName, &TilingLayout::name);
  const auto kernel = std::ranges::find(layouts, name, &TilingLayout::name);
  if (host == layouts.end() || kernel == layouts.end() || data.size() != host->bytes)
    return std::nullopt;
  std::optional<std::string> error;
  std::string moved(kernel->bytes, '\0');
  for (const TilingLayout::Field& read : kernel->fields) {
    const auto written = std::ranges::find(host->fields, read.name, &TilingLayout::Field::name);
    // Fields that differ in name or size may be meant to.
    if (written == host->fields.end() || written->count != read.count ||
        element_bytes(*written) != element_bytes(read))
      return std::nullopt;
    const uint64_t bytes = read.count * element_bytes(read);
    moved.replace(read.offset, bytes, data, written->offset, bytes);
    if (error || written->offset == read.offset) continue;
    error = fmt::format(
        "error: mismatch: the two halves lay out {} differently: the host writes {} at byte {}, "
        "and the kernel reads it at byte {}\n"
        "  note: on a card the kernel would get other fields' values; for this run, Kiln has moved "
        "the fields to where it reads them\n"
        "  fix: give both the same order; BEGIN_TILING_DATA_DEF aligns a nested struct to 8 bytes, "
        "so put alignas(8) on the kernel's",
        name, read.name, written->offset, read.offset);
  }
  if (error) data = moved;
  return error;
}

std::vector<TilingField> tiling_fields(const std::vector<TilingLayout>& layouts,
                                       std::string_view data) {
  const auto misfit = [&](const TilingLayout& layout) {
    if (layout.name == kHostLayoutName) return UINT64_MAX;
    return std::max<uint64_t>(layout.bytes, data.size()) -
           std::min<uint64_t>(layout.bytes, data.size());
  };
  const TilingLayout words{"", data.size(), {{"words", 0, Type::u32, data.size() / 4, true}}};
  const TilingLayout& layout =
      layouts.empty() ? words : *std::ranges::min_element(layouts, {}, misfit);
  std::vector<TilingField> fields;
  for (const TilingLayout::Field& field : layout.fields) {
    if (!data.empty()) fields.push_back({field.name, value_of(field, data)});
  }
  return fields;
}

}  // namespace kiln::op
