#include "emu/checker/undefined_data.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "emu/machine/machine.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu::checker {
namespace {

constexpr size_t kMaxSpreads = 32;
constexpr size_t kMaxProbesKept = 4096;

// In every number format: zero, NaN or -1, and large values of both signs. A copy needs two.
constexpr uint8_t kPatterns[] = {0x00, 0xff, 0x77, 0xf6, 0x80};

// Registers and the parameter buffers of sticky modes hold something from the start.
bool starts_undefined(Space space) { return space != Space::gm && space != Space::status; }

std::vector<std::byte> gather(const Memories& memories, const Region& region) {
  std::vector<std::byte> bytes;
  bytes.reserve(region.bytes());
  const std::byte* base = region.empty() ? nullptr : memories.at(region);
  region.for_each_run([&](uint64_t start) {
    bytes.insert(bytes.end(), base + (start - region.base),
                 base + (start - region.base) + region.run);
  });
  return bytes;
}

void scatter(const Memories& memories, const Region& region, const std::vector<std::byte>& bytes) {
  const std::byte* next = bytes.data();
  std::byte* base = region.empty() ? nullptr : memories.at(region);
  region.for_each_run([&](uint64_t start) {
    std::memcpy(base + (start - region.base), next, region.run);
    next += region.run;
  });
}

// Whether a command issued before `before` has yet to write these bytes. Reading them is then a
// race, and is reported as that alone.
bool is_on_its_way(const CoreOrder& order, const Region& region, uint64_t before) {
  for (size_t pipe = 0; pipe < kPipeCount; ++pipe) {
    const auto& queue = order.queued(static_cast<Pipe>(pipe));
    for (size_t i = 0; i < queue.size(); ++i) {
      const Command* command = queue[i].command.get();
      if (command == nullptr || command->sequence >= before || !command->payload()) continue;
      for (const Access& access : command->payload()->accesses) {
        if (access.writes() && overlap(access.region, region)) return true;
      }
    }
  }
  return false;
}

Region part_of(const Region& memory, Span span) {
  return {.space = memory.space,
          .base = span.begin,
          .run = span.end - span.begin,
          .owner = memory.owner};
}

}  // namespace

void report_undefined(Context& context, const Origin& origin, const std::string& use,
                      const Source& source, Cycle cycle, Severity severity) {
  Machine& machine = *context.machine;
  const std::string bytes =
      context.places[source.reader.core].describe(machine, source.space, source.span);
  Finding finding{
      .kind = FindingKind::uninit,
      .severity = severity,
      .message = "never-written data " + use,
      .fix = fmt::format("write {} first, or keep those elements out of the result", bytes),
      .sites = {{origin}},
      .cycle = cycle};
  if (source.reader != origin) finding.sites.push_back({source.reader});
  finding.sites.back().note = fmt::format("reads {}, which nothing has written", bytes);
  machine.report(std::move(finding));
}

void UndefinedData::Memory::spread(Span span, const Source& source) {
  std::erase_if(spreads, [&](const Spread& old) {
    return span.begin <= old.span.begin && old.span.end <= span.end;
  });
  if (spreads.size() == kMaxSpreads) spreads.erase(spreads.begin());
  spreads.push_back({span, source});
}

Source UndefinedData::Memory::source_of(const Origin& reader, Space space, Span span) const {
  const auto spread = std::find_if(spreads.rbegin(), spreads.rend(), [&](const Spread& one) {
    return one.span.begin <= span.begin && span.begin < one.span.end;
  });
  return spread == spreads.rend() ? Source{reader, space, span} : spread->source;
}

UndefinedData::Memory& UndefinedData::memory(Context& context, AgentId agent,
                                             const Region& region) {
  Shared<Memory>& shared = memories_.at(context.agents[agent], region.space, region.owner);
  if (shared.get() == nullptr && !starts_undefined(region.space)) {
    shared.edit().defined.add({.run = context.machine->chip().size_of(region.space)});
  }
  return shared.edit();
}

UndefinedData::Pieces UndefinedData::probe(Machine& machine, const Command& command,
                                           const Pieces& inputs) {
  const Payload& payload = *command.payload();
  const std::vector<Access>& accesses = payload.accesses;
  const Memories memories = machine.memories(command.origin.core);
  const auto* transfer = std::get_if<TransferWork>(&payload.work);
  const bool copies = transfer != nullptr && transfer->from != Space::l0c;

  using Bytes = std::vector<std::vector<std::byte>>;
  Bytes saved(accesses.size());
  Bytes first(accesses.size());
  Bytes changed(accesses.size());
  for (size_t i = 0; i < accesses.size(); ++i) saved[i] = gather(memories, accesses[i].region);
  for (const uint8_t pattern : std::span(kPatterns, copies ? 2 : std::size(kPatterns))) {
    for (const Piece& input : inputs) {
      std::memset(memories.at(part_of(accesses[input.access].region, input.span)), pattern,
                  input.span.end - input.span.begin);
    }
    payload.action(memories);
    for (size_t i = 0; i < accesses.size(); ++i) {
      if (!accesses[i].writes()) continue;
      const std::vector<std::byte> result = gather(memories, accesses[i].region);
      if (first[i].empty()) first[i] = result;
      changed[i].resize(result.size());
      for (size_t at = 0; at < result.size(); ++at) changed[i][at] |= result[at] ^ first[i][at];
    }
    for (size_t i = 0; i < accesses.size(); ++i) scatter(memories, accesses[i].region, saved[i]);
  }

  Pieces outputs;
  for (size_t i = 0; i < accesses.size(); ++i) {
    if (!accesses[i].writes()) continue;
    const Region& region = accesses[i].region;
    // One byte of a computed element that varies makes all of it undefined.
    const uint64_t element = copies ? 1 : std::max<uint64_t>(1, bytes_of(accesses[i].format.type));
    const std::byte* flags = changed[i].data();
    region.for_each_run([&](uint64_t start) {
      for (uint64_t at = 0; at < region.run; ++at) {
        if (flags[at] == std::byte{0}) continue;
        const uint64_t begin = start - region.base + at / element * element;
        at = std::min(region.run, (at / element + 1) * element) - 1;
        if (outputs.empty() || outputs.back().access != i || outputs.back().span.end != begin) {
          outputs.push_back({i, {begin, begin}});
        }
        outputs.back().span.end = start - region.base + at + 1;
      }
      flags += region.run;
    });
  }
  return outputs;
}

// Padding takes the same way through every round of a loop, so one probe answers for all.
UndefinedData::Pieces UndefinedData::dependent_outputs(Machine& machine, const Command& command,
                                                       const Pieces& inputs) {
  const std::vector<Access>& accesses = command.payload()->accesses;
  uint64_t key = scramble(command.origin.pc) + command.origin.task;
  const auto mix = [&](uint64_t value) { key = scramble(key ^ value); };
  mix(command.origin.stack);
  for (const Access& access : accesses) {
    mix(access.region.run * 4 + index_of(access.mode));
    mix(access.format.pitch);
    for (const Region::Stride& stride : access.region.strides)
      mix(stride.step << 24 ^ stride.count);
  }
  for (const Piece& input : inputs) {
    mix((input.span.begin - accesses[input.access].region.base) << 32 ^
        (input.span.end - input.span.begin) << 8 ^ input.access);
  }
  // What a selection or a gather passes on depends on the data.
  const auto* vector = std::get_if<VectorWork>(&command.payload()->work);
  const bool by_data = std::holds_alternative<FixedWork>(command.payload()->work) ||
                       (vector != nullptr && (vector->kind == VectorClass::select ||
                                              vector->kind == VectorClass::gather));
  if (by_data) return probe(machine, command, inputs);
  if (probed_.get() != nullptr) {
    if (const auto known = probed_.get()->find(key); known != probed_.get()->end())
      return known->second;
    if (probed_.get()->size() >= kMaxProbesKept) probed_.reset();
  }
  return probed_.edit()[key] = probe(machine, command, inputs);
}

void UndefinedData::payload(Context& context, const Command& command, AgentId agent,
                            const Source* operand) {
  const Payload& payload = *command.payload();
  const std::vector<Access>& accesses = payload.accesses;
  Pieces inputs;
  for (size_t i = 0; i < accesses.size(); ++i) {
    const Region& region = accesses[i].region;
    if (!accesses[i].reads() || region.space == Space::gm || region.empty()) continue;
    const ByteSet& defined = memory(context, agent, region).defined;
    if (defined.has_all(region)) continue;
    if (is_on_its_way(context.orders[command.origin.core], region, command.sequence)) continue;
    defined.for_each_gap(region, [&](Span gap) { inputs.push_back({i, gap}); });
  }
  Pieces outputs;
  Source source;
  if (operand != nullptr) {
    source = *operand;
    for (size_t i = 0; i < accesses.size(); ++i) {
      const Region& region = accesses[i].region;
      if (!accesses[i].writes()) continue;
      region.for_each_run([&](uint64_t start) {
        outputs.push_back({i, {start - region.base, start - region.base + region.run}});
      });
    }
  } else if (!inputs.empty() && payload.action) {
    outputs = dependent_outputs(*context.machine, command, inputs);
    const Region& region = accesses[inputs[0].access].region;
    source = memory(context, agent, region).source_of(command.origin, region.space, inputs[0].span);
  }

  for (const Access& access : accesses) {
    if (!access.writes() || access.region.space == Space::gm || access.region.empty()) continue;
    memory(context, agent, access.region).defined.add(access.region);
  }
  for (size_t i = 0; i < outputs.size();) {
    const Region& region = accesses[outputs[i].access].region;
    Memory* target = region.space == Space::gm ? nullptr : &memory(context, agent, region);
    Span extent{UINT64_MAX, 0};
    uint64_t bytes = 0;
    for (const size_t access = outputs[i].access; i < outputs.size() && outputs[i].access == access;
         ++i) {
      const Span span{region.base + outputs[i].span.begin, region.base + outputs[i].span.end};
      if (target != nullptr) target->defined.remove(span);
      extent = {std::min(extent.begin, span.begin), std::max(extent.end, span.end)};
      bytes += span.end - span.begin;
    }
    if (target != nullptr) {
      target->spread(extent, source);
      continue;
    }
    const std::string place =
        context.places[command.origin.core].describe(*context.machine, Space::gm, extent);
    report_undefined(context, command.origin,
                     bytes == extent.end - extent.begin
                         ? "reaches " + place
                         : fmt::format("reaches {} of the {}", bytes, place),
                     source, command.issued);
  }
}

// A wide load often takes more than the code goes on to use, so its first byte decides.
std::optional<Source> UndefinedData::scalar_load(Context& context, const ScalarAccess& access) {
  const Region& region = access.region;
  const CoreOrder& order = context.orders[access.origin.core];
  // Another core may be about to write SSBuffer, which is there to be polled.
  if (region.space == Space::gm || region.space == Space::ssbuf) return std::nullopt;
  const Memory& state = memory(context, order.agent(), region);
  if (state.defined.has(region.base) || is_on_its_way(order, region, UINT64_MAX))
    return std::nullopt;
  return state.source_of(access.origin, region.space, {region.base, region.end()});
}

void UndefinedData::scalar_store(Context& context, const ScalarAccess& access,
                                 const Source* value) {
  const Region& region = access.region;
  const Span span{region.base, region.end()};
  if (region.space == Space::gm) {
    if (value == nullptr) return;
    const Places& places = context.places[access.origin.core];
    return report_undefined(context, access.origin,
                            "reaches " + places.describe(*context.machine, Space::gm, span), *value,
                            access.cycle);
  }
  Memory& state = memory(context, context.orders[access.origin.core].agent(), region);
  if (value == nullptr) return state.defined.add(region);
  state.defined.remove(span);
  state.spread(span, *value);
}

}  // namespace kiln::emu::checker
