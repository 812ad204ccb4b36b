#include "emu/memory/storage.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include "emu/memory/gm_address.h"
#include "emu/memory/memories.h"
#include "isa/support/arithmetic.h"
#include "isa/support/error.h"
#include "linker/memory_map.h"

namespace kiln::emu {
namespace {

constexpr uint64_t kPageBytes = 64 << 10;  // a multiple of every host's
constexpr uint64_t kHugePageBytes = 2 << 20;
constexpr uint64_t kBufferAlignment = 512;
constexpr uint64_t kGuardBytes = 2 << 20;

bool holds(CoreKind kind, Space space) {
  const CoreId core = kind == CoreKind::aic ? 0 : 1;
  if (space == Space::ub || space == Space::status) return kind == CoreKind::aiv;
  return owner_of(space, core) == core;
}

}  // namespace

Pages::Pages(uint64_t bytes) {
  const uint64_t alignment = bytes >= kHugePageBytes ? kHugePageBytes : kPageBytes;
  const uint64_t usable = round_up(bytes, kPageBytes);
  mapped_bytes_ = usable + alignment + kPageBytes;
  mapping_ = mmap(nullptr, mapped_bytes_, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping_ == MAP_FAILED) {
    throw InputError(fmt::format(
        "the host has no room for {} bytes of emulated memory; use smaller tensors", bytes));
  }
  const auto start = reinterpret_cast<uintptr_t>(mapping_);
  data_ = static_cast<std::byte*>(mapping_) + (round_up(start, alignment) - start);
  mprotect(data_ + usable, kPageBytes, PROT_NONE);
}

Pages::~Pages() { munmap(mapping_, mapped_bytes_); }

Storage::Storage(ProfilePtr chip, unsigned devices)
    : chip_(std::move(chip)), used_bytes_(devices), on_chip_(devices * chip_->cores_per_device()) {
  for (unsigned device = 0; device < devices; ++device) {
    next_address_.push_back(memory_map::kGm.base + device * memory_map::kDeviceGmBytes +
                            kGuardBytes);
  }
  const auto size_of = [&](CoreId core, Space space) -> uint64_t {
    if (!holds(kind_of(core), space)) return 0;
    return space == Space::local ? local_offset(memory_map::kStack.end()) : chip_->size_of(space);
  };
  const auto for_each_memory = [&](auto visit) {
    for (size_t core = 0; core < on_chip_.size(); ++core) {
      for (size_t space = 0; space < kSpaceCount; ++space) {
        visit(on_chip_[core][space], size_of(static_cast<CoreId>(core), static_cast<Space>(space)));
      }
    }
  };
  uint64_t total = 0;
  for_each_memory([&](auto&, uint64_t bytes) { total += round_up(bytes, 4096); });
  std::byte* next = core_pages_.emplace_back(std::make_unique<Pages>(total))->data();
  madvise(next, total, MADV_NOHUGEPAGE);
  for_each_memory([&](std::span<std::byte>& memory, uint64_t bytes) {
    memory = {next, bytes};
    next += round_up(bytes, 4096);
  });
}

const GmBuffer& Storage::allocate(std::string name, uint64_t bytes, unsigned device,
                                  uint64_t slack) {
  if (device >= next_address_.size()) {
    throw InputError(fmt::format("{} is on device {}, but the devices are 0..{}; raise --devices",
                                 name, device, next_address_.size() - 1));
  }
  const uint64_t address = next_address_[device];
  const uint64_t window_end = memory_map::kGm.base + (device + 1) * memory_map::kDeviceGmBytes;
  const uint64_t free_bytes = std::min(chip_->gm_bytes - used_bytes_[device],
                                       window_end - std::min(window_end, address + kGuardBytes));
  if (bytes > free_bytes || slack > kGuardBytes * 4) {
    throw InputError(fmt::format("{} needs {} bytes of GM, but {} are free; use smaller tensors",
                                 name, bytes, free_bytes));
  }
  // Allocators on the real chip leave at least a block after a buffer.
  const uint64_t mapped = round_up(bytes + std::max(slack, kBlockBytes), kBufferAlignment);
  auto pages = std::make_unique<Pages>(mapped);
  if (mapped >= kHugePageBytes) madvise(pages->data(), mapped, MADV_HUGEPAGE);
  used_bytes_[device] += bytes;
  // Small buffers get small gaps, so that many allocations do not use up the addresses.
  const uint64_t gap = bytes < kPageBytes ? kGuardBytes / 8 : kGuardBytes;
  next_address_[device] = round_up(address + mapped + gap, gap);
  GmBuffer buffer{std::move(name), address, bytes, mapped, allocations_++, std::move(pages)};
  return buffers_.emplace(address, std::move(buffer)).first->second;
}

void Storage::release(uint64_t address) {
  const auto found = buffers_.find(address);
  if (found == buffers_.end()) return;
  used_bytes_[device_at(address)] -= found->second.bytes;
  buffers_.erase(found);
}

const GmBuffer* Storage::buffer_at(uint64_t address) const {
  const auto above = buffers_.upper_bound(address);
  if (above == buffers_.begin()) return nullptr;
  const GmBuffer& buffer = std::prev(above)->second;
  return address - buffer.address < buffer.mapped_bytes ? &buffer : nullptr;
}

std::span<std::byte> Storage::on_chip(Space space, CoreId owner) const {
  return owner < on_chip_.size() ? on_chip_[owner][index_of(space)] : std::span<std::byte>{};
}

std::byte* Storage::find(const Region& region) const {
  if (region.space != Space::gm) {
    const auto memory = on_chip(region.space, region.owner);
    const bool inside =
        region.base < memory.size() && (region.empty() || region.end() <= memory.size());
    return inside ? memory.data() + region.base : nullptr;
  }
  const GmBuffer* buffer = buffer_at(region.base);
  if (buffer == nullptr) return nullptr;
  const bool inside = region.empty() || region.end() - buffer->address <= buffer->mapped_bytes;
  return inside ? buffer->pages->data() + (region.base - buffer->address) : nullptr;
}

uint64_t local_offset(uint64_t address) {
  using memory_map::kGlobals;
  using memory_map::kStack;
  return address < kStack.base ? address - kGlobals.base : kGlobals.bytes + address - kStack.base;
}

std::byte* Memories::at(Space space, uint64_t address, CoreId owner) const {
  if (space == Space::gm) return storage_->find({space, address});
  return storage_->on_chip(space, owner == kNoCore ? owner_of(space, core_) : owner).data() +
         address;
}

}  // namespace kiln::emu
