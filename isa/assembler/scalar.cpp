#include "isa/assembler/scalar.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "isa/assembler/diagnostics.h"
#include "isa/assembler/lexer.h"
#include "isa/support/arithmetic.h"
#include "isa/support/text.h"

namespace kiln::isa::a64 {
namespace {

std::optional<uint32_t> position_in(std::string_view names, std::string_view text) {
  const auto list = split(names, ' ');
  const auto found = std::ranges::find(list, lower_case(text));
  if (found == list.end() || text.empty()) return std::nullopt;
  return static_cast<uint32_t>(found - list.begin());
}

const std::unordered_map<std::string_view, const Form*>& forms() {
  static const auto table = [] {
    std::unordered_map<std::string_view, const Form*> all;
    for (const auto family : {integer_forms(), memory_forms(), float_forms(), control_forms()}) {
      for (const Form& form : family) all.emplace(form.mnemonic, &form);
    }
    return all;
  }();
  return table;
}

}  // namespace

std::optional<uint32_t> barrier_option(std::string_view text) {
  return position_in(" oshld oshst osh  nshld nshst nsh  ishld ishst ish  ld st sy", text);
}

std::optional<uint32_t> condition_code(std::string_view text) {
  if (const auto synonym = position_in("  hs lo", text)) return synonym;
  return position_in("eq ne cs cc mi pl vs vc hi ls ge lt gt le al nv", text);
}

std::string_view Operands::text(size_t i) const {
  if (i >= size()) fail(i, fmt::format("{} needs more operands", mnemonic_));
  return texts_[i];
}

void Operands::expect(size_t min, size_t max) const {
  if (size() < min) fail(size(), fmt::format("{} needs more operands", mnemonic_));
  if (size() > max) fail(max, fmt::format("too many operands for {}", mnemonic_));
}

void Operands::fail(size_t i, const std::string& message) const {
  throw SyntaxError{i < size() ? texts_[i] : mnemonic_, message};
}

void Operands::insert_zero(size_t i) {
  expect(i, SIZE_MAX);
  const auto first = find_register(0);
  const char kind = first && first->is_general() ? first->kind : general(0).kind;
  texts_.insert(texts_.begin() + static_cast<ptrdiff_t>(i), kind == 'x' ? "xzr" : "wzr");
}

std::optional<Register> Operands::find_register(size_t i) const {
  return scope_.find_register(text(i));
}

Register Operands::any(size_t i, std::string_view kinds, Sp sp) const {
  const auto found = find_register(i);
  if (!found || kinds.find(found->kind) == std::string_view::npos) {
    std::string wanted;
    for (const char kind : kinds) {
      wanted += wanted.empty() ? "" : kind == kinds.back() ? " or " : ", ";
      wanted += static_cast<char>(kind - 'a' + 'A');
    }
    fail(i, fmt::format("expected a register of kind {}, not {}{}", wanted, in_quotes(text(i)),
                        found ? "" : scope_.register_hint(text(i))));
  }
  if (found->is_general() && found->number == 31 && found->is_sp != (sp == Sp::yes)) {
    fail(i, fmt::format("{} cannot be used here", in_quotes(text(i))));
  }
  return *found;
}

uint32_t Operands::number(size_t i, char kind, Sp sp) const {
  return any(i, {&kind, 1}, sp).number;
}

int64_t Operands::integer(size_t i) const {
  constexpr std::string_view kLow12 = ":lo12:";
  const std::string_view bare = trim(text(i).substr(text(i).starts_with('#') ? 1 : 0));
  if (lower_case(bare.substr(0, kLow12.size())) != kLow12) return evaluate_integer(text(i), scope_);
  return evaluate_integer(bare.substr(kLow12.size()), scope_) & 0xfff;
}

uint32_t Operands::field(size_t i, int64_t min, int64_t max, std::string_view what) const {
  return static_cast<uint32_t>(evaluate_in_range(text(i), scope_, min, max, what));
}

uint32_t Operands::scaled(size_t i, int64_t value, unsigned bits, int64_t scale,
                          std::string_view what) const {
  const int64_t limit = scale << (bits - 1);
  if (value < -limit || value >= limit) {
    fail(i, fmt::format("{} is {}, outside the range {}..{}", what, value, -limit, limit - scale));
  }
  if (value % scale != 0)
    fail(i, fmt::format("{} is {}, not a multiple of {}", what, value, scale));
  return static_cast<uint32_t>(static_cast<uint64_t>(value / scale) & low_mask(bits));
}

uint32_t Operands::target(size_t i, unsigned bits, int64_t scale) const {
  const auto distance = static_cast<int64_t>(static_cast<uint64_t>(integer(i)) - scope_.pc());
  return scaled(i, distance, bits, scale, "the distance to the target");
}

uint32_t Operands::condition(size_t i) const {
  if (const auto code = condition_code(text(i))) return *code;
  fail(i, "expected a condition: eq ne hs lo mi pl vs vc hi ls ge lt gt le al");
}

Modifier Operands::modifier(size_t i) const {
  if (i >= size()) return {};
  const std::string_view name = text(i).substr(0, name_length(text(i)));
  const std::string_view amount = trim(text(i).substr(name.size()));
  const auto shift = position_in("lsl lsr asr ror", name);
  const auto extend = position_in("uxtb uxth uxtw uxtx sxtb sxth sxtw sxtx", name);
  if (!shift && !extend)
    fail(i, "expected a shift such as 'lsl #2', or an extension such as 'uxtw'");
  if (shift && amount.empty()) fail(i, "the shift needs an amount");
  Modifier result{extend.has_value(), shift ? *shift : *extend, std::nullopt, text(i)};
  if (!amount.empty()) {
    result.amount = static_cast<uint32_t>(evaluate_in_range(amount, scope_, 0, 63, "the shift"));
  }
  return result;
}

}  // namespace kiln::isa::a64

namespace kiln::isa {

std::optional<Words> encode_scalar(const Statement& statement, Scope& scope) {
  const auto found = a64::forms().find(statement.name);
  a64::Operands operands(statement.head, statement.operands, scope);
  if (found == a64::forms().end()) {
    const std::string_view name = statement.name;
    if (!name.starts_with('b')) return std::nullopt;
    const auto condition = a64::condition_code(name.substr(name.starts_with("b.") ? 2 : 1));
    if (!condition) return std::nullopt;
    operands.expect(1);
    return Words{0x54000000 | operands.target(0, 19) << 5 | *condition};
  }
  const a64::Form& form = *found->second;
  if (form.zero_at >= 0) operands.insert_zero(static_cast<size_t>(form.zero_at));
  const uint32_t word = form.encode(operands, form.base);
  operands.prefix.push_back(word);
  return std::move(operands.prefix);
}

std::vector<std::string_view> scalar_mnemonics() {
  static const auto sorted = [] {
    std::vector<std::string_view> names;
    for (const auto& [name, form] : a64::forms()) names.push_back(name);
    std::ranges::sort(names);
    return names;
  }();
  return sorted;
}

}  // namespace kiln::isa
