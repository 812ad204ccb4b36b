// Clang's preprocessor, set up for one side of a program.
#pragma once

#include "tools/compiler/cache.h"
#include "tools/compiler/compile.h"
#include "tools/compiler/process.h"

namespace kiln::compiler {

enum class Side : uint8_t {
  aic,
  aiv,
  host,
  plain_host,  // without the prelude: for a file that may be ordinary C++
};

struct Preprocessed : Product {
  // The folders of all the headers that are not the user's, each with a slash at its end.
  std::set<std::string> library_roots = {};
};

// Here and below, `options` has been through with_ascendc_located.
Preprocessed preprocess(const std::string& path, Side side, const Options& options);

// The folders of Ascend C and the intrinsics, as Rewriting::library wants them.
Arguments ascendc_folders(const Options& options);

// Clang, with the target and the language of that side.
Arguments clang_for(Side side);
// -D and -I, the user's and Kiln's. Headers that have to be generated are written to `work`.
Arguments search_flags(const Options& options, const WorkFolder& work, Product& product);

// All that decides the result of compiling `paths`, apart from the content of files.
Arguments cache_key(const char* purpose, const Arguments& paths, const Options& options);

}  // namespace kiln::compiler
