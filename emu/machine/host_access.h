#pragma once

#include <cstddef>
#include <cstdint>

namespace kiln::emu {

class Chip;

// The host's way to GM, between runs. Throws InputError outside a buffer.
std::byte* host_access(Chip& chip, uint64_t address, uint64_t bytes, bool writes);

}  // namespace kiln::emu
