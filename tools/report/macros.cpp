#include "tools/report/macros.h"

#include <algorithm>

#include "emu/checker/scalar_code.h"
#include "isa/support/text.h"

namespace kiln::report {
namespace {

constexpr unsigned kDeepestMacro = 8;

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

// The line of its `.macro`, above the line that calls it; 0 if that calls none of this file's.
unsigned macro_called_at(const SourceText& text, unsigned call) {
  constexpr std::string_view kDirective = ".macro";
  const std::string_view name = first_word(statement_on(text, call));
  for (unsigned line = 1; line < call; ++line) {
    const std::string_view statement = statement_on(text, line);
    if (first_word(statement) == kDirective &&
        first_word(statement.substr(kDirective.size())) == name) {
      return line;
    }
  }
  return 0;
}

void add_lines_with(const SourceText& text, std::string_view stem, unsigned call, unsigned depth,
                    std::vector<unsigned>& lines) {
  const unsigned macro = depth < kDeepestMacro ? macro_called_at(text, call) : 0;
  for (unsigned line = macro + 1; macro != 0 && line < call; ++line) {
    const std::string_view word = first_word(statement_on(text, line));
    if (word == ".endm") return;
    if (stem_of(word) == stem) lines.push_back(line);
    add_lines_with(text, stem, line, depth + 1, lines);
  }
}

}  // namespace

unsigned line_in_macro(const SourceText& text, const linker::ImagePtr& image,
                       const linker::SourceMap& map, const ResolvedSite& site) {
  emu::checker::ScalarCode code;
  const isa::Op* op = code.at(image, site.pc).op;
  if (op == nullptr) return site.line;
  const std::string_view stem = stem_of(op->mnemonic);
  std::vector<unsigned> lines;
  add_lines_with(text, stem, site.line, 0, lines);
  if (lines.size() == 1) return lines[0];
  // The n-th such instruction of the call comes from the n-th such line, if they are as many.
  std::vector<uint64_t> alike;
  for (const linker::LineRow& row : map.lines()) {
    if (row.line != site.line || row.file != site.file) continue;
    for (uint64_t pc = row.address; pc != 0 && pc < row.end; pc = code.at(image, pc).next) {
      const isa::Op* other = code.at(image, pc).op;
      if (other != nullptr && stem_of(other->mnemonic) == stem) alike.push_back(pc);
    }
  }
  const auto own = std::ranges::find(alike, site.pc);
  if (alike.size() != lines.size() || own == alike.end()) return site.line;
  return lines[static_cast<size_t>(own - alike.begin())];
}

}  // namespace kiln::report
