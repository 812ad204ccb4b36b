// Kernels count SSBuffer from address 0, where Kiln has UB. So a cast to an `__ssbuf__` pointer
// goes through kiln::SsbufAddress, which moves a number into SSBuffer's window.
#pragma once

#include "tools/compiler/tokens.h"

namespace kiln::compiler {

void move_ssbuf_casts(const Tokens& tokens, Edits& edits);

}  // namespace kiln::compiler
