// The dialect's statements and expressions that C++ lacks.
#pragma once

#include "tools/compiler/rewrite.h"
#include "tools/compiler/tokens.h"

namespace kiln::compiler {

// Whether `<<<` starts at this token.
bool is_launch(const Tokens& tokens, size_t at);

// Launches; and for the cores on-chip variables, the vendor's assembly and the names of buffers.
void rewrite_statements(const Tokens& tokens, Target target, Edits& edits);

}  // namespace kiln::compiler
