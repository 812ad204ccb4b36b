#include "tools/compiler/entries.h"

#include <fmt/core.h>

namespace kiln::compiler {
namespace {

// Each parameter through `format`, in which {0} is its name and {1} the dots of a pack.
std::string each_as(const std::vector<NamedParameter>& parameters, std::string_view format,
                    std::string_view separator = "") {
  std::string text;
  for (const NamedParameter& parameter : parameters) {
    if (!text.empty()) text += separator;
    text += fmt::format(fmt::runtime(format), parameter.name, parameter.pack ? "..." : "");
  }
  return text;
}

// The kernel's name with its template arguments, as its own body can spell it.
std::string own_name(const Tokens& tokens, const Declaration& kernel,
                     const std::vector<NamedParameter>& template_parameters) {
  std::string name;
  for (size_t at = std::min(kernel.name, kernel.parameters - 1); at < kernel.parameters; ++at) {
    name += fmt::format("{} ", tokens[at]);
  }
  if (template_parameters.empty()) return name;
  return fmt::format("{}<{}>", name, each_as(template_parameters, "{0}{1}", ", "));
}

// What the vendor's generated entry does with a workspace.
std::string workspace_statements(const Tokens& tokens, const Declaration& kernel,
                                 const std::vector<NamedParameter>& names, const Rewriting& how) {
  constexpr const char* kAdopt = " __set_kfc_workspace_addr((__kiln_gm uint8_t*){0});";
  constexpr const char* kSkipLibraryPart =
      " {0} = (decltype({0}))::AscendC::GetUserWorkspace((__kiln_gm uint8_t*){0});";
  size_t at = kernel.parameters;
  const std::vector<Parameter> parameters = find_parameters(tokens, at, tokens.closer(at));
  for (size_t i = 0; i < parameters.size(); ++i) {
    for (; at < parameters[i].end; ++at) {
      if (tokens[at] == "__kiln_workspace") return each_as({names[i]}, kAdopt);
    }
  }
  if (how.workspace_from_end == 0 || how.workspace_from_end > names.size()) return "";
  const NamedParameter& workspace = names[names.size() - how.workspace_from_end];
  return each_as({workspace}, kAdopt) + each_as({workspace}, kSkipLibraryPart);
}

}  // namespace

Cores declared_cores(const Tokens& tokens, const Declaration& kernel) {
  for (size_t at = kernel.specifiers; at < kernel.end; ++at) {
    if (tokens[at] != "__kiln_cores") continue;
    const std::string_view cubes = tokens[at + 2];
    const std::string_view vectors = tokens[at + 4];
    if (cubes == "0" && vectors == "1") return {KernelKind::aiv};
    if (cubes == "1" && vectors == "0") return {KernelKind::aic};
    if (cubes == "1" && vectors == "1") return {KernelKind::mix, 1};
    if (cubes == "1" && vectors == "2") return {KernelKind::mix, 2};
    refuse(tokens, at, "__mix__ takes (1, 2), (1, 1), (1, 0) or (0, 1)");
  }
  return {};
}

void write_entry(const Tokens& tokens, const Declaration& kernel, const Rewriting& how,
                 Edits& edits) {
  if (kernel.in_class) refuse(tokens, kernel.parameters, "a kernel cannot be a class member");
  const std::vector<NamedParameter> names = name_parameters(tokens, kernel.parameters, edits);
  std::vector<NamedParameter> template_names;
  if (kernel.template_head != kNoToken) {
    template_names = name_parameters(tokens, kernel.template_head, edits);
  }
  edits.insert_before(find_specifier(tokens, kernel, "__kiln_global"), "__attribute__((used)) ");
  if (how.target == Target::host) {
    constexpr const char* kNoteInstance =
        "__attribute__((used, section(\".kiln.launched\"))) static constexpr ::kiln::Text "
        "__kiln_instance{__PRETTY_FUNCTION__};";
    edits.replace(
        kernel.body, kernel.end,
        fmt::format("{{ {} ::kiln::stage(__kiln_module(), __PRETTY_FUNCTION__{}); }}",
                    template_names.empty() ? "" : kNoteInstance, each_as(names, ", {0}{1}")));
    return;
  }
  const Cores cores = declared_cores(tokens, kernel);
  edits.insert_after(
      kernel.body,
      fmt::format(" __attribute__((used, nodebug, section(\".kiln.kernels\"))) static const auto "
                  "__kiln_kernel = ::kiln::Entry<{}>::template describe<{}>(__func__, "
                  "__PRETTY_FUNCTION__, \"{}\", {}, {}); __attribute__((nodebug)) const "
                  "::kiln::KernelScope __kiln_scope({});{}",
                  each_as(names, "decltype({0}){1}", ", "),
                  own_name(tokens, kernel, template_names), each_as(names, "{0} "),
                  index_of(cores.kind), cores.aivs, cores.aivs,
                  workspace_statements(tokens, kernel, names, how)));
}

}  // namespace kiln::compiler
