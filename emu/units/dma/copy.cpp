#include "emu/units/dma/copy.h"

#include <algorithm>
#include <cstring>

#include "emu/model/doubt.h"
#include "emu/units/dma/footprint.h"
#include "isa/numbers/convert.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu {
namespace {

using Mode = Access::Mode;

Format typed(Format format) {
  if (format.type == Type::none) format.type = Type::u8;
  return format;
}

Payload transfer(Space from, Space to, uint64_t bytes) {
  return {.work = TransferWork{.from = from, .to = to, .bytes = bytes}};
}

// Position `index` of a padded dimension, in the source. False if it is in the padding.
bool source_index(const StridedCopy::Dimension& dimension, uint64_t& index) {
  const uint64_t padded = index;
  index = std::clamp(padded, dimension.left, dimension.left + dimension.size - 1) - dimension.left;
  return index + dimension.left == padded;
}

void copy_dimension(const StridedCopy& request, size_t depth, std::byte* dst, const std::byte* src,
                    bool inside) {
  const uint64_t element = bytes_of(request.type);
  if (depth == 0) {
    const bool from_source = inside || request.pad_with_nearest;
    std::memcpy(dst, from_source ? static_cast<const void*>(src) : &request.value, element);
    return;
  }
  const StridedCopy::Dimension& dimension = request.dimensions[depth - 1];
  for (uint64_t i = 0; i < dimension.left + dimension.size + dimension.right; ++i) {
    uint64_t from = i;
    const bool here = source_index(dimension, from);
    copy_dimension(request, depth - 1, dst + i * dimension.dst_stride * element,
                   src + from * dimension.src_stride * element, inside && here);
  }
}

}  // namespace

Payload copy(const Copy& request) {
  const uint64_t bytes = total_bytes(request.bytes, request.loops);
  Payload payload = transfer(request.src.space, request.dst.space, bytes);
  if (bytes == 0) return payload;
  require_aligned(request.dst, request.loops, &Loop::dst_step);
  require_aligned(request.src, std::span(request.loops).subspan(request.packed_source ? 1 : 0),
                  &Loop::src_step);

  const Atomic atomic = atomic_for(request.dst.space, request.atomic);
  Format dst_format = typed(request.format);
  if (atomic.active()) {
    require_aligned(request.dst, bytes_of(atomic.type));
    dst_format.type = atomic.type;
    dst_format.atomic_op = static_cast<uint8_t>(atomic.op);
  }
  add_accesses(payload, request.src.run(request.bytes), request.loops, Mode::read,
               typed(request.format));
  add_accesses(payload, request.dst.run(request.bytes), request.loops,
               atomic.active() ? Mode::atomic : Mode::write, dst_format);
  // It takes a third of the room while it waits.
  if (bytes == request.bytes && !atomic.active()) {
    payload.action = [dst = request.dst, src = request.src, bytes](const Memories& memories) {
      std::memmove(dst.in(memories), src.in(memories), bytes);
    };
    return payload;
  }
  payload.action = [request, atomic](const Memories& memories) {
    for_each_burst(request.dst.in(memories), request.src.in(memories), request.loops,
                   [&](std::byte* dst, const std::byte* src) {
                     store_bytes(dst, src, request.bytes, atomic);
                   });
  };
  return payload;
}

void append(Payload& first, Payload second) {
  first.accesses.insert(first.accesses.end(), second.accesses.begin(), second.accesses.end());
  first.action = [before = std::move(first.action),
                  after = std::move(second.action)](const Memories& memories) {
    before(memories);
    after(memories);
  };
}

Payload padded_copy(const PaddedCopy& request) {
  const Copy& data = request.copy;
  const Format format = typed(data.format);
  // A group is the bursts that share one padding.
  const Loop group = request.compact ? data.loops[0] : Loop{};
  Loops groups = data.loops;
  if (request.compact) groups[0] = {};
  if (total_bytes(data.bytes, data.loops) == 0) return transfer(data.src.space, data.dst.space, 0);
  require_aligned(data.dst, groups, &Loop::dst_step);
  require_aligned(data.src, data.loops, &Loop::src_step);

  const uint64_t data_end = request.left + group.count * data.bytes;
  const uint64_t end = round_up(data_end + request.right, kBlockBytes);
  Payload payload = transfer(data.src.space, data.dst.space, total_bytes(end, groups));
  add_accesses(payload, data.src.run(data.bytes), data.loops, Mode::read, format);
  if (request.filler == Filler::unspecified) {
    add_accesses(payload, data.dst.plus(request.left).run(data_end - request.left), groups,
                 Mode::write, format);
    add_accesses(payload, data.dst.run(request.left), groups, Mode::update, {Type::u8});
    add_accesses(payload, data.dst.plus(data_end).run(end - data_end), groups, Mode::update,
                 {Type::u8});
  } else {
    add_accesses(payload, data.dst.run(end), groups, Mode::write, format);
  }
  if (request.undefined) {
    Payload padding;
    add_accesses(padding, data.dst.run(request.left), groups, Mode::write, format);
    add_accesses(padding, data.dst.plus(data_end).run(end - data_end), groups, Mode::write, format);
    Doubt doubt;
    for (const Access& access : padding.accesses) {
      if (!access.region.empty()) doubt.bytes.push_back(access.region);
    }
    payload.doubt = std::make_shared<Doubt>(std::move(doubt));
  }
  payload.action = [request, group, groups, data_end, end,
                    type = format.type](const Memories& memories) {
    const Copy& data = request.copy;
    const auto copy_group = [&](std::byte* dst, const std::byte* src) {
      for (uint64_t i = 0; i < group.count; ++i) {
        std::memmove(dst + request.left + i * data.bytes, src + i * group.src_step, data.bytes);
      }
      if (request.filler == Filler::unspecified) return;
      uint64_t value = request.value;
      if (request.filler == Filler::first_element) {
        value = 0;
        std::memcpy(&value, src, std::min(bytes_of(type), data.bytes));
      }
      fill_bytes(dst, request.left, type, value);
      fill_bytes(dst + data_end, end - data_end, type, value);
    };
    for_each_burst(data.dst.in(memories), data.src.in(memories), groups, copy_group);
  };
  return payload;
}

Payload fill(const Fill& request) {
  const uint64_t bytes = total_bytes(request.bytes, request.loops);
  Payload payload = transfer(request.dst.space, request.dst.space, bytes);
  std::get<TransferWork>(payload.work).kind = TransferWork::Kind::fill;
  if (bytes == 0) return payload;
  require_aligned(request.dst, kBlockBytes);
  const Format format = typed(request.format);
  add_accesses(payload, request.dst.run(request.bytes), request.loops, Mode::write, format);
  payload.action = [request, type = format.type](const Memories& memories) {
    std::byte* start = request.dst.in(memories);
    for_each_burst(start, start, request.loops, [&](std::byte* dst, const std::byte*) {
      fill_bytes(dst, request.bytes, type, request.value);
    });
  };
  return payload;
}

Payload converting_copy(const ConvertingCopy& request) {
  const uint64_t burst = bytes_of(request.dst_type, request.elements);
  const uint64_t bytes = total_bytes(burst, request.loops);
  Payload payload = transfer(request.src.space, request.dst.space, bytes);
  if (bytes == 0) return payload;
  require_aligned(request.dst, request.loops, &Loop::dst_step);
  require_aligned(request.src, request.loops, &Loop::src_step);
  add_accesses(payload, request.src.run(bytes_of(request.src_type, request.elements)),
               request.loops, Mode::read, {request.src_type});
  add_accesses(payload, request.dst.run(burst), request.loops, Mode::write, {request.dst_type});
  payload.action = [request](const Memories& memories) {
    for_each_burst(request.dst.in(memories), request.src.in(memories), request.loops,
                   [&](std::byte* dst, const std::byte* src) {
                     convert_array(request.dst_type, dst, request.src_type, src, request.elements);
                   });
  };
  return payload;
}

Payload strided_copy(const StridedCopy& request) {
  const uint64_t element = bytes_of(request.type);
  std::array<Loop, 5> reads;
  std::array<Loop, 5> writes;
  for (size_t i = 0; i < reads.size(); ++i) {
    const StridedCopy::Dimension& dimension = request.dimensions[i];
    reads[i] = {dimension.size, dimension.dst_stride * element, dimension.src_stride * element};
    writes[i] = reads[i];
    writes[i].count += dimension.left + dimension.right;
  }
  if (total_bytes(element, reads) == 0) return transfer(request.src.space, request.dst.space, 0);
  Payload payload = transfer(request.src.space, request.dst.space, total_bytes(element, writes));
  // In order of step, runs merge as far as they can; past three strides, regions multiply.
  std::ranges::sort(reads, {}, &Loop::src_step);
  std::ranges::sort(writes, {}, &Loop::dst_step);
  add_accesses(payload, request.src.run(element), reads, Mode::read, {request.type});
  add_accesses(payload, request.dst.run(element), writes, Mode::write, {request.type});
  payload.action = [request](const Memories& memories) {
    copy_dimension(request, request.dimensions.size(), request.dst.in(memories),
                   request.src.in(memories), true);
  };
  return payload;
}

}  // namespace kiln::emu
