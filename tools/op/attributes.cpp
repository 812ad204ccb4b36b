#include "tools/op/attributes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "isa/support/error.h"
#include "isa/support/parse_whole.h"
#include "isa/support/text.h"

namespace kiln::op {
namespace {

using Kind = Attribute::Kind;

struct KindWords {
  const char* name;
  const char* example;
};

constexpr KindWords kKindWords[] = {
    {"bool", "true or false"},
    {"int", "-3"},
    {"float", "1e-6"},
    {"string", "text"},
    {"list of bool", "true,false"},
    {"list of int", "1,2,3"},
    {"list of float", "0.5,1.5"},
    {"list of lists of int", "[[1,2],[3]]"},
};

std::string_view without_plus(std::string_view text) {
  return text.substr(text.starts_with('+') ? 1 : 0);
}

std::optional<int64_t> parse_item(Kind kind, std::string_view text) {
  if (kind != Kind::boolean && kind != Kind::booleans)
    return parse_whole<int64_t>(without_plus(text));
  const std::string word = lower_case(text);
  if (word == "true" || word == "1") return 1;
  if (word == "false" || word == "0") return 0;
  return std::nullopt;
}

std::string_view without_brackets(std::string_view text) {
  text = trim(text);
  const bool bracketed = (text.starts_with('[') && text.ends_with(']')) ||
                         (text.starts_with('(') && text.ends_with(')'));
  return bracketed ? trim(text.substr(1, text.size() - 2)) : text;
}

// Adds one row of integers, or the reals. Says whether the text is such a list.
bool add_items(Attribute& attribute, std::string_view text) {
  std::vector<int64_t>& row = attribute.integers.emplace_back();
  if (text.ends_with(',')) text.remove_suffix(1);
  for (const std::string_view item : split(text, ',')) {
    if (attribute.kind == Kind::real || attribute.kind == Kind::reals) {
      const std::optional<double> real = parse_whole<double>(without_plus(trim(item)));
      if (!real || (std::isfinite(*real) && !std::isfinite(static_cast<float>(*real))))
        return false;
      attribute.reals.push_back(static_cast<float>(*real));
    } else {
      const std::optional<int64_t> integer = parse_item(attribute.kind, trim(item));
      if (!integer) return false;
      row.push_back(*integer);
    }
  }
  return true;
}

bool add_rows(Attribute& attribute, std::string_view text) {
  while (!(text = trim(text)).empty()) {
    const size_t end = text.find(']');
    if (!text.starts_with('[') || end == text.npos ||
        !add_items(attribute, trim(text.substr(1, end - 1))))
      return false;
    text = trim(text.substr(end + 1));
    if (text.starts_with(',')) text.remove_prefix(1);
  }
  return true;
}

bool set_value(Attribute& attribute, std::string_view text) {
  attribute.integers.clear();
  attribute.reals.clear();
  attribute.text = text;
  if (attribute.kind == Kind::text) return true;
  if (attribute.kind == Kind::rows) return add_rows(attribute, without_brackets(text));
  if (attribute.kind > Kind::text) return add_items(attribute, without_brackets(text));
  return !trim(text).empty() && text.find(',') == text.npos && add_items(attribute, text);
}

std::string row_text(const std::vector<int64_t>& row) {
  return fmt::format("[{}]", fmt::join(row, ","));
}

}  // namespace

bool must_be_given(const Attribute& attribute) {
  return attribute.required && !attribute.has_value;
}

std::string kind_name(const Attribute& attribute) {
  return kKindWords[static_cast<size_t>(attribute.kind)].name;
}

std::string value_text(const Attribute& attribute) {
  switch (attribute.kind) {
    case Kind::boolean:
      return attribute.integers[0][0] != 0 ? "true" : "false";
    case Kind::integer:
      return fmt::to_string(attribute.integers[0][0]);
    case Kind::real:
      return fmt::to_string(attribute.reals[0]);
    case Kind::text:
      return fmt::format("'{}'", attribute.text);
    case Kind::booleans:
    case Kind::integers:
      return row_text(attribute.integers[0]);
    case Kind::reals:
      return fmt::format("[{}]", fmt::join(attribute.reals, ","));
    case Kind::rows:
      break;
  }
  std::vector<std::string> rows;
  for (const auto& row : attribute.integers) rows.push_back(row_text(row));
  return fmt::format("[{}]", fmt::join(rows, ","));
}

std::vector<Attribute> bind_attributes(const Definition& definition,
                                       const std::map<std::string, std::string>& given) {
  std::vector<Attribute> attributes = definition.attributes;
  std::vector<std::string_view> names;
  std::vector<std::string> missing;
  for (const Attribute& attribute : definition.attributes) {
    names.emplace_back(attribute.name);
    if (must_be_given(attribute) && !given.contains(attribute.name)) {
      missing.push_back(fmt::format("{} ({})", attribute.name, kind_name(attribute)));
    }
  }
  for (const auto& [name, text] : given) {
    const auto attribute = std::ranges::find(attributes, name, &Attribute::name);
    if (attribute == attributes.end()) {
      throw InputError(fmt::format("{} has no attribute '{}'; it has {}{}", definition.type, name,
                                   names.empty() ? "none" : fmt::to_string(fmt::join(names, ", ")),
                                   did_you_mean(name, names)));
    }
    if (!set_value(*attribute, text)) {
      throw InputError(fmt::format("attribute '{}' is of type {}, like {}, but '{}' is not", name,
                                   kind_name(*attribute),
                                   kKindWords[static_cast<size_t>(attribute->kind)].example, text));
    }
  }
  if (!missing.empty()) {
    throw InputError(fmt::format("{} needs the attribute{} {}", definition.type,
                                 missing.size() > 1 ? "s" : "", fmt::join(missing, ", ")));
  }
  return attributes;
}

}  // namespace kiln::op
