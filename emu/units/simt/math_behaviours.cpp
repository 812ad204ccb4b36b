// `simt.math` and `simt.cast` on the scalar unit.
#include "emu/issue/issue.h"
#include "emu/units/simt/math.h"
#include "isa/table/simt.names.h"

namespace kiln::emu::behaviour {

void simt_math(Issue& issue) {
  const Type type = issue.type();
  issue.set_result(arg::result,
                   simt::math_result(static_cast<simt::Math>(issue.operand(arg::operation)), type,
                                     issue.number(arg::a, type), issue.number(arg::b, type),
                                     issue.number(arg::c, type)));
}

void simt_cast(Issue& issue) {
  const auto [bits, rounding, saturate] = issue.operands(arg::bits, arg::rounding, arg::saturate);
  issue.set_result(arg::result, simt::cast_result(issue.type(0), issue.type(1), bits,
                                                  static_cast<Rounding>(rounding), saturate != 0));
}

}  // namespace kiln::emu::behaviour
