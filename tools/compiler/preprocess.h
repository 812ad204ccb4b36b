// Clang's preprocessor, set up for one side of a program.
#pragma once

#include <set>

#include "tools/compiler/compile.h"
#include "tools/compiler/process.h"

namespace kiln::compiler {

enum class Side : uint8_t {
  aic,
  aiv,
  host,
  plain_host,  // without the prelude: for a file that may be ordinary C++
};

struct Preprocessed {
  std::string text;
  std::string warnings;
  std::set<std::string> inputs;  // as Product::inputs
};

Preprocessed preprocess(const std::string& path, Side side, const Options& options);

// Clang, with the target and the language of that side.
Arguments clang_for(Side side);
// -D and -I, the user's and Kiln's.
Arguments search_flags(const Options& options);

// All that decides the result of compiling `paths`, apart from the content of files.
Arguments cache_key(const char* purpose, const Arguments& paths, const Options& options);

}  // namespace kiln::compiler
