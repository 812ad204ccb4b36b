#include <cstring>

#include "emu/compute/sorting.h"
#include "emu/issue/issue.h"
#include "emu/issue/resolution.h"
#include "emu/memory/memories.h"
#include "emu/units/vector/operation.h"
#include "emu/units/vector/status.h"
#include "isa/numbers/numbers.h"
#include "isa/support/arithmetic.h"
#include "isa/table/vector.names.h"

namespace kiln::emu::behaviour {
namespace {

using namespace vector;
using enum Type;

struct Merge {
  Type type = f32;
  uint64_t dst = 0;
  std::array<uint64_t, kMaxMergeLists> sources = {};
  std::array<uint64_t, kMaxMergeLists> lengths = {};
  uint64_t records = 0;  // in all lists
  uint64_t repeats = 0;
  bool stops = false;

  // Gives the counts taken from the lists, 16 bits each.
  uint64_t run(const Memories& memories, uint64_t repeat, std::byte* out) const {
    std::array<SortedList, kMaxMergeLists> lists;
    for (size_t i = 0; i < lists.size(); ++i) {
      if (lengths[i] == 0) continue;
      lists[i] = {memories.at(Space::ub, sources[i] + repeat * records * kRecordBytes), lengths[i]};
    }
    const auto taken = merge_lists(type, out, lists, stops);
    return taken[0] | taken[1] << 16 | taken[2] << 32 | taken[3] << 48;
  }

  // `written` is the number of records that each repeat gives.
  [[nodiscard]] Payload payload(uint64_t written) const {
    Payload payload;
    const auto add = [&](uint64_t address, uint64_t count, Access::Mode mode) {
      const Region first{Space::ub, address, count * kRecordBytes};
      payload.accesses.push_back({first.repeated(repeats, records * kRecordBytes), mode, {u64}});
    };
    for (size_t i = 0; i < sources.size(); ++i) {
      if (lengths[i] > 0) add(sources[i], lengths[i], Access::Mode::read);
    }
    add(dst, written, Access::Mode::write);
    payload.accesses.push_back(
        {{Space::status, status::kMergeCounts, 8}, Access::Mode::write, {u64}});
    payload.work = VectorWork{VectorClass::merge, type,
                              ceil_div(repeats * written * kRecordBytes, kRepeatBytes)};
    payload.action = [*this, written](const Memories& memories) {
      std::vector<std::byte> merged(records * kRecordBytes);
      uint64_t counts = 0;
      for (uint64_t r = 0; r < repeats && written > 0; ++r) {
        counts = run(memories, r, merged.data());
        std::memcpy(memories.at(Space::ub, dst + r * merged.size()), merged.data(),
                    written * kRecordBytes);
      }
      store_element(u64, memories.at(Space::status, status::kMergeCounts), 0, stops ? counts : 0);
    };
    return payload;
  }
};

}  // namespace

void vbitsort(Issue& issue) {
  const auto [dst, scores, indices, repeat] =
      issue.operands(arg::dst, arg::scores, arg::indices, arg::repeat);
  const Type type = issue.type();
  const Lanes lanes = Lanes::all(kSortGroup, repeat);
  Operation operation{VectorClass::sort,
                      type,
                      lanes,
                      Stream::packed(dst, u64, lanes),
                      {Stream::packed(scores, type, lanes), Stream::packed(indices, u32, lanes)}};
  operation.lane_by_lane = false;
  operation.compute = [=](const Arrays& a) { sort_groups(type, a.out, a.in[0], a.in[1], a.count); };
  submit(issue, std::move(operation));
}

void vmrgsort4(Issue& issue) {
  Merge merge{.type = issue.type(),
              .dst = issue.operand(arg::dst),
              .repeats = issue.operand(arg::repeat),
              .stops = issue.operand(arg::stop) != 0};
  for (size_t i = 0; i < kMaxMergeLists; ++i) {
    if (bit_field(issue.operand(arg::valid), static_cast<unsigned>(i), 1) == 0) continue;
    merge.sources[i] = issue.operand(arg::src0.then(i));
    merge.lengths[i] = issue.operand(arg::length0.then(i));
    merge.records += merge.lengths[i];
  }
  if (merge.stops) merge.repeats = std::min<uint64_t>(merge.repeats, 1);
  Payload payload = merge.payload(merge.records);
  const Region& result = payload.accesses[payload.accesses.size() - 2].region;
  for (const Access& access : payload.accesses) {
    if (merge.stops || access.writes() || !overlap(access.region, result)) continue;
    issue.report(FindingKind::race, Severity::error,
                 "the destination of " + issue.mnemonic() + " overlaps a list that it merges",
                 "merge into another buffer");
    break;
  }
  if (merge.stops && merge.repeats > 0) {
    payload = merge.payload(0);
    payload.resolver = [merge](Resolution& start) {
      const uint64_t counts = merge.run(start.memories(), 0, nullptr);
      uint64_t written = 0;
      for (unsigned low = 0; low < 64; low += 16) written += bit_field(counts, low, 16);
      return merge.payload(written);
    };
  }
  issue.submit(Pipe::v, std::move(payload));
}

}  // namespace kiln::emu::behaviour
