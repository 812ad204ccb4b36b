#include "emu/machine/chip.h"

#include <fmt/core.h>

#include "emu/cpu/program.h"
#include "emu/machine/scalar_unit.h"
#include "isa/support/arithmetic.h"
#include "isa/support/error.h"
#include "isa/table/special_registers.h"
#include "linker/memory_map.h"

namespace kiln::emu {
namespace {

Options checked(Options options, const Profile& chip) {
  if (options.devices < 1 || options.devices > memory_map::kMaxDevices) {
    throw InputError(fmt::format("there can be 1 to {} devices, not {}", memory_map::kMaxDevices,
                                 options.devices));
  }
  if (options.devices * chip.cores_per_device() > EventQueue::kMaxCores) {
    throw InputError(fmt::format("{} devices of {} cores pass the limit of {} cores; use fewer",
                                 options.devices, chip.cores_per_device(), EventQueue::kMaxCores));
  }
  options.max_cycles = std::min(options.max_cycles, EventQueue::kLastCycle - 1);
  return options;
}

}  // namespace

StackId CallStacks::call(StackId caller, uint64_t return_address) {
  const StackId last = frames_[caller].last_callee;
  if (last != 0 && frames_[last].address == return_address) return last;
  // Code that calls and never returns must not use up the host's memory.
  constexpr size_t kMaxFrames = 1 << 20;
  const auto known = ids_.find({caller, return_address});
  if (known != ids_.end()) return frames_[caller].last_callee = known->second;
  if (frames_.size() == kMaxFrames) return caller;
  const auto id = static_cast<StackId>(frames_.size());
  frames_.push_back({caller, return_address});
  ids_.emplace(std::pair(caller, return_address), id);
  return frames_[caller].last_callee = id;
}

Chip::Chip(Machine& machine, ProfilePtr chip, const Options& wanted)
    : machine(machine),
      profile(std::move(chip)),
      timing(*profile->timing),
      options(checked(wanted, *profile)),
      storage(profile, options.devices),
      executor(storage, options.devices * profile->cores_per_device(), options.threads),
      scalar(std::make_unique<ScalarUnit>(*this)),
      tracers(options.devices * profile->cores_per_device()) {
  state.cores.resize(tracers.size());
  state.events = EventQueue(state.cores.size());
  state.memory_systems.resize(options.devices);
  for (CoreState& core : state.cores) {
    std::ranges::copy(isa::kSpecialRegisterResets, core.special.begin());
  }
}

Chip::~Chip() = default;

void Chip::report(Finding finding) {
  if (!options.check) return;
  if (const Finding* added = state.findings.add(std::move(finding))) {
    tell(&Observer::on_finding, Finding(*added));
  }
}

void Chip::abort(Stop stop, Finding finding) {
  finding.cycle = std::max(finding.cycle, state.now);
  tell(&Observer::on_abort, finding);
  // It comes after its causes, even those found in the same cycle.
  ++finding.cycle;
  state.stop = stop;
  state.findings.add(finding);
  tell(&Observer::on_finding, finding);
}

uint64_t Chip::random(CoreId core, uint64_t what) const {
  return scramble(scramble(scramble(options.seed.value_or(0)) + core) + what);
}

SyncMode Chip::sync_mode(TaskId task) const {
  const linker::Image& image = *tasks[task].launch.image;
  const bool compiled = image.language == linker::Language::cpp && !image.manual_sync;
  return options.sync.value_or(compiled ? SyncMode::vendor : SyncMode::manual);
}

Origin Chip::scalar_origin(CoreId core, uint64_t pc) const {
  const CoreState& owner = state.cores[core];
  return {pc, owner.block.task, owner.stack, core, Pipe::s};
}

Finding finding_of(const Fault& fault, const Origin& origin, Cycle cycle) {
  return {.kind = fault.kind,
          .message = fault.what(),
          .fix = fault.fix,
          .sites = fault.sites.empty() ? std::vector<Site>{{origin}} : fault.sites,
          .cycle = cycle};
}

}  // namespace kiln::emu
