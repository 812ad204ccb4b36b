// The element types that the arithmetic calls take on 351x, where they are fewer than the
// instructions take. On 220x the instructions themselves refuse the others.
#pragma once

#include "kiln/core.h"

namespace AscendC::detail::types {

template <class... Types>
constexpr uint32_t set_of(Types... types) {
  return (... | (1U << static_cast<uint32_t>(types)));
}

using kiln::Type;
inline constexpr uint32_t kFloats = set_of(Type::f16, Type::f32);
inline constexpr uint32_t kBf16 = set_of(Type::bf16);
inline constexpr uint32_t kBytes = set_of(Type::i8, Type::u8);
inline constexpr uint32_t kUnsigned = set_of(Type::u16, Type::u32);
inline constexpr uint32_t kLongs = set_of(Type::i64, Type::u64);
inline constexpr uint32_t kAll = ~0U;

inline constexpr uint32_t kRelu = kFloats | set_of(Type::i32, Type::i64);
inline constexpr uint32_t kNot = kAll & ~kBf16;
inline constexpr uint32_t kMul = kAll & ~kBytes;
inline constexpr uint32_t kDiv = kMul & ~kBf16;
inline constexpr uint32_t kAddRelu = kFloats | kLongs | set_of(Type::i16);
inline constexpr uint32_t kMulAddRelu = kFloats | kLongs;
inline constexpr uint32_t kMulAdd = kMulAddRelu | kBf16;
inline constexpr uint32_t kAdds = kAll & ~kUnsigned;
inline constexpr uint32_t kMuls = kAdds & ~kBytes;
inline constexpr uint32_t kDivs = kFloats | kLongs;
inline constexpr uint32_t kAnds = kLongs | set_of(Type::i16, Type::u16);

}  // namespace AscendC::detail::types

#define KILN_REQUIRE_TYPE(Name, set)                                                            \
  static_assert(                                                                                \
      KILN_ARCH == 2201 || (detail::types::set & detail::types::set_of(kiln::type_of<T>)) != 0, \
      #Name " does not take this element type on 351x; Cast the operands first")
