#include "tools/report/statements.h"

#include <algorithm>
#include <cctype>
#include <optional>
#include <string>

namespace kiln::report {
namespace {

using Role = Statement::Role;
constexpr size_t kAbsent = std::string_view::npos;

bool is_word_part(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

// The end of the comment, literal or directive that starts here; `at` if none does.
size_t end_of_non_code(std::string_view source, size_t at) {
  const std::string_view rest = source.substr(at);
  if (rest.starts_with("/*")) return std::min(source.find("*/", at + 2), source.size() - 2) + 2;
  const bool separates_digits =
      at > 0 && std::isxdigit(static_cast<unsigned char>(source[at - 1])) != 0;
  const bool quoted = rest[0] == '"' || (rest[0] == '\'' && !separates_digits);
  if (!quoted && rest[0] != '#' && !rest.starts_with("//")) return at;
  for (size_t end = at + 1; end < source.size(); ++end) {
    if (source[end] == '\\') {
      end += source.substr(end + 1).starts_with("\r\n") ? 2U : 1U;
    } else if (source[end] == '\n' || (quoted && source[end] == rest[0])) {
      return end + 1;
    }
  }
  return source.size();
}

class Outline {
 public:
  explicit Outline(std::string_view source) : code_(source), closers_(source.size(), kAbsent) {
    std::vector<size_t> open;
    for (size_t at = 0; at < code_.size(); ++at) {
      if (const size_t end = end_of_non_code(source, at); end > at) {
        code_.replace(at, end - at, end - at, ' ');
        at = end - 1;
      } else if (std::string_view("([{").find(code_[at]) != kAbsent) {
        open.push_back(at);
      } else if (std::string_view(")]}").find(code_[at]) != kAbsent && !open.empty()) {
        closers_[open.back()] = at;
        open.pop_back();
      }
    }
  }

  // With spaces in place of comments, literals and directives.
  [[nodiscard]] const std::string& code() const { return code_; }

  [[nodiscard]] std::string_view word_at(size_t at) const {
    size_t end = at;
    while (end < code_.size() && is_word_part(code_[end])) ++end;
    return std::string_view(code_).substr(at, end - at);
  }

  [[nodiscard]] std::optional<Statement> statement_at(size_t target) const {
    const size_t block = block_around(target);
    if (block == kAbsent) return std::nullopt;
    if (target == closers_[block]) return Statement{target, target};
    Role role = Role::in_block;
    for (size_t at = next_code(block + 1); at <= target;) {
      const std::string_view word = word_at(at);
      size_t end = at + word.size();
      if (word == "if" || word == "while" || word == "for" || word == "switch") {
        const size_t head = head_after(end);
        end = code_[head] == '(' ? past(head) : head + word_at(head).size();
        if (target < end) {
          if (word == "for" || target <= head || code_[head] != '(') return std::nullopt;
          return Statement{head + 1, end - 1, Role::condition};
        }
        role = Role::sole_body;
      } else if (word == "else" || word == "do") {
        role = Role::sole_body;
      } else if (word == "case" || word == "default") {
        end = end_of_label(at);
      } else {
        end = code_[at] == '{' ? past(at) : end_of_statement(at, closers_[block]);
        if (target < end) {
          return code_[at] == '{' ? std::nullopt : std::optional(Statement{at, end, role});
        }
        role = Role::in_block;
      }
      at = next_code(end);
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] size_t next_code(size_t at) const {
    return std::min(code_.find_first_not_of(" \t\r\n", at), code_.size());
  }
  // One character, or a whole bracket.
  [[nodiscard]] size_t past(size_t at) const {
    return (closers_[at] == kAbsent ? at : closers_[at]) + 1;
  }

  // Braces around an initialiser hold no semicolon.
  [[nodiscard]] size_t block_around(size_t target) const {
    for (size_t at = target; at-- > 0;) {
      if (code_[at] != '{' || closers_[at] == kAbsent || closers_[at] < target) continue;
      if (code_.find(';', at) < closers_[at]) return at;
    }
    return kAbsent;
  }

  // The bracket of a condition, or a macro that stands for one, as in `if ASCEND_IS_AIV`.
  [[nodiscard]] size_t head_after(size_t keyword_end) const {
    const size_t at = next_code(keyword_end);
    return word_at(at) == "constexpr" ? next_code(at + word_at(at).size()) : at;
  }

  [[nodiscard]] size_t end_of_label(size_t at) const {
    while (at + 1 < code_.size() && (code_[at] != ':' || code_[at + 1] == ':')) {
      at += code_[at] == ':' ? 2U : 1U;
    }
    return at + 1;
  }

  [[nodiscard]] size_t end_of_statement(size_t at, size_t limit) const {
    while (at < limit && code_[at] != ';') at = past(at);
    return std::min(at + 1, limit);
  }

  std::string code_;
  std::vector<size_t> closers_;  // for each opening bracket
};

}  // namespace

std::vector<Statement> statements_in(std::string_view source, size_t begin, size_t end,
                                     std::string_view callee) {
  const Outline outline(source);
  const std::string& code = outline.code();
  std::vector<Statement> all;
  std::vector<Statement> naming;
  const auto add = [](std::vector<Statement>& list, const Statement& statement) {
    if (std::ranges::find(list, statement) == list.end()) list.push_back(statement);
  };
  for (size_t at = begin; at < end; at += std::max<size_t>(1, outline.word_at(at).size())) {
    if (!is_word_part(code[at]) && code[at] != '}') continue;
    const std::optional<Statement> statement = outline.statement_at(at);
    if (!statement) continue;
    add(all, *statement);
    if (!callee.empty() && outline.word_at(at) == callee) add(naming, *statement);
  }
  if (!naming.empty()) return naming;
  // The end of a block counts only on a line of its own.
  if (all.size() > 1) std::erase_if(all, [](const Statement& one) { return one.begin == one.end; });
  return all;
}

}  // namespace kiln::report
