// Folds findings until each that is left needs a fix of its own.
#pragma once

#include "tools/report/findings.h"

namespace kiln::report {

// A finding, and those that have been folded into it.
struct Folded {
  const emu::Finding* raw = nullptr;
  ResolvedFinding finding;
  std::vector<emu::Gap> gaps = {};
  size_t parts = 1;  // pairs of instructions
};

// Findings with one key say the same thing to the user.
std::string line_key(const Folded& one);

// Removes each provisional warning that has become an error.
void drop_outgrown(std::vector<Folded>& findings);

// Folds each race into an earlier one, at least as grave, whose fix would order it too.
void fold_consequences(std::vector<Folded>& findings);

// Keeps kMaxListed, errors before warnings, in the order that they have. Gives how many went.
uint64_t keep_gravest(std::vector<Folded>& findings);

}  // namespace kiln::report
