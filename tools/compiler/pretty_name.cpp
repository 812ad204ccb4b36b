#include "tools/compiler/pretty_name.h"

#include <vector>

namespace kiln::compiler {
namespace {

std::string without_all(std::string_view text, std::string_view word) {
  std::string rest(text);
  for (size_t at = 0; (at = rest.find(word, at)) != std::string::npos;) rest.erase(at, word.size());
  return rest;
}

// The VALUE of each item of "NAME = VALUE, NAME = VALUE". No value holds " = ".
std::vector<std::string_view> values_of(std::string_view list) {
  constexpr std::string_view kEquals = " = ";
  std::vector<std::string_view> values;
  for (size_t at = list.find(kEquals); at != std::string_view::npos;) {
    const size_t begin = at + kEquals.size();
    at = list.find(kEquals, begin);
    const size_t end = at == std::string_view::npos ? list.size() : list.rfind(", ", at);
    values.push_back(list.substr(begin, end - begin));
  }
  return values;
}

}  // namespace

PrettyName parse_pretty_name(std::string_view pretty) {
  const std::string text = without_all(pretty, "(anonymous namespace)::");
  const size_t open = text.find('(');
  const size_t name = text.rfind(' ', open) + 1;
  const std::string qualified = text.substr(name, open - name);
  PrettyName parsed{qualified.substr(0, qualified.rfind(':') + 1), ""};
  const size_t list = text.find(") [");
  if (list == std::string::npos || !text.ends_with(']')) return parsed;
  for (std::string_view value :
       values_of(std::string_view(text).substr(list, text.size() - list - 1))) {
    if (value.starts_with('<')) value = value.substr(1, value.size() - 2);  // a pack
    if (!parsed.arguments.empty() && !value.empty()) parsed.arguments += ", ";
    parsed.arguments += value;
  }
  return parsed;
}

std::string as_the_host_spells(std::string_view pretty) { return without_all(pretty, "__global "); }

}  // namespace kiln::compiler
