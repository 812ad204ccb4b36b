// IEEE 754 fixes every result but a NaN, so the host's arithmetic gives A64's bits.
#include <cmath>
#include <cstring>

#include "emu/cpu/lanes.h"

namespace kiln::emu::cpu {
namespace {

using isa::a64::Rounding;

template <class Float>
Float float_in(const Vector& vector, unsigned lane = 0) {
  Float value;
  std::memcpy(&value, reinterpret_cast<const char*>(vector.data()) + lane * sizeof value,
              sizeof value);
  return value;
}

template <class Float>
uint64_t raw_bits(Float value) {
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class Float>
Float rounded(Float value, Rounding rounding) {
  // clang-format off
  switch (rounding) {
    case Rounding::nearest_even: return std::nearbyint(value);
    case Rounding::up:           return std::ceil(value);
    case Rounding::down:         return std::floor(value);
    case Rounding::to_zero:      return std::trunc(value);
    default:                     return std::round(value);
  }
  // clang-format on
}

// It saturates, and a NaN gives 0.
uint64_t to_integer(const Instruction& i, double value, unsigned bits) {
  if (std::isnan(value)) return 0;
  if (i.rounding != Rounding::to_zero) value = rounded(value, i.rounding);
  const auto half_range = static_cast<double>(uint64_t{1} << (bits - 1));
  if (!i.is_signed) {
    return value <= 0 ? 0 : value >= 2 * half_range ? UINT64_MAX : static_cast<uint64_t>(value);
  }
  if (value >= half_range) return low_mask(bits - 1);
  return static_cast<uint64_t>(static_cast<int64_t>(std::max(value, -half_range)));
}

template <class Float>
Float from_integer(const Instruction& i, uint64_t value, unsigned bits) {
  return i.is_signed ? static_cast<Float>(sign_extend(value, bits))
                     : static_cast<Float>(narrowed(value, bits));
}

// -0 is less than +0.
template <class Float>
Float extreme(Float a, Float b, bool largest) {
  if (std::isunordered(a, b)) return a + b;
  const bool a_is_less = a == b ? std::signbit(a) : a < b;
  return a_is_less == largest ? b : a;
}

template <class Float>
Float fused(const Instruction& i, Float a, Float b, Float addend) {
  return std::fma((i.immediate & isa::a64::kNegatesProduct) != 0 ? -a : a, b,
                  (i.immediate & isa::a64::kNegatesAddend) != 0 ? -addend : addend);
}

template <class Float>
Float arithmetic(const Instruction& i, const RegisterFile& r, unsigned lane) {
  const auto a = float_in<Float>(r.v[i.n], lane), b = float_in<Float>(r.v[i.m], lane);
  // clang-format off
  switch (i.opcode) {
    case Opcode::fadd:  return a + b;
    case Opcode::fsub:  return a - b;
    case Opcode::fmul:  return a * b;
    case Opcode::fnmul: return -(a * b);
    case Opcode::fdiv:  return a / b;
    case Opcode::fmax:  return extreme(a, b, true);
    case Opcode::fmin:  return extreme(a, b, false);
    case Opcode::fabd:  return std::fabs(a - b);
    case Opcode::fabs:  return std::fabs(a);
    case Opcode::fneg:  return -a;
    case Opcode::fsqrt: return std::sqrt(a);
    case Opcode::fmadd: return fused(i, a, b, float_in<Float>(r.v[i.a], lane));
    case Opcode::frint: return rounded(a, i.rounding);
    default:            return from_integer<Float>(i, raw_bits(a), sizeof(Float) * 8);
  }
  // clang-format on
}

template <class Float>
uint32_t comparison(const Instruction& i, const RegisterFile& r) {
  const auto a = float_in<Float>(r.v[i.n]), b = float_in<Float>(r.v[i.m]);
  return a < b ? 0b1000 : a == b ? 0b0110 : a > b ? 0b0010 : 0b0011;
}

template <class Float>
bool change_precision(const Instruction& i, RegisterFile& r) {
  const auto value = static_cast<double>(float_in<Float>(r.v[i.n]));
  if (std::isnan(value)) return false;
  r.v[i.d] = {i.bits == 16   ? raw_bits(static_cast<_Float16>(value))
              : i.bits == 32 ? raw_bits(static_cast<float>(value))
                             : raw_bits(value),
              0};
  return true;
}

template <class Float>
bool compute_lanes(const Instruction& i, RegisterFile& r) {
  if (i.bits == sizeof(Float) * 8) {
    const auto value = arithmetic<Float>(i, r, 0);
    if (!std::isnan(value)) r.v[i.d] = {raw_bits(value), 0};
    return !std::isnan(value);
  }
  bool numbers = true;
  const Vector result = make_vector(i.bits, sizeof(Float), [&](unsigned lane) {
    const auto value = arithmetic<Float>(i, r, lane);
    numbers = numbers && !std::isnan(value);
    return raw_bits(value);
  });
  if (numbers) r.v[i.d] = result;
  return numbers;
}

template <class Float>
bool run_as(const Instruction& i, RegisterFile& r) {
  switch (i.opcode) {
    case Opcode::fcvt:
      return change_precision<Float>(i, r);
    case Opcode::fcsel:
      r.v[i.d] = {lane_of(r.v[holds(i, r) ? i.n : i.m], sizeof(Float), 0), 0};
      return true;
    case Opcode::fcmp:
    case Opcode::fccmp:
      r.nzcv = i.opcode == Opcode::fcmp || holds(i, r) ? comparison<Float>(i, r) : i.down;
      return true;
    case Opcode::general_to_float:
      r.v[i.d] = {raw_bits(from_integer<Float>(i, r.x[i.n], i.bits)), 0};
      return true;
    case Opcode::float_to_general:
      write_result(i, r, to_integer(i, float_in<Float>(r.v[i.n]), i.bits));
      return true;
    case Opcode::float_to_lane:
      r.v[i.d] = make_vector(i.bits, sizeof(Float), [&](unsigned lane) {
        return to_integer(i, float_in<Float>(r.v[i.n], lane), sizeof(Float) * 8);
      });
      return true;
    default:
      return compute_lanes<Float>(i, r);
  }
}

}  // namespace

bool run_floats(const Instruction& i, RegisterFile& r) {
  if (i.element == 4) return run_as<float>(i, r);
  return i.element == 8 ? run_as<double>(i, r) : change_precision<_Float16>(i, r);
}

}  // namespace kiln::emu::cpu
