// Sorting. A record takes 8 bytes: the score in its first 4, then a 32-bit index.
#pragma once

#include "ascendc/vector_move.h"

namespace AscendC {

// In elements of T.
template <class T>
constexpr uint32_t GetSortLen(uint32_t records) {
  return records * (8 / sizeof(T));
}
template <class T>
constexpr uint32_t GetSortOffset(uint32_t records) {
  return GetSortLen<T>(records);
}

template <class T>
KILN_INLINE void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& scores,
                        const LocalTensor<uint32_t>& indices, int32_t repeatTime) {
  if constexpr (!kiln::kRunsVector) return;
  __kiln_vbitsort<kiln::type_of<T>>(dst.address(), scores.address(), indices.address(), repeatTime);
}

template <class T>
KILN_INLINE void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& lists,
                         const MrgSort4Info& info) {
  if constexpr (!kiln::kRunsVector) return;
  const uint16_t* lengths = info.elementLengths;
  __kiln_vmrgsort4<kiln::type_of<T>>(dst.address(), lists.src1.address(), lists.src2.address(),
                                     lists.src3.address(), lists.src4.address(), lengths[0],
                                     lengths[1], lengths[2], lengths[3], info.validBit,
                                     info.ifExhaustedSuspension, info.repeatTimes);
}

KILN_INLINE void GetMrgSortResult(uint16_t& list1, uint16_t& list2, uint16_t& list3,
                                  uint16_t& list4) {
  const uint64_t counts = kiln::kRunsVector ? get_vms4_sr() : 0;
  list1 = counts;
  list2 = counts >> 16;
  list3 = counts >> 32;
  list4 = counts >> 48;
}

template <class T, bool isExhaustedSuspension = false>
KILN_INLINE void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& lists,
                         const uint16_t* lengths, uint32_t* sortedNum, uint16_t validBit,
                         int32_t repeatTime) {
  MrgSort(dst, lists, MrgSort4Info(lengths, isExhaustedSuspension, validBit, repeatTime));
  if constexpr (isExhaustedSuspension && kiln::kRunsVector) {
    const uint64_t counts = get_vms4_sr();
    for (int32_t i = 0; i < MRG_SORT_ELEMENT_LEN; ++i) sortedNum[i] = counts >> 16 * i & 0xffff;
  }
}

// These chips sort plain scores, so there is nothing to prepare.
template <class T>
KILN_INLINE void Concat(LocalTensor<T>& concat, const LocalTensor<T>& src,
                        const LocalTensor<T>& /*tmp*/, int32_t /*repeatTime*/) {
  concat = src;
}

// Sorts each 32 scores, and with isFullSort merges the groups through `tmp`.
template <class T, bool isFullSort>
KILN_INLINE void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& scores,
                      const LocalTensor<uint32_t>& indices, const LocalTensor<T>& tmp,
                      int32_t repeatTime) {
  if constexpr (!kiln::kRunsVector) return;
  const uint32_t total = repeatTime * 32;
  // Each pass changes buffers, and the last must end in dst.
  bool in_dst = true;
  for (uint32_t run = 32; isFullSort && run < total; run *= 4) in_dst = !in_dst;
  Sort32(in_dst ? dst : tmp, scores, indices, repeatTime);
  for (uint32_t run = 32; isFullSort && run < total; run *= 4, in_dst = !in_dst) {
    detail::order_vector();
    for (uint32_t start = 0; start < total; start += 4 * run) {
      uint64_t lists[4];
      uint64_t lengths = 0;
      for (uint32_t i = 0; i < 4; ++i) {
        const uint32_t first = Std::min(start + i * run, total);
        lists[i] = (in_dst ? dst : tmp)[GetSortLen<T>(first)].address();
        lengths |= uint64_t{Std::min(run, total - first)} << 16 * i;
      }
      constexpr uint64_t kFourListsOnce = 0xf01;
      vmrgsort4((__ubuf__ T*)(in_dst ? tmp : dst)[GetSortLen<T>(start)].address(), lists, lengths,
                kFourListsOnce);
    }
  }
}

// Splits 32 records a repeat into scores and indices.
template <class T>
KILN_INLINE void Extract(const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
                         const LocalTensor<T>& records, int32_t repeatTime) {
  if constexpr (!kiln::kRunsVector) return;
  constexpr uint8_t kScorePattern = sizeof(T) == 4 ? 1 : 3;
  constexpr uint8_t kIndexPattern = 2;
  set_mask_norm();
  __kiln_vreducev2<kiln::type_of<T>>(scores.address(), records.address(), 0, repeatTime, 1,
                                     kScorePattern);
  __kiln_vreducev2<kiln::Type::u32>(indices.address(), records.address(), 0, repeatTime, 1,
                                    kIndexPattern);
}

}  // namespace AscendC
