#include "emu/memory/storage.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "emu/memory/address_pool.h"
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
constexpr uint64_t kUsualGlobalsBytes = 256 << 10;

bool holds(CoreKind kind, Space space) {
  const CoreId core = kind == CoreKind::aic ? 0 : 1;
  if (space == Space::ub || space == Space::status) return kind == CoreKind::aiv;
  return owner_of(space, core) == core;
}

// Copying zeros would commit host memory for them.
void copy_used_pages(std::span<const std::byte> from, std::byte* to) {
  for (uint64_t at = 0; at < from.size(); at += kPageBytes) {
    const std::byte* page = &from[at];
    const bool zeros = page[0] == std::byte{} && std::memcmp(page, page + 1, kPageBytes - 1) == 0;
    if (!zeros) std::copy_n(page, kPageBytes, to + at);
  }
}

}  // namespace

Pages::Pages(uint64_t bytes) {
  // A guard page would cost each small buffer two of the few mappings that a process may have.
  const bool guarded = bytes >= kPageBytes;
  const uint64_t alignment = bytes >= kHugePageBytes ? kHugePageBytes : kPageBytes;
  const uint64_t usable = round_up(bytes, kPageBytes);
  mapped_bytes_ = guarded ? usable + alignment + kPageBytes : bytes + kBufferAlignment * 2;
  mapping_ = mmap(nullptr, mapped_bytes_, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping_ == MAP_FAILED) {
    throw InputError(
        fmt::format("the host has no room for {} bytes of emulated memory; use smaller tensors, "
                    "fewer devices or threads, or raise `ulimit -v`",
                    bytes));
  }
  data_ = static_cast<std::byte*>(mapping_);
  if (!guarded) return;
  const auto start = reinterpret_cast<uintptr_t>(mapping_);
  data_ += round_up(start, alignment) - start;
  mprotect(data_ + usable, kPageBytes, PROT_NONE);
}

Pages::~Pages() { munmap(mapping_, mapped_bytes_); }

void Pages::clear() { madvise(mapping_, mapped_bytes_, MADV_DONTNEED); }

uint64_t padded_size(const Profile& chip, uint64_t bytes) {
  return round_up(bytes, kBlockBytes) + (chip.npu_arch == 2201 ? kBlockBytes : 0);
}

Storage::Storage(ProfilePtr chip, unsigned devices)
    : chip_(std::move(chip)), used_bytes_(devices), on_chip_(devices * chip_->cores_per_device()) {
  for (unsigned device = 0; device < devices; ++device) {
    const uint64_t base = memory_map::kGm.base + device * memory_map::kDeviceGmBytes;
    addresses_.emplace_back(base + kGuardBytes, base + memory_map::kDeviceGmBytes);
  }
  const auto size_of = [&](CoreId core, Space space) -> uint64_t {
    return holds(kind_of(core), space) && space != Space::local ? chip_->size_of(space) : 0;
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
  core_pages_ = std::make_unique<Pages>(total);
  std::byte* next = core_pages_->data();
  madvise(next, total, MADV_NOHUGEPAGE);
  for_each_memory([&](std::span<std::byte>& memory, uint64_t bytes) {
    memory = {next, bytes};
    next += round_up(bytes, 4096);
  });
  provide_globals(kUsualGlobalsBytes);
}

Storage::~Storage() = default;

void Storage::provide_globals(uint64_t bytes) {
  const uint64_t each = round_up(local_offset(memory_map::kGlobals.base + bytes), kPageBytes);
  if (each <= on_chip(Space::local, 0).size()) return;
  auto pages = std::make_unique<Pages>(each * on_chip_.size());
  madvise(pages->data(), each * on_chip_.size(), MADV_NOHUGEPAGE);
  for (size_t core = 0; core < on_chip_.size(); ++core) {
    std::span<std::byte>& local = on_chip_[core][index_of(Space::local)];
    const std::span<std::byte> larger(pages->data() + core * each, each);
    copy_used_pages(local, larger.data());
    local = larger;
  }
  local_pages_ = std::move(pages);
}

void Storage::clear_on_chip() {
  core_pages_->clear();
  local_pages_->clear();
}

const GmBuffer& Storage::allocate(std::string name, uint64_t bytes, unsigned device,
                                  uint64_t slack) {
  if (device >= addresses_.size()) {
    throw InputError(fmt::format("{} is on device {}, but the devices are 0..{}; raise --devices",
                                 name, device, addresses_.size() - 1));
  }
  const uint64_t free_bytes = chip_->gm_bytes - used_bytes_[device];
  if (bytes > free_bytes || slack > kGuardBytes * 4) {
    throw InputError(fmt::format("{} needs {} bytes of GM, but {} are free; use smaller tensors",
                                 name, bytes, free_bytes));
  }
  // Allocators on the real chip leave at least a block after a buffer.
  const uint64_t mapped = round_up(bytes + std::max(slack, kBlockBytes), kBufferAlignment);
  auto pages = std::make_unique<Pages>(mapped);
  if (bytes >= kHugePageBytes) madvise(pages->data(), bytes, MADV_HUGEPAGE);
  // Small buffers get small gaps, so that many allocations do not use up the addresses.
  const uint64_t gap = bytes < kPageBytes ? kGuardBytes / 8 : kGuardBytes;
  const std::optional<uint64_t> address = addresses_[device].take(mapped, gap);
  if (!address) {
    throw InputError(fmt::format(
        "{} needs {} bytes of GM, but {} live buffers and the gaps between them leave no such "
        "stretch; use fewer buffers",
        name, bytes, buffers_.size()));
  }
  used_bytes_[device] += bytes;
  const uint64_t padded = slack > 0 ? round_up(bytes, kBlockBytes) : padded_size(*chip_, bytes);
  GmBuffer buffer{std::move(name), *address,         bytes, mapped,
                  allocations_++,  std::move(pages), padded};
  return buffers_.emplace(*address, std::move(buffer)).first->second;
}

void Storage::release(uint64_t address) {
  const auto found = buffers_.find(address);
  if (found == buffers_.end()) return;
  used_bytes_[device_at(address)] -= found->second.bytes;
  addresses_[device_at(address)].give_back(address, std::move(found->second.name));
  for (auto& recent : recent_) recent.store(nullptr, std::memory_order_relaxed);
  buffers_.erase(found);
}

const std::string* Storage::freed_at(uint64_t address) const {
  if (!memory_map::kGm.contains(address) || device_at(address) >= addresses_.size()) return nullptr;
  return addresses_[device_at(address)].freed_at(address);
}

const GmBuffer* Storage::search(uint64_t address) const {
  const auto above = buffers_.upper_bound(address);
  if (above == buffers_.begin()) return nullptr;
  const GmBuffer& buffer = std::prev(above)->second;
  if (address - buffer.address >= buffer.mapped_bytes) return nullptr;
  recent_at(address).store(&buffer, std::memory_order_relaxed);
  return &buffer;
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
  return address < kStack.base ? kStack.bytes + address - kGlobals.base : address - kStack.base;
}

std::byte* Memories::at(Space space, uint64_t address, CoreId owner) const {
  if (space == Space::gm) return storage_->find({space, address});
  return storage_->on_chip(space, owner == kNoCore ? owner_of(space, core_) : owner).data() +
         address;
}

}  // namespace kiln::emu
