// The host side of the vendor's library: tiling functions, sizes of temporaries, the platform.
// It has a hundred sources and a program needs a few, so each is compiled on first use and cached.
#pragma once

#include "tools/compiler/compile.h"
#include "tools/compiler/process.h"

namespace kiln::compiler {

// Arguments for clang's linker that supply the library's share of these undefined symbols; none
// without `options.ascendc`, which has been through with_ascendc_located. The files are in `work`.
// ElfFile::undefined_symbols lists an object's, and search_flags finds the library's headers.
Arguments host_library_objects(const Arguments& undefined, const Options& options,
                               const WorkFolder& work);

}  // namespace kiln::compiler
