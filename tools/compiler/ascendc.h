// The user's own copy of the vendor's Ascend C library.
#pragma once

#include <set>

#include "tools/compiler/compile.h"
#include "tools/compiler/process.h"

namespace kiln::compiler {

// Sets `ascendc` to the folder that holds the library's include/ and impl/, looking below
// `options.ascendc` or else KILN_ASCENDC. Throws InputError that says what was looked for.
Options with_ascendc_located(Options options);

// Writes what the vendor's build would generate from the library at `root` into `folder`, and
// adds the files that this came from to `inputs`. Gives all the folders to search for headers.
Arguments derive_ascendc_headers(const std::string& root, const std::string& folder,
                                 std::set<std::string>& inputs);

}  // namespace kiln::compiler
