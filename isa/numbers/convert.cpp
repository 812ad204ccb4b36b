#include "isa/numbers/convert.h"

#include <array>
#include <cstring>

#include "isa/numbers/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "isa/numbers/convert.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using Integers = hn::RebindToSigned<Floats>;
using Words = hn::RebindToUnsigned<Floats>;
using HalfWords = hn::Rebind<uint16_t, Floats>;
using Halves = hn::Rebind<hwy::float16_t, Floats>;
using Vector = hn::Vec<Floats>;

// Highway's portable f16 conversions neither round to nearest nor know infinity.
constexpr bool kExactHalves = HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128;

// Converts whole vectors, and gives the number of elements done.
template <class To, class From, class Convert>
HWY_INLINE uint64_t each_vector(std::byte* destination, const std::byte* source, uint64_t count,
                                Convert convert) {
  const uint64_t lanes = hn::Lanes(Floats());
  const uint64_t whole = count / lanes * lanes;
  for (uint64_t i = 0; i < whole; i += lanes) {
    hn::Vec<From> in;
    std::memcpy(&in.raw, source + i * sizeof(hn::TFromD<From>), lanes * sizeof(hn::TFromD<From>));
    const hn::Vec<To> out = convert(in);
    std::memcpy(destination + i * sizeof(hn::TFromD<To>), &out.raw, lanes * sizeof(hn::TFromD<To>));
  }
  return whole;
}

HWY_INLINE Vector from_bits(uint32_t bits) { return hn::BitCast(Floats(), hn::Set(Words(), bits)); }

HWY_INLINE Vector canonical(Vector x) {
  return hn::IfThenElse(hn::IsNaN(x), from_bits(0x7fffffff), x);
}

HWY_INLINE Vector before_narrowing(Vector x, Overflow overflow, uint32_t largest) {
  if (overflow == Overflow::ieee) return canonical(x);
  const Vector limit = from_bits(largest);
  return hn::IfThenZeroElse(hn::IsNaN(x), hn::Min(hn::Max(x, hn::Neg(limit)), limit));
}

HWY_INLINE hn::Vec<HalfWords> to_bf16(Vector x) {
  const auto bits = hn::BitCast(Words(), x);
  const auto odd = hn::And(hn::ShiftRight<16>(bits), hn::Set(Words(), 1));
  const auto bias = hn::Add(odd, hn::Set(Words(), 0x7fff));
  const auto is_nan = hn::RebindMask(Words(), hn::IsNaN(x));
  const auto rounded = hn::ShiftRight<16>(hn::Add(bits, hn::IfThenZeroElse(is_nan, bias)));
  return hn::DemoteTo(HalfWords(), hn::BitCast(Integers(), rounded));
}

HWY_INLINE hn::Vec<Integers> to_i32(Vector x, Rounding rounding) {
  const Vector whole = rounding == Rounding::floor   ? hn::Floor(x)
                       : rounding == Rounding::ceil  ? hn::Ceil(x)
                       : rounding == Rounding::trunc ? x
                                                     : hn::Round(x);
  return hn::ConvertTo(Integers(), hn::IfThenZeroElse(hn::IsNaN(x), whole));
}

uint64_t convert_vectors(Type to, std::byte* out, Type from, const std::byte* in, uint64_t count,
                         Rounding rounding, Overflow overflow) {
  const bool nearest = rounding == Rounding::nearest_even;
  if (to == Type::f32 && overflow == Overflow::ieee) {
    if (from == Type::f16 && kExactHalves) {
      return each_vector<Floats, Halves>(out, in, count, [](hn::Vec<Halves> x) HWY_ATTR {
        return canonical(hn::PromoteTo(Floats(), x));
      });
    }
    if (from == Type::bf16) {
      return each_vector<Floats, HalfWords>(out, in, count, [](hn::Vec<HalfWords> x) HWY_ATTR {
        return canonical(hn::BitCast(Floats(), hn::ShiftLeft<16>(hn::PromoteTo(Words(), x))));
      });
    }
    if (from == Type::i32 && nearest) {
      return each_vector<Floats, Integers>(
          out, in, count, [](hn::Vec<Integers> x) HWY_ATTR { return hn::ConvertTo(Floats(), x); });
    }
  }
  if (from != Type::f32) return 0;
  if (to == Type::f16 && nearest && kExactHalves) {
    return each_vector<Halves, Floats>(out, in, count, [=](Vector x) HWY_ATTR {
      return hn::DemoteTo(Halves(), before_narrowing(x, overflow, 0x477fe000));
    });
  }
  if (to == Type::bf16 && nearest) {
    return each_vector<HalfWords, Floats>(out, in, count, [=](Vector x) HWY_ATTR {
      return to_bf16(before_narrowing(x, overflow, 0x7f7f0000));
    });
  }
  const bool directed = rounding >= Rounding::floor && rounding <= Rounding::trunc;
  if (to == Type::i32 && (nearest || directed) && kExactHalves) {
    return each_vector<Integers, Floats>(out, in, count,
                                         [=](Vector x) HWY_ATTR { return to_i32(x, rounding); });
  }
  return 0;
}

}  // namespace
}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

HWY_EXPORT(convert_vectors);

void convert_array(Type to, std::byte* destination, Type from, const std::byte* source,
                   uint64_t count, Rounding rounding, Overflow overflow) {
  if (count == 0) return;
  if (to == from && overflow == Overflow::ieee && bits_of(to) >= 8) {
    std::memmove(destination, source, bytes_of(to, count));
    return;
  }
  constexpr uint64_t kCodes = 256;
  if (bits_of(from) <= 8 && count > kCodes) {
    std::array<uint64_t, kCodes> table{};
    for (uint64_t code = 0; code < (uint64_t{1} << bits_of(from)); ++code) {
      table[code] = convert_number(to, from, code, rounding, overflow);
    }
    for (uint64_t i = 0; i < count; ++i) {
      store_element(to, destination, i, table[load_element(from, source, i)]);
    }
    return;
  }
  uint64_t i = HWY_DYNAMIC_DISPATCH(convert_vectors)(to, destination, from, source, count, rounding,
                                                     overflow);
  for (; i < count; ++i) {
    store_element(to, destination, i,
                  convert_number(to, from, load_element(from, source, i), rounding, overflow));
  }
}

}  // namespace kiln
#endif
