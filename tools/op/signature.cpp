#include "tools/op/signature.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/support/error.h"
#include "isa/support/text.h"
#include "tools/op/description.h"

namespace kiln::op {
namespace {

std::span<const Tensor> given_for(const Tensors& tensors, const Parameter& parameter) {
  const auto found = tensors.find(parameter.name);
  return found != tensors.end() ? std::span<const Tensor>(found->second)
                                : std::span<const Tensor>();
}

void check_side(const Definition& definition, const std::vector<Parameter>& parameters,
                const Tensors& tensors, const char* side) {
  std::vector<std::string_view> names;
  for (const Parameter& parameter : parameters) names.emplace_back(parameter.name);
  for (const auto& [name, list] : tensors) {
    const Parameter* parameter = find_parameter(parameters, name);
    if (parameter == nullptr) {
      throw InputError(fmt::format("{} has no {} '{}'; it has {}{}", definition.type, side, name,
                                   names.empty() ? "none" : fmt::to_string(fmt::join(names, ", ")),
                                   did_you_mean(name, names)));
    }
    if (list.size() > 1 && parameter->use != Parameter::Use::list) {
      throw InputError(fmt::format("{} '{}' is given {} times, but it is one tensor and not a list",
                                   side, name, list.size()));
    }
  }
}

// What one combination allows. A list that is too short repeats its last entry.
template <class T>
std::span<const T> allowed_in(const std::vector<T>& list, bool free, size_t combination) {
  if (free || list.empty()) return list;
  return std::span(list).subspan(std::min(combination, list.size() - 1), 1);
}

template <class T>
std::optional<T> pick(std::span<const T> allowed, std::optional<T> wanted, T preferred) {
  const bool has_it =
      allowed.empty() || std::ranges::count(allowed, wanted.value_or(preferred)) > 0;
  if (has_it) return wanted.value_or(preferred);
  return wanted ? std::nullopt : std::optional(allowed.front());
}

// An operator that lists ND takes NCHW and its kin as that.
std::optional<C_Format> listed_format(const Parameter& parameter, const Tensor& given) {
  const auto lists = [&](C_Format format) {
    return std::ranges::count(parameter.formats, format) > 0;
  };
  if (given.format && only_names_axes(*given.format) && !lists(*given.format) && lists(C_FORMAT_ND))
    return C_FORMAT_ND;
  return given.format;
}

class Matcher {
 public:
  Matcher(const Configuration& configuration, const Call& call)
      : configuration_(configuration), call_(call) {}

  std::vector<Signature> all() {
    std::vector<Signature> fitting;
    for (size_t column = 0; column < combination_count(configuration_); ++column) {
      signature_ = {column, {}, {}};
      if (add_side(configuration_.inputs, call_.inputs, signature_.inputs) &&
          add_side(configuration_.outputs, call_.outputs, signature_.outputs)) {
        fitting.push_back(signature_);
      }
    }
    return fitting;
  }

 private:
  // Of an input that has been matched already.
  [[nodiscard]] std::optional<Signature::Choice> choice_of(const std::string& name) const {
    for (size_t i = 0; i < signature_.inputs.size(); ++i) {
      if (configuration_.inputs[i].name == name) return signature_.inputs[i];
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Signature::Choice> choose(const Parameter& parameter,
                                                        const Tensor& given) const {
    const size_t column = signature_.combination;
    std::span<const C_DataType> types = allowed_in(parameter.types, parameter.free_types, column);
    const auto type_source = choice_of(parameter.type_follows);
    if (type_source) types = {&type_source->type, 1};
    const auto format_source = choice_of(parameter.format_follows);
    const auto type =
        pick(types, given.type != C_DT_UNDEFINED ? std::optional(given.type) : std::nullopt,
             signature_.inputs.empty() ? C_DT_FLOAT : signature_.inputs.front().type);
    const auto format = pick(allowed_in(parameter.formats, parameter.free_formats, column),
                             given.laid_out ? C_FORMAT_FRACTAL_NZ : listed_format(parameter, given),
                             format_source ? format_source->format : C_FORMAT_ND);
    if (!type || !format) return std::nullopt;
    return Signature::Choice{*type, *format};
  }

  bool add_side(const std::vector<Parameter>& parameters, const Tensors& tensors,
                std::vector<Signature::Choice>& choices) {
    for (const Parameter& parameter : parameters) {
      const std::span<const Tensor> given = given_for(tensors, parameter);
      const auto choice = choose(parameter, given.empty() ? Tensor() : given.front());
      if (!choice) return false;
      choices.push_back(*choice);
    }
    return true;
  }

  const Configuration& configuration_;
  const Call& call_;
  Signature signature_;
};

// For a tensor that no combination at all takes.
void check_alone(const std::vector<Parameter>& parameters, const Tensors& tensors,
                 const char* side) {
  for (const Parameter& parameter : parameters) {
    for (const Tensor& tensor : given_for(tensors, parameter)) {
      const bool typed = tensor.type != C_DT_UNDEFINED;
      if (typed && !parameter.types.empty() &&
          std::ranges::count(parameter.types, tensor.type) == 0) {
        throw InputError(fmt::format("{} '{}' is {}, but must be {}", side, parameter.name,
                                     type_name(tensor.type), types_of(parameter, " or ")));
      }
      if (tensor.format && !parameter.formats.empty() &&
          std::ranges::count(parameter.formats, listed_format(parameter, tensor)) == 0) {
        throw InputError(fmt::format("{} '{}' is {}, but must be {}", side, parameter.name,
                                     format_name(*tensor.format), formats_of(parameter, " or ")));
      }
      const C_DataType first = given_for(tensors, parameter).front().type;
      if (typed && first != C_DT_UNDEFINED && tensor.type != first) {
        throw InputError(
            fmt::format("the list '{}' holds both {} and {}; give its tensors one type",
                        parameter.name, type_name(first), type_name(tensor.type)));
      }
    }
  }
}

std::string given_types(const Configuration& configuration, const Call& call) {
  std::vector<std::string> parts;
  for (const auto& [parameters, tensors] : {std::tie(configuration.inputs, call.inputs),
                                            std::tie(configuration.outputs, call.outputs)}) {
    for (const Parameter& parameter : parameters) {
      const std::span<const Tensor> given = given_for(tensors, parameter);
      if (given.empty() || given.front().type == C_DT_UNDEFINED) continue;
      parts.push_back(fmt::format("{} {}", parameter.name, type_name(given.front().type)));
    }
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace

const Parameter* find_parameter(const std::vector<Parameter>& parameters, std::string_view name) {
  const auto found = std::ranges::find(parameters, name, &Parameter::name);
  return found != parameters.end() ? &*found : nullptr;
}

void check_names(const Definition& definition, const Configuration& configuration,
                 const Call& call) {
  check_side(definition, configuration.inputs, call.inputs, "input");
  check_side(definition, configuration.outputs, call.outputs, "output");
  std::vector<std::string> missing;
  for (const Parameter& input : configuration.inputs) {
    if (input.use != Parameter::Use::required || !given_for(call.inputs, input).empty()) continue;
    missing.push_back(fmt::format("{} ({})", input.name, types_of(input, " or ")));
  }
  if (!missing.empty()) {
    throw InputError(fmt::format("{} needs the input{} {}", definition.type,
                                 missing.size() > 1 ? "s" : "", fmt::join(missing, ", ")));
  }
}

std::vector<Signature> signatures_for(const Definition& definition,
                                      const Configuration& configuration, const Call& call) {
  check_alone(configuration.inputs, call.inputs, "input");
  check_alone(configuration.outputs, call.outputs, "output");
  std::vector<Signature> fitting = Matcher(configuration, call).all();
  if (fitting.empty()) {
    throw InputError(fmt::format("{} does not take {} together. It takes the columns of\n{}",
                                 definition.type, given_types(configuration, call),
                                 describe_combinations(configuration)));
  }
  std::ranges::stable_sort(fitting, std::greater(), [](const Signature& signature) {
    return std::ranges::count(signature.inputs, C_FORMAT_ND, &Signature::Choice::format);
  });
  return fitting;
}

bool has_signature(const Configuration& configuration, const Call& call) {
  return !Matcher(configuration, call).all().empty();
}

C_DataType type_held_as(const Parameter& parameter, C_DataType held) {
  if ((held != C_DT_UINT8 && held != C_DT_UINT16) || std::ranges::count(parameter.types, held) > 0)
    return held;
  std::optional<C_DataType> only;
  for (const C_DataType type : parameter.types) {
    const Type stored = stored_as(type);
    if (stored == Type::none || stored == Type::f16 || (is_integer(stored) && type != C_DT_BOOL))
      continue;
    if (bits_of(stored) != bits_of(stored_as(held))) continue;
    if (only.value_or(type) != type) return held;
    only = type;
  }
  return only.value_or(held);
}

}  // namespace kiln::op
