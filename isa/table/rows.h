// The rows by name, for code that treats one instruction specially. Prefer a Trait where several
// qualify: whatever includes this is rebuilt with the table.
#pragma once

#include "isa/table/op.h"

namespace kiln::isa {

enum class Row : uint16_t {
#define KILN_OP(opcode, level, identifier, ...) identifier,
#include "isa/table/ops.def"
#undef KILN_OP
};

}  // namespace kiln::isa
