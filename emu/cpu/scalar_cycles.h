// What each instruction of a program takes on the scalar unit.
#pragma once

#include <cstdint>
#include <vector>

namespace kiln::emu {

class Program;
struct TimingProfile;

// By word of code.
std::vector<uint32_t> scalar_cycles(const Program& program, const TimingProfile& timing);

}  // namespace kiln::emu
