#include "tools/compiler/command.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "isa/support/error.h"
#include "isa/support/text.h"
#include "tools/compiler/flags.h"
#include "tools/compiler/tokens.h"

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

unsigned architecture_of_soc(std::string_view name) {
  const std::string soc = lower_case(name);
  if (starts_with_any(soc, {"ascend910b", "ascend910_93"})) return 2201;
  if (starts_with_any(soc, {"ascend950", "ascend910_95"})) return 3510;
  throw InputError(
      fmt::format("Kiln emulates Ascend910B, Ascend910_93 and Ascend950, not '{}'", name));
}

// `--flag`, or `--flag=on` and the like.
bool parse_switch(std::string_view flag) {
  const size_t equals = flag.find('=');
  if (equals == std::string_view::npos) return true;
  if (is_one_of(flag.substr(equals + 1), {"on", "true"})) return true;
  if (is_one_of(flag.substr(equals + 1), {"off", "false"})) return false;
  throw InputError(fmt::format("{}: the value is on or off", flag));
}

int optimisation_of(std::string_view flag) {
  if (flag == "-O0") return 0;
  return is_one_of(flag, {"-O2", "-O3", "-Ofast"}) ? 2 : 1;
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
    const std::string extension = lower_case(path.substr(path.rfind('.') + 1));
    if (extension == "s") {
      throw InputError(fmt::format("{} is assembly; use `kiln as`", path));
    }
    const bool ascend = is_one_of(extension, {"asc", "cce"});
    const bool is_source = ascend || is_one_of(extension, {"cpp", "cc", "cxx", "c"});
    const Language language =
        ascend && language_ == Language::by_content ? Language::ascend : language_;
    command_.inputs.push_back({path, is_source, language});
  }

  bool own_flag() {
    Options& options = command_.options;
    if (arguments_[at_] == "-c") {
      command_.compile_only = true;
    } else if (arguments_[at_] == "-fsyntax-only") {
      command_.check_only = true;
    } else if (is_one_of(arguments_[at_], {"-MD", "-MMD"})) {
      command_.write_dependencies = true;
    } else if (takes("-MF")) {
      command_.dependency_file = value_;
    } else if (takes("-MT") || takes("-MQ")) {
      command_.dependency_target = value_;
    } else if (takes("--output") || takes("-o")) {
      command_.output = value_;
    } else if (takes("--chip")) {
      command_.chip = value_;
    } else if (takes("--launch-headers")) {
      command_.launch_headers = value_;
    } else if (takes("--ascendc")) {
      options.ascendc = value_;
    } else if (takes("--cores")) {
      options.cores = parse_cores(value_);
    } else if (takes("-D")) {
      options.defines.push_back(value_);
    } else if (takes("-I")) {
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
    const std::string& flag = arguments_[at_];
    Options& options = command_.options;
    if (takes("--npu-arch") || takes("--cce-aicore-arch")) {
      set_architecture(value_, options);
      has_architecture_ = true;
    } else if (takes("--npu-soc")) {
      if (!has_architecture_) options.npu_arch = architecture_of_soc(value_);
    } else if (flag == "--cce-auto-sync" || flag.starts_with("--cce-auto-sync=")) {
      options.auto_sync = parse_switch(flag);
    } else if (flag == "--enable-simt") {
      options.pure_simt = true;
    } else if (flag == "--cce-disable-asc-reserved-ubuf") {
      options.defines.emplace_back("__ASC_DISABLE_RESERVED_UBUF__");
    } else if (flag == "--cce-disable-vf-stack-reserved-ubuf") {
      options.defines.emplace_back("__ASC_DISABLE_VF_STACK_RESERVED__");
    } else if (flag == "-Xhost-start") {
      flags_until("-Xhost-end", command_.host_flags);
    } else if (flag == "-Xaicore-start") {
      flags_until("-Xaicore-end", command_.core_flags);
    } else if (takes("-l")) {
      if (!is_toolkit_library(value_)) command_.inputs.push_back({"-l" + value_});
    } else {
      return false;
    }
    return true;
  }

  void flags_until(std::string_view last, Arguments& side) {
    for (++at_; at_ < arguments_.size() && arguments_[at_] != last; ++at_) {
      if (tunes_vendor_backend()) {
        ++at_;
      } else if (!arguments_[at_].starts_with("--") || !vendor_flag()) {
        if (use_of_flag(arguments_[at_]) != FlagUse::no_effect) side.push_back(arguments_[at_]);
      }
    }
  }

  [[nodiscard]] bool tunes_vendor_backend() const {
    return arguments_[at_] == "-mllvm" && at_ + 1 < arguments_.size() &&
           starts_with_any(arguments_[at_ + 1], {"-cce-", "--cce-"});
  }

  void clang_flag() {
    const std::string& flag = arguments_[at_];
    Arguments& both = command_.options.flags;
    if (flag.starts_with("-O")) command_.options.optimisation = optimisation_of(flag);
    if (tunes_vendor_backend()) {
      ++at_;
    } else if (is_one_of(flag, {"-include", "-imacros", "-iquote", "-idirafter", "-U"})) {
      both = both + Arguments{flag, *value(flag)};
    } else if (takes("-isystem")) {
      both = both + Arguments{"-isystem", value_};
    } else if (is_one_of(flag, {"-mllvm", "-Xclang"})) {
      command_.host_flags = command_.host_flags + Arguments{flag, *value(flag)};
    } else if (is_one_of(flag, {"-L", "-Xlinker", "-z"})) {
      command_.inputs.push_back({flag});
      command_.inputs.push_back({*value(flag)});
    } else if (const FlagUse use = use_of_flag(flag); use == FlagUse::linker) {
      command_.inputs.push_back({flag});
    } else if (use != FlagUse::no_effect) {
      (use == FlagUse::both_sides ? both : command_.host_flags).push_back(flag);
    }
  }

  const Arguments& arguments_;
  size_t at_ = 0;
  std::string value_;
  Language language_ = Language::by_content;
  bool has_architecture_ = false;
  Command command_;
};

}  // namespace

Command parse_command(const Arguments& arguments) { return Parser(arguments).parse(); }

}  // namespace kiln::compiler
