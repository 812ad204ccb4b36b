#pragma once

#include "emu/cpu/register_file.h"

namespace kiln::emu::cpu {

// Runs one instruction that touches nothing but registers. False, with nothing changed, if the word
// is no instruction. It takes about as long as 200 of the interpreter's.
bool run_on_unicorn(uint32_t word, RegisterFile& registers);

}  // namespace kiln::emu::cpu
