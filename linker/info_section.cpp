#include "linker/info_section.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "isa/assembler/diagnostics.h"
#include "isa/support/error.h"
#include "isa/support/parse_whole.h"
#include "isa/support/text.h"

namespace kiln::linker {
namespace {

constexpr uint64_t kFormatVersion = 1;
constexpr size_t kMaxKernels = 4096, kMaxTiles = 4096;
constexpr uint64_t kMaxSide = 1 << 24, kMaxOffset = uint64_t{1} << 32;

std::string replaced(std::string_view text, char from, char to) {
  std::string result(text);
  std::ranges::replace(result, from, to);
  return result;
}

std::string_view after_first_word(std::string_view text) {
  const size_t space = text.find(' ');
  return space == std::string_view::npos ? "" : text.substr(space + 1);
}

class Record {
 public:
  explicit Record(std::string_view line) : rest(after_first_word(line)) {
    for (const std::string_view word : split(line, ' ')) {
      const size_t equals = word.find('=');
      if (kind.empty()) {
        kind = word;
      } else if (name.empty()) {
        name = word;
      } else if (equals != std::string_view::npos) {
        fields_[word.substr(0, equals)] = word.substr(equals + 1);
      }
    }
  }

  [[nodiscard]] bool has(std::string_view key) const { return fields_.contains(key); }
  [[nodiscard]] std::string_view text(std::string_view key) const {
    if (!has(key)) fail(key);
    return fields_.at(key);
  }

  [[nodiscard]] uint64_t number(std::string_view key, uint64_t min, uint64_t max) const {
    const auto value = parse_unsigned(text(key));
    if (!value || *value < min || *value > max) fail(key);
    return *value;
  }
  [[nodiscard]] uint32_t small(std::string_view key, uint64_t min, uint64_t max) const {
    return static_cast<uint32_t>(number(key, min, max));
  }

  template <class Enum>
  [[nodiscard]] Enum choice(std::string_view key, Enum first, Enum last) const {
    const auto value = parse_name<Enum>(text(key));
    if (!value || *value < first || *value > last) fail(key);
    return *value;
  }

  [[noreturn]] void fail(std::string_view key) const {
    throw InputError(fmt::format("{} {} has no valid '{}'", kind, isa::in_quotes(name), key));
  }

  std::string_view kind;
  std::string name;
  std::string_view rest;  // all that follows the kind

 private:
  std::map<std::string_view, std::string_view> fields_;
};

uint64_t entry_of(const Record& record, std::string_view key, const Image& image) {
  auto address = parse_unsigned(record.text(key));
  if (!address) {
    const auto symbol = std::ranges::find(image.symbols, record.text(key), &Symbol::name);
    if (symbol == image.symbols.end()) record.fail(key);
    address = symbol->address;
  }
  const auto holds = [&](const AddressRange& r) { return r.begin <= *address && *address < r.end; };
  if (*address % 4 != 0 || std::ranges::none_of(image.code, holds)) {
    throw InputError(
        fmt::format("kernel {} has no instruction at its entry", isa::in_quotes(record.name)));
  }
  return *address;
}

// Unknown as a whole if any kind is.
isa::Signature read_signature(const Record& record) {
  const auto sizes = split(record.has("struct_bytes") ? record.text("struct_bytes") : "", ',');
  auto size = sizes.begin();
  isa::Signature signature;
  for (const std::string_view text : split(record.text("signature"), ',')) {
    const size_t colon = text.rfind(':');
    auto parameter = isa::parameter_of(text.substr(0, colon), text.substr(colon + 1));
    if (!parameter) return {};
    if (parameter->kind == isa::Parameter::Kind::structure && size != sizes.end()) {
      parameter->struct_bytes = static_cast<uint32_t>(parse_unsigned(*size++).value_or(0));
    }
    signature.push_back(*parameter);
  }
  return signature;
}

// Records with one name add up to one kernel.
void read_kernel(const Record& record, Image& image) {
  auto kernel = std::ranges::find(image.kernels, record.name, &isa::Kernel::name);
  if (kernel == image.kernels.end()) kernel = image.kernels.insert(kernel, {record.name});
  if (record.has("kind"))
    kernel->kind = record.choice("kind", KernelKind::unspecified, KernelKind::mix);
  if (record.has("aic")) kernel->aic_entry = entry_of(record, "aic", image);
  if (record.has("aiv")) kernel->aiv_entry = entry_of(record, "aiv", image);
  if (record.has("aivs")) kernel->aivs_per_block = record.small("aivs", 0, 2);
  if (record.has("signature")) kernel->signature = read_signature(record);
}

// `source NAME TEXT`
void read_source_name(const Record& record, Image& image) {
  const auto kernel = std::ranges::find(image.kernels, record.name, &isa::Kernel::name);
  if (kernel != image.kernels.end()) kernel->source_name = after_first_word(record.rest);
}

isa::Tile read_tile(const Record& record) {
  isa::Tile tile{record.name};
  tile.space = record.choice("space", Space::ub, Space::ssbuf);
  tile.type = record.choice("type", Type::f32, Type::e3m2);
  tile.layout = record.choice("layout", Layout::none, Layout::nn);
  tile.rows = record.small("rows", 1, kMaxSide);
  tile.cols = record.small("cols", 1, kMaxSide);
  tile.valid_rows = record.small("valid_rows", 0, tile.rows);
  tile.valid_cols = record.small("valid_cols", 0, tile.cols);
  tile.count = record.small("count", 1, kMaxTiles);
  tile.buffer_bytes = record.number(
      "buffer_bytes", bytes_of(tile.type, uint64_t{tile.rows} * tile.cols), kMaxOffset);
  tile.address = record.number("address", 0, kMaxOffset);
  tile.declared_at = record.has("line") ? record.number("line", 0, UINT32_MAX) : 0;
  return tile;
}

}  // namespace

std::string write_info(const isa::Program& program) {
  std::string text;
  const auto add = [&](const std::string& record) { text += record + '\0'; };
  add(fmt::format("kiln {}", kFormatVersion));
  add("language assembly");
  for (const isa::Kernel& kernel : program.kernels) {
    const auto entry = [](const char* key, uint64_t address) {
      return address == 0 ? "" : fmt::format(" {}={:#x}", key, address);
    };
    add(fmt::format("kernel {} kind={}{}{} aivs={} signature={}", kernel.name, name_of(kernel.kind),
                    entry("aic", kernel.aic_entry), entry("aiv", kernel.aiv_entry),
                    kernel.aivs_per_block, spell(kernel.signature, ",")));
  }
  for (const isa::TileRequest& request : program.tiles) {
    const isa::Tile& t = request.tile;
    add(fmt::format(
        "tile {} space={} type={} layout={} rows={} cols={} valid_rows={} valid_cols={} "
        "count={} buffer_bytes={} address={:#x} line={}",
        t.name, name_of(t.space), name_of(t.type), name_of(t.layout), t.rows, t.cols, t.valid_rows,
        t.valid_cols, t.count, t.buffer_bytes, t.address, t.declared_at));
  }
  for (const isa::NamedRange& range : program.ranges) {
    add(fmt::format("range {} space={} address={:#x} bytes={}", range.name, name_of(range.space),
                    range.address, range.bytes));
  }
  return text;
}

void read_info(std::string_view text, Image& image) {
  const std::string lines = replaced(text, '\0', '\n');
  bool versioned = false;
  for (const std::string_view line : split(lines, '\n')) {
    const Record record(line);
    if (record.kind == "kiln") {
      const auto version = parse_unsigned(record.name);
      if (!version || *version > kFormatVersion) {
        throw InputError(fmt::format("it has format version {}, and this Kiln reads up to {}",
                                     isa::in_quotes(record.name), kFormatVersion));
      }
      versioned = true;
    } else if (record.kind == "language") {
      image.language = record.name == "cpp" ? Language::cpp : Language::assembly;
    } else if (record.kind == "kernel") {
      read_kernel(record, image);
    } else if (record.kind == "source") {
      read_source_name(record, image);
    } else if (record.kind == "sync") {
      image.manual_sync = record.name == "manual";
    } else if (record.kind == "library") {
      image.library_roots.emplace_back(record.rest);
    } else if (record.kind == "tile") {
      image.tiles.push_back(read_tile(record));
    } else if (record.kind == "range") {
      image.ranges.push_back({record.name, record.choice("space", Space::gm, Space::ssbuf),
                              record.number("address", 0, kMaxOffset),
                              record.number("bytes", 0, kMaxOffset)});
    }
    if (image.kernels.size() > kMaxKernels || image.tiles.size() > kMaxTiles) {
      throw InputError(fmt::format("it has more than {} kernels or tiles", kMaxKernels));
    }
  }
  if (!versioned)
    throw InputError(fmt::format("it has no {} section with a version", kInfoSection));
}

}  // namespace kiln::linker
