// Every NPU instruction is parsed from its row of the table.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "isa/assembler/diagnostics.h"
#include "isa/assembler/instruction.h"
#include "isa/assembler/lexer.h"
#include "isa/support/text.h"
#include "isa/table/encoding.h"

namespace kiln::isa {
namespace {

// The longest run of dotted parts that is a mnemonic.
const Op* find_mnemonic(std::string_view name) {
  constexpr size_t kLongest = 128;
  for (name = name.substr(0, kLongest);;) {
    if (const Op* op = find_op(name)) return op;
    const size_t dot = name.rfind('.');
    if (dot == std::string_view::npos) return nullptr;
    name = name.substr(0, dot);
  }
}

std::string usage(const Op& op) {
  std::string text;
  for (const Operand& operand : op.operands) {
    text += fmt::format("{}{}{}{}", text.empty() ? "" : ", ", operand.optional ? "[" : "",
                        operand.name, operand.optional ? "]" : "");
  }
  return fmt::format("{} takes {}", op.mnemonic, text.empty() ? "no operands" : text);
}

void parse_types(const Statement& statement, Instruction& instruction) {
  const Op& op = *instruction.op;
  const std::string_view suffix =
      std::string_view(statement.name)
          .substr(std::min(op.mnemonic.size() + 1, statement.name.size()));
  const auto legal = split(op.types, ' ');
  const std::string_view where = statement.head.substr(op.mnemonic.size());
  if (legal.empty() ? !where.empty() : std::ranges::find(legal, suffix) == legal.end()) {
    std::vector<std::string_view> others;
    for (const Op& other : all_ops()) {
      if (&other != &op && other.mnemonic.starts_with(op.mnemonic))
        others.push_back(other.mnemonic);
    }
    throw SyntaxError{where, legal.empty() ? fmt::format("{} takes no type suffix{}", op.mnemonic,
                                                         did_you_mean(statement.name, others))
                                           : fmt::format("{} needs one of these type suffixes: {}",
                                                         op.mnemonic, op.types)};
  }
  size_t next = 0;
  for (const std::string_view name : split(suffix, '.')) {
    instruction.types.at(next++) = parse_name<Type>(name).value();
  }
}

std::optional<Argument> parse_register_argument(std::string_view text, const Operand& operand,
                                                const Scope& scope) {
  const auto found = scope.find_register(text);
  if (!found) return std::nullopt;
  if (found->kind == 'x' && !found->is_sp) return Argument{Source::x_register, found->number};
  const bool is_number = operand.kind == OperandKind::number;
  if (found->kind == 's' && is_number) return Argument{Source::s_register, found->number};
  throw SyntaxError{text, fmt::format("operand '{}' takes an X {}register, not {}", operand.name,
                                      is_number ? "or S " : "", in_quotes(text))};
}

Argument parse_tile(std::string_view text, const Operand& operand, const Scope& scope) {
  const std::string_view name = text.substr(0, name_length(text));
  const uint16_t number = scope.tile_number(name.empty() ? text : name);
  Argument argument;
  if (const std::string_view rest = trim(text.substr(name.size())); !rest.empty()) {
    if (!rest.starts_with('[') || !rest.ends_with(']')) {
      throw SyntaxError{rest, "write a tile as NAME or NAME[INDEX]"};
    }
    const std::string_view index = trim(rest.substr(1, rest.size() - 2));
    const auto in_register = parse_register_argument(index, operand, scope);
    constexpr int64_t kLastIndex = slot::kInteger - slot::kSmallInteger - 1;
    argument = in_register
                   ? *in_register
                   : Argument{Source::integer,
                              evaluate_in_range(index, scope, 0, kLastIndex, "the buffer index")};
  }
  argument.tile = number;
  return argument;
}

Argument parse_argument(std::string_view text, const Operand& operand, Scope& scope) {
  if (operand.kind == OperandKind::tile) return parse_tile(text, operand, scope);
  const auto keywords = split(operand.keywords, ' ');
  if (const auto found = std::ranges::find(keywords, lower_case(text)); found != keywords.end()) {
    return {Source::integer, found - keywords.begin()};
  }
  if (const auto argument = parse_register_argument(text, operand, scope)) return *argument;
  const std::string what = fmt::format("operand '{}'", operand.name);
  if (operand.kind == OperandKind::result) {
    throw SyntaxError{text, what + " must be an X register" + scope.register_hint(text)};
  }
  if (operand.kind == OperandKind::choice && is_symbol_name(text) && !scope.find(text)) {
    throw SyntaxError{text, fmt::format("{} is one of: {}{}", what, operand.keywords,
                                        did_you_mean(text, keywords))};
  }
  if (text.starts_with('"'))
    return {Source::integer, static_cast<int64_t>(scope.store_string(text))};
  if (operand.kind != OperandKind::number) {
    return {Source::integer, evaluate_in_range(text, scope, operand.min, operand.max, what)};
  }
  const Value value = evaluate(text, scope);
  if (!value.real) return {Source::integer, value.integer};
  const auto narrowed = static_cast<float>(*value.real);
  if (std::isinf(narrowed) && !std::isinf(*value.real)) {
    throw SyntaxError{text, what + " is beyond the range of f32; write inf for an infinity"};
  }
  return {Source::real, std::bit_cast<uint32_t>(narrowed)};
}

size_t operand_named(const Op& op, std::string_view written) {
  std::vector<std::string_view> names;
  for (const Operand& operand : op.operands) names.push_back(operand.name);
  const auto found = std::ranges::find(names, lower_case(written), lower_case);
  if (found != names.end()) return static_cast<size_t>(found - names.begin());
  throw SyntaxError{written, fmt::format("no operand is named {}: {}{}", in_quotes(written),
                                         usage(op), did_you_mean(written, names))};
}

}  // namespace

std::optional<Words> encode_npu(const Statement& statement, Scope& scope) {
  const Op* op = find_mnemonic(statement.name);
  if (op == nullptr) return std::nullopt;
  Instruction instruction{op, {}, std::vector<Argument>(op->operands.size())};
  parse_types(statement, instruction);
  size_t positional = 0;
  bool naming = false;
  for (const std::string_view text : statement.operands) {
    const auto named = split_named(text);
    if (naming && !named) throw SyntaxError{text, "positional operands come before named ones"};
    naming = named.has_value();
    const size_t index = named ? operand_named(*op, named->name) : positional++;
    if (index >= op->operands.size()) throw SyntaxError{text, "too many operands: " + usage(*op)};
    const Operand& operand = op->operands[index];
    if (instruction.arguments[index] != Argument{}) {
      throw SyntaxError{text, fmt::format("operand '{}' is given twice", operand.name)};
    }
    instruction.arguments[index] = parse_argument(named ? named->value : text, operand, scope);
  }
  if (const auto problem = check_instruction(instruction)) {
    throw SyntaxError{statement.head, fmt::format("{} ({})", *problem, usage(*op))};
  }
  return encode(instruction);
}

}  // namespace kiln::isa
