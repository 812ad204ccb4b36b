// The A64 registers as gdb numbers them: x0 to x30, sp, pc, cpsr, v0 to v31, fpsr, fpcr.
#pragma once

#include "tools/debugger/debugger.h"

namespace kiln::debugger {

inline constexpr unsigned kGdbRegisterCount = 68;

std::string gdb_target_description();

// These throw InputError for an unknown register. Values are little-endian bytes.
std::string read_gdb_register(Debugger& debugger, CoreId core, uint64_t number);
// Takes the register's bytes off the front.
void write_gdb_register(Debugger& debugger, CoreId core, uint64_t number, std::string_view& bytes);

}  // namespace kiln::debugger
