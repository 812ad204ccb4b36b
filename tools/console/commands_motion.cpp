#include "isa/support/error.h"
#include "tools/console/console.h"
#include "tools/debugger/breakpoints.h"

namespace kiln::debugger {
namespace {

void require_started(const Console& console) {
  if (!console.started) throw InputError("The program is not being run; use \"run\" or \"start\".");
}

void require_unfinished(const Console& console) {
  require_started(console);
  if (console.debugger.history().state() != emu::Stop::paused) {
    throw InputError("The run has ended; go back with \"reverse-continue\", or \"run\" it again.");
  }
}

template <class Move>
void repeat(Console& console, std::string_view times, bool shows_pc, Move move) {
  Halt halt;
  for (uint64_t left = console.count(times); left > 0; --left) {
    halt = move();
    if (!halt.is_plain()) break;
  }
  console.report(halt, shows_pc);
}

void begin_run(Console& console, std::string_view arguments) {
  if (!arguments.empty())
    throw InputError("Give the kernel's arguments to `kiln debug`, with --arg.");
  if (console.is_monitor)
    throw InputError("A run cannot be started through `monitor`; use reverse-continue.");
  if (console.started) console.debugger.restart();
  console.started = true;
}

void run(Console& console, std::string_view arguments) {
  begin_run(console, arguments);
  console.report(console.debugger.resume());
}

void start_instruction(Console& console, std::string_view arguments) {
  begin_run(console, arguments);
  console.report(console.debugger.run_to_first_instruction(), true);
}

void start(Console& console, std::string_view arguments) {
  begin_run(console, arguments);
  Halt halt = console.debugger.run_to_first_line();
  halt.arrived = false;
  console.report(halt);
}

void resume(Console& console, std::string_view times) {
  require_unfinished(console);
  Halt halt;
  for (uint64_t left = console.count(times); left > 0; --left) {
    halt = console.debugger.resume();
    if (halt.hits.empty() || halt.state != emu::Stop::paused || halt.interrupted) break;
  }
  console.report(halt);
}

void require_caller(Console& console, Stride stride) {
  if (stride == Stride::finish &&
      console.look().user_frames(console.look().origin(console.debugger.selected)).size() < 2) {
    throw InputError("\"finish\" not meaningful in the outermost frame.");
  }
}

template <Stride kStride>
void step(Console& console, std::string_view times) {
  require_unfinished(console);
  require_caller(console, kStride);
  repeat(console, times, kStride <= Stride::over_instruction,
         [&] { return console.debugger.step(kStride); });
}

template <Stride kStride>
void step_back(Console& console, std::string_view times) {
  require_started(console);
  require_caller(console, kStride);
  repeat(console, times, kStride <= Stride::over_instruction,
         [&] { return console.debugger.reverse_step(kStride); });
}

void advance(Console& console, std::string_view location) {
  if (location.empty()) throw InputError("Argument required (a location).");
  require_unfinished(console);
  const Scope scope = console.scope();
  console.report(console.debugger.run_to(breakpoint_at(parse_location(location, scope), scope)));
}

void until(Console& console, std::string_view location) {
  location.empty() ? step<Stride::until>(console, "") : advance(console, location);
}

void step_cycles(Console& console, std::string_view cycles) {
  require_unfinished(console);
  Halt halt = console.debugger.step_cycles(console.count(cycles, uint64_t{1} << 40));
  halt.arrived = false;  // so that the cycle is shown
  console.report(halt);
}

void step_pipe(Console& console, std::string_view name) {
  require_unfinished(console);
  const auto pipe = name.empty() ? Pipe::all : parse_name<Pipe>(name);
  if (!pipe) throw InputError("The pipes are s v m mte1 mte2 mte3 fix.");
  console.report(console.debugger.step_completion(*pipe));
}

void reverse_resume(Console& console, std::string_view) {
  require_started(console);
  console.report(console.debugger.reverse_resume());
}

void reverse_to_site(Console& console, std::string_view number) {
  if (console.sites.empty()) throw InputError("The machine has not stopped on a finding.");
  const emu::Origin site = console.sites[console.count(number, console.sites.size()) - 1];
  console.report(console.debugger.reverse_to_issue(site));
}

void show_history(Console& console, std::string_view) {
  const emu::History& history = console.debugger.history();
  console.say(
      "Cycle {}, event {}; history reaches back to event {}.\n{} snapshots take {} MiB of at most "
      "{}.",
      console.debugger.machine().now(), history.now().tick, history.first_tick(),
      history.snapshot_count(), history.bytes() >> 20, history.max_bytes() >> 20);
}

constexpr ConsoleCommand kMotionCommands[] = {
    {"run r", "", "Run the kernel from its start.", run},
    {"start", "", "Run to the kernel's first line.", start},
    {"starti", "", "Run to the first instruction.", start_instruction},
    {"continue c", "[N]", "Run on, to the next stop or the Nth.", resume, true},
    {"step s", "[N]",
     "Run this core to its next line, entering calls.\nThe other cores and the pipes move too.",
     step<Stride::line>, true},
    {"next n", "[N]", "Run this core to its next line, over calls.", step<Stride::next>, true},
    {"stepi si", "[N]", "Run one instruction of this core.", step<Stride::instruction>, true},
    {"nexti ni", "[N]", "Run one instruction, or a whole call.", step<Stride::over_instruction>,
     true},
    {"finish fin", "", "Run until this function returns.", step<Stride::finish>, true},
    {"until u", "[LOCATION]", "Run to a later line, past loops, or as `advance` does.", until,
     true},
    {"advance", "LOCATION", "Run to a location, or until this function returns.", advance},
    {"stepcycle sc", "[N]", "Advance the whole machine by N cycles.", step_cycles, true},
    {"steppipe sp", "[PIPE]", "Run until a pipe of this core completes a command.", step_pipe,
     true},
    {"reverse-continue rc", "",
     "Run backwards to a breakpoint, or to just before a watched access.", reverse_resume, true},
    {"reverse-step rs", "[N]", "Go back to the start of this core's previous line.",
     step_back<Stride::line>, true},
    {"reverse-next rn", "[N]", "The same, over calls.", step_back<Stride::next>, true},
    {"reverse-stepi rsi", "[N]", "Go back by one instruction of this core.",
     step_back<Stride::instruction>, true},
    {"reverse-nexti rni", "[N]", "The same, over calls.", step_back<Stride::over_instruction>,
     true},
    {"reverse-finish", "", "Go back to the call of this function.", step_back<Stride::finish>,
     true},
    {"reverse-site", "[N]",
     "Go back to where the line of the last finding ran.\nN is 2 for the finding's other line.",
     reverse_to_site},
    {"info-record", "", "The present moment, and the memory that history takes.", show_history},
};

}  // namespace

CommandGroup motion_commands() { return kMotionCommands; }

}  // namespace kiln::debugger
