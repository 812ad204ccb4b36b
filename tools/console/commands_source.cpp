#include <algorithm>
#include <utility>

#include "isa/assembler/diagnostics.h"
#include "isa/assembler/lexer.h"
#include "isa/disassembler/disassembler.h"
#include "isa/support/error.h"
#include "isa/support/text.h"
#include "linker/listing.h"
#include "tools/console/console.h"

namespace kiln::debugger {
namespace {

constexpr unsigned kListedLines = 10;

bool is_user_line(const linker::SourceFrame& frame) {
  return frame.line != 0 && !report::is_library_file(frame.file);
}

bool names_file(std::string_view path, std::string_view name) {
  return path == name || path.ends_with(fmt::format("/{}", name));
}

const linker::SourceMap& current_sources(Console& console) {
  return console.look().sources(console.look().image_of(console.debugger.selected));
}

// Before the run, the first line that is the user's.
Frame current_frame(Console& console) {
  Inspector& look = console.look();
  if (look.core(console.debugger.selected).used) {
    const Frames frames = look.frames(look.origin(console.debugger.selected));
    return frames[std::min(console.frame, frames.size() - 1)];
  }
  const isa::Kernel& kernel = look.machine().task(0).kernel;
  const uint64_t entry = kernel.aic_entry != 0 ? kernel.aic_entry : kernel.aiv_entry;
  const linker::SourceMap& sources = current_sources(console);
  if (!sources.frames(entry).empty() && is_user_line(sources.frames(entry).back()))
    return {entry, sources.frames(entry).back()};
  for (const linker::LineRow& row : sources.lines()) {
    const auto& frames = sources.frames(row.address);
    if (const auto user = std::ranges::find_if(frames, is_user_line); user != frames.end())
      return {row.address, *user};
  }
  return {entry, {}};
}

// The first address of each stretch of rows with a frame that matches. A compiler scatters a line,
// so there it is the first for each chain of calls.
template <class Matches>
std::set<uint64_t> stretches(const linker::SourceMap& sources, bool is_compiled, Matches matches) {
  std::set<uint64_t> starts;
  std::set<std::string> chains;
  bool inside = false;
  for (const linker::LineRow& row : sources.lines()) {
    const auto& frames = sources.frames(row.address);
    const auto found = std::ranges::find_if(frames, matches);
    const bool was_inside = std::exchange(inside, found != frames.end());
    if (!inside) continue;
    std::string chain = frames.back().function;
    for (auto caller = found + 1; caller != frames.end(); ++caller)
      chain += fmt::format(" {}:{}", caller->file, caller->line);
    if (is_compiled ? chains.insert(chain).second : !was_inside) starts.insert(row.address);
  }
  return starts;
}

Breakpoint at_line(Console& console, std::string_view file, uint64_t line) {
  const linker::SourceMap& sources = current_sources(console);
  const linker::SourceFrame* nearest = nullptr;
  for (const linker::LineRow& row : sources.lines()) {
    for (const linker::SourceFrame& frame : sources.frames(row.address)) {
      if (names_file(frame.file, file) && frame.line >= line &&
          (nearest == nullptr || frame.line < nearest->line))
        nearest = &frame;
    }
  }
  if (nearest == nullptr)
    throw InputError(
        fmt::format("No code at or after line {} in file {}.", line, isa::in_quotes(file)));
  const linker::ImagePtr& image = console.look().image_of(console.debugger.selected);
  const auto matches = [&](const linker::SourceFrame& frame) {
    return frame.line == nearest->line && frame.file == nearest->file;
  };
  return {.text = fmt::format("{}:{}", nearest->file, nearest->line),
          .addresses = stretches(sources, image->language == linker::Language::cpp, matches),
          .image = image};
}

const linker::AddressRange* code_around(const linker::Image& image, uint64_t address) {
  const auto found = std::ranges::find_if(
      image.code, [&](const auto& r) { return r.begin <= address && address < r.end; });
  return found == image.code.end() || address % 4 != 0 ? nullptr : &*found;
}

Breakpoint at_address(Console& console, uint64_t address) {
  const linker::ImagePtr& image = console.look().image_of(console.debugger.selected);
  if (code_around(*image, address) == nullptr ||
      isa::is_operand_word(linker::words_of(*image, {address, address + 4})[0])) {
    throw InputError(fmt::format("No instruction starts at {:#x}.", address));
  }
  const auto& frames = current_sources(console).frames(address);
  const auto user = std::ranges::find_if(frames, is_user_line);
  return {.text = user != frames.end()
                      ? fmt::format("{}:{}", user->file, user->line)
                      : console.look().describe_address(console.debugger.selected, address),
          .addresses = {address},
          .image = image};
}

Breakpoint at_function(Console& console, std::string_view name) {
  const linker::ImagePtr& image = console.look().image_of(console.debugger.selected);
  const size_t scope = name.rfind("::");
  const std::string_view bare = scope == std::string_view::npos ? name : name.substr(scope + 2);
  const auto matches = [&](const linker::SourceFrame& frame) {
    return frame.function.substr(0, frame.function.find('<')) == bare;
  };
  if (image->language == linker::Language::cpp) {
    if (const auto starts = stretches(current_sources(console), true, matches); !starts.empty()) {
      Breakpoint found = at_address(console, *starts.begin());
      found.addresses = starts;
      return found;
    }
  }
  return at_address(console,
                    named_value(name, console.debugger, console.debugger.selected, true).bits);
}

struct FileLine {
  std::string file;
  uint64_t line;
};

std::optional<FileLine> parse_line(Console& console, std::string_view text) {
  const size_t colon = text.rfind(':');
  const bool is_relative = text.starts_with('+') || text.starts_with('-');
  const std::string_view digits = text.substr(is_relative ? 1 : colon + 1);
  if (!isa::is_digits(digits) || digits.size() > 9) return std::nullopt;
  const uint64_t number = std::stoull(std::string(digits));
  if (colon != std::string_view::npos) return FileLine{std::string(text.substr(0, colon)), number};
  const linker::SourceFrame here = current_frame(console).source;
  if (!is_relative) return FileLine{here.file, number};
  return FileLine{here.file, text[0] == '+' ? here.line + number
                                            : here.line - std::min<uint64_t>(number, here.line)};
}

FileLine line_of(Console& console, std::string_view text) {
  auto found = parse_line(console, text);
  if (!found) found = parse_line(console, resolve_location(console, text).text);
  if (!found) throw InputError("The image has no line for this.");
  for (const linker::LineRow& row : current_sources(console).lines()) {
    for (const linker::SourceFrame& frame : current_sources(console).frames(row.address)) {
      if (names_file(frame.file, found->file)) return {frame.file, found->line};
    }
  }
  throw InputError(fmt::format("No source file named {}.", isa::in_quotes(found->file)));
}

void list_source(Console& console, std::string_view text) {
  Console::Cursor& cursor = console.cursor;
  uint64_t last = 0;
  if (cursor.line == 0 || (!text.empty() && !console.is_repeat)) {
    const size_t comma = text.find(',');
    const FileLine first = line_of(console, text.empty() ? "+0" : trim(text.substr(0, comma)));
    const uint64_t back = comma == std::string_view::npos ? kListedLines / 2 : 0;
    if (back == 0 && comma + 1 < text.size())
      last = line_of(console, trim(text.substr(comma + 1))).line;
    cursor.file = first.file;
    cursor.line = static_cast<unsigned>(std::max(first.line, back + 1) - back);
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

void disassemble(Console& console, std::string_view text) {
  const bool with_source =
      text.starts_with('/') && take_word(text).find_first_of("ms") != std::string_view::npos;
  const size_t comma = text.find(',');
  uint64_t begin =
      text.empty() ? current_frame(console).pc : console.evaluate(text.substr(0, comma)).bits;
  uint64_t end = begin + 64;
  if (comma != std::string_view::npos) {
    const std::string_view second = trim(text.substr(comma + 1));
    end = console.evaluate(second).bits + (second.starts_with('+') ? begin : 0);
  } else {
    for (const linker::Symbol& symbol :
         console.look().image_of(console.debugger.selected)->symbols) {
      if (!symbol.is_function || begin - symbol.address >= symbol.bytes) continue;
      begin = symbol.address;
      end = begin + symbol.bytes;
    }
  }
  show_instructions(console, begin, UINT64_MAX, end, with_source);
}

size_t frame_count(Console& console) {
  if (!console.look().core(console.debugger.selected).used) throw InputError("No stack.");
  return console.look().frames(console.look().origin(console.debugger.selected)).size();
}

void backtrace(Console& console, std::string_view text) {
  const uint64_t count = std::min(
      frame_count(console), text.empty() || text == "full" ? UINT64_MAX : console.count(text));
  for (size_t i = 0; i < count; ++i) console.show_frame(i, true);
}

// A direction of 0 takes the frame's number.
template <int kDirection>
void select_frame(Console& console, std::string_view text) {
  const auto here = static_cast<int64_t>(console.frame);
  const int64_t wanted = kDirection != 0
                             ? here + kDirection * static_cast<int64_t>(console.count(text))
                         : text.empty() ? here
                                        : console.evaluate(text).integer();
  if (static_cast<uint64_t>(wanted) >= frame_count(console))
    throw InputError(fmt::format("No frame at level {}.", wanted));
  console.frame = static_cast<size_t>(wanted);
  console.cursor.line = 0;
  console.show_frame(console.frame, true);
  console.show_source_line(current_frame(console), false);
}

constexpr ConsoleCommand kSourceCommands[] = {
    {"list l", "[LOCATION | FIRST,LAST]", "Show source lines.", list_source, true},
    {"disassemble disas", "[/s] [ADDRESS[,END | ,+BYTES]]",
     "Show a function's instructions; /s adds source lines.", disassemble},
    {"backtrace bt where", "[N]", "Show the calls that led here, inlined ones too.", backtrace},
    {"frame f", "[N]", "Show or choose the frame of `list` and of C++ variables.", select_frame<0>},
    {"up", "[N]", "Choose the caller's frame.", select_frame<1>, true},
    {"down", "[N]", "Choose the callee's frame.", select_frame<-1>, true},
};

}  // namespace

CommandGroup source_commands() { return kSourceCommands; }

Breakpoint resolve_location(Console& console, std::string_view text) {
  if (text.empty()) return at_address(console, current_frame(console).pc);
  if (text.starts_with('*')) return at_address(console, console.evaluate(text.substr(1)).bits);
  if (const auto place = parse_line(console, text))
    return at_line(console, place->file, place->line);
  return at_function(console, text);
}

uint64_t show_instructions(Console& console, uint64_t address, uint64_t count, uint64_t end,
                           bool with_source) {
  constexpr uint64_t kLongestInstruction = 4 * 128;
  Inspector& look = console.look();
  const CoreId core = console.debugger.selected;
  const linker::Image& image = *look.image_of(core);
  if (code_around(image, address) == nullptr)
    throw InputError(fmt::format("No instruction starts at {:#x}.", address));
  const isa::Disassembler disassembler(image.tiles);
  unsigned line = 0;
  for (; count > 0 && address < end; --count) {
    const auto range =
        std::ranges::upper_bound(image.code, address, {}, &linker::AddressRange::end);
    if (range == image.code.end() || range->begin >= end) break;
    address = std::max(address, range->begin);
    const Frame frame = look.user_frames({address, look.core(core).block.task})[0];
    if (with_source && std::exchange(line, frame.source.line) != frame.source.line)
      console.show_source_line(frame, false);
    const auto found = disassembler.read(
        linker::words_of(image, {address, std::min(range->end, address + kLongestInstruction)}),
        address);
    console.say(
        "{} {}:\t{}", look.core(core).used && look.origin(core).pc == address ? "=>" : "  ",
        look.describe_address(core, address),
        found.target ? found.with_target(look.describe_address(core, *found.target)) : found.text);
    address += 4 * found.words;
  }
  return address;
}

}  // namespace kiln::debugger
