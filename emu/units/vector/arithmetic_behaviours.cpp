// Lane-by-lane arithmetic and logic.
#include "emu/compute/estimates.h"
#include "emu/issue/issue.h"
#include "emu/units/vector/mode.h"
#include "emu/units/vector/operands.h"
#include "isa/numbers/convert.h"
#include "isa/table/vector.names.h"

namespace kiln::emu::behaviour {
namespace {

using namespace vector;
using Types = std::initializer_list<Type>;
using enum Type;

// The types that every chip has for a row.
constexpr Types kFloats = {f16, f32};
constexpr Types kSigned = {f16, f32, i16, i32};
constexpr Types kHalfWords = {i16, u16};
constexpr Types kShiftable = {i16, u16, i32, u32};
constexpr Types kNowhere = {};

Type checked_type(Issue& issue, Types everywhere) {
  require_type(issue, issue.type(), everywhere);
  return issue.type();
}

// A row that can flush subnormals has an operand that asks for the software mode instead.
Mode mode_unless_exact(Issue& issue) {
  Mode mode = mode_for(issue, issue.type());
  if (issue.operand(arg::exact) != 0) mode.flush_subnormals = false;
  return mode;
}

bool is_bitwise(Binary what) { return what >= Binary::bit_and && what <= Binary::bit_xor; }

void run_unary(Issue& issue, Unary what, Types everywhere, VectorClass kind = VectorClass::unary) {
  Type type = checked_type(issue, everywhere);
  if (what == Unary::bit_not) type = bits_type(type);
  const Mode mode = what >= Unary::exp ? mode_unless_exact(issue) : mode_for(issue, type);
  Operation operation = one_source(issue, kind, type, type);
  const bool estimates = issue.has(arg::estimate) && issue.operand(arg::estimate) != 0;
  const auto run = estimates ? estimate : unary;
  operation.compute = [=](const Arrays& a) { run(what, type, a.out, a.in[0], a.count, mode); };
  submit(issue, std::move(operation));
}

void run_binary(Issue& issue, Binary what, Types everywhere) {
  Type type = checked_type(issue, everywhere);
  if (is_bitwise(what)) type = bits_type(type);
  const bool divides = what == Binary::div;
  const Mode mode = divides ? mode_unless_exact(issue) : mode_for(issue, type);
  Operation operation =
      two_sources(issue, divides ? VectorClass::divide : VectorClass::binary, type, type);
  operation.forwards_second = what <= Binary::sub_relu && !divides;
  operation.compute = [=](const Arrays& a) {
    binary(what, type, a.out, a.in[0], a.in[1], a.count, mode);
  };
  submit(issue, std::move(operation));
}

void run_with_bits(Issue& issue, Binary what, Types everywhere, uint64_t bits,
                   bool swapped = false) {
  const Type type = checked_type(issue, everywhere);
  const Mode mode = mode_for(issue, type);
  const VectorClass kind = what == Binary::div ? VectorClass::divide : VectorClass::unary;
  Operation operation = one_source(issue, kind, type, type);
  operation.compute = [=](const Arrays& a) {
    const Input scalar = Input::scalar(bits);
    binary(what, type, a.out, swapped ? scalar : a.in[0], swapped ? a.in[0] : scalar, a.count,
           mode);
  };
  submit(issue, std::move(operation));
}

void run_with_scalar(Issue& issue, Binary what, Types everywhere, bool swapped = false) {
  run_with_bits(issue, what, everywhere, issue.number(arg::scalar, issue.type()), swapped);
}

// A chip that runs these rows on its register unit rounds once. The others round the product too.
struct MultiplyAdd {
  Type type;
  Mode mode;
  bool fused;

  MultiplyAdd(Issue& issue, Type result)
      : type(result),
        mode(mode_for(issue, result)),
        fused(issue.chip().has(isa::Feature::registers)) {}

  void operator()(std::byte* out, Input a, Input b, Input c, uint64_t count) const {
    if (fused) return multiply_add(type, out, a, b, c, count, mode);
    std::vector<std::byte> products(bytes_of(type, count));
    binary(Binary::mul, type, products.data(), a, b, count, mode);
    binary(Binary::add, type, out, products.data(), c, count, mode);
  }
};

// dst = src * (a second source or a scalar) + dst. The factors may be narrower than dst.
void run_accumulate(Issue& issue, bool scalar) {
  const Type to = checked_type(issue, kFloats);
  const Type from = issue.type(1);
  const MultiplyAdd step(issue, to);
  const uint64_t factor = scalar ? convert_number(to, from, issue.number(arg::scalar, from)) : 0;
  Operation operation = scalar ? one_source(issue, VectorClass::multiply_add, to, from)
                               : two_sources(issue, VectorClass::multiply_add, to, from);
  operation.sources.push_back(operation.destination);
  operation.compute = [=](const Arrays& a) {
    const size_t factors = scalar ? 1 : 2;
    Input inputs[] = {a.in[0], scalar ? Input::scalar(factor) : a.in[1]};
    std::vector<std::byte> widened[2];
    for (size_t i = 0; i < factors && to != from; ++i) {
      widened[i].resize(bytes_of(to, a.count));
      convert_array(to, widened[i].data(), from, a.in[i], a.count);
      inputs[i] = widened[i].data();
    }
    step(a.out, inputs[0], inputs[1], a.in[factors], a.count);
  };
  submit(issue, std::move(operation));
}

// dst = src0 * dst + src1
void run_scale_and_add(Issue& issue, bool relu) {
  const Type type = checked_type(issue, kFloats);
  const MultiplyAdd step(issue, type);
  Operation operation = two_sources(issue, VectorClass::multiply_add, type, type);
  operation.sources.push_back(operation.destination);
  operation.compute = [=](const Arrays& a) {
    step(a.out, a.in[0], a.in[2], a.in[1], a.count);
    if (relu) unary(Unary::relu, type, a.out, a.out, a.count);
  };
  submit(issue, std::move(operation));
}

uint64_t shift_distance(Issue& issue) {
  const uint64_t distance = issue.operand(arg::distance);
  if (distance > bits_of(issue.type()) && !has_extended_vector(issue)) {
    issue.report(FindingKind::illegal, Severity::warning,
                 issue.mnemonic() + " shifts by " + std::to_string(distance) +
                     " bits, and is documented only up to the width of an element",
                 "shift by no more than that");
  }
  return distance;
}

}  // namespace

void vabs(Issue& issue) { run_unary(issue, Unary::abs, kFloats); }
void vneg(Issue& issue) { run_unary(issue, Unary::neg, kNowhere); }
void vrelu(Issue& issue) { run_unary(issue, Unary::relu, {f16, f32, i32}); }
void vnot(Issue& issue) { run_unary(issue, Unary::bit_not, kHalfWords); }
void vexp(Issue& issue) { run_unary(issue, Unary::exp, kFloats, VectorClass::transcendental); }
void vln(Issue& issue) { run_unary(issue, Unary::ln, kFloats, VectorClass::transcendental); }
void vsqrt(Issue& issue) { run_unary(issue, Unary::sqrt, kFloats, VectorClass::transcendental); }
void vrsqrt(Issue& issue) { run_unary(issue, Unary::rsqrt, kFloats); }
void vrec(Issue& issue) { run_unary(issue, Unary::reciprocal, kFloats); }

void vadd(Issue& issue) { run_binary(issue, Binary::add, kSigned); }
void vsub(Issue& issue) { run_binary(issue, Binary::sub, kSigned); }
void vmul(Issue& issue) { run_binary(issue, Binary::mul, kSigned); }
void vdiv(Issue& issue) { run_binary(issue, Binary::div, kFloats); }
void vmax(Issue& issue) { run_binary(issue, Binary::max, kSigned); }
void vmin(Issue& issue) { run_binary(issue, Binary::min, kSigned); }
void vaddrelu(Issue& issue) { run_binary(issue, Binary::add_relu, {f16, f32, i16}); }
void vsubrelu(Issue& issue) { run_binary(issue, Binary::sub_relu, {f16, f32, i16}); }
void vand(Issue& issue) { run_binary(issue, Binary::bit_and, kHalfWords); }
void vor(Issue& issue) { run_binary(issue, Binary::bit_or, kHalfWords); }
void vabsdiff(Issue& issue) { run_binary(issue, Binary::abs_diff, kNowhere); }
void vprelu(Issue& issue) { run_binary(issue, Binary::leaky_relu, kNowhere); }
void vshlv(Issue& issue) { run_binary(issue, Binary::shift_left, kNowhere); }
void vshrv(Issue& issue) { run_binary(issue, Binary::shift_right, kNowhere); }

void vadds(Issue& issue) { run_with_scalar(issue, Binary::add, kSigned); }
void vmuls(Issue& issue) { run_with_scalar(issue, Binary::mul, kSigned); }
void vmaxs(Issue& issue) { run_with_scalar(issue, Binary::max, kSigned); }
void vmins(Issue& issue) { run_with_scalar(issue, Binary::min, kSigned); }
void vlrelu(Issue& issue) { run_with_scalar(issue, Binary::leaky_relu, kFloats); }
void vands(Issue& issue) { run_with_scalar(issue, Binary::bit_and, kNowhere); }
void vors(Issue& issue) { run_with_scalar(issue, Binary::bit_or, kNowhere); }
void vsubs(Issue& issue) {
  run_with_scalar(issue, Binary::sub, kNowhere, issue.operand(arg::reversed) != 0);
}
void vdivs(Issue& issue) {
  run_with_scalar(issue, Binary::div, kNowhere, issue.operand(arg::reversed) != 0);
}
void vshl(Issue& issue) {
  run_with_bits(issue, Binary::shift_left, kShiftable, shift_distance(issue));
}
void vshr(Issue& issue) {
  const bool rounds = issue.operand(arg::round) != 0 && !is_unsigned(issue.type());
  run_with_bits(issue, rounds ? Binary::shift_right_round : Binary::shift_right, kShiftable,
                shift_distance(issue));
}

void vaxpy(Issue& issue) { run_accumulate(issue, true); }
void vmla(Issue& issue) { run_accumulate(issue, false); }
void vmadd(Issue& issue) { run_scale_and_add(issue, false); }
void vmaddrelu(Issue& issue) { run_scale_and_add(issue, true); }

void vmulhigh(Issue& issue) {
  const Type type = issue.type();
  Operation operation = two_sources(issue, VectorClass::binary, type, type);
  operation.compute = [=](const Arrays& a) {
    const Type wide = is_unsigned(type) ? u64 : i64;
    for (uint64_t i = 0; i < a.count; ++i) {
      const uint64_t product = convert_number(wide, type, load_element(type, a.in[0], i)) *
                               convert_number(wide, type, load_element(type, a.in[1], i));
      store_element(type, a.out, i, product >> bits_of(type));
    }
  };
  submit(issue, std::move(operation));
}

}  // namespace kiln::emu::behaviour
