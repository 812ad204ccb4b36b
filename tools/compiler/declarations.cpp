#include "tools/compiler/declarations.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/support/error.h"

namespace kiln::compiler {
namespace {

constexpr unsigned kMaxScopeDepth = 256;

// Words whose parentheses are not a function's parameters.
bool takes_own_parentheses(std::string_view word) {
  return is_one_of(word, {"__attribute__", "__attribute", "alignas", "decltype", "noexcept",
                          "__typeof__", "typeof", "explicit", "requires", "static_assert", "asm",
                          "__asm__", "__kiln_cores", "__launch_bounds__"});
}

bool is_qualifier(std::string_view word) {
  return is_one_of(word, {"const", "volatile", "__kiln_gm", "__kiln_workspace", "__restrict__",
                          "__restrict", "struct", "enum", "union"});
}

bool is_type_keyword(std::string_view word) {
  return is_one_of(word, {"void", "bool", "char", "short", "int", "long", "signed", "unsigned",
                          "float", "double", "auto", "typename", "class"});
}

class Walker {
 public:
  explicit Walker(const Tokens& tokens) : tokens_(tokens) {}

  std::vector<Declaration> walk() {
    scope(0, tokens_.size(), {}, 0);
    return std::move(found_);
  }

 private:
  // What the tokens of a declaration have shown so far.
  struct Head {
    bool is_namespace = false;
    bool is_enum = false;
    bool initialised = false;
    bool member_initialisers = false;
    std::optional<std::string_view> class_name = {};
  };

  void scope(size_t at, size_t end, std::optional<std::string_view> class_name, unsigned depth) {
    if (depth > kMaxScopeDepth) {
      throw InputError(fmt::format("{}: error: scopes are nested more than {} deep",
                                   tokens_.place(at), kMaxScopeDepth));
    }
    while (at < end) {
      if (is_one_of(tokens_[at], {"public", "private", "protected"}) && tokens_[at + 1] == ":") {
        at += 2;
      } else {
        at = declaration(at, end, class_name, depth) + 1;
      }
    }
  }

  size_t skip_prefixes(Declaration& declared) const {
    for (size_t at = declared.begin;; ++at) {
      if (tokens_[at] == "template" && tokens_[at + 1] == "<") {
        declared.template_head = at + 1;
        at = closing_angle(tokens_, at + 1);
        if (tokens_[at] != ">") return at;
      } else if (tokens_[at] == "extern" && tokens_[at + 1].starts_with('"')) {
        ++at;
      } else if (tokens_.spells(at, "[[")) {
        at = tokens_.closer(at);
      } else {
        return at;
      }
    }
  }

  // Takes in the token at `at`, and gives the last one that belongs with it.
  size_t read(size_t at, Declaration& declared, Head& head) const {
    const std::string_view token = tokens_[at];
    const bool after_parameters = declared.parameters != kNoToken;
    if (head.initialised) return tokens_.closer(at);
    if (takes_own_parentheses(token) && tokens_[at + 1] == "(") return tokens_.closer(at + 1);
    if (token == "operator" && !after_parameters) {
      if (tokens_[at + 1] == "(") return at + 2;
      while (!is_one_of(tokens_[at + 1], {"(", ";", "{", ""})) ++at;
    } else if (token == "<" && tokens_.is_name(at - 1)) {
      const size_t close = closing_angle(tokens_, at);
      if (tokens_[close] == ">") return close;
    } else if (token == "(" && !after_parameters) {
      declared.parameters = at;
    } else if (token == "=") {
      head.initialised = true;
    } else if (token == ":") {
      head.member_initialisers = after_parameters;
    } else if (token == "namespace") {
      head.is_namespace = true;
    } else if (token == "enum") {
      head.is_enum = true;
    } else if (is_one_of(token, {"struct", "class", "union"}) && !head.class_name) {
      head.class_name = name_after_attributes(at + 1);
    }
    return tokens_.closer(at);
  }

  [[nodiscard]] std::string_view name_after_attributes(size_t at) const {
    while (tokens_[at] == "[" || takes_own_parentheses(tokens_[at])) {
      at = tokens_.closer(tokens_[at] == "[" ? at : at + 1) + 1;
    }
    return tokens_[at];
  }

  [[nodiscard]] bool constructs_or_destroys(const Declaration& declared,
                                            std::optional<std::string_view> class_name) const {
    size_t name = declared.parameters - 1;
    if (tokens_[name] == ">") {  // Name<T>(...)
      while (name > declared.specifiers && tokens_[name + 1] != "<") --name;
    }
    if (tokens_[name - 1] == "~" || tokens_[name] == class_name) return true;
    if (tokens_[name - 1] != "::") return false;
    for (size_t at = declared.specifiers; at < name; ++at) {
      if (tokens_[at] == tokens_[name]) return true;
    }
    return false;
  }

  // Gives the declaration's last token.
  size_t declaration(size_t begin, size_t end, std::optional<std::string_view> class_name,
                     unsigned depth) {
    Declaration declared{.begin = begin, .head_end = kNoToken, .in_class = class_name.has_value()};
    Head head;
    size_t at = declared.specifiers = skip_prefixes(declared);
    for (; at < end && tokens_[at] != ";"; ++at) {
      if (tokens_[at] != "{") {
        at = read(at, declared, head);
        continue;
      }
      const size_t close = std::min(tokens_.closer(at), end);
      declared.head_end = std::min(declared.head_end, at);
      if (head.is_namespace || at == declared.specifiers) {
        scope(at + 1, close, {}, depth + 1);
        return close;
      }
      const bool initialises_member =
          head.member_initialisers && (tokens_.is_name(at - 1) || tokens_[at - 1] == ">");
      if (declared.parameters != kNoToken && !head.initialised && !initialises_member) {
        declared.body = at;
        declared.constructs_or_destroys = constructs_or_destroys(declared, class_name);
        at = close;
        break;
      }
      if (head.class_name && !head.is_enum && !head.initialised) {
        scope(at + 1, close, head.class_name, depth + 1);
        head.initialised = true;
      }
      at = close;
    }
    declared.head_end = std::min({declared.head_end, at, end});
    found_.push_back(declared);
    return at;
  }

  const Tokens& tokens_;
  std::vector<Declaration> found_;
};

Parameter read_parameter(const Tokens& tokens, size_t begin, size_t end) {
  Parameter parameter{.end = end};
  bool typed = false;
  for (size_t at = begin; at < end; ++at) {
    const std::string_view token = tokens[at];
    if (token == "=" || (token == "[" && !tokens.spells(at, "[["))) {
      parameter.end = at;
      break;
    }
    if (token == "<") {
      at = closing_angle(tokens, at);
    } else if (token == "...") {
      parameter.pack = true;
    } else if (takes_own_parentheses(token)) {
      typed |= token == "decltype";
      at = tokens.closer(at + 1);
    } else if (tokens.is_name(at) && !is_qualifier(token) && token != "template") {
      const bool names = typed && !is_type_keyword(token) && tokens[at - 1] != "::" &&
                         !is_one_of(tokens[at + 1], {"::", "<"});
      parameter.name = names ? at : kNoToken;
      typed = true;
    } else if (token == "[") {
      at = tokens.closer(at);
    }
  }
  return parameter;
}

}  // namespace

bool is_one_of(std::string_view token, std::initializer_list<std::string_view> candidates) {
  return std::ranges::find(candidates, token) != candidates.end();
}

std::vector<Declaration> find_declarations(const Tokens& tokens) { return Walker(tokens).walk(); }

size_t closing_angle(const Tokens& tokens, size_t open) {
  constexpr size_t kMaxTokens = 4096;  // keeps a run of `<` from taking quadratic time
  size_t depth = 1;
  size_t at = open + 1;
  for (size_t seen = 0; at < tokens.size() && seen < kMaxTokens; ++seen) {
    const std::string_view token = tokens[at];
    if (is_one_of(token, {";", ")", "]", "}"})) break;
    if (token == "{" && tokens[tokens.closer(at) + 1] != ">" &&
        !is_one_of(tokens[tokens.closer(at) + 1], {",", ".", "&", "|"})) {
      break;
    }
    if (tokens.spells(at, "<<") || tokens.spells(at, "<=") || tokens.spells(at, ">= ")) {
      ++at;
    } else if (token == "<" && tokens.is_name(at - 1)) {
      ++depth;
    } else if (token == ">" && --depth == 0) {
      return at;
    }
    at = tokens.closer(at) + 1;
  }
  return tokens[at] == ">" ? at + 1 : at;
}

std::vector<Parameter> find_parameters(const Tokens& tokens, size_t open, size_t close) {
  std::vector<Parameter> parameters;
  if (close <= open + 1 || (close == open + 2 && tokens[open + 1] == "void")) return parameters;
  size_t begin = open + 1;
  for (size_t at = begin; at < close; at = tokens.closer(at) + 1) {
    if (tokens[at] == "<" && tokens.is_name(at - 1)) {
      const size_t angle = closing_angle(tokens, at);
      if (angle < close && tokens[angle] == ">") at = angle;
    } else if (tokens[at] == ",") {
      parameters.push_back(read_parameter(tokens, begin, at));
      begin = at + 1;
    }
  }
  parameters.push_back(read_parameter(tokens, begin, close));
  return parameters;
}

}  // namespace kiln::compiler
