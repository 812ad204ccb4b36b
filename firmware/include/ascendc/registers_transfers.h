// Loads and stores of AscendC::Reg. The first template parameter of each only restates a type.
#pragma once

#include "ascendc/registers_types.h"

namespace kiln::reg {

template <AscendC::Reg::PostLiteral kMode, class T>
KILN_INLINE uint64_t advance(__ubuf__ T*& pointer, int64_t count, int64_t unit = sizeof(T)) {
  return step < kMode == AscendC::Reg::PostLiteral::POST_MODE_UPDATE > (pointer, count * unit);
}

template <AscendC::Reg::LoadDist kDist, class Tensor>
KILN_INLINE void load(Tensor& dst, uint64_t at) {
  constexpr Spread kSpread = load_spread(Dist(kDist));
  if constexpr (Tensor::REG_NUM == 1) {
    __kiln_vload<kSpread.lanes>(name(dst), at, kSpread.how);
  } else {
    for (int i = 0; i < Tensor::REG_NUM; ++i) {
      __kiln_vload<kSpread.lanes>(name(dst.transit), at + i * CCE_VL, kSpread.how);
      __kiln_vr_copy(name(dst.reg[i]), name(dst.transit));
    }
  }
}

template <AscendC::Reg::LoadDist kDist, class Tensor>
KILN_INLINE void load(Tensor& even, Tensor& odd, uint64_t at) {
  __kiln_vload_pair<load_spread(Dist(kDist)).lanes>(only(even), only(odd), at);
}

template <AscendC::Reg::StoreDist kDist, class Tensor>
KILN_INLINE void store(uint64_t at, Tensor& src, const Predicate& mask) {
  constexpr Spread kSpread = kDist == AscendC::Reg::StoreDist::DIST_NORM
                                 ? Spread{unsigned_of(sizeof(ElementOf<Tensor>)), 0}
                                 : store_spread(DistVST(kDist));
  if constexpr (Tensor::REG_NUM == 1) {
    __kiln_vstore<kSpread.lanes>(name(src), at, name(mask), kSpread.how);
  } else {
    KILN_EACH_PART(Tensor, mask) {
      __kiln_vr_copy(name(src.transit), part.of(src));
      __kiln_vstore<kSpread.lanes>(name(src.transit), at + part.index * CCE_VL, part.mask(),
                                   kSpread.how);
    }
  }
}

template <AscendC::Reg::StoreDist kDist, class Tensor>
KILN_INLINE void store_pair(uint64_t at, Tensor& even, Tensor& odd) {
  __kiln_vstore_pair<store_spread(DistVST(kDist)).lanes>(only(even), only(odd), at);
}

}  // namespace kiln::reg

namespace AscendC::Reg {

#define KILN_TENSOR class U, KILN_IS_REGISTER(U)
#define KILN_AT(pointer) ::kiln::reg::address(pointer)

template <class T = DefaultType, LoadDist kDist = LoadDist::DIST_NORM, KILN_TENSOR>
KILN_INLINE void LoadAlign(U& dst, __ubuf__ T* src, AddrReg offset = {}) {
  kiln::reg::load<kDist>(dst, KILN_AT(src) + offset.bytes);
}
template <class T = DefaultType, PostLiteral kPost, LoadDist kDist = LoadDist::DIST_NORM,
          KILN_TENSOR>
KILN_INLINE void LoadAlign(U& dst, __ubuf__ T*& src, int32_t stride) {
  kiln::reg::load<kDist>(dst, kiln::reg::advance<kPost>(src, stride));
}
template <class T = DefaultType, LoadDist kDist, KILN_TENSOR>
KILN_INLINE void LoadAlign(U& even, U& odd, __ubuf__ T* src, AddrReg offset = {}) {
  kiln::reg::load<kDist>(even, odd, KILN_AT(src) + offset.bytes);
}
template <class T = DefaultType, PostLiteral kPost, LoadDist kDist, KILN_TENSOR>
KILN_INLINE void LoadAlign(U& even, U& odd, __ubuf__ T*& src, int32_t stride) {
  kiln::reg::load<kDist>(even, odd, kiln::reg::advance<kPost>(src, stride));
}
template <class T = DefaultType, DataCopyMode, KILN_TENSOR>
KILN_INLINE void LoadAlign(U& dst, __ubuf__ T* src, uint32_t blockStride, MaskReg& mask) {
  __kiln_vload_blocks(kiln::reg::only(dst), KILN_AT(src), blockStride, KILN_ID(mask));
}
template <class T = DefaultType, DataCopyMode, PostLiteral kPost, KILN_TENSOR>
KILN_INLINE void LoadAlign(U& dst, __ubuf__ T*& src, uint32_t blockStride, uint32_t repeatStride,
                           MaskReg& mask) {
  __kiln_vload_blocks(kiln::reg::only(dst), kiln::reg::advance<kPost>(src, repeatStride, 32),
                      blockStride, KILN_ID(mask));
}
template <class T, MaskDist kDist = MaskDist::DIST_NORM>
KILN_INLINE void LoadAlign(MaskReg& dst, __ubuf__ T* src, AddrReg offset = {}) {
  __kiln_vload_mask(KILN_ID(dst), KILN_AT(src) + offset.bytes, kDist);
}
template <class T, PostLiteral kPost, MaskDist kDist = MaskDist::DIST_NORM>
KILN_INLINE void LoadAlign(MaskReg& dst, __ubuf__ T*& src, int32_t bytes) {
  __kiln_vload_mask(KILN_ID(dst), kiln::reg::advance<kPost>(src, bytes, 1), kDist);
}

template <class T = DefaultType, StoreDist kDist = StoreDist::DIST_NORM, KILN_TENSOR>
KILN_INLINE void StoreAlign(__ubuf__ T* dst, U& src, MaskReg& mask) {
  kiln::reg::store<kDist>(KILN_AT(dst), src, mask);
}
template <class T = DefaultType, StoreDist kDist = StoreDist::DIST_NORM, KILN_TENSOR>
KILN_INLINE void StoreAlign(__ubuf__ T* dst, U& src, AddrReg offset, MaskReg& mask) {
  kiln::reg::store<kDist>(KILN_AT(dst) + offset.bytes, src, mask);
}
template <class T = DefaultType, PostLiteral kPost, StoreDist kDist = StoreDist::DIST_NORM,
          KILN_TENSOR>
KILN_INLINE void StoreAlign(__ubuf__ T*& dst, U& src, int32_t stride, MaskReg& mask) {
  kiln::reg::store<kDist>(kiln::reg::advance<kPost>(dst, stride), src, mask);
}
template <class T = DefaultType, StoreDist kDist, KILN_TENSOR>
KILN_INLINE void StoreAlign(__ubuf__ T* dst, U& even, U& odd, MaskReg&) {
  kiln::reg::store_pair<kDist>(KILN_AT(dst), even, odd);
}
template <class T = DefaultType, StoreDist kDist, KILN_TENSOR>
KILN_INLINE void StoreAlign(__ubuf__ T* dst, U& even, U& odd, AddrReg offset, MaskReg&) {
  kiln::reg::store_pair<kDist>(KILN_AT(dst) + offset.bytes, even, odd);
}
template <class T = DefaultType, DataCopyMode, KILN_TENSOR>
KILN_INLINE void StoreAlign(__ubuf__ T* dst, U& src, uint32_t blockStride, MaskReg& mask) {
  __kiln_vstore_blocks(kiln::reg::only(src), KILN_AT(dst), blockStride, KILN_ID(mask));
}
template <class T = DefaultType, DataCopyMode, PostLiteral kPost, KILN_TENSOR>
KILN_INLINE void StoreAlign(__ubuf__ T*& dst, U& src, uint32_t blockStride, uint32_t repeatStride,
                            MaskReg& mask) {
  __kiln_vstore_blocks(kiln::reg::only(src), kiln::reg::advance<kPost>(dst, repeatStride, 32),
                       blockStride, KILN_ID(mask));
}
template <class T, MaskDist kDist = MaskDist::DIST_NORM>
KILN_INLINE void StoreAlign(__ubuf__ T* dst, MaskReg& src, AddrReg offset = {}) {
  __kiln_vstore_mask(KILN_ID(src), KILN_AT(dst) + offset.bytes, int(kDist) + 1);
}
template <class T, PostLiteral kPost, MaskDist kDist = MaskDist::DIST_NORM>
KILN_INLINE void StoreAlign(__ubuf__ T*& dst, MaskReg& src, int32_t bytes) {
  __kiln_vstore_mask(KILN_ID(src), kiln::reg::advance<kPost>(dst, bytes, 1), int(kDist) + 1);
}

template <class T>
KILN_INLINE void LoadUnAlignPre(UnalignReg& carry, __ubuf__ T* src, AddrReg offset = {}) {
  __kiln_vload_prime(KILN_ID(carry), KILN_AT(src) + offset.bytes);
}
template <class T = DefaultType, KILN_TENSOR>
KILN_INLINE void LoadUnAlign(U& dst, UnalignReg& carry, __ubuf__ T* src) {
  for (int i = 0; i < U::REG_NUM; ++i) {
    __kiln_vload_unaligned(KILN_ID(dst.reg[i]), KILN_ID(carry), KILN_AT(src) + i * CCE_VL);
  }
}
template <class T = DefaultType, PostLiteral = PostLiteral::POST_MODE_UPDATE, KILN_TENSOR>
KILN_INLINE void LoadUnAlign(U& dst, UnalignReg& carry, __ubuf__ T*& src, uint32_t stride) {
  LoadUnAlign(dst, carry, src);
  src += stride;
}
template <class T = DefaultType, KILN_TENSOR>
KILN_INLINE void LoadUnAlign(U& dst, UnalignReg& carry, __ubuf__ T*& src, AddrReg& offset,
                             uint32_t increment) {
  __kiln_vload_unaligned(kiln::reg::only(dst), KILN_ID(carry), KILN_AT(src) + offset.bytes);
  offset.bytes += increment * sizeof(T);
}
template <class T = DefaultType, KILN_TENSOR>
KILN_INLINE void Load(U& dst, __ubuf__ T* src) {
  UnalignReg carry;
  LoadUnAlignPre(carry, src);
  LoadUnAlign(dst, carry, src);
}

template <class T = DefaultType, PostLiteral = PostLiteral::POST_MODE_UPDATE, KILN_TENSOR>
KILN_INLINE void StoreUnAlign(__ubuf__ T*& dst, U& src, UnalignReg& carry, uint32_t count) {
  for (int i = 0; i < U::REG_NUM; ++i) {
    const uint32_t now = i + 1 < U::REG_NUM ? Std::min(count, uint32_t{CCE_VL / sizeof(T)}) : count;
    vstus(carry, now, src.reg[i], dst, POST_UPDATE);
    count -= now;
  }
}
template <class T = DefaultType, PostLiteral = PostLiteral::POST_MODE_UPDATE, KILN_TENSOR>
KILN_INLINE void StoreUnAlign(__ubuf__ T*& dst, U& src, UnalignReg& carry, AddrReg& offset) {
  __kiln_vstore_unaligned(kiln::reg::only(src), KILN_ID(carry), KILN_AT(dst) + offset.bytes,
                          CCE_VL);
  offset.bytes += CCE_VL;
}
template <class T = DefaultType, PostLiteral kPost = PostLiteral::POST_MODE_UPDATE, KILN_TENSOR>
KILN_INLINE void StoreUnAlign(__ubuf__ T* dst, U& src, UnalignReg& carry) {
  __kiln_vstore_append(kiln::reg::only(src), KILN_ID(carry), KILN_AT(dst), kPost);
}
template <class T>
KILN_INLINE void StoreUnAlign(__ubuf__ T*& dst, MaskReg& src, UnalignReg& carry) {
  pstu(carry, src, dst);
}
template <class T, PostLiteral kPost = PostLiteral::POST_MODE_UPDATE>
KILN_INLINE void StoreUnAlignPost(__ubuf__ T*& dst, UnalignReg& carry, int32_t stride) {
  __kiln_vstore_flush(KILN_ID(carry));
  kiln::reg::advance<kPost>(dst, stride);
}
template <class T>
KILN_INLINE void StoreUnAlignPost(__ubuf__ T*, UnalignReg& carry, AddrReg = {}) {
  __kiln_vstore_flush(KILN_ID(carry));
}
template <class T = DefaultType, KILN_TENSOR>
KILN_INLINE void Store(__ubuf__ T* dst, U& src, uint32_t count = U::REG_NUM * CCE_VL / sizeof(T)) {
  UnalignReg carry;
  StoreUnAlign(dst, src, carry, count);
  StoreUnAlignPost(dst, carry);
}

template <class T0 = DefaultType, class T1, class T2 = DefaultType, class D, class Index>
KILN_INLINE void Gather(D& dst, __ubuf__ T1* base, Index& indices, MaskReg& mask) {
  kiln::reg::only(dst);
  vgather2(dst, base, indices, mask);
}
template <class T = DefaultType, class D, class Index>
KILN_INLINE void GatherB(D& dst, __ubuf__ T* base, Index& offsets, MaskReg& mask) {
  vgatherb(dst, base, offsets, mask);
}
template <class T = DefaultType, class U = DefaultType, class S, class Index>
KILN_INLINE void Scatter(__ubuf__ T* base, S& src, Index& indices, MaskReg& mask) {
  kiln::reg::only(src);
  vscatter(src, base, indices, mask);
}

#undef KILN_TENSOR
#undef KILN_AT

}  // namespace AscendC::Reg
