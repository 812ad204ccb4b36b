// The bytes of every memory. Host pages are committed when first touched, and only
// provide_globals() moves any.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "emu/chip/profile.h"
#include "emu/model/region.h"

namespace kiln::emu {

class AddressPool;

// Zeroed anonymous pages. All but the smallest have an inaccessible page after them.
class Pages {
 public:
  explicit Pages(uint64_t bytes);  // throws InputError if the host has no room
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages();

  [[nodiscard]] std::byte* data() const { return data_; }
  void clear();

 private:
  void* mapping_ = nullptr;
  uint64_t mapped_bytes_ = 0;
  std::byte* data_ = nullptr;
};

// Buffers start on 512-byte boundaries, with unmapped gaps between them.
struct GmBuffer {
  std::string name;
  uint64_t address = 0;
  uint64_t bytes = 0;
  uint64_t mapped_bytes = 0;  // beyond `bytes` is out of bounds, beyond this a fault
  uint32_t index = 0;         // counts allocations
  std::unique_ptr<Pages> pages;
  uint64_t padded_bytes = 0;  // what the chip's allocator would have given for it

  [[nodiscard]] std::span<std::byte> content() const { return {pages->data(), bytes}; }
};

// What aclrtMalloc makes of a size on this chip.
uint64_t padded_size(const Profile& chip, uint64_t bytes);

// The core that holds `space` for `core`: itself, or its AIC.
constexpr CoreId owner_of(Space space, CoreId core) {
  if (space == Space::gm) return kNoCore;
  const bool own = space == Space::ub || space == Space::status || space == Space::local;
  return own ? core : aic_of(core);
}

class Storage {
 public:
  Storage(ProfilePtr chip, unsigned devices);
  ~Storage();

  // Zeroed. `slack` more bytes are mapped after it; whoever asks for those has padded `bytes`
  // already. Throws InputError when GM is full.
  const GmBuffer& allocate(std::string name, uint64_t bytes, unsigned device = 0,
                           uint64_t slack = 0);
  void release(uint64_t address);
  // The name of the buffer that held this address, if it was released lately; else null.
  [[nodiscard]] const std::string* freed_at(uint64_t address) const;
  [[nodiscard]] uint64_t used_bytes(unsigned device) const { return used_bytes_[device]; }

  // The buffer whose mapped bytes hold the address, or null.
  [[nodiscard]] const GmBuffer* buffer_at(uint64_t address) const {
    const GmBuffer* recent = recent_at(address).load(std::memory_order_relaxed);
    const bool holds = recent != nullptr && address - recent->address < recent->mapped_bytes;
    return holds ? recent : search(address);
  }
  [[nodiscard]] const std::map<uint64_t, GmBuffer>& buffers() const { return buffers_; }

  // Empty if that core has no such memory. Space::local is the stack, then the globals.
  [[nodiscard]] std::span<std::byte> on_chip(Space space, CoreId owner) const {
    return owner < on_chip_.size() ? on_chip_[owner][index_of(space)] : std::span<std::byte>{};
  }
  // Makes room for this many bytes of globals on every core, which may move Space::local.
  void provide_globals(uint64_t bytes);
  // Back to zeros, and to taking none of the host's memory.
  void clear_on_chip();

  // The host bytes from region.base to region.end(), or null if no one memory holds them all.
  [[nodiscard]] std::byte* find(const Region& region) const;

 private:
  // Buffers are at least this far apart.
  static constexpr unsigned kStretchShift = 18;

  [[nodiscard]] std::atomic<const GmBuffer*>& recent_at(uint64_t address) const {
    return recent_[(address >> kStretchShift) % recent_.size()];
  }
  [[nodiscard]] const GmBuffer* search(uint64_t address) const;

  ProfilePtr chip_;
  std::map<uint64_t, GmBuffer> buffers_;
  mutable std::array<std::atomic<const GmBuffer*>, 512> recent_ = {};  // workers ask too
  std::vector<AddressPool> addresses_;                                 // by device
  std::vector<uint64_t> used_bytes_;                                   // by device
  uint32_t allocations_ = 0;
  std::unique_ptr<Pages> core_pages_;
  std::unique_ptr<Pages> local_pages_;
  std::vector<std::array<std::span<std::byte>, kSpaceCount>> on_chip_;
};

// Where an address in memory_map::kGlobals or kStack lies in Space::local.
uint64_t local_offset(uint64_t address);

}  // namespace kiln::emu
