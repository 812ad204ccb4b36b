#include <algorithm>
#include <filesystem>

#include "isa/assembler/diagnostics.h"
#include "isa/assembler/lexer.h"
#include "isa/numbers/numbers.h"
#include "isa/support/error.h"
#include "isa/support/text.h"
#include "tools/console/console.h"
#include "tools/debugger/expression.h"
#include "tools/debugger/format.h"
#include "tools/debugger/printing.h"
#include "tools/debugger/value_tree.h"
#include "tools/tensor/tensor_file.h"

namespace kiln::debugger {
namespace {

constexpr uint64_t kMaxExamined = 1 << 16;

// `/NFU`, or `/N` and the name of a type.
struct Format {
  uint64_t count = 1;
  char letter = 0;
  std::optional<Type> type = {};
};

Format take_format(Console& console, std::string_view& text) {
  Format format;
  if (!text.starts_with('/')) return format;
  std::string_view word = take_word(text).substr(1);
  const size_t digits = std::min(word.find_first_not_of("0123456789"), word.size());
  format.count = console.count(word.substr(0, digits), kMaxExamined);
  word.remove_prefix(digits);
  if (const auto type = parse_name<Type>(word); type && type != Type::none)
    return {format.count, 'f', type};
  for (const char c : word) {
    constexpr Type kUnits[] = {Type::i8, Type::i16, Type::i32, Type::i64};
    if (const size_t unit = std::string_view("bhwg").find(c); unit != std::string_view::npos) {
      format.type = kUnits[unit];
    } else if (std::string_view("xduotacfsi").find(c) != std::string_view::npos) {
      format.letter = c;
    } else {
      throw InputError(
          fmt::format("Undefined output format {}; use x d u o t a c f s i, b h w g, or a type.",
                      isa::in_quotes(word)));
    }
  }
  if (format.letter == 'f' && format.type >= Type::i16) {
    format.type = format.type == Type::i16   ? Type::f16
                  : format.type == Type::i32 ? Type::f32
                                             : kDouble;
  }
  return format;
}

void show_cautions(Console& console, const Value& value) {
  for (const std::string& caution : cautions_about(value, console.scope()))
    console.say("({})", caution);
}

void print(Console& console, std::string_view text) {
  const Format format = take_format(console, text);
  Value value = evaluate_or_assign(text.empty() ? "$" : text, console.scope());
  std::vector<Value>& history = console.remembered.history;
  const std::string shown =
      format_value(value, console.scope(), {format.letter, console.max_elements});
  console.say("${} = {}", history.size() + 1, shown);
  show_cautions(console, value);
  value.address.reset();
  value.in_register.reset();
  history.push_back(value);
}

void output(Console& console, std::string_view text) {
  const Style style{take_format(console, text).letter, console.max_elements};
  console.write(format_value(console.evaluate(text), console.scope(), style));
}

void print_formatted(Console& console, std::string_view text) {
  console.write(format_printf(text, console.scope()));
}

uint64_t show_strings(Console& console, uint64_t address, uint64_t count) {
  for (; count > 0; --count) {
    const std::string characters = read_string(address, console.scope());
    std::string text;
    for (const char c : characters) {
      const auto code = static_cast<unsigned char>(c);
      text += c == '\n'                    ? "\\n"
              : code < ' ' || code >= 0x7f ? fmt::format("\\{:03o}", +code)
                                           : std::string(1, c);
    }
    console.say("{}:\t\"{}\"", console.look().describe_address(console.debugger.selected, address),
                text);
    address += characters.size() + 1;
  }
  return address;
}

uint64_t show_numbers(Console& console, uint64_t address, uint64_t count, Type type, char letter) {
  const CoreId core = console.debugger.selected;
  const std::vector<std::byte> bytes = console.look().read(core, address, size_of(type, count));
  const uint64_t per_row = size_of(type) == 8 ? 2 : size_of(type) == 4 ? 4 : 8;
  for (uint64_t first = 0; first < count; first += per_row) {
    std::string row = console.look().describe_address(core, address + size_of(type, first)) + ":";
    for (uint64_t i = first; i < std::min(first + per_row, count); ++i) {
      const uint64_t bits = element_at(type, bytes, i);
      row += "\t" + (letter == 'x'   ? fmt::format("{:#0{}x}", bits, 2 + 2 * size_of(type))
                     : letter == 'a' ? console.look().describe_address(core, bits)
                                     : format_number(type, bits, letter));
    }
    console.say("{}", row);
  }
  show_cautions(console, array_value(type, address, {count}));
  return address + bytes.size();
}

void examine(Console& console, std::string_view text) {
  Console::Cursor& cursor = console.cursor;
  const Format format = take_format(console, text);
  if (!text.empty() && !console.is_repeat) cursor.address = console.evaluate(text).integer();
  if (!cursor.address) throw InputError("Argument required (starting display address).");
  if (format.letter != 0) cursor.format = format.letter;
  if (format.letter == 'f' && is_integer(cursor.type)) cursor.type = Type::f32;
  if (format.letter == 'a' || format.letter == 'c')
    cursor.type = format.letter == 'a' ? Type::i64 : Type::i8;
  if (cursor.format != 'f' && !is_integer(cursor.type)) cursor.type = Type::i32;
  cursor.type = format.type.value_or(cursor.type);
  cursor.address = cursor.format == 'i' ? show_instructions(console, *cursor.address, format.count)
                   : cursor.format == 's' ? show_strings(console, *cursor.address, format.count)
                                          : show_numbers(console, *cursor.address, format.count,
                                                         cursor.type, cursor.format);
}

bool on_or_off(std::string_view word) {
  if (word != "on" && word != "off" && !word.empty())
    throw InputError("\"on\" or \"off\" expected.");
  return word != "off";
}

void set(Console& console, std::string_view text) {
  std::string_view rest = text;
  const std::string_view word = take_word(rest);
  if (word == "stop-on-finding") {
    console.debugger.stops_on_findings = on_or_off(rest);
  } else if (word == "stop-at-exit") {
    console.debugger.stops_at_exit = on_or_off(rest);
  } else if (word == "print") {
    if (take_word(rest) != "elements")
      throw InputError("The only such setting is \"set print elements N\".");
    console.max_elements = rest == "0" || rest == "unlimited" ? UINT64_MAX : console.count(rest);
  } else if (word == "pagination" || word == "confirm") {
    if (on_or_off(rest)) throw InputError(fmt::format("Kiln has no {}.", word));
  } else {
    if (text.find('=') == std::string_view::npos)
      throw InputError("Write \"set var PLACE = VALUE\"; \"help set\" lists the settings.");
    if (word == "var" || word == "variable") text = rest;
    if (!console.started && !text.starts_with('$'))
      throw InputError("The program is not being run; use \"start\" first.");
    evaluate_or_assign(text, console.scope());
  }
}

void display(Console& console, std::string_view text) {
  if (text.empty()) return console.show_displays();
  std::string_view rest = text;
  const char letter = take_format(console, rest).letter;
  check_expression(rest, console.scope());
  std::string command;
  if (letter == 'i' || letter == 's') {
    command = fmt::format("x{}", take_word(text));
  } else if (letter != 0) {
    command = {'/', letter};
  }
  console.displays[++console.last_display] = {command, std::string(rest)};
  if (console.started) console.show_display(console.last_display);
}

void undisplay(Console& console, std::string_view text) {
  if (text.empty()) console.displays.clear();
  while (!text.empty()) {
    const uint64_t number = console.count(take_word(text));
    if (console.displays.erase(static_cast<int>(number)) == 0)
      throw InputError(fmt::format("No display number {}.", number));
  }
}

void list_displays(Console& console, std::string_view) {
  if (console.displays.empty()) console.say("There are no auto-display expressions now.");
  for (const auto& [number, shown] : console.displays)
    console.say("{}: {} {}", number, shown.command, shown.text);
}

void dump(Console& console, std::string_view text) {
  const bool is_quoted = text.starts_with('"') && text.find('"', 1) != std::string_view::npos;
  const std::string path(is_quoted ? text.substr(1, text.find('"', 1) - 1) : take_word(text));
  if (is_quoted) text = trim(text.substr(path.size() + 2));
  if (text.empty()) throw InputError("Write \"dump FILE EXPRESSION\".");
  std::error_code missing;
  if (std::filesystem::is_regular_file(path, missing) && !tensor::is_npy_path(path) &&
      !path.ends_with(".bin"))
    throw InputError(fmt::format("{} exists, and dump replaces only .npy and .bin files.", path));
  const Value value = console.evaluate(text);
  if (!value.has_elements() || value.type == kDouble)
    throw InputError("Dump a tensor, a tile, a buffer, or elements such as *(float*)$x0@64.");
  const std::vector<uint64_t> elements = bits_of_elements(value, console.scope());
  const tensor::Spec spec{value.type, shown_shape(value)};
  std::vector<std::byte> packed(spec.bytes());
  for (size_t i = 0; i < elements.size(); ++i)
    store_element(value.type, packed.data(), i, elements[i]);
  AtomicFile file(path);
  tensor::write_tensor(file, path, spec, packed);
  file.commit();
  console.say("Wrote {} to {}.", spec.describe(), path);
  show_cautions(console, value);
}

constexpr ConsoleCommand kDataCommands[] = {
    {"print p inspect call", "[/F] EXPRESSION",
     "Evaluate an expression, or show a tensor, a buffer or a tile.\n"
     "C's operators and casts; variables, buffers, tiles and symbols by name; $x0 $w0 $s0 $d0 $sp\n"
     "$pc $block $cycle and special registers; l1:OFFSET for an address on chip; PLACE@COUNT;\n"
     "NAME[FIRST:END] and NAME[ROW, COLUMN]; $matrix(NAME, ROWS, COLUMNS[, LAYOUT]); $1 for an\n"
     "earlier value.",
     print},
    {"output", "[/F] EXPRESSION", "The same, with no number and no line end.", output},
    {"printf", "\"FORMAT\", EXPRESSION...", "Print values as C's printf does.", print_formatted},
    {"x", "[/NFU] ADDRESS",
     "Examine any memory.\nF is one of x d u o t a c f s i, and U of b h w g; or give a type: "
     "x/8bf16 l1:0x200",
     examine, true},
    {"set", "var PLACE = VALUE | stop-on-finding on|off | stop-at-exit on|off | print elements N",
     "Change a variable, a register, memory or a setting.\n`set $name = VALUE` keeps a value. "
     "History starts again after a change to the machine.",
     set},
    {"display", "[/F] EXPRESSION", "Show an expression at every stop.", display},
    {"undisplay", "[N ...]", "Stop showing these, or all.", undisplay},
    {"dump", "FILE EXPRESSION",
     "Write a tensor, a tile or a buffer in row-major order, as .npy or raw.", dump},
    {"info-display", "", "What is shown at every stop.", list_displays},
};

}  // namespace

CommandGroup data_commands() { return kDataCommands; }

}  // namespace kiln::debugger
