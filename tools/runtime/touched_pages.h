// Tests allocate a gigabyte and use a page of it. The rest need not be copied, or even looked at.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace kiln::runtime {

struct Stretch {
  size_t offset = 0;
  size_t bytes = 0;
};

// The parts of private anonymous memory that the system has ever backed. The rest is zeros.
std::vector<Stretch> touched_parts(std::span<const std::byte> memory);

}  // namespace kiln::runtime
