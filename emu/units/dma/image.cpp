#include "emu/units/dma/image.h"

#include <algorithm>
#include <optional>

#include "emu/model/finding.h"
#include "emu/units/dma/footprint.h"
#include "isa/types/layout.h"

namespace kiln::emu {
namespace {

using Pixels = ImageLoad::Pixels;
using Border = ImageLoad::Border;
using Colour = std::array<int, 3>;

uint64_t source_bytes(Pixels pixels) {
  return pixels == Pixels::xrgb8888 ? 4 : (pixels == Pixels::rgb888 ? 3 : 1);
}

uint64_t pixel_bytes(const ImageLoad& request) {
  return request.four_channels ? bytes_of(request.type, 4) : kBlockBytes;
}

// The position in the crop that a position of the bordered image shows.
std::optional<uint64_t> inside(Border border, uint64_t at, uint64_t before, uint64_t size,
                               uint64_t after) {
  if (at >= before && at < before + size) return at - before;
  const bool leading = at < before;
  switch (border) {
    case Border::edge:
      return leading ? 0 : size - 1;
    case Border::block:
      return leading ? at : at - before - after;
    case Border::mirror:
      return leading ? before - 1 - at : 2 * size + before - 1 - at;
    default:
      return std::nullopt;
  }
}

Colour colour_at(const ImageLoad& request, const Memories& memories, uint64_t x, uint64_t y) {
  const std::byte* pixel =
      request.src.plus((y * request.src_width + x) * source_bytes(request.pixels)).in(memories);
  Colour colour = {std::to_integer<int>(pixel[0])};
  const bool yuv = source_bytes(request.pixels) == 1;
  if (request.pixels == Pixels::yuv420sp) {
    const std::byte* pair = request.chroma.plus(y / 2 * request.src_width + x / 2 * 2).in(memories);
    colour[1] = std::to_integer<int>(pair[request.swap ? 1 : 0]);
    colour[2] = std::to_integer<int>(pair[request.swap ? 0 : 1]);
  } else if (!yuv) {
    if (request.pixels == Pixels::xrgb8888 && request.x_first) ++pixel;
    for (size_t i = 0; i < 3; ++i)
      colour[request.swap ? 2 - i : i] = std::to_integer<int>(pixel[i]);
  }
  if (!request.convert_colours) return colour;
  Colour converted;
  for (size_t out = 0; out < 3; ++out) {
    int sum = 128;
    for (size_t in = 0; in < 3; ++in) {
      sum += request.channels[out].weights[in] *
             (colour[in] - (yuv ? request.channels[in].bias_in : 0));
    }
    converted[out] = std::clamp(sum / 256 + (yuv ? 0 : request.channels[out].bias_out), 0, 255);
  }
  return converted;
}

uint64_t element_of(Type type, const ImageLoad::Channel& channel, int value) {
  if (type == Type::u8) return static_cast<uint64_t>(value);
  if (type == Type::i8) return encode_number(type, value - channel.mean);
  return encode_number(type, (value - channel.mean - decode_number(type, channel.minimum)) *
                                 decode_number(type, channel.scale));
}

void execute(const ImageLoad& request, const Memories& memories) {
  const size_t channels = request.pixels == Pixels::yuv400 && !request.convert_colours ? 1 : 3;
  std::byte* dst = request.dst.in(memories);
  for (uint64_t row = 0; row < request.top + request.height + request.bottom; ++row) {
    const auto y = inside(request.border, row, request.top, request.height, request.bottom);
    for (uint64_t col = 0; col < request.left + request.width + request.right; ++col) {
      const auto x = inside(request.border, col, request.left, request.width, request.right);
      const Colour colour =
          x && y ? colour_at(request, memories, request.x + *x, request.y + *y) : Colour{};
      fill_bytes(dst, pixel_bytes(request), request.type, request.channel_value);
      for (size_t i = 0; i < channels; ++i) {
        const ImageLoad::Channel& channel = request.channels[i];
        store_element(request.type, dst, i,
                      x && y ? element_of(request.type, channel, colour[i]) : channel.border_value);
      }
      dst += pixel_bytes(request);
    }
  }
}

}  // namespace

Payload load_image(const ImageLoad& request) {
  if ((request.border == Border::block || request.border == Border::mirror) &&
      (std::max(request.left, request.right) > request.width ||
       std::max(request.top, request.bottom) > request.height)) {
    throw Fault(FindingKind::illegal, "a border copied from the image is wider than the image",
                "narrow the border, or fill it with a constant or the edge");
  }
  const uint64_t bytes = (request.top + request.height + request.bottom) *
                         (request.left + request.width + request.right) * pixel_bytes(request);
  Payload payload{.work = TransferWork{.from = Space::gm,
                                       .to = request.dst.space,
                                       .kind = TransferWork::Kind::reformat,
                                       .bytes = bytes}};
  const auto add_rows = [&](const Place& plane, uint64_t x, uint64_t y, uint64_t width,
                            uint64_t height, uint64_t unit) {
    const Place first = plane.plus((y * request.src_width + x) * unit);
    payload.accesses.push_back({first.run(width * unit).repeated(height, request.src_width * unit),
                                Access::Mode::read,
                                {Type::u8}});
  };
  add_rows(request.src, request.x, request.y, request.width, request.height,
           source_bytes(request.pixels));
  if (request.pixels == Pixels::yuv420sp) {
    const uint64_t x = request.x / 2 * 2;
    add_rows(request.chroma, x, request.y / 2, round_up(request.x + request.width, 2) - x,
             ceil_div(request.y + request.height, 2) - request.y / 2, 1);
  }
  payload.accesses.push_back({request.dst.run(bytes), Access::Mode::write, {request.type}});
  payload.action = [request](const Memories& memories) { execute(request, memories); };
  return payload;
}

}  // namespace kiln::emu
