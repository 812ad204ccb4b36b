// The commands of the prompt, which gdb and editors reach too. One table drives dispatch,
// abbreviation, completion and help.
#pragma once

#include <fmt/core.h>

#include "tools/debugger/monitor.h"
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
CommandGroup variable_commands();
CommandGroup machine_commands();

class Console : public Monitor {
 public:
  Console(Debugger& debugger, Output output, Output errors)
      : debugger(debugger), output_(std::move(output)), errors_(std::move(errors)) {}

  void execute(std::string_view line) override;
  [[nodiscard]] bool is_command(std::string_view line) const override;
  [[nodiscard]] std::vector<std::string> complete(std::string_view line) override;
  // As typed at a terminal: an empty line repeats the last command.
  void enter(std::string_view line);
  void run_script(const std::string& path);

  // For commands, which throw InputError for a mistake.
  void write(std::string_view text) { output_(text); }
  template <class... Arguments>
  void say(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    write(fmt::format(format, std::forward<Arguments>(arguments)...) + "\n");
  }
  void dispatch(std::string_view line);
  [[nodiscard]] Inspector& look() { return debugger.look(); }
  [[nodiscard]] Scope scope() { return {debugger, debugger.selected, frame, &remembered}; }
  [[nodiscard]] Value evaluate(std::string_view text);
  // 1 if the text is empty.
  [[nodiscard]] uint64_t count(std::string_view text, uint64_t max = 1'000'000'000);
  // "aiv3", or a thread's number, which is its core's plus 1.
  [[nodiscard]] CoreId parse_core(std::string_view text);
  [[nodiscard]] std::string thread_name(CoreId core);

  // Says why the machine stopped, and where it is.
  void report(const Halt& halt, bool shows_pc = false);
  void show_display(int number);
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
  int exit_status = 0;  // of the last run that ended
  bool is_monitor = false;
  bool started = false;
  bool quitting = false;
  bool is_repeat = false;
  bool colour = false;
  int last_display = 0;
  int last_breakpoint = 0;
  uint64_t max_elements = 256;
  std::optional<size_t> frame;  // once one has been chosen
  Cursor cursor;
  Remembered remembered;
  std::map<int, Display> displays;
  std::vector<emu::Origin> sites;  // of the finding that the machine last stopped on
  // What `commands` gave each breakpoint, and the one that takes the lines up to `end`.
  std::map<int, std::vector<std::string>> breakpoint_lines;
  std::optional<int> collecting_for;

 private:
  void attempt(std::string_view line);
  void report_end(emu::Stop stop);
  void report_site(const Halt& halt);
  void report_place(const Halt& halt, bool shows_pc);

  Output output_;
  Output errors_;
  std::string repeatable_;
  std::string last_scope_;             // the core and function of the last stop
  std::deque<std::string> due_lines_;  // of the breakpoints that were just hit
  int script_depth_ = 0;
};

// Takes the first word off the text.
std::string_view take_word(std::string_view& text);

// Prints `count` instructions from the address, or those before `end`. Gives the next address.
uint64_t show_instructions(Console& console, uint64_t address, uint64_t count,
                           uint64_t end = UINT64_MAX, bool with_source = false);

// One line for each parameter or local of the scope's frame. Says whether there were any.
bool show_variables(Console& console, const Scope& scope, bool parameters, std::string_view indent);

}  // namespace kiln::debugger
