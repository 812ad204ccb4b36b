// The vocabulary of the instruction set. Images store these numbers: append, never renumber.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace kiln {

// clang-format off
// 4-bit types pack two to a byte, low nibble first. 6-bit types take a byte each.
enum class Type : uint8_t {
  none, f32, f16, bf16, i8, u8, i16, u16, i32, u32, i64, u64,
  i4, e4m3, e5m2, hif8, e8m0, e2m1, e1m2, e2m3, e3m2,
};

enum class Space : uint8_t {
  gm, ub, l1, l0a, l0b, l0c, bt, fb,
  l0a_scale, l0b_scale,  // MX scales on 351x; the sparse index on 220x is in l0b_scale
  ssbuf,
  status,  // registers that pipe V writes when it gets there: the compare mask, counts, sums
  local,   // a core's stack and globals
};
// clang-format on

enum class Pipe : uint8_t { s, v, m, mte1, mte2, mte3, fix, all };

// Row-major, column-major, and the fractal orders of isa/types/layout.h.
enum class Layout : uint8_t { none, nd, dn, nz, zz, zn, nn };

enum class CoreKind : uint8_t { aic, aiv };
enum class KernelKind : uint8_t { unspecified, aic, aiv, mix };

inline constexpr size_t kTypeCount = 21;
inline constexpr size_t kSpaceCount = 13;
inline constexpr size_t kPipeCount = 7;  // without Pipe::all

inline constexpr uint64_t kBlockBytes = 32;
inline constexpr uint64_t kFractalBytes = 512;

template <class Enum>
constexpr size_t index_of(Enum value) {
  return static_cast<size_t>(value);
}

// Bits that one element takes in memory.
constexpr unsigned bits_of(Type type) {
  constexpr unsigned kBits[kTypeCount] = {0,  32, 16, 16, 8, 8, 16, 16, 32, 32, 64,
                                          64, 4,  8,  8,  8, 8, 4,  4,  8,  8};
  return kBits[index_of(type)];
}

constexpr uint64_t bytes_of(Type type, uint64_t count = 1) {
  return (count * bits_of(type) + 7) / 8;
}

constexpr bool is_integer(Type type) { return type >= Type::i8 && type <= Type::i4; }
constexpr bool is_float(Type type) { return type != Type::none && !is_integer(type); }
constexpr bool is_unsigned(Type type) {
  return type == Type::u8 || type == Type::u16 || type == Type::u32 || type == Type::u64;
}

// Every name of one of the enumerations above, in order.
template <class Enum>
const std::vector<std::string_view>& names_of();

template <class Enum>
std::string_view name_of(Enum value) {
  return names_of<Enum>()[index_of(value)];
}

template <class Enum>
std::optional<Enum> parse_name(std::string_view name) {
  const auto& names = names_of<Enum>();
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i] == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

// Gives an enumeration its names. Use it in a source file, directly in namespace kiln.
#define KILN_NAMES(Enum, ...)                                      \
  template <>                                                      \
  const std::vector<std::string_view>& names_of<Enum>() {          \
    static const std::vector<std::string_view> names{__VA_ARGS__}; \
    return names;                                                  \
  }

}  // namespace kiln
