#include "tools/compiler/flags.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/support/error.h"
#include "isa/support/text.h"

namespace kiln::compiler {
namespace {

// In each list, a pattern that ends in * matches any rest.
constexpr std::string_view kWithoutEffect =
    "--cce-aicore-lang --asc-aicore-lang --cce-aicore-only --cce-fatobj-link --cce-pto-enable "
    "--cce-enable-print --cce-res-usage --cce-mask-opt* --cce-simd-vf-fusion* --cce-long-call* "
    "--cce-long-scbz* --cce-aicore-jump-expand* --cce-aicore-or-combine* --cce-debug-mode* "
    "--cce-ignore-always-inline* --cce-disable-kernel-global-attr-check --cce-enable-sanitizer "
    "--cce-enable-oom --sanitizer --run-mode=sim --run-mode=npu --gcc-toolchain=* -dc -MP "
    "-std=c++11 -std=c++14 -std=gnu++11 -std=gnu++14";

constexpr std::string_view kForLinker =
    "-Wl,* -L* -shared --shared -s -rdynamic -static-* -pie -no-pie";

constexpr std::string_view kForHost =
    "-O* -g* -m* -W* -v -pthread -pipe -pedantic* -pg -fPIC -fpic -fPIE -fpie -fno-pie -fno-PIE "
    "-flto* "
    "-fstack-* -fno-stack-* -fcf-protection* -fvisibility* -fsanitize* -fno-sanitize* -fopenmp* "
    "-fprofile-* -fcoverage-* -ftest-coverage --coverage -fexceptions -fno-omit-frame-pointer "
    "-fomit-frame-pointer -fasynchronous-unwind-tables -fuse-ld=* -ftrapv -fstrict-aliasing "
    "-fdiagnostics-color* -fcolor-diagnostics -stdlib=* --sysroot* --target*";

constexpr std::string_view kToolkitLibraries =
    "ascendcl acl_rt runtime runtime_camodel tiling_api platform register c_sec nnopbase "
    "unified_dlog graph_base ascendc_runtime ascendalog ascend_dump error_manager profapi "
    "ge_common_base mmpa";

constexpr std::pair<std::string_view, std::string_view> kRefused[] = {
    {"--cce-no-dcache-flush*", "run with --exit-cache invalidate or KILN_EXIT_CACHE=invalidate"},
    {"--cce-pto-auto*", "run with --sync auto or KILN_SYNC=auto for its effect on ordering"},
    {"-E -S -M -MM -emit-* -save-temps* -###", "`kiln dis` shows an image"},
    {"-lib --cce-build-static-lib", "compile with -c, and collect the objects with `ar`"},
    {"--cce-aicpu*", "Kiln has no AI CPU"},
    {"--run-mode=*", "every program runs on the emulator"},
    {"--cce-* --asc-* -Xhost-* -Xaicore-*", "docs/cpp.md lists the vendor's flags that it takes"},
};

bool matches_list(std::string_view flag, std::string_view patterns) {
  return std::ranges::any_of(split(patterns, ' '), [&](std::string_view pattern) {
    return pattern.ends_with('*') ? flag.starts_with(pattern.substr(0, pattern.size() - 1))
                                  : flag == pattern;
  });
}

}  // namespace

FlagUse use_of_flag(std::string_view flag) {
  if (matches_list(flag, kWithoutEffect)) return FlagUse::no_effect;
  for (const auto& [patterns, remedy] : kRefused) {
    if (!matches_list(flag, patterns)) continue;
    throw InputError(fmt::format("`kiln cc` does not take {}; {}", flag, remedy));
  }
  if (matches_list(flag, kForLinker)) return FlagUse::linker;
  if (flag.starts_with("-Wno-")) return FlagUse::both_sides;
  return matches_list(flag, kForHost) ? FlagUse::host_only : FlagUse::both_sides;
}

bool is_toolkit_library(std::string_view name) { return matches_list(name, kToolkitLibraries); }

}  // namespace kiln::compiler
