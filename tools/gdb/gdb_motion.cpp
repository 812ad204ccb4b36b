// gdb believes that it can move one thread and hold the others. Here all share one timeline, and
// this file bridges the difference.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "isa/support/error.h"
#include "isa/support/text.h"
#include "tools/debugger/stop_text.h"
#include "tools/gdb/gdb_server.h"

namespace kiln::debugger {
namespace {

using Kind = Breakpoint::Kind;

// In gdb's own numbering.
constexpr int kInterrupt = 2, kTrap = 5, kAbort = 6, kSegmentationFault = 11, kTimeLimit = 24;
constexpr int kOwnNumber = 0;

int signal_of(const Halt& halt) {
  if (halt.state == emu::Stop::fault) return kSegmentationFault;
  if (halt.state == emu::Stop::deadlock) return kAbort;
  if (halt.state == emu::Stop::budget) return kTimeLimit;
  return halt.interrupted ? kInterrupt : kTrap;
}

}  // namespace

GdbServer::Reply GdbServer::resume_threads(std::string_view actions) {
  const auto list = split(actions, ';');
  const auto has_thread = [](std::string_view action) {
    return action.find(':') != std::string_view::npos && !action.ends_with(":-1");
  };
  const auto is_known = [](std::string_view action) { return action.find_first_of("cCsS") == 0; };
  if (list.empty() || !std::ranges::all_of(list, is_known)) throw InputError("unknown action");
  for (const std::string_view action : list) {
    if (action[0] != 's' && action[0] != 'S') continue;
    const CoreId core =
        has_thread(action) ? thread_of(action.substr(action.find(':') + 1)) : debugger_.selected;
    const bool alone = list.size() == 1 && has_thread(action);
    if (Reply reply = alone ? std::nullopt : missed_breakpoint(false)) return reply;
    return step(core, false, alone);
  }
  return resume();
}

GdbServer::Reply GdbServer::missed_breakpoint(bool backwards) {
  const std::optional<Missed> missed = std::exchange(missed_, std::nullopt);
  if (!missed || missed->backwards != backwards ||
      missed->moment.tick < debugger_.history().first_tick())
    return std::nullopt;
  const auto found = std::ranges::find_if(debugger_.breakpoints, [&](const auto& entry) {
    return entry.first < 0 && entry.second.addresses.contains(missed->origin.pc);
  });
  if (found == debugger_.breakpoints.end()) return std::nullopt;
  debugger_.go_to(missed->moment);
  debugger_.selected = missed->origin.core;
  return stop_reply({.hits = {{found->first, found->second}}});
}

GdbServer::Reply GdbServer::resume() {
  if (Reply reply = missed_breakpoint(false)) return reply;
  return stop_reply(debugger_.resume());
}

GdbServer::Reply GdbServer::reverse_resume() {
  if (Reply reply = missed_breakpoint(true)) return reply;
  return stop_reply(debugger_.reverse_resume());
}

GdbServer::Reply GdbServer::step(CoreId core, bool backwards, bool alone) {
  debugger_.selected = core;
  // On A64, gdb expects a watchpoint to fire early. It lifts it and steps once; that step is done.
  const auto is_watch = [](const auto& entry) {
    return entry.first < 0 && entry.second.kind != Kind::code;
  };
  if (std::exchange(after_watch_, false) && std::ranges::none_of(debugger_.breakpoints, is_watch)) {
    return last_stop_ = fmt::format("T05thread:{:x};", core + 1);
  }
  if (!alone) return stop_reply(debugger_.step(Stride::instruction));

  // No other thread may be reported now. The first breakpoint that one reaches is kept for the next
  // `continue`, and that includes the one that gdb has lifted from under this thread.
  missed_.reset();
  const emu::Moment start = debugger_.history().now();
  const auto theirs = debugger_.breakpoints;
  debugger_.breakpoints[kOwnNumber] = {.addresses = {debugger_.look().origin(core).pc}};
  for (auto& [number, breakpoint] : debugger_.breakpoints) {
    if (breakpoint.kind != Kind::code || number > 0) continue;
    breakpoint.condition = [=, this](CoreId other) {
      const emu::Moment now = debugger_.history().now();
      const bool is_nearer = !missed_ || (backwards && now.tick > missed_->moment.tick);
      if (other != core && is_nearer && now.tick != start.tick)
        missed_ = {now, debugger_.look().origin(other), backwards};
      return false;
    };
  }
  const Halt halt =
      backwards ? debugger_.reverse_step(Stride::instruction) : debugger_.step(Stride::instruction);
  if (backwards && missed_ &&
      (missed_->moment.tick < debugger_.history().now().tick || missed_->moment.tick > start.tick))
    missed_.reset();
  debugger_.breakpoints.erase(kOwnNumber);
  for (const auto& [number, breakpoint] : theirs) {
    if (number < 0) debugger_.breakpoints[number] = breakpoint;
  }
  debugger_.selected = core;
  return stop_reply(halt);
}

GdbServer::Reply GdbServer::stop_reply(const Halt& halt) {
  Inspector& look = debugger_.look();
  tell(describe_causes(halt, look));
  // The end is shown first as a stop, if the run failed or the user has asked for that.
  const bool has_ended = halt.state != emu::Stop::paused;
  const bool pauses_at_end = halt.state != emu::Stop::finished || debugger_.stops_at_exit;
  if (has_ended && halt.hits.empty() && (!pauses_at_end || end_shown_)) {
    phase_ = Phase::running;
    end_shown_ = false;
    return std::nullopt;
  }
  phase_ = Phase::stopped;
  end_shown_ = has_ended;
  // gdb needs a thread with registers.
  if (halt.at_history_start && look.threads().empty()) {
    auto lifted = std::exchange(debugger_.breakpoints, {});
    debugger_.run_to_first_instruction();
    debugger_.breakpoints = std::move(lifted);
  }
  std::string reason;
  after_watch_ = false;
  for (const Hit& hit : halt.hits) {
    if (hit.number > 0 || !reason.empty()) continue;
    constexpr std::string_view kReasons[] = {"", "watch", "rwatch", "awatch"};
    after_watch_ = hit.breakpoint.kind != Kind::code;
    reason = after_watch_ ? fmt::format("{}:{:x};", kReasons[index_of(hit.breakpoint.kind)],
                                        hit.breakpoint.address)
             : hit.breakpoint.text.starts_with('1') ? "hwbreak:;"
                                                    : "swbreak:;";
    if (after_watch_) tell(describe_access(hit, look));
  }
  if (halt.at_history_start) reason = "replaylog:begin;";
  if (halt.state == emu::Stop::finished && reason.empty()) reason = "replaylog:end;";
  return last_stop_ =
             fmt::format("T{:02x}thread:{:x};{}", signal_of(halt), debugger_.selected + 1, reason);
}

}  // namespace kiln::debugger
