#include "tools/compiler/preprocess.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>

#include "isa/support/files.h"
#include "tools/compiler/ascendc.h"
#include "tools/compiler/builtins.h"
#include "tools/compiler/tokens.h"
#include "tools/compiler/toolchain.h"
#include "tools/compiler/user_files.h"

namespace kiln::compiler {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMaxPreprocessedBytes = uint64_t{256} << 20;
constexpr std::string_view kGeneratedFolder = "/kiln/include/generated/";

Arguments predefined_macros(Side side, const Options& options) {
  const unsigned npu_arch = options.npu_arch;
  Arguments names{"__KILN__=1", fmt::format("KILN_ARCH={}", npu_arch)};
  if (!options.ascendc.empty()) names.emplace_back("KILN_VENDOR_LIBRARY");
  if (options.pure_simt) names.emplace_back("__NPU_COMPILER_INTERNAL_PURE_SIMT__");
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

// Reads clang's line markers for what was included, and gives each library header one spelling.
class Includes {
 public:
  Includes(const Options& options, const WorkFolder& work, UserFiles& user, Preprocessed& result)
      : work_(fs::canonical(work.path()).string() + "/"), user_(user), result_(result) {
    for (const std::string& folder : ascendc_folders(options)) result.library_roots.insert(folder);
  }

  void read(std::string_view text) {
    result_.bytes.reserve(text.size());
    for (size_t at = 0; at < text.size();) {
      const size_t next = std::min(text.find("\n# ", at), text.size() - 1) + 1;
      const std::string_view piece = text.substr(at, next - at);
      const auto marker = parse_line_marker(piece.substr(0, piece.find('\n')));
      at = next;
      if (!marker || marker->file.starts_with('<')) {
        result_.bytes += piece;
        continue;
      }
      const auto [known, is_new] = names_.try_emplace(marker->file);
      if (is_new) known->second = add(*marker);
      if (!marker->system || known->second.find_first_of("\"\\\n") != std::string::npos) {
        result_.bytes += piece;
      } else {
        const size_t flags = piece.rfind('"', piece.find('\n'));
        result_.bytes +=
            fmt::format("# {} \"{}{}", marker->line, known->second, piece.substr(flags));
      }
    }
  }

 private:
  [[nodiscard]] bool in_library(const std::string& file) const {
    return std::ranges::any_of(result_.library_roots,
                               [&](const std::string& root) { return file.starts_with(root); });
  }

  // Thousands of headers lie in a few folders, each of which is resolved once.
  std::string canonical(const fs::path& file) {
    std::error_code absent;
    if (fs::is_symlink(file, absent)) return fs::weakly_canonical(file, absent);
    const auto [folder, is_new] = folders_.try_emplace(file.parent_path());
    if (is_new) folder->second = fs::weakly_canonical(folder->first, absent);
    return folder->second / file.filename();
  }

  std::string add(const LineMarker& marker) {
    std::string file = marker.system ? canonical(marker.file) : marker.file;
    if (file.starts_with(work_)) return std::string(kGeneratedFolder) + file.substr(work_.size());
    result_.inputs.insert(file);
    if (in_library(file)) return file;
    // PTO's tile library has no other sign of being one.
    if (marker.system || file.ends_with("/pto/pto-inst.hpp")) {
      result_.library_roots.insert(fs::absolute(file).lexically_normal().remove_filename());
    }
    if (!marker.system && !file_stamp(file).empty())
      user_.follow(file);  // a macro may have named it
    return file;
  }

  std::string work_;
  UserFiles& user_;
  Preprocessed& result_;
  std::map<std::string, std::string> names_;  // from clang's spelling to the one that is kept
  std::map<std::string, fs::path> folders_;
};

}  // namespace

Arguments ascendc_folders(const Options& options) {
  const Arguments own{data_folder() + "/include/", std::string(kGeneratedFolder)};
  if (options.ascendc.empty()) return own;
  return own + Arguments{options.ascendc + "/include/", options.ascendc + "/impl/"};
}

Arguments clang_for(Side side) {
  const Arguments command{clang_path(), "-std=c++17", "-fsigned-char", "-fno-color-diagnostics",
                          // What the vendor's compiler, an older clang, lets pass.
                          "-Wno-missing-template-arg-list-after-template-kw",
                          "-Wno-enum-constexpr-conversion", "-Wno-invalid-constexpr",
                          "-Wno-invalid-source-encoding", "-Wno-vla-cxx-extension",
                          "-Wno-unused-command-line-argument"};
  if (side == Side::host || side == Side::plain_host) {
    // Each operation on half is rounded, as on the device, whose results hosts compare with theirs.
    return command + Arguments{"-fPIC", "-Xclang", "-ffloat16-excess-precision=none"};
  }
  device_libgcc_path();
  // SYCL mode is only there for its rules on address spaces.
  return command + Arguments{"--target=aarch64-linux-gnu",
                             "-march=armv8-a",
                             "-fno-pic",
                             "-Xclang",
                             "-fsycl-is-device",
                             "-Xclang",
                             "-aux-triple",
                             "-Xclang",
                             "aarch64-linux-gnu",
                             "-U__SYCL_DEVICE_ONLY__"};
}

Arguments search_flags(const Options& options, const WorkFolder& work, Product& product) {
  Arguments flags;
  for (const std::string& define : options.defines) flags.push_back("-D" + define);
  for (const std::string& folder : options.include_dirs) flags = flags + Arguments{"-I", folder};
  write_file(work.file("kiln_builtins.h"), builtins_header());
  const std::string include = data_folder() + "/include";
  Arguments library{include, include + "/toolkit", work.path()};
  if (!options.ascendc.empty()) {
    library = derive_ascendc_headers(options.ascendc, work.path(), product.inputs) + library;
  }
  for (const std::string& folder : library) flags = flags + Arguments{"-isystem", folder};
  return flags;
}

Preprocessed preprocess(const std::string& path, Side side, const Options& options) {
  const WorkFolder work;
  Preprocessed result;
  UserFiles user(options.include_dirs, work, result);
  user.follow(path);
  const char* first = side == Side::plain_host ? "kiln/dialect.h" : "kiln/prelude.h";
  result.warnings = run_or_throw(clang_for(side) + predefined_macros(side, options) +
                                 Arguments{"-include", first} + options.flags +
                                 search_flags(options, work, result) + user.remapping_flags() +
                                 Arguments{"-w", "-E", "-o", work.file("out.ii"), "-x", "c++",
                                           path.starts_with('-') ? "./" + path : path});
  Includes(options, work, user, result).read(read_file(work.file("out.ii"), kMaxPreprocessedBytes));
  return result;
}

Arguments cache_key(const char* purpose, const Arguments& paths, const Options& options) {
  static const std::string own_stamp = file_stamp(own_path());
  Arguments key{purpose,
                own_stamp,
                file_stamp(clang_path()),
                fs::current_path(),
                options.ascendc,
                fmt::format("{} {} {} {} {}", options.npu_arch, name_of(options.cores),
                            options.optimisation, options.auto_sync, options.pure_simt)};
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
    const char* value = std::getenv(variable);
    key.emplace_back(value != nullptr ? value : "");
  }
  for (const Arguments* list : {&paths, &options.defines, &options.include_dirs, &options.flags}) {
    key = key + *list + Arguments{""};
  }
  return key;
}

}  // namespace kiln::compiler
