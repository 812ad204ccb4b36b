// Conversions, alone or after one arithmetic step.

#include "emu/issue/issue.h"
#include "emu/units/vector/mode.h"
#include "emu/units/vector/operands.h"
#include "isa/numbers/convert.h"
#include "isa/support/arithmetic.h"
#include "isa/table/special_registers.h"
#include "isa/table/vector.names.h"

namespace kiln::emu::behaviour {
namespace {

using namespace vector;
using enum Type;

constexpr unsigned kQuantLanes = 16;

void require_pair(Issue& issue, Type to, Type from) {
  switch (from) {
    case f32:
      return require_type(issue, to, {f32, f16, bf16, i16, i32, i64});
    case f16:
      return require_type(issue, to, {f32, i4, i8, u8, i16, i32});
    case bf16:
      return require_type(issue, to, {f32, i32});
    case i4:
    case i8:
    case u8:
      return require_type(issue, to, {f16});
    case i16:
      return require_type(issue, to, {f16, f32});
    case i32:
      return require_type(issue, to, {f32, i16, i64});
    case i64:
      return require_type(issue, to, {f32, i32});
    default:
      return require_type(issue, to, {});
  }
}

struct Cast {
  Type to;
  Type from;
  Rounding rounding;
  Overflow overflow;
  bool wraps;

  void operator()(std::byte* out, const std::byte* in, uint64_t count) const {
    if (to == from) return round_to_integral(to, out, in, count, rounding);
    if (!wraps) return convert_array(to, out, from, in, count, rounding, overflow);
    for (uint64_t i = 0; i < count; ++i) {
      store_element(to, out, i, convert_number(i64, from, load_element(from, in, i), rounding));
    }
  }
};

Cast cast_for(Issue& issue, Rounding rounding) {
  const Type to = issue.type();
  const uint64_t ctrl = issue.special(isa::SpecialRegister::ctrl);
  // Casts to bf16 saturate on every chip, unlike its arithmetic. e8m0 keeps its NaN.
  const Overflow overflow =
      to == e8m0 ? Overflow::ieee : mode_for(issue, to == bf16 ? f16 : to).overflow;
  return {to, issue.type(1), rounding, overflow,
          is_integer(to) && bit_field(ctrl, kCtrlWrapCasts, 1) != 0};
}

void run_then_cast(Issue& issue, Binary what) {
  const Cast cast = cast_for(issue, Rounding::nearest_even);
  require_type(issue, cast.from, {f32, f16, i16});
  Operation operation = two_sources(issue, VectorClass::cast, cast.to, cast.from);
  operation.compute = [=](const Arrays& a) {
    std::vector<std::byte> wide(bytes_of(cast.from, a.count));
    binary(what, cast.from, wide.data(), a.in[0], a.in[1], a.count, {.saturate_integers = true});
    cast(a.out, wide.data(), a.count);
  };
  submit(issue, std::move(operation));
}

// The parameter holds an f32 scale cut to 10 mantissa bits, a 9-bit offset and the signedness.
uint64_t quantise(int64_t value, uint64_t parameter) {
  const double scaled = static_cast<double>(value) * decode_number(f32, parameter & 0xffffe000);
  const int64_t rounded =
      std::clamp<int64_t>(sign_extend(encode_number(i16, scaled), 16), -256, 255);
  const int64_t shifted = rounded + sign_extend(bit_field(parameter, 37, 9), 9);
  return convert_number(bit_field(parameter, 46, 1) != 0 ? i8 : u8, i64,
                        static_cast<uint64_t>(shifted));
}

}  // namespace

void vconv(Issue& issue) {
  const Cast cast = cast_for(issue, static_cast<Rounding>(issue.operand(arg::rounding)));
  require_pair(issue, cast.to, cast.from);
  Operation operation = one_source(issue, VectorClass::cast, cast.to, cast.from);
  // Pairs of 4-bit elements are written whole.
  const Lanes& lanes = operation.lanes;
  if ((bits_of(cast.to) == 4 || bits_of(cast.from) == 4) && lanes.repeats > 0 &&
      lanes.of(lanes.repeats - 1).end() % 2 != 0) {
    issue.report(FindingKind::align, Severity::warning,
                 issue.mnemonic() + " converts an odd number of 4-bit elements, which go in pairs",
                 "make the count or the mask even");
  }
  operation.lane_by_lane = bits_of(cast.to) != 4;
  operation.compute = [=](const Arrays& a) {
    cast(a.out, a.in[0], bits_of(cast.to) == 4 ? round_up(a.count, 2) : a.count);
  };
  submit(issue, std::move(operation));
}

void vaddreluconv(Issue& issue) { run_then_cast(issue, Binary::add_relu); }
void vsubreluconv(Issue& issue) { run_then_cast(issue, Binary::sub_relu); }
void vmulconv(Issue& issue) { run_then_cast(issue, Binary::mul); }

void vdeq(Issue& issue) {
  const double scale = decode_number(f16, issue.special(isa::SpecialRegister::deq_scale) & 0xffff);
  const Overflow overflow = mode_for(issue, f16).overflow;
  Operation operation = one_source(issue, VectorClass::cast, f16, i32);
  if (issue.special(isa::SpecialRegister::deq_scale) == 0) {
    issue.report(FindingKind::state, Severity::warning,
                 "this conversion from int32 to half is scaled, and no scale has been set",
                 "call SetDeqScale first; on a card the scale is what the last kernel left");
  }
  operation.compute = [=](const Arrays& a) {
    for (uint64_t i = 0; i < a.count; ++i) {
      const double value = decode_number(i32, load_element(i32, a.in[0], i)) * scale;
      store_element(f16, a.out, i, encode_number(f16, value, Rounding::nearest_even, overflow));
    }
  };
  submit(issue, std::move(operation));
}

void vquant(Issue& issue) {
  const uint64_t parameter = issue.special(isa::SpecialRegister::deq_scale);
  const bool per_lane = issue.operand(arg::table) != 0;
  Operation operation = one_source(issue, VectorClass::cast, u8, i16);
  // Each source block fills half a block.
  Stream& destination = operation.destination;
  destination.block_lanes = kQuantLanes;
  destination.base += issue.operand(arg::high) * kQuantLanes;
  destination.repeat_step = issue.operand(arg::dst_repeat_stride) * kBlockBytes;
  if (per_lane) {
    const uint64_t table = bit_field(parameter, 0, 14) * kBlockBytes;
    operation.sources.push_back(Stream::fixed(Space::ub, table, u64, kQuantLanes));
  }
  operation.compute = [=](const Arrays& a) {
    for (uint64_t i = 0; i < a.count; ++i) {
      const uint64_t own = per_lane ? load_element(u64, a.in[1], i % kQuantLanes) : parameter;
      store_element(u8, a.out, i, quantise(sign_extend(load_element(i16, a.in[0], i), 16), own));
    }
  };
  submit(issue, std::move(operation));
}

}  // namespace kiln::emu::behaviour
