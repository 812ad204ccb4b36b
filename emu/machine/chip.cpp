#include "emu/machine/chip.h"

#include <fmt/core.h>

#include <bit>

#include "emu/cpu/cpu.h"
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

ScalarTiming::ScalarTiming(const TimingProfile& timing)
    : instruction(cycles(timing.scalar_instruction)),
      ub_access(std::min(cycles(timing.scalar_ub_access), kMostCyclesEach)),
      dcache_hit(std::min(cycles(timing.dcache_hit), kMostCyclesEach)),
      code_line_shift(static_cast<unsigned>(std::bit_width(cycles(timing.icache_line_bytes) | 4)) -
                      1) {}

Chip::Chip(ProfilePtr chip, const Options& wanted)
    : profile(std::move(chip)),
      timing(*profile->timing),
      scalar_timing(timing),
      options(checked(wanted, *profile)),
      storage(profile, options.devices),
      executor(storage, options.devices * profile->cores_per_device(), options.threads),
      tracers(options.devices * profile->cores_per_device()),
      quiet(tracers.size()) {
  state.cores.resize(tracers.size());
  state.events = EventQueue(state.cores.size());
  state.memory_systems.resize(options.devices);
  for (CoreState& core : state.cores) {
    std::ranges::copy(isa::kSpecialRegisterResets, core.special.begin());
  }
}

void Chip::tell_all_quiet_accesses() {
  for (size_t core = 0; core < quiet.size(); ++core) tell_quiet_accesses(static_cast<CoreId>(core));
}

void Chip::report(Finding finding) {
  if (!options.check) return;
  if (const Finding* added = state.findings.add(std::move(finding))) {
    tell(&Observer::on_finding, Finding(*added));
  }
}

void Chip::abort(Stop stop, Finding finding) {
  tell_all_quiet_accesses();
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

Finding finding_of(const Fault& fault, const Origin& origin, Cycle cycle) {
  return {.kind = fault.kind,
          .message = fault.what(),
          .fix = fault.fix,
          .sites = fault.sites.empty() ? std::vector<Site>{{origin}} : fault.sites,
          .cycle = cycle};
}

}  // namespace kiln::emu
