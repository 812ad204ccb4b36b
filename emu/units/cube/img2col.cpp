// The window is gathered into NZ a segment at a time, then moved into the destination's layout.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "emu/model/finding.h"
#include "emu/units/cube/load.h"
#include "emu/units/dma/footprint.h"

namespace kiln::emu {
namespace {

constexpr uint64_t kPadding = UINT64_MAX;
constexpr uint64_t kMaxWindowBytes = 1 << 20;

// Where each segment of the window comes from. A segment is the channels of one map position that
// lie together: a block, or less if there is a narrow last plane.
struct Gather {
  uint64_t rows = 0;  // with all repeats, in whole fractals
  uint64_t cols = 0;
  uint64_t segment = 0;             // elements
  std::vector<uint64_t> addresses;  // column by column
};

uint64_t outputs(uint64_t padded, uint64_t filter, uint64_t dilation, uint64_t stride) {
  const uint64_t span = (filter - 1) * dilation + 1;
  if (padded < span) return 0;
  return stride == 0 ? 1 : (padded - span) / stride + 1;
}

// The position in the whole img2col matrix of position `index` of the repeated windows.
uint64_t source_position(uint64_t index, uint64_t start, uint64_t extent, uint64_t unit,
                         uint64_t repeat_stride) {
  const uint64_t padded = round_up(extent, unit);
  if (index % padded >= extent) return kPadding;
  return start + index / padded * repeat_stride * unit + index % padded;
}

void locate_column(const Img2col& request, uint64_t col, uint64_t* addresses, uint64_t rows) {
  const uint64_t c0 = c0_of(request.type);
  const uint64_t taps = request.filter.h * request.filter.w;
  if (col >= request.channels * taps) return;
  const uint64_t plane = std::min(col / (taps * c0), request.channels / c0);
  const uint64_t width = std::min(c0, request.channels - plane * c0);
  const uint64_t tap = (col - plane * taps * c0) / width;
  const uint64_t first = request.src.address + plane * request.map.h * request.map.w * kBlockBytes +
                         bytes_of(request.type, (col - plane * taps * c0) % width);
  const uint64_t out_h = outputs(request.map.h + request.pad_top + request.pad_bottom,
                                 request.filter.h, request.dilation.h, request.stride.h);
  const uint64_t out_w = outputs(request.map.w + request.pad_left + request.pad_right,
                                 request.filter.w, request.dilation.w, request.stride.w);
  // Above and left of the map, these wrap round to large numbers.
  const uint64_t top = tap / request.filter.w * request.dilation.h - request.pad_top;
  const uint64_t left = tap % request.filter.w * request.dilation.w - request.pad_left;
  for (uint64_t i = 0; i < rows; ++i) {
    const uint64_t row =
        source_position(i, request.row, request.rows, kFractalRows, request.repeat_stride);
    if (row >= out_h * out_w) continue;
    const uint64_t h = row / out_w * request.stride.h + top;
    const uint64_t w = row % out_w * request.stride.w + left;
    if (h >= request.map.h || w >= request.map.w) continue;
    const uint64_t address = first + (h * request.map.w + w) * bytes_of(request.type, width);
    addresses[i] = request.boundary == 0 ? address : address % request.boundary;
  }
}

Gather plan(const Img2col& request) {
  const uint64_t c0 = c0_of(request.type);
  const uint64_t narrow = request.channels % c0;
  const bool bad_plane = narrow != 0 && (c0 % narrow != 0 || narrow * bits_of(request.type) < 32);
  if (request.col % c0 != 0 || bad_plane) {
    throw Fault(FindingKind::align,
                fmt::format("img2col starts at column {} of a map with {} channels, and C0 is {}",
                            request.col, request.channels, c0),
                "start at a multiple of C0, and let the channels beyond a multiple of C0 be a "
                "power of two that fills at least 4 bytes");
  }
  const uint64_t down = request.repeat_along_cols ? 1 : request.repeats;
  const uint64_t across = request.repeat_along_cols ? request.repeats : 1;
  Gather gather{round_up(request.rows, kFractalRows) * down,
                round_up(request.cols, c0) * across,
                narrow == 0 ? c0 : narrow,
                {}};
  if (bytes_of(request.type, gather.rows * gather.cols) > kMaxWindowBytes) {
    throw Fault(FindingKind::bounds,
                fmt::format("an img2col window of {} x {} does not fit in {}", gather.rows,
                            gather.cols, name_of(request.dst.place.space)),
                "load a smaller window");
  }
  gather.addresses.assign(gather.rows * gather.cols / gather.segment, kPadding);
  for (uint64_t j = 0; j < gather.cols; j += gather.segment) {
    const uint64_t col = source_position(j, request.col, request.cols, c0, request.repeat_stride);
    locate_column(request, col, &gather.addresses[j / gather.segment * gather.rows], gather.rows);
  }
  return gather;
}

// Neighbouring segments become runs, and evenly spaced runs become regions.
void add_reads(Payload& payload, const Place& src, std::vector<uint64_t> addresses, uint64_t bytes,
               const Format& format) {
  std::erase(addresses, kPadding);
  if (!std::ranges::is_sorted(addresses)) std::ranges::sort(addresses);
  for (size_t i = 0; i < addresses.size();) {
    const uint64_t start = addresses[i];
    uint64_t end = start;
    for (; i < addresses.size() && addresses[i] <= end; ++i) end = addresses[i] + bytes;
    if (!payload.accesses.empty() && payload.accesses.back().region.run == end - start) {
      Region& last = payload.accesses.back().region;
      Region::Stride& stride = last.strides[0];
      if (stride.count == 1) stride.step = start - last.base;
      if (last.base + stride.count * stride.step == start) {
        ++stride.count;
        continue;
      }
    }
    payload.accesses.push_back(
        {Place{src.space, start, src.owner}.run(end - start), Access::Mode::read, format});
  }
}

}  // namespace

Payload img2col(const Img2col& request) {
  TransferWork work{.from = request.src.space,
                    .to = request.dst.place.space,
                    .kind = TransferWork::Kind::img2col,
                    .stride = static_cast<uint32_t>(request.stride.w)};
  if (std::min({request.map.h, request.map.w, request.channels, request.filter.h, request.filter.w,
                request.rows, request.cols, request.repeats}) == 0) {
    return {.work = work};
  }
  require_aligned(request.src);
  require_aligned(request.dst.place);
  auto gather = std::make_shared<const Gather>(plan(request));
  const uint64_t c0 = c0_of(request.type);
  const uint64_t segment_bytes = bytes_of(request.type, gather->segment);
  const uint64_t rows = gather->rows - round_up(request.rows, kFractalRows) + request.rows;
  GridLoad move{request.dst.window(0, 0, rows, gather->cols),
                {{},
                 gather->rows / kFractalRows,
                 gather->cols / c0,
                 kFractalBytes,
                 gather->rows * kBlockBytes},
                request.type,
                request.dst.mirrored()};
  if (request.dst_pitch != 0) move.dst.col_step = request.dst_pitch;

  const Loops writes = {Loop{move.dst.rows, move.dst.row_step},
                        Loop{move.dst.cols, move.dst.col_step}};
  work.bytes = total_bytes(kFractalBytes, writes);
  Payload payload{.work = work};
  const bool several_planes = request.cols > c0 * request.filter.h * request.filter.w;
  add_reads(payload, request.src, gather->addresses, segment_bytes,
            gather->segment != c0
                ? Format{request.type}
                : fractal_format(request.type,
                                 several_planes ? request.map.h * request.map.w * kBlockBytes : 0));
  add_accesses(payload, move.dst.place.run(kFractalBytes), writes, Access::Mode::write,
               fractal_format(request.type, move.dst.cols > 1 ? move.dst.col_step : 0));
  if (work.bytes == 0) return payload;
  payload.action = [gather, move, segment_bytes, src = request.src,
                    pad = request.pad_value](const Memories& memories) {
    std::vector<std::byte> window(gather->addresses.size() * segment_bytes);
    fill_bytes(window.data(), window.size(), move.type, pad);
    const std::byte* l1 = Place{src.space, 0, src.owner}.in(memories);
    const uint64_t* address = gather->addresses.data();
    for (uint64_t x = 0; x < bytes_of(move.type, gather->cols); x += segment_bytes) {
      std::byte* to = window.data() + x / kBlockBytes * move.src.col_step + x % kBlockBytes;
      for (uint64_t row = 0; row < gather->rows; ++row, ++address, to += kBlockBytes) {
        if (*address != kPadding) std::memcpy(to, l1 + *address, segment_bytes);
      }
    }
    move_grid(move, move.dst.place.in(memories), window.data());
  };
  return payload;
}

}  // namespace kiln::emu
