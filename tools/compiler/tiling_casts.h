// The vendor's CPU mode has no address spaces, and its unit tests read tiling data, which is in GM,
// through `reinterpret_cast<__ubuf__ Tiling*>((__ubuf__ uint8_t*)(pointer))`. Scalar code has one
// map of addresses, so the cast only has to get past the compiler.
#pragma once

#include "tools/compiler/tokens.h"

namespace kiln::compiler {

void allow_tiling_casts(const Tokens& tokens, Edits& edits);

}  // namespace kiln::compiler
