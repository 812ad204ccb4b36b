// Moving data between registers and UB. Offsets count elements, but bytes for predicates.
#pragma once

#include "cce/registers_predicates.h"

namespace kiln::reg {

struct Spread {
  Type lanes;
  unsigned how;  // the `spread` operand
};

constexpr Spread load_spread(Dist dist) {
  struct Row {
    Dist dist;
    Spread spread;
  };
  constexpr Row kRows[] = {
      {Dist::DIST_NORM, {Type::u32, 0}},       {Dist::DIST_BRC_B8, {Type::u8, 1}},
      {Dist::DIST_BRC_B16, {Type::u16, 1}},    {Dist::DIST_BRC_B32, {Type::u32, 1}},
      {Dist::DIST_US_B8, {Type::u8, 2}},       {Dist::DIST_US_B16, {Type::u16, 2}},
      {Dist::DIST_DS_B8, {Type::u8, 3}},       {Dist::DIST_DS_B16, {Type::u16, 3}},
      {Dist::DIST_DINTLV_B8, {Type::u8, 0}},   {Dist::DIST_DINTLV_B16, {Type::u16, 0}},
      {Dist::DIST_DINTLV_B32, {Type::u32, 0}}, {Dist::DIST_UNPK_B8, {Type::u8, 4}},
      {Dist::DIST_UNPK_B16, {Type::u16, 4}},   {Dist::DIST_UNPK_B32, {Type::u32, 4}},
      {Dist::DIST_UNPK4_B8, {Type::u8, 5}},    {Dist::DIST_BLK, {Type::u8, 6}},
      {Dist::DIST_E2B_B16, {Type::u16, 7}},    {Dist::DIST_E2B_B32, {Type::u32, 7}}};
  for (const Row& row : kRows) {
    if (row.dist == dist) return row.spread;
  }
  return {Type::none, 0};  // which no load takes
}

constexpr Spread store_spread(DistVST dist) {
  constexpr Spread kSpreads[] = {{Type::u8, 0},  {Type::u16, 0}, {Type::u32, 0}, {Type::u8, 1},
                                 {Type::u16, 1}, {Type::u32, 1}, {Type::u16, 2}, {Type::u32, 2},
                                 {Type::u8, 0},  {Type::u16, 0}, {Type::u64, 2}, {Type::u32, 0},
                                 {Type::u32, 3}};
  return kSpreads[unsigned(dist)];
}

template <class... Tags, class Pointer>
KILN_INLINE uint64_t step_elements(Pointer& pointer, int32_t elements) {
  return step<kPost<Tags...>>(pointer, int64_t{elements} * int64_t{sizeof(*pointer)});
}

}  // namespace kiln::reg

template <class D, class Pointer, Dist kDist, class... Tags>
KILN_INLINE void vlds(D& dst, Pointer&& base, int32_t offset, std::integral_constant<Dist, kDist>,
                      Tags...) {
  constexpr auto kSpread = kiln::reg::load_spread(kDist);
  __kiln_vload<kSpread.lanes>(KILN_ID(dst), kiln::reg::step_elements<Tags...>(base, offset),
                              kSpread.how);
}

template <class D, class D1, class Pointer, Dist kDist, class... Tags, KILN_IS_REGISTER(D1)>
KILN_INLINE void vlds(D& even, D1& odd, Pointer&& base, int32_t offset,
                      std::integral_constant<Dist, kDist>, Tags...) {
  __kiln_vload_pair<kiln::reg::load_spread(kDist).lanes>(
      KILN_ID(even), KILN_ID(odd), kiln::reg::step_elements<Tags...>(base, offset));
}

template <class S, class Pointer, DistVST kDist, class... Tags>
KILN_INLINE void vsts(const S& src, Pointer&& base, int32_t offset,
                      std::integral_constant<DistVST, kDist>, const vector_bool& mask, Tags...) {
  constexpr auto kSpread = kiln::reg::store_spread(kDist);
  __kiln_vstore<kSpread.lanes>(KILN_ID(src), kiln::reg::step_elements<Tags...>(base, offset),
                               KILN_ID(mask), kSpread.how);
}

template <class S, class S1, class Pointer, DistVST kDist, class... Tags, KILN_IS_REGISTER(S1)>
KILN_INLINE void vsts(const S& even, const S1& odd, Pointer&& base, int32_t offset,
                      std::integral_constant<DistVST, kDist>, const vector_bool&, Tags...) {
  __kiln_vstore_pair<kiln::reg::store_spread(kDist).lanes>(
      KILN_ID(even), KILN_ID(odd), kiln::reg::step_elements<Tags...>(base, offset));
}

// `strides` holds the block stride above a signed 16-bit offset, both in blocks.
template <class D, class Pointer, class... Tags>
KILN_INLINE void vsldb(D& dst, Pointer&& base, uint32_t strides, const vector_bool& mask, Tags...) {
  const uint64_t at = kiln::reg::step<kiln::reg::kPost<Tags...>>(base, int16_t(strides) * 32);
  __kiln_vload_blocks(KILN_ID(dst), at, strides >> 16, KILN_ID(mask));
}

template <class S, class Pointer, class... Tags>
KILN_INLINE void vsstb(const S& src, Pointer&& base, uint32_t strides, const vector_bool& mask,
                       Tags...) {
  const uint64_t at = kiln::reg::step<kiln::reg::kPost<Tags...>>(base, int16_t(strides) * 32);
  __kiln_vstore_blocks(KILN_ID(src), at, strides >> 16, KILN_ID(mask));
}

template <class Pointer>
KILN_INLINE void vldas(vector_align& carry, Pointer at) {
  __kiln_vload_prime(KILN_ID(carry), kiln::reg::address(at));
}

template <class D, class Pointer, class... Tags>
KILN_INLINE void vldus(D& dst, vector_align& carry, Pointer&& at, int32_t stride = 0, Tags...) {
  __kiln_vload_unaligned(KILN_ID(dst), KILN_ID(carry), kiln::reg::address(at));
  kiln::reg::step_elements<Tags...>(at, stride);
}

template <class S, class Pointer, class... Tags>
KILN_INLINE void vstus(vector_align& carry, uint32_t count, const S& src, Pointer&& at, Tags...) {
  __kiln_vstore_unaligned(KILN_ID(src), KILN_ID(carry), kiln::reg::address(at),
                          count * sizeof(*at));
  kiln::reg::step_elements<Tags...>(at, int32_t(count));
}

template <class Pointer, class... Tags>
KILN_INLINE void vstas(vector_align& carry, Pointer&& at, int32_t stride, Tags...) {
  __kiln_vstore_flush(KILN_ID(carry));
  kiln::reg::step_elements<Tags...>(at, stride);
}

template <class S, class Pointer, class Post>
KILN_INLINE void vstur(vector_align& carry, const S& src, Pointer base, Post) {
  __kiln_vstore_append(KILN_ID(src), KILN_ID(carry), kiln::reg::address(base), Post::value);
}

template <class Pointer>
KILN_INLINE void vstar(vector_align& carry, Pointer) {
  __kiln_vstore_flush(KILN_ID(carry));
}

KILN_INLINE void sprclr(Spr) {
  __VEC_SCOPE__ { __kiln_vr_clear_ar(); }
}

template <class Pointer>
KILN_INLINE void sprsts(Spr, Pointer base, int32_t bytes) {
  __kiln_vstore_ar(kiln::reg::address(base) + bytes);
}

// Shipped kernels read this just after a vector function, with no flag, so the read must wait.
KILN_INLINE int64_t get_ar() {
  set_flag(PIPE_V, PIPE_S, EVENT_ID7);
  wait_flag(PIPE_V, PIPE_S, EVENT_ID7);
  return static_cast<int64_t>(__kiln_load_status(248));
}

template <class D, class Pointer, class Index>
KILN_INLINE void vgather2(D& dst, Pointer base, const Index& indices, const vector_bool& mask) {
  using namespace kiln::reg;
  __kiln_vload_gather<unsigned_of(sizeof(*base)), unsigned_of(sizeof(ElementOf<Index>))>(
      name(dst), address(base), name(indices), name(mask));
}

template <class D, class Pointer, class Index>
KILN_INLINE void vgather2_bc(D& dst, Pointer base, const Index& indices, const vector_bool& mask) {
  vgather2(dst, base, indices, mask);
}

template <class D, class Pointer, class Index, KILN_IS_REGISTER(D)>
KILN_INLINE void vgatherb(D& dst, Pointer base, const Index& offsets, const vector_bool& mask) {
  __kiln_vload_gather_blocks(KILN_ID(dst), kiln::reg::address(base), KILN_ID(offsets),
                             KILN_ID(mask));
}

template <class D, class Pointer, class Index, KILN_IS_REGISTER(D)>
KILN_INLINE void vgatherb(D& dst, Pointer base, const Index& offsets) {
  vgatherb(dst, base, offsets, pset_b8(PAT_ALL));
}

template <class S, class Pointer, class Index, KILN_IS_REGISTER(S)>
KILN_INLINE void vscatter(const S& src, Pointer base, const Index& indices,
                          const vector_bool& mask) {
  using namespace kiln::reg;
  __kiln_vstore_scatter<unsigned_of(sizeof(*base)), unsigned_of(sizeof(ElementOf<Index>))>(
      name(src), address(base), name(indices), name(mask));
}

template <class Pointer, Dist kDist, class... Tags>
KILN_INLINE void plds(vector_bool& dst, Pointer&& base, int32_t bytes,
                      std::integral_constant<Dist, kDist>, Tags...) {
  constexpr unsigned kSpread = kDist == Dist::DIST_US ? 1 : kDist == Dist::DIST_DS ? 2 : 0;
  __kiln_vload_mask(KILN_ID(dst), kiln::reg::step<kiln::reg::kPost<Tags...>>(base, bytes), kSpread);
}

template <class Pointer, Dist kDist, class... Tags>
KILN_INLINE void psts(const vector_bool& src, Pointer&& base, int32_t bytes,
                      std::integral_constant<Dist, kDist>, Tags...) {
  __kiln_vstore_mask(KILN_ID(src), kiln::reg::step<kiln::reg::kPost<Tags...>>(base, bytes),
                     kDist == Dist::DIST_PK ? 2 : 1);
}

template <class Pointer>
KILN_INLINE void pstu(vector_align& carry, const vector_bool& src, Pointer& at) {
  __kiln_vstore_mask(KILN_ID(src), kiln::reg::step<true>(at, 32 / sizeof(*at)), sizeof(*at),
                     KILN_ID(carry));
}

KILN_INLINE void mem_bar(LocalBarrier order) { __kiln_vf_barrier(unsigned(order)); }
