#include "isa/types/types.h"

namespace kiln {

KILN_NAMES(Type, "none", "f32", "f16", "bf16", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64",
           "i4", "e4m3", "e5m2", "hif8", "e8m0", "e2m1", "e1m2", "e2m3", "e3m2")
KILN_NAMES(Space, "gm", "ub", "l1", "l0a", "l0b", "l0c", "bt", "fb", "l0a_scale", "l0b_scale",
           "ssbuf", "status", "local")
KILN_NAMES(Pipe, "s", "v", "m", "mte1", "mte2", "mte3", "fix", "all")
KILN_NAMES(Layout, "none", "nd", "dn", "nz", "zz", "zn", "nn")
KILN_NAMES(CoreKind, "aic", "aiv")
KILN_NAMES(KernelKind, "unspecified", "aic", "aiv", "mix")

}  // namespace kiln
