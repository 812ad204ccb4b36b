// An image's code, as instructions.
#pragma once

#include "tools/debugger/scope.h"

namespace kiln::debugger {

struct ListedInstruction {
  uint64_t address = 0;
  uint64_t bytes = 0;
  std::string text;
  Frame frame;  // the user's innermost
};

bool starts_instruction(const linker::Image& image, uint64_t address);
// Null if there is none.
const linker::Symbol* function_around(const linker::Image& image, uint64_t address);

// At most `count` from the address on, and none from `end` on. Literal pools are passed over.
std::vector<ListedInstruction> list_instructions(uint64_t address, uint64_t count, uint64_t end,
                                                 const Scope& scope);
// The addresses of at most `count` instructions that come just before this one, in order.
std::vector<uint64_t> instructions_before(const linker::Image& image, uint64_t address,
                                          uint64_t count);

}  // namespace kiln::debugger
