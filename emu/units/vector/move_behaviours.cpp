// Fills, copies, broadcasts and rearrangements whose footprint is known at issue.
#include <cstring>

#include "emu/issue/issue.h"
#include "emu/memory/memories.h"
#include "emu/units/vector/mode.h"
#include "emu/units/vector/operands.h"
#include "isa/support/arithmetic.h"
#include "isa/table/vector.names.h"

namespace kiln::emu::behaviour {
namespace {

using namespace vector;
using enum Type;

Type moved_type(Issue& issue) {
  const Type type = bits_type(issue.type());
  require_type(issue, type, {u16, u32});
  return type;
}

// Writes element i of the joined destinations from element source_of(i) of the joined sources.
template <class SourceOf>
void submit_permutation(Issue& issue, Type type, const std::vector<uint64_t>& destinations,
                        const std::vector<uint64_t>& sources, uint64_t count, SourceOf source_of) {
  const uint64_t bytes = bytes_of(type, count);
  Payload payload;
  for (const uint64_t at : sources) {
    payload.accesses.push_back({{Space::ub, at, bytes}, Access::Mode::read, {type}});
  }
  const uint64_t total = count * sources.size();
  const uint64_t part = total / destinations.size();
  for (const uint64_t at : destinations) {
    payload.accesses.push_back(
        {{Space::ub, at, bytes_of(type, part)}, Access::Mode::write, {type}});
  }
  payload.work =
      VectorWork{VectorClass::transpose, type, ceil_div(bytes_of(type, total), kRepeatBytes)};
  payload.action = [=](const Memories& memories) {
    std::vector<uint64_t> values;
    values.reserve(total);
    for (const uint64_t at : sources) {
      const std::byte* in = memories.at(Space::ub, at);
      for (uint64_t i = 0; i < count; ++i) values.push_back(load_element(type, in, i));
    }
    for (size_t d = 0; d < destinations.size(); ++d) {
      std::byte* out = memories.at(Space::ub, destinations[d]);
      for (uint64_t i = 0; i < part; ++i)
        store_element(type, out, i, values[source_of(d * part + i)]);
    }
  };
  issue.submit(Pipe::v, std::move(payload));
}

}  // namespace

void vector_dup(Issue& issue) {
  const Type type = moved_type(issue);
  const uint64_t bits = issue.number(arg::scalar, issue.type());
  const Lanes lanes = Lanes::masked(issue, type, issue.operand(arg::repeat));
  submit(issue, {VectorClass::move,
                 type,
                 lanes,
                 stream_at(issue, type, lanes, kDst),
                 {},
                 [=](const Arrays& a) { fill(type, a.out, bits, a.count); }});
}

void vindex(Issue& issue) {
  const Type type = issue.type();
  require_type(issue, type, {f16, f32, i16, i32});
  const uint64_t first = issue.number(arg::first, type);
  const Lanes lanes = Lanes::masked(issue, type, issue.operand(arg::repeat));
  const auto compute = [=](const Arrays& a) {
    const double start = decode_number(type, first);
    for (uint64_t i = 0; i < a.count; ++i) {
      store_element(
          type, a.out, i,
          is_float(type) ? encode_number(type, start + static_cast<double>(i)) : first + i);
    }
  };
  submit(issue,
         {VectorClass::unary, type, lanes, stream_at(issue, type, lanes, kDst), {}, compute});
}

// In counter mode, the count is that of each repeat, whose blocks go on past the eighth.
void vcopy(Issue& issue) {
  const Type type = moved_type(issue);
  Operation operation = one_source(issue, VectorClass::move, type, type);
  operation.compute = [=](const Arrays& a) {
    std::memmove(a.out, a.in[0], bytes_of(type, a.count));
  };
  if (!operation.lanes.counted) return submit(issue, std::move(operation));

  const uint64_t repeats = issue.operand(arg::repeat);
  if (operation.lanes.repeats <= 1 || repeats == 0) {
    Lanes& lanes = operation.lanes;
    lanes.usual = lanes.last;
    lanes.repeats *= repeats;
    operation.destination.lanes = operation.sources[0].lanes = lanes;
    return submit(issue, std::move(operation));
  }
  for (uint64_t repeat = 0; repeat < repeats; ++repeat) {
    Operation row = operation;
    for (Stream* stream : {&row.destination, row.sources.data()}) {
      stream->base += repeat * stream->repeat_step;
      stream->repeat_step = kRepeatBlocks * stream->block_step;
    }
    submit(issue, std::move(row));
  }
}

void vbrcb(Issue& issue) {
  const auto [dst, src, block_stride, repeat_stride, repeat] = issue.operands(
      arg::dst, arg::src, arg::dst_block_stride, arg::dst_repeat_stride, arg::repeat);
  const Type type = moved_type(issue);
  const auto block_lanes = static_cast<unsigned>(kBlockBytes / bytes_of(type));
  const Lanes lanes = Lanes::all(block_lanes * kRepeatBlocks, repeat);
  Operation operation{VectorClass::move,
                      type,
                      lanes,
                      Stream::strided(dst, type, lanes, block_stride, repeat_stride),
                      {Stream::packed(src, type, Lanes::all(kRepeatBlocks, repeat))}};
  operation.lane_by_lane = false;
  operation.compute = [=](const Arrays& a) {
    for (uint64_t i = 0; i < a.repeats * kRepeatBlocks; ++i) {
      fill(type, a.out + i * kBlockBytes, load_element(type, a.in[0], i), block_lanes);
    }
  };
  // submit() reports the worse overlaps.
  const Overlap shared = overlap_of(operation.destination, operation.sources[0]);
  if (shared == Overlap::in_place || (shared == Overlap::behind && dst == src)) {
    const Finding warning = overlap_warning(issue.mnemonic());
    issue.report(warning.kind, warning.severity, warning.message, warning.fix);
  }
  submit(issue, std::move(operation));
}

void vtranspose(Issue& issue) {
  const auto [dst, src] = issue.operands(arg::dst, arg::src);
  submit_permutation(issue, u16, {dst}, {src}, 256,
                     [](uint64_t i) { return i % 16 * 16 + i / 16; });
}

void vtranspose_matrix(Issue& issue) {
  const auto [dst, src, rows, cols] = issue.operands(arg::dst, arg::src, arg::rows, arg::cols);
  submit_permutation(issue, bits_type(issue.type()), {dst}, {src}, rows * cols,
                     [rows = rows, cols = cols](uint64_t i) { return i % rows * cols + i / rows; });
}

void vinterleave(Issue& issue) {
  const auto [dst0, dst1, src0, src1, count] =
      issue.operands(arg::dst0, arg::dst1, arg::src0, arg::src1, arg::count);
  submit_permutation(issue, bits_type(issue.type()), {dst0, dst1}, {src0, src1}, count,
                     [count = count](uint64_t i) { return i % 2 * count + i / 2; });
}

void vdeinterleave(Issue& issue) {
  const auto [dst0, dst1, src0, src1, count] =
      issue.operands(arg::dst0, arg::dst1, arg::src0, arg::src1, arg::count);
  submit_permutation(issue, bits_type(issue.type()), {dst0, dst1}, {src0, src1}, count,
                     [count = count](uint64_t i) { return i % count * 2 + i / count; });
}

}  // namespace kiln::emu::behaviour
