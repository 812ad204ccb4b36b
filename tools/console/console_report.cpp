// What the console says when the machine stops.
#include <algorithm>
#include <ranges>
#include <utility>

#include "tools/console/console.h"
#include "tools/debugger/breakpoints.h"
#include "tools/debugger/format.h"
#include "tools/debugger/stop_text.h"
#include "tools/debugger/value_tree.h"

namespace kiln::debugger {
namespace {

std::string function_and_line(const Frame& frame) {
  return fmt::format("{} () at {}:{}", frame.source.function, frame.source.file, frame.source.line);
}

}  // namespace

void Console::show_display(int number) {
  const Display& display = displays.at(number);
  try {
    if (display.command.starts_with('x')) {
      say("{}: {} {}", number, display.command, display.text);
      return dispatch(display.command + " " + display.text);
    }
    const char letter = display.command.empty() ? '\0' : display.command.back();
    const Value value = evaluate(display.text);
    say("{}: {} = {}", number, display.text, format_value(value, scope(), {letter, max_elements}));
    for (const std::string& caution : cautions_about(value, scope())) say("({})", caution);
  } catch (const InputError& error) {
    say("{}: {} = <{}>", number, display.text, error.what());
  }
}

void Console::show_displays() {
  for (const int number : std::views::keys(displays)) show_display(number);
}

void Console::report_end(emu::Stop stop) {
  if (!is_monitor) exit_status = debugger.target().deliver(stop);
  if (stop != emu::Stop::finished)
    return say("The run cannot go on; its state and its history remain.");
  say("[Kernel exited {} at cycle {}; its state and its history remain.]",
      exit_status == 0 ? "normally" : fmt::format("with status {}", exit_status),
      debugger.machine().now());
}

// A pipe runs a command long after the scalar unit has issued it and gone on.
void Console::report_site(const Halt& halt) {
  if (halt.sites.empty() || halt.sites[0].core == emu::kNoCore) return;
  const emu::Origin& site = halt.sites[0];
  const Frames there = look().user_frames(site);
  if (same_line(there, look().user_frames(look().origin(site.core)))) return;
  say("[{}, pipe {}] {}", look().core_name(site.core), name_of(site.pipe),
      function_and_line(there[0]));
  write(describe_source_line(there[0], look()));
  say("\"reverse-site\" goes back to that line. Its core has gone on:");
}

void Console::report_place(const Halt& halt, bool shows_pc) {
  const CoreId core = debugger.selected;
  const emu::Cycle now = debugger.machine().now();
  if (!look().core(core).used) return say("Cycle {}: no core has started.", now);
  const Frames user = look().user_frames(look().origin(core));
  const auto hit = std::ranges::find(halt.hits, Breakpoint::Kind::code,
                                     [](const Hit& each) { return each.breakpoint.kind; });
  const std::string cause =
      hit == halt.hits.end() ? "" : fmt::format("{} {}, ", title_of(hit->breakpoint), hit->number);
  const std::string here = fmt::format("{} {} {}", core, user.size(), user[0].source.function);
  if (std::exchange(last_scope_, here) != here || !halt.is_plain() || halt.completed) {
    say("{}[{}, cycle {}{}] {}{}", cause.empty() ? "" : "\n", look().core_name(core), now,
        look().has_returned(core) ? ", returned" : "", cause, function_and_line(user[0]));
  }
  write(describe_source_line(user[0], look(), shows_pc));
  show_displays();
}

void Console::report(const Halt& halt, bool shows_pc) {
  cursor.line = 0;
  frame.reset();
  if (!halt.findings.empty()) sites = halt.sites;
  due_lines_.clear();
  for (const Hit& hit : halt.hits) {
    for (const std::string& line : breakpoint_lines[hit.number]) due_lines_.push_back(line);
  }
  const bool is_silent = std::erase(due_lines_, "silent") > 0;
  if (is_silent && halt.findings.empty() && halt.state == emu::Stop::paused) return;
  write(describe_causes(halt, look(), colour));
  if (halt.state != emu::Stop::paused) report_end(halt.state);
  if (halt.state == emu::Stop::finished) return;
  if (halt.interrupted) say("\nInterrupted.");
  if (halt.at_history_start) say("\nNo more reverse-execution history.");
  report_site(halt);
  report_place(halt, shows_pc);
}

}  // namespace kiln::debugger
