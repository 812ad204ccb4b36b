// What a thread prints, and the message of its failed assertion.
#pragma once

#include <string>

#include "emu/units/simt/thread_cpu.h"

namespace kiln::emu::simt {

// For `print`, `print.list` and `assert`. Throws Fault for text outside the thread's own memory.
std::string printed_text(const isa::Instruction& instruction, const ThreadCpu& cpu);

Fault failed_assertion(const isa::Instruction& instruction, const ThreadCpu& cpu, unsigned thread);

}  // namespace kiln::emu::simt
