#include "tools/compiler/command.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "isa/support/error.h"
#include "tools/compiler/declarations.h"

namespace kiln::compiler {
namespace {

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

KernelKind parse_cores(const std::string& name) {
  const auto kind = parse_name<KernelKind>(name);
  if (kind && *kind != KernelKind::unspecified) return *kind;
  throw InputError(fmt::format("--cores takes aic, aiv or mix, not '{}'", name));
}

// dav-2201, dav-3510, or dav-c220 and dav-c310, which may end in -vec or -cube.
void set_architecture(std::string_view name, Options& options) {
  if (starts_with_any(name, {"dav-2201", "dav-c220"})) {
    options.npu_arch = 2201;
  } else if (starts_with_any(name, {"dav-3510", "dav-c310"})) {
    options.npu_arch = 3510;
  } else {
    throw InputError(fmt::format("Kiln emulates dav-2201 and dav-3510, not '{}'", name));
  }
  if (name.starts_with("dav-c")) options.cores = KernelKind::mix;
  if (name.ends_with("-vec")) options.cores = KernelKind::aiv;
  if (name.ends_with("-cube")) options.cores = KernelKind::aic;
}

class Parser {
 public:
  explicit Parser(const Arguments& arguments) : arguments_(arguments) {}

  Command parse() {
    for (; at_ < arguments_.size(); ++at_) {
      if (!arguments_[at_].starts_with('-')) {
        file(arguments_[at_]);
      } else if (!own_flag() && !vendor_flag()) {
        clang_flag();
      }
    }
    return std::move(command_);
  }

 private:
  // The value of `-o X`, `-oX`, `--chip X` or `--chip=X`, if this argument is that flag.
  std::optional<std::string> value(std::string_view flag) {
    const std::string& argument = arguments_[at_];
    if (!argument.starts_with(flag)) return std::nullopt;
    if (argument.size() == flag.size()) {
      if (++at_ == arguments_.size()) throw InputError(fmt::format("{} needs a value", flag));
      return arguments_[at_];
    }
    if (!flag.starts_with("--")) return argument.substr(flag.size());
    if (argument[flag.size()] == '=') return argument.substr(flag.size() + 1);
    return std::nullopt;
  }

  // Leaves the value in value_.
  bool takes(std::string_view flag) {
    const std::optional<std::string> found = value(flag);
    value_ = found.value_or("");
    return found.has_value();
  }

  void file(const std::string& path) {
    const std::string_view extension = std::string_view(path).substr(path.rfind('.') + 1);
    if (extension == "s" || extension == "S") {
      throw InputError(fmt::format("{} is assembly; use `kiln as`", path));
    }
    const bool ascend = is_one_of(extension, {"asc", "cce"});
    const bool is_source = ascend || is_one_of(extension, {"cpp", "cc", "cxx", "C", "c"});
    const Language language =
        ascend && language_ == Language::by_content ? Language::ascend : language_;
    command_.inputs.push_back({path, is_source, language});
  }

  bool own_flag() {
    Options& options = command_.options;
    if (arguments_[at_] == "-c") {
      command_.compile_only = true;
    } else if (is_one_of(arguments_[at_], {"-MD", "-MMD"})) {
      command_.write_dependencies = true;
    } else if (takes("-MF")) {
      command_.dependency_file = value_;
    } else if (takes("-MT")) {
      command_.dependency_target = value_;
    } else if (takes("--output") || takes("-o")) {
      command_.output = value_;
    } else if (takes("--chip")) {
      command_.chip = value_;
    } else if (takes("--cores")) {
      options.cores = parse_cores(value_);
    } else if (takes("-D")) {
      options.defines.push_back(value_);
    } else if (takes("-I") || takes("-isystem")) {
      options.include_dirs.push_back(value_);
    } else if (takes("-x")) {
      language_ = is_one_of(value_, {"asc", "cce"}) ? Language::ascend
                  : value_ == "none"                ? Language::by_content
                                                    : Language::plain;
    } else {
      return false;
    }
    return true;
  }

  bool vendor_flag() {
    if (takes("--npu-arch") || takes("--cce-aicore-arch")) {
      set_architecture(value_, command_.options);
      return true;
    }
    if (starts_with_any(arguments_[at_], {"--cce-no-dcache-flush", "--cce-pto-auto"})) {
      throw InputError(
          fmt::format("{} is not supported; run with KILN_EXIT_CACHE=invalidate or "
                      "KILN_SYNC=auto for its effect on caches or ordering",
                      arguments_[at_]));
    }
    if (arguments_[at_] == "-mllvm" && at_ + 1 < arguments_.size() &&
        arguments_[at_ + 1].starts_with("-cce-")) {
      ++at_;
      return true;
    }
    // These tune the vendor's code generator.
    if (starts_with_any(arguments_[at_], {"--cce-", "--asc-", "-Xhost-", "-Xaicore-"})) return true;
    if (!takes("-l")) return false;
    // libkiln stands in for the vendor's libraries.
    if (!is_one_of(value_, {"ascendcl", "acl_rt", "runtime", "runtime_camodel", "tiling_api",
                            "platform", "register", "c_sec", "nnopbase", "unified_dlog",
                            "graph_base", "ascendc_runtime", "ascendalog"})) {
      command_.inputs.push_back({"-l" + value_});
    }
    return true;
  }

  void clang_flag() {
    const std::string& flag = arguments_[at_];
    Arguments& both = command_.options.flags;
    if (is_one_of(flag, {"-include", "-iquote", "-idirafter", "-U"})) {
      both = both + Arguments{flag, *value(flag)};
    } else if (is_one_of(flag, {"-mllvm", "-Xclang"})) {
      command_.host_flags = command_.host_flags + Arguments{flag, *value(flag)};
    } else if (is_one_of(flag, {"-L", "-Xlinker", "-z"})) {
      command_.inputs.push_back({flag});
      command_.inputs.push_back({*value(flag)});
    } else if (starts_with_any(flag, {"-Wl,", "-L"}) ||
               is_one_of(flag, {"-shared", "-s", "-rdynamic"})) {
      command_.inputs.push_back({flag});
    } else if (is_one_of(flag, {"-E", "-S", "-M", "-MM"})) {
      throw InputError(fmt::format("`kiln cc` does not take {}; `kiln dis` shows an image", flag));
    } else if (flag.starts_with("-std=") && (flag.ends_with("11") || flag.ends_with("14"))) {
      return;  // Kiln's headers need the default, C++17
    } else if (starts_with_any(flag, {"-std=", "-U", "-Wno-", "-ferror-limit", "-ftemplate-"}) ||
               flag == "-w") {
      both.push_back(flag);
    } else if (flag != "-MP") {
      command_.host_flags.push_back(flag);
    }
  }

  const Arguments& arguments_;
  size_t at_ = 0;
  std::string value_;
  Language language_ = Language::by_content;
  Command command_;
};

}  // namespace

Command parse_command(const Arguments& arguments) { return Parser(arguments).parse(); }

}  // namespace kiln::compiler
