#include "tools/run/plan.h"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>

#include "isa/support/error.h"
#include "isa/support/text.h"
#include "linker/memory_map.h"
#include "tools/cases/case_plan.h"
#include "tools/run/arguments.h"
#include "tools/run/program.h"

namespace kiln::run {
namespace {

constexpr uint64_t kMaxThreads = 1024;
constexpr uint64_t kMaxBlocks = 65535;
constexpr uint64_t kMaxSchedules = 100000;

// The position of `word` among `choices`.
size_t choose(std::string_view option, const std::string& word,
              const std::vector<std::string_view>& choices) {
  const auto found = std::ranges::find(choices, word);
  if (found != choices.end()) return static_cast<size_t>(found - choices.begin());
  throw InputError(fmt::format("{} takes {}, {} or {}, not '{}'", option, choices[0], choices[1],
                               choices[2], word));
}

unsigned count_up_to(std::string_view option, uint64_t value, uint64_t limit) {
  if (value >= 1 && value <= limit) return static_cast<unsigned>(value);
  throw InputError(fmt::format("{} must be from 1 to {}, not {}", option, limit, value));
}

unsigned host_threads() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return 1;
  return static_cast<unsigned>(CPU_COUNT(&allowed));
}

}  // namespace

Plan plan_machine(const RunOptions& options) {
  Plan plan;
  emu::Options& machine = plan.options;
  machine.devices = count_up_to("--devices", options.devices.value_or(1), memory_map::kMaxDevices);
  machine.threads = count_up_to("--threads", options.threads.value_or(host_threads()), kMaxThreads);
  count_up_to("--explore", options.explore.value_or(1), kMaxSchedules);
  if (!options.exit_cache.empty()) {
    machine.exit_cache = static_cast<emu::ExitCache>(
        choose("--exit-cache", options.exit_cache, {"flush", "invalidate", "keep"}));
  }
  if (!options.sync.empty()) {
    machine.sync =
        static_cast<emu::SyncMode>(choose("--sync", options.sync, {"manual", "vendor", "auto"}));
  }
  machine.seed = options.seed;
  machine.check = !options.no_check;
  machine.timing_only = options.timing_only;
  machine.max_cycles = options.max_cycles.value_or(machine.max_cycles);
  for (const std::string& text : options.suppressions) {
    plan.suppressions.push_back(report::parse_suppression(text));
  }
  plan.chip = emu::load_profile(options.chip.empty() ? "220x" : options.chip);
  return plan;
}

emu::Launch plan_launch(const std::string& entry, std::optional<uint64_t> blocks,
                        const std::string& cores) {
  emu::Launch launch;
  launch.kernel = entry;
  launch.blocks = count_up_to("--blocks", blocks.value_or(1), kMaxBlocks);
  if (!cores.empty()) {
    launch.kind = static_cast<KernelKind>(1 + choose("--cores", cores, {"aic", "aiv", "mix"}));
  }
  return launch;
}

Plan make_plan(const RunOptions& options) {
  if (lower_case(options.path).ends_with(".toml")) {
    Plan plan = cases::plan_chosen_run(options);
    add_goldens(plan, options);
    return plan;
  }
  if (!options.case_label.empty() || !options.params.empty()) {
    throw InputError(
        fmt::format("--case and --param are for test cases (.toml), not for {}", options.path));
  }
  Plan plan = plan_machine(options);
  emu::Launch launch = plan_launch(options.entry, options.blocks, options.cores);
  std::vector<LaunchPlan>& launches = plan.stages.emplace_back().launches;
  for (launch.device = 0; launch.device < plan.options.devices; ++launch.device) {
    launches.push_back({launch, add_arguments(plan, options.arguments, launch.device)});
  }
  add_goldens(plan, options);
  const linker::ImagePtr image =
      build_program({options.path, options.defines, options.include_dirs, launch.kind}, *plan.chip);
  for (LaunchPlan& planned : launches) planned.launch.image = image;
  return plan;
}

}  // namespace kiln::run
