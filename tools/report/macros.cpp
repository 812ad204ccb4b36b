#include "tools/report/macros.h"

#include <algorithm>
#include <filesystem>

#include "emu/checker/scalar_code.h"
#include "isa/support/text.h"

namespace kiln::report {
namespace {

constexpr unsigned kDeepestMacro = 8;
constexpr unsigned kLongestFile = 20'000;  // in lines

struct Line {
  std::string file;
  unsigned number = 0;
};

std::string_view first_word(std::string_view text) {
  text = trim(text);
  return text.substr(0, text.find_first_of(" \t,"));
}

// After any labels.
std::string_view statement_on(const SourceText& text, unsigned line) {
  std::string_view rest = trim(text.line(line));
  while (first_word(rest).ends_with(':')) rest = trim(rest.substr(first_word(rest).size()));
  return rest;
}

// Without its types.
std::string_view stem_of(std::string_view mnemonic) {
  return mnemonic.substr(0, mnemonic.find('.'));
}

class Expansion {
 public:
  // Of the instructions with this stem, for a call in this file.
  Expansion(const SourceOf& source, const std::string& file, std::string_view stem)
      : source_(source), stem_(stem) {
    find_macros(file, 0);
  }

  // Adds the lines that a call of `name` runs through.
  void add_lines(std::string_view name, unsigned depth, std::vector<Line>& lines) const {
    const auto macro = macros_.find(name);
    if (macro == macros_.end() || depth == kDeepestMacro) return;
    for (Line line = macro->second; ++line.number < kLongestFile;) {
      const std::string_view word = first_word(statement_on(source_(line.file), line.number));
      if (word == ".endm") return;
      if (stem_of(word) == stem_) lines.push_back(line);
      add_lines(word, depth + 1, lines);
    }
  }

 private:
  void find_macros(const std::string& file, unsigned depth) {
    const SourceText& text = source_(file);
    for (unsigned line = 1; line < kLongestFile; ++line) {
      const std::string_view statement = statement_on(text, line);
      const std::string_view word = first_word(statement);
      const std::string_view operand = first_word(statement.substr(word.size()));
      if (word == ".macro") macros_[operand] = {file, line};
      if (word == ".include" && operand.size() > 2 && depth < kDeepestMacro) {
        const auto folder = std::filesystem::path(file).parent_path();
        find_macros(folder / operand.substr(1, operand.size() - 2), depth + 1);
      }
    }
  }

  const SourceOf& source_;
  std::string_view stem_;
  std::map<std::string_view, Line> macros_;  // the `.macro` of each
};

}  // namespace

void move_into_macro(const SourceOf& source, const linker::ImagePtr& image,
                     const linker::SourceMap& map, ResolvedSite& site) {
  emu::checker::ScalarCode code;
  const isa::Op* op = code.at(image, site.pc).op;
  if (op == nullptr) return;
  const std::string_view stem = stem_of(op->mnemonic);
  std::vector<Line> lines;
  Expansion(source, site.file, stem)
      .add_lines(first_word(statement_on(source(site.file), site.line)), 0, lines);
  std::vector<uint64_t> alike;
  for (const linker::LineRow& row : map.lines()) {
    if (row.line != site.line || row.file != site.file) continue;
    for (uint64_t pc = row.address; pc != 0 && pc < row.end; pc = code.at(image, pc).next) {
      const isa::Op* other = code.at(image, pc).op;
      if (other != nullptr && stem_of(other->mnemonic) == stem) alike.push_back(pc);
    }
  }
  // The n-th such instruction comes from the n-th such line, unless conditions have left some out.
  const auto own = std::ranges::find(alike, site.pc);
  if (lines.empty() || alike.size() % lines.size() != 0 || own == alike.end()) return;
  const Line& line = lines[static_cast<size_t>(own - alike.begin()) % lines.size()];
  site.file = line.file;
  site.line = line.number;
}

}  // namespace kiln::report
