// The register instructions that work within lanes.
#include <fmt/core.h>

#include "emu/units/registers/translator.h"
#include "emu/units/vector/mode.h"
#include "isa/support/arithmetic.h"
#include "isa/table/special_registers.h"

namespace kiln::emu::registers {
namespace {

using vector::Binary;
using vector::Unary;

constexpr unsigned kCtrlKeepFp8Nan = 50;
constexpr unsigned kCtrlWrapCasts = 59;
constexpr unsigned kCtrlOverridesCasts = 60;

enum class Second : uint8_t { none, vector, scalar };

MicroOp lanewise(Issue& issue, Translator& translator, Kind kind, Second second) {
  MicroOp op = translator.start(kind);
  op.dst = translator.data(arg::dst);
  op.a = translator.data(second == Second::none ? arg::src : arg::a);
  if (second == Second::vector) op.b = translator.data(arg::b);
  if (second == Second::scalar) op.scalar = issue.number(arg::b, op.type);
  op.mask = translator.predicate(arg::mask);
  op.merge = issue.operand(arg::inactive) != 0;
  op.mode = vector::mode_for(issue, op.type);
  return op;
}

template <class Operation>
void arithmetic(Issue& issue, Kind kind, Operation operation, Second second, bool software) {
  if (!vector::supports(operation, issue.type())) {
    throw Fault(FindingKind::illegal, fmt::format("{} does not exist", issue.mnemonic()),
                "convert to another type first");
  }
  Translator translator(issue);
  MicroOp op = lanewise(issue, translator, kind, second);
  op.variant = static_cast<uint8_t>(operation);
  op.software = software;
  if (software) op.mode.flush_subnormals = false;
  translator.add(op);
}

void unary(Issue& issue, Unary operation) {
  const bool software = operation >= Unary::exp && issue.operand(arg::subnormals) != 0;
  arithmetic(issue, Kind::unary, operation, Second::none, software);
}

void binary(Issue& issue, Binary operation, Second second = Second::vector) {
  const bool software = operation == Binary::div && issue.operand(arg::subnormals) != 0;
  arithmetic(issue, Kind::binary, operation, second, software);
}

void accumulate(Issue& issue, Second second, bool scales_dst) {
  Translator translator(issue);
  MicroOp op = lanewise(issue, translator, Kind::multiply_add, second);
  op.c = op.dst;
  if (scales_dst) std::swap(op.b, op.c);
  translator.add(op);
}

MicroOp two_results(Translator& translator, Kind kind) {
  MicroOp op = translator.start(kind);
  op.a = translator.data(arg::a);
  op.b = translator.data(arg::b);
  op.mask = translator.predicate(arg::mask);
  return op;
}

void with_carry(Issue& issue, bool subtract) {
  Translator translator(issue);
  MicroOp op = two_results(translator, Kind::add_carry);
  op.variant = subtract ? 1 : 0;
  op.dst2 = translator.predicate(arg::carry);
  op.dst = translator.data(arg::dst);
  if (issue.given(arg::carry_in)) op.c = translator.predicate(arg::carry_in);
  translator.add(op);
}

void compare(Issue& issue, Second second) {
  Translator translator(issue);
  MicroOp op = translator.start(Kind::compare);
  op.dst = translator.predicate(arg::dst);
  op.variant = static_cast<uint8_t>(issue.operand(arg::comparison));
  op.a = translator.data(arg::a);
  if (second == Second::vector) op.b = translator.data(arg::b);
  if (second == Second::scalar) op.scalar = issue.number(arg::b, op.type);
  op.mask = translator.predicate(arg::mask);
  translator.add(op);
}

void choose_overflow(Issue& issue, MicroOp& op, bool asked_to_saturate) {
  const uint64_t ctrl = issue.special(isa::SpecialRegister::ctrl);
  const auto is_set = [&](unsigned bit) { return bit_field(ctrl, bit, 1) != 0; };
  const bool to_integer = is_integer(op.type);
  const bool saturate = is_set(kCtrlOverridesCasts)
                            ? !is_set(to_integer ? kCtrlWrapCasts : vector::kCtrlKeepInfinities)
                            : asked_to_saturate;
  const bool widens = bits_of(op.type) > bits_of(op.source_type);
  if (to_integer) {
    op.wrap = !saturate && !(widens && is_integer(op.source_type));
    return;
  }
  const bool has_no_infinity = op.type >= Type::e2m1;
  const bool always_fits =
      widens || op.type == Type::f32 || (op.type == Type::bf16 && op.source_type == Type::f16);
  if (!has_no_infinity && (always_fits || !saturate)) return;
  op.mode.overflow = Overflow::saturate;
  op.keep_nan = is_set(kCtrlKeepFp8Nan) && (op.type == Type::e4m3 || op.type == Type::e5m2);
}

}  // namespace

namespace row {

void vr_abs(Issue& issue) { unary(issue, Unary::abs); }
void vr_neg(Issue& issue) { unary(issue, Unary::neg); }
void vr_relu(Issue& issue) { unary(issue, Unary::relu); }
void vr_not(Issue& issue) { unary(issue, Unary::bit_not); }
void vr_exp(Issue& issue) { unary(issue, Unary::exp); }
void vr_ln(Issue& issue) { unary(issue, Unary::ln); }
void vr_log2(Issue& issue) { unary(issue, Unary::log2); }
void vr_log10(Issue& issue) { unary(issue, Unary::log10); }
void vr_sqrt(Issue& issue) { unary(issue, Unary::sqrt); }
void vr_rsqrt(Issue& issue) { unary(issue, Unary::rsqrt); }
void vr_reciprocal(Issue& issue) { unary(issue, Unary::reciprocal); }

void vr_add(Issue& issue) { binary(issue, Binary::add); }
void vr_sub(Issue& issue) { binary(issue, Binary::sub); }
void vr_mul(Issue& issue) { binary(issue, Binary::mul); }
void vr_div(Issue& issue) { binary(issue, Binary::div); }
void vr_max(Issue& issue) { binary(issue, Binary::max); }
void vr_min(Issue& issue) { binary(issue, Binary::min); }
void vr_mod(Issue& issue) { binary(issue, Binary::mod); }
void vr_abs_diff(Issue& issue) { binary(issue, Binary::abs_diff); }
void vr_prelu(Issue& issue) { binary(issue, Binary::leaky_relu); }
void vr_and(Issue& issue) { binary(issue, Binary::bit_and); }
void vr_or(Issue& issue) { binary(issue, Binary::bit_or); }
void vr_xor(Issue& issue) { binary(issue, Binary::bit_xor); }
void vr_shl(Issue& issue) { binary(issue, Binary::shift_left); }
void vr_shr(Issue& issue) { binary(issue, Binary::shift_right); }

void vr_adds(Issue& issue) { binary(issue, Binary::add, Second::scalar); }
void vr_muls(Issue& issue) { binary(issue, Binary::mul, Second::scalar); }
void vr_maxs(Issue& issue) { binary(issue, Binary::max, Second::scalar); }
void vr_mins(Issue& issue) { binary(issue, Binary::min, Second::scalar); }
void vr_prelus(Issue& issue) { binary(issue, Binary::leaky_relu, Second::scalar); }
void vr_shls(Issue& issue) { binary(issue, Binary::shift_left, Second::scalar); }
void vr_shrs(Issue& issue) { binary(issue, Binary::shift_right, Second::scalar); }

void vr_mul_add(Issue& issue) { accumulate(issue, Second::vector, false); }
void vr_mul_dst_add(Issue& issue) { accumulate(issue, Second::vector, true); }
void vr_axpy(Issue& issue) { accumulate(issue, Second::scalar, false); }
void vr_add_carry(Issue& issue) { with_carry(issue, false); }
void vr_sub_carry(Issue& issue) { with_carry(issue, true); }
void vr_compare(Issue& issue) { compare(issue, Second::vector); }
void vr_compares(Issue& issue) { compare(issue, Second::scalar); }

void vr_mul_wide(Issue& issue) {
  Translator translator(issue);
  MicroOp op = two_results(translator, Kind::multiply_wide);
  op.dst = translator.data(arg::low);
  op.dst2 = translator.data(arg::high);
  translator.add(op);
}

void vr_exp_sub(Issue& issue) {
  Translator translator(issue);
  std::array<Slot, 2> sources = {translator.data(arg::a), translator.data(arg::b)};
  const std::array<Slot, 2> scratch = {translator.slot(Bank::internal, kScratch),
                                       translator.slot(Bank::internal, kScratch2)};
  const MicroOp wide{
      .type = Type::f32, .lane = 4, .free = true, .mask = translator.predicate(arg::mask)};
  for (size_t i = 0; issue.type() == Type::f16 && i < sources.size(); ++i) {
    MicroOp widen = wide;
    widen.kind = Kind::cast;
    widen.source_type = Type::f16;
    widen.scalar = issue.operand(arg::part);
    widen.a = sources[i];
    widen.dst = sources[i] = scratch[i];
    translator.add(widen);
  }
  MicroOp op = wide;
  op.kind = Kind::binary;
  op.variant = static_cast<uint8_t>(Binary::sub);
  op.dst = scratch[0];
  op.a = sources[0];
  op.b = sources[1];
  translator.add(op);
  op = wide;
  op.kind = Kind::unary;
  op.variant = static_cast<uint8_t>(Unary::exp);
  op.free = false;
  op.mode = vector::mode_for(issue, Type::f32);
  op.dst = translator.data(arg::dst);
  op.a = scratch[0];
  translator.add(op);
}

void vr_select(Issue& issue) {
  Translator translator(issue);
  MicroOp op = translator.start(Kind::select);
  op.dst = translator.data(arg::dst);
  op.a = translator.data(arg::a);
  op.b = translator.data(arg::b);
  op.mask = translator.predicate(arg::mask);
  translator.add(op);
}

void vr_move(Issue& issue) {
  Translator translator(issue);
  translator.add(lanewise(issue, translator, Kind::move, Second::none));
}

void vr_fill(Issue& issue) {
  Translator translator(issue);
  MicroOp op = translator.start(Kind::fill);
  op.dst = translator.data(arg::dst);
  op.scalar = issue.number(arg::value, op.type);
  if (issue.given(arg::mask)) op.mask = translator.predicate(arg::mask);
  op.merge = issue.given(arg::mask) && issue.operand(arg::inactive) != 0;
  translator.add(op);
}

void vr_round(Issue& issue) {
  Translator translator(issue);
  MicroOp op = lanewise(issue, translator, Kind::round, Second::none);
  op.variant = static_cast<uint8_t>(issue.operand(arg::rounding));
  translator.add(op);
}

void vr_cast(Issue& issue) {
  Translator translator(issue);
  MicroOp op = translator.start(Kind::cast);
  op.source_type = issue.type(1);
  const unsigned wide = std::max(bits_of(op.type), bits_of(op.source_type));
  const unsigned narrow = std::min(bits_of(op.type), bits_of(op.source_type));
  op.lane = static_cast<uint8_t>(narrow == 4 ? wide / 4 : wide / 8);
  op.dst = translator.data(arg::dst);
  op.a = translator.data(arg::src);
  op.mask = translator.predicate(arg::mask);
  op.variant = static_cast<uint8_t>(issue.operand(arg::rounding));
  op.scalar = issue.operand(arg::part);
  op.merge = issue.operand(arg::inactive) != 0;
  if (op.scalar >= wide / narrow) {
    throw Fault(FindingKind::illegal, fmt::format("{} has no part {}", issue.mnemonic(), op.scalar),
                fmt::format("use a part below {}", wide / narrow));
  }
  choose_overflow(issue, op, issue.operand(arg::saturate) != 0);
  translator.add(op);
}

}  // namespace row
}  // namespace kiln::emu::registers
