// The sizes at which kernels go wrong.
#pragma once

#include <cstdint>
#include <set>
#include <string>

namespace kiln::sweep {

using Sizes = std::set<uint64_t>;

struct Dimension {
  std::string name;
  uint64_t least = 0;
  uint64_t most = 0;
  Sizes listed = {};  // if not empty, it takes no others

  [[nodiscard]] bool takes(uint64_t size) const;
  // The size that it takes which is nearest above, or else its largest.
  [[nodiscard]] uint64_t at_least(uint64_t size) const;
  // The size, and one either side of it, as far as it takes them.
  [[nodiscard]] Sizes around(uint64_t size) const;
};

// From "N=1..4096" or "N=16,48,80". Throws InputError.
Dimension parse_dimension(const std::string& text);

// Its ends; 0, 1 and primes; and either side of the numbers of cores, and of each power of two,
// which for every type includes 32 bytes and one repeat of the Vector unit.
Sizes telling_sizes(const Dimension& dimension, unsigned ai_cores);

}  // namespace kiln::sweep
