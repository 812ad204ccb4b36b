#pragma once

#include <bit>
#include <cstring>
#include <functional>

#include "emu/units/registers/function.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu::registers {

// Some of the bytes of a register.
struct ByteSet {
  static constexpr unsigned kWords = kRegisterBytes / 64;

  std::array<uint64_t, kWords> words = {};

  // Within a word, for lanes of 1 to 64 bytes.
  static uint64_t lane_starts(unsigned lane) {
    static constexpr std::array<uint64_t, 7> kStarts = {UINT64_MAX,
                                                        0x5555555555555555,
                                                        0x1111111111111111,
                                                        0x0101010101010101,
                                                        0x0001000100010001,
                                                        0x0000000100000001,
                                                        1};
    return kStarts[static_cast<size_t>(std::countr_zero(lane))];
  }

  static ByteSet all() { return {{UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX}}; }

  static ByteSet first(unsigned count) {
    ByteSet set;
    for (unsigned i = 0; i * 64 < count && i < kWords; ++i) set.words[i] = low_mask(count - i * 64);
    return set;
  }

  static ByteSet of_predicate(const Register& predicate) {
    constexpr uint64_t kGatherLowBits = 0x0102040810204080;
    ByteSet set;
    for (unsigned i = 0; i < kRegisterBytes; i += 8) {
      uint64_t eight = 0;
      std::memcpy(&eight, &predicate[i], sizeof eight);
      set.words[i / 64] |= (eight * kGatherLowBits >> 56) << (i % 64);
    }
    return set;
  }

  bool operator==(const ByteSet&) const = default;
  [[nodiscard]] bool any() const { return (words[0] | words[1] | words[2] | words[3]) != 0; }
  [[nodiscard]] bool has(unsigned byte) const { return (words[byte / 64] >> (byte % 64) & 1) != 0; }
  // Up to 32 bits, which do not cross a multiple of 64.
  [[nodiscard]] uint32_t bits(unsigned from, unsigned count) const {
    return static_cast<uint32_t>(bit_field(words[from / 64], from % 64, count));
  }
  void add(unsigned byte) { words[byte / 64] |= uint64_t{1} << (byte % 64); }

  ByteSet& operator|=(const ByteSet& other) { return *this = with(other, std::bit_or<>()); }
  ByteSet operator&(const ByteSet& other) const { return with(other, std::bit_and<>()); }
  ByteSet operator~() const { return with(all(), std::bit_xor<>()); }

  // By less than a lane, for asking about another byte of each.
  [[nodiscard]] ByteSet shifted_down(unsigned bytes) const {
    ByteSet set = *this;
    for (uint64_t& word : set.words) word >>= bytes;
    return set;
  }

  // The whole of each lane whose first byte is in the set.
  [[nodiscard]] ByteSet lanes_started(unsigned lane) const {
    ByteSet set = *this;
    for (uint64_t& word : set.words) word = (word & lane_starts(lane)) * low_mask(lane);
    return set;
  }

  // The whole of each lane that has any byte in the set.
  [[nodiscard]] ByteSet lanes_touched(unsigned lane) const {
    ByteSet set = *this;
    for (uint64_t& word : set.words) {
      for (unsigned shift = 1; shift < lane; shift *= 2) word |= word >> shift;
    }
    return set.lanes_started(lane);
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (unsigned i = 0; i < kWords; ++i) {
      for (uint64_t word = words[i]; word != 0; word &= word - 1) {
        visit(i * 64 + static_cast<unsigned>(std::countr_zero(word)));
      }
    }
  }

 private:
  template <class Combine>
  [[nodiscard]] ByteSet with(const ByteSet& other, Combine combine) const {
    ByteSet set;
    for (unsigned i = 0; i < kWords; ++i) set.words[i] = combine(words[i], other.words[i]);
    return set;
  }
};

}  // namespace kiln::emu::registers
