#include "tools/compiler/ssbuf.h"

namespace kiln::compiler {
namespace {

constexpr const char* kThroughWindow = "(uint64_t)(::kiln::SsbufAddress)";

// `attribute` is what `__ssbuf__` expands to.
void move_ssbuf_cast(const Tokens& tokens, size_t attribute, Edits& edits) {
  size_t open = attribute - 1;
  while (is_one_of(tokens[open], {"const", "volatile"})) --open;
  size_t star = tokens.closer(attribute + 1) + 1;
  while (tokens.is_name(star) || tokens[star] == "::") ++star;
  if (tokens[star] != "*") return;
  if (tokens[open - 1] == "reinterpret_cast" && tokens[star + 1] == ">" &&
      tokens[star + 2] == "(") {
    edits.insert_after(star + 2, std::string(kThroughWindow) + "(");
    edits.insert_before(tokens.closer(star + 2), ")");
  }
  const bool follows_a_function = tokens.is_name(open - 1) && tokens[open - 1] != "return";
  if (tokens[open] == "(" && tokens[star + 1] == ")" && !follows_a_function) {
    edits.insert_after(star + 1, kThroughWindow);
  }
}

}  // namespace

void move_ssbuf_casts(const Tokens& tokens, Edits& edits) {
  for (size_t at = 2; at < tokens.size(); ++at) {
    if (tokens[at] == "__attribute__" && tokens[at + 3] == "address_space" &&
        tokens[at + 5] == "10") {
      move_ssbuf_cast(tokens, at, edits);
    }
  }
}

}  // namespace kiln::compiler
