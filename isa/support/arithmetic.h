#pragma once

#include <cstdint>

namespace kiln {

constexpr uint64_t ceil_div(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit; }
constexpr uint64_t round_up(uint64_t value, uint64_t unit) { return ceil_div(value, unit) * unit; }

constexpr uint64_t low_mask(unsigned width) {
  return width >= 64 ? ~uint64_t{0} : (uint64_t{1} << width) - 1;
}

// The `width` bits of `value` from bit `low` up.
constexpr uint64_t bit_field(uint64_t value, unsigned low, unsigned width) {
  return (value >> low) & low_mask(width);
}

constexpr int64_t sign_extend(uint64_t value, unsigned width) {
  return static_cast<int64_t>(value << (64 - width)) >> (64 - width);
}

// The SplitMix64 finaliser: a stateless source of seeded randomness, the same on every host.
constexpr uint64_t scramble(uint64_t value) {
  value += 0x9e3779b97f4a7c15;
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

}  // namespace kiln
