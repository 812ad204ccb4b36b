// The device side of compilation: sources to one image.
#pragma once

#include "tools/compiler/cache.h"
#include "tools/compiler/compile.h"
#include "tools/compiler/preprocess.h"

namespace kiln::compiler {

// Not cached as a whole. The bytes are empty if the sources hold no kernel.
Product build_image(const Arguments& paths, const Options& options);

// As compile_image, for several files.
Product cached_image(const Arguments& paths, const Options& options);

// Compiles preprocessed text to an object file, unless the cache has it.
Product compile_text(const std::string& text, const Arguments& command);

}  // namespace kiln::compiler
