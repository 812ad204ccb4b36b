// The scalar unit's loads and stores.
#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "emu/machine/footprint.h"
#include "emu/machine/pipes.h"
#include "emu/machine/scalar_unit.h"
#include "emu/machine/skipped_data.h"
#include "emu/machine/spin.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu {
namespace {

using namespace memory_map;
using Indexing = LoadStore::Indexing;

uint64_t extended(uint64_t value, unsigned extend) {
  if ((extend & 1) != 0) return value;
  return (extend & 4) != 0 ? static_cast<uint64_t>(sign_extend(value, 32)) : value & low_mask(32);
}

Fault outside_memory(uint64_t address, uint64_t bytes, bool stores) {
  if (address < kStack.base && address + kStack.bytes >= kStack.base) {
    return {FindingKind::bounds, fmt::format("the stack outgrows its {} bytes", kStack.bytes),
            "end the recursion, or move large arrays to UB or GM"};
  }
  if (stores && kCode.contains(address)) {
    return {FindingKind::bounds, fmt::format("a store to code or constants at {:#x}", address),
            "put data that changes in .data or .gm"};
  }
  return {FindingKind::bounds,
          fmt::format("a scalar {} of {} bytes at {:#x} is in no memory that scalar code can use",
                      stores ? "store" : "load", bytes, address),
          "check the pointer, and the kernel's arguments"};
}

}  // namespace

std::byte* ScalarUnit::local_bytes(uint64_t address, uint64_t bytes) const {
  if (kStack.contains(address) && bytes <= kStack.end() - address) {
    return locals_ + (address - kStack.base);
  }
  const uint64_t offset = address - kGlobals.base;
  const uint64_t size = program_->globals_bytes();
  return offset < size && bytes <= size - offset ? locals_ + kStack.bytes + offset : nullptr;
}

const std::byte* ScalarUnit::private_bytes(uint64_t address, uint64_t bytes) const {
  if (const std::byte* local = local_bytes(address, bytes)) return local;
  if (const std::byte* constant = program_->constants(address, bytes)) return constant;
  throw outside_memory(address, bytes, false);
}

std::optional<Region> ScalarUnit::shared_region(uint64_t address, uint64_t bytes) const {
  if (kUb.contains(address)) return Region{Space::ub, address, bytes};
  if (kSsbuf.contains(address)) return Region{Space::ssbuf, address - kSsbuf.base, bytes};
  address = program_->gm_address(address & ~kBypassL2, task().launch.device);
  if (kGm.contains(address)) return Region{Space::gm, address, bytes};
  return std::nullopt;
}

bool ScalarUnit::prepare(Access& access) {
  // Only this core's pipes touch its UB, unless its AIC has a path there.
  const bool alone =
      access.region.space == Space::ub && std::ranges::all_of(core_->pipes, &PipeState::idle) &&
      (task().launch.kind != KernelKind::mix || !chip_.profile->has(isa::Feature::l0c_to_ub));
  if (!alone) {
    if (!await_turn()) return false;
    access.region.owner = owner_of(access.region.space, id_);
    if (awaits_supplied_order(chip_, origin(), UINT64_MAX, access)) {
      wait_after_ = ScalarStatus::ordering;
      must_retry_ = true;
      return false;
    }
  }
  place_accesses(chip_, origin(), "scalar code", {&access, 1}, core_->time);
  return true;
}

bool ScalarUnit::await_payloads() {
  if (!await_turn()) return false;
  // Only a completion wakes the core, so it waits just for what is sure to come.
  Cycle next = kNever;
  for (size_t pipe = 0; pipe < kPipeCount; ++pipe) {
    next = std::min(next, chip_.state.events.wake_up_of(EventQueue::agent(id_, pipe)));
  }
  if (next == kNever) return true;
  core_->time = std::max(core_->time + 1, next);
  must_retry_ = true;
  return false;
}

void ScalarUnit::transfer(const Access& access, std::span<std::byte> bytes, Route route) {
  const Region& region = access.region;
  const bool stores = access.writes();
  if (region.space == Space::gm) {
    cost_ = route == Route::bypass ? cache().direct(region.base, bytes, stores)
                                   : cache().cached(region.base, bytes, stores);
    if (route != Route::bypass)
      route = chip_.profile->dcache_coherent ? Route::direct : Route::cached;
    const Cycle hit = cycles(chip_.timing.dcache_hit);
    if (cost_ > hit) {
      const Cycle from = std::exchange(core_->time, core_->time + cost_ - hit);
      chip_.tell(&Observer::on_stall, Stall{origin(), StallReason::cache_miss, from, core_->time});
      cost_ = hit;
    }
  } else {
    chip_.executor.catch_up(id_);
    std::byte* memory = chip_.storage.find(region);
    const uint64_t before = core_->memory_fingerprint;
    if (stores) {
      store_fingerprinted(*core_, skipped_key(region), memory, bytes);
    } else {
      std::memcpy(bytes.data(), memory, bytes.size());
    }
    if (region.space == Space::ssbuf && before != core_->memory_fingerprint) {
      chip_.state.last_progress = core_->time;
    }
    cost_ = cycles(chip_.timing.scalar_ub_access);
    route = Route::direct;
  }
  if (!stores) core_->spin.last_read = origin();
  chip_.tell(&Observer::on_scalar_access,
             ScalarAccess{origin(), region, access.mode, route, core_->time});
  if (chip_.pausing.load(std::memory_order_relaxed)) pay_attention();
}

const std::byte* ScalarUnit::inspect(Access access, std::string_view mnemonic) {
  place_accesses(chip_, origin(), mnemonic, {&access, 1}, core_->time);
  chip_.executor.catch_up();
  return chip_.storage.find(access.region);
}

// False if it has to wait first.
inline bool ScalarUnit::access_memory(uint64_t address, std::span<std::byte> bytes, bool stores) {
  if (std::byte* local = local_bytes(address, bytes.size())) {
    if (stores) {
      store_fingerprinted(*core_, address, local, bytes);
    } else {
      std::memcpy(bytes.data(), local, bytes.size());
    }
    if (chip_.tracers[id_] != 0) {
      chip_.tell(&Observer::on_local_access, origin(), address, bytes.size(), stores);
    }
  } else if (const auto region = shared_region(address, bytes.size())) {
    Access access{*region, stores ? Access::Mode::write : Access::Mode::read};
    if (!prepare(access)) return false;
    transfer(access, bytes, Route::cached);
  } else if (stores) {
    throw outside_memory(address, bytes.size(), true);
  } else {
    std::memcpy(bytes.data(), private_bytes(address, bytes.size()), bytes.size());
  }
  return true;
}

bool ScalarUnit::load_or_store(const LoadStore& access) {
  const uint64_t base = engine_->read(access.base);
  const uint64_t moved = base + (access.indexing == Indexing::by_register
                                     ? extended(read_x(access.index), access.extend) << access.shift
                                     : static_cast<uint64_t>(access.offset));
  const uint64_t address = access.indexing == Indexing::post ? base : moved;
  const auto bytes = std::span(engine_->staged).first(access.bytes);
  const auto for_each_register = [&](auto visit) {
    visit(access.first, bytes.data());
    if (access.second != LoadStore::kNone)
      visit(access.second, bytes.data() + access.element_bytes);
  };
  engine_->staged_address = address;

  if (access.structure && access.stores) {
    // The engine stages the bytes, and they are stored before the next instruction.
    if (local_bytes(address, access.bytes) == nullptr) {
      const auto region = shared_region(address, access.bytes);
      if (!region) throw outside_memory(address, access.bytes, true);
      Access store{*region, Access::Mode::write};
      if (!prepare(store)) return false;
    }
    staged_store_bytes_ = access.bytes;
    pay_attention();
  } else {
    if (access.stores) {
      for_each_register([&](unsigned number, std::byte* to) {
        const Engine::Vector value =
            access.simd ? engine_->read_vector(number) : Engine::Vector{read_x(number), 0};
        std::memcpy(to, value.data(), sizeof value);
      });
    }
    if (!access_memory(address, bytes, access.stores)) return false;
  }
  if (chip_.options.timing_only) note_skipped_access(access, address);
  if (access.structure) return true;

  if (!access.stores) {
    for_each_register([&](unsigned number, const std::byte* from) {
      const unsigned bits = access.element_bytes * 8U;
      Engine::Vector value;
      std::memcpy(value.data(), from, sizeof value);
      if (bits < 128) value = {value[0] & low_mask(bits), 0};
      if (access.sign_extends_to != 0) {
        value[0] =
            static_cast<uint64_t>(sign_extend(value[0], bits)) & low_mask(access.sign_extends_to);
      }
      if (access.simd) {
        engine_->write_vector(number, value);
      } else if (number != 31) {
        engine_->write(number, value[0]);
      }
    });
  }
  if (access.status < 31) engine_->write(access.status, 0);
  if (access.indexing == Indexing::pre || access.indexing == Indexing::post) {
    engine_->write(access.base, moved);
  }
  return true;
}

void ScalarUnit::finish_structure_store() {
  const auto bytes = std::span(engine_->staged).first(std::exchange(staged_store_bytes_, 0));
  const uint64_t next_pc = std::exchange(core_->pc, core_->last_pc);
  if (auto region = shared_region(engine_->staged_address, bytes.size())) {
    region->owner = owner_of(region->space, id_);
    transfer({*region, Access::Mode::write}, bytes, Route::cached);
  } else {
    access_memory(engine_->staged_address, bytes, true);
  }
  core_->pc = next_pc;
}

}  // namespace kiln::emu
