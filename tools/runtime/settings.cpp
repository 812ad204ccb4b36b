#include "tools/runtime/settings.h"

#include <fmt/core.h>

#include <cstdlib>
#include <thread>

#include "isa/support/error.h"
#include "isa/support/parse_whole.h"
#include "isa/support/text.h"
#include "linker/memory_map.h"

namespace kiln::runtime {
namespace {

std::string text_of(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

std::optional<uint64_t> number_of(const char* variable, uint64_t min, uint64_t max) {
  const std::string text = text_of(variable);
  if (text.empty()) return std::nullopt;
  const auto value = parse_whole<uint64_t>(text);
  if (value && *value >= min && *value <= max) return value;
  throw InputError(
      fmt::format("{} takes a whole number from {} to {}, not '{}'", variable, min, max, text));
}

// `choices` are in the order of the enumeration.
template <class Enum>
std::optional<Enum> choice_of(const char* variable, std::string_view choices) {
  const std::string text = text_of(variable);
  if (text.empty()) return std::nullopt;
  const auto names = split(choices, '|');
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i] == text) return static_cast<Enum>(i);
  }
  throw InputError(fmt::format("{} takes {}, not '{}'", variable, choices, text));
}

}  // namespace

Settings read_settings() {
  Settings settings;
  settings.chip = text_of("KILN_CHIP");
  settings.report = text_of("KILN_REPORT");
  settings.trace = text_of("KILN_TRACE");
  if (const auto port = number_of("KILN_GDB_PORT", 0, 65535)) {
    settings.gdb_port = static_cast<unsigned>(*port);
  }
  const std::string suppressions = text_of("KILN_SUPPRESS");
  for (const std::string_view one : split(suppressions, ',')) {
    settings.suppressions.push_back(report::parse_suppression(std::string(one)));
  }
  emu::Options& options = settings.options;
  options.seed = number_of("KILN_SEED", 0, UINT64_MAX);
  options.sync = choice_of<emu::SyncMode>("KILN_SYNC", "manual|vendor|auto");
  options.exit_cache = choice_of<emu::ExitCache>("KILN_EXIT_CACHE", "flush|invalidate|keep")
                           .value_or(options.exit_cache);
  options.check = number_of("KILN_NO_CHECK", 0, 1) != 1;
  options.max_cycles = number_of("KILN_MAX_CYCLES", 1, INT64_MAX).value_or(options.max_cycles);
  options.devices =
      static_cast<unsigned>(number_of("KILN_DEVICES", 1, memory_map::kMaxDevices).value_or(1));
  const unsigned processors = std::max(1U, std::thread::hardware_concurrency());
  options.threads = static_cast<unsigned>(number_of("KILN_THREADS", 1, 1024).value_or(processors));
  return settings;
}

}  // namespace kiln::runtime
