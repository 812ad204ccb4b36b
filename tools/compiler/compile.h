// From C++ in the Ascend dialect to the bytes of an ELF image.
#pragma once

#include <string>
#include <vector>

#include "isa/types/types.h"

namespace kiln::compiler {

struct Options {
  std::vector<std::string> defines = {};  // NAME or NAME=VALUE
  std::vector<std::string> include_dirs = {};
  unsigned npu_arch = 2201;                    // Profile::npu_arch
  KernelKind cores = KernelKind::unspecified;  // unspecified: as each kernel declares or needs
  std::vector<std::string> flags = {};         // for clang, after Kiln's own
};

// Results are cached by content. Throws InputError with clang's messages. If `warnings` is given,
// it receives what clang said about a source that did compile.
std::string compile_image(const std::string& path, const Options& options = {},
                          std::string* warnings = nullptr);

}  // namespace kiln::compiler
