// Finds the instructions that are in a kernel only for Kiln's checks, and so would not be there on
// the chip: markers, the branches that lead to a complaint, and all that only feeds those two.
#pragma once

#include <vector>

namespace kiln::emu {

class Program;

// By word of code.
std::vector<bool> find_checking_code(const Program& program);

}  // namespace kiln::emu
