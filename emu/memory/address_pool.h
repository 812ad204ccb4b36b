#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace kiln::emu {

// The GM addresses of one device. Freed ones rest before they are used again, so that a stale
// pointer leads into no buffer, and the buffer that it did lead into can be named.
class AddressPool {
 public:
  // The oldest stop resting beyond either of these, or when nothing else has room.
  static constexpr size_t kMaxResting = 8192;
  static constexpr uint64_t kMaxRestingBytes = uint64_t{16} << 30;

  AddressPool(uint64_t begin, uint64_t end);

  // The start of `bytes` addresses, which a gap follows. Nothing if there is no such stretch.
  std::optional<uint64_t> take(uint64_t bytes, uint64_t gap);
  void give_back(uint64_t address, std::string name);
  // The name of the resting buffer that held this address, or null.
  [[nodiscard]] const std::string* freed_at(uint64_t address) const;

 private:
  struct Resting {
    uint64_t end = 0;
    std::string name;
  };

  void add_hole(uint64_t begin, uint64_t end);
  uint64_t remove_hole(uint64_t begin);  // gives its end
  void reuse_oldest();

  std::map<uint64_t, uint64_t> taken_;  // ends, by their starts
  std::map<uint64_t, uint64_t> holes_;  // likewise
  std::set<std::pair<uint64_t, uint64_t>> holes_by_size_;
  std::map<uint64_t, Resting> resting_;
  std::deque<uint64_t> resting_order_;
  uint64_t resting_bytes_ = 0;
};

}  // namespace kiln::emu
