#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "isa/assembler/expression.h"
#include "isa/assembler/lexer.h"
#include "isa/numbers/numbers.h"
#include "isa/support/arithmetic.h"
#include "isa/support/error.h"
#include "isa/support/text.h"
#include "tools/debugger/variables.h"

namespace kiln::debugger {
namespace {

using Form = Value::Form;

constexpr int kMaxDepth = 100;
constexpr int64_t kMaxRepeat = 1 << 26;

// C's precedence, with gdb's `@`. Longer spellings come first.
constexpr std::pair<std::string_view, int> kOperators[] = {
    {"||", 1}, {"&&", 2}, {"==", 6}, {"!=", 6}, {"<=", 7}, {">=", 7}, {"<<", 8},
    {">>", 8}, {"|", 3},  {"^", 4},  {"&", 5},  {"<", 7},  {">", 7},  {"@", 9},
    {"+", 10}, {"-", 10}, {"*", 11}, {"/", 11}, {"%", 11}};

constexpr std::pair<std::string_view, Type> kTypeNames[] = {{"char", Type::i8},
                                                            {"short", Type::i16},
                                                            {"int", Type::i32},
                                                            {"long", Type::i64},
                                                            {"unsigned", Type::u32},
                                                            {"unsigned char", Type::u8},
                                                            {"unsigned short", Type::u16},
                                                            {"unsigned int", Type::u32},
                                                            {"unsigned long", Type::u64},
                                                            {"int8_t", Type::i8},
                                                            {"int16_t", Type::i16},
                                                            {"int32_t", Type::i32},
                                                            {"int64_t", Type::i64},
                                                            {"uint8_t", Type::u8},
                                                            {"uint16_t", Type::u16},
                                                            {"uint32_t", Type::u32},
                                                            {"uint64_t", Type::u64},
                                                            {"half", Type::f16},
                                                            {"float", Type::f32},
                                                            {"double", kDouble},
                                                            {"f64", kDouble},
                                                            {"void", Type::u8}};

std::optional<Type> type_named(std::string_view name) {
  for (const auto& [known, type] : kTypeNames) {
    if (known == name) return type;
  }
  return name == "none" ? std::nullopt : parse_name<Type>(name);
}

Value integer(int64_t value) { return {.bits = static_cast<uint64_t>(value)}; }
Value real(double value) { return {.type = kDouble, .bits = std::bit_cast<uint64_t>(value)}; }
bool is_true(const Value& value) { return value.real() != 0; }

Value converted(const Value& value, Type type) {
  if (type == kDouble) return real(value.real());
  if (!is_integer(type)) return {.type = type, .bits = encode_number(type, value.real())};
  return {.type = type, .bits = static_cast<uint64_t>(value.integer()) & low_mask(bits_of(type))};
}

template <class Number>
std::optional<Value> compared(std::string_view op, Number a, Number b) {
  if (op == "==" || op == "!=") return integer((a == b) == (op == "=="));
  if (op == "<" || op == ">") return integer(op == "<" ? a < b : a > b);
  if (op == "<=" || op == ">=") return integer(op == "<=" ? a <= b : a >= b);
  return std::nullopt;
}

Value apply_real(std::string_view op, double a, double b) {
  if (const auto result = compared(op, a, b)) return *result;
  if (op == "+" || op == "-") return real(op == "+" ? a + b : a - b);
  if (op == "*" || op == "/") return real(op == "*" ? a * b : a / b);
  throw InputError(fmt::format("'{}' takes integers.", op));
}

Value apply(std::string_view op, const Value& left, const Value& right) {
  if (left.is_real() || right.is_real()) return apply_real(op, left.real(), right.real());
  const int64_t a = left.integer(), b = right.integer();
  const auto x = static_cast<uint64_t>(a), y = static_cast<uint64_t>(b);
  if (const auto result = compared(op, a, b)) return *result;
  if (left.form != Form::number && right.form == Form::number && (op == "+" || op == "-")) {
    const bool to_objects = left.form == Form::pointer && left.data_type != nullptr;
    const uint64_t offset = y * (to_objects ? left.data_type->element->bytes : size_of(left.type));
    return {.form = Form::pointer,
            .type = left.type,
            .bits = op == "+" ? x + offset : x - offset,
            .data_type = to_objects ? left.data_type : nullptr};
  }
  if (op == "/" || op == "%") {
    if (b == 0) throw InputError("Division by zero.");
    if (b == -1) return {.bits = op == "/" ? -x : 0};
    return integer(op == "/" ? a / b : a % b);
  }
  if (op == "<<") return {.bits = y < 64 ? x << y : 0};
  if (op == ">>") return integer(a >> std::min<uint64_t>(y, 63));
  return {.bits = op == "+"   ? x + y
                  : op == "-" ? x - y
                  : op == "*" ? x * y
                  : op == "&" ? x & y
                  : op == "|" ? x | y
                              : x ^ y};
}

class Parser {
 public:
  Parser(std::string_view text, Debugger& debugger, CoreId core, const std::vector<Value>& history,
         bool reads, size_t frame = 0)
      : rest_(text),
        debugger_(debugger),
        core_(core),
        frame_(frame),
        history_(history),
        reads_(reads) {}

  Value whole(bool assigns) {
    const Value value = binary(1);
    if (assigns && accept("=")) return assign(value, whole(false));
    if (!trim(rest_).empty()) fail();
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

  Value assign(const Value& place, const Value& source) {
    const Value value = converted(source, place.type);
    if (place.in_register) {
      debugger_.write_register(core_, *place.in_register, value.bits);
    } else if (place.address) {
      debugger_.write_memory(core_, *place.address,
                             std::as_bytes(std::span(&value.bits, 1)).first(size_of(place.type)));
    } else {
      throw InputError("Left operand of assignment is not an lvalue.");
    }
    return value;
  }

  Value load(Type type, uint64_t address) {
    if (type != kDouble && bits_of(type) < 8)
      throw InputError("A 4-bit element has no address; print its tile.");
    const uint64_t bits =
        reads_ ? element_at(type, debugger_.look().read(core_, address, size_of(type)), 0) : 0;
    return {.type = type, .bits = bits, .address = address};
  }

  Value binary(int lowest) {
    Value left = unary();
    for (rest_ = trim(rest_);; rest_ = trim(rest_)) {
      const auto* found = std::ranges::find_if(
          kOperators, [&](const auto& op) { return rest_.starts_with(op.first); });
      if (found == std::end(kOperators) || found->second < lowest) return left;
      const std::string_view op = found->first;
      accept(op);
      const bool is_logical = op == "&&" || op == "||", did_read = reads_;
      const bool is_decided = is_logical && is_true(left) == (op == "||");
      reads_ = reads_ && !is_decided;
      const Value right = binary(found->second + 1);
      reads_ = did_read;
      if (is_logical) {
        left = integer(is_true(is_decided ? left : right));
      } else if (reads_) {
        left = op == "@" ? repeated(left, right.integer()) : apply(op, left, right);
      }
    }
  }

  static Value repeated(const Value& first, int64_t count) {
    if (!first.address) throw InputError("Only values in memory can be extended with '@'.");
    if (count < 1 || count > kMaxRepeat)
      throw InputError(fmt::format("The count after '@' must be 1 to {}.", kMaxRepeat));
    return {.form = Form::array,
            .type = first.type,
            .bits = *first.address,
            .shape = {static_cast<uint64_t>(count)}};
  }

  Value unary() {
    if (++depth_ > kMaxDepth) throw InputError("The expression nests too deeply.");
    const Value value = prefixed();
    --depth_;
    return value;
  }

  Value prefixed() {
    if (accept("-")) return apply("-", integer(0), unary());
    if (accept("+")) return unary();
    if (accept("~")) return integer(~unary().integer());
    if (accept("!")) return integer(!is_true(unary()));
    if (accept("*")) {
      const Value pointer = unary();
      if (pointer.form != Form::number && pointer.data_type != nullptr) return indexed(pointer, 0);
      return load(pointer.form == Form::number ? Type::i32 : pointer.type,
                  static_cast<uint64_t>(pointer.integer()));
    }
    if (accept("&")) {
      const Value value = unary();
      if (!value.address && value.form == Form::number)
        throw InputError("Only values in memory have an address.");
      return {
          .form = Form::pointer, .type = value.type, .bits = value.address.value_or(value.bits)};
    }
    if (rest_.starts_with('(') || rest_.starts_with('{')) {
      const size_t end = rest_.find(rest_[0] == '(' ? ')' : '}');
      const std::string_view inside = trim(rest_.substr(1, end - 1));
      const bool is_pointer = inside.ends_with('*'), loads = rest_[0] == '{';
      const auto type = type_named(trim(inside.substr(0, inside.size() - (is_pointer ? 1 : 0))));
      if (type && end != std::string_view::npos) {
        rest_.remove_prefix(end + 1);
        const Value value = unary();
        const auto address = static_cast<uint64_t>(value.integer());
        if (loads) return load(*type, address);
        return is_pointer ? Value{.form = Form::pointer, .type = *type, .bits = address}
                          : converted(value, *type);
      }
    }
    Value value = primary();
    while (true) {
      if (accept(".") || accept("->")) {
        const std::string_view name = take_identifier();
        if (reads_) value = member_of(value, name, debugger_.look(), core_);
      } else if (accept("[")) {
        const Value index = binary(1);
        if (!accept("]")) fail();
        value = indexed(value, static_cast<uint64_t>(index.integer()));
      } else {
        return value;
      }
    }
  }

  // Unlike an assembler's name, it has no dots.
  std::string_view take_identifier() {
    rest_ = trim(rest_);
    const std::string_view name =
        rest_.substr(0, std::min(isa::name_length(rest_), rest_.find('.')));
    if (name.empty()) fail();
    rest_.remove_prefix(name.size());
    return name;
  }

  std::optional<Value> variable() {
    Inspector& look = debugger_.look();
    if (look.image_of(core_)->language != linker::Language::cpp || rest_[0] == '$' ||
        rest_[0] == '.')
      return std::nullopt;
    const std::string_view before = rest_, name = take_identifier();
    if (!rest_.starts_with(':')) {
      if (!reads_ && look.variables(look.image_of(core_)).mentions(name))
        return Value{.form = Form::pointer};
      auto value = reads_ ? variable_named(name, debugger_, core_, frame_) : std::nullopt;
      if (value) return value;
    }
    rest_ = before;
    return std::nullopt;
  }

  Value indexed(Value value, uint64_t index) {
    if (value.form == Form::number)
      throw InputError("Cast it to a pointer first, as in ((float*)$x0)[1].");
    if (value.data_type != nullptr) return element_of(value, index, debugger_.look(), core_);
    if (value.form == Form::tile) {
      const isa::Tile& tile = *value.tile;
      value.bits = address_in(tile.space, tile.address + index % tile.count * tile.buffer_bytes);
      value.form = Form::array;
      return value;
    }
    // As a kernel sees it, a buffer is flat.
    return load(value.type, value.bits + index * size_of(value.type));
  }

  Value primary() {
    if (accept("(")) {
      Value value = binary(1);
      if (!accept(")")) fail();
      return value;
    }
    size_t length = rest_.starts_with('\'') ? rest_.find('\'', 2) + 1 : isa::name_length(rest_);
    if (length == 0) fail();
    const bool is_number =
        rest_[0] == '\'' || isa::is_digits(rest_.substr(rest_[0] == '.' ? 1 : 0, 1));
    if (auto found = is_number ? std::nullopt : variable()) return *found;
    const bool has_exponent = is_number && !rest_.starts_with("0x") && rest_[length - 1] == 'e';
    if (has_exponent && length < rest_.size())
      length += 1 + isa::name_length(rest_.substr(length + 1));
    const std::string_view word = rest_.substr(0, length);
    rest_.remove_prefix(length);
    if (is_number) return number(word);
    if (word == "$" || (word[0] == '$' && isa::is_digits(word.substr(1)))) return remembered(word);
    if (const auto space = parse_name<Space>(word); space && accept(":")) {
      return {.form = Form::pointer,
              .type = Type::u8,
              .bits = address_in(*space, static_cast<uint64_t>(unary().integer()))};
    }
    return named_value(word, debugger_, core_, reads_);
  }

  static Value number(std::string_view word) {
    try {
      const isa::Value value = isa::evaluate(word, isa::Names());
      return value.real ? real(*value.real) : integer(value.integer);
    } catch (const isa::SyntaxError&) {
      throw InputError(fmt::format("Invalid number \"{}\".", word));
    }
  }

  [[nodiscard]] Value remembered(std::string_view word) const {
    const uint64_t position = word == "$" ? history_.size() : number(word.substr(1)).bits;
    if (position == 0 || position > history_.size())
      throw InputError(fmt::format("History has not yet reached {}.", word));
    return history_[position - 1];
  }

  std::string_view rest_;
  Debugger& debugger_;
  CoreId core_;
  size_t frame_;
  const std::vector<Value>& history_;
  bool reads_;
  int depth_ = 0;
};

}  // namespace

Value evaluate(std::string_view text, Debugger& debugger, CoreId core,
               const std::vector<Value>& history, bool assigns, size_t frame) {
  return Parser(text, debugger, core, history, true, frame).whole(assigns);
}

void check_expression(std::string_view text, Debugger& debugger,
                      const std::vector<Value>& history) {
  Parser(text, debugger, debugger.selected, history, false).whole(false);
}

}  // namespace kiln::debugger
