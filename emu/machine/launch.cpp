#include "emu/machine/launch.h"

#include <fmt/format.h>

#include "emu/cpu/program.h"
#include "emu/machine/chip.h"
#include "emu/machine/dispatcher.h"
#include "emu/machine/host_access.h"
#include "isa/support/error.h"
#include "isa/support/text.h"

namespace kiln::emu {
namespace {

constexpr uint32_t kMaxBlocks = 65535;
constexpr uint64_t kMaxArgumentBytes = 256 << 10;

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

void check_arguments(const Launch& launch, const isa::Kernel& kernel) {
  uint64_t bytes = 0;
  for (const Argument& argument : launch.arguments) bytes += argument.content.size() + 16;
  if (bytes > kMaxArgumentBytes) {
    throw InputError(fmt::format("the arguments of '{}' take over {} bytes; pass data in GM",
                                 kernel.name, kMaxArgumentBytes));
  }
  const isa::Signature& parameters = kernel.signature;
  if (parameters.empty()) return;
  if (parameters.size() != launch.arguments.size()) {
    throw InputError(fmt::format("{}: kernel '{}' takes {} arguments ({}), but {} are given",
                                 launch.image->path, kernel.name, parameters.size(),
                                 spell(parameters, ", "), launch.arguments.size()));
  }
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Type type = parameters[i].type;
    const bool is_pointer = parameters[i].kind == isa::Parameter::Kind::pointer;
    const bool wants_real = type == Type::f32 || type == Type::f16;
    const bool wants_integer = is_pointer || is_integer(type);
    const Argument::Kind given = launch.arguments[i].kind;
    if ((wants_real && given == Argument::Kind::integer) ||
        (wants_integer && given == Argument::Kind::real)) {
      throw InputError(
          fmt::format("{}: argument {} of '{}' is {}, but {} is given; pass {}", launch.image->path,
                      i, kernel.name, isa::spell({parameters[i]}, ""),
                      wants_real ? "an integer or a buffer" : "a float",
                      is_pointer ? "a buffer" : std::string(name_of(type)) + ":VALUE"));
    }
  }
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
  const auto id = static_cast<TaskId>(chip.state.tasks.size());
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
