#include "tools/compiler/toolchain.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "isa/support/error.h"
#include "isa/support/text.h"

namespace kiln::compiler {
namespace {

namespace fs = std::filesystem;

constexpr const char* kInstall =
    "install it with `sudo apt-get install clang-19 lld-19 libstdc++-12-dev-arm64-cross`";

bool is_program(const std::string& path) { return access(path.c_str(), X_OK) == 0; }

std::string find_program(const char* name, const char* variable) {
  if (const char* chosen = std::getenv(variable)) {
    if (is_program(chosen)) return chosen;
    throw InputError(fmt::format("{} is '{}', which is not a program", variable, chosen));
  }
  const char* search = std::getenv("PATH");
  for (const std::string_view folder : split(search != nullptr ? search : "/usr/bin", ':')) {
    std::string path = fmt::format("{}/{}", folder, name);
    // Kiln keeps a cache of its own.
    if (!folder.empty() && !folder.ends_with("/ccache") && is_program(path)) return path;
  }
  throw InputError(fmt::format("C++ kernels need {}, which is not on PATH; {}", name, kInstall));
}

std::string find_own_path() {
  Dl_info info;
  void* module = nullptr;
  dladdr1(reinterpret_cast<void*>(&own_path), &info, &module, RTLD_DL_LINKMAP);
  const char* name = module != nullptr ? static_cast<link_map*>(module)->l_name : "";
  std::error_code ignored;
  return fs::canonical(*name != 0 ? name : "/proc/self/exe", ignored);
}

// The first of `places`, tried from each folder above this program, that holds `proof`.
std::string find_nearby(std::initializer_list<const char*> places, const char* proof) {
  for (fs::path folder = fs::path(own_path()).parent_path();; folder = folder.parent_path()) {
    for (const char* place : places) {
      std::error_code ignored;
      if (fs::exists(folder / place / proof, ignored)) return fs::canonical(folder / place);
    }
    if (!folder.has_relative_path()) break;
  }
  throw InputError(fmt::format("cannot find Kiln's {} from {}; run `make` or `make install` again",
                               proof, own_path()));
}

}  // namespace

std::string clang_path() { return find_program("clang++-19", "KILN_CLANG"); }
std::string lld_path() { return find_program("ld.lld-19", "KILN_LLD"); }

std::string device_libgcc_path() {
  for (const char* parent :
       {"/usr/lib/gcc-cross/aarch64-linux-gnu", "/usr/lib/gcc/aarch64-linux-gnu"}) {
    std::error_code ignored;
    for (const auto& version : fs::directory_iterator(parent, ignored)) {
      if (fs::exists(version.path() / "libgcc.a", ignored)) return version.path() / "libgcc.a";
    }
  }
  throw InputError(fmt::format("C++ kernels need the A64 standard library; {}", kInstall));
}

// Found once, as the file may be replaced while it runs.
std::string own_path() {
  static const std::string path = find_own_path();
  return path;
}

std::string data_folder() {
  const fs::path include =
      find_nearby({"share/kiln/include", "firmware/include"}, "kernel_operator.h");
  return include.parent_path();
}

std::string library_folder() { return find_nearby({".", "lib"}, "libkiln.so"); }

}  // namespace kiln::compiler
