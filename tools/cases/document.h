// A TOML file as a plain tree that knows its line numbers.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "isa/support/error.h"

namespace kiln::cases {

struct Item {
  enum class Kind : uint8_t { number, text, list, table };

  Kind kind = Kind::table;
  std::string key;  // in its table, or that of its list
  std::shared_ptr<const std::string> file;
  unsigned line = 1;
  double number = 0;  // true is 1 and false 0
  std::string text;   // for a number, its exact digits
  std::vector<Item> items;

  [[nodiscard]] const Item* find(std::string_view name) const;
  [[nodiscard]] bool has(std::string_view name) const { return find(name) != nullptr; }
  // The items of a list under `name`; one item if it is not a list; none if it is missing.
  [[nodiscard]] std::span<const Item> each(std::string_view name) const;
  void set(const Item& member);

  [[nodiscard]] std::string place() const;
  [[noreturn]] void fail(std::string_view message) const;
  [[nodiscard]] const Item& need(std::string_view name) const;
  [[nodiscard]] const std::string& as_text() const;
  // This must be a table, with no keys but these, which spaces separate.
  void allow_keys(std::string_view keys) const;
  void require_table() const;

  // Gives an InputError from `action` the place of this item.
  template <class Action>
  auto blame(Action action) const {
    try {
      return action();
    } catch (const PlacedError&) {
      throw;
    } catch (const InputError& error) {
      fail(error.what());
    }
  }
};

inline constexpr uint64_t kMaxCaseBytes = uint64_t{4} << 20;

// Whether the text is TOML that belongs to another tool: it has no whole number as its `version`,
// and none of these keys, which spaces separate.
bool is_foreign_toml(std::string_view text, std::string_view keys);

// Throws InputError.
Item parse_document(std::string_view text, const std::string& path);

}  // namespace kiln::cases
