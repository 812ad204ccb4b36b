#include "isa/assembler/macro.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/assembler/diagnostics.h"
#include "isa/assembler/lexer.h"
#include "isa/support/text.h"

namespace kiln::isa {
namespace {

constexpr size_t kMaxParameters = 256;
constexpr size_t kMaxExpandedLine = 1 << 20;

// Parameters may be separated by spaces as well as by commas.
void parse_parameters(std::string_view text, Macro::Parameters& parameters) {
  while (!(text = trim(text)).empty()) {
    Macro::Parameter parameter{text.substr(0, name_length(text))};
    if (!is_symbol_name(parameter.name)) throw SyntaxError{text, "expected a parameter's name"};
    if (parameters.size() == kMaxParameters) {
      throw SyntaxError{text, fmt::format("a macro takes at most {} parameters", kMaxParameters)};
    }
    text = trim(text.substr(parameter.name.size()));
    if (text.starts_with(':')) {
      const std::string qualifier = lower_case(text.substr(1, name_length(text.substr(1))));
      parameter.required = qualifier == "req";
      parameter.takes_rest = qualifier == "vararg";
      if (!parameter.required && !parameter.takes_rest) {
        throw SyntaxError{text, "expected ':req' or ':vararg'"};
      }
      text = trim(text.substr(1 + qualifier.size()));
    }
    if (text.starts_with('=')) {
      parameter.value = trim(text.substr(1));
      text = {};
    }
    parameters.push_back(parameter);
  }
}

// `\size.f32` means the parameter `size`, unless one is named `size.f32`.
const Macro::Parameter* parameter_at(std::string_view text, const Macro::Parameters& parameters) {
  const std::string_view word = text.substr(0, name_length(text));
  for (const std::string_view name : {word, word.substr(0, word.find('.'))}) {
    const auto found = std::ranges::find(parameters, name, &Macro::Parameter::name);
    if (found != parameters.end()) return &*found;
  }
  return nullptr;
}

std::string_view unquoted(std::string_view text) {
  const bool has_quotes = text.size() >= 2 && text.front() == '"' && text.back() == '"';
  return has_quotes ? text.substr(1, text.size() - 2) : text;
}

}  // namespace

Macro define_macro(const Statement& header, std::span<const Statement> body) {
  const std::string_view first =
      header.operands.empty() ? header.head.substr(0, 0) : header.operands[0];
  const std::string_view name = first.substr(0, name_length(first));
  if (!is_symbol_name(name)) throw SyntaxError{first, "expected the macro's name"};
  Macro macro{lower_case(name), {}, {body.begin(), body.end()}};
  parse_parameters(first.substr(name.size()), macro.parameters);
  for (const std::string_view text : std::span(header.operands).subspan(1)) {
    parse_parameters(text, macro.parameters);
  }
  return macro;
}

Macro::Parameters bind_arguments(const Macro& macro, const Statement& invocation) {
  Macro::Parameters bound = macro.parameters;
  size_t next = 0;
  for (const std::string_view text : invocation.operands) {
    const auto named = split_named(text);
    const auto target =
        named ? std::ranges::find(bound, named->name, &Macro::Parameter::name) : bound.end();
    if (target != bound.end()) {
      target->value = named->value;
    } else if (next == bound.size()) {
      throw SyntaxError{
          text, fmt::format("too many arguments: macro '{}' takes {}", macro.name, bound.size())};
    } else if (bound[next].takes_rest) {
      bound[next].value = {text.begin(), invocation.text.end()};
      break;
    } else {
      if (!text.empty()) bound[next].value = text;
      ++next;
    }
  }
  for (const Macro::Parameter& parameter : bound) {
    if (parameter.required && parameter.value.empty()) {
      throw SyntaxError{invocation.head, fmt::format("macro '{}' needs the argument {}", macro.name,
                                                     in_quotes(parameter.name))};
    }
  }
  return bound;
}

std::string substitute(std::string_view text, const Macro::Parameters& arguments, uint64_t serial) {
  std::string result;
  bool in_string = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') in_string = !in_string;
    if (text[i] != '\\') {
      result += text[i];
      continue;
    }
    const std::string_view rest = text.substr(i + 1);
    const Macro::Parameter* parameter = parameter_at(rest, arguments);
    // A parameter named n must not swallow the newline of a format string.
    const bool is_escape =
        in_string && parameter != nullptr && parameter->name == "n" && !rest.starts_with("n\\()");
    if (rest.starts_with("()")) {
      i += 2;
    } else if (rest.starts_with('@')) {
      result += std::to_string(serial);
      ++i;
    } else if (parameter != nullptr && !is_escape) {
      result += in_string ? unquoted(parameter->value) : parameter->value;
      i += parameter->name.size();
    } else {
      result += text.substr(i++, 2);
    }
    if (result.size() > kMaxExpandedLine) {
      throw SyntaxError{text, "the line grows beyond 1 MiB; look for a macro that calls itself"};
    }
  }
  return result;
}

}  // namespace kiln::isa
