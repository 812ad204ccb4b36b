// An image made ready to run: each word is decoded once, for every core and SIMT thread.
#pragma once

#include <any>
#include <memory>
#include <optional>

#include "emu/cpu/cpu.h"
#include "emu/model/finding.h"
#include "isa/table/encoding.h"
#include "linker/image.h"
#include "linker/memory_map.h"

namespace kiln::emu {

struct Profile;

struct Slot {
  enum class Kind : uint8_t { data, a64, npu, operand };

  Kind kind = Kind::data;
  uint32_t site = 0;  // of an NPU instruction
};

// An operand that needs work each time: it is in a register, or is an address still to be checked.
struct VariableOperand {
  uint8_t index = 0;
  isa::Source source = isa::Source::absent;
  uint8_t number = 0;  // of its register, as RegisterFile has them
  bool in_gm = false;
  uint32_t misalignment = 0;  // the bits that must be 0
  int64_t min = 0;
  int64_t max = 0;
};

struct NpuSite {
  isa::Instruction instruction;
  uint64_t bytes = 0;
  std::vector<VariableOperand> variable = {};
  // By operand: its value, if that is known without running.
  std::array<uint64_t, isa::kMaxOperands> constants = {};
  std::string mnemonic = {};
  std::unique_ptr<const Fault> fault = {};  // if it is illegal, or this chip lacks it
};

class Program {
 public:
  Program(linker::ImagePtr image, const Profile& chip);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  [[nodiscard]] const linker::Image& image() const { return *image_; }
  [[nodiscard]] const Code& code() const { return code_; }

  [[nodiscard]] Slot slot(uint64_t pc) const {
    const uint64_t index = (pc - memory_map::kCode.base) / 4;
    return index < slots_.size() && pc % 4 == 0 ? slots_[index] : Slot{};
  }
  // For a slot of that kind.
  [[nodiscard]] const isa::a64::Instruction& a64(uint64_t pc) const {
    return instructions_[(pc - memory_map::kCode.base) / 4];
  }
  [[nodiscard]] const NpuSite& npu(Slot slot) const { return npu_sites_[slot.site]; }

  // What the scalar unit takes for the instruction, unless memory or a queue holds it up.
  [[nodiscard]] uint32_t cycles_at(uint64_t pc) const {
    const uint64_t index = (pc - memory_map::kCode.base) / 4;
    return index < slots_.size() ? code_.cycles_of(index) : 0;
  }

  // Code and constants as the image has them.
  [[nodiscard]] PrivateMemory<const std::byte> constants() const {
    return {memory_map::kCode.base, std::as_bytes(code_.words)};
  }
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

  // What a unit keeps with this program to save itself work. Snapshots leave it out, so no result
  // may depend on it. Not for actions, which run on other threads.
  template <class Memo>
  [[nodiscard]] Memo& memo() const {
    for (std::any& kept : memos_) {
      if (auto* found = std::any_cast<std::shared_ptr<Memo>>(&kept)) return **found;
    }
    return *memos_.emplace_back().emplace<std::shared_ptr<Memo>>(std::make_shared<Memo>());
  }

 private:
  // Fills in the slots of the instruction at `index`, and gives its length in words.
  size_t decode(size_t index, size_t end, const Profile& chip);

  linker::ImagePtr image_;
  std::vector<uint32_t> words_;
  std::vector<Slot> slots_;
  std::vector<isa::a64::Instruction> instructions_;
  Code code_;
  std::vector<NpuSite> npu_sites_;
  uint64_t globals_bytes_ = 0;
  std::array<uint64_t, memory_map::kMaxDevices> gm_data_ = {};
  mutable std::vector<std::any> memos_;
};

}  // namespace kiln::emu
