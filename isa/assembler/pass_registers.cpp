// The names that `.req` and a kernel's parameters give to registers.
#include <fmt/core.h>

#include <algorithm>

#include "isa/assembler/diagnostics.h"
#include "isa/assembler/lexer.h"
#include "isa/assembler/pass.h"
#include "isa/support/text.h"

namespace kiln::isa {
namespace {

using Holds = RegisterName::Holds;

constexpr uint32_t kArgumentRegisters = 8;

RegisterName alias_name(std::string_view name, Register target) {
  constexpr std::string_view kKinds = "bhsd";
  if (target.is_general())
    return {std::string(name), target, Holds::integer, target.kind == 'x' ? 8U : 4U};
  const unsigned bytes = 1U << std::min(kKinds.find(target.kind), kKinds.size() - 1);
  return {std::string(name), target,
          bytes == 1 || target.kind == 'q' ? Holds::natural : Holds::real, bytes};
}

RegisterName parameter_name(const Parameter& parameter, uint32_t number) {
  RegisterName named{parameter.name, {'x', number}, Holds::address, 8, true};
  if (parameter.kind == Parameter::Kind::pointer) return named;
  named.bytes = parameter.kind == Parameter::Kind::f64 ? 8
                : parameter.kind == Parameter::Kind::boolean
                    ? 1
                    : static_cast<unsigned>(bytes_of(parameter.type));
  const bool is_signed = is_integer(parameter.type) && !is_unsigned(parameter.type);
  named.holds = is_signed ? Holds::integer : Holds::natural;
  if (!parameter.is_real()) return named;
  named.target.kind = named.bytes == 8   ? 'd'
                      : named.bytes == 4 ? 's'
                      : named.bytes == 2 ? 'h'
                                         : 'b';
  if (named.bytes > 1 && parameter.type != Type::bf16) named.holds = Holds::real;
  return named;
}

}  // namespace

// Whatever else has the name comes before a parameter.
std::optional<Register> Pass::named_register(std::string_view name) const {
  if (const auto alias = aliases_.find(name); alias != aliases_.end())
    return program_.register_names[alias->second].target;
  const auto parameter = parameters_.find(name);
  if (parameter == parameters_.end() || find(name)) return std::nullopt;
  return program_.register_names[parameter->second].target;
}

std::optional<Register> Pass::find_register(std::string_view text) const {
  if (const auto plain = parse_register(text)) return plain;
  const bool half = text.ends_with(".w") || text.ends_with(".W");
  const auto found = named_register(half ? text.substr(0, text.size() - 2) : text);
  if (!found || (half && found->kind != 'x')) return std::nullopt;
  return half ? Register{'w', found->number, found->is_sp} : found;
}

std::vector<std::string_view> Pass::register_names() const {
  std::vector<std::string_view> names;
  for (const auto& [alias, position] : aliases_) names.emplace_back(alias);
  for (const auto& [parameter, position] : parameters_) names.emplace_back(parameter);
  return names;
}

std::string Pass::register_hint(std::string_view text) const {
  if (!explains_) return {};
  const std::string reason = why_parameter_has_no_register(text);
  return reason.empty() ? did_you_mean(text, register_names()) : "; " + reason;
}

std::string Pass::why_parameter_has_no_register(std::string_view name) const {
  if (program_.kernels.empty() || parameters_.contains(name)) return {};
  const Signature& signature = program_.kernels.back().signature;
  if (std::ranges::find(signature, name, &Parameter::name) == signature.end()) return {};
  return fmt::format(
      "parameter {} names no register, as it is a structure, follows one, or is on the stack; "
      "use .req",
      in_quotes(name));
}

size_t Pass::begin_name(RegisterName name) {
  name.begin = program_.sections[kText].address + program_.sections[kText].bytes;
  program_.register_names.push_back(std::move(name));
  return program_.register_names.size() - 1;
}

void Pass::end_name(size_t position) {
  program_.register_names[position].end =
      program_.sections[kText].address + program_.sections[kText].bytes;
}

void Pass::define_alias(std::string_view name, Register target) {
  if (!is_symbol_name(name) || parse_register(name)) {
    throw SyntaxError{name,
                      in_quotes(name) + " cannot be an alias; choose a name that is no register"};
  }
  const auto old = aliases_.find(name);
  if (old == aliases_.end()) {
    aliases_.emplace(name, begin_name(alias_name(name, target)));
  } else if (program_.register_names[old->second].target != target) {
    throw SyntaxError{name, in_quotes(name) + " already names another register; .unreq it first"};
  }
}

void Pass::remove_alias(std::string_view name) {
  auto& names = aliases_.contains(name) ? aliases_ : parameters_;
  const auto found = names.find(name);
  if (found == names.end())
    throw SyntaxError{name, in_quotes(name) + " is not a register alias" + register_hint(name)};
  end_name(found->second);
  names.erase(found);
}

// As the calling convention passes them. A structure takes one register or two, by its size.
void Pass::name_parameters(const Signature& signature) {
  for (const auto& [name, position] : parameters_) end_name(position);
  parameters_.clear();
  uint32_t integers = 0, reals = 0;
  for (const Parameter& parameter : signature) {
    if (parameter.kind == Parameter::Kind::structure) integers = kArgumentRegisters;
    const uint32_t number = parameter.is_real() ? reals++ : integers++;
    if (number < kArgumentRegisters && !parameters_.contains(parameter.name))
      parameters_.emplace(parameter.name, begin_name(parameter_name(parameter, number)));
  }
}

}  // namespace kiln::isa
