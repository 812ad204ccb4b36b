// From the records that a linked image's kernels left, to its kernel list.
#pragma once

#include <string>

#include "isa/types/types.h"
#include "tools/compiler/elf_file.h"

namespace kiln::compiler {

// By Kernel::source_name.
using KnownKinds = std::map<std::string, KernelKind>;

// The text of `.kiln.info` (docs/image.md). A kernel that declares no kind of core gets
// `fallback`, or if that is unspecified too, its known kind or the one that its instructions need.
// A `source` record gives each kernel's __PRETTY_FUNCTION__, by which a host program knows it.
std::string describe_kernels(const ElfFile& image, KernelKind fallback, const KnownKinds& known);

}  // namespace kiln::compiler
