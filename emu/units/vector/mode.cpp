#include "emu/units/vector/mode.h"

#include "emu/issue/issue.h"
#include "isa/support/arithmetic.h"
#include "isa/table/special_registers.h"

namespace kiln::emu::vector {

Mode mode_for(Issue& issue, Type result) {
  const uint64_t ctrl = issue.special(isa::SpecialRegister::ctrl);
  const bool governed =
      result == Type::bf16 ? issue.chip().saturates_bf16 : is_float(result) && result != Type::f32;
  const bool saturates = governed && bit_field(ctrl, kCtrlKeepInfinities, 1) == 0;
  return {.overflow = saturates ? Overflow::saturate : Overflow::ieee,
          .saturate_integers = bit_field(ctrl, kCtrlSaturateIntegers, 1) != 0,
          .flush_subnormals = issue.chip().flushes_subnormals};
}

}  // namespace kiln::emu::vector
