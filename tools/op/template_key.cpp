#include "tools/op/template_key.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "firmware/include/toolkit/kiln/template_values.h"
#include "isa/assembler/expression.h"
#include "isa/support/arithmetic.h"
#include "tools/op/errors.h"
#include "tools/op/types.h"

namespace kiln::op {
namespace {

using compiler::Tokens;

struct Span {
  size_t first;
  size_t end;
};

// One ASCENDC_TPL_..._DECL or _SEL.
class Macro {
 public:
  Macro(const Tokens& tokens, size_t at) : tokens_(tokens), at_(at) {
    const size_t close = tokens.closer(at + 1);
    for (size_t first = at + 2, next = first; next <= close; next = tokens.closer(next) + 1) {
      if (next < close && tokens[next] != ",") continue;
      if (next > first) arguments_.push_back({first, next});
      first = next + 1;
    }
  }

  // Like "UINT", for ASCENDC_TPL_UINT_DECL.
  [[nodiscard]] std::string_view kind() const {
    constexpr std::string_view kPrefix = "ASCENDC_TPL_";
    const std::string_view name = tokens_[at_];
    if (!name.starts_with(kPrefix) || arguments_.empty()) fail("expected an ASCENDC_TPL_ macro");
    return name.substr(kPrefix.size(), name.rfind('_') - kPrefix.size());
  }

  [[nodiscard]] std::string name() const {
    return spelling_of(tokens_, arguments_.at(0).first, arguments_.at(0).end);
  }

  [[nodiscard]] std::vector<Macro> macros_from(size_t index) const {
    std::vector<Macro> inner;
    for (; index < arguments_.size(); ++index) inner.emplace_back(tokens_, arguments_[index].first);
    return inner;
  }

  [[nodiscard]] std::vector<uint64_t> numbers_from(size_t index) const {
    std::vector<uint64_t> numbers;
    for (; index < arguments_.size(); ++index) {
      const auto [first, end] = arguments_[index];
      const std::optional<uint64_t> number = constant_of(tokens_, first, end);
      if (!number)
        fail(fmt::format("'{}' must be a number, or a macro for one",
                         spelling_of(tokens_, first, end)));
      numbers.push_back(*number);
    }
    if (numbers.empty()) fail("its values are missing");
    return numbers;
  }

  [[nodiscard]] std::vector<uint64_t> values_from(size_t index) const {
    try {
      return kind() == "UINT" ? listed_values(numbers_from(index)) : numbers_from(index);
    } catch (const std::out_of_range&) {
      fail("its ranges are incomplete or too long");
    }
  }

  [[nodiscard]] std::string place() const { return tokens_.place(at_); }

 private:
  [[noreturn]] void fail(std::string_view why) const {
    throw InputError(fmt::format("{}: error: {}: {}", place(), tokens_[at_], why));
  }

  const Tokens& tokens_;
  size_t at_;
  std::vector<Span> arguments_;
};

class ToolkitNames final : public isa::Names {
  [[nodiscard]] std::optional<isa::Value> find(std::string_view name) const override {
    if (name == "true" || name == "false") return isa::Value{name == "true" ? 1 : 0};
    const std::optional<int64_t> number = toolkit_constant(name);
    return number ? std::optional(isa::Value{*number}) : std::nullopt;
  }
};

std::optional<Macro> find_macro(const Tokens& tokens, std::string_view name) {
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] == name && tokens[at + 1] == "(") return Macro(tokens, at);
  }
  return std::nullopt;
}

// Takes the parameter's field from the low bits of `rest`. Nothing if it is past the list's end.
std::optional<uint64_t> take_value(const Macro& parameter, uint64_t& rest) {
  const bool listed = parameter.kind() == "UINT";
  const uint64_t bits = listed ? parameter.numbers_from(1)[0] : parameter.kind() == "BOOL" ? 1 : 8;
  const uint64_t field = bits < 64 ? rest & low_mask(static_cast<unsigned>(bits)) : rest;
  rest = bits < 64 ? rest >> bits : 0;
  if (!listed) return field;
  const std::vector<uint64_t> values = parameter.values_from(2);
  return field < values.size() ? std::optional(values[field]) : std::nullopt;
}

// Whether one ASCENDC_TPL_ARGS_SEL covers the values. If so, adds what it says about them.
bool adopt_if_selected(const Macro& group, const std::vector<uint64_t>& values,
                       TemplateChoice& choice) {
  TemplateChoice chosen = choice;
  for (const Macro& part : group.macros_from(0)) {
    if (part.kind() == "KERNEL_TYPE") {
      chosen.task_type = part.numbers_from(0)[0];
    } else if (part.kind() == "TILING_STRUCT") {
      chosen.tiling_struct = part.name();
    } else if (const auto name = std::ranges::find(choice.names, part.name());
               name != choice.names.end()) {
      if (std::ranges::count(part.values_from(1), values[name - choice.names.begin()]) == 0)
        return false;
    }
  }
  choice = chosen;
  return true;
}

}  // namespace

std::string TemplateChoice::describe() const {
  std::string text;
  for (size_t i = 0; i < names.size(); ++i) {
    text += fmt::format("{}{} = {}", i > 0 ? ", " : "", names[i], arguments[i]);
  }
  return text;
}

std::string spelling_of(const Tokens& tokens, size_t first, size_t end) {
  std::string text;
  for (size_t at = first; at < end; ++at) {
    if (at > first && tokens.is_name(at - 1) && tokens.is_name(at)) text += ' ';
    text += tokens[at];
  }
  return text;
}

std::optional<uint64_t> constant_of(const Tokens& tokens, size_t first, size_t end) {
  std::string text;
  for (size_t at = first; at < end; ++at) {
    const bool is_number = std::isdigit(static_cast<unsigned char>(tokens[at][0])) != 0;
    text += is_number ? tokens[at].substr(0, tokens[at].find_first_of("uUlL")) : tokens[at];
  }
  try {
    return isa::evaluate_integer(text, ToolkitNames());
  } catch (const isa::SyntaxError&) {
    return std::nullopt;
  }
}

std::optional<TemplateChoice> decode_template_key(const Tokens& tokens, uint64_t key) {
  const std::optional<Macro> declared = find_macro(tokens, "ASCENDC_TPL_ARGS_DECL");
  if (!declared) return std::nullopt;
  TemplateChoice choice;
  std::vector<uint64_t> values;
  uint64_t rest = key;
  bool fits = true;
  for (const Macro& parameter : declared->macros_from(1)) {
    const std::optional<uint64_t> taken = take_value(parameter, rest);
    fits &= taken.has_value();
    const uint64_t value = values.emplace_back(taken.value_or(0));
    choice.names.push_back(parameter.name());
    choice.arguments.push_back(parameter.kind() == "DATATYPE"
                                   ? std::string(kernel_name(static_cast<C_DataType>(value)))
                                   : std::to_string(value));
    if (parameter.kind() == "KERNEL_TYPE") choice.task_type = value;
  }
  if (!fits || rest != 0) {
    throw Defect(
        fmt::format("{}: error: the tiling function chose key {}, which these parameters cannot "
                    "encode; make it "
                    "with GET_TPL_TILING_KEY, from declared values",
                    declared->place(), key));
  }
  const std::optional<Macro> selected = find_macro(tokens, "ASCENDC_TPL_SEL");
  if (!selected) return choice;
  for (const Macro& group : selected->macros_from(0)) {
    if (adopt_if_selected(group, values, choice)) return choice;
  }
  throw Defect(fmt::format(
      "{}: error: the tiling function chose key {} ({}), which no ASCENDC_TPL_ARGS_SEL selects, so "
      "a card would have no kernel for it; add one",
      selected->place(), key, choice.describe()));
}

}  // namespace kiln::op
