// Gives tile-level assembly its flags and barriers, in place of any that it has.
#pragma once

#include <functional>

#include "isa/assembler/program.h"

namespace kiln::isa {

struct AutoSync {
  bool reorder = false;  // first move independent tile instructions, to overlap the pipes

  std::string source = {};              // the result, with macros expanded
  std::vector<std::string> notes = {};  // where it had to be conservative
};

// Rewrites the statements, and fills in the results. Throws InputError for a program that it
// cannot make safe.
void synchronise(Listing& listing, const std::function<Program(const Listing&)>& assemble,
                 AutoSync& job);

}  // namespace kiln::isa
