// The products and Fixpipe instructions of isa/table/cube.def.
#include <fmt/core.h>

#include "emu/issue/issue.h"
#include "emu/units/cube/fixpipe.h"
#include "emu/units/cube/mad.h"
#include "emu/units/dma/limits.h"
#include "isa/table/cube.names.h"
#include "isa/types/layout.h"

namespace kiln::emu::behaviour {
namespace {

using isa::SpecialRegister;

constexpr unsigned kHf32Bit = 46;
constexpr unsigned kHf32TiesAwayBit = 47;

uint8_t unit_flag_of(uint64_t operand) {
  if (operand == 1) {
    throw Fault(FindingKind::illegal, "unit flag 1 is reserved",
                "use 0 for none, 2 to leave the flags as they are, or 3 to flip them");
  }
  return static_cast<uint8_t>(operand);
}

Mad product_of(Issue& issue, Type a_type, Type b_type) {
  return {.c = issue.operand(arg::c),
          .a = issue.operand(arg::a),
          .b = issue.operand(arg::b),
          .a_type = a_type,
          .b_type = b_type,
          .m = issue.operand(arg::m),
          .n = issue.operand(arg::n),
          .k = issue.operand(arg::k),
          .a_layout = issue.chip().l0a_layout,
          .start = static_cast<MadStart>(issue.operand(arg::start)),
          .bias = issue.operand(arg::bias),
          .overflow = cube_overflow(issue),
          .unit_flag = unit_flag_of(issue.operand(arg::unit_flag))};
}

void submit_dense(Issue& issue, Mad request) {
  request.gemv = request.m == 1 && issue.operand(arg::gemv) != 0;
  if (request.m == 1 && !request.gemv) issue.require(isa::Feature::gemv_off);
  issue.submit(Pipe::m, emu::mad(request));
}

struct Conversion {
  Type from;
  Type to;
  Rounding rounding = Rounding::nearest_even;
};

// The `mode` operand: these, and then each of kScaled with one parameter and with a table.
constexpr Conversion kCasts[] = {
    {Type::none, Type::none}, {Type::f32, Type::f16}, {Type::f32, Type::bf16}};
constexpr Conversion kScaled[] = {
    {Type::i32, Type::f16},
    {Type::i32, Type::i8},
    {Type::f32, Type::i8},
    {Type::i32, Type::i4},
    {Type::f32, Type::i4},
    {Type::i32, Type::i16},
    {Type::i32, Type::bf16},
    {Type::f32, Type::f16},
    {Type::f32, Type::bf16},
    {Type::f32, Type::f32},
    {Type::f32, Type::e4m3},
    {Type::f32, Type::hif8, Rounding::nearest_away},
    {Type::f32, Type::hif8, Rounding::hybrid},
};

// `fix_config` holds the address of the table of negative scales in 7:0, in units of 64 bytes, and
// that of the table of parameters in 15:8, in units of 128.
void set_conversion(Issue& issue, Fixpipe& request, uint64_t mode) {
  Conversion conversion = {issue.type(), issue.type()};
  const uint64_t tables = issue.special(SpecialRegister::fix_config);
  if (mode >= std::size(kCasts)) {
    const uint64_t scaled = mode - std::size(kCasts);
    conversion = kScaled[scaled / 2];
    request.scaling = scaled % 2 == 0 ? Scaling::scalar : Scaling::per_column;
    request.parameter =
        scaled % 2 == 0 ? issue.special(SpecialRegister::fix_quant) : bit_field(tables, 8, 8) * 128;
    if (is_float(conversion.to) && (conversion.from == Type::f32 || conversion.to != Type::f16)) {
      issue.require(isa::Feature::fix_scaled_float);
    }
  } else if (mode != 0) {
    conversion = kCasts[mode];
  }
  request.src_type = conversion.from;
  request.dst_type = conversion.to;
  request.rounding = conversion.rounding;
  request.sign_from_parameter = true;
  request.negative_scale = request.activation == Activation::per_column
                               ? bit_field(tables, 0, 8) * 64
                               : issue.special(SpecialRegister::leaky_alpha);
}

// `fix_nd` holds the number of matrices in 15:0, their source stride in rows of L0C in 31:16, and
// their destination stride in elements in 63:32; all zeros is one matrix. For DN, `fix_channel`
// holds the source's row stride in 63:48.
Fixpipe fixpipe_of(Issue& issue, Space to) {
  constexpr Layout kLayouts[] = {Layout::nd, Layout::nz, Layout::dn};
  Fixpipe request{.dst = {to, issue.operand(arg::dst)},
                  .src = issue.operand(arg::src),
                  .m = issue.operand(arg::m),
                  .n = issue.operand(arg::n),
                  .src_rows = issue.operand(arg::src_rows),
                  .layout = kLayouts[issue.operand(arg::layout)],
                  .split_channels = issue.operand(arg::split) != 0,
                  .activation = static_cast<Activation>(issue.operand(arg::activation)),
                  .overflow = cube_overflow(issue),
                  .atomic = atomic_mode(issue),
                  .unit_flag = unit_flag_of(issue.operand(arg::unit_flag))};
  set_conversion(issue, request, issue.operand(arg::mode));
  request.dst_step = issue.operand(arg::stride_unit) != 0
                         ? issue.operand(arg::dst_stride) * kBlockBytes
                         : bytes_of(request.dst_type, issue.operand(arg::dst_stride));
  if (issue.operand(arg::clip) != 0) request.clip = issue.special(SpecialRegister::fix_clip);
  const uint64_t batch = issue.special(SpecialRegister::fix_nd);
  if (request.layout != Layout::nz && batch != 0) {
    request.matrices = {bit_field(batch, 0, 16),
                        bytes_of(request.dst_type, bit_field(batch, 32, 32)),
                        bytes_of(request.src_type, bit_field(batch, 16, 16) * kFractalRows)};
  }
  if (request.layout == Layout::dn) {
    issue.require(isa::Feature::nz2dn);
    const uint64_t stride = bit_field(issue.special(SpecialRegister::fix_channel), 48, 16);
    if (stride != 0) request.src_row_stride = stride;
  }
  return request;
}

void submit_fixpipe(Issue& issue, const Fixpipe& request) {
  const uint64_t columns = request.split_channels ? kFractalRows / 2 : kFractalRows;
  if (request.layout == Layout::nz && request.n % columns != 0) {
    issue.report(FindingKind::align, Severity::warning,
                 fmt::format("Fixpipe writes {} columns as NZ, which is documented only for "
                             "multiples of {}",
                             request.n, columns),
                 "round nSize up, or write ND");
  }
  Payload payload = fixpipe(request);
  if (request.layout == Layout::nd && !request.atomic.active()) {
    check_own_overlap(issue, payload, request.dst.run(bytes_of(request.dst_type, request.n)),
                      Loops{Loop{request.m, request.dst_step}, request.matrices});
  }
  issue.submit(Pipe::fix, std::move(payload));
}

}  // namespace

void mad(Issue& issue) {
  Mad request = product_of(issue, issue.type(), issue.type());
  if (request.a_type == Type::f32) {
    if (issue.operand(arg::k_align) != 0) request.a_cols = round_up(request.k, kFractalRows);
    const uint64_t ctrl = issue.special(SpecialRegister::ctrl);
    if (bit_field(ctrl, kHf32Bit, 1) != 0) {
      request.hf32_mantissa_bits = issue.chip().hf32_mantissa_bits;
    }
    if (bit_field(ctrl, kHf32TiesAwayBit, 1) != 0) request.hf32_rounding = Rounding::nearest_away;
  }
  submit_dense(issue, request);
}

void mad_fp8(Issue& issue) { submit_dense(issue, product_of(issue, issue.type(0), issue.type(1))); }

void mad_mx(Issue& issue) {
  Mad request = product_of(issue, issue.type(0), issue.type(1));
  request.mx = true;
  submit_dense(issue, request);
}

void mad_sp(Issue& issue) {
  Mad request = product_of(issue, Type::i8, Type::i8);
  request.sparse = true;
  issue.submit(Pipe::m, emu::mad(request));
}

void copy_matrix_cc_to_gm(Issue& issue) {
  const Fixpipe request = fixpipe_of(issue, Space::gm);
  if (request.layout == Layout::nz && request.dst.address % kBlockBytes != 0) {
    issue.report(FindingKind::align, Severity::error,
                 fmt::format("Fixpipe writes NZ to GM {:#x}, which is not a multiple of 32",
                             request.dst.address),
                 "align the destination to 32 bytes, or write ND");
  }
  submit_fixpipe(issue, request);
}

void copy_matrix_cc_to_cbuf(Issue& issue) { submit_fixpipe(issue, fixpipe_of(issue, Space::l1)); }

void copy_matrix_cc_to_ub(Issue& issue) {
  Fixpipe request = fixpipe_of(issue, Space::ub);
  const auto target = static_cast<unsigned>(issue.operand(arg::target));
  if (target >= 2) {
    const Halves halves = target == 2 ? Halves::rows : Halves::columns;
    return issue.submit(Pipe::fix, fixpipe_to_both(request, halves, issue.core()));
  }
  request.dst.owner = aiv_of(issue.core(), target);
  submit_fixpipe(issue, request);
}

}  // namespace kiln::emu::behaviour
