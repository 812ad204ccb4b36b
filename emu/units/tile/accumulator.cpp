// The way out of L0C.
#include <fmt/core.h>

#include "emu/units/tile/transfer.h"
#include "isa/table/tile.names.h"

namespace kiln::emu::tile {
namespace {

uint64_t scalar_parameter(const Issue& issue, Type type) {
  constexpr uint64_t kScaleBits = 0xffffe000;
  constexpr uint64_t kOne = 0x3f800000;
  const uint64_t bits = issue.given(arg::scale) ? issue.number(arg::scale, Type::f32) : kOne;
  const uint64_t offset = issue.operand(arg::offset) & low_mask(9);
  return (bits & kScaleBits) | offset << 37 | uint64_t{type == Type::i8} << 46;
}

}  // namespace

uint8_t unit_flag_of(const Issue& issue) {
  const uint64_t flag = issue.operand(arg::unit_flag);
  if (flag == 1) refuse(issue, "unit_flag is 1", "use 0 (off), 2 (wait) or 3 (wait, then flip)");
  return static_cast<uint8_t>(flag);
}

Fixpipe drain_request(Issue& issue, const View& src, const View& part, Type type, Layout layout) {
  if (src.layout != Layout::nz) {
    refuse(issue, fmt::format("{} is {}", src.name(), name_of(src.layout)), "L0C holds only nz");
  }
  if (part.corner.cols % kFractalRows != 0) {
    throw Fault(FindingKind::align,
                fmt::format("column {} of {} is inside a fractal", part.corner.cols, src.name()),
                "start at a multiple of 16 columns");
  }
  // Fixpipe would give the last columns rows narrower than a block, which no tile can describe.
  if (layout == Layout::nz && round_up(part.valid.cols, kFractalRows) % c0_of(type) != 0) {
    throw Fault(
        FindingKind::align,
        fmt::format("{} columns of {} do not fill whole fractals", part.valid.cols, name_of(type)),
        fmt::format("use a multiple of {} columns, or a row-major destination", c0_of(type)));
  }
  issue.require(type);
  Fixpipe request;
  request.src = src.base.address +
                bytes_of(src.type, src.storage().offset(part.corner.rows, part.corner.cols));
  request.src_type = src.type;
  request.dst_type = type;
  request.layout = layout;
  request.split_channels = layout == Layout::nz && bits_of(type) == 32;
  request.m = part.valid.rows;
  request.n = part.valid.cols;
  request.src_rows = round_up(src.valid.rows, kFractalRows);
  request.activation = issue.operand(arg::relu) != 0 ? Activation::relu : Activation::none;
  request.overflow = cube_overflow(issue);
  request.unit_flag = unit_flag_of(issue);

  const bool scalar = issue.given(arg::scale) || issue.given(arg::offset);
  const bool only_scaled = bits_of(type) <= 8 || (src.type == Type::i32 && type != Type::i32);
  if (issue.given(arg::scales)) {
    if (scalar)
      refuse(issue, "both `scales` and `scale` or `offset` are given", "keep one of them");
    const View scales = view_of(issue, arg::scales);
    require_space(issue, scales, Space::fb);
    require_type(issue, scales, {Type::u64});
    require_valid(issue, scales, {1, request.n});
    request.scaling = Scaling::per_column;
    request.parameter = scales.start().address;
  } else if (scalar || only_scaled) {
    request.scaling = Scaling::scalar;
    request.parameter = scalar_parameter(issue, type);
  }
  const bool scaled_float = src.type == Type::f32 ? is_float(type) : type == Type::bf16;
  if (request.scaling != Scaling::none && scaled_float &&
      !issue.chip().has(isa::Feature::l0c_to_ub)) {
    throw Fault(FindingKind::unsupported,
                fmt::format("Fixpipe on {} cannot scale {} into {}", issue.chip().name,
                            name_of(src.type), name_of(type)),
                "store it unscaled, and scale it on the vector unit");
  }
  return request;
}

void submit_drain(Issue& issue, Payload payload, const View& src, const View& part) {
  // The Cube set the unit flags of whole fractals, so those of the padding must be cleared too.
  if (payload.unit_flag != 0 && part.valid == src.valid) {
    std::erase_if(payload.accesses,
                  [](const Access& access) { return access.region.space == Space::l0c; });
    const uint64_t bytes = bytes_of(src.type, src.storage().elements());
    payload.accesses.push_back({src.base.run(bytes), Access::Mode::read, src.format()});
  }
  name_tile(payload, src);
  if (issue.given(arg::scales)) name_tile(payload, view_of(issue, arg::scales));
  issue.submit(Pipe::fix, std::move(payload));
}

void require_no_fixpipe(const Issue& issue, const View& src) {
  for (const auto option : {arg::relu, arg::scale, arg::offset, arg::scales, arg::unit_flag}) {
    if (!issue.given(option)) continue;
    refuse(issue, fmt::format("{} is in {}", src.name(), name_of(src.space())),
           "relu, scale, offset, scales and unit_flag apply only on the way out of L0C");
  }
}

}  // namespace kiln::emu::tile
