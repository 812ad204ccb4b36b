#include "emu/units/simt/math.h"

#include "emu/compute/arithmetic.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu::simt {
namespace {

std::byte* as_array(uint64_t& bits) { return reinterpret_cast<std::byte*>(&bits); }

}  // namespace

uint64_t math_result(Math operation, Type type, uint64_t a, uint64_t b, uint64_t c) {
  using vector::Binary;
  using vector::Unary;
  uint64_t result = 0;
  if (operation == Math::exp || operation == Math::ln) {
    vector::unary(operation == Math::exp ? Unary::exp : Unary::ln, type, as_array(result),
                  as_array(a), 1);
  } else if (operation == Math::multiply_add) {
    vector::multiply_add(type, as_array(result), as_array(a), as_array(b), as_array(c), 1);
  } else {
    const Binary binary = operation == Math::pow   ? Binary::pow
                          : operation == Math::max ? Binary::max
                                                   : Binary::min;
    vector::binary(binary, type, as_array(result), as_array(a), as_array(b), 1);
  }
  return result;
}

uint64_t cast_result(Type to, Type from, uint64_t bits, Rounding rounding, bool saturate) {
  uint64_t value = bits & low_mask(bits_of(from));
  if (to == from) vector::round_to_integral(from, as_array(value), as_array(value), 1, rounding);
  return convert_number(to, from, value, rounding, saturate ? Overflow::saturate : Overflow::ieee);
}

}  // namespace kiln::emu::simt
