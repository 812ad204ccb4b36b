#include <fmt/core.h>

#include "emu/units/cube/mad.h"
#include "emu/units/tile/transfer.h"
#include "isa/table/rows.h"
#include "isa/table/tile.names.h"

namespace kiln::emu::tile {
namespace {

struct Product {
  MadStart start = MadStart::zero;
  bool gemv = false;
  bool mx = false;
};

void require_layout(const Issue& issue, const View& view, Layout layout, const char* fix) {
  if (view.layout == layout) return;
  refuse(issue,
         fmt::format("{} is {}, where the Cube of {} reads {}", view.name(), name_of(view.layout),
                     issue.chip().name, name_of(layout)),
         fix);
}

void check_operands(const Issue& issue, const View& c, const View& a, const View& b, bool gemv) {
  constexpr const char* kOwnOrder = "declare it without `layout=`, for the chip's own order";
  require_space(issue, c, Space::l0c);
  require_space(issue, a, Space::l0a);
  require_space(issue, b, Space::l0b);
  if (gemv) {
    require_layout(issue, a, Layout::nd, "declare it as one row with `layout=nd`");
    require_valid(issue, a, {1, a.valid.cols});
  } else {
    require_layout(issue, a, issue.chip().l0a_layout, kOwnOrder);
  }
  require_layout(issue, b, Layout::zn, kOwnOrder);
  require_layout(issue, c, Layout::nz, kOwnOrder);
  require_type(issue, c, {accumulator_of(a.type)});
  if (a.type == Type::i4) issue.require(isa::Row::mad, Type::i4);
  if (a.valid.cols != b.valid.rows) {
    refuse(issue,
           fmt::format("{} is {} and {} is {}, so their inner sizes differ", a.name(),
                       text_of(a.valid), b.name(), text_of(b.valid)),
           "extract the same range of k for both; for a transposed operand use textract.t");
  }
}

void multiply(Issue& issue, const Product& product) {
  const View a = view_of(issue, arg::a);
  const View b = view_of(issue, arg::b);
  check_operands(issue, view_of(issue, arg::c), a, b, product.gemv);
  const Extent size{a.valid.rows, b.valid.cols};
  const bool accumulates = product.start == MadStart::accumulate;
  if (accumulates) require_valid(issue, view_of(issue, arg::c), size);
  const View c = resized(issue, arg::c, size);
  if (size.empty() || a.valid.empty()) return;

  Mad request{.c = c.base.address,
              .a = a.base.address,
              .b = b.base.address,
              .a_type = a.type,
              .b_type = b.type,
              .m = size.rows,
              .n = size.cols,
              .k = a.valid.cols,
              .a_layout = issue.chip().l0a_layout,
              .start = product.start,
              .gemv = product.gemv,
              .mx = product.mx,
              .overflow = cube_overflow(issue),
              .unit_flag = unit_flag_of(issue)};
  std::optional<View> bias;
  if (product.start == MadStart::bias) {
    bias = view_of(issue, arg::bias);
    require_space(issue, *bias, Space::bt);
    require_same_type(issue, *bias, c);
    require_valid(issue, *bias, {1, size.cols});
    request.bias = bias->start().address;
  }
  Payload payload = mad(request);
  for (const View* view : {&c, &a, &b}) name_tile(payload, *view);
  if (bias) name_tile(payload, *bias);

  const uint64_t fractals = ceil_div(size.rows, kFractalRows) * ceil_div(size.cols, kFractalRows);
  if (accumulates && fractals < issue.chip().ordered_mad_fractals) issue.submit_barrier(Pipe::m);
  issue.submit(Pipe::m, std::move(payload));
}

MadStart start_by_init(const Issue& issue) {
  return issue.operand(arg::init) != 0 ? MadStart::zero : MadStart::accumulate;
}

void multiply_mx(Issue& issue, bool gemv) {
  const MadStart start = start_by_init(issue);
  const bool biased = start == MadStart::zero && issue.given(arg::bias);
  multiply(issue, {biased ? MadStart::bias : start, gemv, true});
}

}  // namespace
}  // namespace kiln::emu::tile

namespace kiln::emu::behaviour {
using namespace tile;

void tmatmul(Issue& issue) { multiply(issue, {}); }
void tmatmul_acc(Issue& issue) { multiply(issue, {.start = start_by_init(issue)}); }
void tmatmul_bias(Issue& issue) { multiply(issue, {.start = MadStart::bias}); }
void tmatmul_mx(Issue& issue) { multiply_mx(issue, false); }

void tgemv(Issue& issue) { multiply(issue, {.gemv = true}); }
void tgemv_acc(Issue& issue) { multiply(issue, {.start = start_by_init(issue), .gemv = true}); }
void tgemv_bias(Issue& issue) { multiply(issue, {.start = MadStart::bias, .gemv = true}); }
void tgemv_mx(Issue& issue) { multiply_mx(issue, true); }

}  // namespace kiln::emu::behaviour
