#include "emu/units/cube/fixpipe.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "emu/compute/simd.h"
#include "emu/memory/memories.h"
#include "emu/model/finding.h"
#include "emu/units/dma/copy.h"
#include "emu/units/dma/footprint.h"
#include "isa/numbers/convert.h"
#include "isa/types/layout.h"

namespace kiln::emu {
namespace {

constexpr uint64_t kSourceRowBytes = kFractalRows * sizeof(float);
constexpr uint64_t kMaxColumns = 4095;

// How the values of one column change.
struct Quantiser {
  float scale = 1;
  float negative_scale = 1;
  unsigned shift = 0;
  float offset = 0;
  bool is_signed = true;
};

// Scales keep 10 bits of their mantissa.
float scale_of(uint64_t parameter) {
  return std::bit_cast<float>(static_cast<uint32_t>(parameter) >> 13 << 13);
}

std::vector<Quantiser> quantisers_of(const Fixpipe& request, const Memories& memories) {
  std::vector<Quantiser> columns(request.n);
  for (uint64_t col = 0; col < request.n; ++col) {
    Quantiser& column = columns[col];
    if (request.scaling != Scaling::none) {
      const uint64_t parameter =
          request.scaling == Scaling::scalar
              ? request.parameter
              : load_element(Type::u64, memories.at(Space::fb, request.parameter), col);
      const bool only_shifts = request.dst_type == Type::i16;
      if (!only_shifts) column.scale = scale_of(parameter);
      if (request.src_type == Type::i32 && (only_shifts || bit_field(parameter, 36, 1) != 0)) {
        column.shift = static_cast<unsigned>(bit_field(parameter, 32, 4)) + 1;
      }
      column.offset = static_cast<float>(sign_extend(bit_field(parameter, 37, 9), 9));
      column.is_signed = request.sign_from_parameter ? bit_field(parameter, 46, 1) != 0
                                                     : !is_unsigned(request.dst_type);
    }
    if (request.activation == Activation::none) column.negative_scale = column.scale;
    if (request.activation == Activation::relu) column.negative_scale = 0;
    if (request.activation == Activation::leaky) {
      column.negative_scale = scale_of(request.negative_scale);
    }
    if (request.activation == Activation::per_column) {
      column.negative_scale =
          scale_of(load_element(Type::u32, memories.at(Space::fb, request.negative_scale), col));
    }
  }
  return columns;
}

float scaled(uint32_t bits, Type type, const Quantiser& column) {
  float value = std::bit_cast<float>(bits);
  if (type == Type::i32) {
    const auto integer = static_cast<int32_t>(bits);
    value = static_cast<float>(
        column.shift == 0 ? integer : std::clamp(integer >> column.shift, INT16_MIN, INT16_MAX));
  }
  if (!(value < 0)) return value * column.scale;
  return column.negative_scale == 0 ? 0 : value * column.negative_scale;
}

uint64_t quantised(float value, Type type, const Quantiser& column) {
  const float rounded = std::isnan(value) ? 0 : std::nearbyint(std::clamp(value, -256.F, 255.F));
  const float low = type == Type::i4 ? -8.F : (column.is_signed ? -128.F : 0.F);
  const float high = type == Type::i4 ? 7.F : low + 255;
  return static_cast<uint64_t>(
      static_cast<int64_t>(std::clamp(rounded + column.offset, low, high)));
}

bool changes_values(const Fixpipe& request) {
  return request.scaling != Scaling::none || request.activation != Activation::none ||
         request.clip.has_value();
}

// Turns a row of accumulators into the destination's type. `row` is used up.
void convert_row(const Fixpipe& request, std::span<const Quantiser> columns, uint32_t* row,
                 std::byte* out) {
  const Type type = request.dst_type;
  const auto* bytes = reinterpret_cast<const std::byte*>(row);
  if (type == Type::i32) {
    const bool relu = request.activation != Activation::none;
    for (uint64_t col = 0; relu && col < request.n; ++col) row[col] = row[col] >> 31 ? 0 : row[col];
    std::memcpy(out, row, request.n * sizeof *row);
  } else if (is_integer(type) && bits_of(type) <= 8) {
    for (uint64_t col = 0; col < request.n; ++col) {
      const float value = scaled(row[col], request.src_type, columns[col]);
      store_element(type, out, col, quantised(value, type, columns[col]));
    }
  } else {
    for (uint64_t col = 0; col < columns.size(); ++col) {
      row[col] = std::bit_cast<uint32_t>(scaled(row[col], request.src_type, columns[col]));
    }
    if (type == Type::f32) {
      std::memcpy(out, row, request.n * sizeof *row);
    } else {
      convert_array(type, out, Type::f32, bytes, request.n, request.rounding, request.overflow);
    }
  }
  if (!request.clip) return;
  const uint64_t clip = *request.clip & low_mask(bits_of(type));
  for (uint64_t col = 0; col < request.n; ++col) {
    if (decode_number(type, load_element(type, out, col)) > decode_number(type, clip)) {
      store_element(type, out, col, clip);
    }
  }
}

uint64_t output_c0(const Fixpipe& request) {
  const bool by_block = bits_of(request.dst_type) < 16 || request.split_channels;
  return by_block ? c0_of(request.dst_type) : kFractalRows;
}

// Columns [first, first + count * width) of a row go out in `count` pieces.
struct Pieces {
  uint64_t first;
  uint64_t count;
  uint64_t width;
  uint64_t offset;  // the rest is in bytes
  uint64_t piece_step;
  uint64_t row_step;
};

std::array<Pieces, 2> pieces_of(const Fixpipe& request) {
  const Type type = request.dst_type;
  if (request.layout == Layout::nd) return {Pieces{0, 1, request.n, 0, 0, request.dst_step}};
  if (request.layout == Layout::dn) {
    return {Pieces{0, request.n, 1, 0, request.dst_step, bytes_of(type)}};
  }
  const uint64_t c0 = output_c0(request);
  const uint64_t whole = request.n / c0;
  const uint64_t rest = request.n % c0;
  // Columns too few to merge into a block keep their narrower rows.
  const uint64_t last_row = c0 > kFractalRows ? round_up(rest, kFractalRows) : c0;
  return {Pieces{0, whole, c0, 0, request.dst_step, bytes_of(type, c0)},
          Pieces{whole * c0, rest != 0 ? 1U : 0U, rest, whole * request.dst_step, 0,
                 bytes_of(type, last_row)}};
}

void move_matrix(const Fixpipe& request, std::span<const Quantiser> columns, std::byte* dst,
                 const std::byte* src) {
  const Loop tiles{request.n / kFractalRows, kSourceRowBytes, request.src_rows * kSourceRowBytes};
  const uint64_t src_row_step = request.src_row_stride * kSourceRowBytes;
  const uint64_t rest = request.n % kFractalRows * sizeof(float);
  const auto gather_rows = [&](std::byte* to, uint64_t first, uint64_t count, uint64_t step) {
    const std::byte* from = src + first * src_row_step;
    simd::copy_accumulator_rows(to, from, {count, step, src_row_step}, tiles);
    for (uint64_t row = 0; rest != 0 && row < count; ++row) {
      std::memcpy(to + row * step + tiles.count * tiles.dst_step,
                  from + row * src_row_step + tiles.count * tiles.src_step, rest);
    }
  };
  const Atomic atomic = atomic_for(request.dst.space, request.atomic);
  if (request.layout == Layout::nd && request.dst_type == request.src_type &&
      !changes_values(request) && !atomic.active()) {
    return gather_rows(dst, 0, request.m, request.dst_step);
  }
  std::vector<uint32_t> values(request.n);
  std::vector<std::byte> out(request.n * sizeof(float));
  const auto all_pieces = pieces_of(request);
  for (uint64_t row = 0; row < request.m; ++row) {
    gather_rows(reinterpret_cast<std::byte*>(values.data()), row, 1, 0);
    convert_row(request, columns, values.data(), out.data());
    for (const Pieces& pieces : all_pieces) {
      const uint64_t bytes = bytes_of(request.dst_type, pieces.width);
      const std::byte* from = out.data() + bytes_of(request.dst_type, pieces.first);
      for (uint64_t i = 0; i < pieces.count; ++i) {
        store_bytes(dst + pieces.offset + row * pieces.row_step + i * pieces.piece_step,
                    from + i * bytes, bytes, atomic);
      }
    }
  }
}

bool legal_conversion(const Fixpipe& request) {
  const Type to = request.dst_type;
  const bool from_float = request.src_type == Type::f32;
  if (!from_float && request.src_type != Type::i32) return false;
  if (request.scaling == Scaling::none) {
    return to == request.src_type || (from_float && (to == Type::f16 || to == Type::bf16));
  }
  if (to == Type::i8 || to == Type::u8 || to == Type::i4 || to == Type::f16 || to == Type::bf16) {
    return true;
  }
  return from_float ? to == Type::f32 || to == Type::e4m3 || to == Type::hif8 : to == Type::i16;
}

void validate(const Fixpipe& request) {
  if (!legal_conversion(request)) {
    throw Fault(FindingKind::unsupported,
                fmt::format("Fixpipe cannot turn {} into {} {} a scale", name_of(request.src_type),
                            name_of(request.dst_type),
                            request.scaling == Scaling::none ? "without" : "with"),
                "choose the quantisation mode that matches both types");
  }
  if (request.n > kMaxColumns) {
    throw Fault(FindingKind::illegal,
                fmt::format("Fixpipe takes at most {} columns, not {}", kMaxColumns, request.n),
                "split the transfer");
  }
  if (request.layout == Layout::dn && bits_of(request.dst_type) < 8) {
    throw Fault(FindingKind::unsupported, "Fixpipe cannot write 4-bit results column by column",
                "write ND or NZ");
  }
  require_aligned({Space::l0c, request.src});
  require_aligned(request.dst);
}

void add_reads(Payload& payload, const Fixpipe& request) {
  const uint64_t pitch = request.src_rows * kSourceRowBytes;
  Format format = fractal_format(request.src_type, request.n > kFractalRows ? pitch : 0);
  format.c0 = kFractalRows;
  const Place src{Space::l0c, request.src};
  const Loop rows{request.m, 0, request.src_row_stride * kSourceRowBytes};
  const uint64_t tiles = request.n / kFractalRows;
  add_accesses(payload, src.run(kSourceRowBytes),
               Loops{rows, Loop{tiles, 0, pitch}, request.matrices}, Access::Mode::read, format);
  add_accesses(payload, src.plus(tiles * pitch).run(request.n % kFractalRows * sizeof(float)),
               Loops{rows, request.matrices}, Access::Mode::read, format);
  const auto add_table = [&](uint64_t address, Type type) {
    require_aligned({Space::fb, address});
    payload.accesses.push_back(
        {Place{Space::fb, address}.run(bytes_of(type, request.n)), Access::Mode::read, {type}});
  };
  if (request.scaling == Scaling::per_column) add_table(request.parameter, Type::u64);
  if (request.activation == Activation::per_column) add_table(request.negative_scale, Type::u32);
}

void add_writes(Payload& payload, const Fixpipe& request) {
  const Atomic atomic = atomic_for(request.dst.space, request.atomic);
  Format format{atomic.active() ? atomic.type : request.dst_type};
  if (request.layout == Layout::nz) {
    const uint64_t c0 = output_c0(request);
    format = fractal_format(format.type, request.n > c0 ? request.dst_step : 0);
    format.c0 = static_cast<uint16_t>(c0);
  }
  if (atomic.active()) format.atomic_op = static_cast<uint8_t>(atomic.op);
  for (const Pieces& pieces : pieces_of(request)) {
    add_accesses(payload,
                 request.dst.plus(pieces.offset).run(bytes_of(request.dst_type, pieces.width)),
                 Loops{Loop{request.m, pieces.row_step}, Loop{pieces.count, pieces.piece_step},
                       request.matrices},
                 atomic.active() ? Access::Mode::atomic : Access::Mode::write, format);
  }
}

}  // namespace

Payload fixpipe(const Fixpipe& request) {
  TransferWork work{.from = Space::l0c, .to = request.dst.space};
  if (request.layout == Layout::nd) work.kind = TransferWork::Kind::reformat;
  if (request.layout == Layout::dn) work.kind = TransferWork::Kind::to_columns;
  work.elements = total_bytes(request.n, Loops{Loop{request.m}, request.matrices});
  work.bytes = bytes_of(request.dst_type, work.elements);
  Payload payload{.work = work};
  if (work.elements == 0) return payload;
  validate(request);
  add_reads(payload, request);
  add_writes(payload, request);
  payload.unit_flag = request.unit_flag;
  payload.action = [request](const Memories& memories) {
    const auto columns =
        changes_values(request) ? quantisers_of(request, memories) : std::vector<Quantiser>();
    for_each_burst(
        request.dst.in(memories), memories.at(Space::l0c, request.src), {request.matrices},
        [&](std::byte* dst, const std::byte* src) { move_matrix(request, columns, dst, src); });
  };
  return payload;
}

Payload fixpipe_to_both(const Fixpipe& request, Halves halves, CoreId aic) {
  const bool by_rows = halves == Halves::rows;
  if (by_rows ? request.m % 2 != 0 : request.n % (2 * kFractalRows) != 0) {
    throw Fault(FindingKind::align,
                fmt::format("{} x {} results cannot be halved by {}", request.m, request.n,
                            by_rows ? "rows" : "columns"),
                by_rows ? "make m even" : "make n a multiple of 32");
  }
  if (request.scaling != Scaling::none) {
    throw Fault(FindingKind::unsupported, "Fixpipe cannot scale while it writes to both AIVs",
                "write to each AIV with an instruction of its own");
  }
  Fixpipe half = request;
  (by_rows ? half.m : half.n) /= 2;
  half.dst.owner = aiv_of(aic, 0);
  Payload both = fixpipe(half);
  if (!both.action) return both;
  half.dst.owner = aiv_of(aic, 1);
  half.src += kSourceRowBytes * (by_rows ? half.m * request.src_row_stride
                                         : half.n / kFractalRows * request.src_rows);
  append(both, fixpipe(half));
  // Each destination has a port of its own, so `bytes` stays that of one half.
  std::get<TransferWork>(both.work).elements *= 2;
  return both;
}

}  // namespace kiln::emu
