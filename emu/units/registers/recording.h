// The vector function that a core is in the middle of. A register instruction only adds itself and
// its operands to a log. The log is translated at `vf.end`, unless the machine has seen it before.
#pragma once

#include <map>

#include "emu/issue/issue.h"
#include "emu/units/registers/function.h"

namespace kiln::emu::registers {

struct Log {
  // For each instruction: its address in the decoded image, its call stack above its pc, CTRL, its
  // operands, and for `vp.from_mask` the two words of the mask.
  std::vector<uint64_t> words;
  size_t used = 0;  // the rest of `words` is room
  size_t instructions = 0;
  uint64_t hash = 0;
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

// Throws Fault outside a vector function.
Recording& recording_of(Issue& issue);

struct Translation {
  Function function;
  std::vector<Finding> findings;
};

// Of the instructions so far. Throws Fault for the first that the chip would stop on.
Translation translate(Issue& issue, bool complete);

}  // namespace kiln::emu::registers
