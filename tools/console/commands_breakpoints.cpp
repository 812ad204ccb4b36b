#include <algorithm>

#include "isa/assembler/diagnostics.h"
#include "isa/assembler/lexer.h"
#include "isa/support/error.h"
#include "isa/support/text.h"
#include "tools/console/console.h"

namespace kiln::debugger {
namespace {

using Kind = Breakpoint::Kind;

constexpr uint64_t kMaxWatchedBytes = uint64_t{64} << 20;

// Cuts `KEYWORD rest` off the end of the text, and gives the rest.
std::optional<std::string_view> take_clause(std::string_view& text, std::string_view keyword) {
  const size_t at = fmt::format(" {} ", text).find(fmt::format(" {} ", keyword));
  if (at == std::string::npos) return std::nullopt;
  const std::string_view clause = trim(text.substr(at + keyword.size()));
  if (clause.empty()) throw InputError(fmt::format("Argument required after \"{}\".", keyword));
  text = trim(text.substr(0, at));
  return clause;
}

void set_condition(Console& console, Breakpoint& breakpoint, std::string_view text) {
  if (!text.empty()) check_expression(text, console.debugger, console.values);
  breakpoint.condition_text = text;
  breakpoint.condition = nullptr;
  if (text.empty()) return;
  breakpoint.condition = [&console, expression = std::string(text)](CoreId core) {
    return evaluate(expression, console.debugger, core, console.values).real() != 0;
  };
}

// Takes `thread N` and `if CONDITION` off the text, and makes a breakpoint of what is left.
template <class Make>
Breakpoint& add(Console& console, std::string_view text, Make make) {
  const auto condition = take_clause(text, "if");
  auto thread = take_clause(text, "thread");
  if (!thread) thread = take_clause(text, "core");
  const CoreId core = thread ? console.parse_core(*thread) : emu::kNoCore;
  Breakpoint breakpoint = make(text, core);
  breakpoint.core = core;
  set_condition(console, breakpoint, condition.value_or(""));
  return console.debugger.breakpoints[++console.last_breakpoint] = std::move(breakpoint);
}

template <bool kTemporary>
void add_breakpoint(Console& console, std::string_view text) {
  Breakpoint& added = add(console, text, [&](std::string_view location, CoreId) {
    return resolve_location(console, location);
  });
  added.temporary = kTemporary;
  const size_t count = added.addresses.size();
  console.say("{} {} at {:#x}: {}{}", kTemporary ? "Temporary breakpoint" : "Breakpoint",
              console.last_breakpoint, *added.addresses.begin(), added.text,
              count > 1 ? fmt::format(" ({} locations)", count) : "");
}

Breakpoint watch_of(Console& console, std::string_view text, CoreId core, Kind kind) {
  if (text.starts_with("-l")) take_word(text);
  const Value value = console.evaluate(text);
  if (value.in_register)
    throw InputError("Only memory can be watched; for what it points to, write *(float*)$x0.");
  Extent extent = extent_of(value);
  if (value.form == Value::Form::tile) extent.bytes = value.tile->buffer_bytes * value.tile->count;
  if (extent.bytes == 0 || extent.bytes > kMaxWatchedBytes) {
    throw InputError(
        fmt::format("A watchpoint covers 1 byte to {} MiB; take a part, as in NAME[0]@100.",
                    kMaxWatchedBytes >> 20));
  }
  const bool is_typed = value.address || value.form != Value::Form::number;
  return {.kind = kind,
          .text = std::string(text),
          .region = console.look().region(core != emu::kNoCore ? core : console.debugger.selected,
                                          extent.address, extent.bytes),
          .address = extent.address,
          .type = is_typed ? value.type : Type::u8};
}

template <Kind kKind>
void add_watchpoint(Console& console, std::string_view text) {
  const Breakpoint& added = add(console, text, [&](std::string_view expression, CoreId core) {
    return watch_of(console, expression, core, kKind);
  });
  const CoreId owner = added.region.owner;
  console.say("{} {}: {} ({} bytes at {}{})",
              kKind == Kind::write  ? "Watchpoint"
              : kKind == Kind::read ? "Read watchpoint"
                                    : "Access watchpoint",
              console.last_breakpoint, added.text, added.region.run,
              console.look().describe_address(console.debugger.selected, added.address),
              owner == emu::kNoCore ? "" : " of " + console.look().core_name(owner));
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
  set_condition(console, breakpoint, text);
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
                                           "acc watchpoint"};
    const Breakpoint& b = console.debugger.breakpoints[number];
    console.say("{:<5}{:<17}{:<5}{:<4}{:<#19x}{}", number, kKinds[index_of(b.kind)],
                b.temporary ? "del" : "keep", b.enabled ? "y" : "n",
                b.kind == Kind::code ? *b.addresses.begin() : b.address, b.text);
    if (b.core != emu::kNoCore)
      console.say("\tstop only in thread {}", console.thread_name(b.core));
    if (b.condition) console.say("\tstop only if {}", b.condition_text);
    if (b.hits > 0)
      console.say("\tbreakpoint already hit {} time{}", b.hits, b.hits > 1 ? "s" : "");
    if (b.ignore > 0) console.say("\tignore next {} hits", b.ignore);
  }
}

void last_writer(Console& console, std::string_view text) {
  const Breakpoint watch = watch_of(console, text, emu::kNoCore, Kind::write);
  const std::optional<Hit> hit = console.debugger.last_write(watch.region);
  if (!hit) return console.say("No instruction has written it since the history began.");
  Inspector& look = console.look();
  console.say("{} at cycle {}, issued by {} at {}:", hit->action, hit->cycle,
              look.core_name(hit->origin.core), look.place(hit->origin));
  console.show_source_line(look.user_frames(hit->origin)[0], false);
  console.say("Old value = {}\nNew value = {}", format_bytes(watch.type, hit->before),
              format_bytes(watch.type, hit->after));
}

constexpr std::string_view kWatchUsage = "EXPRESSION [thread N] [if CONDITION]";
constexpr std::string_view kBreakUsage = "[LOCATION] [thread N] [if CONDITION]";

constexpr ConsoleCommand kBreakpointCommands[] = {
    {"break b br hbreak", kBreakUsage,
     "Stop at a location, on every core or on one.\nA location is LINE, FILE:LINE, +OFFSET, a "
     "symbol or *ADDRESS.",
     add_breakpoint<false>},
    {"tbreak tb", kBreakUsage, "The same, once.", add_breakpoint<true>},
    {"watch", kWatchUsage,
     "Stop after anything writes these bytes: DMA, Cube, Vector, a store or a write-back.\n"
     "It fires even if the value stays the same. Examples: out[0], out[8]@4, a tile, "
     "*(half*)l1:512",
     add_watchpoint<Kind::write>},
    {"rwatch", kWatchUsage, "Stop after anything reads them.", add_watchpoint<Kind::read>},
    {"awatch", kWatchUsage, "Stop after anything reads or writes them.",
     add_watchpoint<Kind::access>},
    {"delete d", "[N ...]", "Remove these breakpoints, or all.", remove},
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
