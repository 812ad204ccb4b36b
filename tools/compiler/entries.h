// What a kernel's definition becomes: an entry for the cores, or a stub for the host.
#pragma once

#include "tools/compiler/declarations.h"
#include "tools/compiler/rewrite.h"

namespace kiln::compiler {

// From __vector__, __cube__ or __mix__ on the kernel, or KERNEL_TASK_TYPE_DEFAULT inside it.
Cores declared_cores(const Tokens& tokens, const Declaration& kernel);

void write_entry(const Tokens& tokens, const Declaration& kernel, const Rewriting& how,
                 Edits& edits);

}  // namespace kiln::compiler
