// From assembly source to the bytes of an ELF image.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "isa/types/types.h"

namespace kiln::isa {
struct AutoSync;
}

namespace kiln::linker {

struct AssemblyOptions {
  std::vector<std::string> defines = {};  // NAME or NAME=VALUE
  std::vector<std::string> include_dirs = {};
  std::string chip = "220x";                            // chooses the link script
  std::array<uint64_t, kSpaceCount> buffer_bytes = {};  // a profile's sizes; 0: the script's
  KernelKind cores = KernelKind::unspecified;           // for a file with no `.kernel`
};

// `path` names the source in errors and line tables, and anchors its includes.
// Throws one InputError that lists every error.
std::string assemble_and_link(const std::string& source, const std::string& path,
                              const AssemblyOptions& options = {},
                              isa::AutoSync* auto_sync = nullptr);

}  // namespace kiln::linker
