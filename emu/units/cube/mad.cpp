// Both operands are widened to tiles of fp32, in which every input type is exact, so that one
// kernel multiplies them all.
#include "emu/units/cube/mad.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstring>

#include "emu/compute/simd.h"
#include "emu/memory/memories.h"
#include "emu/model/finding.h"
#include "emu/units/dma/footprint.h"
#include "isa/types/layout.h"

namespace kiln::emu {
namespace {

using simd::kTile;
constexpr uint64_t kSide = kFractalRows;
constexpr uint64_t kResultRowBytes = kSide * sizeof(float);
constexpr uint64_t kScaleGroup = 32;         // elements along k that share an MX scale
constexpr uint64_t kScaleAddressRatio = 16;  // of an operand's address to that of its scales
constexpr uint64_t kIndexAddressRatio = 4;   // and to that of its sparse indices
constexpr uint64_t kMaxDimension = 4095;
// Sums of this many int8 products stay within 2^24, where fp32 is exact.
constexpr uint64_t kExactIntegerDepth = 1024;

// An operand as lines along k: the rows of A, or the columns of B.
struct Lines {
  Place place;
  Type type;
  uint64_t count;  // 1, or a multiple of 16
  uint64_t depth;
  uint64_t group_step;  // bytes from one 16 lines to the next
  uint64_t block_step;  // and from one block of a line to the next
  Place scales;

  [[nodiscard]] uint64_t block_offset(uint64_t line, uint64_t block) const {
    return line / kSide * group_step + line % kSide * kBlockBytes + block * block_step;
  }
};

struct Plan {
  Mad request;
  Lines a;
  Lines b;
  uint64_t c_pitch;  // bytes
};

Plan plan_of(const Mad& request) {
  const auto or_else = [](uint64_t given, uint64_t tight) { return given != 0 ? given : tight; };
  Lines a{{Space::l0a, request.a},
          request.a_type,
          request.gemv ? 1 : round_up(request.m, kSide),
          request.k,
          kFractalBytes,
          kFractalBytes,
          {Space::l0a_scale, request.a / kScaleAddressRatio}};
  if (request.gemv) {
    a.block_step = kBlockBytes;
  } else if (request.a_layout == Layout::zz) {
    a.group_step *= ceil_div(or_else(request.a_cols, request.k), c0_of(a.type));
  } else {
    a.block_step *= ceil_div(or_else(request.a_rows, request.m), kSide);
  }
  const Lines b{
      {Space::l0b, request.b},
      request.b_type,
      round_up(request.n, kSide),
      request.sparse ? 2 * ceil_div(request.k, 4) : request.k,
      kFractalBytes,
      ceil_div(or_else(request.b_cols, request.n), kSide) * kFractalBytes,
      {Space::l0b_scale, request.b / (request.sparse ? kIndexAddressRatio : kScaleAddressRatio)}};
  return {request, a, b, round_up(or_else(request.c_rows, request.m), kSide) * kResultRowBytes};
}

bool is_fp8(Type type) { return type == Type::e4m3 || type == Type::e5m2; }
bool is_fp4(Type type) { return type == Type::e2m1 || type == Type::e1m2; }

bool legal_types(const Mad& request) {
  const Type a = request.a_type;
  const Type b = request.b_type;
  if (request.sparse) return a == Type::i8 && b == Type::i8;
  if (is_fp8(a) && is_fp8(b)) return true;
  if (request.mx) return is_fp4(a) && is_fp4(b);
  return a == b && (a == Type::f16 || a == Type::bf16 || a == Type::f32 || a == Type::i8 ||
                    a == Type::i4 || a == Type::hif8);
}

void validate(const Mad& request) {
  if (!legal_types(request)) {
    throw Fault(FindingKind::unsupported,
                fmt::format("the Cube has no {}product of {} and {}",
                            request.mx ? "MX " : (request.sparse ? "sparse " : ""),
                            name_of(request.a_type), name_of(request.b_type)),
                "use f16, bf16, f32, i8, i4 or hif8 on both sides, or a mix of e4m3 and e5m2; MX "
                "takes fp8 or fp4, and sparse takes i8");
  }
  if (std::max({request.m, request.n, request.k}) > kMaxDimension) {
    throw Fault(FindingKind::illegal,
                fmt::format("m, n and k are {}, {} and {}, but none may pass {}", request.m,
                            request.n, request.k, kMaxDimension),
                "split the product");
  }
  if (request.mx && request.k % (2 * kScaleGroup) != 0) {
    throw Fault(FindingKind::align,
                fmt::format("k is {}, but an MX product needs a multiple of 64", request.k),
                "pad both operands with zeros along k");
  }
  const uint64_t alignment = (request.mx && is_fp8(request.a_type) ? 2 : 1) * kFractalBytes;
  require_aligned({Space::l0a, request.a}, alignment);
  require_aligned({Space::l0b, request.b}, alignment);
  require_aligned({Space::l0c, request.c}, kSide * kResultRowBytes);
  if (request.start == MadStart::bias) require_aligned({Space::bt, request.bias});
}

void add_reads(Payload& payload, const Lines& lines, bool mx) {
  const uint64_t bytes = bytes_of(lines.type, lines.depth);
  const uint64_t whole = bytes / kBlockBytes;
  const uint64_t groups = ceil_div(lines.count, kSide);
  const Format format =
      lines.count == 1 ? Format{lines.type}
                       : fractal_format(lines.type, bytes > kBlockBytes ? lines.block_step : 0);
  const Loop within{std::min(lines.count, kSide), 0, kBlockBytes};
  const Loop across{groups, 0, lines.group_step};
  const Loop along{whole, 0, lines.block_step};
  const bool zz = lines.block_step < lines.group_step;
  add_accesses(payload, lines.place.run(kBlockBytes),
               Loops{within, zz ? along : across, zz ? across : along}, Access::Mode::read, format);
  add_accesses(payload, lines.place.plus(whole * lines.block_step).run(bytes % kBlockBytes),
               Loops{within, across}, Access::Mode::read, format);
  if (mx) {
    const uint64_t count = lines.count * lines.depth / kScaleGroup;
    payload.accesses.push_back({lines.scales.run(count), Access::Mode::read, {Type::e8m0}});
  }
}

// The value of every code of a type of at most 8 bits.
const float* values_of(Type type) {
  static const auto tables = [] {
    std::array<std::array<float, 256>, kTypeCount> all{};
    for (size_t t = 1; t < kTypeCount; ++t) {
      const unsigned bits = bits_of(static_cast<Type>(t));
      for (uint64_t code = 0; bits <= 8 && code <= low_mask(bits); ++code) {
        all[t][code] = static_cast<float>(decode_number(static_cast<Type>(t), code));
      }
    }
    return all;
  }();
  return tables[index_of(type)].data();
}

float round_mantissa(float value, unsigned mantissa_bits, Rounding rounding) {
  if (!std::isfinite(value)) return value;
  const unsigned dropped = FLT_MANT_DIG - 1 - mantissa_bits;
  uint32_t bits = std::bit_cast<uint32_t>(value);
  const uint32_t half = 1U << (dropped - 1);
  if (rounding == Rounding::nearest_even) bits += half - 1 + ((bits >> dropped) & 1);
  if (rounding == Rounding::nearest_away) bits += half;
  return std::bit_cast<float>(bits >> dropped << dropped);
}

// Elements [0, lines.depth) of one line, as the Cube multiplies them.
void decode_line(const Mad& request, const Lines& lines, uint64_t line, const Memories& memories,
                 float* values) {
  const std::byte* start = lines.place.in(memories);
  const uint64_t c0 = c0_of(lines.type);
  for (uint64_t k = 0; k < lines.depth; k += c0) {
    const std::byte* block = start + lines.block_offset(line, k / c0);
    const uint64_t count = std::min(c0, lines.depth - k);
    if (lines.type == Type::f32) {
      std::memcpy(values + k, block, count * sizeof(float));
    } else if (lines.type == Type::i8) {
      for (uint64_t i = 0; i < count; ++i) values[k + i] = static_cast<int8_t>(block[i]);
    } else if (bits_of(lines.type) == 8) {
      const float* table = values_of(lines.type);
      for (uint64_t i = 0; i < count; ++i) values[k + i] = table[index_of(block[i])];
    } else if (bits_of(lines.type) == 4) {
      const float* table = values_of(lines.type);
      for (uint64_t i = 0; i < count; ++i) {
        values[k + i] = table[index_of(block[i / 2]) >> (i % 2 * 4) & 15];
      }
    } else {
      for (uint64_t i = 0; i < count; ++i) {
        values[k + i] =
            static_cast<float>(decode_number(lines.type, load_element(lines.type, block, i)));
      }
    }
  }
  if (lines.type == Type::f32 && request.hf32_mantissa_bits != 0) {
    for (uint64_t k = 0; k < lines.depth; ++k) {
      values[k] = round_mantissa(values[k], request.hf32_mantissa_bits, request.hf32_rounding);
    }
  }
  if (!request.mx) return;
  const std::byte* scales = lines.scales.in(memories);
  const uint64_t groups = lines.depth / kScaleGroup;
  for (uint64_t s = 0; s < groups; ++s) {
    const uint64_t at =
        lines.count == 1 ? s
                         : (line / kSide * groups + s / 2 * 2) * kSide + line % kSide * 2 + s % 2;
    const float scale = values_of(Type::e8m0)[index_of(scales[at])];
    for (uint64_t i = 0; i < kScaleGroup; ++i) values[s * kScaleGroup + i] *= scale;
  }
}

// Spreads each pair of a compressed column over the four places that its indices choose from.
void expand_sparse(const Lines& lines, uint64_t line, const Memories& memories, float* values) {
  const std::byte* indices = lines.scales.in(memories);
  for (uint64_t pair = lines.depth / 2; pair-- > 0;) {
    const uint64_t at = lines.block_offset(line, 2 * pair / kBlockBytes) + 2 * pair % kBlockBytes;
    const uint64_t codes = index_of(indices[at / 4]) >> (at % 4 * 2);
    float group[5] = {};
    group[codes & 3] += values[2 * pair];
    group[1 + ((codes >> 2) & 3)] += values[2 * pair + 1];
    std::memcpy(values + 4 * pair, group, 4 * sizeof(float));
  }
}

// `count` lines from `first`, a multiple of 16, as simd::Product wants them.
void pack(const Mad& request, const Lines& lines, uint64_t first, uint64_t count,
          const Memories& memories, float* tiles) {
  const bool is_b = lines.place.space == Space::l0b;
  const uint64_t depth_tiles = ceil_div(request.k, kSide);
  if (bits_of(lines.type) == 16 && lines.count > 1) {
    const std::byte* start = lines.place.in(memories) + lines.block_offset(first, 0);
    for (uint64_t group = 0; group < count / kSide; ++group) {
      simd::widen_fractals(tiles + group * depth_tiles * kTile, start + group * lines.group_step,
                           {depth_tiles, kTile * sizeof(float), lines.block_step}, lines.type,
                           is_b);
    }
    return;
  }
  std::vector<float> values(depth_tiles * kSide);
  for (uint64_t line = 0; line < count; ++line) {
    decode_line(request, lines, first + line, memories, values.data());
    float* group = tiles + line / kSide * depth_tiles * kTile;
    if (is_b) {
      if (request.sparse) expand_sparse(lines, first + line, memories, values.data());
      for (uint64_t k = 0; k < request.k; ++k) group[k * kSide + line % kSide] = values[k];
      continue;
    }
    for (uint64_t tile = 0; tile < depth_tiles; ++tile) {
      std::memcpy(group + tile * kTile + line % kSide * kSide, &values[tile * kSide],
                  kResultRowBytes);
    }
  }
}

// Floats that start on a line of the host's cache, and hold whatever they held before.
class Scratch {
 public:
  [[nodiscard]] float* take(uint64_t floats) {
    if (storage_.size() < floats + kSide) storage_.resize(floats + kSide);
    const auto address = reinterpret_cast<uintptr_t>(storage_.data());
    const size_t skipped = (round_up(address, kResultRowBytes) - address) / sizeof(float);
    return &storage_[skipped];
  }

 private:
  std::vector<float> storage_;
};

// Calls visit(offset in L0C, offset in a tight copy), in elements, for every result.
template <class Visit>
void for_each_result(const simd::Product& product, Visit visit) {
  for (uint64_t tile = 0; tile < product.col_tiles; ++tile) {
    for (uint64_t i = 0; i < product.rows * kSide; ++i) {
      visit(tile * product.c_pitch + i, tile * product.rows * kSide + i);
    }
  }
}

void multiply_floats(const simd::Product& product, Overflow overflow) {
  if (simd::multiply(product)) return;
  for_each_result(product, [&](uint64_t at, uint64_t) {
    float& result = product.c[at];
    if (overflow == Overflow::saturate) {
      result = std::isnan(result) ? 0 : std::clamp(result, -FLT_MAX, FLT_MAX);
    } else if (std::isnan(result)) {
      result = NAN;
    }
  });
}

void multiply_integers(const simd::Product& whole) {
  const uint64_t count = whole.rows * whole.col_tiles * kSide;
  std::vector<int32_t> sums(count);
  thread_local Scratch results;
  simd::Product part = whole;
  part.c = results.take(count);
  part.c_pitch = whole.rows * kSide;
  part.from_zero = true;
  for (uint64_t k = 0; k < whole.depth; k += kExactIntegerDepth) {
    part.a = whole.a + k * kSide;
    part.b = whole.b + k * kSide;
    part.depth = std::min(kExactIntegerDepth, whole.depth - k);
    simd::multiply(part);
    for (uint64_t i = 0; i < count; ++i) sums[i] += static_cast<int32_t>(part.c[i]);
  }
  for_each_result(whole, [&](uint64_t at, uint64_t tight) {
    int32_t result = 0;
    if (!whole.from_zero) std::memcpy(&result, whole.c + at, sizeof result);
    result = static_cast<int32_t>(
        std::clamp<int64_t>(int64_t{result} + sums[tight], INT32_MIN, INT32_MAX));
    std::memcpy(whole.c + at, &result, sizeof result);
  });
}

void start_from_bias(const Plan& plan, const Memories& memories) {
  const Mad& request = plan.request;
  const std::byte* bias = memories.at(Space::bt, request.bias);
  std::byte* c = memories.at(Space::l0c, request.c);
  for (uint64_t col = 0; col < request.n; col += kSide) {
    std::byte values[kResultRowBytes] = {};
    std::memcpy(values, bias + col * sizeof(float),
                std::min(kSide, request.n - col) * sizeof(float));
    simd::copy_accumulator_rows(c + col / kSide * plan.c_pitch, values,
                                {plan.a.count, kResultRowBytes, 0}, {});
  }
}

// B is widened a panel at a time, just before its use, so it never leaves the host's first cache.
void execute(const Plan& plan, const Memories& memories) {
  constexpr uint64_t kPanelTiles = 3;
  const Mad& request = plan.request;
  const uint64_t depth_tiles = ceil_div(request.k, kSide);
  const uint64_t a_floats = ceil_div(plan.a.count, kSide) * depth_tiles * kTile;
  thread_local Scratch scratch;
  float* const a = scratch.take(a_floats + (kPanelTiles + 1) * depth_tiles * kTile);
  pack(request, plan.a, 0, plan.a.count, memories, a);
  if (request.start == MadStart::bias) start_from_bias(plan, memories);
  simd::Product product{.a = a,
                        .b = a + a_floats,
                        .c = reinterpret_cast<float*>(memories.at(Space::l0c, request.c)),
                        .rows = plan.a.count,
                        .depth = request.k,
                        .depth_tiles = depth_tiles,
                        .c_pitch = plan.c_pitch / sizeof(float),
                        .from_zero = request.start == MadStart::zero};
  for (uint64_t col = 0; col < plan.b.count; col += product.col_tiles * kSide) {
    const uint64_t tiles_left = (plan.b.count - col) / kSide;
    product.col_tiles = tiles_left <= kPanelTiles + 1 ? tiles_left : kPanelTiles;
    pack(request, plan.b, col, product.col_tiles * kSide, memories, a + a_floats);
    if (is_integer(request.a_type)) {
      multiply_integers(product);
    } else {
      multiply_floats(product, request.overflow);
    }
    product.c += product.col_tiles * product.c_pitch;
  }
}

}  // namespace

Payload mad(const Mad& request) {
  Payload payload{
      .work = MatrixWork{.type = request.a_type,
                         .m = request.m,
                         .n = request.n,
                         .k = request.k,
                         .hf32 = request.a_type == Type::f32 && request.hf32_mantissa_bits != 0,
                         .sparse = request.sparse}};
  if (std::min({request.m, request.n, request.k}) == 0) return payload;
  validate(request);
  const Plan plan = plan_of(request);
  const Type accumulator = accumulator_of(request.a_type);
  payload.accesses.reserve(4);
  add_reads(payload, plan.a, request.mx);
  add_reads(payload, plan.b, request.mx);
  if (request.sparse) {
    const Loop blocks{ceil_div(plan.b.depth, kBlockBytes), 0,
                      plan.b.block_step / kIndexAddressRatio};
    add_accesses(payload, plan.b.scales.run(plan.b.count * kBlockBytes / kIndexAddressRatio),
                 {&blocks, 1}, Access::Mode::read, {Type::u8});
  }
  if (request.start == MadStart::bias) {
    payload.accesses.push_back(
        {Place{Space::bt, request.bias}.run(bytes_of(accumulator, request.n)),
         Access::Mode::read,
         {accumulator}});
  }
  const Loop columns{plan.b.count / kSide, plan.c_pitch};
  Format format = fractal_format(accumulator, columns.count > 1 ? plan.c_pitch : 0);
  format.c0 = kSide;
  add_accesses(
      payload, Place{Space::l0c, request.c}.run(plan.a.count * kResultRowBytes), {&columns, 1},
      request.start == MadStart::accumulate ? Access::Mode::update : Access::Mode::write, format);
  payload.unit_flag = request.unit_flag;
  payload.action = [plan](const Memories& memories) { execute(plan, memories); };
  return payload;
}

}  // namespace kiln::emu
