#include <algorithm>

#include "emu/units/tile/vector_job.h"
#include "emu/units/vector/mode.h"
#include "isa/table/tile.names.h"

namespace kiln::emu::tile {
namespace {

using vector::Binary;
using vector::Input;
using vector::Unary;

// A source that is a tile or a scalar.
struct Term {
  std::optional<size_t> input = {};
  uint64_t bits = 0;

  [[nodiscard]] Input in(Arrays inputs) const {
    return input ? Input(inputs[*input].data) : Input::scalar(bits);
  }
};

enum class Form : uint8_t { tile, scalar };

// The scalar `s`, or else the tile that `operand` names.
Term add_term(Issue& issue, VectorJob& job, Form form, isa::OperandName operand = arg::b) {
  const View first = job.inputs[0];
  if (form == Form::scalar) return {.bits = issue.number(arg::s, first.type)};
  job.inputs.push_back(matching(issue, operand, first));
  return {.input = job.inputs.size() - 1};
}

// With operand `first` as its first input.
VectorJob job_from(Issue& issue, VectorClass kind, uint32_t passes = 1) {
  return {.inputs = {view_of(issue, arg::a)}, .kind = kind, .passes = passes};
}

// Last, because the result may be one of the sources.
void add_result(Issue& issue, VectorJob& job) {
  job.outputs = {result_for(issue, arg::dst, job.inputs[0], job.inputs[0].valid)};
}

void unary(Issue& issue, Unary operation, VectorClass kind = VectorClass::unary) {
  VectorJob job = job_from(issue, kind);
  const Type type = job.inputs[0].type;
  if (operation != Unary::bit_not || bits_of(type) < 8) {
    require_arithmetic(issue, job.inputs[0], vector::supports(operation, type));
  }
  add_result(issue, job);
  job.elementwise = true;
  submit_vector(issue, job, [=, mode = vector::mode_for(issue, type)](Arrays out, Arrays in) {
    vector::unary(operation, type, out[0].data, in[0].data, out[0].count(), mode);
  });
}

// The chip has no instruction for some of these; `passes` counts the steps of the usual expansion.
std::pair<VectorClass, uint32_t> cost_of(Binary operation, Form form) {
  const VectorClass simple = form == Form::tile ? VectorClass::binary : VectorClass::unary;
  switch (operation) {
    case Binary::div:
      return {VectorClass::divide, 1};
    case Binary::mod:
    case Binary::fmod:
      return {VectorClass::divide, 3};
    case Binary::pow:
      return {VectorClass::transcendental, 3};
    case Binary::bit_xor:
      return {simple, 4};
    default:
      return {simple, 1};
  }
}

void binary(Issue& issue, Binary operation, Form form, bool reverse = false) {
  const auto [kind, passes] = cost_of(operation, form);
  VectorJob job = job_from(issue, kind, passes);
  const Type type = job.inputs[0].type;
  const bool bitwise = operation >= Binary::bit_and && operation <= Binary::bit_xor;
  if (!bitwise || bits_of(type) < 8) {
    require_arithmetic(issue, job.inputs[0], vector::supports(operation, type));
  }
  Term a{.input = 0};
  Term b = add_term(issue, job, form);
  if (reverse) std::swap(a, b);
  add_result(issue, job);
  job.elementwise = true;
  submit_vector(issue, job, [=, mode = vector::mode_for(issue, type)](Arrays out, Arrays in) {
    vector::binary(operation, type, out[0].data, a.in(in), b.in(in), out[0].count(), mode);
  });
}

// (a `operation` b) + c
void then_add(Issue& issue, Binary operation, Form form) {
  VectorJob job = job_from(issue, VectorClass::binary, 2);
  const Type type = job.inputs[0].type;
  require_arithmetic(issue, job.inputs[0]);
  const Term b = add_term(issue, job, form);
  const Term c = add_term(issue, job, Form::tile, arg::c);
  add_result(issue, job);
  submit_vector(issue, job, [=, mode = vector::mode_for(issue, type)](Arrays out, Arrays in) {
    std::byte* result = out[0].data;
    vector::binary(operation, type, result, in[0].data, b.in(in), out[0].count(), mode);
    vector::binary(Binary::add, type, result, result, c.in(in), out[0].count(), mode);
  });
}

enum class Fused : uint8_t { add_to_dst, scale_dst, scale_dst_relu };

void multiply_add(Issue& issue, Fused fused, Form form) {
  VectorJob job = job_from(issue, VectorClass::multiply_add);
  const Type type = job.inputs[0].type;
  require_arithmetic(issue, job.inputs[0], is_float(type));
  const Term b = add_term(issue, job, form);
  job.outputs = {matching(issue, arg::dst, job.inputs[0])};
  job.updates = true;
  submit_vector(issue, job, [=, mode = vector::mode_for(issue, type)](Arrays out, Arrays in) {
    std::byte* dst = out[0].data;
    const uint64_t count = out[0].count();
    if (fused == Fused::add_to_dst) {
      vector::multiply_add(type, dst, in[0].data, b.in(in), dst, count, mode);
    } else {
      vector::multiply_add(type, dst, in[0].data, dst, b.in(in), count, mode);
    }
    if (fused == Fused::scale_dst_relu) vector::unary(Unary::relu, type, dst, dst, count, mode);
  });
}

Extent mask_size(const View& view) { return {view.valid.rows, ceil_div(view.valid.cols, 8)}; }

Input row_of(const Term& term, Arrays inputs, uint64_t r) {
  return term.input ? Input(inputs[*term.input].row(r)) : Input::scalar(term.bits);
}

void compare(Issue& issue, Form form) {
  VectorJob job = job_from(issue, VectorClass::compare);
  require_arithmetic(issue, job.inputs[0]);
  const Term b = add_term(issue, job, form);
  job.outputs = {resized(issue, arg::mask, mask_size(job.inputs[0]))};
  require_type(issue, job.outputs[0], {Type::u8});
  const auto comparison = static_cast<vector::Comparison>(issue.operand(arg::comparison));
  submit_vector(issue, job, [=](Arrays out, Arrays in) {
    for (uint64_t r = 0; r < in[0].rows; ++r) {
      vector::compare(comparison, in[0].type, out[0].row(r), in[0].row(r), row_of(b, in, r),
                      in[0].cols);
    }
  });
}

void select(Issue& issue, Form form) {
  VectorJob job = job_from(issue, VectorClass::select);
  if (bits_of(job.inputs[0].type) < 8) require_arithmetic(issue, job.inputs[0]);
  const Term b = add_term(issue, job, form);
  const View mask = view_of(issue, arg::mask);
  require_type(issue, mask, {Type::u8});
  require_valid(issue, mask, mask_size(job.inputs[0]));
  job.inputs.push_back(mask);
  add_result(issue, job);
  submit_vector(issue, job, [=](Arrays out, Arrays in) {
    for (uint64_t r = 0; r < in[0].rows; ++r) {
      vector::select(in[0].type, out[0].row(r), in.back().row(r), in[0].row(r), row_of(b, in, r),
                     in[0].cols);
    }
  });
}

// The valid region of the larger of two sources, which must hold that of the other.
Extent covering(const Issue& issue, const View& a, const View& b) {
  require_same_type(issue, a, b);
  require_arithmetic(issue, a);
  const Extent both{std::max(a.valid.rows, b.valid.rows), std::max(a.valid.cols, b.valid.cols)};
  if (b.valid != both) require_valid(issue, a, both);
  return both;
}

void partial(Issue& issue, Binary operation) {
  const View a = view_of(issue, arg::a);
  const View b = view_of(issue, arg::b);
  const Extent size = covering(issue, a, b);
  const size_t whole = a.valid == size ? 0 : 1;
  submit_vector(issue, {.outputs = {result_for(issue, arg::dst, a, size)}, .inputs = {a, b}},
                [=, mode = vector::mode_for(issue, a.type)](Arrays out, Arrays in) {
                  std::copy_n(in[whole].data, out[0].bytes(), out[0].data);
                  const Array& part = in[1 - whole];
                  for (uint64_t r = 0; r < part.rows; ++r) {
                    vector::binary(operation, part.type, out[0].row(r), in[0].row(r), in[1].row(r),
                                   part.cols, mode);
                  }
                });
}

void partial_extreme(Issue& issue, bool greatest) {
  const std::vector<View> inputs{view_of(issue, arg::a), view_of(issue, arg::b),
                                 view_of(issue, arg::a_index), view_of(issue, arg::b_index)};
  const Extent size = covering(issue, inputs[0], inputs[1]);
  for (size_t i = 0; i < 2; ++i) {
    require_indices(issue, inputs[i + 2]);
    require_valid(issue, inputs[i + 2], inputs[i].valid);
  }
  const std::vector<View> outputs{result_for(issue, arg::dst, inputs[0], size),
                                  resized(issue, arg::index, size)};
  require_indices(issue, outputs[1]);
  submit_vector(issue, {outputs, inputs, VectorClass::select, 3}, [=](Arrays out, Arrays in) {
    for (uint64_t i = 0; i < out[0].count(); ++i) {
      const uint64_t r = i / size.cols;
      const uint64_t c = i % size.cols;
      const auto has = [&](size_t side) { return r < in[side].rows && c < in[side].cols; };
      const auto at = [&](size_t side) { return r * in[side].cols + c; };
      size_t winner = has(1) ? 1 : 0;
      if (has(0) && has(1)) {
        const double a = in[0].value(at(0));
        const double b = in[1].value(at(1));
        if (greatest ? a > b : a < b) winner = 0;
      }
      out[0].set(i, in[winner].get(at(winner)));
      out[1].set(i, in[winner + 2].get(at(winner)));
    }
  });
}

}  // namespace
}  // namespace kiln::emu::tile

namespace kiln::emu::behaviour {
using namespace tile;

void tabs(Issue& issue) { unary(issue, Unary::abs); }
void tneg(Issue& issue) { unary(issue, Unary::neg); }
void trelu(Issue& issue) { unary(issue, Unary::relu); }
void tnot(Issue& issue) { unary(issue, Unary::bit_not); }
void texp(Issue& issue) { unary(issue, Unary::exp, VectorClass::transcendental); }
void tlog(Issue& issue) { unary(issue, Unary::ln, VectorClass::transcendental); }
void tsqrt(Issue& issue) { unary(issue, Unary::sqrt, VectorClass::transcendental); }
void trsqrt(Issue& issue) { unary(issue, Unary::rsqrt, VectorClass::transcendental); }
void trecip(Issue& issue) { unary(issue, Unary::reciprocal, VectorClass::divide); }

void tadd(Issue& issue) { binary(issue, Binary::add, Form::tile); }
void tsub(Issue& issue) { binary(issue, Binary::sub, Form::tile); }
void tmul(Issue& issue) { binary(issue, Binary::mul, Form::tile); }
void tdiv(Issue& issue) { binary(issue, Binary::div, Form::tile); }
void tmax(Issue& issue) { binary(issue, Binary::max, Form::tile); }
void tmin(Issue& issue) { binary(issue, Binary::min, Form::tile); }
void tand(Issue& issue) { binary(issue, Binary::bit_and, Form::tile); }
void tor(Issue& issue) { binary(issue, Binary::bit_or, Form::tile); }
void txor(Issue& issue) { binary(issue, Binary::bit_xor, Form::tile); }
void tshl(Issue& issue) { binary(issue, Binary::shift_left, Form::tile); }
void tshr(Issue& issue) { binary(issue, Binary::shift_right, Form::tile); }
void trem(Issue& issue) { binary(issue, Binary::mod, Form::tile); }
void tfmod(Issue& issue) { binary(issue, Binary::fmod, Form::tile); }
void tpow(Issue& issue) { binary(issue, Binary::pow, Form::tile); }
void tprelu(Issue& issue) { binary(issue, Binary::leaky_relu, Form::tile); }
void taddrelu(Issue& issue) { binary(issue, Binary::add_relu, Form::tile); }
void tsubrelu(Issue& issue) { binary(issue, Binary::sub_relu, Form::tile); }

void tadds(Issue& issue) { binary(issue, Binary::add, Form::scalar); }
void tsubs(Issue& issue) { binary(issue, Binary::sub, Form::scalar); }
void tmuls(Issue& issue) { binary(issue, Binary::mul, Form::scalar); }
void tdivs(Issue& issue) {
  binary(issue, Binary::div, Form::scalar, issue.operand(arg::reverse) != 0);
}
void tmaxs(Issue& issue) { binary(issue, Binary::max, Form::scalar); }
void tmins(Issue& issue) { binary(issue, Binary::min, Form::scalar); }
void tands(Issue& issue) { binary(issue, Binary::bit_and, Form::scalar); }
void tors(Issue& issue) { binary(issue, Binary::bit_or, Form::scalar); }
void txors(Issue& issue) { binary(issue, Binary::bit_xor, Form::scalar); }
void tshls(Issue& issue) { binary(issue, Binary::shift_left, Form::scalar); }
void tshrs(Issue& issue) { binary(issue, Binary::shift_right, Form::scalar); }
void trems(Issue& issue) { binary(issue, Binary::mod, Form::scalar); }
void tfmods(Issue& issue) { binary(issue, Binary::fmod, Form::scalar); }
void tpows(Issue& issue) { binary(issue, Binary::pow, Form::scalar); }
void tlrelu(Issue& issue) { binary(issue, Binary::leaky_relu, Form::scalar); }

void taddc(Issue& issue) { then_add(issue, Binary::add, Form::tile); }
void tsubc(Issue& issue) { then_add(issue, Binary::sub, Form::tile); }
void taddsc(Issue& issue) { then_add(issue, Binary::add, Form::scalar); }
void tsubsc(Issue& issue) { then_add(issue, Binary::sub, Form::scalar); }
void taxpy(Issue& issue) { multiply_add(issue, Fused::add_to_dst, Form::scalar); }
void tmuladddst(Issue& issue) { multiply_add(issue, Fused::add_to_dst, Form::tile); }
void tfusedmuladd(Issue& issue) { multiply_add(issue, Fused::scale_dst, Form::tile); }
void tfusedmuladdrelu(Issue& issue) { multiply_add(issue, Fused::scale_dst_relu, Form::tile); }

void tcmp(Issue& issue) { compare(issue, Form::tile); }
void tcmps(Issue& issue) { compare(issue, Form::scalar); }
void tsel(Issue& issue) { tile::select(issue, Form::tile); }
void tsels(Issue& issue) { tile::select(issue, Form::scalar); }

void tpartadd(Issue& issue) { partial(issue, Binary::add); }
void tpartmul(Issue& issue) { partial(issue, Binary::mul); }
void tpartmax(Issue& issue) { partial(issue, Binary::max); }
void tpartmin(Issue& issue) { partial(issue, Binary::min); }
void tpartargmax(Issue& issue) { partial_extreme(issue, true); }
void tpartargmin(Issue& issue) { partial_extreme(issue, false); }

}  // namespace kiln::emu::behaviour
