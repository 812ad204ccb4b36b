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
  // The vendor's Ascend C: a source checkout or an installed toolkit. If this and KILN_ASCENDC
  // are both empty, Kiln's own library is used.
  std::string ascendc = {};
  int optimisation = 1;   // 0 to 2
  bool auto_sync = true;  // false: the image asks for `--sync manual`
  bool pure_simt = false;
};

// Results are cached by content. Throws InputError with clang's messages. If `warnings` is given,
// it receives what clang said about a source that did compile.
std::string compile_image(const std::string& path, const Options& options = {},
                          std::string* warnings = nullptr);

}  // namespace kiln::compiler
