// An image made ready to run. Each word is decoded once. The engine gets a `nop` in place of
// whatever the scalar unit does itself: NPU instructions, loads and stores.
#pragma once

#include <memory>

#include "emu/chip/profile.h"
#include "emu/cpu/engine.h"
#include "emu/model/finding.h"

#include "isa/a64/load_store.h"
#include "isa/table/encoding.h"
#include "linker/image.h"
#include "linker/memory_map.h"

namespace kiln::emu {

using isa::LoadStore;

struct Slot {
  enum class Kind : uint8_t { data, plain, call, ret, load_store, npu, operand, fence, illegal };

  Kind kind = Kind::data;
  uint32_t detail = 0;  // its place in the program's list for that kind
};

struct NpuSite {
  isa::Instruction instruction;
  std::string mnemonic;
  std::optional<Fault> fault;  // if it is illegal, or this chip lacks it
};

class Program {
 public:
  Program(linker::ImagePtr image, const Profile& chip, Engine::Hook hook, void* client);

  [[nodiscard]] const linker::Image& image() const { return *image_; }
  [[nodiscard]] Engine& engine() { return *engine_; }

  [[nodiscard]] Slot slot(uint64_t pc) const {
    const uint64_t index = (pc - memory_map::kCode.base) / 4;
    return index < slots_.size() ? slots_[index] : Slot{};
  }
  [[nodiscard]] const LoadStore& load_store(Slot slot) const { return load_stores_[slot.detail]; }
  [[nodiscard]] const NpuSite& npu(Slot slot) const { return npu_sites_[slot.detail]; }
  // Code and constants as the image has them; null outside them.
  [[nodiscard]] const std::byte* constants(uint64_t address, uint64_t bytes) const;
  [[nodiscard]] uint64_t globals_bytes() const { return globals_bytes_; }

  // The size of the image's GM section, if it has no buffer on this device yet; else 0.
  [[nodiscard]] uint64_t unplaced_gm_bytes(unsigned device) const;
  // Fills that buffer, which is at `address`.
  void place_gm_data(unsigned device, uint64_t address, std::byte* content);
  // Where an address in the GM section really is. Other addresses stay as they are.
  [[nodiscard]] uint64_t gm_address(uint64_t address, unsigned device) const {
    const bool in_section = memory_map::kImageGm.contains(address) && gm_data_[device] != 0;
    return in_section ? address - memory_map::kImageGm.base + gm_data_[device] : address;
  }

 private:
  // Fills in the slots of the instruction at `index`, and gives its length in words.
  size_t decode(size_t index, size_t end, const Profile& chip, std::vector<uint32_t>& for_engine);

  linker::ImagePtr image_;
  std::vector<uint32_t> words_;
  std::vector<Slot> slots_;
  std::vector<LoadStore> load_stores_;
  std::vector<NpuSite> npu_sites_;
  uint64_t globals_bytes_ = 0;
  std::array<uint64_t, memory_map::kMaxDevices> gm_data_ = {};
  std::unique_ptr<Engine> engine_;
};

}  // namespace kiln::emu
