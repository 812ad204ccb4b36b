#include "tools/op/kernel_build.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "tools/op/tiling_structs.h"
#include "tools/op/types.h"

namespace kiln::op {
namespace {

std::string or_else(const std::string& name, const std::string& otherwise) {
  return name.empty() ? otherwise : name;
}

std::string identifier_of(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return name;
}

// An output that has an input's name is the same tensor.
std::string output_name(const Configuration& configuration, const Parameter& output) {
  const bool in_place = std::ranges::count(configuration.inputs, output.name, &Parameter::name) > 0;
  return in_place ? output.name + "_ref" : output.name;
}

void define_type(std::vector<std::string>& macros, const std::string& parameter,
                 Signature::Choice choice) {
  std::string name = identifier_of(parameter);
  for (char& letter : name)
    letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  macros.push_back(fmt::format("DTYPE_{}={}", name, kernel_name(choice.type)));
  macros.push_back(fmt::format("ORIG_DTYPE_{}={}", name, toolkit_name(choice.type)));
  macros.push_back(fmt::format("FORMAT_{}=FORMAT_{}", name, format_name(choice.format)));
}

std::string tiling_source(const Definition& definition, const KernelFacts& facts,
                          const std::string& structs) {
  std::string text = facts.has_own_structs ? "" : structs;
  const std::string& registered = definition.default_tiling_struct;
  if (std::ranges::count(facts.registrations, registered,
                         &KernelFacts::Registration::tiling_struct) > 0) {
    // Each half defines the struct for itself. With both in the image, Kiln can compare them.
    text += fmt::format(
        "namespace kiln_host {{\n{}}}\nstruct {} : kiln_host::{} {{}};\n#define "
        "KILN_HOST_TILING_STRUCT {}\n",
        structs, kHostLayoutName, registered, kHostLayoutName);
  }
  text += "#if 0\n";
  for (const auto& [condition, name] : facts.registrations) {
    text += fmt::format("#elif {}\n#define KILN_TILING_STRUCT {}\n", condition, name);
  }
  return text + fmt::format("#else\n#define KILN_TILING_STRUCT {}\n#endif\n",
                            or_else(definition.default_tiling_struct,
                                    "NoTilingStructIsRegisteredFor" + definition.type));
}

}  // namespace

KernelBuilder::KernelBuilder(Project& project, const Definition& definition,
                             const Configuration& configuration, const BuildOptions& build)
    : definition_(definition),
      configuration_(configuration),
      name_(or_else(configuration.kernel_name, snake_case(definition.type))),
      source_(project.kernel_source(or_else(
          build.kernel_file, or_else(configuration.kernel_file, snake_case(definition.type))))),
      headers_(project.headers_of({source_}, "op_kernel")),
      structs_(tiling_structs_source(definition, project)),
      options_(project.options()) {
  options_.auto_sync &= build.auto_sync;
  options_.defines.insert(options_.defines.begin(), build.defines.begin(), build.defines.end());
  options_.include_dirs = headers_.include_dirs;
  for (const Path& folder : toolkit_folders()) options_.include_dirs.push_back(folder);
}

std::string KernelBuilder::entry_source(const KernelFacts& facts) const {
  std::vector<std::string> names;
  for (const Parameter& input : configuration_.inputs)
    names.push_back(identifier_of(input.name) + "_gm");
  for (const Parameter& output : configuration_.outputs) {
    names.push_back(identifier_of(output_name(configuration_, output)) + "_gm");
  }
  if (std::ranges::any_of(configuration_.outputs, &Parameter::kernel_gives_shape))
    names.emplace_back("output_shapes");
  std::string parameters;
  std::string arguments;
  for (const std::string& name : names) {
    parameters += fmt::format("GM_ADDR {}, ", name);
    arguments += name + ", ";
  }
  const size_t colon = facts.end.rfind(':');
  return fmt::format(
      "#include \"kiln/operator_kernel.h\"\n"
      "{tiling}"
      "#pragma push_macro(\"__global__\")\n"
      "#undef __global__\n"
      "#define __global__ inline\n"
      "{include}"
      "#pragma pop_macro(\"__global__\")\n"
      "#define KILN_ENTRY_NAME {type}_kernel\n"
      "#define KILN_ENTRY_CORES {cores}\n"
      "#define KILN_ENTRY_PARAMETERS {parameters}\n"
      "#define KILN_ENTRY_FUNCTION ::{function}\n"
      "#define KILN_ENTRY_ARGUMENTS {arguments}\n"
      "#include \"kiln/operator_entry.h\"\n"
      "#line {end_line} \"{end_file}\"\n"
      "}}\n",
      fmt::arg("end_line", facts.end.substr(colon + 1)),
      fmt::arg("end_file", facts.end.substr(0, colon)),
      fmt::arg("tiling", tiling_source(definition_, facts, structs_)),
      fmt::arg("include", include_line(source_)), fmt::arg("type", definition_.type),
      fmt::arg("cores", facts.cores), fmt::arg("parameters", parameters),
      fmt::arg("function", facts.function), fmt::arg("arguments", arguments));
}

const Kernel& KernelBuilder::get(const Signature& signature, uint64_t key) {
  std::vector<std::string> macros{"TILING_KEY_VAR=" + key_literal(key), "DETERMINISTIC_MODE=0"};
  for (size_t i = 0; i < signature.inputs.size(); ++i) {
    define_type(macros, configuration_.inputs[i].name, signature.inputs[i]);
  }
  for (size_t i = 0; i < signature.outputs.size(); ++i) {
    define_type(macros, output_name(configuration_, configuration_.outputs[i]),
                signature.outputs[i]);
  }
  if (const auto found = built_.find(macros); found != built_.end()) return found->second;

  compiler::Options options = options_;
  options.defines.insert(options.defines.begin(), macros.begin(), macros.end());
  const KernelFacts facts = read_kernel_facts(source_, name_, key, options);
  const GeneratedFolder folder(Files{{"entry.cpp", entry_source(facts)}});
  const linker::ImagePtr image =
      linker::read_image(compiler::compile_image(folder.path() + "/entry.cpp", options), source_);
  return built_[macros] = {image, facts, tiling_layouts(*image)};
}

}  // namespace kiln::op
