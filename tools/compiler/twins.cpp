#include "tools/compiler/twins.h"

#include "tools/compiler/markers.h"

namespace kiln::compiler {
namespace {

bool is_users_free_function(const Tokens& tokens, const Declaration& declared) {
  return declared.parameters != kNoToken && declared.name != kNoToken && !declared.in_class &&
         declared.qualifiers.empty() && !tokens.in_library(declared.begin) &&
         tokens[declared.name] != "operator" && !is_kernel(tokens, declared) &&
         !has_specifier(tokens, declared, "constexpr");
}

// The parameters as they are spelled, without their names and without `__gm__`.
std::string parameter_types(const Tokens& tokens, const Declaration& function) {
  std::string text;
  const size_t open = function.parameters;
  for (const Parameter& parameter : find_parameters(tokens, open, tokens.closer(open))) {
    for (size_t at = parameter.begin; at < parameter.end; ++at) {
      if (at != parameter.name && tokens[at] != "__kiln_gm") text += tokens[at];
    }
    text += ',';
  }
  return text;
}

}  // namespace

std::set<size_t> other_sides_twins(const Tokens& tokens,
                                   const std::vector<Declaration>& declarations,
                                   const Rewriting& how) {
  if (how.dialect != Dialect::strict) return {};
  const bool for_host = how.target == Target::host;
  // Only on the built-in library may a core call an overload that has no marker.
  const bool by_name_alone = how.vendor_library && !for_host;
  std::set<std::string> own;
  std::vector<std::pair<std::string, size_t>> others;
  for (const Declaration& function : declarations) {
    if (!is_users_free_function(tokens, function)) continue;
    const bool is_devices = is_device_only(tokens, function);
    if (!is_devices && is_device_function(tokens, function)) continue;
    // There, too, a prototype may lack the marker that its definition has.
    if (!is_devices && function.body == kNoToken && !how.vendor_library) continue;
    std::string key = std::string(function.space) + "::" + std::string(tokens[function.name]);
    if (function.template_head != kNoToken) key += "<>";
    if (!by_name_alone) key += "(" + parameter_types(tokens, function);
    if (is_devices == for_host) {
      others.emplace_back(std::move(key), function.begin);
    } else {
      own.insert(std::move(key));
    }
  }
  std::set<size_t> twins;
  for (const auto& [key, begin] : others) {
    if (own.contains(key)) twins.insert(begin);
  }
  return twins;
}

}  // namespace kiln::compiler
