#include "tools/compiler/declarations.h"

#include <fmt/core.h>

#include <algorithm>

namespace kiln::compiler {
namespace {

constexpr unsigned kMaxScopeDepth = 256;

// Words whose parentheses are not a function's parameters.
bool takes_own_parentheses(std::string_view word) {
  return is_one_of(
      word, {"__attribute__", "__attribute", "alignas", "decltype", "noexcept", "__typeof__",
             "typeof", "explicit", "requires", "static_assert", "asm", "__asm__", "__kiln_cores",
             "__kiln_schedule", "__launch_bounds__", "throw"});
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
    bool named = false;    // no later word is the name
    bool unusual = false;  // it has several names, or one that takes more C++ to find
    std::optional<std::string_view> class_name = {};
  };

  void scope(size_t at, size_t end, std::optional<std::string_view> class_name, unsigned depth) {
    if (depth > kMaxScopeDepth) {
      refuse(tokens_, at, fmt::format("scopes are nested more than {} deep", kMaxScopeDepth));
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

  void note_name(size_t at, Declaration& declared) const {
    const size_t before = at - (tokens_[at - 1] == "~" ? 2 : 1);
    if (tokens_[before] == "::" && declared.name != kNoToken) {
      declared.qualifiers.push_back(declared.name);
    } else {
      declared.qualifiers.clear();
    }
    declared.name = at;
  }

  // The `>` of the template arguments that start at `at`, or else `at`.
  [[nodiscard]] size_t skip_arguments(size_t at) const {
    if (tokens_[at] != "<" || !tokens_.is_name(at - 1)) return at;
    const size_t close = closing_angle(tokens_, at);
    return tokens_[close] == ">" ? close : at;
  }

  // Takes in the token at `at`, and gives the last one that belongs with it.
  size_t read(size_t at, Declaration& declared, Head& head) const {
    const std::string_view token = tokens_[at];
    const bool after_parameters = declared.parameters != kNoToken;
    if (const size_t close = skip_arguments(at); close != at) return close;
    head.unusual |= token == "," && !head.member_initialisers && !head.class_name;
    if (head.initialised) return tokens_.closer(at);
    if (takes_own_parentheses(token) && tokens_[at + 1] == "(") return tokens_.closer(at + 1);
    if (tokens_.is_name(at) && !after_parameters && !head.named && token != "final") {
      note_name(at, declared);
    }
    if (token == "operator" && !after_parameters) {
      if (tokens_[at + 1] == "(") return at + 2;
      while (!is_one_of(tokens_[at + 1], {"(", ";", "{", ""})) ++at;
    } else if (token == "(" && !after_parameters) {
      declared.parameters = at;
      head.unusual |= head.named || is_one_of(tokens_[at + 1], {"*", "&", "("}) ||
                      tokens_[tokens_.closer(at) + 1] == "(";
    } else if (token == "=") {
      head.initialised = true;
    } else if (token == ":") {
      head.member_initialisers = after_parameters;
      head.named = true;
    } else if (token == "namespace") {
      head.is_namespace = head.unusual = true;
    } else if (token == "enum") {
      head.is_enum = head.unusual = true;
    } else if (is_one_of(token, {"<", "friend"})) {
      head.unusual = true;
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
    Declaration declared{
        .begin = begin, .head_end = kNoToken, .space = space_, .in_class = class_name.has_value()};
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
        const std::string_view outer = space_;
        if (head.is_namespace) space_ = tokens_[at - 1] == "namespace" ? "{" : tokens_[at - 1];
        scope(at + 1, close, {}, depth + 1);
        space_ = outer;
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
        head.initialised = declared.defines_class = true;
        head.unusual |= tokens_[close + 1] != ";" || !tokens_.is_name(declared.name) ||
                        is_one_of(tokens_[declared.name], {"struct", "class", "union"});
      }
      at = close;
    }
    declared.head_end = std::min({declared.head_end, at, end});
    declared.end = std::min(at, end);
    if (head.unusual || at >= end) declared.name = kNoToken;
    found_.push_back(declared);
    return at;
  }

  const Tokens& tokens_;
  std::vector<Declaration> found_;
  std::string_view space_;
};

Parameter read_parameter(const Tokens& tokens, size_t begin, size_t end) {
  Parameter parameter{.begin = begin, .end = end};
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

size_t find_specifier(const Tokens& tokens, const Declaration& declared, std::string_view word) {
  const size_t end = std::min(declared.parameters, declared.head_end);
  for (size_t at = declared.specifiers; at < end; ++at) {
    if (tokens[at] == word) return at;
  }
  return kNoToken;
}

bool has_specifier(const Tokens& tokens, const Declaration& declared, std::string_view word) {
  return find_specifier(tokens, declared, word) != kNoToken;
}

bool deduces_its_type(const Tokens& tokens, const Declaration& function) {
  if (function.parameters == kNoToken) return false;
  for (size_t at = tokens.closer(function.parameters); at < function.head_end; ++at) {
    if (tokens[at] == "->") return false;
  }
  return has_specifier(tokens, function, "auto");
}

std::vector<NamedParameter> name_parameters(const Tokens& tokens, size_t open, Edits& edits) {
  const bool of_template = tokens[open] == "<";
  const size_t close = of_template ? closing_angle(tokens, open) : tokens.closer(open);
  std::vector<NamedParameter> named;
  for (const Parameter& parameter : find_parameters(tokens, open, close)) {
    std::string name(tokens[parameter.name]);
    std::string declaration = tokens.joined(parameter.begin, parameter.end);
    if (name.empty()) {
      name = fmt::format("{}{}", of_template ? "Unnamed" : "unnamed", named.size());
      edits.insert_before(parameter.end, " " + name);
      declaration += " " + name;
    }
    if (tokens[parameter.end] == "[") declaration += "[]";
    named.push_back({name, parameter.pack, declaration});
  }
  return named;
}

}  // namespace kiln::compiler
