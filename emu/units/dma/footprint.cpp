#include "emu/units/dma/footprint.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "emu/model/finding.h"
#include "isa/numbers/convert.h"
#include "isa/types/layout.h"

namespace kiln::emu {
namespace {

uint64_t alignment_of(Space space) {
  switch (space) {
    case Space::gm:
      return 1;
    case Space::l0a:
    case Space::l0b:
      return kFractalBytes;
    case Space::l0c:
    case Space::bt:
    case Space::fb:
      return 2 * kBlockBytes;
    default:
      return kBlockBytes;
  }
}

void add_walk(Payload& payload, Access access, std::span<const Loop> loops) {
  for (; !loops.empty(); loops = loops.subspan(1)) {
    const uint64_t count = loops[0].count;
    uint64_t step = access.writes() ? loops[0].dst_step : loops[0].src_step;
    if (count == 1 || step == 0) continue;
    if (static_cast<int64_t>(step) < 0) {
      step = -step;
      access.region.base -= (count - 1) * step;
    }
    if (access.region.strides.back().count > 1) {
      for (uint64_t i = 0; i < count; ++i, access.region.base += step) {
        add_walk(payload, access, loops.subspan(1));
      }
      return;
    }
    access.region = access.region.repeated(count, step);
  }
  payload.accesses.push_back(access);
}

// A NaN wins, and is always the same one, whatever the host makes of two.
float combined(isa::AtomicOp op, float old, float value) {
  const float sum = old + value;
  if (std::isnan(op == isa::AtomicOp::add ? sum : old) || std::isnan(value)) return NAN;
  if (op == isa::AtomicOp::add) return sum;
  return op == isa::AtomicOp::max ? std::max(old, value) : std::min(old, value);
}

// fp32 has more than twice the digits of fp16 and bf16, so rounding twice does no harm.
void combine_floats(std::byte* dst, const std::byte* src, uint64_t count, const Atomic& atomic) {
  constexpr uint64_t kChunk = 256;
  float old[kChunk];
  float values[kChunk];
  const auto bytes = [](float* array) { return reinterpret_cast<std::byte*>(array); };
  for (uint64_t first = 0; first < count; first += kChunk) {
    const uint64_t size = std::min(kChunk, count - first);
    const uint64_t offset = bytes_of(atomic.type, first);
    convert_array(Type::f32, bytes(old), atomic.type, dst + offset, size);
    convert_array(Type::f32, bytes(values), atomic.type, src + offset, size);
    for (uint64_t i = 0; i < size; ++i) old[i] = combined(atomic.op, old[i], values[i]);
    convert_array(atomic.type, dst + offset, Type::f32, bytes(old), size);
  }
}

void combine_integers(std::byte* dst, const std::byte* src, uint64_t count, const Atomic& atomic) {
  const auto element = [&](const std::byte* array, uint64_t i) {
    return sign_extend(load_element(atomic.type, array, i), bits_of(atomic.type));
  };
  for (uint64_t i = 0; i < count; ++i) {
    const int64_t old = element(dst, i);
    const int64_t value = element(src, i);
    int64_t result = old + value;
    if (atomic.op == isa::AtomicOp::max) result = std::max(old, value);
    if (atomic.op == isa::AtomicOp::min) result = std::min(old, value);
    store_element(atomic.type, dst, i, static_cast<uint64_t>(result));
  }
}

}  // namespace

uint64_t total_bytes_of_walk(uint64_t burst_bytes, std::span<const Loop> loops) {
  if (burst_bytes == 0 || std::ranges::any_of(loops, [](auto& loop) { return loop.count == 0; })) {
    return 0;
  }
  uint64_t bursts = 1;
  uint64_t cost = std::max(burst_bytes, kBlockBytes);
  bool wrapped = false;
  for (const Loop& loop : loops) {
    wrapped |= __builtin_mul_overflow(cost, loop.count, &cost);
    bursts *= loop.count;
  }
  if (wrapped || cost > kMaxTransferBytes) {
    throw Fault(FindingKind::bounds,
                fmt::format("this transfer would move more than {} MiB, the limit for one "
                            "instruction",
                            kMaxTransferBytes >> 20),
                "check its lengths and loop counts");
  }
  return bursts * burst_bytes;
}

void add_walk_accesses(Payload& payload, const Region& run, std::span<const Loop> loops,
                       Access::Mode mode, const Format& format) {
  if (total_bytes(run.run, loops) == 0) return;
  add_walk(payload, {run, mode, format}, loops);
}

void require_aligned(const Place& place) { require_aligned(place, alignment_of(place.space)); }

void require_aligned(const Place& place, std::span<const Loop> loops, uint64_t Loop::* step) {
  require_aligned(place);
  for (const Loop& loop : loops) {
    if (loop.count > 1) require_aligned(place.plus(loop.*step));
  }
}

Format fractal_format(Type type, uint64_t pitch) {
  return {.type = type,
          .layout = Layout::nz,
          .c0 = static_cast<uint16_t>(c0_of(type)),
          .pitch = static_cast<uint32_t>(pitch)};
}

void fill_bytes(std::byte* dst, uint64_t bytes, Type type, uint64_t value) {
  uint64_t pattern = value & low_mask(bits_of(type));
  for (unsigned width = bits_of(type); width < 64; width *= 2) pattern |= pattern << width;
  for (; bytes >= sizeof pattern; bytes -= sizeof pattern, dst += sizeof pattern) {
    std::memcpy(dst, &pattern, sizeof pattern);
  }
  std::memcpy(dst, &pattern, bytes);
}

void store_bytes(std::byte* dst, const std::byte* src, uint64_t bytes, const Atomic& atomic) {
  if (!atomic.active()) {
    std::memmove(dst, src, bytes);
  } else if (is_float(atomic.type)) {
    combine_floats(dst, src, bytes / bytes_of(atomic.type), atomic);
  } else {
    combine_integers(dst, src, bytes / bytes_of(atomic.type), atomic);
  }
}

}  // namespace kiln::emu
