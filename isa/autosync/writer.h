#pragma once

#include "isa/assembler/statement.h"

namespace kiln::isa::autosync {

// Appends statements made from text. They take the place in the source of `beside`.
class Writer {
 public:
  explicit Writer(Listing& listing) : listing_(listing) {}

  void add(const std::string& line, const Statement& beside);
  void add(const std::vector<std::string>& lines, const Statement& beside) {
    for (const std::string& line : lines) add(line, beside);
  }
  // The same test as `branch`, with another target.
  void add_branch(const Statement& branch, const std::string& label);
  // The listing's own statements.
  void copy(size_t begin, size_t end);

  std::vector<Statement> statements;

 private:
  Listing& listing_;
};

}  // namespace kiln::isa::autosync
