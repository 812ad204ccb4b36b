#include "tools/compiler/debug_build.h"

#include "isa/support/text.h"
#include "tools/compiler/tokens.h"

namespace kiln::compiler {
namespace {

// Clang optimises a function that must be inlined, whatever a pragma says.
std::string without_forced_inlining(std::string_view line) {
  if (line.find("always_inline") == std::string_view::npos) return std::string(line);
  const Tokens tokens(line);
  Edits edits(tokens);
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (is_one_of(tokens[at], {"always_inline", "__always_inline__"})) edits.replace(at, at, "");
  }
  return edits.apply();
}

}  // namespace

std::string with_user_code_unoptimised(std::string_view preprocessed) {
  std::string text;
  bool optimising = true;
  for (const std::string_view line : split(preprocessed, '\n')) {
    const auto marker = parse_line_marker(line);
    if (!marker || marker->system == optimising || text.empty()) {
      text.append(optimising ? line : without_forced_inlining(line)) += '\n';
      continue;
    }
    // The pragma goes on the user's side of the marker, since a standard header may be moved. A
    // marker sets the line number, so a line before one is free.
    optimising = marker->system;
    if (optimising) {
      text.append("#pragma clang optimize on\n").append(line);
    } else {
      const std::string_view without_flags = line.substr(0, line.rfind('"') + 1);
      text.append(line).append("\n#pragma clang optimize off\n").append(without_flags);
    }
    text += '\n';
  }
  return text;
}

}  // namespace kiln::compiler
