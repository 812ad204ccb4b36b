#include "emu/checker/undefined_data.h"

#include <algorithm>

#include "emu/machine/machine.h"
#include "emu/memory/storage.h"
#include "emu/model/doubt.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu::checker {
namespace {

constexpr size_t kMaxSpreads = 32;
constexpr size_t kMaxProbesKept = 4096;

// Registers and the parameter buffers of sticky modes hold something from the start.
bool starts_undefined(Space space) { return space != Space::gm && space != Space::status; }

Finding placed_at(Finding finding, const Command& command) {
  finding.sites = {{command.origin}};
  finding.cycle = command.issued;
  return finding;
}

Pieces all_outputs(const Payload& payload) {
  Pieces outputs;
  for (size_t i = 0; i < payload.accesses.size(); ++i) {
    const Region& region = payload.accesses[i].region;
    if (!payload.accesses[i].writes()) continue;
    region.for_each_run([&](uint64_t start) {
      outputs.push_back({i, {start - region.base, start - region.base + region.run}});
    });
  }
  return outputs;
}

}  // namespace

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
  const Accesses& accesses = command.payload()->accesses;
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

UndefinedData::Inputs UndefinedData::undefined_inputs(Context& context, const Command& command,
                                                      AgentId agent) {
  const Accesses& accesses = command.payload()->accesses;
  Inputs inputs;
  for (size_t i = 0; i < accesses.size(); ++i) {
    const Region& region = accesses[i].region;
    if (!accesses[i].reads() || region.empty()) continue;
    if (region.space == Space::gm) {
      add_gm_inputs(context, command, i, inputs);
      continue;
    }
    const Memory& state = memory(context, agent, region);
    // To read what an earlier command has yet to write is a race, and is reported as that alone.
    if (state.defined.has_all(region) ||
        context.orders[command.origin.core].will_write(region, command.sequence)) {
      continue;
    }
    const bool is_first = inputs.pieces.empty();
    state.add_gaps(region, i, inputs.pieces);
    if (!is_first) continue;
    const Span first = inputs.pieces[0].span;
    inputs.source = state.source_of(command.origin, region.space,
                                    {region.base + first.begin, region.base + first.end});
  }
  return inputs;
}

void UndefinedData::payload(Context& context, const Command& command, AgentId agent,
                            const Source* operand) {
  const Payload& payload = *command.payload();
  const Inputs inputs = undefined_inputs(context, command, agent);
  Pieces outputs;
  if (operand != nullptr) {
    outputs = all_outputs(payload);
  } else if (!inputs.pieces.empty() && payload.action) {
    outputs = dependent_outputs(*context.machine, command, inputs.pieces);
  }
  Source source = operand != nullptr ? *operand : inputs.source;
  source.computed = source.computed || !std::holds_alternative<TransferWork>(payload.work);
  // Accesses may overlap, so all are defined before any bytes are taken back.
  for (const Access& access : payload.accesses) {
    if (!access.writes() || access.region.space == Space::gm || access.region.empty()) continue;
    memory(context, agent, access.region).define(access.region);
  }
  for (size_t i = 0; i < payload.accesses.size(); ++i) {
    const Region& region = payload.accesses[i].region;
    if (!payload.accesses[i].writes() || region.empty()) continue;
    const auto own = std::ranges::equal_range(outputs, i, {}, &Piece::access);
    if (region.space != Space::gm) {
      if (!own.empty()) write_on_chip(context, region, agent, own, source);
    } else if (own.empty()) {
      note_gm_write(context, region);
    } else {
      reach_gm(context, command, own, source);
    }
  }
  if (payload.doubt) cast_doubt(context, command, agent);
}

void UndefinedData::write_on_chip(Context& context, const Region& region, AgentId agent,
                                  std::span<const Piece> undefined, const Source& source) {
  Memory& target = memory(context, agent, region);
  Span extent{UINT64_MAX, 0};
  for (const Piece& piece : undefined) {
    const Span span{region.base + piece.span.begin, region.base + piece.span.end};
    extent = {std::min(extent.begin, span.begin), std::max(extent.end, span.end)};
    target.defined.remove(span);
    if (piece.bits != kAllBits) target.partial[span.begin] = piece.bits;
  }
  target.spread(extent, source);
}

void UndefinedData::warn_of_doubt(Context& context, const Command& command) {
  const Doubt* doubt = command.payload()->doubt.get();
  if (doubt == nullptr || !doubt->finding) return;
  Finding warning = placed_at(*doubt->finding, command);
  warning.severity = Severity::warning;
  warning.provisional = true;
  warning.notes.emplace_back("this is an error once those bytes are seen to be used");
  context.machine->report(std::move(warning));
}

void UndefinedData::cast_doubt(Context& context, const Command& command, AgentId agent) {
  const Doubt& doubt = *command.payload()->doubt;
  warn_of_doubt(context, command);
  const auto warning =
      doubt.finding ? std::make_shared<Finding>(placed_at(*doubt.finding, command)) : nullptr;
  std::optional<Region> first;
  Span extent{UINT64_MAX, 0};
  for (Region region : doubt.bytes) {
    if (region.empty()) continue;
    if (region.owner == kNoCore) region.owner = owner_of(region.space, command.origin.core);
    ByteSet& defined = memory(context, agent, region).defined;
    region.for_each_run([&](uint64_t start) { defined.remove({start, start + region.run}); });
    extent = {std::min(extent.begin, region.base), std::max(extent.end, region.end())};
    first = first.value_or(region);
  }
  if (!first) return;
  memory(context, agent, *first).spread(extent, {command.origin, first->space, extent, warning});
}

// A wide load often takes more than the code goes on to use, so its first byte decides.
std::optional<Source> UndefinedData::scalar_load(Context& context, const ScalarAccess& access) {
  const Region& region = access.region;
  const CoreOrder& order = context.orders[access.origin.core];
  if (region.space == Space::gm) return gm_load(context, access);
  // Another core may be about to write SSBuffer, which is there to be polled.
  if (region.space == Space::ssbuf) return std::nullopt;
  const Memory& state = memory(context, order.agent(), region);
  if (state.defined.has(region.base) || state.partial.contains(region.base) ||
      order.will_write(region, UINT64_MAX)) {
    return std::nullopt;
  }
  return state.source_of(access.origin, region.space, {region.base, region.end()});
}

void UndefinedData::scalar_store(Context& context, const ScalarAccess& access,
                                 const Source* value) {
  const Region& region = access.region;
  const Span span{region.base, region.end()};
  if (region.space != Space::gm) {
    Memory& state = memory(context, context.orders[access.origin.core].agent(), region);
    state.define(region);
    if (value == nullptr) return;
    state.defined.remove(span);
    Source source = *value;
    source.computed = true;
    return state.spread(span, source);
  }
  const auto report = [&](const std::string& use, const Source& source) {
    context.machine->report(undefined_use(context, access.origin, use, source, access.cycle));
  };
  if (access.mode == Access::Mode::atomic) {
    if (const auto old = gm_load(context, access)) report("is what this atomic updates", *old);
  }
  note_gm_write(context, region);
  if (value == nullptr) return;
  const GmBuffer* buffer = context.machine->storage_layout().buffer_at(region.base);
  if (buffer != nullptr && gm_.is_scratch(*buffer)) return gm_.spoil(*buffer, span, *value);
  const Places& places = context.places[access.origin.core];
  report("reaches " + places.describe(*context.machine, access.origin, Space::gm, span), *value);
}

ByteMask UndefinedData::defined_in(Context& context, CoreId core, const Region& line) {
  ByteMask bytes = kWholeLine;
  const auto take_out = [&](Span gap) {
    bytes &= is_line(line)
                 ? ~mask_in_line({.base = gap.begin, .run = gap.end - gap.begin}, line.base)
                 : 0;
  };
  if (line.space != Space::gm) {
    memory(context, context.orders[core].agent(), line).defined.for_each_gap(line, take_out);
  } else if (gm_.may_be_undefined()) {
    const GmBuffer* buffer = context.machine->storage_layout().buffer_at(line.base);
    if (buffer == nullptr) return 0;
    std::ranges::for_each(gm_.undefined_in(*buffer, line), take_out);
  }
  return bytes;
}

bool UndefinedData::is_unwritten(const GmBuffer& buffer) {
  const std::vector<Span> gaps =
      gm_.undefined_in(buffer, {.base = buffer.address, .run = buffer.bytes}, false);
  return gaps.size() == 1 && gaps[0].end - gaps[0].begin == buffer.bytes;
}

}  // namespace kiln::emu::checker
