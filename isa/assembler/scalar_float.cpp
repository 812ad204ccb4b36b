// A64 scalar floating point. ARMv8.0 has half precision only in fcvt.
#include <cmath>

#include "isa/assembler/scalar.h"

namespace kiln::isa::a64 {
namespace {

uint32_t type_code(const Register& r) { return r.kind == 's' ? 0 : r.kind == 'd' ? 1 : 3; }

// The first `count` operands, all of one precision: d, n, m, a.
uint32_t registers(const Operands& o, size_t count) {
  constexpr unsigned kShifts[] = {0, 5, 16, 10};
  const Register d = o.any(0, "sd");
  uint32_t word = type_code(d) << 22;
  for (size_t i = 0; i < count; ++i) word |= o.number(i, d.kind) << kShifts[i];
  return word;
}

template <size_t kCount>
uint32_t arithmetic(Operands& o, uint32_t base) {
  o.expect(kCount);
  return base | registers(o, kCount);
}

uint32_t float_select(Operands& o, uint32_t base) {
  o.expect(4);
  return base | registers(o, 3) | o.condition(3) << 12;
}

uint32_t compared(const Operands& o) {
  const Register n = o.any(0, "sd");
  return type_code(n) << 22 | n.number << 5;
}

uint32_t compare(Operands& o, uint32_t base) {
  o.expect(2);
  if (o.find_register(1)) return base | compared(o) | o.number(1, o.any(0, "sd").kind) << 16;
  if (evaluate(o.text(1), o.scope()).as_real() != 0) o.fail(1, "the only constant allowed is 0.0");
  return base | compared(o) | 8;
}

uint32_t float_compare_if(Operands& o, uint32_t base) {
  o.expect(4);
  return base | compared(o) | o.number(1, o.any(0, "sd").kind) << 16 | o.condition(3) << 12 |
         o.field(2, 0, 15, "the flags");
}

uint32_t change_precision(Operands& o, uint32_t base) {
  o.expect(2);
  const Register d = o.any(0, "hsd"), n = o.any(1, "hsd");
  if (d.kind == n.kind) o.fail(1, "the two registers must differ in size");
  return base | type_code(n) << 22 | type_code(d) << 15 | n.number << 5 | d.number;
}

// Between a general and a floating-point register, with a number of fraction bits if allowed.
uint32_t conversion(const Operands& o, uint32_t base, size_t general_at, bool fixed_point) {
  o.expect(2, fixed_point ? 3 : 2);
  const Register general = o.general(general_at), real = o.any(1 - general_at, "sd");
  const uint32_t word = base | sf(general) | type_code(real) << 22 |
                        general.number << (general_at * 5) | real.number << (5 - general_at * 5);
  if (o.size() == 2) return word | 1U << 21;
  return word | (64 - o.field(2, 1, width_of(general), "the number of fraction bits")) << 10;
}

uint32_t to_integer(Operands& o, uint32_t base) {
  return conversion(o, base, 0, (base >> 19 & 3) == 3);
}

uint32_t from_integer(Operands& o, uint32_t base) { return conversion(o, base, 1, true); }

uint32_t move_constant(const Operands& o) {
  const double value = evaluate(o.text(1), o.scope()).as_real();
  for (uint32_t code = 0; code < 256; ++code) {
    const int exponent = static_cast<int>((code >> 4 & 7) ^ 4) - 3;
    const double size = std::ldexp(16 + (code & 15), exponent - 4);
    if (value == (code < 128 ? size : -size)) return 0x1e201000 | code << 13 | registers(o, 1);
  }
  o.fail(1,
         "fmov takes only (16..31)/16 times 2 to the -3..4, of either sign; use "
         "`fmov s0, wzr` for 0, and `ldr s0, =VALUE` for the rest");
}

uint32_t float_move(Operands& o, uint32_t base) {
  o.expect(2);
  if (!o.find_register(1)) return move_constant(o);
  const Register d = o.any(0, "xwsd"), n = o.any(1, "xwsd");
  if (!d.is_general() && !n.is_general()) return arithmetic<2>(o, base);
  const size_t general_at = d.is_general() ? 0 : 1;
  (void)o.number(1 - general_at, o.general(general_at).kind == 'x' ? 'd' : 's');
  return conversion(o, d.is_general() ? 0x1e060000 : 0x1e070000, general_at, false);
}

// clang-format off
constexpr Form kFloatForms[] = {
    {"fmov", float_move, 0x1e204000},            {"fabs", arithmetic<2>, 0x1e20c000},
    {"fneg", arithmetic<2>, 0x1e214000},   {"fsqrt", arithmetic<2>, 0x1e21c000},
    {"frintn", arithmetic<2>, 0x1e244000}, {"frintp", arithmetic<2>, 0x1e24c000},
    {"frintm", arithmetic<2>, 0x1e254000}, {"frintz", arithmetic<2>, 0x1e25c000},
    {"frinta", arithmetic<2>, 0x1e264000}, {"frintx", arithmetic<2>, 0x1e274000},
    {"frinti", arithmetic<2>, 0x1e27c000}, {"fcvt", change_precision, 0x1e224000},
    {"fmul", arithmetic<3>, 0x1e200800},   {"fdiv", arithmetic<3>, 0x1e201800},
    {"fadd", arithmetic<3>, 0x1e202800},   {"fsub", arithmetic<3>, 0x1e203800},
    {"fmax", arithmetic<3>, 0x1e204800},   {"fmin", arithmetic<3>, 0x1e205800},
    {"fmaxnm", arithmetic<3>, 0x1e206800}, {"fminnm", arithmetic<3>, 0x1e207800},
    {"fnmul", arithmetic<3>, 0x1e208800},  {"fcsel", float_select, 0x1e200c00},
    {"fmadd", arithmetic<4>, 0x1f000000},  {"fmsub", arithmetic<4>, 0x1f008000},
    {"fnmadd", arithmetic<4>, 0x1f200000}, {"fnmsub", arithmetic<4>, 0x1f208000},
    {"fcmp", compare, 0x1e202000},         {"fcmpe", compare, 0x1e202010},
    {"fccmp", float_compare_if, 0x1e200400},     {"fccmpe", float_compare_if, 0x1e200410},
    {"fcvtns", to_integer, 0x1e000000},    {"fcvtnu", to_integer, 0x1e010000},
    {"fcvtas", to_integer, 0x1e040000},    {"fcvtau", to_integer, 0x1e050000},
    {"fcvtps", to_integer, 0x1e080000},    {"fcvtpu", to_integer, 0x1e090000},
    {"fcvtms", to_integer, 0x1e100000},    {"fcvtmu", to_integer, 0x1e110000},
    {"fcvtzs", to_integer, 0x1e180000},    {"fcvtzu", to_integer, 0x1e190000},
    {"scvtf", from_integer, 0x1e020000},   {"ucvtf", from_integer, 0x1e030000},
};
// clang-format on

}  // namespace

std::span<const Form> float_forms() { return kFloatForms; }

}  // namespace kiln::isa::a64
