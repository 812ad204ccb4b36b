// What the console says when the machine stops.
#include <utility>

#include "isa/support/error.h"
#include "tools/console/console.h"

namespace kiln::debugger {
namespace {

using Kind = Breakpoint::Kind;

void report_access(Console& console, const Hit& hit) {
  const Breakpoint& watch = hit.breakpoint;
  Inspector& look = console.look();
  console.say("\n{} {}: {}",
              watch.kind == Kind::write  ? "Watchpoint"
              : watch.kind == Kind::read ? "Read watchpoint"
                                         : "Access watchpoint",
              hit.number, watch.text);
  if (hit.before == hit.after) {
    console.say("Value = {}", format_bytes(watch.type, hit.after));
  } else {
    console.say("Old value = {}\nNew value = {}", format_bytes(watch.type, hit.before),
                format_bytes(watch.type, hit.after));
  }
  console.say("{} at cycle {}, issued by {} at {}:", hit.action, hit.cycle,
              look.core_name(hit.origin.core), look.place(hit.origin));
  console.show_source_line(look.user_frames(hit.origin)[0], false);
}

}  // namespace

void Console::show_source_line(const Frame& shown, bool shows_pc) {
  const linker::SourceFrame& source = shown.source;
  const auto& lines = look().file_lines(source.file);
  const std::string pc = shows_pc || source.line == 0 ? fmt::format("{:#x}\t", shown.pc) : "";
  if (source.line == 0) return say("{}in {} ()", pc, source.function);
  say("{}{}\t{}", pc, source.line,
      source.line <= lines.size() ? lines[source.line - 1] : "in " + source.file);
}

void Console::show_frame(size_t index, bool numbered) {
  const Frame shown = look().frames(look().origin(debugger.selected)).at(index);
  say("{}{} () at {}:{}", numbered ? fmt::format("#{:<3}{:#x} in ", index, shown.pc) : "",
      shown.source.function, shown.source.file, shown.source.line);
}

void Console::show_displays() {
  for (const auto& [number, display] : displays) {
    try {
      if (display.command.starts_with('x')) {
        say("{}: {} {}", number, display.command, display.text);
        dispatch(display.command + " " + display.text);
      } else {
        const char letter = display.command.empty() ? '\0' : display.command.back();
        say("{}: {} = {}", number, display.text,
            format_value(evaluate(display.text), look(), debugger.selected, letter, max_elements));
      }
    } catch (const InputError& error) {
      say("{}: {} = <{}>", number, display.text, error.what());
    }
  }
}

void Console::report_causes(const Halt& halt) {
  for (const Hit& hit : halt.hits) {
    if (hit.breakpoint.kind != Kind::code && hit.number > 0) report_access(*this, hit);
  }
  for (const report::ResolvedFinding& finding : halt.findings)
    output_("\n" + report::format_finding(finding, colour));
  if (!halt.note.empty()) say("{}", halt.note);
  if (halt.completed && halt.arrived) {
    const emu::Origin& origin = halt.completed->origin;
    say("Completed {} on {}, issued at {}.", halt.completed->mnemonic, name_of(origin.pipe),
        look().place(origin));
  }
}

void Console::report(const Halt& halt, bool shows_pc) {
  report_causes(halt);
  cursor.line = 0;
  frame = 0;
  const emu::Cycle now = debugger.machine().now();
  if (halt.state != emu::Stop::paused) {
    const int status = on_end ? on_end(halt.state) : 0;
    if (halt.state == emu::Stop::finished) {
      return say("[Kernel exited {} at cycle {}; its state and its history remain.]",
                 status == 0 ? "normally" : fmt::format("with status {}", status), now);
    }
    say("The run cannot go on; its state and its history remain.");
  }
  if (halt.interrupted) say("\nInterrupted.");
  if (halt.at_history_start) say("\nNo more reverse-execution history.");
  const CoreId core = debugger.selected;
  if (!look().core(core).used) return say("Cycle {}: no core has started.", now);

  const emu::Origin origin = look().origin(core);
  const Frames user = look().user_frames(origin);
  frame = look().frames(origin).size() - user.size();
  std::string cause;
  for (const Hit& hit : halt.hits) {
    if (hit.breakpoint.kind != Kind::code || !cause.empty()) continue;
    cause = fmt::format("{} {}, ", hit.breakpoint.temporary ? "Temporary breakpoint" : "Breakpoint",
                        hit.number);
  }
  const std::string place = fmt::format("{} () at {}:{}", user[0].source.function,
                                        user[0].source.file, user[0].source.line);
  const std::string scope = fmt::format("{} {} {}", core, user.size(), user[0].source.function);
  if (std::exchange(last_scope_, scope) != scope || !halt.arrived || !halt.hits.empty() ||
      halt.completed) {
    say("{}[{}, cycle {}{}] {}{}", cause.empty() ? "" : "\n", look().core_name(core), now,
        look().has_returned(core) ? ", returned" : "", cause, place);
  }
  show_source_line(user[0], shows_pc);
  show_displays();
}

}  // namespace kiln::debugger
