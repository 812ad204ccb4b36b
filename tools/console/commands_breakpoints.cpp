#include <algorithm>

#include "isa/assembler/diagnostics.h"
#include "isa/assembler/lexer.h"
#include "isa/support/error.h"
#include "isa/support/text.h"
#include "tools/console/console.h"
#include "tools/debugger/breakpoints.h"
#include "tools/debugger/expression.h"
#include "tools/debugger/printing.h"
#include "tools/debugger/stop_text.h"

namespace kiln::debugger {
namespace {

using Kind = Breakpoint::Kind;

// Cuts `KEYWORD rest` off the end of the text, and gives the rest.
std::optional<std::string_view> take_clause(std::string_view& text, std::string_view keyword) {
  const size_t at = fmt::format(" {} ", text).find(fmt::format(" {} ", keyword));
  if (at == std::string::npos) return std::nullopt;
  const std::string_view clause = trim(text.substr(at + keyword.size()));
  if (clause.empty()) throw InputError(fmt::format("Argument required after \"{}\".", keyword));
  text = trim(text.substr(0, at));
  return clause;
}

// Takes `thread N` and `if CONDITION` off the text, and makes a breakpoint of what is left.
template <class Make>
const Breakpoint& add(Console& console, std::string_view text, const Make& make) {
  const auto condition = take_clause(text, "if");
  auto thread = take_clause(text, "thread");
  if (!thread) thread = take_clause(text, "core");
  Scope scope = console.scope();
  if (thread) scope.core = console.parse_core(*thread);
  Breakpoint breakpoint = make(text, scope);
  if (thread) breakpoint.core = scope.core;
  set_condition(breakpoint, condition.value_or(""), console.scope());
  console.last_breakpoint = console.debugger.add(std::move(breakpoint));
  return console.debugger.breakpoints[console.last_breakpoint];
}

void announce(Console& console, const Breakpoint& added) {
  const size_t count = added.addresses.size();
  console.say("{} {} at {:#x}: {}{}", title_of(added), console.last_breakpoint,
              *added.addresses.begin(), added.text,
              count > 1 ? fmt::format(" ({} locations)", count) : "");
}

Breakpoint code_breakpoint(Console& console, std::string_view location) {
  return breakpoint_at(parse_location(location, console.scope()), console.scope());
}

template <bool kTemporary>
void add_breakpoint(Console& console, std::string_view text) {
  announce(console, add(console, text, [&](std::string_view location, const Scope&) {
             Breakpoint breakpoint = code_breakpoint(console, location);
             breakpoint.temporary = kTemporary;
             return breakpoint;
           }));
}

void add_printf(Console& console, std::string_view text) {
  const size_t comma = text.find(',');
  if (comma == std::string_view::npos)
    throw InputError(R"(Write dprintf LOCATION,"FORMAT",EXPRESSION...)");
  check_printf(text.substr(comma + 1), console.scope());
  announce(console, add(console, text.substr(0, comma), [&](std::string_view at, const Scope&) {
             Breakpoint breakpoint = code_breakpoint(console, trim(at));
             set_log(breakpoint, format_printf, text.substr(comma + 1), console.scope());
             return breakpoint;
           }));
}

Breakpoint watch_of(std::string_view text, Kind kind, const Scope& scope) {
  if (text.starts_with("-l")) take_word(text);
  return watchpoint_on(evaluate(text, scope), text, kind, scope);
}

template <Kind kKind>
void add_watchpoint(Console& console, std::string_view text) {
  const Breakpoint& added = add(console, text, [](std::string_view expression, const Scope& scope) {
    return watch_of(expression, kKind, scope);
  });
  Inspector& look = console.look();
  const CoreId owner = added.watches_memory() ? added.region.owner : added.core;
  const std::string place =
      added.watches_memory()
          ? fmt::format("{} bytes at {}", added.region.run,
                        look.describe_address(console.debugger.selected, added.address))
          : "a register";
  console.say("{} {}: {} ({}{})", title_of(added), console.last_breakpoint, added.text, place,
              owner == emu::kNoCore ? "" : " of " + look.core_name(owner));
}

int take_number(Console& console, std::string_view& text) {
  const std::string_view word = take_word(text);
  const int number = isa::is_digits(word) && word.size() < 9 ? std::stoi(std::string(word)) : -1;
  if (number < 0 || !console.debugger.breakpoints.contains(number)) {
    throw InputError(fmt::format("No breakpoint number {}.", isa::in_quotes(word)));
  }
  return number;
}

// With no numbers, all of the console's.
std::set<int> chosen(Console& console, std::string_view text) {
  std::set<int> numbers;
  for (const auto& [number, breakpoint] : console.debugger.breakpoints) {
    if (text.empty() && number > 0) numbers.insert(number);
  }
  while (!text.empty()) numbers.insert(take_number(console, text));
  return numbers;
}

void remove(Console& console, std::string_view text) {
  for (const int number : chosen(console, text)) console.debugger.breakpoints.erase(number);
}

template <bool kEnabled>
void enable(Console& console, std::string_view text) {
  for (const int number : chosen(console, text))
    console.debugger.breakpoints[number].enabled = kEnabled;
}

void condition(Console& console, std::string_view text) {
  Breakpoint& breakpoint = console.debugger.breakpoints[take_number(console, text)];
  set_condition(breakpoint, text, console.scope());
}

void clear(Console& console, std::string_view text) {
  const Location location = parse_location(text, console.scope());
  const size_t count = std::erase_if(console.debugger.breakpoints, [&](const auto& entry) {
    return entry.first > 0 && entry.second.image == location.image &&
           entry.second.addresses.contains(*location.addresses.begin());
  });
  if (count == 0) throw InputError("No breakpoint is there.");
}

void collect_commands(Console& console, std::string_view text) {
  const std::string last = std::to_string(console.last_breakpoint);
  std::string_view which = text.empty() ? last : text;
  console.collecting_for = take_number(console, which);
  console.breakpoint_lines[*console.collecting_for].clear();
}

void ignore(Console& console, std::string_view text) {
  const int number = take_number(console, text);
  const uint64_t count = text == "0" ? 0 : console.count(text);
  console.debugger.breakpoints[number].ignore = count;
  console.say("Will ignore next {} crossings of breakpoint {}.", count, number);
}

void list(Console& console, std::string_view) {
  const std::set<int> numbers = chosen(console, "");
  if (numbers.empty()) return console.say("No breakpoints or watchpoints.");
  console.say("Num  Type             Disp Enb Address            What");
  for (const int number : numbers) {
    constexpr std::string_view kKinds[] = {"breakpoint", "watchpoint", "read watchpoint",
                                           "acc watchpoint", "watchpoint"};
    const Breakpoint& b = console.debugger.breakpoints[number];
    console.say("{:<5}{:<17}{:<5}{:<4}{:<#19x}{}", number,
                b.log ? "dprintf" : kKinds[index_of(b.kind)], b.temporary ? "del" : "keep",
                b.enabled ? "y" : "n", b.kind == Kind::code ? *b.addresses.begin() : b.address,
                b.text);
    if (b.core != emu::kNoCore)
      console.say("\tstop only in thread {}", console.thread_name(b.core));
    if (b.condition) console.say("\tstop only if {}", b.condition_text);
    if (b.hits > 0)
      console.say("\tbreakpoint already hit {} time{}", b.hits, b.hits > 1 ? "s" : "");
    if (b.ignore > 0) console.say("\tignore next {} hits", b.ignore);
    for (const std::string& line : console.breakpoint_lines[number]) console.say("\t{}", line);
  }
}

void last_writer(Console& console, std::string_view text) {
  const Breakpoint watch = watch_of(text, Kind::write, console.scope());
  const std::optional<Hit> hit = console.debugger.last_write(watch);
  if (!hit) return console.say("No instruction has written it since the history began.");
  console.write(describe_access(*hit, console.look()) + describe_change(*hit));
}

constexpr std::string_view kWatchUsage = "EXPRESSION [thread N] [if CONDITION]";
constexpr std::string_view kBreakUsage = "[LOCATION] [thread N] [if CONDITION]";

constexpr ConsoleCommand kBreakpointCommands[] = {
    {"break b br hbreak", kBreakUsage,
     "Stop at a location, on every core or on one.\nA location is LINE, FILE:LINE, +OFFSET, a "
     "symbol or *ADDRESS.",
     add_breakpoint<false>},
    {"tbreak tb", kBreakUsage, "The same, once.", add_breakpoint<true>},
    {"dprintf", "LOCATION,\"FORMAT\",EXPRESSION...", "Print at a location, and go on.", add_printf},
    {"watch", kWatchUsage,
     "Stop after anything writes these bytes: DMA, Cube, Vector, a store or a write-back.\n"
     "It fires even if the value stays the same. Examples: out[0], out[8]@4, a tile, "
     "*(half*)l1:512\nA register, such as $x1, is watched for changes, on this core.",
     add_watchpoint<Kind::write>},
    {"rwatch", kWatchUsage, "Stop after anything reads them.", add_watchpoint<Kind::read>},
    {"awatch", kWatchUsage, "Stop after anything reads or writes them.",
     add_watchpoint<Kind::access>},
    {"delete d", "[N ...]", "Remove these breakpoints, or all.", remove},
    {"clear", "[LOCATION]", "Remove the breakpoints at a location.", clear},
    {"commands", "[N]",
     "Run the lines that follow, up to `end`, at each stop on a breakpoint.\n"
     "`silent` among them hides the stop.",
     collect_commands},
    {"disable dis", "[N ...]", "Turn breakpoints off.", enable<false>},
    {"enable", "[N ...]", "Turn breakpoints on.", enable<true>},
    {"condition", "N [CONDITION]", "Set or remove a breakpoint's condition.", condition},
    {"ignore", "N COUNT", "Pass a breakpoint this many times.", ignore},
    {"info-breakpoints b watchpoints", "", "Breakpoints and watchpoints.", list},
    {"whowrote", "EXPRESSION",
     "Name the instruction behind the last write that reached these bytes.", last_writer},
};

}  // namespace

CommandGroup breakpoint_commands() { return kBreakpointCommands; }

}  // namespace kiln::debugger
