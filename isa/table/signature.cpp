#include "isa/table/signature.h"

namespace kiln::isa {

bool Parameter::is_real() const {
  return kind == Kind::f64 || (kind == Kind::scalar && is_float(type));
}

std::string_view Parameter::kind_name() const {
  constexpr std::string_view kNames[] = {"ptr", "struct", "", "f64", "bool"};
  return kind == Kind::scalar ? name_of(type) : kNames[static_cast<size_t>(kind)];
}

std::optional<Parameter> parameter_of(std::string_view name, std::string_view kind) {
  using enum Parameter::Kind;
  if (const auto type = parse_name<Type>(kind); type && *type != Type::none) {
    return Parameter{std::string(name), scalar, *type};
  }
  for (const Parameter::Kind other : {pointer, structure, f64, boolean}) {
    const Parameter parameter{std::string(name), other};
    if (parameter.kind_name() == kind) return parameter;
  }
  return std::nullopt;
}

std::string spell(const Signature& signature, std::string_view separator) {
  std::string text;
  for (const Parameter& parameter : signature) {
    if (!text.empty()) text += separator;
    text += parameter.name + ':' + std::string(parameter.kind_name());
  }
  return text;
}

}  // namespace kiln::isa
