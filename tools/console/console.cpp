#include "tools/console/console.h"

#include <algorithm>
#include <utility>

#include "isa/assembler/diagnostics.h"
#include "isa/assembler/lexer.h"
#include "isa/support/error.h"
#include "isa/support/files.h"
#include "isa/support/text.h"
#include "tools/console/monitor.h"
#include "tools/debugger/expression.h"
#include "tools/debugger/names.h"
#include "tools/debugger/printing.h"

namespace kiln::debugger {
namespace {

constexpr std::string_view kInfo = "info-";
constexpr int kMaxScriptDepth = 8;

CommandGroup general_commands();

struct Chapter {
  std::string_view title;
  CommandGroup (*commands)();
};
constexpr Chapter kChapters[] = {
    {"Running", motion_commands},          {"Stopping", breakpoint_commands},
    {"Source and stack", source_commands}, {"Data", data_commands},
    {"Variables", variable_commands},      {"The machine", machine_commands},
    {"General", general_commands}};

std::string_view full_name(const ConsoleCommand& command) {
  return command.names.substr(0, command.names.find(' '));
}

std::string spoken_name(const ConsoleCommand& command) {
  const std::string_view name = full_name(command);
  return name.starts_with(kInfo) ? fmt::format("info {}", name.substr(kInfo.size()))
                                 : std::string(name);
}

// The commands, or with `topics` the topics of `info`, under their names.
std::vector<std::pair<std::string_view, const ConsoleCommand*>> named_commands(bool topics) {
  std::vector<std::pair<std::string_view, const ConsoleCommand*>> all;
  for (const Chapter& chapter : kChapters) {
    for (const ConsoleCommand& command : chapter.commands()) {
      if (command.names.starts_with(kInfo) != topics) continue;
      for (const auto name : split(command.names.substr(topics ? kInfo.size() : 0), ' '))
        all.emplace_back(name, &command);
    }
  }
  return all;
}

const ConsoleCommand& find_command(std::string_view word, bool topics) {
  std::vector<std::string_view> names;
  std::set<const ConsoleCommand*> matches;
  std::string choices;
  for (const auto& [name, command] : named_commands(topics)) {
    if (name == word) return *command;
    names.push_back(name);
    if (name.starts_with(word) && matches.insert(command).second)
      choices += fmt::format(" {}", name);
  }
  if (matches.size() == 1) return **matches.begin();
  const char* kind = topics ? "info command" : "command";
  if (!matches.empty())
    throw InputError(fmt::format("Ambiguous {} {}:{}.", kind, isa::in_quotes(word), choices));
  throw InputError(fmt::format("Undefined {}: {} (try \"help\"){}", kind, isa::in_quotes(word),
                               did_you_mean(word, names)));
}

// A name ends before `/`, `$` or `*`, as in `x/4f`.
std::string_view take_name(std::string_view& text) {
  text = trim(text);
  const std::string_view name = text.substr(0, std::max<size_t>(text.find_first_of(" \t/$*"), 1));
  text = trim(text.substr(name.size()));
  return name;
}

const ConsoleCommand& take_command(std::string_view& line) {
  const ConsoleCommand& command = find_command(take_name(line), false);
  return full_name(command) == "info" && !line.empty() ? find_command(take_name(line), true)
                                                       : command;
}

void list_commands(Console& console, CommandGroup commands) {
  for (const ConsoleCommand& command : commands) {
    console.say("  {:<20}{}", spoken_name(command),
                command.help.substr(0, command.help.find('\n')));
  }
}

void help(Console& console, std::string_view topic) {
  if (!topic.empty()) {
    const ConsoleCommand& command = take_command(topic);
    console.say("Usage: {} {}\n{}", spoken_name(command), command.usage, command.help);
    const std::string_view others = command.names.substr(full_name(command).size());
    if (!others.empty()) console.say("Also:{}", others);
    return;
  }
  for (const Chapter& chapter : kChapters) {
    console.say("{}", chapter.title);
    list_commands(console, chapter.commands());
  }
  console.say("Any clear abbreviation works. \"help COMMAND\" says more.");
}

void list_topics(Console& console, std::string_view) {
  for (const auto& [name, command] : named_commands(true)) {
    if (full_name(*command).ends_with(name)) list_commands(console, {command, 1});
  }
}

void echo(Console& console, std::string_view text) {
  if (text.ends_with("\\n")) text.remove_suffix(2);
  console.say("{}", unescaped_text(text));
}

CommandGroup general_commands() {
  static constexpr ConsoleCommand kCommands[] = {
      {"help h", "[COMMAND]", "List the commands, or explain one.", help},
      {"info i", "TOPIC", "Show one of the topics above.", list_topics},
      {"echo", "TEXT", "Print a line of text.", echo},
      {"source", "FILE", "Run the commands in a file.",
       [](Console& console, std::string_view path) { console.run_script(std::string(path)); }},
      {"quit q exit", "", "Leave the debugger.",
       [](Console& console, std::string_view) { console.quitting = true; }},
  };
  return kCommands;
}

}  // namespace

std::string_view take_word(std::string_view& text) {
  text = trim(text);
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  text = trim(text.substr(word.size()));
  return word;
}

void Console::dispatch(std::string_view line) {
  line = trim(line);
  if (line.empty() || line.starts_with('#')) return;
  if (collecting_for) {
    if (line == "end") return collecting_for.reset();
    breakpoint_lines[*collecting_for].emplace_back(line);
    return;
  }
  const std::string whole(line);
  const ConsoleCommand& command = take_command(line);
  command.run(*this, line);
  repeatable_ = command.repeats ? whole : "";
}

void Console::attempt(std::string_view line) {
  try {
    dispatch(line);
  } catch (const InputError& error) {
    repeatable_.clear();
    due_lines_.clear();
    errors_(fmt::format("{}\n", error.what()));
  }
}

// A line of a breakpoint that moves the machine replaces the lines after it with those of the next.
void Console::execute(std::string_view line) {
  attempt(line);
  while (!due_lines_.empty() && !quitting) {
    const std::string due = std::move(due_lines_.front());
    due_lines_.pop_front();
    attempt(due);
  }
}

bool Console::is_command(std::string_view line) const {
  const std::string_view word = take_name(line);
  return collecting_for || std::ranges::any_of(named_commands(false), [&](const auto& entry) {
           return entry.first == word;
         });
}

void Console::enter(std::string_view line) {
  is_repeat = trim(line).empty();
  execute(is_repeat ? std::string(repeatable_) : std::string(line));
  is_repeat = false;
}

void Console::run_script(const std::string& path) {
  if (script_depth_ >= kMaxScriptDepth) {
    script_depth_ = INT32_MAX;  // unwinds every script that is open
    throw InputError(fmt::format("Scripts nest deeper than {}.", kMaxScriptDepth));
  }
  const std::string text = read_text_file(path);
  const int outer = script_depth_++;
  for (const std::string_view line : split(text, '\n')) {
    if (!quitting && script_depth_ != INT32_MAX) execute(line);
  }
  if (outer == 0 || script_depth_ != INT32_MAX) script_depth_ = outer;
}

std::vector<std::string> Console::complete(std::string_view line) {
  size_t start = line.size();
  while (start > 0 && (isa::is_name_character(line[start - 1]) || line[start - 1] == '-')) --start;
  const std::string_view before = trim(line.substr(0, start));
  std::vector<std::string> words;
  if (const bool topics = before == "info" || before == "i";
      topics || before.empty() || before == "help") {
    for (const auto& [name, command] : named_commands(topics)) {
      if (full_name(*command).substr(topics ? kInfo.size() : 0) == name) words.emplace_back(name);
    }
  } else {
    words = value_names(scope());
  }
  std::erase_if(words,
                [&](const std::string& word) { return !word.starts_with(line.substr(start)); });
  std::ranges::sort(words);
  words.erase(std::unique(words.begin(), words.end()), words.end());
  return words;
}

Value Console::evaluate(std::string_view text) { return kiln::debugger::evaluate(text, scope()); }

uint64_t Console::count(std::string_view text, uint64_t max) {
  const auto number = text.empty() ? 1 : static_cast<uint64_t>(evaluate(text).integer());
  if (number < 1 || number > max) throw InputError(fmt::format("The count must be 1 to {}.", max));
  return number;
}

CoreId Console::parse_core(std::string_view text) {
  for (unsigned id = 0; id < debugger.machine().core_count(); ++id) {
    const auto core = static_cast<CoreId>(id);
    if (text == look().core_name(core) || text == std::to_string(id + 1)) return core;
  }
  throw InputError(
      fmt::format("Unknown thread {}; \"info threads\" lists them.", isa::in_quotes(text)));
}

std::string Console::thread_name(CoreId core) {
  return fmt::format("{} ({})", core + 1, look().core_name(core));
}

std::unique_ptr<Monitor> make_monitor(Debugger& debugger, const Output& output) {
  auto console = std::make_unique<Console>(debugger, output, output);
  console->is_monitor = console->started = true;
  return console;
}

}  // namespace kiln::debugger
