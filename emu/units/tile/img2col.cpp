// An NZ tile with a row for each pixel and a column for each channel is an NC1HWC0 map, except
// that its planes are padded to whole fractals. Each plane is therefore a load of its own.
#include <fmt/core.h>

#include <algorithm>

#include "emu/units/cube/load.h"
#include "emu/units/tile/queue.h"
#include "isa/table/tile.names.h"

namespace kiln::emu::tile {
namespace {

Img2col geometry_of(const Issue& issue, Type type) {
  Img2col request;
  request.type = type;
  request.map = {issue.operand(arg::height), issue.operand(arg::width)};
  request.channels = c0_of(type);
  request.filter = {issue.operand(arg::filter_h), issue.operand(arg::filter_w)};
  request.stride = {issue.operand(arg::stride), issue.operand(arg::stride)};
  request.dilation = {issue.operand(arg::dilation), issue.operand(arg::dilation)};
  request.pad_top = issue.operand(arg::top);
  request.pad_bottom = issue.operand(arg::bottom);
  request.pad_left = issue.operand(arg::left);
  request.pad_right = issue.operand(arg::right);
  request.pad_value = issue.given(arg::pad) ? issue.number(arg::pad, type) : 0;
  return request;
}

uint64_t output_pixels(const Issue& issue, const Img2col& request) {
  const auto positions = [&](uint64_t padded, uint64_t filter) {
    const uint64_t reach = (filter - 1) * request.dilation.h + 1;
    if (reach > padded) {
      refuse(issue, fmt::format("the filter spans {} pixels of a padded map of {}", reach, padded),
             "use a larger map, or more padding");
    }
    return (padded - reach) / request.stride.h + 1;
  };
  return positions(request.map.h + request.pad_top + request.pad_bottom, request.filter.h) *
         positions(request.map.w + request.pad_left + request.pad_right, request.filter.w);
}

}  // namespace
}  // namespace kiln::emu::tile

namespace kiln::emu::behaviour {
using namespace tile;

void timg2col(Issue& issue) {
  const View src = view_of(issue, arg::src);
  View dst = view_of(issue, arg::dst);
  require_space(issue, src, Space::l1);
  require_space(issue, dst, Space::l0a);
  require_same_type(issue, dst, src);
  if (src.layout != Layout::nz || !dst.fractal()) {
    refuse(issue, fmt::format("{} or {} has a layout of its own", dst.name(), src.name()),
           "declare both without `layout=`");
  }
  Img2col request = geometry_of(issue, src.type);
  require_valid(issue, src, {request.map.h * request.map.w, src.valid.cols});

  const uint64_t c0 = c0_of(src.type);
  const uint64_t plane_cols = request.filter.h * request.filter.w * c0;
  View matrix = src;  // only for its bounds
  matrix.corner = {};
  matrix.shape = {output_pixels(issue, request), ceil_div(src.valid.cols, c0) * plane_cols};
  const Extent offset = corner_operands(issue);
  const View origin = matrix.part(offset, {});
  const Extent size =
      size_operands(issue, {std::min(matrix.shape.rows - offset.rows, dst.shape.rows),
                            std::min(matrix.shape.cols - offset.cols, dst.shape.cols)});
  dst = resized(issue, arg::dst, origin.part({}, size).valid);
  if (offset.cols % c0 != 0) {
    throw Fault(FindingKind::align, fmt::format("column {} is inside a fractal", offset.cols),
                fmt::format("start at a multiple of {} columns", c0));
  }
  if (size.empty()) return;

  mark_resident(issue, src);
  request.row = offset.rows;
  request.rows = size.rows;
  for (uint64_t done = 0; done < size.cols; done += request.cols) {
    request.col = (offset.cols + done) % plane_cols;
    request.cols = std::min(plane_cols - request.col, size.cols - done);
    request.src = src.start().plus((offset.cols + done) / plane_cols * src.pitch());
    request.dst = {dst.base.plus(bytes_of(dst.type, dst.storage().offset(0, done))), dst.storage()};
    Payload payload = img2col(request);
    name_tile(payload, dst);
    describe_tile(payload, src);
    issue.submit(Pipe::mte1, std::move(payload));
  }
}

}  // namespace kiln::emu::behaviour
