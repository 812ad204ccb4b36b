// Comparisons, the compare mask and selection.
#include <cstring>

#include "emu/compute/arithmetic.h"
#include "emu/issue/issue.h"
#include "emu/issue/resolution.h"
#include "emu/memory/memories.h"
#include "emu/units/vector/operands.h"
#include "emu/units/vector/status.h"
#include "isa/support/arithmetic.h"
#include "isa/table/vector.names.h"

namespace kiln::emu::behaviour {
namespace {

using namespace vector;
using enum Type;

enum class SelectMode : uint8_t { mask, scalar, address };

Stream compare_mask(unsigned bytes = status::kCompareMaskBytes) {
  return Stream::fixed(Space::status, status::kCompareMask, u8, bytes);
}

Comparison comparison_of(Issue& issue) {
  const auto comparison = static_cast<Comparison>(issue.operand(arg::comparison));
  require_type(issue, issue.type(), {f16, f32, comparison == Comparison::eq ? i32 : f32});
  return comparison;
}

// A comparison into UB ignores a mask of bits, unless it is asked not to.
Lanes compared_lanes(Issue& issue, uint64_t repeats, bool masked) {
  if (masked) issue.require(isa::Feature::extended_vector);
  const Lanes lanes = Lanes::masked(issue, issue.type(), repeats);
  return masked || lanes.counted ? lanes : Lanes::all(lanes.width, repeats);
}

// Inactive lanes give 0 bits.
void submit_comparison(Issue& issue, Operation operation, std::optional<uint64_t> scalar) {
  const Comparison comparison = comparison_of(issue);
  const bool to_status = operation.destination.space == Space::status;
  operation.lane_by_lane = false;
  operation.compute = [=, type = operation.type, lanes = operation.lanes](const Arrays& a) {
    if (to_status) std::memset(a.out, 0, status::kCompareMaskBytes);
    for (uint64_t r = 0; r < a.repeats; ++r) {
      const uint64_t offset = r * kRepeatBytes;
      LaneSet bits;
      compare(comparison, type, reinterpret_cast<std::byte*>(bits.words.data()), a.in[0] + offset,
              scalar ? Input::scalar(*scalar) : a.in[1] + offset, lanes.width);
      for (size_t i = 0; i < bits.words.size(); ++i) bits.words[i] &= lanes.of(r).words[i];
      std::memcpy(a.out + (to_status ? 0 : r * lanes.width / 8), bits.words.data(),
                  lanes.width / 8);
    }
  };
  submit(issue, std::move(operation));
}

Stream bits_at(uint64_t address, const Lanes& lanes) {
  return Stream::packed(
      address, u8, lanes.counted ? lanes.grouped(8) : Lanes::all(lanes.width / 8, lanes.repeats));
}

void copy_mask(Issue& issue, const Stream& to, const Stream& from) {
  submit(issue, {VectorClass::move, u8, from.lanes, to, {from}, [](const Arrays& a) {
                   std::memcpy(a.out, a.in[0], a.count);
                 }});
}

}  // namespace

void vcmp(Issue& issue) {
  const Type type = issue.type();
  const Lanes lanes = Lanes::masked(issue, type, issue.operand(arg::repeat));
  submit_comparison(issue,
                    {VectorClass::compare,
                     type,
                     lanes,
                     compare_mask(),
                     {stream_at(issue, type, lanes, kSrc0), stream_at(issue, type, lanes, kSrc1)}},
                    std::nullopt);
}

void vcmpv(Issue& issue) {
  const Type type = issue.type();
  const Lanes lanes =
      compared_lanes(issue, issue.operand(arg::repeat), issue.operand(arg::masked) != 0);
  submit_comparison(issue,
                    {VectorClass::compare,
                     type,
                     lanes,
                     bits_at(issue.operand(arg::dst), lanes),
                     {stream_at(issue, type, lanes, kSrc0), stream_at(issue, type, lanes, kSrc1)}},
                    std::nullopt);
}

void vcmpvs(Issue& issue) {
  const Type type = issue.type();
  const Lanes lanes =
      compared_lanes(issue, issue.operand(arg::repeat), issue.operand(arg::masked) != 0);
  submit_comparison(issue,
                    {VectorClass::compare,
                     type,
                     lanes,
                     bits_at(issue.operand(arg::dst), lanes),
                     {stream_at(issue, type, lanes, kSrc)}},
                    issue.number(arg::scalar, type));
}

void set_cmpmask(Issue& issue) {
  copy_mask(issue, compare_mask(),
            Stream::fixed(Space::ub, issue.operand(arg::src), u8, status::kCompareMaskBytes));
}

void get_cmpmask(Issue& issue) {
  copy_mask(issue, Stream::fixed(Space::ub, issue.operand(arg::dst), u8, status::kCompareMaskBytes),
            compare_mask());
}

void vsel(Issue& issue) {
  require_type(issue, issue.type(), {f16, f32});
  const Type type = bits_type(issue.type());
  const auto mode = static_cast<SelectMode>(issue.operand(arg::mode));
  Operation operation = two_sources(issue, VectorClass::select, type, type);
  const unsigned width = operation.lanes.width;
  const Lanes bit_lanes = operation.lanes.grouped(8);
  if (mode == SelectMode::mask) {
    if (width / 8 > status::kCompareMaskBytes) {
      throw Fault(FindingKind::illegal, "the compare mask has too few bits for 8-bit elements",
                  "select with bits in UB");
    }
    operation.sources.push_back(compare_mask(width / 8));
    operation.compute = [=](const Arrays& a) {
      for (uint64_t done = 0; done < a.count; done += width) {
        const uint64_t offset = bytes_of(type, done);
        select(type, a.out + offset, a.in[2], a.in[0] + offset, a.in[1] + offset,
               std::min<uint64_t>(width, a.count - done));
      }
    };
    return submit(issue, std::move(operation));
  }
  if (mode == SelectMode::scalar) {
    const bool reversed = issue.operand(arg::reversed) != 0;
    if (reversed) issue.require(isa::Feature::extended_vector);
    operation.sources[1] = Stream::packed(issue.operand(arg::src1), u8, bit_lanes);
    operation.sources.push_back(compare_mask(static_cast<unsigned>(bytes_of(type))));
    operation.compute = [=](const Arrays& a) {
      const Input scalar = Input::scalar(load_element(type, a.in[2], 0));
      select(type, a.out, a.in[1], reversed ? scalar : a.in[0], reversed ? a.in[0] : scalar,
             a.count);
    };
    return submit(issue, std::move(operation));
  }
  check_overlap(issue, operation);
  operation.compute = [=](const Arrays& a) {
    select(type, a.out, a.in[2], a.in[0], a.in[1], a.count);
  };
  const Access address{{Space::status, status::kCompareMask, 4}, Access::Mode::read, {u8}};
  Payload known = payload_of(operation);
  known.action = [](const Memories&) {};
  if (operation.lanes.repeats > 0) {
    known.accesses.push_back(address);
    known.resolver = [=](Resolution& start) {
      const std::byte* mask = start.memories().at(Space::status, status::kCompareMask);
      Operation resolved = operation;
      resolved.sources.push_back(Stream::packed(load_element(u32, mask, 0), u8, bit_lanes));
      Payload payload = payload_of(std::move(resolved));
      payload.accesses.push_back(address);
      return payload;
    };
  }
  issue.submit(Pipe::v, std::move(known));
}

}  // namespace kiln::emu::behaviour
