// Preprocessed C++ as tokens, and edits to it that keep every line where it was.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::compiler {

// `# 12 "file" 1 3`
struct LineMarker {
  uint64_t line = 0;
  std::string file;
  bool enters = false;
  bool returns = false;
  bool system = false;
};
std::optional<LineMarker> parse_line_marker(std::string_view line);

// A line marker and the text up to the next one.
struct Piece {
  std::string_view text;
  LineMarker marker;

  [[nodiscard]] std::string_view body() const;  // without the marker
};
std::vector<Piece> split_at_markers(std::string_view text);

// Whether it is from a header of the operating system's, such as the C and C++ libraries.
bool is_standard(const Piece& piece);

// Punctuation is one character a token, except `::`, `->` and `...`. Directives have no tokens,
// nor have the system headers that use no marker of the dialect and lie in none of the folders of
// `library`, whose names end in a slash.
class Tokens {
 public:
  explicit Tokens(std::string_view text, const std::vector<std::string>& library = {});

  [[nodiscard]] size_t size() const { return tokens_.size(); }
  // Empty past either end.
  [[nodiscard]] std::string_view operator[](size_t i) const {
    return i < size() ? std::string_view(&text_[tokens_[i].offset], tokens_[i].bytes)
                      : std::string_view();
  }
  [[nodiscard]] bool is_name(size_t i) const;
  // Whether the text from token `i` on starts with `text`.
  [[nodiscard]] bool spells(size_t i, std::string_view text) const;
  // The bracket that closes the one at `i`; size() if none does; `i` if it opens nothing.
  [[nodiscard]] size_t closer(size_t i) const { return i < size() ? tokens_[i].closer : i; }
  [[nodiscard]] bool in_library(size_t i) const { return i < size() && in_library_[i]; }
  // The tokens from `begin` up to `end` on one line, with a space where the text had any.
  [[nodiscard]] std::string joined(size_t begin, size_t end) const;
  // "file:line"
  [[nodiscard]] std::string place(size_t i) const;
  [[nodiscard]] const std::vector<std::string_view>& pragmas() const { return pragmas_; }
  // The text of the system headers that have no tokens and are not standard.
  [[nodiscard]] const std::vector<std::string_view>& foreign() const { return foreign_; }
  [[nodiscard]] std::string_view text() const { return text_; }

 private:
  // The vendor's library has millions.
  struct Token {
    uint32_t offset;
    uint32_t bytes;
    uint32_t closer;
  };

  void read_piece(std::string_view piece);
  void match_brackets();

  std::string_view text_;
  std::vector<Token> tokens_;
  std::vector<std::string_view> pragmas_;
  std::vector<std::string_view> foreign_;
  std::vector<bool> in_library_;
};

bool is_one_of(std::string_view token, std::initializer_list<std::string_view> candidates);

// Throws InputError, with the token's place.
[[noreturn]] void refuse(const Tokens& tokens, size_t at, std::string_view why);

class Edits {
 public:
  explicit Edits(const Tokens& tokens) : tokens_(tokens) {}

  // Tokens `first` to `last` inclusive. An edit inside an earlier, wider one has no effect.
  void replace(size_t first, size_t last, std::string text);
  // `piece` is part of the tokens' text.
  void replace(std::string_view piece, std::string text);
  void insert_before(size_t token, const std::string& text);
  void insert_after(size_t token, const std::string& text);

  [[nodiscard]] std::string apply() const;

 private:
  struct Edit {
    size_t begin;
    size_t end;
    std::string text;
  };

  const Tokens& tokens_;
  std::vector<Edit> edits_;
};

}  // namespace kiln::compiler
