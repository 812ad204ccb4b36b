// The parameter structures of LoadData, Mmad and Fixpipe.
#pragma once

#include "ascendc/tensor.h"
#include "cce/cube.h"

namespace AscendC {

struct LoadData2DParams {
  constexpr LoadData2DParams() {}
  constexpr LoadData2DParams(uint16_t startIndex, uint8_t repeatTimes, uint16_t srcStride,
                             uint8_t sid, uint16_t dstGap, bool ifTranspose, uint8_t addrMode)
      : startIndex(startIndex),
        repeatTimes(repeatTimes),
        srcStride(srcStride),
        sid(sid),
        dstGap(dstGap),
        ifTranspose(ifTranspose),
        addrMode(addrMode) {}

  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint8_t sid = 0;
  uint16_t dstGap = 0;
  bool ifTranspose = false;
  uint8_t addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2DParamsV2 {
  constexpr LoadData2DParamsV2() {}
  constexpr LoadData2DParamsV2(uint32_t mStartPosition, uint32_t kStartPosition, uint16_t mStep,
                               uint16_t kStep, int32_t srcStride, uint16_t dstStride,
                               bool ifTranspose, uint8_t sid)
      : mStartPosition(mStartPosition),
        kStartPosition(kStartPosition),
        mStep(mStep),
        kStep(kStep),
        srcStride(srcStride),
        dstStride(dstStride),
        ifTranspose(ifTranspose),
        sid(sid) {}

  uint32_t mStartPosition = 0;
  uint32_t kStartPosition = 0;
  uint16_t mStep = 0;
  uint16_t kStep = 0;
  int32_t srcStride = 0;
  uint16_t dstStride = 0;
  bool ifTranspose = false;
  uint8_t sid = 0;
};

struct LoadData2DMxParams {
  constexpr LoadData2DMxParams() {}
  constexpr LoadData2DMxParams(uint16_t xStartPosition, uint16_t yStartPosition, uint8_t xStep,
                               uint8_t yStep, uint16_t srcStride, uint16_t dstStride)
      : xStartPosition(xStartPosition),
        yStartPosition(yStartPosition),
        xStep(xStep),
        yStep(yStep),
        srcStride(srcStride),
        dstStride(dstStride) {}

  uint16_t xStartPosition = 0;
  uint16_t yStartPosition = 0;
  uint8_t xStep = 0;
  uint8_t yStep = 0;
  uint16_t srcStride = 0;
  uint16_t dstStride = 0;
};

struct LoadData2dTransposeParams {
  constexpr LoadData2dTransposeParams() {}
  constexpr LoadData2dTransposeParams(uint16_t startIndex, uint8_t repeatTimes, uint16_t srcStride,
                                      uint16_t dstGap, uint16_t dstFracGap, uint8_t addrMode = 0)
      : startIndex(startIndex),
        repeatTimes(repeatTimes),
        srcStride(srcStride),
        dstGap(dstGap),
        dstFracGap(dstFracGap),
        addrMode(addrMode) {}

  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint16_t dstGap = 0;
  uint16_t dstFracGap = 0;
  uint8_t addrMode = 0;
};

struct LoadData2dTransposeParamsV2 {
  constexpr LoadData2dTransposeParamsV2() {}
  constexpr LoadData2dTransposeParamsV2(uint16_t startIndex, uint8_t repeatTimes,
                                        uint16_t srcStride, uint16_t dstGap, uint16_t dstFracGap,
                                        uint16_t srcFracGap, uint8_t addrMode = 0)
      : startIndex(startIndex),
        repeatTimes(repeatTimes),
        srcStride(srcStride),
        dstGap(dstGap),
        dstFracGap(dstFracGap),
        srcFracGap(srcFracGap),
        addrMode(addrMode) {}

  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint16_t dstGap = 0;
  uint16_t dstFracGap = 0;
  uint16_t srcFracGap = 0;
  uint8_t addrMode = 0;
};

inline constexpr int32_t PAD_SIZE = 4;

template <class T>
struct LoadData3DParamsV2 {
  constexpr LoadData3DParamsV2() {}
  constexpr LoadData3DParamsV2(const uint8_t pads[PAD_SIZE], uint16_t l1H, uint16_t l1W,
                               uint16_t channelSize, uint16_t kExtension, uint16_t mExtension,
                               uint16_t kStartPt, uint16_t mStartPt, uint8_t strideW,
                               uint8_t strideH, uint8_t filterW, uint8_t filterH,
                               uint8_t dilationFilterW, uint8_t dilationFilterH, bool enTranspose,
                               bool enSmallK, T padValue, bool filterSizeW = false,
                               bool filterSizeH = false, bool fMatrixCtrl = false)
      : padList{pads[0], pads[1], pads[2], pads[3]},
        l1H(l1H),
        l1W(l1W),
        channelSize(channelSize),
        kExtension(kExtension),
        mExtension(mExtension),
        kStartPt(kStartPt),
        mStartPt(mStartPt),
        strideW(strideW),
        strideH(strideH),
        filterW(filterW),
        filterH(filterH),
        dilationFilterW(dilationFilterW),
        dilationFilterH(dilationFilterH),
        enTranspose(enTranspose),
        enSmallK(enSmallK),
        padValue(padValue),
        filterSizeW(filterSizeW),
        filterSizeH(filterSizeH),
        fMatrixCtrl(fMatrixCtrl) {}

  uint8_t padList[PAD_SIZE] = {};  // left, right, top, bottom
  uint16_t l1H = 0;
  uint16_t l1W = 0;
  uint16_t channelSize = 0;
  uint16_t kExtension = 0;
  uint16_t mExtension = 0;
  uint16_t kStartPt = 0;
  uint16_t mStartPt = 0;
  uint8_t strideW = 1;
  uint8_t strideH = 1;
  uint8_t filterW = 1;
  uint8_t filterH = 1;
  uint8_t dilationFilterW = 1;
  uint8_t dilationFilterH = 1;
  bool enTranspose = false;
  bool enSmallK = false;
  T padValue = {};
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool fMatrixCtrl = false;
};

struct LoadData3DParamsV2Pro {
  constexpr LoadData3DParamsV2Pro() {}
  constexpr LoadData3DParamsV2Pro(uint16_t channelSize, bool enTranspose, bool enSmallK,
                                  bool filterSizeW, bool filterSizeH, bool fMatrixCtrl,
                                  uint64_t extConfig, uint64_t filterConfig)
      : channelSize(channelSize),
        enTranspose(enTranspose),
        enSmallK(enSmallK),
        filterSizeW(filterSizeW),
        filterSizeH(filterSizeH),
        fMatrixCtrl(fMatrixCtrl),
        extConfig(extConfig),
        filterConfig(filterConfig) {}

  uint16_t channelSize = 0;
  bool enTranspose = false;
  bool enSmallK = false;
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool fMatrixCtrl = false;
  uint64_t extConfig = 0;
  uint64_t filterConfig = 0x010101010101;
};

struct IsResetLoad3dConfig {
  bool isSetFMatrix = true;
  bool isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG;

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

struct LoadDataRepeatParam {
  constexpr LoadDataRepeatParam() {}
  constexpr LoadDataRepeatParam(uint16_t repeatStride, uint8_t repeatTime, uint8_t repeatMode,
                                uint16_t dstStride = 0)
      : repeatStride(repeatStride),
        repeatTime(repeatTime),
        repeatMode(repeatMode),
        dstStride(dstStride) {}

  uint16_t repeatStride = 0;
  uint8_t repeatTime = 1;
  uint8_t repeatMode = 0;
  uint16_t dstStride = 0;
};
using LoadDataRepeatParamWithStride = LoadDataRepeatParam;

template <class T>
struct InitConstValueParams {
  constexpr InitConstValueParams() {}
  constexpr InitConstValueParams(uint16_t repeatTimes, uint16_t blockNum, uint16_t dstGap,
                                 T initValue)
      : repeatTimes(repeatTimes), blockNum(blockNum), dstGap(dstGap), initValue(initValue) {}
  constexpr InitConstValueParams(uint16_t repeatTimes, T initValue)
      : repeatTimes(repeatTimes), initValue(initValue) {}

  uint16_t repeatTimes = 0;
  uint16_t blockNum = 0;
  uint16_t dstGap = 0;
  T initValue = {};
};

struct MmadParams {
  constexpr MmadParams() {}
  constexpr MmadParams(uint16_t m, uint16_t n, uint16_t k, bool isBias, int32_t fmOffset,
                       bool enSsparse, bool enWinogradA, bool enWinogradB)
      : m(m),
        n(n),
        k(k),
        isBias(isBias),
        fmOffset(fmOffset),
        enSsparse(enSsparse),
        enWinogradA(enWinogradA),
        enWinogradB(enWinogradB) {}
  constexpr MmadParams(uint16_t m, uint16_t n, uint16_t k, uint8_t unitFlag, bool cmatrixSource,
                       bool cmatrixInitVal)
      : m(m),
        n(n),
        k(k),
        unitFlag(unitFlag),
        cmatrixSource(cmatrixSource),
        cmatrixInitVal(cmatrixInitVal) {}

  uint16_t m = 0;
  uint16_t n = 0;
  uint16_t k = 0;
  bool isBias = false;
  int32_t fmOffset = 0;
  bool enSsparse = false;
  bool enWinogradA = false;
  bool enWinogradB = false;
  uint8_t unitFlag = 0;
  bool kDirectionAlign = false;
  bool cmatrixSource = false;
  bool cmatrixInitVal = true;
  bool disableGemv = false;
};

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };

struct FixpipeConfig {
  CO2Layout format;
  bool isToUB = false;
};
inline constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR};
inline constexpr FixpipeConfig CFG_COLUMN_MAJOR = {CO2Layout::COLUMN_MAJOR};

struct FixpipeParamsV220 {
  constexpr FixpipeParamsV220() {}
  constexpr FixpipeParamsV220(uint16_t nSize, uint16_t mSize, uint16_t srcStride,
                              uint32_t dstStride, bool reluEn)
      : nSize(nSize), mSize(mSize), srcStride(srcStride), dstStride(dstStride), reluEn(reluEn) {}
  constexpr FixpipeParamsV220(uint16_t nSize, uint16_t mSize, uint16_t srcStride,
                              uint32_t dstStride, bool reluEn, QuantMode_t quantPre,
                              uint64_t deqScalar, uint16_t ndNum, uint16_t srcNdStride,
                              uint16_t dstNdStride, uint8_t unitFlag, bool isChannelSplit = false)
      : nSize(nSize),
        mSize(mSize),
        srcStride(srcStride),
        dstStride(dstStride),
        reluEn(reluEn),
        quantPre(quantPre),
        deqScalar(deqScalar),
        ndNum(ndNum),
        srcNdStride(srcNdStride),
        dstNdStride(dstNdStride),
        unitFlag(unitFlag),
        isChannelSplit(isChannelSplit) {}

  uint16_t nSize = 0;
  uint16_t mSize = 0;
  uint16_t srcStride = 0;
  uint32_t dstStride = 0;
  bool reluEn = false;
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  uint16_t ndNum = 1;
  uint16_t srcNdStride = 0;
  uint16_t dstNdStride = 0;
  uint8_t unitFlag = 0;
  bool isChannelSplit = false;
};

struct Nz2NdParams {
  constexpr Nz2NdParams() {}
  constexpr Nz2NdParams(uint16_t ndNum, uint16_t srcNdStride, uint32_t dstNdStride)
      : ndNum(ndNum), srcNdStride(srcNdStride), dstNdStride(dstNdStride) {}

  uint16_t ndNum = 1;
  uint16_t srcNdStride = 0;
  uint32_t dstNdStride = 0;
};

struct Nz2DnParams {
  constexpr Nz2DnParams() {}
  constexpr Nz2DnParams(uint16_t dnNum, uint16_t srcNzMatrixStride, uint32_t dstDnMatrixStride,
                        uint16_t srcNzC0Stride)
      : dnNum(dnNum),
        srcNzMatrixStride(srcNzMatrixStride),
        dstDnMatrixStride(dstDnMatrixStride),
        srcNzC0Stride(srcNzC0Stride) {}

  uint16_t dnNum = 1;
  uint16_t srcNzMatrixStride = 0;
  uint32_t dstDnMatrixStride = 0;
  uint16_t srcNzC0Stride = 0;
};

enum class ReluMode { NO_RELU, NORMAL_RELU, SCALAR_RELU, VECTOR_RELU };
enum class ClipReluMode { NOCLIP_RELU, CLIP_RELU };

template <CO2Layout kFormat = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 {
  constexpr FixpipeParamsArch3510() {}
  constexpr FixpipeParamsArch3510(uint16_t nSize, uint16_t mSize, uint16_t srcStride,
                                  uint32_t dstStride)
      : nSize(nSize), mSize(mSize), srcStride(srcStride), dstStride(dstStride) {}

  uint16_t nSize = 0;
  uint16_t mSize = 0;
  uint16_t srcStride = 0;
  uint32_t dstStride = 0;
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  bool reluEn = false;
  ReluMode preReluMode = ReluMode::NO_RELU;
  ClipReluMode preClipReluMode = ClipReluMode::NOCLIP_RELU;
  uint64_t reluScalar = 0;
  uint64_t vectorRelu = 0;
  uint8_t unitFlag = 0;
  uint8_t dualDstCtl = 0;
  bool subBlockId = false;
  bool isChannelSplit = false;
  std::conditional_t<kFormat == CO2Layout::COLUMN_MAJOR, Nz2DnParams, Nz2NdParams> params = {};
};
template <CO2Layout kFormat = CO2Layout::ROW_MAJOR>
using FixpipeParamsC310 = FixpipeParamsArch3510<kFormat>;

struct DataCopyCO12DstParams {
  constexpr DataCopyCO12DstParams() {}
  constexpr DataCopyCO12DstParams(uint16_t nSize, uint16_t mSize, uint32_t dstStride,
                                  uint16_t srcStride, QuantMode_t quantPre, uint8_t reluPre,
                                  bool channelSplit, bool nz2ndEn)
      : nSize(nSize),
        mSize(mSize),
        dstStride(dstStride),
        srcStride(srcStride),
        quantPre(quantPre),
        reluPre(reluPre),
        channelSplit(channelSplit),
        nz2ndEn(nz2ndEn) {}

  uint16_t nSize = 0;
  uint16_t mSize = 0;
  uint32_t dstStride = 0;
  uint16_t srcStride = 0;
  QuantMode_t quantPre = NoQuant;
  uint8_t reluPre = 0;
  bool channelSplit = false;
  bool nz2ndEn = false;
  uint8_t sid = 0;
  uint8_t unitFlag = 0;
  uint8_t clipReluPre = 0;
  uint8_t eltWiseOp = 0;
};

}  // namespace AscendC
