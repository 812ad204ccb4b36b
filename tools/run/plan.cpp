#include "tools/run/plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/support/error.h"
#include "tools/compiler/instrument.h"
#include "tools/run/arguments.h"

namespace kiln::run {

Plan plan_kernel(const RunOptions& options) {
  if (!options.case_label.empty() || !options.params.empty()) {
    throw InputError(
        fmt::format("--case and --param are for test cases (.toml), not for {}", options.path));
  }
  Plan plan(host::settings_of(options));
  emu::Launch launch = host::launch_of(options);
  std::vector<LaunchPlan>& launches = plan.stages.emplace_back().launches;
  for (launch.device = 0; launch.device < plan.options.devices; ++launch.device) {
    launches.push_back({launch, add_arguments(plan, options.arguments, launch.device)});
  }
  add_goldens(plan, options);
  host::Program program = plan.build;
  program.path = options.path;
  const auto is_huge = [](const BufferPlan& buffer) { return buffer.spec.bytes() > INT32_MAX; };
  if (std::ranges::any_of(plan.buffers, is_huge))
    program.defines.emplace_back(compiler::kWrapsMacro);
  const linker::ImagePtr image = host::build_program(program, *plan.chip);
  for (LaunchPlan& planned : launches) planned.launch.image = image;
  return plan;
}

}  // namespace kiln::run
