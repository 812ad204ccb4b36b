#include "tools/debugger/printing.h"

#include <fmt/printf.h>

#include "isa/support/arithmetic.h"
#include "isa/support/text.h"
#include "tools/debugger/expression.h"
#include "tools/debugger/format.h"

namespace kiln::debugger {
namespace {

constexpr size_t kMaxWidthDigits = 3;

struct Call {
  std::string format;
  std::string_view expressions;
};

Call parse_call(std::string_view text) {
  text = trim(text);
  size_t end = 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  const std::string_view rest = end < text.size() ? trim(text.substr(end + 1)) : "";
  if (!text.starts_with('"') || end >= text.size() || !(rest.empty() || rest.starts_with(',')))
    throw InputError(R"(Write the format in double quotes, then its values: "%d %g\n", i, x[i])");
  return {unescaped_text(text.substr(1, end - 1)), rest.empty() ? rest : rest.substr(1)};
}

// `start` is the percent sign with its flags, width and precision.
std::string convert(const std::string& start, char letter, const Value& value, const Scope& scope) {
  const std::string format = start + letter;
  const auto is_among = [&](std::string_view letters) {
    return letters.find(letter) != std::string_view::npos;
  };
  if (is_among("fFeEgGaA")) return fmt::sprintf(format, value.real());
  if (is_among("di")) return fmt::sprintf(start + "lld", value.integer());
  const auto bits = static_cast<uint64_t>(value.integer());
  if (is_among("uxXo")) {
    const bool is_narrow = value.form == Value::Form::number && !value.is_real();
    return fmt::sprintf(start + "ll" + letter,
                        is_narrow ? bits & low_mask(width_of(value.type)) : bits);
  }
  if (letter == 'c') return fmt::sprintf(format, static_cast<char>(bits));
  if (letter == 'p') return fmt::sprintf(start + 's', fmt::format("{:#x}", bits));
  if (letter == 's') return fmt::sprintf(format, read_string(bits, scope));
  throw InputError(fmt::format("Unrecognized format specifier '{}' in printf.", format));
}

// Takes what lies between a percent sign and its letter off the front, less the size modifiers.
std::string take_conversion_start(std::string_view& rest) {
  std::string start = "%";
  const auto take = [&](std::string_view characters, size_t most) {
    const size_t count = std::min(rest.find_first_not_of(characters), rest.size());
    if (count > most) throw InputError("A printf conversion is malformed, or too wide.");
    const std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(count);
    return taken;
  };
  start += take("-+ #0", 5);
  start += take("0123456789", kMaxWidthDigits);
  start += take(".", 1);
  start += take("0123456789", kMaxWidthDigits);
  take("hlLzjt", 2);
  if (rest.empty()) throw InputError("Incomplete format specifier at end of format string.");
  return start;
}

}  // namespace

std::string unescaped_text(std::string_view text) {
  constexpr std::string_view kLetters = "ntrae", kMeanings = "\n\t\r\a\x1b";
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool escapes = text[i] == '\\' && i + 1 < text.size();
    const size_t known = escapes ? kLetters.find(text[++i]) : std::string_view::npos;
    plain += known == std::string_view::npos ? text[i] : kMeanings[known];
  }
  return plain;
}

std::string format_printf(std::string_view arguments, const Scope& scope) {
  const Call call = parse_call(arguments);
  const std::vector<Value> values =
      call.expressions.empty() ? std::vector<Value>{} : evaluate_list(call.expressions, scope);
  const InputError miscounted("Bad format string: it needs one value for each conversion.");
  std::string text;
  size_t used = 0;
  for (std::string_view rest = call.format; !rest.empty();) {
    const bool converts = rest.starts_with('%') && !rest.starts_with("%%");
    if (!converts) text += rest[0];
    rest.remove_prefix(rest.starts_with("%%") ? 2 : 1);
    if (!converts) continue;
    const std::string start = take_conversion_start(rest);
    if (used == values.size()) throw InputError(miscounted);
    text += convert(start, rest[0], values[used++], scope);
    rest.remove_prefix(1);
  }
  if (used != values.size()) throw InputError(miscounted);
  return text;
}

void check_printf(std::string_view arguments, const Scope& scope) {
  const Call call = parse_call(arguments);
  if (!call.expressions.empty()) check_expression(call.expressions, scope);
}

std::string format_message(std::string_view message, const Scope& scope) {
  std::string text;
  for (;;) {
    const size_t open = message.find('{'), close = message.find('}', open);
    if (close == std::string_view::npos) return text + std::string(message) + "\n";
    text += message.substr(0, open);
    const Value value = evaluate(message.substr(open + 1, close - open - 1), scope);
    text += format_value(value, scope, {.one_line = true});
    message.remove_prefix(close + 1);
  }
}

}  // namespace kiln::debugger
