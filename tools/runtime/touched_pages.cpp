#include "tools/runtime/touched_pages.h"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <fstream>

namespace kiln::runtime {

std::vector<Stretch> touched_parts(std::span<const std::byte> memory) {
  constexpr uint64_t kPresentOrSwapped = uint64_t{3} << 62;
  const auto page_bytes = static_cast<uint64_t>(getpagesize());
  const auto begin = std::bit_cast<uint64_t>(memory.data());
  const uint64_t end = begin + memory.size();
  const uint64_t first_page = begin / page_bytes;
  // A page that the system says nothing about counts as touched.
  std::vector<uint64_t> states((end + page_bytes - 1) / page_bytes - first_page, kPresentOrSwapped);
  std::ifstream map;
  map.rdbuf()->pubsetbuf(nullptr, 0);  // it can be read only in whole entries
  map.open("/proc/self/pagemap", std::ios::binary);
  map.seekg(static_cast<std::streamoff>(first_page * sizeof(uint64_t)));
  map.read(reinterpret_cast<char*>(states.data()),
           static_cast<std::streamsize>(states.size() * sizeof(uint64_t)));
  std::vector<Stretch> parts;
  for (size_t i = 0; i < states.size(); ++i) {
    if ((states[i] & kPresentOrSwapped) == 0) continue;
    const uint64_t from = std::max(begin, (first_page + i) * page_bytes);
    const uint64_t to = std::min(end, (first_page + i + 1) * page_bytes);
    parts.push_back({from - begin, to - from});
  }
  return parts;
}

}  // namespace kiln::runtime
