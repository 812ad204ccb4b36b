#include "tools/op/tiling_structs.h"

#include <fmt/core.h>

#include "isa/support/files.h"

namespace kiln::op {
namespace {

std::string library_tiling_header(const Project& project) {
  for (const Path& folder : project.library_folders()) {
    const Path header = folder / "kernel_tiling/kernel_tiling.h";
    if (std::filesystem::exists(header)) return read_text_file(header);
  }
  return "";
}

}  // namespace

std::string tiling_structs_source(const Definition& definition, const Project& project) {
  const std::string library = library_tiling_header(project);
  const auto in_library = [&](const std::string& name) {
    return name != definition.default_tiling_struct &&
           library.find(fmt::format("struct {} {{", name)) != library.npos;
  };
  std::string text;
  for (const TilingStruct& tiling : definition.tiling_structs) {
    if (in_library(tiling.name)) continue;
    // Laid out as register/tilingdata_base.h does.
    text += fmt::format("struct alignas(8) {} {{\n", tiling.name);
    bool after_struct = false;
    for (const TilingStruct::Field& field : tiling.members) {
      text += fmt::format("  {}{}{} {}{};\n", field.is_struct || after_struct ? "alignas(8) " : "",
                          field.is_struct && in_library(field.type) ? "AscendC::tiling::" : "",
                          field.type, field.name,
                          field.count > 0 ? fmt::format("[{}]", field.count) : "");
      after_struct = field.is_struct;
    }
    text += "};\n";
  }
  return text;
}

}  // namespace kiln::op
