// Copies and fills between any two spaces. These functions throw Fault for a misaligned on-chip
// address; whether the chip has the path is for the caller to ask (transfer_pipe).
#pragma once

#include "emu/units/dma/place.h"

namespace kiln::emu {

// Bursts of `bytes`, repeated by the loops. Writes exactly those bytes.
struct Copy {
  Place dst;
  Place src;
  uint64_t bytes = 0;
  Loops loops = {};
  Format format = {};  // of both sides; without a type, the data is just bytes
  Atomic atomic = {};
  bool packed_source = false;  // the bursts of the innermost loop need not start on blocks
};
Payload copy(const Copy& request);

// Makes one command of two that have actions. It keeps the work of the first.
void append(Payload& first, Payload second);

// What a padded copy puts around the data.
enum class Filler : uint8_t {
  value,
  first_element,  // of the burst
  unspecified,    // the bytes count as written, but keep their values
};

// A copy into UB or L1 that writes whole blocks: each burst is `left` bytes of filler, the data,
// then `right` bytes of filler and more up to the end of the block.
struct PaddedCopy {
  Copy copy;  // format.type is the filler's
  uint64_t left = 0;
  uint64_t right = 0;
  Filler filler = Filler::value;
  uint64_t value = 0;
  // The innermost loop's bursts lie end to end, whatever its dst_step, and are padded once.
  bool compact = false;
  bool undefined = false;  // `value` is written, but nothing promises it
};
Payload padded_copy(const PaddedCopy& request);

// Repeats one element of format.type. The loops' src_step is unused.
struct Fill {
  Place dst;
  uint64_t bytes = 0;
  Loops loops = {};
  Format format = {};
  uint64_t value = 0;
};
Payload fill(const Fill& request);

// Bursts of `elements` that change type on the way, as from L1 to the bias table.
struct ConvertingCopy {
  Place dst;
  Place src;
  Type dst_type = Type::f32;
  Type src_type = Type::f16;
  uint64_t elements = 0;
  Loops loops = {};
};
Payload converting_copy(const ConvertingCopy& request);

// N-dimensional DMA, element by element.
struct StridedCopy {
  struct Dimension {
    uint64_t size = 1;
    uint64_t dst_stride = 0;  // in elements
    uint64_t src_stride = 0;
    uint64_t left = 0;  // elements of padding
    uint64_t right = 0;
  };
  Place dst;
  Place src;
  Type type = Type::u8;
  std::array<Dimension, 5> dimensions = {};  // innermost first
  bool pad_with_nearest = false;
  uint64_t value = 0;
};
Payload strided_copy(const StridedCopy& request);

}  // namespace kiln::emu
