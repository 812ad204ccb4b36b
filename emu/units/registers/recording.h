// The vector function that a core is in the middle of. A register instruction only adds itself and
// its operands to a log. The log is translated at `vf.end`, unless the machine has seen it before.
#pragma once

#include <map>

#include "emu/issue/issue.h"
#include "emu/units/registers/function.h"

namespace kiln::emu::registers {

struct Log {
  static constexpr size_t kHeaderWords = 3;
  static constexpr size_t kMostWords = kHeaderWords + isa::kMaxOperands + 2;
  static constexpr size_t kMaxInstructions = size_t{1} << 20;

  [[nodiscard]] bool has_room() const {
    return used + kMostWords <= words.size() && instructions < kMaxInstructions;
  }

  // Starts an entry, and gives the place for its operands.
  uint64_t* open(const isa::Instruction& instruction, const Origin& origin, uint64_t ctrl) {
    uint64_t* const entry = &words[used];
    entry[0] = reinterpret_cast<uintptr_t>(&instruction);
    entry[1] = uint64_t{origin.stack} << 32 | origin.pc;
    entry[2] = ctrl;
    return entry + kHeaderWords;
  }

  void close(size_t operands) {
    used += kHeaderWords + operands;
    ++instructions;
  }

  // For each instruction: its address in the decoded image, its call stack above its pc, CTRL, its
  // operands, and for `vp.from_mask` the two words of the mask.
  std::vector<uint64_t> words;
  size_t used = 0;  // the rest of `words` is room
  size_t instructions = 0;
};

struct Recording {
  struct Passes {
    uint64_t pc = 0;
    StackId stack = 0;
    uint64_t count = 0;
  };

  // Makes ready for the next function, and keeps the room that its lists have.
  void clear();

  unsigned depth = 0;  // a function called from another is part of it
  Log log;
  std::vector<uint64_t> loops;  // passes left
  std::vector<Passes> passes;   // of each `vf.passes`
  // What the function stored in UB before its last barrier from vector to scalar accesses. A byte
  // that depends on data has no value.
  std::map<uint64_t, std::optional<std::byte>> stored;
  bool holds_scalar_stores = false;  // it has passed such a barrier
  bool scalar_follows_v = false;     // its scalar accesses are already ordered after pipe V
};

// Whether all that the instruction does is add its operands to the log, so that an issuer may do
// that for it.
bool is_only_logged(const isa::Op& op);

// Throws Fault outside a vector function.
Recording& recording_of(Issue& issue);

struct Translation {
  Function function;
  std::vector<Finding> findings;
};

// Of the instructions so far. Throws Fault for the first that the chip would stop on.
Translation translate(Issue& issue, bool complete);

}  // namespace kiln::emu::registers
