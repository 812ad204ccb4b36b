// The dialect's markers, as firmware/include/kiln/dialect.h leaves them in preprocessed text.
#pragma once

#include "tools/compiler/declarations.h"
#include "tools/compiler/rewrite.h"

namespace kiln::compiler {

// Marked for the cores. It may be marked for the host too.
bool is_device_function(const Tokens& tokens, const Declaration& declared);
bool is_device_only(const Tokens& tokens, const Declaration& declared);
bool is_kernel(const Tokens& tokens, const Declaration& declared);

// Whether a marker starts at this token.
bool is_marker(const Tokens& tokens, size_t at);

// The last step of rewriting: each marker becomes what clang should see.
std::string replace_markers(std::string_view text, const Rewriting& how);

}  // namespace kiln::compiler
