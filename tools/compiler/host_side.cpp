#include "tools/compiler/host_side.h"

#include <fmt/core.h>

#include "isa/support/text.h"
#include "tools/compiler/elf_file.h"
#include "tools/compiler/object.h"
#include "tools/compiler/pretty_name.h"

namespace kiln::compiler {
namespace {

constexpr unsigned kModuleVersion = 1;

// Defines the __kiln_module() of firmware/include/kiln/launch.h. The image goes in as an object
// of its own, so that both sides can be compiled at once.
std::string module_source(const std::string& symbol, unsigned npu_arch) {
  return fmt::format(R"(
# 1 "<kiln module>"
extern "C" const char {0}[], {0}_end[];
static const KilnModule* __kiln_module() {{
  static const KilnModule module = {{{1}, {2}, {0}, {0}_end}};
  return &module;
}}
__attribute__((constructor(101))) static void __kiln_register() {{
  kiln_register_module(__kiln_module());
}}
)",
                     symbol, kModuleVersion, npu_arch);
}

}  // namespace

HostSide compile_host_side(const std::string& path, const Options& options, Dialect dialect) {
  const Preprocessed source = preprocess(path, Side::host, options);
  // The text has a stand-in for the symbol, so that an edit in device code leaves it as it was.
  const std::string stand_in = "__kiln_image_" + digest("");
  const std::string symbol =
      "__kiln_image_" + digest(source.bytes + std::string(name_of(options.cores)));
  const std::string text = rewrite(source.bytes + module_source(stand_in, options.npu_arch),
                                   {.target = Target::host,
                                    .dialect = dialect,
                                    .library = ascendc_folders(options),
                                    .pure_simt = options.pure_simt,
                                    .vendor_library = !options.ascendc.empty()});
  const Arguments quiet{"-w", "-Wno-c++11-narrowing"};
  HostSide object{compile_text(text, clang_for(Side::host) + options.flags + quiet), symbol};
  for (size_t at = 0; (at = object.bytes.find(stand_in, at)) != std::string::npos; ++at) {
    object.bytes.replace(at, symbol.size(), symbol);
  }
  object.depend_on(source);
  return object;
}

Arguments launched_instances(const HostSide& object) {
  const std::string records = ElfFile(object.bytes).sections_joined(".kiln.launched");
  Arguments instances;
  for (const std::string_view record : split(records, '\0')) {
    if (record.empty()) continue;
    const std::string_view instantiator = record.substr(0, record.find(' '));
    const PrettyName kernel = parse_pretty_name(record);
    instances.push_back(fmt::format("{}{}<{}>", kernel.space, instantiator, kernel.arguments));
  }
  return instances;
}

}  // namespace kiln::compiler
