// What the debugger hears while the machine runs. It only takes notes and asks for a pause.
#include <fmt/core.h>

#include <algorithm>

#include "emu/memory/storage.h"
#include "tools/debugger/debugger.h"

namespace kiln::debugger {
namespace {

constexpr size_t kTrailLength = 4096;
constexpr uint64_t kTicksBetweenPauses = 1 << 14;  // so that an interrupt is seen

bool applies(const Breakpoint& breakpoint, const emu::Origin& origin) {
  return breakpoint.enabled && (breakpoint.core == emu::kNoCore || breakpoint.core == origin.core);
}

}  // namespace

// Any instruction may have changed the register. Whether it did is seen once the machine has
// paused.
void Debugger::note_register_watches(const emu::Origin& origin) {
  for (const auto& [number, watch] : breakpoints) {
    if (watch.kind != Breakpoint::Kind::change || !applies(watch, origin)) continue;
    const std::deque<Visit>& visits = trails_[origin.core].visits;
    const Visit writer = visits.empty() ? Visit{history_->now().tick - 1, origin} : visits.back();
    news_.hits.push_back({number, {}, writer.tick, machine().now(), writer.origin, "Changed"});
  }
}

void Debugger::on_instruction(const emu::Origin& origin, emu::Cycle cycle) {
  const uint64_t tick = history_->now().tick;
  if (motion_.watches) note_register_watches(origin);
  Trail& trail = trails_[origin.core];
  trail.visits.push_back({tick, origin});
  if (trail.visits.size() > kTrailLength) {
    trail.complete_after = trail.visits.front().tick;
    trail.visits.pop_front();
  }
  const bool is_followed = motion_.core == origin.core || motion_.core == emu::kNoCore;
  if (is_followed && look().core(origin.core).commands_issued >= motion_.commands)
    news_.instruction = origin;
  if (motion_.watches) {
    for (const auto& [number, breakpoint] : breakpoints) {
      if (!breakpoint.addresses.contains(origin.pc) || !applies(breakpoint, origin)) continue;
      if (breakpoint.image && breakpoint.image != look().image(origin.task)) continue;
      news_.hits.push_back({number, {}, tick, cycle, origin});
    }
  }
  if (news_.instruction || !news_.hits.empty() || tick % kTicksBetweenPauses == 0)
    history_->pause();
}

void Debugger::note_access(const emu::Origin& origin, const emu::Region& region, bool reads,
                           bool writes, std::string_view agent, bool is_cached) {
  using Kind = Breakpoint::Kind;
  if (!motion_.watches) return;
  for (const auto& [number, watch] : breakpoints) {
    const bool as_write =
        writes && watch.kind != Kind::read && !(is_cached && watch.ignores_cached_stores);
    const bool as_read = reads && watch.kind != Kind::write;
    if (!watch.watches_memory() || !applies(watch, origin) || !(as_write || as_read)) continue;
    const emu::Region& watched = watch.region;
    if (watched.space != region.space ||
        (watched.owner != emu::kNoCore && watched.owner != region.owner) ||
        !emu::touches(region, watched.base, watched.end())) {
      continue;
    }
    const uint64_t tick = history_->now().tick;
    const auto is_same = [&, id = number](const Hit& hit) {
      return hit.number == id && hit.tick == tick;
    };
    std::erase_if(news_.hits, [&](const Hit& hit) { return as_write && is_same(hit); });
    if (std::ranges::any_of(news_.hits, is_same)) continue;
    const std::string pipe =
        origin.pipe == Pipe::s ? "" : fmt::format(" on {}", name_of(origin.pipe));
    news_.hits.push_back({number,
                          {},
                          tick,
                          machine().now(),
                          origin,
                          fmt::format("{} by {}{}", as_write ? "Written" : "Read", agent, pipe)});
    history_->pause();
  }
}

void Debugger::on_issue(const emu::CommandPtr& command) {
  const emu::Payload* payload = command->payload();
  if (payload == nullptr) return;
  // A plain copy calls everything u8, but the GM buffer at its other end may have a type.
  Type copied = Type::none;
  for (const emu::Access& access : payload->accesses) {
    const emu::Region& region = access.region;
    const auto holds = [&](const NamedBuffer& buffer) {
      return region.base - buffer.address < buffer.bytes;
    };
    const auto buffer = std::ranges::find_if(named_buffers_, holds);
    if (region.space == Space::gm && buffer != named_buffers_.end()) copied = buffer->type;
  }
  for (const emu::Access& access : payload->accesses) {
    const emu::Region& region = access.region;
    const bool is_typed = access.format.type != Type::none && access.format.type != Type::u8;
    const Type type = is_typed ? access.format.type : copied;
    if (region.space == Space::gm || type == Type::none) continue;
    auto& changes = used_types_[{region.owner, region.space, region.base}];
    if (changes.empty() || changes.rbegin()->second != type) changes[history_->now().tick] = type;
  }
}

void Debugger::on_complete(const emu::CommandPtr& command, emu::Cycle) {
  const emu::Origin& origin = command->origin;
  if (const emu::Payload* payload = command->payload()) {
    for (const emu::Access& access : payload->accesses) {
      note_access(origin, access.region, access.reads(), access.writes(), command->mnemonic);
    }
  }
  if (origin.core == selected && (motion_.pipe == Pipe::all || motion_.pipe == origin.pipe)) {
    news_.completed = command;
    history_->pause();
  }
}

void Debugger::on_scalar_access(const emu::ScalarAccess& access) {
  const bool writes = access.mode != emu::Access::Mode::read;
  const bool is_cached = access.route == emu::ScalarAccess::Route::cached;
  const std::string_view agent = !writes     ? "a scalar load"
                                 : is_cached ? "a scalar store, into the DataCache only,"
                                             : "a scalar store";
  note_access(access.origin, access.region, access.mode != emu::Access::Mode::write, writes, agent,
              is_cached);
}

void Debugger::on_local_access(const emu::Origin& origin, uint64_t address, uint64_t bytes,
                               bool writes) {
  note_access(origin, {Space::local, emu::local_offset(address), bytes, {}, origin.core}, !writes,
              writes, writes ? "a scalar store" : "a scalar load");
}

void Debugger::on_cache_event(const emu::CacheEvent& event) {
  if (event.kind != emu::CacheEvent::Kind::write_back) return;
  using Cause = emu::CacheEvent::Cause;
  note_access(event.origin, {Space::gm, event.line, emu::kLineBytes}, false, true,
              event.cause == Cause::dcci         ? "a DataCache write-back (dcci)"
              : event.cause == Cause::kernel_end ? "a DataCache write-back (end of kernel)"
                                                 : "a DataCache write-back (eviction)");
}

void Debugger::on_block_end(const emu::Origin& exit, const emu::Block&, emu::Cycle) {
  if (motion_.core != exit.core && !(motion_.pipe && exit.core == selected)) return;
  news_.block_ended = true;
  history_->pause();
}

void Debugger::on_finding(const emu::Finding& finding) {
  if (motion_.is_replay) return;
  news_.findings.push_back(finding);
  if (stops_on_findings) history_->pause();
}

void Debugger::on_print(const emu::Origin&, std::string_view text) {
  if (!motion_.is_replay && print_firmware_output) print_firmware_output(text);
}

}  // namespace kiln::debugger
