#include "tools/compiler/preprocess.h"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <map>

#include "isa/support/error.h"
#include "isa/support/files.h"
#include "isa/support/text.h"
#include "tools/compiler/builtins.h"
#include "tools/compiler/cache.h"
#include "tools/compiler/tokens.h"
#include "tools/compiler/toolchain.h"

namespace kiln::compiler {
namespace {

constexpr uint64_t kMaxPreprocessedBytes = uint64_t{256} << 20;
constexpr std::string_view kGeneratedFolder = "kiln/include/generated";

Arguments architecture_macros(Side side, unsigned npu_arch) {
  Arguments names{"__KILN__=1", fmt::format("KILN_ARCH={}", npu_arch)};
  if (side == Side::host) names = names + Arguments{"__CCE__", "__NPU_HOST__", "__ASC_NPU_HOST__"};
  if (side == Side::aic || side == Side::aiv) {
    const unsigned core = npu_arch == 2201 ? 220 : 310;
    const char* kind = side == Side::aic ? "CUBE" : "VEC";
    names = names + Arguments{"__CCE__",
                              "__CCE_IS_AICORE__",
                              "__NPU_DEVICE__",
                              fmt::format("__NPU_ARCH__={}", npu_arch),
                              fmt::format("__CCE_AICORE__={}", core),
                              fmt::format("__DAV_{}__", kind),
                              fmt::format("__DAV_C{}__", core),
                              fmt::format("__DAV_C{}_{}__", core, kind)};
  }
  for (std::string& name : names) name.insert(0, "-D");
  return names;
}

// The files that the line markers name, and whether each is a system header.
std::map<std::string, bool> included_files(std::string_view text) {
  std::map<std::string, bool> files;
  for (size_t at = 0; at < text.size();) {
    const size_t end = std::min(text.find('\n', at), text.size());
    const auto marker = parse_line_marker(text.substr(at, end - at));
    if (marker && !marker->file.starts_with('<')) files[marker->file] |= marker->system;
    at = end + 1;
  }
  return files;
}

// The files that clang's errors blame, none of them taken for a system header.
std::map<std::string, bool> blamed_files(std::string_view errors) {
  constexpr std::string_view kWrongEncoding = "byte order mark detected in '";
  std::map<std::string, bool> files;
  for (std::string_view line : split(errors, '\n')) {
    if (const size_t at = line.find(kWrongEncoding); at != std::string_view::npos) {
      line.remove_prefix(at + kWrongEncoding.size());
      files.emplace(line.substr(0, line.rfind('\'')), false);
    } else if (const size_t end = line.find(" error: "); end != std::string_view::npos) {
      line = line.substr(0, end);  // FILE:LINE:COLUMN:
      for (int fields = 0; fields < 3; ++fields) line = line.substr(0, line.rfind(':'));
      files.emplace(line, false);
    }
  }
  return files;
}

// The files that would have been included instead of `file`, had they existed.
void add_rivals(const std::string& file, const Arguments& search, std::set<std::string>& inputs) {
  for (size_t found = 0; found < search.size(); ++found) {
    if (!file.starts_with(search[found] + "/")) continue;
    for (size_t earlier = 0; earlier < found; ++earlier) {
      inputs.insert(search[earlier] + file.substr(search[found].size()));
    }
  }
}

// Clang reads only UTF-8. Gives the flags that show it a converted copy, if the file needs one.
Arguments transcode(const std::string& path, const WorkFolder& work) {
  if (file_stamp(path).empty()) return {};
  const std::string bytes = read_file(path, kMaxTextFileBytes);
  const std::string text = normalise_text(bytes);
  if (text == bytes) return {};
  const std::string copy = work.file(digest(path));
  write_file(copy, text);
  return {"-Xclang", "-remap-file", "-Xclang", path + ";" + copy};
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
}

}  // namespace

Arguments clang_for(Side side) {
  Arguments command{clang_path(), "-std=c++17", "-fsigned-char", "-fno-color-diagnostics"};
  if (side == Side::host || side == Side::plain_host) return command + Arguments{"-fPIC"};
  device_libgcc_path();
  return command + Arguments{"--target=aarch64-linux-gnu", "-march=armv8-a", "-fno-pic"};
}

Arguments search_flags(const Options& options) {
  Arguments flags;
  for (const std::string& define : options.defines) flags.push_back("-D" + define);
  for (const std::string& folder : options.include_dirs) flags = flags + Arguments{"-I", folder};
  return flags + Arguments{"-I", data_folder() + "/include"};
}

Preprocessed preprocess(const std::string& path, Side side, const Options& options) {
  read_file(path, kMaxTextFileBytes);  // for its message
  const WorkFolder work;
  const std::string include = data_folder() + "/include";
  write_file(work.file("kiln_builtins.h"), builtins_header());
  const char* first = side == Side::plain_host ? "/kiln/dialect.h" : "/kiln/prelude.h";
  Arguments command =
      clang_for(side) + architecture_macros(side, options.npu_arch) + search_flags(options) +
      Arguments{"-I", work.path(), "-include", include + first, "-w"} + options.flags +
      transcode(path, work) + Arguments{"-E", "-o",  work.file("out.ii"),
                                        "-x", "c++", path.starts_with('-') ? "./" + path : path};
  Preprocessed result;
  // Only a run shows which headers need converting, and converted ones may include others.
  std::set<std::string> seen{path};
  for (size_t before = 0; before != command.size();) {
    before = command.size();
    const Finished run = run_program(command);
    result.warnings = run.output;
    if (run.ok) {
      result.text = read_file(work.file("out.ii"), kMaxPreprocessedBytes);
      replace_all(result.text, work.path(), kGeneratedFolder);
    }
    for (const auto& [file, system] :
         run.ok ? included_files(result.text) : blamed_files(run.output)) {
      if (system || file.starts_with(include) || !seen.insert(file).second) continue;
      command = command + transcode(file, work);
    }
    if (!run.ok && before == command.size()) throw InputError(run.output);
  }

  const std::string beside = std::filesystem::path(path).parent_path();
  const Arguments search =
      Arguments{beside.empty() ? "." : beside} + options.include_dirs + Arguments{include};
  for (const auto& [file, system] : included_files(result.text)) {
    if (file.starts_with(kGeneratedFolder)) continue;
    result.inputs.insert(file);
    if (!system) add_rivals(file, search, result.inputs);
  }
  return result;
}

Arguments cache_key(const char* purpose, const Arguments& paths, const Options& options) {
  Arguments key{purpose,
                file_stamp(own_path()),
                file_stamp(clang_path()),
                std::filesystem::current_path(),
                std::to_string(options.npu_arch),
                std::string(name_of(options.cores))};
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
    const char* value = std::getenv(variable);
    key.emplace_back(value != nullptr ? value : "");
  }
  return key + paths + search_flags(options) + options.flags;
}

}  // namespace kiln::compiler
