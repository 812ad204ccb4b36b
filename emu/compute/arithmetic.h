// Arithmetic on packed arrays, shared by the native, tile and register levels. Every host and
// SIMD width gives the same bits. A destination may be one of the sources, but may not overlap
// one in part. No pointer needs alignment. Any values are safe.
//
// Floats round to nearest even, and a computed NaN has every bit but the sign set. Types narrower
// than f32 are widened, computed and rounded once. Casts are in isa/numbers/convert.h.
#pragma once

#include "isa/numbers/numbers.h"

namespace kiln::emu::vector {

struct Mode {
  Overflow overflow = Overflow::ieee;  // of float results narrower than f32
  bool saturate_integers = false;      // else they wrap
  bool flush_subnormals = false;       // operands and results of exp, the logarithms, the roots,
                                       // reciprocal and div
};

// clang-format off
enum class Unary : uint8_t {
  abs, neg, relu,
  bit_not,                                      // any type
  exp, ln, log2, log10, sqrt, rsqrt, reciprocal,  // floats only
};

enum class Binary : uint8_t {
  add, sub, mul,
  div,                 // integers truncate; x / 0 has every bit set
  max, min,            // NaN wins, and +0 is above -0
  add_relu, sub_relu,
  abs_diff,            // |a - b|
  leaky_relu,          // a > 0 ? a : a * b
  fmod,                // remainder with the sign of a; for integers x % 0 is x
  mod,                 // remainder with the sign of b
  pow,                 // floats only
  bit_and, bit_or, bit_xor,  // any type
  shift_left,          // integers only; b is read as unsigned, and may exceed the width
  shift_right,         // arithmetic for signed types
  shift_right_round,   // adds the last bit shifted out
};
// clang-format on

enum class Comparison : uint8_t { eq, ne, lt, gt, ge, le };  // only `ne` holds for NaN
enum class Reduction : uint8_t { sum, max, min, product };

// An array, or one value that stands for every element.
struct Input {
  Input(const std::byte* elements) : array(elements) {}
  static Input scalar(uint64_t bits) {
    Input input(nullptr);
    input.bits = bits;
    return input;
  }

  const std::byte* array;
  uint64_t bits = 0;
};

// Whether the operation is defined on the type. Calling one that is not throws std::logic_error.
bool supports(Unary operation, Type type);
bool supports(Binary operation, Type type);

void unary(Unary operation, Type type, std::byte* out, const std::byte* in, uint64_t count,
           Mode mode = {});
void binary(Binary operation, Type type, std::byte* out, Input a, Input b, uint64_t count,
            Mode mode = {});

// a * b + c, rounded once.
void multiply_add(Type type, std::byte* out, Input a, Input b, Input c, uint64_t count,
                  Mode mode = {});

void fill(Type type, std::byte* out, uint64_t bits, uint64_t count);

// Bit i of a mask is bit i % 8 of byte i / 8. `compare` clears the rest of its last byte.
void compare(Comparison comparison, Type type, std::byte* mask, Input a, Input b, uint64_t count);
// a where the bit is set, else b.
void select(Type type, std::byte* out, const std::byte* mask, Input a, Input b, uint64_t count);

// Rounds floats to whole numbers of the same type.
void round_to_integral(Type type, std::byte* out, const std::byte* in, uint64_t count,
                       Rounding rounding);

// What a reduction of nothing gives, and what a masked-off lane counts as.
uint64_t identity_of(Reduction reduction, Type type);

// A binary tree: neighbours first, each level rounded to `type`, an odd last element moving up.
uint64_t reduce(Reduction reduction, Type type, const std::byte* in, uint64_t count,
                Mode mode = {});
// out[g] = reduce(the `group_size` elements from g * group_size). Faster than one call each.
void reduce_groups(Reduction reduction, Type type, std::byte* out, const std::byte* in,
                   uint64_t groups, uint64_t group_size, Mode mode = {});

// The first index that holds the maximum or minimum (the first NaN, if any). `count` is above 0.
uint64_t index_of_extreme(Reduction reduction, Type type, const std::byte* in, uint64_t count);

}  // namespace kiln::emu::vector
