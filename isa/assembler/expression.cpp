#include "isa/assembler/expression.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "isa/assembler/diagnostics.h"
#include "isa/assembler/lexer.h"
#include "isa/support/text.h"

namespace kiln::isa {
namespace {

constexpr int kMaxDepth = 200;

struct Operator {
  std::string_view text;
  int precedence;
};
// GNU as's precedence. Longer spellings come first.
constexpr Operator kOperators[] = {{"||", 1}, {"&&", 2}, {"==", 3}, {"!=", 3}, {"<>", 3},
                                   {"<=", 3}, {">=", 3}, {"<<", 6}, {">>", 6}, {"<", 3},
                                   {">", 3},  {"+", 4},  {"-", 4},  {"|", 5},  {"&", 5},
                                   {"^", 5},  {"*", 6},  {"/", 6},  {"%", 6}};

Value wrapped(uint64_t bits) { return {static_cast<int64_t>(bits)}; }

int64_t integer_of(const Value& value, std::string_view where) {
  if (value.real) throw SyntaxError{where, "expected an integer, not a float"};
  return value.integer;
}

Value apply_real(std::string_view op, double a, double b) {
  if (op == "+") return {0, a + b};
  if (op == "-") return {0, a - b};
  if (op == "*") return {0, a * b};
  if (op == "/") return {0, a / b};
  throw SyntaxError{op, fmt::format("'{}' takes integers, not floats", op)};
}

Value apply(std::string_view op, const Value& left, const Value& right) {
  if (left.real || right.real) return apply_real(op, left.as_real(), right.as_real());
  const int64_t a = left.integer, b = right.integer;
  const auto x = static_cast<uint64_t>(a), y = static_cast<uint64_t>(b);
  if (op == "+") return wrapped(x + y);
  if (op == "-") return wrapped(x - y);
  if (op == "*") return wrapped(x * y);
  if (op == "/" || op == "%") {
    if (b == 0) throw SyntaxError{op, "division by zero"};
    if (b == -1) return wrapped(op == "/" ? -x : 0);
    return {op == "/" ? a / b : a % b};
  }
  if (op == "<<" || op == ">>") {
    if (y > 63) throw SyntaxError{op, fmt::format("the shift is {}, outside the range 0..63", b)};
    return wrapped(op == "<<" ? x << y : x >> y);
  }
  if (op == "|") return {a | b};
  if (op == "&") return {a & b};
  if (op == "^") return {a ^ b};
  if (op == "&&") return {a != 0 && b != 0};
  if (op == "||") return {a != 0 || b != 0};
  const bool holds = op == "=="   ? a == b
                     : op == "<"  ? a < b
                     : op == "<=" ? a <= b
                     : op == ">"  ? a > b
                     : op == ">=" ? a >= b
                                  : a != b;
  return {holds ? -1 : 0};
}

class Parser {
 public:
  Parser(std::string_view text, const Names& names) : rest_(text), names_(names) {}

  Value whole() {
    accept("#");
    const Value value = binary(1);
    if (!rest_.empty()) throw SyntaxError{rest_, "unexpected " + in_quotes(rest_)};
    return value;
  }

 private:
  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size()));
  }

  std::string_view take(size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool accept(std::string_view token) {
    skip_spaces();
    return rest_.starts_with(token) && !take(token.size()).empty();
  }

  void expect(std::string_view token) {
    if (!accept(token)) throw SyntaxError{rest_, fmt::format("expected '{}'", token)};
  }

  Value binary(int lowest) {
    Value left = unary();
    for (skip_spaces(); !rest_.empty(); skip_spaces()) {
      const auto* found = std::ranges::find_if(
          kOperators, [&](const Operator& op) { return rest_.starts_with(op.text); });
      if (found == std::end(kOperators) || found->precedence < lowest) break;
      const std::string_view op = take(found->text.size());
      left = apply(op, left, binary(found->precedence + 1));
    }
    return left;
  }

  int64_t integer() {
    const std::string_view start = rest_;
    return integer_of(binary(1), start);
  }

  Value unary() {
    if (++depth_ > kMaxDepth) {
      throw SyntaxError{rest_, fmt::format("the expression nests deeper than {}", kMaxDepth)};
    }
    const std::string_view start = rest_;
    Value value;
    if (accept("-")) {
      value = unary();
      value = value.real ? Value{0, -*value.real} : wrapped(-static_cast<uint64_t>(value.integer));
    } else if (accept("+")) {
      value = unary();
    } else if (accept("~")) {
      value = {~integer_of(unary(), start)};
    } else if (accept("!")) {
      value = {integer_of(unary(), start) == 0};
    } else {
      value = primary();
    }
    --depth_;
    return value;
  }

  Value primary() {
    if (accept("(")) {
      const Value value = binary(1);
      expect(")");
      return value;
    }
    if (rest_.size() > 1 && accept("'")) {
      const Value value{static_cast<unsigned char>(take_character(rest_))};
      accept("'");
      return value;
    }
    const std::string_view word = rest_.substr(0, name_length(rest_));
    if (word.empty()) {
      throw SyntaxError{
          rest_, rest_.empty() ? "expected a value" : "expected a value, not " + in_quotes(rest_)};
    }
    const bool local_label = is_digits(word.substr(0, word.size() - 1)) &&
                             std::string_view("bfBF").find(word.back()) < 4;
    if (!local_label && is_digits(word.substr(word[0] == '.' ? 1 : 0, 1))) return number(word);
    return named(take(word.size()));
  }

  Value named(std::string_view name) {
    if (accept("(")) return call(name);
    if (accept("[")) {
      const int64_t buffer = integer();
      expect("]");
      return {names_.tile_address(name, buffer)};
    }
    if (const auto value = names_.find(name)) return *value;
    const std::string word = lower_case(name);
    if (word == "inf") return {0, std::numeric_limits<double>::infinity()};
    if (word == "nan") return {0, std::numeric_limits<double>::quiet_NaN()};
    throw SyntaxError{name, names_.why_unknown(name)};
  }

  Value call(std::string_view name) {
    static const std::vector<std::string_view> kFunctions = {"min", "max", "ceil_div", "round_up",
                                                             "sizeof"};
    const std::string function = lower_case(name);
    if (std::ranges::find(kFunctions, function) == kFunctions.end()) {
      throw SyntaxError{name,
                        "unknown function " + in_quotes(name) + did_you_mean(name, kFunctions)};
    }
    if (function == "sizeof") {
      skip_spaces();
      const std::string_view tile = take(name_length(rest_));
      expect(")");
      return {names_.tile_bytes(tile)};
    }
    const int64_t a = integer();
    expect(",");
    const int64_t b = integer();
    expect(")");
    if (function == "min") return {std::min(a, b)};
    if (function == "max") return {std::max(a, b)};
    if (a < 0 || b <= 0) throw SyntaxError{name, function + " takes a >= 0 and b > 0"};
    const auto units = static_cast<uint64_t>(a / b + (a % b != 0 ? 1 : 0));
    return wrapped(function == "ceil_div" ? units : units * static_cast<uint64_t>(b));
  }

  Value number(std::string_view word) {
    const std::string prefix = lower_case(word.substr(0, 2));
    const bool prefixed = prefix == "0x" || prefix == "0b";
    if (!prefixed && !is_digits(word)) return real(word);
    const int base = prefix == "0x" ? 16 : prefixed ? 2 : word[0] == '0' ? 8 : 10;
    uint64_t bits = 0;
    const char* end = word.data() + word.size();
    const auto parsed = std::from_chars(word.data() + (prefixed ? 2 : 0), end, bits, base);
    if (parsed.ec == std::errc::result_out_of_range) {
      throw SyntaxError{word, in_quotes(word) + " does not fit in 64 bits"};
    }
    if (parsed.ec != std::errc{} || parsed.ptr != end) {
      throw SyntaxError{word, fmt::format("{} is not a number in base {}", in_quotes(word), base)};
    }
    take(word.size());
    return wrapped(bits);
  }

  Value real(std::string_view word) {
    double value = 0;
    const auto parsed = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    take(static_cast<size_t>(parsed.ptr - rest_.data()));
    if (parsed.ec != std::errc{} || name_length(rest_) > 0) {
      throw SyntaxError{word, in_quotes(word) + " is not a number"};
    }
    return {0, value};
  }

  std::string_view rest_;
  const Names& names_;
  int depth_ = 0;
};

}  // namespace

std::optional<Value> Names::find(std::string_view) const { return std::nullopt; }

std::string Names::why_unknown(std::string_view name) const {
  return "undefined symbol " + in_quotes(name);
}

int64_t Names::tile_address(std::string_view name, int64_t) const {
  throw SyntaxError{name, why_unknown(name)};
}

int64_t Names::tile_bytes(std::string_view name) const {
  throw SyntaxError{name, why_unknown(name)};
}

Value evaluate(std::string_view text, const Names& names) { return Parser(text, names).whole(); }

int64_t evaluate_integer(std::string_view text, const Names& names) {
  return integer_of(evaluate(text, names), text);
}

int64_t evaluate_in_range(std::string_view text, const Names& names, int64_t min, int64_t max,
                          std::string_view what) {
  const int64_t value = evaluate_integer(text, names);
  if (value >= min && value <= max) return value;
  throw SyntaxError{text, fmt::format("{} is {}, outside the range {}..{}", what, value, min, max)};
}

}  // namespace kiln::isa
