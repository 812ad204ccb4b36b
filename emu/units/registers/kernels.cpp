#include "emu/units/registers/kernels.h"

#include <algorithm>
#include <cstring>

#include "isa/numbers/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "emu/units/registers/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "emu/compute/float_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kiln::emu::registers::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
namespace math = vector::HWY_NAMESPACE;
using vector::Binary;
using vector::Comparison;
using vector::Unary;
using Formula = vector::Kernel;
using Bytes = const std::byte*;

template <Formula kFormula, bool kFlushes = false>
void floats(std::byte* out, Bytes a, Bytes b, Bytes c) {
  const math::Vector smallest = math::splat(0x1p-126F);
  for (uint64_t i = 0; i < kRegisterBytes / sizeof(float); i += math::kLanes) {
    math::Vector x = math::load(a, i);
    math::Vector y = math::load(b, i);
    if constexpr (kFlushes) {
      x = math::flushed(x, smallest);
      y = math::flushed(y, smallest);
    }
    const math::Vector result = math::evaluate<kFormula>(x, y, math::load(c, i));
    math::store(kFlushes ? math::flushed(result, smallest) : result, out, i);
  }
}

template <Formula kFormula>
Kernel flushing_floats(const MicroOp& op) {
  return op.mode.flush_subnormals ? floats<kFormula, true> : floats<kFormula, false>;
}

// The other kernels are loops over copies of the registers, which the compiler turns into the
// target's vectors: Highway lacks many of these operations on 8-bit and 16-bit lanes.
template <class T, size_t kBytes = kRegisterBytes>
struct Lanes {
  static constexpr unsigned kCount = kBytes / sizeof(T);

  HWY_INLINE Lanes() = default;
  HWY_INLINE explicit Lanes(Bytes source) { std::memcpy(at, source, kBytes); }
  HWY_INLINE void store(std::byte* out) const { std::memcpy(out, at, kBytes); }

  T at[kCount];
};

template <Binary kOperation, class T>
HWY_INLINE T integer(T a, T b) {
  constexpr uint32_t kBits = 8 * sizeof(T);
  // NOLINTNEXTLINE(bugprone-signed-char-misuse): these are numbers, and their sign extends.
  const auto x = static_cast<uint32_t>(a);
  const auto y = static_cast<uint32_t>(static_cast<std::make_unsigned_t<T>>(b));
  if constexpr (kOperation == Binary::add) return static_cast<T>(x + y);
  if constexpr (kOperation == Binary::sub) return static_cast<T>(x - y);
  if constexpr (kOperation == Binary::mul) return static_cast<T>(x * y);
  if constexpr (kOperation == Binary::max) return a < b ? b : a;
  if constexpr (kOperation == Binary::min) return b < a ? b : a;
  if constexpr (kOperation == Binary::bit_and) return static_cast<T>(x & y);
  if constexpr (kOperation == Binary::bit_or) return static_cast<T>(x | y);
  if constexpr (kOperation == Binary::bit_xor) return static_cast<T>(x ^ y);
  if constexpr (kOperation == Binary::shift_left) return y < kBits ? static_cast<T>(x << y) : T{0};
  if (y < kBits) return static_cast<T>(a >> y);
  return std::is_signed_v<T> ? static_cast<T>(a >> (kBits - 1)) : T{0};
}

template <Binary kOperation, class T>
void integers(std::byte* out, Bytes a, Bytes b, Bytes /*c*/) {
  Lanes<T> x(a);
  const Lanes<T> y(b);
  for (unsigned i = 0; i < x.kCount; ++i) x.at[i] = integer<kOperation>(x.at[i], y.at[i]);
  x.store(out);
}

template <Comparison kComparison, class T>
void compare(std::byte* out, Bytes a, Bytes b, Bytes /*c*/) {
  const Lanes<T> x(a);
  const Lanes<T> y(b);
  Lanes<hwy::MakeUnsigned<T>> holds;
  for (unsigned i = 0; i < x.kCount; ++i) {
    if constexpr (kComparison == Comparison::eq) holds.at[i] = x.at[i] == y.at[i];
    if constexpr (kComparison == Comparison::ne) holds.at[i] = x.at[i] != y.at[i];
    if constexpr (kComparison == Comparison::lt) holds.at[i] = x.at[i] < y.at[i];
    if constexpr (kComparison == Comparison::gt) holds.at[i] = x.at[i] > y.at[i];
    if constexpr (kComparison == Comparison::ge) holds.at[i] = x.at[i] >= y.at[i];
    if constexpr (kComparison == Comparison::le) holds.at[i] = x.at[i] <= y.at[i];
  }
  holds.store(out);
}

template <class T>
Kernel comparison_kernel(const MicroOp& op) {
  using enum Comparison;
  constexpr std::array<Kernel, 6> kKernels = {compare<eq, T>, compare<ne, T>, compare<lt, T>,
                                              compare<gt, T>, compare<ge, T>, compare<le, T>};
  return kKernels[op.variant];
}

template <class T>
Kernel integer_kernel(const MicroOp& op) {
  using Unsigned = std::make_unsigned_t<T>;
  if (op.kind == Kind::compare) return comparison_kernel<T>(op);
  if (op.kind != Kind::binary || op.mode.saturate_integers) return nullptr;
  switch (static_cast<Binary>(op.variant)) {
    case Binary::add:
      return integers<Binary::add, Unsigned>;
    case Binary::sub:
      return integers<Binary::sub, Unsigned>;
    case Binary::mul:
      return integers<Binary::mul, Unsigned>;
    case Binary::max:
      return integers<Binary::max, T>;
    case Binary::min:
      return integers<Binary::min, T>;
    case Binary::shift_left:
      return integers<Binary::shift_left, Unsigned>;
    case Binary::shift_right:
      return integers<Binary::shift_right, T>;
    default:
      return nullptr;
  }
}

Kernel unary_float_kernel(const MicroOp& op) {
  switch (static_cast<Unary>(op.variant)) {
    case Unary::abs:
      return floats<Formula::abs>;
    case Unary::neg:
      return floats<Formula::neg>;
    case Unary::relu:
      return floats<Formula::relu>;
    case Unary::exp:
      return flushing_floats<Formula::exp>(op);
    case Unary::sqrt:
      return flushing_floats<Formula::sqrt>(op);
    case Unary::rsqrt:
      return flushing_floats<Formula::rsqrt>(op);
    case Unary::reciprocal:
      return flushing_floats<Formula::reciprocal>(op);
    default:
      return nullptr;
  }
}

Kernel float_kernel(const MicroOp& op) {
  if (op.kind == Kind::unary) return unary_float_kernel(op);
  if (op.kind == Kind::compare) return comparison_kernel<float>(op);
  if (op.kind == Kind::multiply_add) return floats<Formula::multiply_add>;
  if (op.kind != Kind::binary) return nullptr;
  switch (static_cast<Binary>(op.variant)) {
    case Binary::add:
      return floats<Formula::add>;
    case Binary::sub:
      return floats<Formula::sub>;
    case Binary::mul:
      return floats<Formula::mul>;
    case Binary::div:
      return flushing_floats<Formula::div>(op);
    case Binary::max:
      return floats<Formula::max>;
    case Binary::min:
      return floats<Formula::min>;
    case Binary::abs_diff:
      return floats<Formula::abs_diff>;
    case Binary::leaky_relu:
      return floats<Formula::leaky_relu>;
    default:
      return nullptr;
  }
}

Kernel find_arithmetic(const MicroOp& op) {
  if (op.kind == Kind::binary) {
    const auto operation = static_cast<Binary>(op.variant);
    if (operation == Binary::bit_and) return integers<Binary::bit_and, uint32_t>;
    if (operation == Binary::bit_or) return integers<Binary::bit_or, uint32_t>;
    if (operation == Binary::bit_xor) return integers<Binary::bit_xor, uint32_t>;
  }
  switch (op.type) {
    case Type::f32:
      return float_kernel(op);
    case Type::i8:
      return integer_kernel<int8_t>(op);
    case Type::u8:
      return integer_kernel<uint8_t>(op);
    case Type::i16:
      return integer_kernel<int16_t>(op);
    case Type::u16:
      return integer_kernel<uint16_t>(op);
    case Type::i32:
      return integer_kernel<int32_t>(op);
    case Type::u32:
      return integer_kernel<uint32_t>(op);
    default:
      return nullptr;
  }
}

void copy(std::byte* out, Bytes a, Bytes /*b*/, Bytes /*c*/) { Lanes<uint64_t>(a).store(out); }

template <class Lane>
void blend(std::byte* out, Bytes a, Bytes b, Bytes c) {
  const hn::ScalableTag<Lane> tag;
  const auto load = [&](Bytes source) HWY_ATTR {
    hn::Vec<decltype(tag)> lanes;
    std::memcpy(&lanes.raw, source, hn::Lanes(tag) * sizeof(Lane));
    return lanes;
  };
  for (size_t at = 0; at < kRegisterBytes; at += hn::Lanes(tag) * sizeof(Lane)) {
    const auto on = hn::TestBit(load(c + at), hn::Set(tag, Lane{1}));
    const auto chosen = hn::IfThenElse(on, load(a + at), load(b + at));
    std::memcpy(out + at, &chosen.raw, hn::Lanes(tag) * sizeof(Lane));
  }
}

template <size_t kLane>
void repeat(std::byte* out, Bytes a, Bytes /*b*/, Bytes /*c*/) {
  const Lanes<uint8_t, kLane> first(a);
  for (size_t at = 0; at < kRegisterBytes; at += kLane) first.store(out + at);
}

template <class Lane>
void evens(std::byte* out, Bytes a, Bytes /*b*/, Bytes /*c*/) {
  const Lanes<Lane, 2 * kRegisterBytes> source(a);
  Lanes<Lane> result;
  for (unsigned i = 0; i < result.kCount; ++i) result.at[i] = source.at[2 * i];
  result.store(out);
}

template <class To, class From>
void resize(std::byte* out, Bytes a, Bytes /*b*/, Bytes /*c*/) {
  constexpr size_t kCount = kRegisterBytes / std::max(sizeof(To), sizeof(From));
  const Lanes<From, kCount * sizeof(From)> source(a);
  Lanes<To, kCount * sizeof(To)> result;
  for (unsigned i = 0; i < kCount; ++i) result.at[i] = static_cast<To>(source.at[i]);
  result.store(out);
}

template <class Lane, class Element>
Kernel resizing_kernel(Shape shape) {
  if constexpr (sizeof(Element) > sizeof(Lane)) {
    return nullptr;
  } else if constexpr (sizeof(Element) == sizeof(Lane)) {
    return copy;
  } else {
    return shape == Shape::widen ? resize<Lane, Element> : resize<Element, Lane>;
  }
}

template <class Lane>
Kernel lane_kernel(Shape shape, unsigned width) {
  if (shape == Shape::blend) return blend<Lane>;
  if (shape == Shape::repeat) return repeat<sizeof(Lane)>;
  if (shape == Shape::evens) return evens<Lane>;
  if (width == 1) return resizing_kernel<Lane, uint8_t>(shape);
  if (width == 2) return resizing_kernel<Lane, uint16_t>(shape);
  if (width == 4) return resizing_kernel<Lane, uint32_t>(shape);
  return resizing_kernel<Lane, uint64_t>(shape);
}

Kernel find_moving(Shape shape, unsigned lane, unsigned width) {
  if (shape == Shape::copy) return copy;
  if (lane == 1) return lane_kernel<uint8_t>(shape, width);
  if (lane == 2) return lane_kernel<uint16_t>(shape, width);
  if (lane == 4) return lane_kernel<uint32_t>(shape, width);
  if (lane == 8) return lane_kernel<uint64_t>(shape, width);
  return shape == Shape::repeat && lane == kBlockBytes ? repeat<kBlockBytes> : nullptr;
}

}  // namespace
}  // namespace kiln::emu::registers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::emu::registers {

HWY_EXPORT(find_arithmetic);
HWY_EXPORT(find_moving);

Kernel arithmetic_kernel(const MicroOp& op) { return HWY_DYNAMIC_DISPATCH(find_arithmetic)(op); }

Kernel moving_kernel(Shape shape, unsigned lane, unsigned width) {
  return HWY_DYNAMIC_DISPATCH(find_moving)(shape, lane, width);
}

}  // namespace kiln::emu::registers
#endif
