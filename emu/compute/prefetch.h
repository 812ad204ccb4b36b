// Hints to the host's cache. With many cores in turn, their data has left it by the time it is
// used.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace kiln::emu {

inline constexpr size_t kHostLineBytes = 64;

inline void prefetch(std::span<const std::byte> bytes) {
  for (size_t at = 0; at < bytes.size(); at += kHostLineBytes) __builtin_prefetch(&bytes[at]);
}

template <class Object>
void prefetch_object(const Object& object) {
  prefetch(std::as_bytes(std::span(&object, 1)));
}

// The rows of GM that this thread's next transfers will read. A product fetches them a little at a
// time, which hides the wait for the host's memory behind its arithmetic.
class ReadAhead {
 public:
  static ReadAhead& of_this_thread() {
    thread_local ReadAhead own;
    return own;
  }

  struct Rows {
    const std::byte* first = nullptr;
    uint64_t bytes = 0;
    uint64_t count = 0;
    uint64_t step = 0;
  };

  // `turn` is the transfer's place in the order of commands. The newest are dropped if it is full.
  void add(size_t turn, const Rows& rows) {
    if (last_ - first_ == reads_.size()) return;
    reads_[last_++ % reads_.size()] = {turn, rows};
  }
  void drop_until(size_t turn) {
    while (first_ != last_ && reads_[first_ % reads_.size()].turn <= turn) ++first_;
  }

  void step() {
    if (first_ == last_) return;
    Read& read = reads_[first_ % reads_.size()];
    for (size_t at = 0; at < kStepBytes; at += kHostLineBytes) {
      __builtin_prefetch(read.rows.first + read.done + at, 0, 2);
    }
    read.done += kStepBytes;
    if (read.done < read.rows.bytes) return;
    read.done = 0;
    read.rows.first += read.rows.step;
    if (--read.rows.count == 0) ++first_;
  }

 private:
  static constexpr size_t kStepBytes = 4 * kHostLineBytes;

  struct Read {
    size_t turn = 0;
    Rows rows;
    uint64_t done = 0;
  };

  std::array<Read, 4> reads_;
  size_t first_ = 0;
  size_t last_ = 0;
};

}  // namespace kiln::emu
