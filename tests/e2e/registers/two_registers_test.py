"""A RegTensor of two registers counts as one when its loads and stores are ordered."""
import numpy as np

from command_line import arguments, report_of, write

write("wide.cpp", """#include "kernel_operator.h"
using namespace AscendC::Reg;
__simd_vf__ void square(__ubuf__ int64_t* data, bool same) {
  RegTensor<int64_t, RegTraitNumTwo> first, second;
  MaskReg all = CreateMask<int64_t, MaskPattern::ALL, RegTraitNumTwo>();
  LoadAlign(first, data);
  Mul(first, first, first, all);
  Move(second, first);
  StoreAlign(data + 64, first, all);
  StoreAlign(data + 96, same ? first : second, all);
}
__global__ __vector__ void k(__gm__ int64_t* x, __gm__ int64_t* y, bool same) {
  __ubuf__ int64_t data[160];
  copy_gm_to_ubuf_align_v2(data, x, 0, 1, 512, 0, 0, false, 0, 512, 512);
  pipe_barrier(PIPE_ALL);
  asc_vf_call<square>(&data[0], same);
  pipe_barrier(PIPE_ALL);
  copy_ubuf_to_gm_align_v2(y, data + 64, 0, 1, 768, 0, 768, 768);
}""")
x = np.arange(64) - (3 << 28)
np.save("x.npy", x)


def findings(same, status):
    given = arguments("in:x.npy", "out:i64:96:y.npy", f"u8:{same}")
    return report_of("run", "wide.cpp", "--chip", "351x", *given, status=status)["findings"]


assert not findings(1, 0)
assert (np.load("y.npy") == np.concatenate([x[:32], x]) ** 2).all()
assert "can overtake the store" in findings(0, 1)[0]["message"]
