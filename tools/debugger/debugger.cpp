// Forward motion.
#include "tools/debugger/debugger.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "emu/memory/storage.h"
#include "isa/support/error.h"
#include "linker/memory_map.h"
#include "tools/debugger/twin.h"

namespace kiln::debugger {

using emu::kNoCore;
using emu::Stop;

bool same_line(const Frames& a, const Frames& b) {
  return a.size() == b.size() && a[0].source.line == b[0].source.line &&
         a[0].source.file == b[0].source.file && (a[0].source.line != 0 || a[0].pc == b[0].pc);
}

Debugger::Debugger(Target& target, uint64_t history_bytes)
    : target_(target), history_bytes_(history_bytes) {
  attach();
}

Debugger::~Debugger() = default;

Twin* Debugger::twin() {
  if (is_edited_) return nullptr;
  if (!twin_) twin_ = Twin::of(target_);
  return twin_->get();
}

void Debugger::attach() {
  is_edited_ = false;
  emu::History::Subject subject = target_.subject();
  inspector_.follow_restart();
  used_types_.clear();
  named_buffers_ = target_.buffers();
  history_ = std::make_unique<emu::History>(std::move(subject), history_bytes_);
  machine().attach(*this);
  trails_.assign(machine().core_count(), {});
  const emu::Launch& launch =
      machine().task(static_cast<emu::TaskId>(machine().task_count() - 1)).launch;
  selected = static_cast<CoreId>(launch.device * machine().chip().cores_per_device() +
                                 (launch.kind == KernelKind::aiv ? 1 : 0));
}

void Debugger::restart() {
  target_.restart();
  attach();
  for (auto& [number, breakpoint] : breakpoints) breakpoint.hits = 0;
}

int Debugger::add(Breakpoint breakpoint) {
  breakpoints[++last_number_] = std::move(breakpoint);
  return last_number_;
}

void Debugger::begin(Motion motion) {
  motion_ = motion;
  watched_.clear();
  for (const auto& [number, breakpoint] : breakpoints) {
    if (motion.watches && breakpoint.kind != Breakpoint::Kind::code) {
      watched_[number] = watched_bytes(breakpoint, selected);
    }
  }
}

void Debugger::advance(emu::Cycle until) {
  news_ = {};
  history_->advance(until);
}

std::vector<std::byte> Debugger::watched_bytes(const Breakpoint& watch, CoreId core) {
  if (watch.kind == Breakpoint::Kind::change) {
    if (!look().core(watch.core).used) return {};
    const uint64_t bits = read_register(watch.core, watch.register_index);
    const auto bytes = std::as_bytes(std::span(&bits, 1)).first(size_of(watch.type));
    return {bytes.begin(), bytes.end()};
  }
  emu::Region region = watch.region;
  if (region.owner == kNoCore) region.owner = emu::owner_of(region.space, core);
  if (machine().storage_layout().find(region) == nullptr) return {};
  return look().read(region);
}

// Conditions are judged here, while the machine stands still.
std::vector<Hit> Debugger::confirmed_hits(Halt& halt) {
  std::vector<Hit> hits;
  for (Hit& hit : news_.hits) {
    hit.breakpoint = breakpoints.at(hit.number);
    if (hit.breakpoint.kind != Breakpoint::Kind::code) {
      hit.after = watched_bytes(hit.breakpoint, hit.origin.core);
      hit.before = std::exchange(watched_[hit.number], hit.after);
      const bool is_same = hit.before == hit.after || hit.before.empty();
      if (hit.breakpoint.kind == Breakpoint::Kind::change && is_same) continue;
    }
    try {
      if (hit.breakpoint.condition && !hit.breakpoint.condition(hit.origin.core)) continue;
    } catch (const InputError& error) {
      halt.note =
          fmt::format("Error in the condition of breakpoint {}: {}", hit.number, error.what());
    }
    hits.push_back(std::move(hit));
  }
  return hits;
}

void Debugger::count_hits(Halt& halt) {
  std::erase_if(halt.hits, [&](const Hit& hit) {
    const auto found = breakpoints.find(hit.number);
    if (found == breakpoints.end()) return true;
    Breakpoint& breakpoint = found->second;
    ++breakpoint.hits;
    if (breakpoint.ignore > 0) return breakpoint.ignore-- > 0;
    if (breakpoint.log) {
      if (!motion_.is_replay && print_firmware_output)
        print_firmware_output(breakpoint.log(hit.origin.core));
      return true;
    }
    if (breakpoint.temporary) breakpoints.erase(found);
    return false;
  });
  if (!halt.hits.empty()) selected = halt.hits[0].origin.core;
}

// A finding stops the run if the report would show it.
void Debugger::add_findings(Halt& halt) {
  if (news_.findings.empty()) return;
  report::FindingResolver resolver(machine());
  const bool ended_early = halt.state != Stop::paused && halt.state != Stop::finished;
  const report::Findings reported = resolver.collect(target_.policy(), ended_early);
  for (const emu::Finding& finding : news_.findings) {
    report::ResolvedFinding resolved = resolver.resolve(finding);
    const auto is_same = [&](const report::ResolvedFinding& shown) {
      return shown.kind == resolved.kind &&
             std::ranges::is_permutation(shown.sites, resolved.sites, {},
                                         &report::ResolvedSite::place,
                                         &report::ResolvedSite::place);
    };
    const auto shown = std::ranges::find_if(reported.shown, is_same);
    if (!ended_early && shown == reported.shown.end()) continue;
    if (shown != reported.shown.end()) resolved.severity = shown->severity;
    halt.findings.push_back(std::move(resolved));
    if (halt.findings.size() > 1) continue;
    for (const emu::Site& site : finding.sites) halt.sites.push_back(site.origin);
    const bool has_core = !finding.sites.empty() && finding.sites[0].origin.core != kNoCore;
    if (has_core && halt.hits.empty()) selected = finding.sites[0].origin.core;
  }
}

Halt Debugger::run(Motion motion, const std::function<bool()>& has_arrived, emu::Cycle until) {
  motion.watches = true;
  motion.is_replay = false;
  begin(motion);
  for (;;) {
    advance(until);
    Halt halt{history_->state()};
    halt.hits = confirmed_hits(halt);
    halt.arrived = has_arrived && has_arrived();
    halt.completed = news_.completed;
    const bool work_remains = machine().state().first_open_task < machine().task_count();
    if (news_.block_ended && !halt.arrived && work_remains && motion.commands == 0) {
      halt.note = fmt::format("{} has finished its block.", look().core_name(selected));
    }
    count_hits(halt);
    if (stops_on_findings || halt.state != Stop::paused) add_findings(halt);
    halt.interrupted = wants_interrupt && wants_interrupt();
    if (halt.state != Stop::paused || halt.arrived || halt.interrupted || !halt.hits.empty() ||
        !halt.findings.empty() || !halt.note.empty()) {
      motion_ = {};
      settle_selection();
      return halt;
    }
  }
}

void Debugger::settle_selection() {
  const std::vector<CoreId> threads = look().threads();
  if (!look().core(selected).used && !threads.empty()) selected = threads[0];
}

Halt Debugger::resume() { return run({}, {}); }

Stop Debugger::run_to_end() {
  begin({.is_replay = false});
  while (history_->state() == Stop::paused) advance(emu::kNever);
  return history_->state();
}

Halt Debugger::run_to_first_instruction() {
  return run({.core = kNoCore}, [&] {
    if (news_.instruction) selected = news_.instruction->core;
    return news_.instruction.has_value();
  });
}

Halt Debugger::run_to_first_line() {
  Halt halt = run_to_first_instruction();
  const linker::ImagePtr image = look().image_of(selected);
  const auto has_arrived = [&] {
    const emu::Origin origin = look().origin(selected);
    return is_users(look().user_frames(origin)[0].source) &&
           look().skip_prologue(image, origin.pc) == origin.pc;
  };
  const bool has_lines = !look().sources(image).lines().empty();
  while (has_lines && halt.is_plain() && !has_arrived()) halt = step(Stride::instruction);
  return halt;
}

Halt Debugger::run_to(Breakpoint goal) {
  constexpr int kOwnNumber = 0;
  goal.core = selected;
  breakpoints[kOwnNumber] = std::move(goal);
  Halt halt = step(Stride::finish);
  breakpoints.erase(kOwnNumber);
  std::erase_if(halt.hits, [](const Hit& hit) { return hit.number == kOwnNumber; });
  return halt;
}

Halt Debugger::step(Stride stride) {
  const emu::Origin start = look().origin(selected);
  const Frames from = look().user_frames(start);
  const size_t calls = machine().call_stack(start.stack).size();
  // A core that another one's stop has caught between two instructions has yet to reach its next.
  const emu::CoreState& core = look().core(selected);
  bool is_before = !look().has_returned(selected) && !core.announced && start.pc == core.pc;
  return run({.core = selected}, [&] {
    if (!news_.instruction || std::exchange(is_before, false)) return false;
    const emu::Origin& origin = *news_.instruction;
    if (stride == Stride::instruction) return true;
    if (stride == Stride::over_instruction)
      return machine().call_stack(origin.stack).size() <= calls;
    const Frames to = look().user_frames(origin);
    if (to.size() < from.size()) return true;
    if (stride == Stride::finish || same_line(from, to)) return false;
    if (stride == Stride::line)
      return look().skip_prologue(look().image(origin.task), origin.pc) == origin.pc;
    return to.size() == from.size() && (stride == Stride::next || to[0].pc > from[0].pc);
  });
}

Halt Debugger::run_past_commands(uint64_t count) {
  return run({.core = selected, .commands = count}, [&] { return news_.instruction.has_value(); });
}

Halt Debugger::step_cycles(emu::Cycle count) {
  const emu::Cycle until = machine().now() + count;
  return run({}, [&] { return history_->now().end_of_cycle == until; }, until);
}

Halt Debugger::step_completion(Pipe pipe) {
  return run({.pipe = pipe}, [&] { return news_.completed != nullptr; });
}

Type Debugger::used_type(const emu::Region& start) const {
  const auto found = used_types_.find({start.owner, start.space, start.base});
  if (found == used_types_.end()) return Type::none;
  const auto later = found->second.upper_bound(history_->now().tick);
  return later == found->second.begin() ? Type::none : std::prev(later)->second;
}

uint64_t Debugger::read_register(CoreId core, unsigned index) {
  if (!look().core(core).used) throw InputError("No registers: this core has not started.");
  return index == emu::reg::kPc ? look().origin(core).pc : machine().read_register(core, index);
}

void Debugger::write_register(CoreId core, unsigned index, uint64_t value) {
  if (read_register(core, index) == value) return;
  if (look().has_returned(core)) throw InputError("This core has returned from its kernel.");
  machine().write_register(core, index, value);
  history_->note_edit();
  is_edited_ = true;
}

void Debugger::write_memory(CoreId core, uint64_t address, std::span<const std::byte> bytes) {
  if (memory_map::kCode.contains(address))
    throw InputError("Code and constants cannot be changed.");
  const emu::Region region = look().region(core, address, bytes.size());
  std::ranges::copy(bytes, machine().storage().find(region));
  history_->note_edit(region);
  is_edited_ = true;
}

}  // namespace kiln::debugger
