#include <algorithm>

#include "isa/assembler/diagnostics.h"
#include "isa/assembler/lexer.h"
#include "isa/numbers/numbers.h"
#include "isa/support/error.h"
#include "isa/support/text.h"
#include "isa/table/special_registers.h"
#include "tools/console/console.h"
#include "tools/debugger/variables.h"
#include "tools/tensor/tensor_file.h"

namespace kiln::debugger {
namespace {

constexpr uint64_t kMaxExamined = 1 << 16;
constexpr uint64_t kLongestString = 200;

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

void note_cached(Console& console, Type type, uint64_t address, uint64_t bytes) {
  const CoreId core = console.debugger.selected;
  if (const auto seen = console.look().cached(core, address, bytes)) {
    console.say("(the DataCache of {} has {})", console.look().core_name(core),
                format_bytes(type, *seen));
  }
}

void print(Console& console, std::string_view text) {
  const Format format = take_format(console, text);
  Value value = console.evaluate(text.empty() ? "$" : text, true);
  const std::string shown = format_value(value, console.look(), console.debugger.selected,
                                         format.letter, console.max_elements);
  console.say("${} = {}", console.values.size() + 1, shown);
  if (value.address || value.form == Value::Form::array) {
    note_cached(console, value.type, extent_of(value).address, extent_of(value).bytes);
  }
  value.address.reset();
  value.in_register.reset();
  console.values.push_back(value);
}

uint64_t show_strings(Console& console, uint64_t address, uint64_t count) {
  const CoreId core = console.debugger.selected;
  for (; count > 0; --count) {
    const std::string start = console.look().describe_address(core, address);
    std::string text;
    for (uint64_t i = 0; i < kLongestString; ++i) {
      const auto c = static_cast<unsigned char>(console.look().read(core, address++, 1)[0]);
      if (c == 0) break;
      text += c == '\n'              ? "\\n"
              : c < ' ' || c >= 0x7f ? fmt::format("\\{:03o}", +c)
                                     : std::string(1, static_cast<char>(c));
    }
    console.say("{}:\t\"{}\"", start, text);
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
  note_cached(console, type, address, bytes.size());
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
    console.stops_at_exit = on_or_off(rest);
  } else if (word == "print") {
    if (take_word(rest) != "elements")
      throw InputError("The only such setting is \"set print elements N\".");
    console.max_elements = rest == "0" || rest == "unlimited" ? UINT64_MAX : console.count(rest);
  } else if (word == "pagination" || word == "confirm") {
    if (on_or_off(rest)) throw InputError(fmt::format("Kiln has no {}.", word));
  } else {
    if (text.find('=') == std::string_view::npos)
      throw InputError("Write \"set var PLACE = VALUE\"; \"help set\" lists the settings.");
    if (!console.started) throw InputError("The program is not being run; use \"start\" first.");
    (void)console.evaluate(word == "var" || word == "variable" ? rest : text, true);
  }
}

void display(Console& console, std::string_view text) {
  if (!text.empty()) {
    std::string_view rest = text;
    const char letter = take_format(console, rest).letter;
    const std::string format = letter == 0 ? "" : std::string(take_word(text));
    check_expression(rest, console.debugger, console.values);
    const bool examines = letter == 'i' || letter == 's';
    console.displays[++console.last_display] = {examines      ? "x" + format
                                                : letter != 0 ? std::string{'/', letter}
                                                              : "",
                                                std::string(rest)};
  }
  console.show_displays();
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
  const Value value = console.evaluate(text);
  if (value.shape.empty() || value.type == kDouble)
    throw InputError("Dump a tile, a buffer, or elements such as *(float*)$x0@64.");
  const std::vector<uint64_t> elements =
      elements_of(value, console.look(), console.debugger.selected);
  const tensor::Spec spec{value.type, value.shape};
  std::vector<std::byte> packed(spec.bytes());
  for (size_t i = 0; i < elements.size(); ++i)
    store_element(value.type, packed.data(), i, elements[i]);
  AtomicFile file(path);
  tensor::write_tensor(file, path, spec, packed);
  file.commit();
  console.say("Wrote {} to {}.", spec.describe(), path);
}

void show_registers(Console& console, std::string_view text) {
  std::string names(text);
  if (text.empty() || text == "float") {
    names.clear();
    for (int i = 0; i < (text.empty() ? 31 : 32); ++i)
      names += fmt::format("{}{} ", text.empty() ? 'x' : 's', i);
    names += text.empty() ? "sp pc nzcv" : "fpsr fpcr";
  } else if (text == "special") {
    names = isa::kSpecialRegisterNames;
  }
  for (std::string_view rest = names; !rest.empty();) {
    std::string_view name = take_word(rest);
    if (name.starts_with('$')) name.remove_prefix(1);
    const Value value =
        named_value(fmt::format("${}", name), console.debugger, console.debugger.selected, true);
    console.say("{:<18}{:<#20x}{}", name, value.bits,
                format_value(value, console.look(), console.debugger.selected, 0, 1));
  }
}

template <bool kParameters>
void show_variables(Console& console, std::string_view) {
  const CoreId core = console.debugger.selected;
  bool any = false;
  for (const linker::Variable& variable : locals_of(console.look(), core, console.frame)) {
    if (variable.is_parameter != kParameters) continue;
    constexpr uint64_t kElementsShown = 8;
    console.say("{} = {}", variable.name,
                format_object(*variable.type, locate(variable, console.debugger, core),
                              console.look(), core, 0, kElementsShown));
    any = true;
  }
  if (!any) console.say("No {}.", kParameters ? "arguments" : "locals");
}

constexpr ConsoleCommand kDataCommands[] = {
    {"print p", "[/F] EXPRESSION",
     "Evaluate an expression, or show a buffer or a tile as a matrix.\n"
     "C's operators and casts; $x0 $w0 $s0 $d0 $sp $pc $block $cycle and special registers; "
     "buffers,\n"
     "tiles, symbols and C++ variables by name; l1:OFFSET for an address on chip; PLACE@COUNT; $1 "
     "for an earlier "
     "value.",
     print},
    {"x", "[/NFU] ADDRESS",
     "Examine any memory.\nF is one of x d u o t a c f s i, and U of b h w g; or give a type: "
     "x/8bf16 l1:0x200",
     examine, true},
    {"set", "var PLACE = VALUE | stop-on-finding on|off | stop-at-exit on|off | print elements N",
     "Change a register, memory or a setting.\nHistory starts again after a change to the machine.",
     set},
    {"display", "[/F] EXPRESSION", "Show an expression at every stop.", display},
    {"undisplay", "[N ...]", "Stop showing these, or all.", undisplay},
    {"dump", "FILE EXPRESSION", "Write a tile or a buffer in row-major order, as .npy or raw.",
     dump},
    {"info-registers r", "[NAME ... | float | special]", "This core's registers.", show_registers},
    {"info-locals", "", "The C++ variables of this frame.", show_variables<false>},
    {"info-args", "", "The C++ parameters of this frame.", show_variables<true>},
    {"info-display", "", "What is shown at every stop.", list_displays},
};

}  // namespace

CommandGroup data_commands() { return kDataCommands; }

}  // namespace kiln::debugger
