#include "tools/host/options.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "isa/support/error.h"
#include "isa/support/parse_whole.h"
#include "isa/support/text.h"
#include "tools/host/option_table.h"

namespace kiln::host {
namespace {

[[noreturn]] void refuse(std::string_view as, std::string_view wanted, std::string_view text) {
  throw InputError(fmt::format("{} takes {}, not '{}'", as, wanted, text));
}

uint64_t parse_count(std::string_view text, Option::Range range, std::string_view as) {
  const auto value = parse_whole<uint64_t>(text);
  if (value && *value >= range.least && *value <= range.most) return *value;
  const std::string end = range.most == UINT64_MAX ? "up" : fmt::format("to {}", range.most);
  refuse(as, fmt::format("a whole number from {} {}", range.least, end), text);
}

void check_choice(std::string_view text, std::string_view choices, std::string_view as) {
  const std::vector<std::string_view> words = split(choices, '|');
  if (text.empty() || std::ranges::count(words, text) != 0) return;
  std::string wanted(words.front());
  for (size_t i = 1; i < words.size(); ++i) {
    wanted += fmt::format("{}{}", i + 1 == words.size() ? " or " : ", ", words[i]);
  }
  refuse(as, wanted, text);
}

template <class Number>
std::vector<std::string> text_of(const std::optional<Number>& value) {
  if (!value) return {};
  return {fmt::format("{}", *value)};
}

}  // namespace

std::string Option::flag() const {
  if (!spelling.empty()) return std::string(spelling);
  std::string text = fmt::format("--{}", name);
  std::ranges::replace(text, '_', '-');
  return text;
}

std::string Option::variable() const {
  std::string text = "KILN_";
  for (const char c : name) text += static_cast<char>(std::toupper(c));
  return text;
}

void Option::set(Options& options, std::string_view text, std::string_view as) const {
  if (has(kChoice)) check_choice(text, value_name, as);
  if (is<Switch>()) {
    options.*std::get<Switch>(field) = parse_count(text, {0, 1}, as) == 1;
  } else if (is<Text>()) {
    options.*std::get<Text>(field) = text;
  } else if (is<List>()) {
    (options.*std::get<List>(field)).emplace_back(text);
  } else if (is<Count>()) {
    options.*std::get<Count>(field) = parse_count(text, range, as);
  } else {
    const auto value = parse_whole<double>(text);
    if (!value) refuse(as, "a number", text);
    options.*std::get<Real>(field) = value;
  }
}

std::vector<std::string> Option::get(const Options& options) const {
  if (is<List>()) return options.*std::get<List>(field);
  if (is<Count>()) return text_of(options.*std::get<Count>(field));
  if (is<Real>()) return text_of(options.*std::get<Real>(field));
  if (is<Switch>() && options.*std::get<Switch>(field)) return {"1"};
  if (is<Switch>() || (options.*std::get<Text>(field)).empty()) return {};
  return {options.*std::get<Text>(field)};
}

const Option& option_named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Option& option : option_table()) {
    if (option.name == name) return option;
    names.push_back(option.name);
  }
  throw InputError(fmt::format("there is no option '{}'{}", name, did_you_mean(name, names)));
}

void check_options(const Options& options) {
  Options copy;
  for (const Option& option : option_table()) {
    for (const std::string& text : option.get(options)) option.set(copy, text, option.flag());
  }
}

std::string shell_quote(std::string_view word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+=.,:/@%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

std::string command_for(std::string_view subcommand, const Options& options) {
  std::string command =
      fmt::format("kiln {} {}{}", subcommand, options.path.starts_with('-') ? "./" : "",
                  shell_quote(options.path));
  for (const Option& option : option_table()) {
    if (option.has(Option::kSameResult)) continue;
    for (const std::string& text : option.get(options)) {
      command += " " + option.flag();
      if (!option.is<Option::Switch>()) command += " " + shell_quote(text);
    }
  }
  return command;
}

}  // namespace kiln::host
