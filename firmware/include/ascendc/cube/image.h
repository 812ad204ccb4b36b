// Image pre-processing: an instruction into L1 on 220x, and a software routine into UB on 351x.
#pragma once

#include "ascendc/cube/params.h"

namespace AscendC {

enum class AippInputFormat : uint8_t {
  YUV420SP_U8 = 0,
  XRGB8888_U8 = 1,
  RGB888_U8 = 4,
  YUV400_U8 = 9,
};

template <class T>
struct AippPaddingParams {
  uint32_t paddingMode = 0;  // constant, edge, block or mirror
  T paddingValueCh0 = 0, paddingValueCh1 = 0, paddingValueCh2 = 0, paddingValueCh3 = 0;
};

struct AippSwapParams {
  bool isSwapRB = false, isSwapUV = false, isSwapAX = false;
};

struct AippSingleLineParams {
  bool isSingleLineCopy = false;
};

struct AippDataTypeConvParams {
  uint8_t dtcMeanCh0 = 0, dtcMeanCh1 = 0, dtcMeanCh2 = 0;
  half dtcMinCh0 = 0, dtcMinCh1 = 0, dtcMinCh2 = 0;
  half dtcVarCh0 = 1, dtcVarCh1 = 1, dtcVarCh2 = 1;
  uint32_t dtcRoundMode = 0;
};

template <class T>
struct AippChannelPaddingParams {
  uint32_t cPaddingMode = 0;  // to a block, or to four channels
  T cPaddingValue = 0;
};

struct AippColorSpaceConvParams {
  bool isEnableCsc = false;
  int16_t cscMatrixR0C0 = 0, cscMatrixR0C1 = 0, cscMatrixR0C2 = 0;
  int16_t cscMatrixR1C0 = 0, cscMatrixR1C1 = 0, cscMatrixR1C2 = 0;
  int16_t cscMatrixR2C0 = 0, cscMatrixR2C1 = 0, cscMatrixR2C2 = 0;
  uint8_t cscBiasIn0 = 0, cscBiasIn1 = 0, cscBiasIn2 = 0;
  uint8_t cscBiasOut0 = 0, cscBiasOut1 = 0, cscBiasOut2 = 0;
};

template <class T>
struct AippParams {
  AippPaddingParams<T> paddingParams;
  AippSwapParams swapParams;
  AippSingleLineParams singleLineParams;
  AippDataTypeConvParams dtcParams;
  AippChannelPaddingParams<T> cPaddingParams;
  AippColorSpaceConvParams cscParams;
};

struct LoadImageToLocalParams {
  constexpr LoadImageToLocalParams() {}
  constexpr LoadImageToLocalParams(uint16_t horizSize, uint16_t vertSize, uint16_t horizStartPos,
                                   uint16_t vertStartPos, uint16_t srcHorizSize, uint8_t topPadSize,
                                   uint8_t botPadSize, uint16_t leftPadSize, uint16_t rightPadSize)
      : horizSize(horizSize),
        vertSize(vertSize),
        horizStartPos(horizStartPos),
        vertStartPos(vertStartPos),
        srcHorizSize(srcHorizSize),
        topPadSize(topPadSize),
        botPadSize(botPadSize),
        leftPadSize(leftPadSize),
        rightPadSize(rightPadSize) {}

  uint16_t horizSize = 0;
  uint16_t vertSize = 0;
  uint16_t horizStartPos = 0;
  uint16_t vertStartPos = 0;
  uint16_t srcHorizSize = 0;
  uint8_t topPadSize = 0;
  uint8_t botPadSize = 0;
  uint16_t leftPadSize = 0;
  uint16_t rightPadSize = 0;
  uint8_t sid = 0;
};

}  // namespace AscendC

namespace kiln {

// As the operands of load_image_to_cbuf.
struct ImageSettings {
  enum Format { yuv420sp, xrgb8888, rgb888, yuv400 };
  enum Border { constant, edge, block, mirror };

  const uint8_t* pixels;
  const uint8_t* chroma;
  Format format;
  Border border;
  bool swap, x_first, single_line, four_channels, convert_colours;
  uint64_t border_value, mean, minimum, scale, channel_value, colour[3];
};
inline ImageSettings image_settings;

template <class T>
KILN_INLINE uint64_t per_channel(T first, T second, T third) {
  return bits_in(first) | bits_in(second) << 16 | bits_in(third) << 32;
}

template <class T>
KILN_INLINE T channel_of(uint64_t values, int channel) {
  values >>= 16 * channel;
  T value;
  __builtin_memcpy(&value, &values, sizeof value);
  return value;
}

// The position in the crop that position `at`, counted from its start, shows; -1 for none.
KILN_INLINE int shown_position(int at, int size, int before, int after) {
  if (at >= 0 && at < size) return at;
  if (image_settings.border == ImageSettings::edge) return at < 0 ? 0 : size - 1;
  if (image_settings.border == ImageSettings::block) return at < 0 ? at + before : at - after;
  if (image_settings.border == ImageSettings::mirror) return at < 0 ? -1 - at : 2 * size - 1 - at;
  return -1;
}

KILN_INLINE int source_channel(int x, int y, int width, int channel) {
  const ImageSettings& image = image_settings;
  if (image.format == ImageSettings::yuv420sp || image.format == ImageSettings::yuv400) {
    if (channel == 0) return image.pixels[y * width + x];
    if (image.format == ImageSettings::yuv400) return 0;
    return image.chroma[y / 2 * width + x / 2 * 2 + ((channel - 1) ^ image.swap)];
  }
  const int first = image.format == ImageSettings::rgb888 ? (y * width + x) * 3
                                                          : (y * width + x) * 4 + image.x_first;
  return image.pixels[first + (image.swap ? 2 - channel : channel)];
}

template <class T>
KILN_INLINE T image_element(int x, int y, int width, int channel) {
  const ImageSettings& image = image_settings;
  int value = source_channel(x, y, width, channel);
  if (image.convert_colours) {
    const bool yuv =
        image.format == ImageSettings::yuv420sp || image.format == ImageSettings::yuv400;
    value = 128;
    for (int i = 0; i < 3; ++i) {
      const int bias = yuv ? field(image.colour[i], 48, 8) : 0;
      value +=
          channel_of<int16_t>(image.colour[channel], i) * (source_channel(x, y, width, i) - bias);
    }
    value = value / 256 + (yuv ? 0 : int(image.colour[channel] >> 56));
    value = value < 0 ? 0 : (value > 255 ? 255 : value);
  }
  if constexpr (std::is_same_v<T, uint8_t>) return value;
  value -= channel_of<uint8_t>(image.mean, channel);
  if constexpr (std::is_same_v<T, int8_t>) return value < -128 ? -128 : (value > 127 ? 127 : value);
  return T((value - double(channel_of<half>(image.minimum, channel))) *
           double(channel_of<half>(image.scale, channel)));
}

template <class T>
KILN_INLINE void load_image_in_software(__ubuf__ T* dst,
                                        const AscendC::LoadImageToLocalParams& crop, int height) {
  const ImageSettings& image = image_settings;
  const int channels = image.format == ImageSettings::yuv400 && !image.convert_colours ? 1 : 3;
  for (int row = -crop.topPadSize; row < height + crop.botPadSize; ++row) {
    const int y = shown_position(row, height, crop.topPadSize, crop.botPadSize);
    for (int col = -crop.leftPadSize; col < crop.horizSize + crop.rightPadSize; ++col) {
      const int x = shown_position(col, crop.horizSize, crop.leftPadSize, crop.rightPadSize);
      for (int i = 0; i < (image.four_channels ? 4 : int(32 / sizeof(T))); ++i) {
        if (i >= channels) {
          *dst++ = channel_of<T>(image.channel_value, 0);
        } else if (x < 0 || y < 0) {
          *dst++ = channel_of<T>(image.border_value, i);
        } else {
          *dst++ =
              image_element<T>(crop.horizStartPos + x, crop.vertStartPos + y, crop.srcHorizSize, i);
        }
      }
    }
  }
}

}  // namespace kiln

namespace AscendC {

template <class T, class U>
KILN_INLINE void SetAippFunctions(const GlobalTensor<T>& pixels, const GlobalTensor<T>& chroma,
                                  AippInputFormat format, const AippParams<U>& params) {
  using Image = kiln::ImageSettings;
  using kiln::per_channel;
  const auto& border = params.paddingParams;
  const auto& types = params.dtcParams;
  const auto& csc = params.cscParams;
  const auto biases = [](uint64_t in, uint64_t out) { return in << 48 | out << 56; };
  Image& image = kiln::image_settings;
  image.pixels = reinterpret_cast<const uint8_t*>(pixels.GetPhyAddr());
  image.chroma = reinterpret_cast<const uint8_t*>(chroma.GetPhyAddr());
  image.format = static_cast<Image::Format>(format);
  if (format == AippInputFormat::RGB888_U8) image.format = Image::rgb888;
  if (format == AippInputFormat::YUV400_U8) image.format = Image::yuv400;
  image.border = static_cast<Image::Border>(border.paddingMode);
  image.swap =
      image.format == Image::yuv420sp ? params.swapParams.isSwapUV : params.swapParams.isSwapRB;
  image.x_first = params.swapParams.isSwapAX;
  image.single_line = params.singleLineParams.isSingleLineCopy;
  image.four_channels = params.cPaddingParams.cPaddingMode == 1;
  image.convert_colours = csc.isEnableCsc;
  image.border_value =
      per_channel(border.paddingValueCh0, border.paddingValueCh1, border.paddingValueCh2);
  image.mean = per_channel(types.dtcMeanCh0, types.dtcMeanCh1, types.dtcMeanCh2);
  image.minimum = per_channel(types.dtcMinCh0, types.dtcMinCh1, types.dtcMinCh2);
  image.scale = per_channel(types.dtcVarCh0, types.dtcVarCh1, types.dtcVarCh2);
  image.channel_value = kiln::bits_in(params.cPaddingParams.cPaddingValue);
  image.colour[0] = per_channel(csc.cscMatrixR0C0, csc.cscMatrixR0C1, csc.cscMatrixR0C2) |
                    biases(csc.cscBiasIn0, csc.cscBiasOut0);
  image.colour[1] = per_channel(csc.cscMatrixR1C0, csc.cscMatrixR1C1, csc.cscMatrixR1C2) |
                    biases(csc.cscBiasIn1, csc.cscBiasOut1);
  image.colour[2] = per_channel(csc.cscMatrixR2C0, csc.cscMatrixR2C1, csc.cscMatrixR2C2) |
                    biases(csc.cscBiasIn2, csc.cscBiasOut2);
}

template <class T, class U>
KILN_INLINE void SetAippFunctions(const GlobalTensor<T>& pixels, AippInputFormat format,
                                  const AippParams<U>& params) {
  SetAippFunctions(pixels, pixels, format, params);
}

template <class T>
KILN_INLINE void LoadImageToLocal(const LocalTensor<T>& dst, const LoadImageToLocalParams& crop) {
  const kiln::ImageSettings& image = kiln::image_settings;
  const int height = image.single_line ? 1 : crop.vertSize;
  if (dst.space() == kiln::Space::l1) {
    if constexpr (kiln::kRunsCube) {
      __kiln_load_image_to_cbuf<kiln::type_of<T>>(
          dst.address(), image.pixels, image.chroma, image.format, crop.horizSize, height,
          crop.srcHorizSize, crop.horizStartPos, crop.vertStartPos, crop.topPadSize,
          crop.botPadSize, crop.leftPadSize, crop.rightPadSize, image.border, image.border_value,
          image.swap, image.x_first, image.mean, image.minimum, image.scale, image.four_channels,
          image.channel_value, image.convert_colours, image.colour[0], image.colour[1],
          image.colour[2]);
    }
  } else if (KILN_ARCH == 2201 || dst.space() != kiln::Space::ub) {
    kiln::refuse("LoadImageToLocal cannot write to this position",
                 "load into A1 or B1 on 220x, and into UB on 351x");
  } else if constexpr (kiln::kRunsVector) {
    __kiln_pipe_barrier(PIPE_ALL);
    kiln::load_image_in_software(reinterpret_cast<__ubuf__ T*>(dst.address()), crop, height);
    __kiln_pipe_barrier(PIPE_ALL);
  }
}

}  // namespace AscendC
