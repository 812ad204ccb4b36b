#include "tools/compiler/entries.h"

#include <fmt/core.h>

namespace kiln::compiler {
namespace {

// Each parameter through `format`, in which {0} is its name, {1} the dots of a pack and {2} its
// declaration.
std::string each_as(const std::vector<NamedParameter>& parameters, std::string_view format,
                    std::string_view separator = "") {
  std::string text;
  for (const NamedParameter& parameter : parameters) {
    if (!text.empty()) text += separator;
    text += fmt::format(fmt::runtime(format), parameter.name, parameter.pack ? "..." : "",
                        parameter.declaration);
  }
  return text;
}

// For __schedmode__(1).
bool starts_whole(const Tokens& tokens, const Declaration& kernel) {
  for (size_t at = kernel.specifiers; at < kernel.body; ++at) {
    if (tokens[at] == "__kiln_schedule") return tokens[at + 2] != "0";
  }
  return false;
}

}  // namespace

struct Entries::Kernel {
  const Declaration& declared;
  std::vector<NamedParameter> parameters;
  std::vector<NamedParameter> template_parameters;
  std::string own_name;      // with its template arguments, as its own body can spell it
  std::string instantiator;  // see write_instantiator
};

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

void Entries::write(const Declaration& declared) {
  if (declared.in_class) refuse(tokens_, declared.parameters, "a kernel cannot be a class member");
  const size_t name = std::min(declared.name, declared.parameters - 1);
  Kernel kernel{
      declared,
      name_parameters(tokens_, declared.parameters, edits_),
      {},
      tokens_.joined(name, declared.parameters),
      fmt::format("__kiln_instantiate_{}_{}", tokens_[name], namesakes_[tokens_[name]]++)};
  if (declared.template_head != kNoToken) {
    kernel.template_parameters = name_parameters(tokens_, declared.template_head, edits_);
  }
  if (!kernel.template_parameters.empty()) {
    kernel.own_name += fmt::format("<{}>", each_as(kernel.template_parameters, "{0}{1}", ", "));
  }
  edits_.insert_before(find_specifier(tokens_, declared, "__kiln_global"),
                       "__attribute__((used)) ");
  if (how_.target == Target::host) {
    write_stub(kernel);
    if (declared.template_head == kNoToken && namesakes_[tokens_[name]] == 1)
      write_launcher(kernel);
  } else {
    write_entry(kernel);
    if (!kernel.template_parameters.empty()) write_instantiator(kernel);
  }
}

void Entries::write_stub(const Kernel& kernel) {
  const std::string note = fmt::format(
      "__attribute__((used, section(\".kiln.launched\"))) static constexpr ::kiln::Text "
      "__kiln_instance{{\"{} \", __PRETTY_FUNCTION__}};",
      kernel.instantiator);
  edits_.replace(kernel.declared.body, kernel.declared.end,
                 fmt::format("{{ {} ::kiln::stage(__kiln_module(), __PRETTY_FUNCTION__{}); }}",
                             kernel.template_parameters.empty() ? "" : note,
                             each_as(kernel.parameters, ", {0}{1}")));
}

// aclrtlaunch_NAME(blocks, stream, arguments...), which takes each struct by its address.
void Entries::write_launcher(const Kernel& kernel) {
  if (!kernel.declared.space.empty() || !kernel.declared.qualifiers.empty() ||
      has_specifier(tokens_, kernel.declared, "static") || how_.pure_simt)
    return;
  const std::string type =
      fmt::format("::kiln::Launcher<void({})>", each_as(kernel.parameters, "{2}", ", "));
  std::string parameters;
  std::string arguments;
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    parameters += fmt::format(", {0}::Passed<{1}> a{1}", type, i);
    arguments += fmt::format(", a{}", i);
  }
  edits_.insert_after(
      kernel.declared.end,
      fmt::format(
          " extern \"C\" {{ __attribute__((used, weak)) uint32_t __kiln_launch_{0}(uint32_t, "
          "void*{2}) "
          "asm(\"aclrtlaunch_{0}\"); __attribute__((used)) uint32_t __kiln_launch_{0}(uint32_t "
          "blocks, void* stream{2}) {{ "
          "__attribute__((used, section(\".kiln.launchers\"))) static constexpr auto record = "
          "{1}::record(\"{0}\"); return {1}::launch({0}, blocks, stream{3}); }} }}",
          kernel.own_name, type, parameters, arguments));
}

void Entries::write_entry(const Kernel& kernel) {
  const Cores cores =
      how_.pure_simt ? Cores{KernelKind::aiv} : declared_cores(tokens_, kernel.declared);
  std::string text = fmt::format(
      " __attribute__((used, nodebug, section(\".kiln.kernels\"))) static const auto "
      "__kiln_kernel = ::kiln::{}<{}>::template describe<{}>(__func__, __PRETTY_FUNCTION__, "
      "\"{}{}\", {}, {});",
      how_.pure_simt ? "GridEntry" : "Entry", each_as(kernel.parameters, "decltype({0}){1}", ", "),
      kernel.own_name, how_.pure_simt ? "threads_x threads_y threads_z grid_x grid_y " : "",
      each_as(kernel.parameters, "{0} "), index_of(cores.kind), cores.aivs);
  if (!how_.pure_simt) {
    text += fmt::format(" __attribute__((nodebug)) const ::kiln::KernelScope __kiln_scope({});{}",
                        cores.aivs, workspace_statements(kernel));
  }
  if (starts_whole(tokens_, kernel.declared)) text += " __kiln_whole_start();";
  edits_.insert_after(kernel.declared.body, text);
}

// A template whose instances make the kernel's. Unlike the kernel, it is never overloaded.
void Entries::write_instantiator(const Kernel& kernel) {
  edits_.insert_after(
      kernel.declared.end,
      fmt::format(" extern \"C++\" template <{}> [aicore] inline void {}() {{ void (*instance)({}) "
                  "= {}; }}",
                  each_as(kernel.template_parameters, "{2}", ", "), kernel.instantiator,
                  each_as(kernel.parameters, "{2}", ", "), kernel.own_name));
}

// What the vendor's generated entry does with a workspace.
std::string Entries::workspace_statements(const Kernel& kernel) const {
  constexpr const char* kAdopt = " __set_kfc_workspace_addr((__kiln_gm uint8_t*){0});";
  constexpr const char* kSkipLibraryPart =
      " {0} = (decltype({0}))::AscendC::GetUserWorkspace((__kiln_gm uint8_t*){0});";
  const std::vector<NamedParameter>& parameters = kernel.parameters;
  for (const NamedParameter& parameter : parameters) {
    if (parameter.declaration.find("__kiln_workspace") == std::string::npos) continue;
    // Both of the vendor's open generators of entries pass the user's part on in this way.
    return each_as({parameter}, kAdopt) +
           (how_.vendor_library ? each_as({parameter}, kSkipLibraryPart) : "");
  }
  if (how_.workspace_from_end == 0 || how_.workspace_from_end > parameters.size()) return "";
  const NamedParameter& workspace = parameters[parameters.size() - how_.workspace_from_end];
  return each_as({workspace}, kAdopt) + each_as({workspace}, kSkipLibraryPart);
}

}  // namespace kiln::compiler
