#pragma once

#include "isa/assembler/statement.h"

namespace kiln::isa {

// Collects errors, so that one run reports them all.
class Diagnostics {
 public:
  static constexpr size_t kMaxErrors = 100;

  // Keeps one error for each line as written and as invoked.
  void add(const Listing& source, const Statement& statement, const SyntaxError& error);
  void add(const std::string& file, const std::string& message);

  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] bool full() const { return entries_.size() >= kMaxErrors; }
  // Throws one InputError with every error, in source order.
  void throw_if_any() const;

 private:
  struct Entry {
    Position user;
    Position written;
    std::string text;
  };
  std::vector<Entry> entries_;
};

// The text in quotes, cut short if it is long.
std::string in_quotes(std::string_view text);

}  // namespace kiln::isa
