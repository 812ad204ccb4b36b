// What the timing model knows of each instruction of a thread function before it runs.
#pragma once

#include <vector>

#include "emu/chip/profile.h"
#include "emu/cpu/program.h"

namespace kiln::emu::simt {

enum class AccessKind : uint8_t {
  load,
  store,
  atomic,
  posted_atomic,  // of at most 32 bits, and nothing uses its result
};

// An instruction that reaches UB or GM.
struct AccessSite {
  AccessKind kind = AccessKind::load;
  // Its result is used before the next access, which therefore cannot overlap it.
  bool is_awaited = false;
};

// Kept with the program, and filled in as words first run.
class CodeCosts {
 public:
  // How many plain instructions the word stands for.
  uint32_t slots(size_t word, const Program& program, const Profile& chip) {
    if (word >= slots_.size() || slots_[word] == kUnknown) find_slots(word, program, chip);
    return slots_[word];
  }
  // Sites are numbered from 0.
  uint32_t site_number(size_t word, const Program& program) {
    if (word >= numbers_.size() || numbers_[word] == kUnknown) add_site(word, program);
    return numbers_[word];
  }
  [[nodiscard]] const AccessSite& site(uint32_t number) const { return sites_[number]; }

 private:
  static constexpr uint32_t kUnknown = UINT32_MAX;

  void find_slots(size_t word, const Program& program, const Profile& chip);
  void add_site(size_t word, const Program& program);

  std::vector<bool> checking_;     // by word
  std::vector<uint32_t> slots_;    // by word
  std::vector<uint32_t> numbers_;  // by word
  std::vector<AccessSite> sites_;
};

}  // namespace kiln::emu::simt
