// Conversion and quantisation.
#include "isa/numbers/convert.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "emu/units/tile/vector_job.h"
#include "emu/units/vector/mode.h"
#include "isa/table/tile.names.h"

namespace kiln::emu::tile {
namespace {

constexpr uint64_t kScaleGroup = 32;
constexpr int kScaleBias = 127;
constexpr uint64_t kScaleNan = 255;

// The data, then one f32 scale and perhaps one f32 offset for each row.
VectorJob affine_job(Issue& issue, const View& a) {
  VectorJob job{.inputs = {a}, .kind = VectorClass::cast, .passes = 3};
  for (const auto operand : {arg::scale, arg::offset}) {
    if (!issue.given(operand)) continue;
    const View& values = job.inputs.emplace_back(view_of(issue, operand));
    require_type(issue, values, {Type::f32});
    require_vector_of(issue, values, a.valid.rows);
  }
  job.outputs = {resized(issue, arg::dst, a.valid)};
  return job;
}

float float_at(const Array& array, uint64_t i) { return static_cast<float>(array.value(i)); }
float offset_of(Arrays in, uint64_t row) { return in.size() > 2 ? float_at(in[2], row) : 0; }

// The rule of the OCP Microscaling specification: the group's largest exponent lands on the
// format's.
uint64_t shared_scale(const Array& a, uint64_t first, uint64_t count, int top_exponent) {
  double largest = 0;
  for (uint64_t i = first; i < first + count; ++i) {
    const double value = a.value(i);
    if (!std::isfinite(value)) return kScaleNan;
    largest = std::max(largest, std::abs(value));
  }
  if (largest == 0) return 0;
  return static_cast<uint64_t>(
      std::clamp(std::ilogb(largest) - top_exponent + kScaleBias, 0, 2 * kScaleBias));
}

void quantise_mx(Arrays out, Arrays in) {
  const Array& a = in[0];
  const Type type = out[0].type;
  const auto encode = [&](double value) {
    return encode_number(type, value, Rounding::nearest_even, Overflow::saturate);
  };
  const int top_exponent = std::ilogb(decode_number(type, encode(HUGE_VAL)));
  for (uint64_t group = 0; group < out[1].count(); ++group) {
    const uint64_t col = group % out[1].cols * kScaleGroup;
    const uint64_t first = group / out[1].cols * a.cols + col;
    const uint64_t count = std::min(kScaleGroup, a.cols - col);
    const uint64_t scale = shared_scale(a, first, count, top_exponent);
    out[1].set(group, scale);
    for (uint64_t i = first; i < first + count; ++i) {
      out[0].set(i, encode(std::ldexp(a.value(i), kScaleBias - static_cast<int>(scale))));
    }
  }
}

}  // namespace
}  // namespace kiln::emu::tile

namespace kiln::emu::behaviour {
using namespace tile;

void tcvt(Issue& issue) {
  const View a = view_of(issue, arg::a);
  const View dst = resized(issue, arg::dst, a.valid);
  const auto rounding = static_cast<Rounding>(issue.operand(arg::round));
  if (rounding == Rounding::odd && is_integer(dst.type)) {
    refuse(issue, fmt::format("`odd` cannot round to {}", name_of(dst.type)),
           "use rint, round, floor, ceil or trunc");
  }
  const Overflow overflow = vector::mode_for(issue, dst.type).overflow;
  const VectorJob job{
      .outputs = {dst}, .inputs = {a}, .kind = VectorClass::cast, .elementwise = true};
  submit_vector(issue, job, [=](Arrays out, Arrays in) {
    const Type to = out[0].type;
    // Rows of whole bytes follow one another.
    const bool one_run = std::min(bits_of(to), bits_of(in[0].type)) >= 8;
    const uint64_t count = one_run ? in[0].count() : in[0].cols;
    for (uint64_t r = 0; r < (one_run ? 1 : in[0].rows); ++r) {
      if (to == in[0].type && is_float(to) && bits_of(to) >= 16) {
        vector::round_to_integral(to, out[0].row(r), in[0].row(r), count, rounding);
      } else {
        convert_array(to, out[0].row(r), in[0].type, in[0].row(r), count, rounding, overflow);
      }
    }
  });
}

void tquant(Issue& issue) {
  const View a = view_of(issue, arg::a);
  require_type(issue, a, {Type::f32, Type::f16});
  const VectorJob job = affine_job(issue, a);
  require_type(issue, job.outputs[0], {Type::i8, Type::u8});
  submit_vector(issue, job, [](Arrays out, Arrays in) {
    for (uint64_t i = 0; i < in[0].count(); ++i) {
      const uint64_t row = i / in[0].cols;
      const float steps = std::nearbyint(float_at(in[0], i) / float_at(in[1], row));
      out[0].set(i, encode_number(out[0].type, steps + offset_of(in, row)));
    }
  });
}

void tdequant(Issue& issue) {
  const View a = view_of(issue, arg::a);
  require_type(issue, a, {Type::i8, Type::u8, Type::i16});
  const VectorJob job = affine_job(issue, a);
  require_type(issue, job.outputs[0], {Type::f32});
  submit_vector(issue, job, [](Arrays out, Arrays in) {
    for (uint64_t i = 0; i < in[0].count(); ++i) {
      const uint64_t row = i / in[0].cols;
      const float value = (float_at(in[0], i) - offset_of(in, row)) * float_at(in[1], row);
      out[0].set(i, encode_number(Type::f32, value));
    }
  });
}

void tquant_mx(Issue& issue) {
  const View a = view_of(issue, arg::a);
  require_type(issue, a, {Type::f32, Type::f16, Type::bf16});
  const View dst = resized(issue, arg::dst, a.valid);
  const View scales =
      resized(issue, arg::scales, {a.valid.rows, ceil_div(a.valid.cols, kScaleGroup)});
  require_type(issue, dst, {Type::e4m3, Type::e5m2, Type::e2m1, Type::e1m2});
  require_type(issue, scales, {Type::e8m0});
  submit_vector(issue, {{dst, scales}, {a}, VectorClass::cast, 4}, quantise_mx);
}

}  // namespace kiln::emu::behaviour
