// From rewritten text to an object file.
#pragma once

#include "tools/compiler/cache.h"
#include "tools/compiler/process.h"

namespace kiln::compiler {

struct Instrumentation;

// Runs `command`, which is clang and its flags, unless the cache has the result.
Product compile_text(const std::string& text, const Arguments& command,
                     const Instrumentation* how = nullptr);

}  // namespace kiln::compiler
