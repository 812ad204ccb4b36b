#pragma once

#include <span>

#include "tools/tensor/tensor_file.h"

namespace kiln::tensor {

// An element passes if |got - golden| <= atol + rtol * |golden|.
struct Tolerance {
  double rtol = 0;
  double atol = 0;
};

// With neither given, the type's default; with one, the other is 0. Throws InputError.
Tolerance choose_tolerance(Type type, std::optional<double> rtol, std::optional<double> atol);

// Stored exactly as the buffer is, so that 64-bit integers keep every bit.
struct Golden {
  std::vector<std::byte> content;
  std::vector<bool> compared = {};  // by row-major index; empty for all
};

// Rounds `numbers` to the type and lays them out. One number stands for every element.
void encode(const Spec& spec, std::span<const double> numbers, std::span<std::byte> destination);
std::vector<double> decode(const Spec& spec, std::span<const std::byte> content);

// The golden of a float buffer may be in a wider float type. Both throw InputError.
void require_golden(const TensorFile& file, const Spec& spec);
Golden read_golden(const TensorFile& file, const Spec& spec);

struct Comparison {
  struct Element {
    uint64_t index = 0;  // row-major
    double got = 0;
    double golden = 0;
    double error = 0;
  };

  Tolerance tolerance;
  uint64_t compared = 0;
  uint64_t wrong = 0;
  double max_error = 0;
  double max_relative_error = 0;
  double mean_error = 0;  // over the elements whose error is finite
  Element first;
  std::vector<Element> worst;  // the very worst first
};

Comparison compare(const Spec& spec, std::span<const std::byte> got, const Golden& golden,
                   Tolerance tolerance);

}  // namespace kiln::tensor
