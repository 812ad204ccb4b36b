// Reductions of each pair, block or repeat.
#include <cmath>

#include "emu/issue/issue.h"
#include "emu/units/vector/mode.h"
#include "emu/units/vector/operands.h"
#include "emu/units/vector/status.h"
#include "isa/table/vector.names.h"

namespace kiln::emu::behaviour {
namespace {

using namespace vector;
using enum Type;

enum class Order : uint8_t { value_index, index_value, value, index };

// The unit of the destination's stride is what one repeat gives.
Operation reduction_of(Issue& issue, VectorClass kind, Reduction reduction, Type result,
                       unsigned group) {
  const Type type = issue.type();
  require_type(issue, type, {f16, f32});
  Operation operation{kind, type, Lanes::masked(issue, type, issue.operand(arg::repeat))};
  operation.sources = {stream_at(issue, type, operation.lanes, kSrc)};
  operation.sources[0].idle_bits = identity_of(reduction, type);
  Lanes results = operation.lanes.grouped(group);
  // Some chips skip the result of a group with no active lane, and others give the identity.
  if (has_extended_vector(issue) && !results.counted) {
    results = Lanes::all(results.width, results.repeats);
  }
  const uint64_t unit = bytes_of(result, results.width);
  require_aligned(issue, "dst", issue.operand(arg::dst), std::min(unit, kBlockBytes));
  operation.destination = Stream::packed(issue.operand(arg::dst), result, results,
                                         issue.operand(arg::dst_repeat_stride) * unit);
  operation.lane_by_lane = false;
  return operation;
}

unsigned lanes_in(Issue& issue, uint64_t bytes) {
  return static_cast<unsigned>(bytes / bytes_of(issue.type()));
}

void reduce_each(Issue& issue, VectorClass kind, Reduction reduction, unsigned group) {
  const Type type = issue.type();
  const Mode mode = mode_for(issue, type);
  Operation operation = reduction_of(issue, kind, reduction, type, group);
  operation.compute = [=, groups = operation.lanes.width / group](const Arrays& a) {
    reduce_groups(reduction, type, a.out, a.in[0], a.repeats * groups, group, mode);
  };
  submit(issue, std::move(operation));
}

void reduce_blocks(Issue& issue, Reduction reduction) {
  reduce_each(issue, VectorClass::reduce_block, reduction, lanes_in(issue, kBlockBytes));
}

// Adds into the first element.
uint64_t sum_in_order(Type type, std::byte* values, uint64_t count, Mode mode) {
  for (uint64_t i = 1; i < count; ++i) {
    binary(Binary::add, type, values, values, values + bytes_of(type, i), 1, mode);
  }
  return load_element(type, values, 0);
}

// The first active lane that holds `extreme`. Inactive ones may hold it too, as the identity.
unsigned lane_of(Type type, const std::byte* values, const LaneSet& active, uint64_t extreme) {
  const double wanted = decode_number(type, extreme);
  const bool by_value = is_float(type) && (wanted == 0 || std::isnan(wanted));
  const unsigned end = active.end();
  for (unsigned lane = 0; lane < end; ++lane) {
    if (!active.has(lane)) continue;
    const uint64_t bits = load_element(type, values, lane);
    if (bits == extreme) return lane;
    if (!by_value) continue;
    const double value = decode_number(type, bits);
    if (value == wanted || std::isnan(value)) return lane;
  }
  return 0;
}

void find_extremes(Issue& issue, Reduction reduction) {
  const Type type = issue.type();
  const auto order = static_cast<Order>(issue.operand(arg::order));
  const unsigned width = lanes_in(issue, kRepeatBytes);
  const Type pair = bits_of(type) == 16 ? u32 : u64;
  const Type result = order == Order::value ? type : order == Order::index ? u32 : pair;
  Operation operation = reduction_of(issue, VectorClass::reduce_repeat, reduction, result, width);
  operation.status = Stream::fixed(Space::status, status::kExtreme, u64, 1);
  operation.compute = [=, lanes = operation.lanes](const Arrays& a) {
    std::vector<std::byte> extremes(bytes_of(type, a.repeats));
    reduce_groups(reduction, type, extremes.data(), a.in[0], a.repeats, width);
    const auto value_at = [&](uint64_t r) { return load_element(type, extremes.data(), r); };
    const auto lane_at = [&](uint64_t r) -> uint64_t {
      return lane_of(type, a.in[0] + r * kRepeatBytes, lanes.of(r), value_at(r));
    };
    for (uint64_t r = 0; r < a.repeats; ++r) {
      const uint64_t lane = order == Order::value ? 0 : lane_at(r);
      const uint64_t outcomes[] = {value_at(r) | lane << bits_of(type),
                                   lane | value_at(r) << bits_of(type), value_at(r), lane};
      store_element(result, a.out, r, outcomes[index_of(order)]);
    }
    const uint64_t best = index_of_extreme(reduction, type, extremes.data(), a.repeats);
    store_element(u64, a.status, 0, value_at(best) | (best * width + lane_at(best)) << 32);
  };
  submit(issue, std::move(operation));
}

}  // namespace

void vcadd(Issue& issue) {
  const unsigned width = lanes_in(issue, kRepeatBytes);
  if (issue.operand(arg::accumulate) == 0) {
    return reduce_each(issue, VectorClass::reduce_repeat, Reduction::sum, width);
  }
  const Type type = issue.type();
  const Mode mode = mode_for(issue, type);
  Operation operation =
      reduction_of(issue, VectorClass::reduce_repeat, Reduction::sum, type, width);
  operation.destination = Stream::fixed(Space::status, status::kSum, u64, 1);
  operation.compute = [=](const Arrays& a) {
    std::vector<std::byte> sums(bytes_of(type, a.repeats));
    reduce_groups(Reduction::sum, type, sums.data(), a.in[0], a.repeats, width, mode);
    store_element(u64, a.out, 0, sum_in_order(type, sums.data(), a.repeats, mode));
  };
  submit(issue, std::move(operation));
}

void vcmax(Issue& issue) { find_extremes(issue, Reduction::max); }
void vcmin(Issue& issue) { find_extremes(issue, Reduction::min); }
void vcgadd(Issue& issue) { reduce_blocks(issue, Reduction::sum); }
void vcgmax(Issue& issue) { reduce_blocks(issue, Reduction::max); }
void vcgmin(Issue& issue) { reduce_blocks(issue, Reduction::min); }
void vcpadd(Issue& issue) { reduce_each(issue, VectorClass::reduce_block, Reduction::sum, 2); }

// The whole of a library reduction, which takes several instructions on the chip.
void vreduce_all(Issue& issue) {
  const auto [which, dst, src, repeat, repeat_stride, with_index, in_order] =
      issue.operands(arg::reduction, arg::dst, arg::src, arg::repeat, arg::src_repeat_stride,
                     arg::index, arg::in_order);
  const Type type = issue.type();
  require_type(issue, type, {f16, f32});
  require_aligned(issue, "dst", dst, bytes_of(type));
  const auto reduction = static_cast<Reduction>(which);
  const Mode mode = mode_for(issue, type);
  const bool indexed = with_index != 0 && reduction != Reduction::sum;
  const Lanes lanes = Lanes::masked(issue, type, repeat);
  Operation operation{VectorClass::reduce_repeat,
                      type,
                      lanes,
                      Stream::fixed(Space::ub, dst, type, indexed ? 2 : 1),
                      {Stream::strided(src, type, lanes, 1, repeat_stride)}};
  operation.sources[0].idle_bits = identity_of(reduction, type);
  operation.lane_by_lane = false;
  operation.writes_last = true;
  const bool sums = reduction == Reduction::sum;
  const bool sequential = sums && in_order != 0;
  operation.status = Stream::fixed(Space::status, sums ? status::kSum : status::kExtreme, u64, 1);
  operation.compute = [=](const Arrays& a) {
    std::vector<std::byte> parts(bytes_of(type, a.repeats));
    reduce_groups(reduction, type, parts.data(), a.in[0], a.repeats, lanes.width, mode);
    const uint64_t value = sequential ? sum_in_order(type, parts.data(), a.repeats, mode)
                                      : reduce(reduction, type, parts.data(), a.repeats, mode);
    store_element(type, a.out, 0, value);
    if (sums) return store_element(u64, a.status, 0, value);
    const uint64_t best = index_of_extreme(reduction, type, parts.data(), a.repeats);
    const uint64_t index =
        best * lanes.width + lane_of(type, a.in[0] + best * kRepeatBytes, lanes.of(best), value);
    if (indexed) store_element(type, a.out, 1, index);
    store_element(u64, a.status, 0, (value & UINT32_MAX) | index << 32);
  };
  submit(issue, std::move(operation));
}

}  // namespace kiln::emu::behaviour
