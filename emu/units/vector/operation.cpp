#include "emu/units/vector/operation.h"

#include <fmt/core.h>

#include <cstring>

#include "emu/compute/arithmetic.h"
#include "emu/issue/issue.h"
#include "emu/memory/memories.h"
#include "emu/model/doubt.h"

namespace kiln::emu::vector {
namespace {

// Repeats that read before the first of them writes. Assumed; on silicon, 5 repeats that widen in
// place are right.
constexpr uint64_t kRepeatsInFlight = 8;

bool is_forwarded(const Operation& operation, size_t source) {
  return operation.forwards_second && source == 1 &&
         (operation.sources[1].repeat_step == 0 || operation.destination.repeat_step == 0);
}

// Whether `compute` can work on the memory itself.
bool is_direct(const Operation& operation, const Stream& stream) {
  const Lanes& lanes = stream.lanes;
  return stream.contiguous() &&
         (operation.lane_by_lane || lanes.end() == lanes.repeats * lanes.width);
}

void run_repeats(const Operation& operation, const Memories& memories, Overlap overlap,
                 uint64_t first, uint64_t repeats) {
  const bool whole = repeats == operation.lanes.repeats;
  const Stream& destination = operation.destination;
  // A fixed stream has one repeat, however many the instruction has.
  const auto range_of = [&](const Stream& stream) {
    return stream.lanes.repeats == 1 ? std::pair<uint64_t, uint64_t>{0, 1}
                                     : std::pair{first, repeats};
  };
  const uint64_t elements = whole ? operation.lanes.end() : repeats * operation.lanes.width;
  Arrays arrays{nullptr, {}, repeats, elements, nullptr};
  std::array<std::unique_ptr<std::byte[]>, kMaxSources> copies;
  for (size_t i = 0; i < operation.sources.size(); ++i) {
    const Stream& source = operation.sources[i];
    const std::byte* memory = memories.at(source.space, source.base);
    arrays.in[i] = memory;
    if (whole && is_direct(operation, source)) continue;
    const auto [start, count] = range_of(source);
    copies[i] = std::make_unique_for_overwrite<std::byte[]>(count * source.repeat_bytes());
    arrays.in[i] = copies[i].get();
    fill(bits_type(source.type), copies[i].get(), source.idle_bits, count * source.lanes.width);
    for (uint64_t r = 0; r < count; ++r) {
      std::byte* row = copies[i].get() + r * source.repeat_bytes();
      source.for_each_piece(start + r, [&](unsigned lane, uint64_t address, uint64_t bytes) {
        std::memcpy(row + lane * source.lane_bytes, memory + (address - source.base), bytes);
      });
    }
  }
  if (operation.status) arrays.status = memories.at(Space::status, operation.status->base);

  std::byte* memory = memories.at(destination.space, destination.base);
  const bool apart = overlap <= (operation.lane_by_lane ? Overlap::in_place : Overlap::none);
  if (whole && apart && is_direct(operation, destination)) {
    arrays.out = memory;
    return operation.compute(arrays);
  }
  const auto [start, count] = range_of(destination);
  std::vector<std::byte> result(count * destination.repeat_bytes());
  arrays.out = result.data();
  operation.compute(arrays);
  for (uint64_t r = 0; r < count; ++r) {
    const std::byte* row = result.data() + r * destination.repeat_bytes();
    destination.for_each_piece(start + r, [&](unsigned lane, uint64_t address, uint64_t bytes) {
      std::memcpy(memory + (address - destination.base), row + lane * destination.lane_bytes,
                  bytes);
    });
  }
}

Payload make_payload(Operation operation, Overlap overlap) {
  Payload payload;
  payload.accesses.reserve(operation.sources.size() + 2);
  const bool idle = operation.lanes.repeats == 0;
  for (const Stream& source : operation.sources) {
    if (!idle || source.lanes.repeats == 0)
      source.add_accesses(payload.accesses, Access::Mode::read);
  }
  if (!idle || operation.destination.lanes.repeats == 0) {
    operation.destination.add_accesses(payload.accesses, Access::Mode::write);
  }
  payload.work = work_of(operation);
  payload.doubt = operation.doubt;
  if (idle) {
    payload.action = [](const Memories&) {};
    return payload;
  }
  if (operation.status) operation.status->add_accesses(payload.accesses, Access::Mode::write);
  payload.action = [operation = std::move(operation), overlap](const Memories& memories) {
    const uint64_t repeats = operation.lanes.repeats;
    if (overlap != Overlap::dependent) return run_repeats(operation, memories, overlap, 0, repeats);
    const bool reads_ahead = operation.lane_by_lane && !is_forwarded(operation, 1);
    const uint64_t step = reads_ahead ? kRepeatsInFlight : 1;
    for (uint64_t r = 0; r < repeats; r += step) {
      run_repeats(operation, memories, overlap, r, std::min(step, repeats - r));
    }
  };
  return payload;
}

// The results from the first repeat that reads another's are in doubt.
void report_dependent(Issue& issue, Operation& operation, const Stream& source) {
  const Stream& destination = operation.destination;
  Finding finding{
      .kind = FindingKind::race,
      .message = fmt::format("a repeat of {} reads bytes that an earlier repeat of it writes: the "
                             "source at UB {:#x} overlaps the destination at {:#x}",
                             issue.mnemonic(), source.base, destination.base),
      .fix =
          "write to another buffer, or split the repeats into instructions with a barrier "
          "between them"};
  const bool widens_in_place = source.base == destination.base && operation.lane_by_lane &&
                               source.lane_bytes < destination.lane_bytes;
  if (widens_in_place && operation.lanes.repeats <= kRepeatsInFlight) {
    finding.severity = Severity::warning;
    finding.sites = {{issue.origin()}};
    finding.notes = {
        "the vendor's pages forbid it, but shipped code widens a few repeats in place"};
    return issue.report(std::move(finding));
  }
  Doubt doubt = operation.doubt ? *operation.doubt : Doubt{{}, std::move(finding)};
  uint64_t first = 0;
  overlap_of(destination, source, &first);
  const uint64_t repeats = destination.lanes.repeats;
  for (uint64_t repeat = std::min(first, repeats - 1); repeat < repeats; ++repeat) {
    destination.for_each_piece(repeat, [&](unsigned, uint64_t address, uint64_t bytes) {
      doubt.bytes.push_back({destination.space, address, bytes});
    });
  }
  operation.doubt = std::make_shared<Doubt>(std::move(doubt));
}

void report_overlap(Issue& issue, Operation& operation, size_t index, Overlap overlap) {
  const Stream& destination = operation.destination;
  const Stream& source = operation.sources[index];
  if (overlap == Overlap::dependent && !is_forwarded(operation, index)) {
    report_dependent(issue, operation, source);
  } else if (overlap == Overlap::same_repeat && operation.lane_by_lane &&
             source.lane_bytes == destination.lane_bytes) {
    issue.report(FindingKind::race, Severity::warning,
                 fmt::format("within one repeat of {}, the source at UB {:#x} overlaps the "
                             "destination at {:#x} only in part, which the chip does not support",
                             issue.mnemonic(), source.base, destination.base),
                 "make them coincide exactly, or keep them apart");
  }
}

}  // namespace

VectorWork work_of(const Operation& operation) {
  VectorWork work{.kind = operation.kind,
                  .type = operation.type,
                  .repeats = operation.lanes.repeats,
                  .counter_mode = operation.lanes.counted,
                  .destination = operation.destination.walk()};
  for (size_t i = 0; i < std::min(operation.sources.size(), work.sources.size()); ++i) {
    work.sources[i] = operation.sources[i].walk();
  }
  return work;
}

Payload payload_of(Operation operation) {
  Overlap worst = Overlap::none;
  for (const Stream& source : operation.sources) {
    worst = std::max(worst, overlap_of(operation.destination, source));
  }
  return make_payload(std::move(operation), worst);
}

Overlap check_overlap(Issue& issue, Operation& operation) {
  Stream& destination = operation.destination;
  if (destination.block_step == 0) {
    if (destination.lanes.repeats > 0 && destination.lanes.of(0).end() > destination.block_lanes) {
      issue.report(
          FindingKind::illegal, Severity::warning,
          fmt::format("{} has a destination block stride of 0, which is undefined; it runs "
                      "as 1 here",
                      issue.mnemonic()),
          "use a block stride of 1");
    }
    destination.block_step = kBlockBytes;
  }
  if (operation.writes_last) return Overlap::behind;
  Overlap worst = Overlap::none;
  for (size_t i = 0; i < operation.sources.size(); ++i) {
    const Overlap overlap = overlap_of(destination, operation.sources[i]);
    report_overlap(issue, operation, i, overlap);
    worst = std::max(worst, overlap);
  }
  return worst;
}

void submit(Issue& issue, Operation operation) {
  const Overlap overlap = check_overlap(issue, operation);
  issue.submit(Pipe::v, make_payload(std::move(operation), overlap));
}

void require_type(Issue& issue, Type type, std::initializer_list<Type> everywhere) {
  if (std::find(everywhere.begin(), everywhere.end(), type) == everywhere.end()) {
    issue.require(isa::Feature::extended_vector);
  }
}

bool has_extended_vector(const Issue& issue) {
  return issue.chip().has(isa::Feature::extended_vector);
}

void require_aligned(Issue& issue, std::string_view operand, uint64_t address, uint64_t alignment) {
  if (address % alignment == 0) return;
  throw Fault(FindingKind::align,
              fmt::format("{} of {} is at UB {:#x}, which is not a multiple of {}", operand,
                          issue.mnemonic(), address, alignment),
              fmt::format("align it to {} bytes", alignment));
}

}  // namespace kiln::emu::vector
