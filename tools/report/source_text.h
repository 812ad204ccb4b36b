// A source file as it is on disk, and where a statement can be added to it.
#pragma once

#include "tools/report/findings.h"

namespace kiln::report {

// Statements to add beside the one that a site names.
struct Insertion {
  unsigned line = 0;
  std::string callee;  // tells apart the statements of one line; may be empty
  std::vector<std::string> statements;
  bool after = false;
};

class SourceText {
 public:
  // An image may outlive its source. The text is then empty.
  explicit SourceText(std::string path);

  // Empty if there is no such line.
  [[nodiscard]] const std::string& line(unsigned number) const;
  [[nodiscard]] bool mentions(std::string_view text) const;
  [[nodiscard]] bool is_blank(size_t begin, size_t end) const;

  // Both give nothing if the line has no place for them.
  [[nodiscard]] std::vector<Edit> insert_assembly(const Insertion& insertion) const;
  [[nodiscard]] std::vector<Edit> insert_cpp(const Insertion& insertion) const;

 private:
  [[nodiscard]] size_t line_begin(size_t offset) const;
  [[nodiscard]] size_t line_end(size_t offset) const;
  [[nodiscard]] Edit edit_at(size_t offset, std::string text) const;
  // What starts a new line that is indented as far as the offset.
  [[nodiscard]] std::string break_before(size_t offset) const;

  std::string path_;
  std::string bytes_;
  std::vector<size_t> line_starts_;  // in bytes_
  std::vector<std::string> lines_;   // as UTF-8
};

}  // namespace kiln::report
