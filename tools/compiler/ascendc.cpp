#include "tools/compiler/ascendc.h"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "isa/support/error.h"
#include "isa/support/files.h"
#include "isa/support/text.h"
#include "tools/compiler/cache.h"

namespace kiln::compiler {
namespace {

namespace fs = std::filesystem;

// A checkout; then a toolkit, from its own folder or from the one above.
constexpr const char* kLibraryPlaces[] = {
    ".",        "asc",        "x86_64-linux/asc",        "aarch64-linux/asc",
    "cann/asc", "latest/asc", "latest/x86_64-linux/asc", "latest/aarch64-linux/asc"};

// As the vendor's compiler searches them.
constexpr const char* kHeaderFolders[] = {"impl/adv_api",
                                          "impl/basic_api",
                                          "impl/c_api",
                                          "impl/basic_api/reg_compute",
                                          "impl/simt_api",
                                          "impl/utils",
                                          ".",
                                          "include",
                                          "include/adv_api",
                                          "include/basic_api",
                                          "include/aicpu_api",
                                          "include/c_api",
                                          "include/basic_api/reg_compute",
                                          "include/simt_api",
                                          "include/utils"};

void write_header(const fs::path& path, const std::string& text) {
  fs::create_directories(path.parent_path());
  if (!(std::ofstream(path) << text << std::flush)) {
    throw InputError(
        fmt::format("cannot write {}; set TMPDIR to a folder with room", path.string()));
  }
}

// A link to a file would change what its relative #includes mean.
void add_alias(const fs::path& alias, const fs::path& target) {
  if (fs::is_directory(target)) {
    fs::create_directories(alias.parent_path());
    fs::create_directory_symlink(target, alias);
  } else if (fs::exists(target)) {
    write_header(alias, fmt::format("#include \"{}\"\n", target.lexically_normal().string()));
  }
}

// The old names of the high-level headers, which a checkout lists as `CREATE_LINK TARGET NAME`.
void add_old_names(const fs::path& root, const fs::path& folder, std::set<std::string>& inputs) {
  constexpr std::string_view kHighLevel = "/include/adv_api/";
  const std::string script = root / "impl/adv_api/cmake/kernel_headers.cmake";
  inputs.insert(script);
  if (file_stamp(script).empty()) return;
  std::ifstream words(script);
  for (std::string word, target, name; words >> word;) {
    if (!word.ends_with("CREATE_LINK") || !(words >> target >> name)) continue;
    const size_t at = name.find(kHighLevel);
    if (at == std::string::npos) continue;
    const fs::path below = name.substr(at + kHighLevel.size());
    if (fs::exists(folder / below)) continue;
    add_alias(folder / below,
              (root / "include/adv_api" / below.parent_path() / target).lexically_normal());
  }
}

// The library's build gives a few of the tiling structs a second name, outside their namespace.
// Its script lists those, in quotes; without a script, all get one.
std::string global_tiling_names(const fs::path& root, const std::vector<std::string>& structs,
                                std::set<std::string>& inputs) {
  const std::string script = root / "impl/adv_api/cmake/scripts/gen_kernel_tiling_data_def.py";
  inputs.insert(script);
  const std::string listed = file_stamp(script).empty() ? "" : read_text_file(script);
  std::string text;
  for (const std::string& name : structs) {
    if (!listed.empty() && listed.find('"' + name + '"') == std::string::npos) continue;
    text += fmt::format("using AscendC::tiling::{};\n", name);
  }
  return text;
}

// The plain struct of each host class that a *tilingdata.h defines, one macro to a line.
std::string kernel_tiling_header(const fs::path& root, std::set<std::string>& inputs) {
  std::set<std::string> sources;
  std::error_code absent;
  for (const auto& entry : fs::recursive_directory_iterator(root / "include/adv_api", absent)) {
    if (!entry.is_symlink() && entry.path().string().ends_with("tilingdata.h")) {
      sources.insert(entry.path());
    }
  }
  inputs.insert(sources.begin(), sources.end());
  std::vector<std::string> structs;
  std::string text =
      "#pragma once\n#include <cstdint>\n#pragma pack(push, 8)\nnamespace AscendC::tiling {\n";
  for (const std::string& source : sources) {
    const std::string content = read_text_file(source);
    for (const std::string_view line : split(content, '\n')) {
      const std::string_view macro = trim(line.substr(0, line.find_first_of("(;/")));
      const std::string_view rest = line.substr(line.find('(') + 1);
      const auto fields = split(rest.substr(0, rest.find(')')), ',');
      if (macro == "BEGIN_TILING_DATA_DEF" && fields.size() == 1) {
        text += fmt::format("struct {} {{\n", structs.emplace_back(trim(fields[0])));
      } else if (macro == "TILING_DATA_FIELD_DEF_ARR" && fields.size() == 3) {
        text += fmt::format("  {} {}[{}] = {{}};\n", fields[0], fields[2], fields[1]);
      } else if (macro == "TILING_DATA_FIELD_DEF_STRUCT" && fields.size() == 2) {
        text += fmt::format("  {} {};\n", fields[0], fields[1]);
      } else if (macro == "TILING_DATA_FIELD_DEF" && fields.size() == 2) {
        text += fmt::format("  {} {} = 0;\n", fields[0], fields[1]);
      } else if (macro == "END_TILING_DATA_DEF") {
        text += "};\n";
      }
    }
  }
  return text + "}\n#pragma pack(pop)\n" + global_tiling_names(root, structs, inputs);
}

}  // namespace

Options with_ascendc_located(Options options) {
  const char* variable = std::getenv("KILN_ASCENDC");
  const char* origin = options.ascendc.empty() ? "KILN_ASCENDC" : "--ascendc";
  if (options.ascendc.empty() && variable != nullptr) options.ascendc = variable;
  if (options.ascendc.empty()) return options;
  std::string tried;
  for (const char* place : kLibraryPlaces) {
    const fs::path root = (fs::path(options.ascendc) / place / "").lexically_normal();
    std::error_code absent;
    if (fs::exists(root / "include/kernel_operator.h", absent) &&
        fs::exists(root / "impl", absent)) {
      options.ascendc = fs::canonical(root);
      return options;
    }
    tried += "\n  " + root.string();
  }
  throw InputError(fmt::format(
      "{} {}: no Ascend C library is there; give a checkout of asc-devkit or an installed CANN "
      "toolkit. Kiln looked for include/kernel_operator.h and impl/ in{}",
      origin, options.ascendc, tried));
}

Arguments derive_ascendc_headers(const std::string& root, const std::string& folder,
                                 std::set<std::string>& inputs) try {
  const fs::path library = root;
  const fs::path derived = fs::path(folder) / "derived";
  const fs::path old_names = fs::path(folder) / "old";
  const fs::path installed = library / "../ascendc/include/highlevel_api/kernel_tiling";
  if (fs::exists(installed / "kernel_tiling.h")) {
    add_alias(derived / "kernel_tiling", installed);
  } else {
    write_header(derived / "kernel_tiling/kernel_tiling.h", kernel_tiling_header(library, inputs));
  }
  add_alias(derived / "lib", library / "include/adv_api");
  add_alias(derived / "tiling/tiling_api.h", library / "include/adv_api/tiling_api.h");
  add_old_names(library, old_names / "lib", inputs);
  Arguments folders{derived};
  for (const char* below : kHeaderFolders) folders.push_back(library / below);
  return folders + Arguments{old_names, old_names / "lib"};
} catch (const fs::filesystem_error& error) {
  throw InputError(fmt::format("--ascendc {}: {}", root, error.what()));
}

}  // namespace kiln::compiler
