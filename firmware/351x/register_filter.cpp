// Ascend C's register API where data decides the addresses: look each index up in a table, and
// keep the positive values, as half, with no gaps between them.
#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t kTableSize = 512;
constexpr uint32_t kMaxCount = 1024;
constexpr uint32_t kLanes = GetVecLen() / sizeof(float);

__simd_vf__ inline void KeepPositive(__ubuf__ float* kept, __ubuf__ float* table,
                                     __ubuf__ uint32_t* indices, uint32_t count) {
  Reg::RegTensor<uint32_t> index;
  Reg::RegTensor<float> value, packed;
  Reg::MaskReg positive;
  Reg::UnalignRegForStore tail;
  const uint16_t passes = DivCeil(count, kLanes);
  for (uint16_t i = 0; i < passes; ++i) {
    Reg::MaskReg active = Reg::UpdateMask<float>(count);
    Reg::LoadAlign<uint32_t, Reg::PostLiteral::POST_MODE_UPDATE>(index, indices, kLanes);
    Reg::Gather(value, table, index, active);  // @gather
    Reg::Compares<float, CMPMODE::GT>(positive, value, 0.0f, active);
    Reg::Squeeze<float, Reg::GatherMaskMode::STORE_REG>(packed, value, positive);
    Reg::StoreUnAlign(kept, packed, tail);
  }
  Reg::StoreUnAlignPost(kept, tail);
}

constexpr Reg::CastTrait kToHalf = {Reg::RegLayout::ZERO, Reg::SatMode::SAT,
                                    Reg::MaskMergeMode::ZEROING, RoundMode::CAST_RINT};

__simd_vf__ inline void Narrow(__ubuf__ half* out, __ubuf__ float* in, uint32_t count) {
  Reg::RegTensor<float> wide;
  Reg::RegTensor<half> narrow;
  const uint16_t passes = DivCeil(count, kLanes);
  for (uint16_t i = 0; i < passes; ++i) {
    Reg::MaskReg active = Reg::UpdateMask<float>(count);
    Reg::LoadAlign(wide, in, Reg::CreateAddrReg<float>(i, kLanes));
    Reg::Cast<half, float, kToHalf>(narrow, wide, active);
    Reg::StoreAlign<half, Reg::StoreDist::DIST_PACK_B32>(out + i * kLanes, narrow, active);
  }
}

extern "C" __global__ __vector__ void filter(GM_ADDR table, GM_ADDR indices, GM_ADDR out,
                                             uint32_t count) {
  GlobalTensor<float> tableGm;
  GlobalTensor<uint32_t> indexGm;
  GlobalTensor<half> outGm;
  tableGm.SetGlobalBuffer((__gm__ float*)table);
  indexGm.SetGlobalBuffer((__gm__ uint32_t*)indices);
  outGm.SetGlobalBuffer((__gm__ half*)out);
  LocalMemAllocator<Hardware::UB> ub;
  const auto tableUb = ub.Alloc<TPosition::VECCALC, float>(kTableSize);
  const auto indexUb = ub.Alloc<TPosition::VECCALC, uint32_t>(kMaxCount);
  const auto keptUb = ub.Alloc<TPosition::VECCALC, float>(kMaxCount);
  const auto outUb = ub.Alloc<TPosition::VECCALC, half>(kMaxCount);
  const auto kept = (__ubuf__ float*)keptUb.GetPhyAddr();

  DataCopy(tableUb, tableGm, kTableSize);
  DataCopyPad(indexUb, indexGm, DataCopyExtParams{1, count * 4, 0, 0, 0}, {});
  SetFlag<HardEvent::MTE2_V>(EVENT_ID0);
  WaitFlag<HardEvent::MTE2_V>(EVENT_ID0);
  ClearSpr<SpecialPurposeReg::AR>();
  asc_vf_call<KeepPositive>(kept, (__ubuf__ float*)tableUb.GetPhyAddr(),
                            (__ubuf__ uint32_t*)indexUb.GetPhyAddr(), count);
  const uint32_t positives = GetSpr<SpecialPurposeReg::AR>() / sizeof(float);
  asc_vf_call<Narrow>((__ubuf__ half*)outUb.GetPhyAddr(), kept, positives);
  SetFlag<HardEvent::V_MTE3>(EVENT_ID0);
  WaitFlag<HardEvent::V_MTE3>(EVENT_ID0);
  DataCopyPad(outGm, outUb, DataCopyExtParams{1, positives * 2, 0, 0, 0});
}
