#include "isa/support/error.h"
#include "tools/console/console.h"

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

bool is_plain(const Halt& halt) {
  return halt.arrived && halt.hits.empty() && halt.findings.empty() && !halt.interrupted &&
         halt.state == emu::Stop::paused;
}

template <class Move>
void repeat(Console& console, std::string_view times, bool shows_pc, Move move) {
  Halt halt;
  for (uint64_t left = console.count(times); left > 0; --left) {
    halt = move();
    if (!is_plain(halt)) break;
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

// A compiled kernel begins with start-up code, which has no line of the user's.
void start(Console& console, std::string_view arguments) {
  begin_run(console, arguments);
  Debugger& debugger = console.debugger;
  Halt halt = debugger.run_to_first_instruction();
  const auto in_user_code = [&] {
    const auto source =
        console.look().user_frames(console.look().origin(debugger.selected))[0].source;
    return source.line != 0 && !report::is_library_file(source.file);
  };
  const bool has_lines =
      !console.look().sources(console.look().image_of(debugger.selected)).lines().empty();
  while (has_lines && is_plain(halt) && !in_user_code()) halt = debugger.step(Stride::instruction);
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

void until(Console& console, std::string_view location) {
  if (location.empty()) return step<Stride::until>(console, "");
  require_unfinished(console);
  Debugger& debugger = console.debugger;
  constexpr int kOwnNumber = 0;
  Breakpoint goal = resolve_location(console, location);
  goal.core = debugger.selected;
  debugger.breakpoints[kOwnNumber] = goal;
  Halt halt = debugger.step(Stride::finish);
  debugger.breakpoints.erase(kOwnNumber);
  std::erase_if(halt.hits, [](const Hit& hit) { return hit.number == kOwnNumber; });
  console.report(halt);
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
    {"until u advance", "[LOCATION]", "Run to a location, or to a later line, past loops.", until,
     true},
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
    {"info-record", "", "The present moment, and the memory that history takes.", show_history},
};

}  // namespace

CommandGroup motion_commands() { return kMotionCommands; }

}  // namespace kiln::debugger
