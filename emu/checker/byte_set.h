#pragma once

#include <vector>

#include "emu/checker/footprint.h"

namespace kiln::emu::checker {

// Bytes of one on-chip memory, a bit for each. Ranges that it holds whole are found without
// looking at their bits, which is the usual case.
class ByteSet {
 public:
  [[nodiscard]] bool has(uint64_t address) const {
    return address / 64 < words_.size() && (words_[address / 64] >> address % 64 & 1) != 0;
  }
  [[nodiscard]] bool has_all(const Region& region) const;
  void add(const Region& region);
  // The same, for a set that is never asked has_all().
  void add_bits(const Region& region);
  void remove(Span span);

  // Calls visit(span) for each stretch of the region that is not in the set.
  template <class Visit>
  void for_each_gap(const Region& region, Visit visit) const {
    region.for_each_run([&](uint64_t start) {
      const uint64_t end = start + region.run;
      for (uint64_t at = next(start, end, false); at < end;) {
        const uint64_t stop = next(at, end, true);
        visit(Span{at, stop});
        at = next(stop, end, false);
      }
    });
  }

  [[nodiscard]] uint64_t host_bytes() const { return words_.capacity() * sizeof(uint64_t); }

 private:
  // The first address from `begin` that is, or is not, a member; at most `end`.
  [[nodiscard]] uint64_t next(uint64_t begin, uint64_t end, bool member) const;
  [[nodiscard]] bool in_whole(Span span) const;
  void assign(Span span, bool member);

  std::vector<uint64_t> words_;
  std::vector<Span> whole_;  // some ranges that are all in the set, none adjacent to another
};

}  // namespace kiln::emu::checker
