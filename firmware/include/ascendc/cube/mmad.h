#pragma once

#include "ascendc/cube/params.h"

namespace kiln::format {
struct mx_e4m3;
struct mx_e5m2;
}  // namespace kiln::format

// fp8 in L0A or L0B that has scales beside it.
using mx_fp8_e4m3_t = kiln::NarrowByte<kiln::format::mx_e4m3>;
using mx_fp8_e5m2_t = kiln::NarrowByte<kiln::format::mx_e5m2>;

namespace kiln {

template <class T>
inline constexpr Type operand_type_of = type_of<T>;
template <>
inline constexpr Type operand_type_of<mx_fp8_e4m3_t> = Type::e4m3;
template <>
inline constexpr Type operand_type_of<mx_fp8_e5m2_t> = Type::e5m2;

template <class T>
inline constexpr bool kAlwaysScaled =
    AscendC::SupportType<T, mx_fp8_e4m3_t, mx_fp8_e5m2_t, fp4x2_e2m1_t, fp4x2_e1m2_t>();

template <class C, class A, class B>
KILN_INLINE void require_cube_positions(const C& c, const A& a, const B& b) {
  if (c.space() != Space::l0c || a.space() != Space::l0a || b.space() != Space::l0b) {
    refuse("Mmad takes its result in CO1, its left matrix in A2 and its right matrix in B2",
           "move the operands there with LoadData");
  }
}

template <bool kScaled, class C, class A, class B>
KILN_INLINE void mmad(const AscendC::LocalTensor<C>& c, const AscendC::LocalTensor<A>& a,
                      const AscendC::LocalTensor<B>& b, uint64_t bias, bool from_bias,
                      const AscendC::MmadParams& params) {
  constexpr bool kIntegers = type_of<A> == Type::i8 || type_of<A> == Type::i4;
  static_assert(type_of<C> == (kIntegers ? Type::i32 : Type::f32),
                "integer products add up in int32_t, and all others in float");
  if constexpr (kRunsCube) {
    require_cube_positions(c, a, b);
    multiply<operand_type_of<A>, operand_type_of<B>, kScaled>(
        c.address(), a.address(), b.address(), bias, params.m, params.k, params.n, params.unitFlag,
        KILN_ARCH == 2201 ? params.kDirectionAlign : params.disableGemv,
        mad_start(from_bias, params.cmatrixInitVal && !params.isBias));
  }
}

KILN_INLINE void set_ctrl_bit(unsigned bit, bool value) {
  const uint64_t others = __kiln_sreg_get(SpecialRegister::ctrl) & ~(uint64_t{1} << bit);
  __kiln_sreg_set(SpecialRegister::ctrl, others | uint64_t{value} << bit);
}

}  // namespace kiln

namespace AscendC {

using ::mx_fp8_e4m3_t;
using ::mx_fp8_e5m2_t;

template <class C, class A, class B>
KILN_INLINE void Mmad(const LocalTensor<C>& c, const LocalTensor<A>& a, const LocalTensor<B>& b,
                      const MmadParams& params) {
  kiln::mmad<kiln::kAlwaysScaled<A>>(c, a, b, 0, params.cmatrixSource, params);
}

// A bias in CO1 is the result's own old value. As on the chip, cmatrixInitVal overrides any bias.
template <class C, class A, class B, class Bias>
KILN_INLINE void Mmad(const LocalTensor<C>& c, const LocalTensor<A>& a, const LocalTensor<B>& b,
                      const LocalTensor<Bias>& bias, const MmadParams& params) {
  kiln::mmad<kiln::kAlwaysScaled<A>>(c, a, b, bias.address(), bias.space() == kiln::Space::bt,
                                     params);
}

template <class C, class A, class B>
KILN_INLINE void MmadMx(const LocalTensor<C>& c, const LocalTensor<A>& a, const LocalTensor<B>& b,
                        const MmadParams& params) {
  kiln::mmad<true>(c, a, b, 0, params.cmatrixSource, params);
}

template <class C, class A, class B, class Bias>
KILN_INLINE void MmadMx(const LocalTensor<C>& c, const LocalTensor<A>& a, const LocalTensor<B>& b,
                        const LocalTensor<Bias>& bias, const MmadParams& params) {
  kiln::mmad<true>(c, a, b, bias.address(), bias.space() == kiln::Space::bt, params);
}

template <class C = int32_t, class T = int8_t>
KILN_INLINE void MmadWithSparse(const LocalTensor<C>& c, const LocalTensor<T>& a,
                                const LocalTensor<T>& b, const MmadParams& params) {
  static_assert(std::is_same_v<C, int32_t> && std::is_same_v<T, int8_t>,
                "a sparse product takes int8_t and gives int32_t");
  if constexpr (kiln::kRunsCube) {
    kiln::require_cube_positions(c, a, b);
    __kiln_mad_sp(c.address(), a.address(), b.address(), params.m, params.k, params.n,
                  kiln::mad_start(params.cmatrixSource, params.cmatrixInitVal), 0, params.unitFlag);
  }
}

enum class HF32Mode { ENABLE, DISABLE };
enum class HF32TransMode { NEAREST_ZERO, NEAREST_EVEN };

KILN_INLINE void SetHF32Mode(bool on) { kiln::set_ctrl_bit(46, on); }
KILN_INLINE void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }
KILN_INLINE void SetHF32TransMode(bool other_than_even) { kiln::set_ctrl_bit(47, other_than_even); }
KILN_INLINE void SetHF32TransMode(HF32TransMode mode) {
  SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO);
}

// The order in which the Cube visits result fractals. No value depends on it.
KILN_INLINE void SetMMLayoutTransform(bool rows_first) { kiln::set_ctrl_bit(51, rows_first); }
KILN_INLINE void SetMMRowMajor() { SetMMLayoutTransform(true); }
KILN_INLINE void SetMMColumnMajor() { SetMMLayoutTransform(false); }

}  // namespace AscendC
