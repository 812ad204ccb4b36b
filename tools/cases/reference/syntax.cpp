#include "tools/cases/reference/syntax.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "isa/support/error.h"

namespace kiln::reference {
namespace {

constexpr unsigned kMaxNesting = 100;

struct Operator {
  std::string_view symbol;
  unsigned precedence;
};

constexpr unsigned kNot = 3, kComparison = 4, kUnaryLevel = 11;

// A symbol comes before those that it starts with.
// clang-format off
constexpr std::array<Operator, 21> kOperators{{
    {"**", 12}, {"//", 10}, {"<<", 8}, {">>", 8}, {"<=", 4}, {">=", 4}, {"==", 4}, {"!=", 4},
    {"<", 4}, {">", 4}, {"*", 10}, {"/", 10}, {"%", 10}, {"@", 10}, {"+", 9}, {"-", 9},
    {"&", 7}, {"^", 6}, {"|", 5}, {"and", 2}, {"or", 1},
}};
// clang-format on

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word(char c) { return is_digit(c) || c == '_' || ((c | 32) >= 'a' && (c | 32) <= 'z'); }

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  Node whole() {
    Node node = expression();
    if (!rest().empty()) fail("expected an operator");
    return node;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) {
    const std::string_view here = rest().substr(0, 24);
    throw InputError(here.empty() ? fmt::format("{} at the end of the expression", cause)
                                  : fmt::format("{} at '{}'", cause, here));
  }

  std::string_view rest() {
    text_.remove_prefix(std::min(text_.find_first_not_of(" \t\r\n"), text_.size()));
    return text_;
  }

  bool next_is(std::string_view token) {
    if (!rest().starts_with(token)) return false;
    return !is_word(token.back()) || text_.size() == token.size() || !is_word(text_[token.size()]);
  }

  bool take(std::string_view token) {
    if (!next_is(token)) return false;
    text_.remove_prefix(token.size());
    return true;
  }

  void need(std::string_view token) {
    if (!take(token)) fail(fmt::format("expected '{}'", token));
  }

  std::string word() {
    rest();
    const auto length =
        static_cast<size_t>(std::ranges::find_if_not(text_, is_word) - text_.begin());
    std::string result(text_.substr(0, length));
    text_.remove_prefix(length);
    return result;
  }

  void adopt(Node& parent, Node child) {
    parent.height = std::max(parent.height, child.height + 1);
    if (parent.height > kMaxNesting) too_deep();
    parent.children.push_back(std::move(child));
  }

  [[noreturn]] void too_deep() {
    fail(fmt::format("nested over {} deep (name its parts with `let`)", kMaxNesting));
  }

  Node expression(unsigned lowest = 1) {
    if (++depth_ > kMaxNesting) too_deep();
    Node left = unary();
    bool compared = false;
    for (;;) {
      const auto* found = std::ranges::find_if(
          kOperators, [this](const Operator& entry) { return next_is(entry.symbol); });
      if (found == kOperators.end() || found->precedence < lowest) break;
      if (found->precedence == kComparison && std::exchange(compared, true)) {
        fail("comparisons do not chain (join them with `and`)");
      }
      take(found->symbol);
      Node call{.kind = Node::Kind::call, .text = std::string(found->symbol)};
      adopt(call, std::move(left));
      adopt(call, expression(found->symbol == "**" ? kUnaryLevel : found->precedence + 1));
      left = std::move(call);
    }
    --depth_;
    return left;
  }

  Node unary() {
    for (const std::string_view symbol : {"-", "+", "~", "not"}) {
      if (!take(symbol)) continue;
      Node call{.kind = Node::Kind::call, .text = fmt::format("unary {}", symbol)};
      adopt(call, expression(symbol == "not" ? kNot : kUnaryLevel));
      return call;
    }
    Node node = primary();
    while (take("[")) {
      Node index{.kind = Node::Kind::index};
      adopt(index, std::move(node));
      sequence(index, "]", &Parser::subscript);
      node = std::move(index);
    }
    return node;
  }

  void sequence(Node& parent, std::string_view closer, Node (Parser::*item)()) {
    while (!take(closer)) {
      adopt(parent, (this->*item)());
      if (!take(",") && !next_is(closer)) fail(fmt::format("expected ',' or '{}'", closer));
    }
  }

  Node element() { return expression(); }

  Node parameter() {
    const std::string_view start = rest();
    std::string keyword = word();
    if (!is_identifier(keyword) || next_is("==") || !take("=")) {
      text_ = start;
      keyword.clear();
    }
    Node node = expression();
    node.keyword = std::move(keyword);
    return node;
  }

  Node subscript() {
    const auto part = [this] {
      return next_is(":") || next_is(",") || next_is("]") ? Node{} : expression();
    };
    Node first = next_is(":") ? Node{} : expression();
    if (!take(":")) return first;
    Node slice{.kind = Node::Kind::slice};
    adopt(slice, std::move(first));
    adopt(slice, part());
    adopt(slice, take(":") ? part() : Node{});
    return slice;
  }

  Node number() {
    Node node{.kind = Node::Kind::number};
    const char* end = text_.data() + text_.size();
    std::from_chars_result parsed{};
    if (text_.starts_with("0x") || text_.starts_with("0b")) {
      uint64_t bits = 0;
      parsed = std::from_chars(text_.data() + 2, end, bits, text_[1] == 'x' ? 16 : 2);
      node.number = static_cast<double>(bits);
    } else {
      parsed = std::from_chars(std::to_address(text_.begin()), end, node.number);
    }
    if (parsed.ec != std::errc{}) fail("not a number in range");
    text_ = {parsed.ptr, end};
    return node;
  }

  Node primary() {
    if (take("(")) {
      Node node = expression();
      need(")");
      return node;
    }
    if (take("[")) {
      Node list{.kind = Node::Kind::list};
      sequence(list, "]", &Parser::element);
      return list;
    }
    if (next_is("'") || next_is("\"")) {
      const size_t end = text_.find(text_[0], 1);
      if (end == std::string_view::npos) fail("the text does not end");
      Node node{.kind = Node::Kind::text, .text = std::string(text_.substr(1, end - 1))};
      text_.remove_prefix(end + 1);
      return node;
    }
    if (!text_.empty() && (is_digit(text_[0]) || text_[0] == '.')) return number();
    if (take("None")) return {};
    Node node{.kind = Node::Kind::name, .text = word()};
    if (node.text.empty()) fail("expected a value");
    if (take("(")) {
      node.kind = Node::Kind::call;
      sequence(node, ")", &Parser::parameter);
    }
    return node;
  }

  std::string_view text_;
  unsigned depth_ = 0;
};

}  // namespace

Node parse_expression(std::string_view text) { return Parser(text).whole(); }

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_word);
}

}  // namespace kiln::reference
