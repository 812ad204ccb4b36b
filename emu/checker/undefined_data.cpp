#include "emu/checker/undefined_data.h"

#include <fmt/core.h>

#include <algorithm>

#include "emu/machine/machine.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu::checker {
namespace {

constexpr size_t kMaxSpreads = 32;
constexpr size_t kMaxProbesKept = 4096;

// Registers and the parameter buffers of sticky modes hold something from the start.
bool starts_undefined(Space space) { return space != Space::gm && space != Space::status; }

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

void UndefinedData::Memory::define(const Region& region) {
  defined.add(region);
  if (partial.empty()) return;
  region.for_each_run([&](uint64_t start) {
    partial.erase(partial.lower_bound(start), partial.lower_bound(start + region.run));
  });
}

void UndefinedData::Memory::add_gaps(const Region& region, size_t access, Pieces& pieces) const {
  defined.for_each_gap(region, [&](Span gap) {
    const auto add = [&](uint64_t end, uint8_t bits) {
      if (gap.begin < end)
        pieces.push_back({access, {gap.begin - region.base, end - region.base}, bits});
      gap.begin = end;
    };
    for (auto at = partial.lower_bound(gap.begin); at != partial.end() && at->first < gap.end;
         ++at) {
      add(at->first, kAllBits);
      add(at->first + 1, at->second);
    }
    add(gap.end, kAllBits);
  });
}

// Padding takes the same way through every round of a loop, so one probe answers for all.
Pieces UndefinedData::dependent_outputs(Machine& machine, const Command& command,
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
    mix(input.span.begin << 32 ^ input.span.end);
    mix(input.access << 8 | input.bits);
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
    const Memory& state = memory(context, agent, region);
    if (state.defined.has_all(region)) continue;
    if (is_on_its_way(context.orders[command.origin.core], region, command.sequence)) continue;
    state.add_gaps(region, i, inputs);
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
    source = memory(context, agent, region)
                 .source_of(command.origin, region.space,
                            {region.base + inputs[0].span.begin, region.base + inputs[0].span.end});
  }

  for (const Access& access : accesses) {
    if (!access.writes() || access.region.space == Space::gm || access.region.empty()) continue;
    memory(context, agent, access.region).define(access.region);
  }
  for (auto first = outputs.begin(); first != outputs.end();) {
    const auto last = std::find_if(
        first, outputs.end(), [&](const Piece& piece) { return piece.access != first->access; });
    settle(context, command, agent, {first, last}, source);
    first = last;
  }
}

// For the undefined outputs of one access.
void UndefinedData::settle(Context& context, const Command& command, AgentId agent,
                           std::span<const Piece> outputs, const Source& source) {
  const Region& region = command.payload()->accesses[outputs[0].access].region;
  Memory* target = region.space == Space::gm ? nullptr : &memory(context, agent, region);
  Span extent{UINT64_MAX, 0};
  uint64_t bytes = 0;
  bool only_bits = true;
  for (const Piece& output : outputs) {
    const Span span{region.base + output.span.begin, region.base + output.span.end};
    extent = {std::min(extent.begin, span.begin), std::max(extent.end, span.end)};
    bytes += span.end - span.begin;
    only_bits = only_bits && output.bits != kAllBits;
    if (target == nullptr) continue;
    target->defined.remove(span);
    if (output.bits != kAllBits) target->partial[span.begin] = output.bits;
  }
  if (target != nullptr) return target->spread(extent, source);
  const std::string place =
      context.places[command.origin.core].describe(*context.machine, Space::gm, extent);
  const std::string share = only_bits                            ? "some bits of "
                            : bytes == extent.end - extent.begin ? ""
                                                                 : fmt::format("{} of the ", bytes);
  // The spare bits at the end of a packed mask cannot be left out of a transfer.
  report_undefined(context, command.origin, "reaches " + share + place, source, command.issued,
                   only_bits ? Severity::warning : Severity::error);
}

// A wide load often takes more than the code goes on to use, so its first byte decides.
std::optional<Source> UndefinedData::scalar_load(Context& context, const ScalarAccess& access) {
  const Region& region = access.region;
  const CoreOrder& order = context.orders[access.origin.core];
  // Another core may be about to write SSBuffer, which is there to be polled.
  if (region.space == Space::gm || region.space == Space::ssbuf) return std::nullopt;
  const Memory& state = memory(context, order.agent(), region);
  if (state.defined.has(region.base) || state.partial.contains(region.base) ||
      is_on_its_way(order, region, UINT64_MAX))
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
  state.define(region);
  if (value == nullptr) return;
  state.defined.remove(span);
  state.spread(span, *value);
}

}  // namespace kiln::emu::checker
