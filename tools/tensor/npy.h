// The header of NumPy's .npy format, versions 1 to 3.
#pragma once

#include "tools/tensor/shape.h"

namespace kiln::tensor {

inline constexpr uint64_t kMaxNpyHeaderBytes = 65536;

struct NpyHeader {
  char kind = 'u';  // NumPy's letter: f, i, u, b or V
  unsigned item_bytes = 1;
  bool big_endian = false;
  bool fortran_order = false;
  Shape shape;
  uint64_t data_offset = 0;

  // Type::none for float64 and for opaque items.
  [[nodiscard]] Type type() const;
  // Whether items can be the bits of a format that NumPy lacks, such as bf16.
  [[nodiscard]] bool carries_bits_of(Type wanted) const;
  // Like "float64".
  [[nodiscard]] std::string type_name() const;
};

// `start` is the file's first bytes, as many as it has up to kMaxNpyHeaderBytes.
// Throws InputError.
NpyHeader parse_npy_header(std::string_view start);

// Formats that NumPy lacks become unsigned integers that hold their bits.
std::string make_npy_header(const Spec& spec);

}  // namespace kiln::tensor
