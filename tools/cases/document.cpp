#include "tools/cases/document.h"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>

#include "isa/support/text.h"
#include "isa/support/toml_keys.h"

namespace kiln::cases {
namespace {

constexpr unsigned kMaxDepth = 32;

void convert(const toml::node& node, Item& item, unsigned depth) {
  item.line = std::max<unsigned>(node.source().begin.line, item.line);
  if (depth > kMaxDepth) item.fail(fmt::format("nested over {} deep", kMaxDepth));
  const auto add = [&](std::string_view key, const toml::node& member) {
    Item& child = item.items.emplace_back();
    child.key = key;
    child.file = item.file;
    convert(member, child, depth + 1);
  };
  if (const toml::table* table = node.as_table()) {
    for (const auto& [key, member] : *table) add(key.str(), member);
    // As they were written, so that sweeps run and are labelled in that order.
    std::ranges::stable_sort(item.items, {}, [&](const Item& member) {
      const toml::source_position& start = table->get(member.key)->source().begin;
      return std::pair(start.line, start.column);
    });
  } else if (const toml::array* array = node.as_array()) {
    item.kind = Item::Kind::list;
    for (const toml::node& member : *array) add(item.key, member);
  } else if (const auto* text = node.as_string()) {
    item.kind = Item::Kind::text;
    item.text = text->get();
  } else if (const auto* real = node.as_floating_point()) {
    item.kind = Item::Kind::number;
    item.number = real->get();
    item.text = fmt::format("{}", item.number);
  } else if (node.is_integer() || node.is_boolean()) {
    const int64_t whole = node.is_integer() ? node.as_integer()->get() : node.as_boolean()->get();
    item.kind = Item::Kind::number;
    item.number = static_cast<double>(whole);
    item.text = std::to_string(whole);
  } else {
    item.fail("Kiln reads no dates or times of day; put it in quotes");
  }
}

}  // namespace

const Item* Item::find(std::string_view name) const {
  const auto found = std::ranges::find(items, name, &Item::key);
  return kind == Kind::table && found != items.end() ? &*found : nullptr;
}

std::span<const Item> Item::each(std::string_view name) const {
  const Item* member = find(name);
  if (member == nullptr) return {};
  return member->kind == Kind::list ? std::span(member->items) : std::span(member, 1);
}

void Item::set(const Item& member) {
  const auto found = std::ranges::find(items, member.key, &Item::key);
  (found != items.end() ? *found : items.emplace_back()) = member;
}

std::string Item::place() const { return fmt::format("{}:{}", *file, line); }

void Item::fail(std::string_view message) const {
  throw PlacedError(
      fmt::format("{}: error: {}{}{}", place(), key, key.empty() ? "" : ": ", message));
}

const Item& Item::need(std::string_view name) const {
  if (!has(name)) fail(fmt::format("'{}' is missing", name));
  return *find(name);
}

const std::string& Item::as_text() const {
  if (kind != Kind::text) fail("expected a string in quotes");
  return text;
}

void Item::require_table() const {
  if (kind != Kind::table) fail("expected a table, like { key = value }");
}

void Item::allow_keys(std::string_view keys) const {
  require_table();
  const std::vector<std::string_view> known = split(keys, ' ');
  for (const Item& member : items) {
    if (std::ranges::count(known, member.key) != 0) continue;
    const std::string hint = did_you_mean(member.key, known);
    throw PlacedError(fmt::format("{}: error: unknown key '{}'{}{}", member.place(), member.key,
                                  key.empty() ? "" : " in " + key,
                                  hint.empty() ? fmt::format("; the keys are: {}", keys) : hint));
  }
}

bool is_foreign_toml(std::string_view text, std::string_view keys) {
  if (line_of_deep_key(text)) return false;
  try {
    const toml::table table = toml::parse(text);
    const auto is_there = [&](std::string_view key) { return table.contains(key); };
    return !table["version"].is_integer() && std::ranges::none_of(split(keys, ' '), is_there);
  } catch (const toml::parse_error&) {
    return false;  // it may be a case with a slip in it
  }
}

Item parse_document(std::string_view text, const std::string& path) {
  if (const auto line = line_of_deep_key(text)) {
    throw PlacedError(
        fmt::format("{}:{}: error: a key has over {} parts", path, *line, kMaxKeyParts));
  }
  Item root;
  root.file = std::make_shared<const std::string>(path);
  try {
    convert(toml::parse(text), root, 0);
  } catch (const toml::parse_error& error) {
    throw PlacedError(fmt::format("{}:{}:{}: error: not valid TOML: {}", path,
                                  error.source().begin.line, error.source().begin.column,
                                  error.description()));
  }
  return root;
}

}  // namespace kiln::cases
