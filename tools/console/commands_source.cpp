#include <algorithm>
#include <utility>

#include "isa/support/text.h"
#include "tools/console/console.h"
#include "tools/debugger/instructions.h"
#include "tools/debugger/locations.h"
#include "tools/debugger/stop_text.h"

namespace kiln::debugger {
namespace {

constexpr unsigned kListedLines = 10;

void list_source(Console& console, std::string_view text) {
  Console::Cursor& cursor = console.cursor;
  unsigned last = 0;
  if (cursor.line == 0 || (!text.empty() && !console.is_repeat)) {
    const size_t comma = text.find(',');
    const SourceLine first =
        parse_source_line(text.empty() ? "+0" : trim(text.substr(0, comma)), console.scope());
    const unsigned back = comma == std::string_view::npos ? kListedLines / 2 : 0;
    if (back == 0 && comma + 1 < text.size())
      last = parse_source_line(trim(text.substr(comma + 1)), console.scope()).line;
    cursor.file = first.file;
    cursor.line = std::max(first.line, back + 1) - back;
  }
  const auto& lines = console.look().file_lines(cursor.file);
  if (cursor.line > lines.size()) {
    throw InputError(fmt::format("Line number {} out of range; \"{}\" has {} readable lines.",
                                 cursor.line, cursor.file, lines.size()));
  }
  if (last == 0) last = cursor.line + kListedLines - 1;
  for (; cursor.line <= std::min<uint64_t>(last, lines.size()); ++cursor.line)
    console.say("{}\t{}", cursor.line, lines[cursor.line - 1]);
}

void show_line(Console& console, std::string_view text) {
  const Location location = parse_location(text, console.scope());
  for (const uint64_t address : location.addresses) {
    console.say("Line {} of \"{}\" is at address {}.", location.source.line, location.source.file,
                console.look().describe_address(console.debugger.selected, address));
  }
}

void disassemble(Console& console, std::string_view text) {
  const bool with_source =
      text.starts_with('/') && take_word(text).find_first_of("ms") != std::string_view::npos;
  const size_t comma = text.find(',');
  uint64_t begin = text.empty() ? current_frame(console.scope()).pc
                                : console.evaluate(text.substr(0, comma)).bits;
  uint64_t end = begin + 64;
  if (comma != std::string_view::npos) {
    const std::string_view second = trim(text.substr(comma + 1));
    end = console.evaluate(second).bits + (second.starts_with('+') ? begin : 0);
  } else if (const linker::Symbol* function = function_around(*console.scope().image(), begin)) {
    begin = function->address;
    end = begin + function->bytes;
  }
  show_instructions(console, begin, UINT64_MAX, end, with_source);
}

Frames all_frames(Console& console) {
  if (!console.look().core(console.debugger.selected).used) throw InputError("No stack.");
  return console.look().frames(console.look().origin(console.debugger.selected));
}

void show_frame(Console& console, size_t index, const Frame& frame) {
  console.say("#{:<3}{:#x} in {} () at {}:{}", index, frame.pc, frame.source.function,
              frame.source.file, frame.source.line);
}

void backtrace(Console& console, std::string_view text) {
  const bool is_full = text.starts_with("full") || text.starts_with("-full");
  if (is_full) take_word(text);
  const Frames frames = all_frames(console);
  const uint64_t count = std::min(frames.size(), text.empty() ? UINT64_MAX : console.count(text));
  for (size_t index = 0; index < count; ++index) {
    show_frame(console, index, frames[index]);
    if (!is_full) continue;
    Scope scope = console.scope();
    scope.frame = index;
    for (const bool parameters : {true, false})
      show_variables(console, scope, parameters, "        ");
  }
}

// A direction of 0 takes the frame's number.
template <int kDirection>
void select_frame(Console& console, std::string_view text) {
  const Frames frames = all_frames(console);
  const auto here = static_cast<int64_t>(console.scope().frame_index());
  const int64_t wanted = kDirection != 0
                             ? here + kDirection * static_cast<int64_t>(console.count(text))
                         : text.empty() ? here
                                        : console.evaluate(text).integer();
  const auto index = static_cast<size_t>(wanted);
  if (index >= frames.size()) throw InputError(fmt::format("No frame at level {}.", wanted));
  console.frame = index;
  console.cursor.line = 0;
  show_frame(console, index, frames[index]);
  console.write(describe_source_line(frames[index], console.look()));
}

constexpr ConsoleCommand kSourceCommands[] = {
    {"list l", "[LOCATION | FIRST,LAST]", "Show source lines.", list_source, true},
    {"disassemble disas", "[/s] [ADDRESS[,END | ,+BYTES]]",
     "Show a function's instructions; /s adds source lines.", disassemble},
    {"backtrace bt where", "[full] [N]",
     "Show the calls that led here, inlined ones too.\n`full` adds their variables.", backtrace},
    {"frame f", "[N]", "Show or choose the frame of `list` and of variables.", select_frame<0>},
    {"up", "[N]", "Choose the caller's frame.", select_frame<1>, true},
    {"down", "[N]", "Choose the callee's frame.", select_frame<-1>, true},
    {"info-frame", "", "The chosen frame.", select_frame<0>},
    {"info-stack", "", "The same as backtrace.", backtrace},
    {"info-line", "[LOCATION]", "The addresses of a line.", show_line},
};

}  // namespace

CommandGroup source_commands() { return kSourceCommands; }

uint64_t show_instructions(Console& console, uint64_t address, uint64_t count, uint64_t end,
                           bool with_source) {
  Inspector& look = console.look();
  const Scope scope = console.scope();
  locate_address(address, scope);  // refuses what is no instruction
  unsigned line = 0;
  for (const ListedInstruction& listed : list_instructions(address, count, end, scope)) {
    if (with_source && std::exchange(line, listed.frame.source.line) != listed.frame.source.line)
      console.write(describe_source_line(listed.frame, look));
    const bool is_next = look.core(scope.core).used && look.origin(scope.core).pc == listed.address;
    console.say("{} {}:\t{}", is_next ? "=>" : "  ",
                look.describe_address(scope.core, listed.address), listed.text);
    address = listed.address + listed.bytes;
  }
  return address;
}

}  // namespace kiln::debugger
