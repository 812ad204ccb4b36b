#include "tools/op/project.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "isa/support/error.h"
#include "isa/support/files.h"
#include "isa/support/text.h"
#include "tools/compiler/ascendc.h"
#include "tools/compiler/preprocess.h"
#include "tools/compiler/toolchain.h"

namespace kiln::op {
namespace {

namespace fs = std::filesystem;

bool has_part(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

Path checked_folder(const std::string& given) {
  std::error_code error;
  const Path folder = fs::canonical(given, error);
  if (error)
    throw InputError(fmt::format("{}: {}; name an operator's folder", given, error.message()));
  const auto has = [&](const char* name) { return fs::is_directory(folder / name, error); };
  if (has("op_host") && has("op_kernel")) return folder;
  if (has("op_kernel_aicpu")) {
    throw InputError(
        fmt::format("{}: this operator runs on the AI CPU, which Kiln does not emulate", given));
  }
  throw InputError(fmt::format(
      "{}: there is no {}/ in it; name the folder that holds an operator's op_host/ and op_kernel/",
      given, has("op_host") ? "op_kernel" : "op_host"));
}

// Sorted. A missing folder has none.
Paths sources_in(const Path& folder) {
  Paths sources;
  std::error_code ignored;
  for (const auto& entry : fs::recursive_directory_iterator(folder, ignored)) {
    const Path& path = entry.path();
    const bool is_source = path.extension() == ".cpp" || path.extension() == ".cc";
    if (is_source && !path.filename().native().starts_with('.')) sources.push_back(path);
  }
  std::ranges::sort(sources);
  return sources;
}

// The C wrapper, the graph engine's plug-ins and the tests are no part of a run.
bool serves_other_tools(const Path& relative, std::string_view text) {
  const std::string name = relative;
  return has_part(text, "opdev/op_executor.h") || has_part(text, "opdev/make_op_executor.h") ||
         std::ranges::any_of(
             std::initializer_list<std::string_view>{"op_api/", "aclnn_", "fallback", "gen_task",
                                                     "_plugin", "tests/"},
             [&](std::string_view part) { return has_part(name, part); });
}

// The first arguments of the calls of a macro.
std::vector<std::string> named_by(std::string_view text, std::string_view macro) {
  std::vector<std::string> names;
  for (size_t at = 0; (at = text.find(macro, at)) != text.npos;) {
    at += macro.size();
    names.emplace_back(trim(text.substr(at, text.find_first_of(",)", at) - at)));
  }
  return names;
}

// Whether the source gives the operator its `what`: OPTILING or INFERSHAPE.
bool registers(std::string_view text, const std::string& type, std::string_view what) {
  return has_part(text, fmt::format("IMPL_OP_{}({})", what, type)) ||
         has_part(text, fmt::format("IMPL_OP({})", type));
}

// Those operators keep their definitions, so that they can be refused by name. A source that
// registers nothing may be theirs too.
std::vector<HostSource> without_functions_of(const std::vector<std::string>& types,
                                             const std::vector<HostSource>& sources) {
  std::vector<HostSource> kept;
  for (const HostSource& source : sources) {
    const std::string text = read_text_file(source.path);
    const bool defines = has_part(text, "OP_ADD(");
    const bool is_theirs = std::ranges::any_of(types, [&](const std::string& type) {
      return registers(text, type, "OPTILING") || registers(text, type, "INFERSHAPE");
    });
    if (defines || !is_theirs)
      kept.push_back({source.path, source.essential && (defines || has_part(text, "IMPL_OP"))});
  }
  return kept;
}

// Operators name headers of Ascend C by their places in older toolkits, and -I may name a whole
// checkout in place of the folders in it.
Paths other_checkouts(const compiler::Options& options) {
  Paths folders;
  for (const std::string& folder : options.include_dirs) folders.push_back(fs::absolute(folder));
  for (const char* part : {"include", "impl/basic_api"}) {
    if (!options.ascendc.empty()) folders.push_back(Path(options.ascendc) / part);
  }
  return folders;
}

// The sources of common/include/ are somewhere in common/src/. Those of pkg_inc/a/ are in src/a/.
Path sources_folder_of(const Path& header) {
  Path folder = header.parent_path();
  for (Path above = folder; above.has_relative_path(); above = above.parent_path()) {
    const Path name = above.filename();
    if (name != "include" && name != "inc" && name != "pkg_inc") continue;
    const Path sources = above.parent_path() / "src";
    const Path mirror = sources / header.parent_path().lexically_relative(above);
    folder = name == "pkg_inc" ? mirror : sources;
  }
  return folder;
}

}  // namespace

Project::Project(const std::string& folder, compiler::Options options)
    : folder_(checked_folder(folder)),
      options_(compiler::with_ascendc_located(std::move(options))),
      repository_(folder_, other_checkouts(options_), options_.npu_arch),
      library_folders_(toolkit_folders()) {
  const compiler::Arguments flags = compiler::search_flags(options_, work_, library_origin_);
  for (size_t i = 0; i + 1 < flags.size(); ++i) {
    if (flags[i] == "-isystem") library_folders_.emplace_back(flags[i + 1]);
  }
}

bool Project::is_generated(const Path& header) const {
  return header.native().starts_with(fs::canonical(work_.path()).native() + "/");
}

bool Project::serves_other_chip(const Path& source) const {
  return is_for_other_chip(source.lexically_relative(folder_), options_.npu_arch);
}

Headers Project::headers_of(const Paths& sources, const char* half) {
  Paths user;
  for (const std::string& folder : options_.include_dirs) user.push_back(fs::absolute(folder));
  user.push_back(folder_ / half);
  FoundHeaders found = repository_.find_headers(sources, user, library_folders_);
  // Clang passes over a folder that does not exist, though "../" would lead out of it.
  found.forwarding[Path(kForwardingFolder) / "empty"] = "";
  Headers headers{
      std::move(found.files), GeneratedFolder(found.forwarding), {user.begin(), user.end()}};
  headers.include_dirs.push_back(Path(headers.forwarding.path()) / kForwardingFolder);
  return headers;
}

std::vector<std::string> Project::unit_test_include_dirs() {
  Paths sources = sources_in(folder_ / "op_kernel");
  std::ranges::copy(sources_in(folder_ / "tests/ut/op_kernel"), std::back_inserter(sources));
  std::erase_if(sources, [&](const Path& path) { return serves_other_chip(path); });
  Headers headers = headers_of(sources, "op_kernel");
  if (headers.forwarding.is_temporary()) {
    throw InputError(
        "these flags name a folder in Kiln's cache, which is off or cannot be written; set "
        "KILN_CACHE_DIR to a folder");
  }
  for (const Path& folder : toolkit_folders()) headers.include_dirs.push_back(folder);
  return headers.include_dirs;
}

std::vector<HostSource> Project::host_sources() {
  std::vector<HostSource> sources;
  std::string all_text;
  std::vector<std::string> hccl_types;
  for (const Path& path : sources_in(folder_ / "op_host")) {
    const Path relative = path.lexically_relative(folder_);
    const std::string text = read_text_file(path);
    if (serves_other_tools(relative, text) || serves_other_chip(path)) continue;
    const bool only_infers =
        has_part(relative.native(), "infer") || has_part(relative.native(), "_proto");
    sources.push_back({path, !only_infers || has_part(text, "OP_ADD(")});
    all_text += text;
    if (has_part(text, "HcclGroup("))
      std::ranges::copy(named_by(text, "OP_ADD("), std::back_inserter(hccl_types));
  }
  const std::vector<std::string> types = named_by(all_text, "OP_ADD(");
  if (types.empty()) {
    throw InputError(fmt::format(
        "{}: no source in op_host/ defines an operator with OP_ADD; host code that launches its "
        "kernel itself builds with `kiln cc`",
        folder_.native()));
  }
  if (hccl_types.size() == types.size()) {
    throw InputError(
        fmt::format("{}: {} talks to other devices through HCCL, which Kiln does not emulate",
                    folder_.native(), types[0]));
  }
  if (!hccl_types.empty()) return without_functions_of(hccl_types, sources);
  // A family of operators may keep its tiling or inference in a folder beside theirs.
  for (const auto& [what, setter] :
       {std::pair("OPTILING", "SetTiling("), {"INFERSHAPE", "SetInferShape("}}) {
    if (registers(all_text, types[0], what) || has_part(all_text, setter)) continue;
    for (const Path& path : repository_.sources_under(folder_.parent_path())) {
      if (has_part(path.native(), "/op_kernel") || !registers(read_text_file(path), types[0], what))
        continue;
      if (std::ranges::count(sources, path, &HostSource::path) == 0)
        sources.push_back({path, false});
    }
  }
  return sources;
}

Paths Project::sources_mentioning(const std::set<std::string>& names,
                                  const std::set<Path>& headers) {
  std::set<Path> folders;
  for (const Path& header : headers) folders.insert(sources_folder_of(header));
  std::set<Path> found;
  for (const Path& folder : folders) {
    for (const Path& path : sources_in(folder)) {
      if (has_part(path.native(), "/op_kernel")) continue;
      const std::string text = read_text_file(path);
      if (serves_other_tools(path.lexically_relative(folder), text)) continue;
      // Its registration would replace this chip's.
      if (serves_other_chip(path) && has_part(text, "IMPL_OP")) continue;
      if (std::ranges::any_of(names, [&](const auto& name) { return has_part(text, name); }))
        found.insert(path);
    }
  }
  return {found.begin(), found.end()};
}

Path Project::kernel_source(const std::string& name) const {
  const Path named = (folder_ / "op_kernel" / name).replace_extension(".cpp");
  if (Path(name).has_extension() && fs::is_regular_file(named)) return named;
  Paths sources = sources_in(folder_ / "op_kernel");
  std::erase_if(sources, [&](const Path& path) { return serves_other_chip(path); });
  for (const Path& wanted : {Path(name).stem(), folder_.filename()}) {
    const auto found = std::ranges::find(sources, wanted, &Path::stem);
    if (found != sources.end()) return *found;
  }
  if (sources.size() == 1) return sources.front();
  throw InputError(
      fmt::format("{}: op_kernel/ has no {}; give the kernel's file that name, or name it in the "
                  "OpDef with ExtendCfgInfo(\"opFile.value\", ...)",
                  folder_.native(), named.filename().native()));
}

std::string snake_case(std::string_view type) {
  const auto is_upper = [&](size_t i) {
    return std::isupper(static_cast<unsigned char>(type[i])) != 0;
  };
  std::string name;
  for (size_t i = 0; i < type.size(); ++i) {
    const bool ends_acronym =
        i + 1 < type.size() && std::islower(static_cast<unsigned char>(type[i + 1])) != 0;
    if (i > 0 && is_upper(i) && (!is_upper(i - 1) || ends_acronym)) name += '_';
    name += type[i];
  }
  return lower_case(name);
}

Paths toolkit_folders() {
  const Path toolkit = Path(compiler::data_folder()) / "include/toolkit";
  return {toolkit, toolkit / "exe_graph", toolkit / "op_common", toolkit / "op_common/op_host"};
}

}  // namespace kiln::op
