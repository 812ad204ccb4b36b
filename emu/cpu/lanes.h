// Instructions on V registers.
#pragma once

#include "emu/cpu/integer.h"

namespace kiln::emu::cpu {

using Vector = RegisterFile::Vector;

inline uint64_t lane_of(const Vector& vector, unsigned element, unsigned lane) {
  const unsigned first = lane * element;
  return narrowed(vector[first / 8] >> first % 8 * 8, element * 8);
}

inline void set_lane(Vector& vector, unsigned element, unsigned lane, uint64_t value) {
  const unsigned first = lane * element, shift = first % 8 * 8;
  uint64_t& half = vector[first / 8];
  half ^= narrowed((half >> shift) ^ value, element * 8) << shift;
}

// The low `bits` of a register from value_of(lane), with zeros above them.
template <class ValueOf>
Vector make_vector(unsigned bits, unsigned element, ValueOf value_of) {
  Vector vector = {};
  for (unsigned lane = 0; lane * element * 8 < bits; ++lane) {
    set_lane(vector, element, lane, value_of(lane));
  }
  return vector;
}

// From `movi` to `ext`.
void run_lanes(const Instruction& i, RegisterFile& r);

// From `fadd` to `float_to_general`, rounding to nearest, and leaving FPSR as it is. False, with
// nothing changed, where a NaN comes out: the host's rules for those are not A64's.
bool run_floats(const Instruction& i, RegisterFile& r);

}  // namespace kiln::emu::cpu
