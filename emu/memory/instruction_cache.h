// Which lines of code a core holds. It is taken to be fully associative, and least recently used.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace kiln::emu {

struct InstructionCache {
  uint64_t current = 0;         // the line of the last instruction
  std::vector<uint64_t> lines;  // most recent last

  [[nodiscard]] bool holds(uint64_t line) const {
    return std::ranges::find(lines, line) != lines.end();
  }

  // False on a miss.
  bool enter(uint64_t line, size_t capacity) {
    current = line;
    const auto held = std::ranges::find(lines, line);
    if (held != lines.end()) {
      std::rotate(held, held + 1, lines.end());
      return true;
    }
    lines.push_back(line);
    if (lines.size() > capacity) lines.erase(lines.begin());
    return false;
  }
};

}  // namespace kiln::emu
