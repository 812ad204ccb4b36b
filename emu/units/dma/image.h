#pragma once

#include "emu/units/dma/place.h"

namespace kiln::emu {

// A crop of an 8-bit image, with a border, as pixels of one block or of four channels.
struct ImageLoad {
  enum class Pixels : uint8_t { yuv420sp, xrgb8888, rgb888, yuv400 };
  // What lies beside the crop: a constant, its edge, a copy of the strip inside, or its reflection.
  enum class Border : uint8_t { constant, edge, block, mirror };

  struct Channel {
    uint16_t border_value = 0;
    // i8 results are value - mean; f16 results are (value - mean - minimum) * scale.
    uint8_t mean = 0;
    uint16_t minimum = 0;  // f16 bits
    uint16_t scale = 0;
    // RGB to YUV adds bias_out after the matrix; YUV to RGB takes bias_in off before it.
    std::array<int16_t, 3> weights = {};  // in 256ths
    uint8_t bias_in = 0;
    uint8_t bias_out = 0;
  };

  Place dst;
  Place src;
  Place chroma;  // the interleaved U and V plane of yuv420sp
  Type type = Type::u8;
  Pixels pixels = Pixels::rgb888;
  uint64_t width = 0;
  uint64_t height = 0;
  uint64_t src_width = 0;
  uint64_t x = 0;
  uint64_t y = 0;
  uint64_t top = 0;
  uint64_t bottom = 0;
  uint64_t left = 0;
  uint64_t right = 0;
  Border border = Border::constant;
  bool swap = false;     // R with B, or U with V
  bool x_first = false;  // the unused byte of xrgb8888 leads
  bool convert_colours = false;
  bool four_channels = false;
  uint16_t channel_value = 0;  // of the channels that the image lacks
  std::array<Channel, 3> channels = {};
};
Payload load_image(const ImageLoad& request);

}  // namespace kiln::emu
