// Reads a profile. A user's file is laid over the built-in profile that it extends, whose keys
// are therefore the only legal ones.
#include <fmt/core.h>
#include <toml++/toml.h>
#include <unistd.h>

#include "emu/chip/built_in.h"
#include "emu/chip/profile.h"
#include "emu/chip/timing_profile.h"
#include "isa/support/error.h"
#include "isa/support/files.h"
#include "isa/support/text.h"
#include "isa/support/toml_keys.h"

namespace kiln::emu {
namespace {

constexpr int64_t kFormatVersion = 1;
constexpr uint64_t kMaxProfileBytes = 1 << 20;
constexpr uint64_t kStatusBytes = 256;

struct BuiltIn {
  std::string_view name;
  std::string_view text;
};
constexpr BuiltIn kBuiltIns[] = {
    {
        "220x",
#include "emu/chip/220x.toml.inc"
    },
    {
        "351x",
#include "emu/chip/351x.toml.inc"
    },
};

constexpr std::array<std::string_view, kVectorClassCount> kVectorClasses = {
    "binary",       "unary",  "multiply_add", "transcendental", "divide",
    "cast",         "move",   "compare",      "select",         "reduce_repeat",
    "reduce_block", "gather", "transpose",    "sort",           "merge"};

const BuiltIn* built_in(std::string_view name) {
  for (const BuiltIn& candidate : kBuiltIns) {
    if (candidate.name == lower_case(name)) return &candidate;
  }
  return nullptr;
}

std::string text_of(const toml::source_region& place) {
  return fmt::format("{}:{}:{}", place.path ? *place.path : "", place.begin.line,
                     place.begin.column);
}

[[noreturn]] void reject(const toml::source_region& place, const std::string& problem) {
  throw PlacedError(fmt::format("{}: error: {}", text_of(place), problem));
}

std::string unknown_lack(const std::string& key, const toml::source_region& place) {
  const std::vector<std::string> known = Lacks::all_keys();
  return fmt::format("{}: warning: '{}' is no feature, mnemonic or type, and has no effect{}",
                     text_of(place), key, did_you_mean(key, {known.begin(), known.end()}));
}

toml::table parse(std::string_view text, std::string_view path) {
  if (const auto line = line_of_deep_key(text)) {
    throw PlacedError(
        fmt::format("{}:{}: error: a key has over {} parts", path, *line, kMaxKeyParts));
  }
  try {
    return toml::parse(text, path);
  } catch (const toml::parse_error& error) {
    reject(error.source(), fmt::format("{}; a chip profile is TOML", error.description()));
  }
}

void check_keys(const toml::table& own, const toml::table& base, const std::string& prefix) {
  for (const auto& [key, node] : own) {
    const std::string path = prefix + std::string(key.str());
    if (path == "extends") continue;
    const toml::node* original = base.get(key);
    if (original == nullptr) {
      std::vector<std::string_view> known;
      for (const auto& entry : base) known.push_back(entry.first.str());
      reject(node.source(),
             fmt::format("a profile has no key '{}'{}", path, did_you_mean(key.str(), known)));
    }
    if (!original->is_table() || original->as_table()->is_inline()) continue;
    if (!node.is_table()) reject(node.source(), fmt::format("'{0}' is a table; write [{0}]", path));
    if (path != "lacks") check_keys(*node.as_table(), *original->as_table(), path + ".");
  }
}

class Reader {
 public:
  Reader(const toml::table& own, const toml::table& base) : own_(own), base_(base) {}

  // A timing constant may be wrapped in where it comes from: { fitted = 3 }.
  [[nodiscard]] const toml::node& node(const std::string& key) const {
    const toml::node* found = own_.at_path(key).node();
    if (found == nullptr) found = base_.at_path(key).node();
    if (found == nullptr) throw std::logic_error("the built-in profile lacks " + key);
    const toml::table* wrapped = found->as_table();
    if (wrapped == nullptr) return *found;
    for (const std::string_view source : {"published", "fitted", "assumed"}) {
      if (wrapped->size() == 1 && wrapped->contains(source)) return *wrapped->get(source);
    }
    reject(found->source(), key + " must be a value, or one marked published, fitted or assumed");
  }

  static double real(const toml::node& node, const std::string& key, double min, double max) {
    const auto value = node.value<double>();
    if (!node.is_number() || !value || !(*value >= min && *value <= max)) {
      reject(node.source(), fmt::format("{} must be a number from {} to {}", key, min, max));
    }
    return *value;
  }
  [[nodiscard]] double real(const std::string& key, double min, double max) const {
    return real(node(key), key, min, max);
  }

  [[nodiscard]] uint64_t wide(const std::string& key, int64_t min, int64_t max,
                              int64_t unit = 1) const {
    const auto value = node(key).value_exact<int64_t>();
    if (!value || *value < min || *value > max || *value % unit != 0) {
      reject(node(key).source(),
             fmt::format("{} must be {} from {} to {}", key,
                         unit == 1 ? "a whole number" : fmt::format("a multiple of {}", unit), min,
                         max));
    }
    return static_cast<uint64_t>(*value);
  }
  [[nodiscard]] unsigned count(const std::string& key, int64_t min, int64_t max) const {
    return static_cast<unsigned>(wide(key, min, max));
  }

  [[nodiscard]] bool flag(const std::string& key) const {
    if (!node(key).is_boolean()) reject(node(key).source(), key + " must be true or false");
    return node(key).as_boolean()->get();
  }
  [[nodiscard]] std::string text(const std::string& key) const {
    if (!node(key).is_string()) reject(node(key).source(), key + " must be a string in quotes");
    return node(key).as_string()->get();
  }

  void read_lacks(Profile& chip) const {
    for (const toml::table* layer : {&base_, &own_}) {
      const toml::table* lacks = layer->get_as<toml::table>("lacks");
      if (lacks == nullptr) continue;
      for (const auto& [key, value] : *lacks) {
        const std::string name(key.str());
        if (!value.is_string() && value.value_exact<bool>() != false) {
          reject(value.source(), "say what to write instead, or false if the chip has " + name);
        }
        // Release 1.0.0 took any key, so an unknown one cannot be an error.
        if (!chip.lacks.set(name, value.value_exact<std::string>())) {
          chip.warnings.push_back(unknown_lack(name, value.source()));
        }
      }
    }
  }

  [[nodiscard]] const toml::table& base() const { return base_; }

 private:
  const toml::table& own_;
  const toml::table& base_;
};

void read_memories(const Reader& reader, Profile& chip) {
  constexpr int64_t kLargest = 8 << 20;
  for (size_t index = index_of(Space::ub); index <= index_of(Space::ssbuf); ++index) {
    const auto space = static_cast<Space>(index);
    const std::string name(name_of(space));
    const bool small = space == Space::l0c || space == Space::ssbuf;
    chip.alignment[index] = reader.wide("alignment." + name, 1, 4096);
    chip.bytes[index] = reader.wide("bytes." + name, space <= Space::l0c ? 1024 : 0,
                                    small ? kLargest / 8 : kLargest, kBlockBytes);
  }
  chip.bytes[index_of(Space::status)] = kStatusBytes;
  chip.alignment[index_of(Space::gm)] = chip.alignment[index_of(Space::status)] = 1;
  chip.alignment[index_of(Space::local)] = 1;
  chip.ub_reserved_bytes = reader.wide("bytes.ub_reserved", 0,
                                       static_cast<int64_t>(chip.size_of(Space::ub)), kBlockBytes);
  chip.gm_bytes = reader.wide("gm_bytes", 1 << 20, int64_t{64} << 30);
  chip.ub_banks = {
      reader.count("ub_banks.groups", 1, 64), reader.count("ub_banks.banks_per_group", 1, 4),
      reader.count("ub_banks.bank_shift", 5, 24), reader.count("ub_banks.reads_per_group", 1, 4),
      reader.flag("ub_banks.late_write")};
  chip.dcache_ways = reader.count("dcache.ways", 1, 64);
  const int64_t set_bytes = int64_t{64} * chip.dcache_ways;
  chip.dcache_bytes = reader.wide("dcache.bytes", set_bytes, 1 << 20, set_bytes);
  chip.dcache_coherent = reader.flag("dcache.coherent");
}

TimingProfile read_timing(const Reader& reader) {
  constexpr double kLargest = 1e10;
  TimingProfile timing;
  const auto constant = [&](const std::string& name) {
    if (name == "scalar_instruction") return reader.real("timing." + name, 1, 1000);
    const bool divides = name.ends_with("_rate") || name.ends_with("_per_s") ||
                         name.starts_with("k_") || name == "fix_elements" ||
                         name == "icache_line_bytes";
    return reader.real("timing." + name, divides ? 0.01 : 0, kLargest);
  };
#define KILN_READ(name) timing.name = constant(#name);
  KILN_TIMING_CONSTANTS(KILN_READ)
#undef KILN_READ
  for (size_t kind = 0; kind < kVectorClassCount; ++kind) {
    const std::string key = fmt::format("timing.vector.{}", kVectorClasses[kind]);
    const toml::array* values = reader.node(key).as_array();
    if (values == nullptr || values->size() != 3) {
      reject(reader.node(key).source(), key + " must be [start-up, 32-bit repeat, narrow repeat]");
    }
    timing.vector_start[kind] = Reader::real((*values)[0], key, 0, 1e6);
    timing.vector_repeat[kind] = Reader::real((*values)[1], key, 0, 1e6);
    timing.vector_repeat_narrow[kind] = Reader::real((*values)[2], key, 0, 1e6);
  }
  for (const auto& entry : *reader.base().at_path("timing.registers").as_table()) {
    const std::string name(entry.first.str());
    timing.registers[name] = reader.real("timing.registers." + name, 0, 1e6);
  }
  return timing;
}

ProfilePtr read_profile(const Reader& reader, std::string_view family) {
  auto chip = std::make_shared<Profile>();
  chip->name = reader.text("name");
  chip->family = family;
  chip->npu_arch = reader.count("npu_arch", 1000, 9999);
  chip->ai_cores = reader.count("ai_cores", 1, 1024);
  chip->ghz = reader.real("ghz", 0.001, 100);
  chip->counter_mhz = reader.real("counter_mhz", 0.001, 1e5);
  chip->l0a_layout = parse_name<Layout>(reader.text("l0a_layout")).value_or(Layout::none);
  if (chip->l0a_layout != Layout::zz && chip->l0a_layout != Layout::nz) {
    reject(reader.node("l0a_layout").source(), R"(l0a_layout must be "zz" or "nz")");
  }
  read_memories(reader, *chip);
  for (size_t pipe = index_of(Pipe::v); pipe < kPipeCount; ++pipe) {
    chip->queue_depth[pipe] =
        reader.count(fmt::format("queue_depth.{}", name_of(static_cast<Pipe>(pipe))), 1, 4096);
  }
  chip->ordered_pipe[index_of(Pipe::s)] = true;
  chip->ordered_pipe[index_of(Pipe::v)] = reader.flag("sync.ordered_v");
  chip->ordered_mad_fractals = reader.count("sync.ordered_mad_fractals", 0, 1 << 20);
  chip->reserved_event_ids = reader.count("sync.reserved_event_ids", 0, 7);
  chip->cross_wait_blocks_issue = reader.flag("sync.cross_wait_blocks_issue");
  chip->flushes_subnormals = reader.flag("arithmetic.flushes_subnormals");
  chip->saturates_bf16 = reader.flag("arithmetic.saturates_bf16");
  chip->hf32_mantissa_bits = reader.count("arithmetic.hf32_mantissa_bits", 1, 22);
  reader.read_lacks(*chip);
  chip->timing = std::make_shared<TimingProfile>(read_timing(reader));
  return chip;
}

}  // namespace

std::string_view built_in_profile_text(std::string_view family) { return built_in(family)->text; }

ProfilePtr load_profile(const std::string& name_or_path) {
  if (const BuiltIn* chip = built_in(name_or_path)) {
    return read_profile(Reader({}, parse(chip->text, chip->name)), chip->name);
  }
  if (name_or_path.find_first_of("./") == std::string::npos &&
      access(name_or_path.c_str(), F_OK) != 0) {
    throw InputError(
        fmt::format("no chip '{}'; use 220x, 351x or the path of a profile", name_or_path));
  }
  const toml::table own = parse(read_text_file(name_or_path, kMaxProfileBytes), name_or_path);
  if (own["version"].value_or(kFormatVersion) != kFormatVersion) {
    reject(own["version"].node()->source(),
           fmt::format("this Kiln reads profiles of version {}; upgrade it", kFormatVersion));
  }
  // A copy of a built-in profile needs no `extends`.
  const BuiltIn* family =
      built_in(own["extends"].value_or(own["name"].value_or(std::string_view())));
  if (family == nullptr) {
    reject(own.contains("extends") ? own["extends"].node()->source() : own.source(),
           R"(a profile must say extends = "220x" or extends = "351x")");
  }
  const toml::table base = parse(family->text, family->name);
  check_keys(own, base, "");
  return read_profile(Reader(own, base), family->name);
}

}  // namespace kiln::emu
