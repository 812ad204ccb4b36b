#include "emu/machine/launch.h"

#include <fmt/format.h>

#include "emu/cpu/program.h"
#include "emu/machine/argument_check.h"
#include "emu/machine/chip.h"
#include "emu/machine/dispatcher.h"
#include "emu/machine/host_access.h"
#include "isa/support/error.h"
#include "isa/support/text.h"

namespace kiln::emu {
namespace {

constexpr uint32_t kMaxBlocks = 65535;

const isa::Kernel& find_kernel(const linker::Image& image, const std::string& name) {
  std::vector<std::string_view> names;
  for (const isa::Kernel& kernel : image.kernels) {
    if (kernel.name == name || (name.empty() && image.kernels.size() == 1)) return kernel;
    names.emplace_back(kernel.name);
  }
  if (names.empty()) {
    throw InputError(
        fmt::format("{}: has no kernel; declare one with .kernel or __global__", image.path));
  }
  const std::string problem = name.empty() ? "has several kernels" : "has no kernel '" + name + "'";
  throw InputError(fmt::format("{}: {}; choose one with --kernel: {}", image.path, problem,
                               fmt::join(names, ", ")));
}

KernelKind choose_kind(const Launch& launch, const isa::Kernel& kernel) {
  KernelKind kind = launch.kind == KernelKind::unspecified ? kernel.kind : launch.kind;
  if (kind == KernelKind::unspecified) {
    kind = kernel.aiv_entry != 0 ? KernelKind::aiv : KernelKind::aic;
  }
  if ((kind != KernelKind::aiv && kernel.aic_entry == 0) ||
      (kind != KernelKind::aic && kernel.aiv_entry == 0)) {
    throw InputError(fmt::format(
        "{}: kernel '{}' has no code for --cores {}; leave the option out, or build it with it",
        launch.image->path, kernel.name, name_of(kind)));
  }
  return kind;
}

}  // namespace

TaskId add_task(Chip& chip, Launch launch) {
  const isa::Kernel& kernel = find_kernel(*launch.image, launch.kernel);
  launch.kernel = kernel.name;
  launch.kind = choose_kind(launch, kernel);
  if (launch.name.empty()) launch.name = kernel.name;
  check_arguments(launch, kernel);
  if (launch.blocks < 1 || launch.blocks > kMaxBlocks) {
    throw InputError(fmt::format("a launch has 1 to {} blocks, not {}", kMaxBlocks, launch.blocks));
  }
  if (launch.device >= chip.options.devices) {
    throw InputError(fmt::format("'{}' is launched on device {}, but the devices are 0..{}",
                                 launch.name, launch.device, chip.options.devices - 1));
  }
  const auto id = chip.state.task_count();
  for (const TaskId earlier : launch.after) {
    if (earlier >= id) {
      throw InputError(fmt::format("'{}' must wait for task {}, which has not been launched",
                                   launch.name, earlier));
    }
  }
  Program& program = chip.tasks.load(launch.image, *chip.profile);
  chip.storage.provide_globals(program.globals_bytes());
  if (const uint64_t bytes = program.unplaced_gm_bytes(launch.device)) {
    chip.executor.catch_up();
    const uint64_t address = chip.storage.allocate(".gm", bytes, launch.device).address;
    program.place_gm_data(launch.device, address, host_access(chip, address, bytes, true));
  }
  const bool compiled =
      launch.image->language == linker::Language::cpp && !launch.image->manual_sync;
  const SyncMode sync = chip.options.sync.value_or(compiled ? SyncMode::vendor : SyncMode::manual);
  const Task& task = chip.tasks.add({id, std::move(launch), kernel}, program, sync);
  admit_task(chip, task);
  chip.tell(&Observer::on_launch, task);
  return id;
}

}  // namespace kiln::emu
