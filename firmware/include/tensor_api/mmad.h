// Te::Mmad.
#pragma once

#include "ascendc/cube.h"
#include "tensor_api/view.h"

namespace AscendC::Te {

enum class MmadType : uint8_t { NORMAL };

struct MmadTrait {
  constexpr MmadTrait() {}
  constexpr MmadTrait(int32_t fmOffset, bool kDirectionAlign, bool cmatrixSource, bool disableGemv,
                      MmadType mmadType)
      : fmOffset(fmOffset),
        kDirectionAlign(kDirectionAlign),
        cmatrixSource(cmatrixSource),
        disableGemv(disableGemv),
        mmadType(mmadType) {}

  int32_t fmOffset = 0;
  bool kDirectionAlign = false;
  bool cmatrixSource = false;
  bool disableGemv = true;
  MmadType mmadType = MmadType::NORMAL;
};

struct MmadParams {
  constexpr MmadParams() {}
  constexpr MmadParams(uint16_t m, uint16_t n, uint16_t k, uint8_t unitFlag, bool cmatrixInitVal)
      : m(m), n(n), k(k), unitFlag(unitFlag), cmatrixInitVal(cmatrixInitVal) {}

  uint16_t m = 0;
  uint16_t n = 0;
  uint16_t k = 0;
  uint8_t unitFlag = 0;
  bool cmatrixInitVal = false;
};

struct MmadOperation {};
struct MmadTraitDefault {
  using TraitType = MmadTrait;
  static constexpr TraitType value = {};
};

template <class Trait>
struct MmadAtom {
  MmadParams params;

  constexpr MmadAtom with(const MmadParams& other) const { return {other}; }
};

template <class Trait = MmadTraitDefault>
constexpr MmadAtom<Trait> MakeMmad(MmadOperation, const Trait& = {}) {
  return {};
}

}  // namespace AscendC::Te

namespace kiln::te {

template <class Trait, class C, class A, class B>
KILN_INLINE void product(const AscendC::Te::MmadParams& given, const C& c, const A& a, const B& b,
                         uint64_t bias, bool from_bias, bool from_zero) {
  using AscendC::LocalTensor;
  using AscendC::TPosition;
  static_assert(KILN_ARCH == 3510 || kNever<C>, "the tensor API needs --chip 351x");
  static_assert(C::kSpace == Space::l0c && A::kSpace == Space::l0a && B::kSpace == Space::l0b,
                "Mmad takes its result in L0C, and its operands in L0A and L0B");
  AscendC::MmadParams params(given.m, given.n, given.k, given.unitFlag, from_bias, from_zero);
  params.disableGemv = Trait::value.disableGemv;
  mmad<false>(LocalTensor<typename C::elementType>(TPosition::CO1, c.address(), 0),
              LocalTensor<typename A::elementType>(TPosition::A2, a.address(), 0),
              LocalTensor<typename B::elementType>(TPosition::B2, b.address(), 0), bias, from_bias,
              params);
}

}  // namespace kiln::te

namespace AscendC::Te {

template <class Trait, class C, class A, class B>
KILN_INLINE void Mmad(const MmadAtom<Trait>& atom, const C& c, const A& a, const B& b) {
  kiln::te::product<Trait>(atom.params, c, a, b, 0, Trait::value.cmatrixSource,
                           atom.params.cmatrixInitVal);
}

// Here a bias overrides cmatrixInitVal. One in L0C is the result's own old value.
template <class Trait, class C, class A, class B, class Bias>
KILN_INLINE void Mmad(const MmadAtom<Trait>& atom, const C& c, const A& a, const B& b,
                      const Bias& bias) {
  static_assert(Bias::kSpace == kiln::Space::bt || Bias::kSpace == kiln::Space::l0c,
                "a bias is in the bias table or in L0C");
  kiln::te::product<Trait>(atom.params, c, a, b, bias.address(), Bias::kSpace == kiln::Space::bt,
                           false);
}

}  // namespace AscendC::Te
