#include "emu/cpu/engine.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unicorn/unicorn.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "emu/cpu/registers.h"
#include "isa/support/arithmetic.h"
#include "isa/support/error.h"
#include "linker/memory_map.h"

namespace kiln::emu {
namespace {

constexpr uint64_t kPageBytes = 4096;

int unicorn_register(unsigned index) {
  constexpr int kAfterX28[] = {UC_ARM64_REG_X29, UC_ARM64_REG_X30,  UC_ARM64_REG_SP,
                               UC_ARM64_REG_PC,  UC_ARM64_REG_NZCV, UC_ARM64_REG_FPSR,
                               UC_ARM64_REG_FPCR};
  return index <= 28 ? UC_ARM64_REG_X0 + static_cast<int>(index) : kAfterX28[index - 29];
}

constexpr uint64_t bit(unsigned index) { return uint64_t{1} << index; }

void require(uc_err error) {
  if (error == UC_ERR_OK) return;
  throw InputError(fmt::format("cannot start the scalar unit: {}; check the limits on memory",
                               uc_strerror(error)));
}

// Unicorn exits the process if it cannot reserve its code buffer.
void check_address_space() {
  constexpr size_t kCodeBufferBytes = (size_t{1} << 30) + (size_t{32} << 20);
  void* probe = mmap(nullptr, kCodeBufferBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (probe == MAP_FAILED) {
    throw InputError("each image needs 1 GB of address space (not memory); raise `ulimit -v`");
  }
  munmap(probe, kCodeBufferBytes);
}

struct Window {
  Engine* engine;
  uint64_t base;

  [[nodiscard]] std::byte* staged(uint64_t offset, unsigned bytes) const {
    const uint64_t at = base + offset - engine->staged_address;
    return at <= engine->staged.size() - bytes ? &engine->staged[at] : nullptr;
  }
};

template <uint64_t kBase, uint64_t kEnd>
void map_staged(uc_engine* unicorn, Engine* engine) {
  const auto read = [](uc_engine*, uint64_t offset, unsigned bytes, void* client) {
    uint64_t value = 0;
    const Window window{static_cast<Engine*>(client), kBase};
    if (const std::byte* from = window.staged(offset, bytes)) std::memcpy(&value, from, bytes);
    return value;
  };
  const auto write = [](uc_engine*, uint64_t offset, unsigned bytes, uint64_t value, void* client) {
    const Window window{static_cast<Engine*>(client), kBase};
    if (std::byte* to = window.staged(offset, bytes)) std::memcpy(to, &value, bytes);
  };
  require(uc_mmio_map(unicorn, kBase, kEnd - kBase, read, engine, write, engine));
}

}  // namespace

Engine::Engine(std::span<const uint32_t> code, Hook hook, void* client) {
  using namespace memory_map;
  check_address_space();
  require(uc_open(UC_ARCH_ARM64, UC_MODE_ARM, &engine_));
  constexpr uint32_t kNop = 0xd503201f;
  const uint64_t end = kCode.base + round_up(code.size_bytes() + 4, kPageBytes);
  require(uc_mem_map(engine_, kExit, end - kExit, UC_PROT_ALL));
  require(uc_mem_write(engine_, kExit, &kNop, sizeof kNop));
  require(uc_mem_write(engine_, kCode.base, code.data(), code.size_bytes()));
  map_staged<kUb.base, kSsbuf.end()>(engine_, this);
  map_staged<kGlobals.base, kGm.end()>(engine_, this);
  uc_hook handle = 0;
  require(uc_hook_add(engine_, &handle, UC_HOOK_CODE, reinterpret_cast<void*>(hook), client, 1, 0));
  // With a list of exits, here empty, Unicorn keeps its translations from one run to the next.
  require(uc_ctl_exits_enable(engine_));
  const uint64_t enable_simd = 3 << 20;
  require(uc_reg_write(engine_, UC_ARM64_REG_CPACR_EL1, &enable_simd));
  for (const uint32_t word : code) note_writes(word);
  save(held_);
}

// Errs on the safe side: A64 has its destination in the lowest field, or writes back a base.
void Engine::note_writes(uint32_t word) {
  const bool loads_or_stores = (word & 0x0a000000) == 0x08000000;
  const bool moves_to_system = (word & 0xfff00000) == 0xd5100000;
  vectors_named_ |= (word & 0x0c000000) == 0x0c000000;
  scalars_named_ |= bit(word % 32) | bit(reg::kLink) | bit(reg::kNzcv);
  if (loads_or_stores) scalars_named_ |= bit((word >> 5) % 32);
  if (vectors_named_ || moves_to_system) scalars_named_ |= bit(reg::kFpsr) | bit(reg::kFpcr);
}

Engine::~Engine() { uc_close(engine_); }

bool Engine::run(uint64_t pc) { return uc_emu_start(engine_, pc, 0, 0, 0) == UC_ERR_OK; }
void Engine::stop() { uc_emu_stop(engine_); }

uint64_t Engine::read(unsigned index) const {
  if (index >= reg::kFirstVector) {
    return read_vector((index - reg::kFirstVector) / 2)[(index - reg::kFirstVector) % 2];
  }
  uint64_t value = 0;
  uc_reg_read(engine_, unicorn_register(index), &value);
  return value;
}

void Engine::write(unsigned index, uint64_t value) {
  if (index < reg::kFirstVector) {
    scalars_named_ |= bit(index);
    uc_reg_write(engine_, unicorn_register(index), &value);
    return;
  }
  Vector whole = read_vector((index - reg::kFirstVector) / 2);
  whole[(index - reg::kFirstVector) % 2] = value;
  write_vector((index - reg::kFirstVector) / 2, whole);
}

Engine::Vector Engine::read_vector(unsigned number) const {
  Vector value{};
  uc_reg_read(engine_, UC_ARM64_REG_Q0 + static_cast<int>(number), value.data());
  return value;
}

void Engine::write_vector(unsigned number, Vector value) {
  vectors_named_ = true;
  uc_reg_write(engine_, UC_ARM64_REG_Q0 + static_cast<int>(number), value.data());
}

// Unicorn's own contexts are over 10 KB, which would make swapping cores the costliest step.
void Engine::save(std::vector<uint64_t>& registers) {
  held_.resize(vectors_named_ ? reg::kCount : reg::kFirstVector);
  for (uint64_t left = scalars_named_; left != 0; left &= left - 1) {
    const auto index = static_cast<unsigned>(std::countr_zero(left));
    held_[index] = read(index);
  }
  for (unsigned index = reg::kFirstVector; index < held_.size(); index += 2) {
    std::ranges::copy(read_vector((index - reg::kFirstVector) / 2), &held_[index]);
  }
  registers = held_;
}

void Engine::load(const std::vector<uint64_t>& registers) {
  const auto wanted = [&](unsigned index) {
    return index < registers.size() ? registers[index] : 0;
  };
  for (unsigned index = 0; index < held_.size(); ++index) {
    if (held_[index] != wanted(index)) write(index, wanted(index));
  }
}

}  // namespace kiln::emu
