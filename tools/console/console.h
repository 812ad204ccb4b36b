// The commands of the prompt, which gdb reaches through `monitor`. One table drives dispatch,
// abbreviation, completion and help.
#pragma once

#include <fmt/core.h>

#include "tools/debugger/value.h"

namespace kiln::debugger {

class Console;

struct ConsoleCommand {
  std::string_view names;  // the full name, then short forms; an `info` topic starts with "info-"
  std::string_view usage;
  std::string_view help;
  void (*run)(Console&, std::string_view arguments);
  bool repeats = false;  // on an empty line
};
using CommandGroup = std::span<const ConsoleCommand>;

CommandGroup motion_commands();
CommandGroup breakpoint_commands();
CommandGroup source_commands();
CommandGroup data_commands();
CommandGroup machine_commands();

class Console {
 public:
  using Output = std::function<void(std::string_view)>;

  Console(Debugger& debugger, Output output, Output errors)
      : debugger(debugger), output_(std::move(output)), errors_(std::move(errors)) {}

  // Reports a mistake and carries on.
  void execute(std::string_view line);
  // As typed: an empty line repeats the last command.
  void enter(std::string_view line);
  void run_script(const std::string& path);
  // What the last word of the line could be.
  [[nodiscard]] std::vector<std::string> complete(std::string_view line);

  // For commands, which throw InputError for a mistake.
  template <class... Arguments>
  void say(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    output_(fmt::format(format, std::forward<Arguments>(arguments)...) + "\n");
  }
  void dispatch(std::string_view line);
  [[nodiscard]] Inspector& look() { return debugger.look(); }
  [[nodiscard]] Value evaluate(std::string_view text, bool assigns = false);
  // 1 if the text is empty.
  [[nodiscard]] uint64_t count(std::string_view text, uint64_t max = 1'000'000'000);
  // "aiv3", or a thread's number, which is its core's plus 1.
  [[nodiscard]] CoreId parse_core(std::string_view text);
  [[nodiscard]] std::string thread_name(CoreId core);

  // Says why the machine stopped, and where it is.
  void report(const Halt& halt, bool shows_pc = false);
  void report_causes(const Halt& halt);
  void show_frame(size_t index, bool numbered);
  void show_source_line(const Frame& shown, bool shows_pc);
  void show_displays();

  struct Display {
    std::string command;
    std::string text;
  };
  // Where `list` and `x` go on from.
  struct Cursor {
    std::string file;
    unsigned line = 0;
    std::optional<uint64_t> address;
    char format = 'x';
    Type type = Type::i32;
  };

  Debugger& debugger;
  // Called when the run ends, either way. Gives the exit status.
  std::function<int(emu::Stop)> on_end;
  bool is_monitor = false;
  bool started = false;
  bool quitting = false;
  bool is_repeat = false;
  bool stops_at_exit = false;
  bool colour = false;
  int last_breakpoint = 0;
  int last_display = 0;
  uint64_t max_elements = 256;
  size_t frame = 0;
  Cursor cursor;
  std::vector<Value> values;
  std::map<int, Display> displays;

 private:
  Output output_;
  Output errors_;
  std::string repeatable_;
  std::string last_scope_;  // the core and function of the last stop
  int script_depth_ = 0;
};

// Takes the first word off the text.
std::string_view take_word(std::string_view& text);

// The first address of each stretch of code for LINE, FILE:LINE, SYMBOL, +OFFSET or *ADDRESS.
// Throws InputError if there is none.
Breakpoint resolve_location(Console& console, std::string_view text);

// Prints `count` instructions from the address, or those before `end`. Gives the next address.
uint64_t show_instructions(Console& console, uint64_t address, uint64_t count,
                           uint64_t end = UINT64_MAX, bool with_source = false);

}  // namespace kiln::debugger
