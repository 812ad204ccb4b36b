// The image load of 220x, and the AIPP registers that configure it.
#pragma once

#include "cce/dma.h"

namespace kiln {

// What each register holds. Channels and matrix entries take 16 bits each.
enum AippRegister {
  kAippPixels,        // the address in 47:0
  kAippChroma,        // the address in 47:0; bit 63 converts colours
  kAippMatrixFirst,   // entries 0 to 3, by rows
  kAippMatrixSecond,  // entries 4 to 7
  kAippMatrixLast,    // entry 8, then a byte for each output bias and for each input bias
  kAippMean,
  kAippMinimum,
  kAippScale,
  kAippBorder,
  kAippModes,
  kAippRegisters
};
inline uint64_t aipp_registers[kAippRegisters];

// One row of the colour matrix and its two biases, as the instruction takes them.
KILN_INLINE uint64_t aipp_colour(unsigned row) {
  uint64_t colour = 0;
  for (unsigned column = 0; column < 3; ++column) {
    const unsigned entry = 3 * row + column;
    colour |= field(aipp_registers[kAippMatrixFirst + entry / 4], entry % 4 * 16, 16)
              << 16 * column;
  }
  const uint64_t biases = aipp_registers[kAippMatrixLast];
  return colour | field(biases, 40 + 8 * row, 8) << 48 | field(biases, 16 + 8 * row, 8) << 56;
}

// The instruction's `format` operand.
KILN_INLINE uint64_t aipp_format(uint64_t code) {
  if (code == 4) return 2;
  if (code == 9) return 3;
  if (code > 1) {
    refuse("Kiln lacks this input format of load_image_to_cbuf",
           "use YUV420SP_U8, XRGB8888_U8, RGB888_U8 or YUV400_U8");
  }
  return code;
}

}  // namespace kiln

#define KILN_DEFINE(n) \
  KILN_INLINE void set_aipp_spr_##n(uint64_t value) { kiln::aipp_registers[n] = value; }
KILN_DEFINE(0)
KILN_DEFINE(1)
KILN_DEFINE(2)
KILN_DEFINE(3)
KILN_DEFINE(4)
KILN_DEFINE(5)
KILN_DEFINE(6)
KILN_DEFINE(7)
KILN_DEFINE(8)
KILN_DEFINE(9)
#undef KILN_DEFINE

// The three sizes are given less 1.
template <class T>
KILN_INLINE void load_image_to_cbuf(__cbuf__ T* dst, uint16_t width, uint16_t height, uint16_t x,
                                    uint16_t y, uint16_t src_width, uint8_t top, uint8_t bottom,
                                    uint16_t left, uint16_t right, uint8_t sid) {
  using namespace kiln;
  const uint64_t* aipp = aipp_registers;
  const uint64_t modes = aipp[kAippModes];
  const uint64_t format = aipp_format(field(modes, 19, 5));
  const bool swap = field(modes, format == 0 ? 17 : 16, 1);
  const bool x_first = field(modes, 18, 1);
  const bool single_line = field(modes, 24, 1);
  const uint64_t border = field(modes, 27, 2);
  const bool four_channels = field(modes, 40, 1);
  __kiln_load_image_to_cbuf<type_of<T>>(
      dst, field(aipp[kAippPixels], 0, 48), field(aipp[kAippChroma], 0, 48), format, width + 1,
      single_line ? 1 : height + 1, src_width + 1, x, y, top, bottom, left, right, border,
      aipp[kAippBorder], swap, x_first, aipp[kAippMean], aipp[kAippMinimum], aipp[kAippScale],
      four_channels, field(modes, 0, 16), aipp[kAippChroma] >> 63, aipp_colour(0), aipp_colour(1),
      aipp_colour(2));
}
