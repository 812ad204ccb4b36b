#include "tools/compiler/standard_headers.h"

#include <algorithm>

#include "tools/compiler/tokens.h"

namespace kiln::compiler {
namespace {

// What the text so far has opened and not closed.
class OpenScopes {
 public:
  void read(const Piece& piece) {
    const Tokens tokens(piece.body());
    for (size_t at = 0; at < tokens.size(); ++at) {
      if (tokens[at] == "{") ++open_;
      if (tokens[at] == "}") --open_;
    }
    for (const std::string_view pragma : tokens.pragmas()) {
      const auto has = [&](std::string_view word) { return pragma.find(word) != pragma.npos; };
      if (has("push")) {
        ++open_;
      } else if (has("pop")) {
        --open_;
      } else if (pragma.starts_with("#pragma pack") && open_ == 0) {
        packing_ = !has("()");
      }
    }
  }

  [[nodiscard]] bool any() const { return open_ != 0 || packing_; }

 private:
  int open_ = 0;
  bool packing_ = false;
};

// PTO may be installed among the system's headers, and needs Kiln's before it.
bool stands_alone(const Piece& piece) {
  return is_standard(piece) && piece.text.find("opencl_") == std::string_view::npos;
}

using Pieces = std::vector<Piece>::const_iterator;

// The piece that follows the file which `first` enters.
Pieces end_of_include(Pieces first, Pieces end) {
  int depth = 0;
  return std::find_if(first, end, [&](const Piece& piece) {
    depth += static_cast<int>(piece.marker.enters) - static_cast<int>(piece.marker.returns);
    return depth == 0;
  });
}

bool is_blank(const Piece& piece) {
  return piece.body().find_first_not_of(" \n") == std::string_view::npos;
}

}  // namespace

SeparatedText separate_standard_headers(std::string_view preprocessed) {
  constexpr std::string_view kOutermost = "# 1 \"<standard headers>\"";
  const std::vector<Piece> pieces = split_at_markers(preprocessed);
  SeparatedText text{std::string(kOutermost) + "\n", ""};
  OpenScopes scopes;
  auto at = pieces.begin();
  while (at != pieces.end()) {
    if (!at->marker.enters || !is_standard(*at)) {
      scopes.read(*at);
      text.rest += (at++)->text;
      continue;
    }
    const auto end = end_of_include(at, pieces.end());
    if (end == pieces.end()) break;
    const std::string_view header(at->text.begin(), end->text.begin());
    if (scopes.any() || !std::all_of(at, end, stands_alone)) {
      text.rest += header;
    } else {
      if (!std::all_of(at, end, is_blank))
        text.standard.append(header).append(kOutermost) += " 2\n";
      text.rest.append(header.begin(), at->body().begin());  // the next marker returns from it
    }
    at = end;
  }
  if (at != pieces.end()) text.rest.append(at->text.begin(), preprocessed.end());
  return text;
}

}  // namespace kiln::compiler
