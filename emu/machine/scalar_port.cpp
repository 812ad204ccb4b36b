#include "emu/machine/scalar_port.h"

#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "emu/cpu/transfer.h"
#include "emu/machine/footprint.h"
#include "emu/machine/pipes.h"
#include "emu/machine/skipped_data.h"
#include "emu/machine/skipped_flow.h"
#include "emu/machine/spin.h"

namespace kiln::emu {
namespace {

// Leases pay only in loops, and a short kernel's findings keep their exact times and counts.
constexpr uint64_t kAccessesBeforeLeases = 128;
constexpr uint64_t kUbPageBytes = 1024;

Fault outside_memory(uint64_t address, uint64_t bytes, bool stores) {
  using memory_map::kStack;
  if (address < kStack.base && address + kStack.bytes >= kStack.base) {
    return {FindingKind::bounds, fmt::format("the stack outgrows its {} bytes", kStack.bytes),
            "end the recursion, or move large arrays to UB or GM"};
  }
  if (stores && memory_map::kCode.contains(address)) {
    return {FindingKind::bounds, fmt::format("a store to code or constants at {:#x}", address),
            "put data that changes in .data or .gm"};
  }
  return {FindingKind::bounds,
          fmt::format("a scalar {} of {} bytes at {:#x} is in no memory that scalar code can use",
                      stores ? "store" : "load", bytes, address),
          "check the pointer, and the kernel's arguments"};
}

// Widens the access to the lines from its own on.
Access whole_lines(Access access, uint64_t bytes = kLineBytes) {
  access.region.base = start_of_line(access.region.base);
  access.region.run = bytes;
  return access;
}

}  // namespace

std::byte* ScalarPort::local_bytes(uint64_t address, uint64_t bytes) const {
  std::byte* on_stack = turn_.locals[0].find(address, bytes);
  return on_stack != nullptr ? on_stack : turn_.locals[1].find(address, bytes);
}

const std::byte* ScalarPort::private_bytes(uint64_t address, uint64_t bytes) const {
  if (const std::byte* local = local_bytes(address, bytes)) return local;
  if (const std::byte* constant = turn_.program.constants().find(address, bytes)) return constant;
  throw outside_memory(address, bytes, false);
}

std::optional<Region> ScalarPort::shared_region(uint64_t address, uint64_t bytes) const {
  using memory_map::kSsbuf;
  if (memory_map::kUb.contains(address)) return Region{Space::ub, address, bytes};
  if (kSsbuf.contains(address)) return Region{Space::ssbuf, address - kSsbuf.base, bytes};
  address = turn_.program.gm_address(address & ~memory_map::kBypassL2, turn_.task.launch.device);
  if (memory_map::kGm.contains(address)) return Region{Space::gm, address, bytes};
  return std::nullopt;
}

bool ScalarPort::prepare(Access& access) {
  const Schedule& schedule = turn_.chip.options.schedule;
  if (schedule.holds(turn_.origin()) && !std::exchange(turn_.core.held, true)) {
    turn_.core.time += schedule.held_cycles;
  }
  const bool is_private =
      access.region.space == Space::ub && !turn_.shares_buffers() && !turn_.core.waits_for_a_peer();
  if (!(is_private ? turn_.await_own_pipes() : await_turn())) return false;
  access.region.owner = owner_of(access.region.space, turn_.id);
  if (awaits_supplied_order(turn_.chip, turn_.origin(), UINT64_MAX, access)) {
    turn_.wait_after = ScalarStatus::ordering;
    turn_.must_retry = true;
    return false;
  }
  turn_.core.held = false;
  place_accesses(turn_.chip, turn_.origin(), "scalar code", {&access, 1}, turn_.core.time);
  return true;
}

bool ScalarPort::await_payloads() {
  if (!await_turn()) return false;
  // Only a completion wakes the core, so it waits just for what is sure to come.
  const Cycle next = next_pipe_event();
  if (next == kNever) return true;
  turn_.core.time = std::max(turn_.core.time + 1, next);
  turn_.must_retry = true;
  return false;
}

// Gives the route that the bytes took.
ScalarPort::Route ScalarPort::move(const Access& access, std::span<std::byte> bytes, Route route) {
  Chip& chip = turn_.chip;
  CoreState& core = turn_.core;
  const Region& region = access.region;
  const bool stores = access.writes();
  if (!stores) core.spin.last_read = turn_.origin();
  if (region.space == Space::gm) {
    const Cycle cost = route == Route::bypass ? cache().direct(region.base, bytes, stores)
                                              : cache().cached(region.base, bytes, stores);
    turn_.cost = std::min(cost, chip.scalar_timing.dcache_hit);
    if (cost > turn_.cost) {
      const Cycle from = std::exchange(core.time, core.time + cost - turn_.cost);
      chip.tell(&Observer::on_stall,
                Stall{turn_.origin(), StallReason::cache_miss, from, core.time});
    }
    if (route == Route::bypass) return route;
    return chip.profile->dcache_coherent ? Route::direct : Route::cached;
  }
  chip.executor.catch_up(turn_.id);
  std::byte* memory = chip.storage.find(region);
  const uint64_t before = core.memory_fingerprint;
  if (stores) {
    store_fingerprinted(core, skipped_key(region), memory, bytes);
  } else {
    std::memcpy(bytes.data(), memory, bytes.size());
  }
  if (region.space == Space::ssbuf && before != core.memory_fingerprint) {
    chip.state.note_progress(core.time);
  }
  turn_.cost = chip.scalar_timing.ub_access;
  return Route::direct;
}

void ScalarPort::tell(const Access& access, Route route) {
  turn_.chip.tell_quiet_accesses(turn_.id);
  ++turn_.chip.quiet[turn_.id].accesses_told;
  turn_.chip.tell(&Observer::on_scalar_access,
                  ScalarAccess{turn_.origin(), access.region, access.mode, route, turn_.core.time});
  if (route == Route::cached && turn_.chip.options.schedule.evicts_early)
    cache().evict(access.region);
  turn_.look_for_pause();
}

void ScalarPort::transfer(const Access& access, std::span<std::byte> bytes, Route route) {
  tell(access, move(access, bytes, route));
}

Cycle ScalarPort::read_for_update(const Access& access, std::span<std::byte> bytes) {
  return cache().direct(access.region.base, bytes, false);
}

const std::byte* ScalarPort::inspect(Access access, std::string_view mnemonic) {
  place_accesses(turn_.chip, turn_.origin(), mnemonic, {&access, 1}, turn_.core.time);
  turn_.chip.executor.catch_up();
  return turn_.chip.storage.find(access.region);
}

void ScalarPort::fence() {
  CoreState& core = turn_.core;
  turn_.chip.tell_quiet_accesses(turn_.id);
  if (core.dcache.written_back_at > core.time) {
    const Cycle from = std::exchange(core.time, core.dcache.written_back_at);
    turn_.chip.tell(&Observer::on_stall,
                    Stall{turn_.origin(), StallReason::fence, from, core.time});
  }
  turn_.chip.tell(&Observer::on_fence, turn_.origin(), core.time);
}

// Whether nothing but this core's own events can change the lines, or anyone's view of them.
bool ScalarPort::may_lease(const Access& lines) const {
  const Chip& chip = turn_.chip;
  if (chip.quiet[turn_.id].accesses_told < kAccessesBeforeLeases || chip.lockstep ||
      chip.tracers[turn_.id] != 0 || chip.options.timing_only || turn_.core.free_of_charge) {
    return false;
  }
  if (chip.options.schedule.held_pc != 0 || chip.options.schedule.evicts_early) return false;
  const Space space = lines.region.space;
  const bool own = space == Space::gm ? !chip.profile->dcache_coherent && !chip.options.seed
                                      : space == Space::ub && !turn_.shares_buffers();
  return own && !turn_.core.waits_for_a_peer() &&
         !awaits_supplied_order(chip, turn_.origin(), UINT64_MAX, lines);
}

uint64_t ScalarPort::quiet_bytes(const Access& lines, Route route) const {
  const ScalarAccess question{turn_.origin(), lines.region, lines.mode, route, turn_.core.time};
  uint64_t quiet = UINT64_MAX;
  for (Observer* observer : turn_.chip.observers) quiet &= observer->quiet_bytes(question);
  return quiet;
}

// On all bytes of the access's line that are inside its memory. `line` is as scalar code has it.
Lease ScalarPort::lease_on(uint64_t line, const Access& access) const {
  const Chip& chip = turn_.chip;
  const Region region = whole_lines(access).region;
  Lease lease{.line = line,
              .pc = static_cast<uint32_t>(turn_.core.pc),
              .stack = turn_.core.stack,
              .stores = access.writes()};
  uint64_t memory_end = 0;
  if (region.space == Space::gm) {
    const GmBuffer& buffer = *chip.storage.buffer_at(region.base);
    memory_end = buffer.address + buffer.bytes;
    lease.cached = &turn_.core.dcache.way_for(region.base, *chip.profile);
    lease.bytes = lease.cached->bytes.data();
    lease.fingerprint_address = region.base;
  } else {
    const std::span<std::byte> ub = chip.storage.on_chip(Space::ub, turn_.id);
    memory_end = ub.size();
    lease.bytes = &ub[region.base];
    lease.fingerprint_address = skipped_key(region);
  }
  const uint64_t inside = std::min(memory_end - std::min(memory_end, region.base), kLineBytes);
  lease.quiet = low_mask(static_cast<unsigned>(inside));
  return lease;
}

// A loop that comes to the start of a page of UB is likely to go through it. So if all of the page
// is quiet, one question serves for all its lines. False if there are no such leases.
bool ScalarPort::lease_ub_page(const Access& access) {
  const Access page = whole_lines(access, kUbPageBytes);
  if (page.region.space != Space::ub || page.region.base % kUbPageBytes != 0 ||
      turn_.chip.storage.find(page.region) == nullptr || !may_lease(page) ||
      quiet_bytes(page, Route::direct) != UINT64_MAX) {
    return false;
  }
  Leases& leases = turn_.chip.quiet[turn_.id].leases;
  for (Lease lease = lease_on(page.region.base, access); lease.line < page.region.end();) {
    if (leases.find(lease.pc, lease.stack, lease.line) == nullptr) leases.add(lease);
    lease.line += kLineBytes;
    lease.bytes += kLineBytes;
    lease.fingerprint_address += kLineBytes;
  }
  return true;
}

// Notes an access that has been made under a lease, new or old. False if it must be told now.
bool ScalarPort::keep_quiet(uint64_t address, const Access& access, Route route) {
  const uint64_t bits = bits_in_line(address, access.region.run);
  if (bits == 0 || !may_lease(whole_lines(access))) return false;
  QuietAccesses& quiet = turn_.chip.quiet[turn_.id];
  if (quiet.leases.room() < kUbPageBytes / kLineBytes) turn_.chip.tell_quiet_accesses(turn_.id);
  quiet.expiry = next_pipe_event();
  const uint64_t line = start_of_line(address);
  Lease* lease = quiet.leases.find(turn_.core.pc, turn_.core.stack, line);
  if (lease == nullptr && lease_ub_page(access)) {
    lease = quiet.leases.find(turn_.core.pc, turn_.core.stack, line);
  } else if (lease == nullptr) {
    lease = &quiet.leases.add(lease_on(line, access));
    lease->quiet &= quiet_bytes(whole_lines(access), route);
  }
  // The observers take these bytes to be undefined, as they have not heard of the stores yet.
  if ((bits & ~lease->quiet) != 0 && lease->cached == nullptr) {
    lease->quiet |= quiet.lately_stored(lease->line);
  }
  if ((bits & ~lease->quiet) != 0) return false;
  lease->used |= bits;
  lease->last_use = turn_.core.time;
  return true;
}

// False if it has to wait first.
bool ScalarPort::access_memory(uint64_t address, std::span<std::byte> bytes, bool stores) {
  if (std::byte* local = local_bytes(address, bytes.size())) {
    if (stores) {
      store_fingerprinted(turn_.core, address, local, bytes);
    } else {
      std::memcpy(bytes.data(), local, bytes.size());
    }
    if (turn_.chip.tracers[turn_.id] != 0) {
      turn_.chip.tell(&Observer::on_local_access, turn_.origin(), address, bytes.size(), stores);
    }
  } else if (const auto region = shared_region(address, bytes.size())) {
    Access access{*region, stores ? Access::Mode::write : Access::Mode::read};
    if (!prepare(access)) return false;
    const Route route = move(access, bytes, Route::cached);
    if (!keep_quiet(address, access, route)) tell(access, route);
  } else if (stores) {
    throw outside_memory(address, bytes.size(), true);
  } else {
    std::memcpy(bytes.data(), private_bytes(address, bytes.size()), bytes.size());
  }
  return true;
}

bool ScalarPort::load_or_store(const isa::a64::Instruction& instruction) {
  CoreState& core = turn_.core;
  const uint64_t address = cpu::address_of(instruction, core.registers);
  const bool stores = instruction.stores();
  std::array<std::byte, cpu::kMaxTransferBytes> bytes;
  if (stores) cpu::stored_bytes(instruction, core.registers, bytes.data());
  if (!access_memory(address, std::span(bytes).first(instruction.bytes), stores)) return false;
  if (turn_.chip.options.timing_only) {
    note_skipped_access(turn_, instruction,
                        shared_region(address, instruction.bytes)
                            .value_or(Region{Space::local, address, instruction.bytes}));
  }
  if (stores) {
    cpu::finish_store(instruction, core.registers, address);
  } else {
    cpu::finish_load(instruction, core.registers, address, bytes.data());
  }
  return true;
}

}  // namespace kiln::emu
