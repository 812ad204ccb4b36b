#include "tools/host/settings.h"

#include <sched.h>

#include <algorithm>

#include "isa/support/text.h"
#include "tools/host/option_table.h"
#include "tools/host/schedule.h"

namespace kiln::host {
namespace {

// A row lists its choices in the order of their enumeration.
template <class Enum>
std::optional<Enum> choice_of(std::string_view name, const std::string& word) {
  if (word.empty()) return std::nullopt;
  const std::vector<std::string_view> choices = split(option_named(name).value_name, '|');
  return static_cast<Enum>(std::ranges::find(choices, word) - choices.begin());
}

KernelKind cores_of(const Options& options) {
  return options.cores.empty() ? KernelKind::unspecified : *parse_name<KernelKind>(options.cores);
}

unsigned host_threads() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return 1;
  return static_cast<unsigned>(CPU_COUNT(&allowed));
}

}  // namespace

Settings settings_of(const Options& options) {
  check_options(options);
  Settings settings;
  emu::Options& machine = settings.options;
  machine.devices = static_cast<unsigned>(options.devices.value_or(1));
  machine.threads = static_cast<unsigned>(options.threads.value_or(host_threads()));
  machine.exit_cache =
      choice_of<emu::ExitCache>("exit_cache", options.exit_cache).value_or(machine.exit_cache);
  machine.sync = choice_of<emu::SyncMode>("sync", options.sync);
  machine.seed = options.seed;
  machine.check = !options.no_check;
  machine.timing_only = options.timing_only;
  machine.max_cycles = options.max_cycles.value_or(machine.max_cycles);
  machine.gm = choice_of<emu::InitialGm>("gm", options.gm).value_or(machine.gm);
  settings.policy = report::make_policy(options.suppressions, options.severities, options.known);
  settings.confirm = options.confirm;
  settings.build.defines = options.defines;
  settings.build.include_dirs = options.include_dirs;
  settings.build.ascendc = options.ascendc;
  settings.build.optimisation = static_cast<int>(options.optimisation.value_or(1));
  settings.build.cores = cores_of(options);
  settings.chip = emu::load_profile(options.chip.empty() ? kDefaultChip : options.chip);
  machine.schedule = parse_schedule(options.schedule, *settings.chip, machine.devices);
  return settings;
}

emu::Launch launch_of(const Options& options) {
  check_options(options);
  emu::Launch launch;
  launch.kernel = options.entry;
  launch.blocks = static_cast<uint32_t>(options.blocks.value_or(1));
  launch.kind = cores_of(options);
  return launch;
}

}  // namespace kiln::host
