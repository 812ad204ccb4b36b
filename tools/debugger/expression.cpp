#include "tools/debugger/expression.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "isa/assembler/lexer.h"
#include "isa/support/text.h"
#include "tools/debugger/literals.h"
#include "tools/debugger/names.h"
#include "tools/debugger/operators.h"
#include "tools/debugger/variables.h"

namespace kiln::debugger {
namespace {

using Form = Value::Form;

constexpr int kMaxDepth = 100;

// C's precedence, with gdb's `@`. Longer spellings come first.
constexpr std::pair<std::string_view, int> kOperators[] = {
    {"||", 1}, {"&&", 2}, {"==", 6}, {"!=", 6}, {"<=", 7}, {">=", 7}, {"<<", 8},
    {">>", 8}, {"|", 3},  {"^", 4},  {"&", 5},  {"<", 7},  {">", 7},  {"@", 9},
    {"+", 10}, {"-", 10}, {"*", 11}, {"/", 11}, {"%", 11}};

// While `reads_` is off, as in the part of `a && b` that is skipped, every value is 0.
class Parser {
 public:
  Parser(std::string_view text, const Scope& scope, bool reads)
      : rest_(text), scope_(scope), reads_(reads) {}

  std::vector<Value> list() {
    std::vector<Value> values{conditional()};
    while (accept(",")) values.push_back(conditional());
    expect_end();
    return values;
  }

  Value whole() {
    const Value value = conditional();
    expect_end();
    return value;
  }

  Value whole_or_assignment() {
    if (const auto name = take_assigned_name()) return scope_.remembered->named[*name] = whole();
    const Value value = conditional();
    if (accept("=")) return assign(value, whole(), scope_);
    expect_end();
    return value;
  }

 private:
  [[noreturn]] void fail() const {
    throw InputError(fmt::format("A syntax error in expression, near `{}'.", rest_.substr(0, 40)));
  }

  bool accept(std::string_view token) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail();
  }

  void expect_end() {
    if (!trim(rest_).empty()) fail();
  }

  // `$name =`, where that is no register.
  std::optional<std::string> take_assigned_name() {
    const std::string_view before = rest_;
    if (scope_.remembered != nullptr && trim(rest_).starts_with('$')) {
      const std::string_view name = take_identifier().substr(1);
      const bool is_free = !name.empty() && !isa::is_digits(name) &&
                           !register_named(lower_case(name), scope_, false) && !alias(name);
      if (is_free && !accept("==") && accept("=")) return std::string(name);
    }
    rest_ = before;
    return std::nullopt;
  }

  template <class Parse>
  Value only_if(bool is_needed, const Parse& parse) {
    const bool did_read = std::exchange(reads_, reads_ && is_needed);
    const Value value = parse();
    reads_ = did_read;
    return value;
  }

  template <class Parse>
  Value nested(const Parse& parse) {
    if (++depth_ > kMaxDepth) throw InputError("The expression nests too deeply.");
    const Value value = parse();
    --depth_;
    return value;
  }

  Value conditional() {
    const Value test = binary(1);
    if (!accept("?")) return test;
    const auto branch = [this] { return nested([this] { return conditional(); }); };
    const Value first = only_if(is_true(test), branch);
    expect(":");
    const Value second = only_if(!is_true(test), branch);
    return is_true(test) ? first : second;
  }

  Value binary(int lowest) {
    Value left = unary();
    for (rest_ = trim(rest_);; rest_ = trim(rest_)) {
      const auto* found = std::ranges::find_if(
          kOperators, [&](const auto& op) { return rest_.starts_with(op.first); });
      if (found == std::end(kOperators) || found->second < lowest) return left;
      const std::string_view op = found->first;
      accept(op);
      const bool is_logical = op == "&&" || op == "||";
      const bool is_decided = is_logical && is_true(left) == (op == "||");
      const Value right = only_if(!is_decided, [&] { return binary(found->second + 1); });
      if (is_logical) {
        left = integer_value(is_true(is_decided ? left : right));
      } else if (reads_) {
        left = apply(op, left, right);
      }
    }
  }

  Value unary() {
    return nested([this] { return prefixed(); });
  }

  Value prefixed() {
    if (accept("-")) return apply("-", integer_value(0), unary());
    if (accept("+")) return unary();
    if (accept("~")) return integer_value(~unary().integer());
    if (accept("!")) return integer_value(!is_true(unary()));
    if (rest_.starts_with('*') || rest_.starts_with('&')) {
      const bool loads = accept("*") || !accept("&");
      const Value value = unary();
      if (!reads_) return {};
      return loads ? dereferenced(value, scope_) : address_of(value);
    }
    if (auto value = cast()) return *value;
    return postfixed(primary());
  }

  // `(TYPE)`, `(TYPE*)`, or gdb's `{TYPE}`, which loads one.
  std::optional<Value> cast() {
    const bool loads = rest_.starts_with('{');
    const size_t end = rest_.find(loads ? '}' : ')');
    if ((!loads && !rest_.starts_with('(')) || end == std::string_view::npos) return std::nullopt;
    std::string_view name = without_qualifiers(trim(rest_.substr(1, end - 1)));
    const bool is_pointer = name.ends_with('*');
    if (is_pointer) name = trim(name.substr(0, name.size() - 1));
    const std::optional<Type> number = type_named(name);
    const linker::DataType* object = !number && (is_pointer || loads)
                                         ? scope_.look().variables(scope_.image()).type_named(name)
                                         : nullptr;
    if (!number && object == nullptr) {
      if (is_pointer) throw InputError(fmt::format("No type named \"{}\" is in use.", name));
      return std::nullopt;
    }
    rest_.remove_prefix(end + 1);
    const Value value = unary();
    if (!reads_) return Value{};
    if (!is_pointer && !loads) return converted(value, *number);
    const auto address = static_cast<uint64_t>(value.integer());
    const Value pointer = number ? pointer_value(*number, address) : pointer_to(*object, address);
    return loads ? dereferenced(pointer, scope_) : pointer;
  }

  Value postfixed(Value value) {
    while (true) {
      if (accept(".") || accept("->")) {
        const std::string_view name = take_identifier();
        if (accept("(")) {
          value = method(value, name);
        } else if (reads_) {
          value = member_of(value, name, scope_);
        }
      } else if (accept("[")) {
        value = bracketed(value);
      } else if (accept("(")) {
        if (reads_ && !value.has_elements())
          throw InputError("The prompt cannot call functions; gdb can, through --gdb.");
        value = method(value, "GetValue");
      } else {
        return value;
      }
    }
  }

  // The two that read a tensor.
  Value method(const Value& tensor, std::string_view name) {
    if (name != "GetValue" && name != "GetSize")
      throw InputError("The prompt calls only a tensor's GetValue and GetSize.");
    const Subscript index{name == "GetValue" ? unsigned_operand() : 0};
    expect(")");
    if (!reads_) return {};
    if (name == "GetValue") return subscripted(tensor, {&index, 1}, scope_);
    if (!tensor.has_elements()) throw InputError("Its size is not known.");
    return {.bits = element_count(tensor)};
  }

  // Brackets in a row go together, so that m[1][2] is m[1, 2].
  Value bracketed(const Value& value) {
    const size_t rank = value.form == Form::array ? shown_shape(value).size() : 1;
    std::vector<Subscript> subscripts;
    do {
      do {
        subscripts.push_back(subscript());
      } while (accept(","));
      expect("]");
    } while (subscripts.size() < rank && !subscripts.back().is_slice && accept("["));
    return reads_ ? subscripted(value, subscripts, scope_) : Value{};
  }

  Subscript subscript() {
    Subscript found{trim(rest_).starts_with(':') ? 0 : unsigned_operand()};
    found.is_slice = accept(":");
    const bool is_open = trim(rest_).starts_with(']') || trim(rest_).starts_with(',');
    if (found.is_slice && !is_open) found.end = unsigned_operand();
    return found;
  }

  uint64_t unsigned_operand() { return static_cast<uint64_t>(conditional().integer()); }

  // Unlike an assembler's name, it has no dots, and it may have scopes.
  std::string_view take_identifier() {
    rest_ = trim(rest_);
    const auto length_from = [&](size_t start) {
      const std::string_view text = rest_.substr(start);
      return start + std::min(isa::name_length(text), text.find('.'));
    };
    size_t length = length_from(0);
    while (rest_.substr(length).starts_with("::")) length = length_from(length + 2);
    if (length == 0) fail();
    const std::string_view name = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return name;
  }

  Value primary() {
    if (accept("(")) {
      const Value value = conditional();
      expect(")");
      return value;
    }
    if (rest_.starts_with('\'') || isa::is_digits(rest_.substr(rest_.starts_with('.') ? 1 : 0, 1)))
      return number();
    // Names from assembly and from launches may have dots.
    const std::string_view dotted = rest_.substr(0, isa::name_length(rest_));
    if (dotted.find('.') != std::string_view::npos) {
      if (auto found = memory_named(dotted, scope_); found && accept(dotted)) return *found;
    }
    const std::string_view name = take_identifier();
    if (const auto space = parse_name<Space>(name); space && rest_.starts_with(':') && accept(":"))
      return pointer_value(Type::u8, address_in(*space, static_cast<uint64_t>(unary().integer())));
    if (name == "true" || name == "false" || name == "nullptr")
      return integer_value(name == "true");
    if (name == "sizeof") return size();
    if (name == "$matrix") return matrix();
    return name.starts_with('$') ? after_dollar(name) : named(name);
  }

  Value number() {
    size_t length = rest_.starts_with('\'') ? rest_.find('\'', 2) + 1 : isa::name_length(rest_);
    if (length == 0) fail();
    const bool has_exponent = !rest_.starts_with("0x") && rest_[length - 1] == 'e';
    if (has_exponent && length < rest_.size())
      length += 1 + isa::name_length(rest_.substr(length + 1));
    const std::string_view word = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return parse_number(word);
  }

  Value size() {
    rest_ = trim(rest_);
    const size_t end = rest_.find(')');
    if (rest_.starts_with('(') && end != std::string_view::npos) {
      if (const auto type = type_named(trim(rest_.substr(1, end - 1)))) {
        rest_.remove_prefix(end + 1);
        return {.bits = size_of(*type)};
      }
    }
    const Value value = unary();
    if (value.form == Form::object) return {.bits = value.data_type->bytes};
    if (value.form == Form::pointer) return {.bits = sizeof(uint64_t)};
    return {.bits = size_of(value.type, element_count(value))};
  }

  // $matrix(ELEMENTS, ROWS, COLUMNS[, LAYOUT])
  Value matrix() {
    expect("(");
    const Value elements = conditional();
    expect(",");
    const int64_t rows = conditional().integer();
    expect(",");
    const int64_t columns = conditional().integer();
    std::optional<Layout> layout;
    if (accept(",")) {
      layout = parse_name<Layout>(lower_case(take_identifier()));
      if (!layout || layout == Layout::none) throw InputError("The layouts are nd dn nz zz zn nn.");
    }
    expect(")");
    return reads_ ? as_matrix(elements, rows, columns, layout, scope_) : Value{};
  }

  // In assembly, a buffer or a label comes before a register's name, which `$name` still reaches.
  Value named(std::string_view name) {
    const bool is_cpp = scope_.image()->language == linker::Language::cpp;
    if (auto found = is_cpp && reads_ ? variable_named(name, scope_) : std::nullopt) return *found;
    if (auto found = memory_named(name, scope_)) return reads_ ? *found : Value{};
    if (!reads_ && is_mentioned(name)) return {};
    if (auto found = !is_cpp && reads_ ? variable_named(name, scope_) : std::nullopt) return *found;
    refuse_name(name, scope_);
  }

  [[nodiscard]] bool is_mentioned(std::string_view name) const {
    const std::string_view last = name.substr(name.rfind(':') + 1);
    return std::ranges::any_of(scope_.debugger.target().images(), [&](const auto& image) {
      return scope_.look().variables(image).mentions(last);
    });
  }

  Value after_dollar(std::string_view word) {
    const std::string_view name = word.substr(1);
    if (auto found = register_named(lower_case(name), scope_, reads_)) return *found;
    if (const Remembered* remembered = scope_.remembered) {
      const auto kept = remembered->named.find(name);
      if (kept != remembered->named.end()) return kept->second;
      if (name.empty() || name == "$" || isa::is_digits(name)) return earlier(word);
    }
    if (!reads_ && is_mentioned(name)) return {};
    if (const auto variable = alias(name)) return value_of(*variable, scope_);
    refuse_name(word, scope_);
  }

  [[nodiscard]] std::optional<linker::Variable> alias(std::string_view name) const {
    if (scope_.image()->language == linker::Language::cpp) return std::nullopt;
    const std::vector<linker::Variable> all = locals_of(scope_);
    const auto found = std::ranges::find(all, name, &linker::Variable::name);
    return found == all.end() ? std::nullopt : std::optional(*found);
  }

  [[nodiscard]] Value earlier(std::string_view word) const {
    const std::vector<Value>& history = scope_.remembered->history;
    const uint64_t position =
        word.ends_with('$') ? history.size() + 1 - word.size() : parse_number(word.substr(1)).bits;
    if (position == 0 || position > history.size())
      throw InputError(fmt::format("History has not yet reached {}.", word));
    return history[position - 1];
  }

  std::string_view rest_;
  const Scope& scope_;
  bool reads_;
  int depth_ = 0;
};

std::string_view required(std::string_view text) {
  if (trim(text).empty()) throw InputError("Argument required (an expression).");
  return text;
}

}  // namespace

Value evaluate(std::string_view text, const Scope& scope) {
  return Parser(required(text), scope, true).whole();
}

Value evaluate_or_assign(std::string_view text, const Scope& scope) {
  return Parser(required(text), scope, true).whole_or_assignment();
}

std::vector<Value> evaluate_list(std::string_view text, const Scope& scope) {
  return Parser(required(text), scope, true).list();
}

void check_expression(std::string_view text, const Scope& scope) {
  Parser(required(text), scope, false).list();
}

}  // namespace kiln::debugger
