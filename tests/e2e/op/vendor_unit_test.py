"""A CPU-mode test that includes its kernel, on a small library laid out as the vendor's is."""
import subprocess

from command_line import kiln, run_tests, write

write("library/include/kernel_type.h", """#pragma once
#if defined(__NPU_HOST__) || defined(__NPU_DEVICE__)
namespace AscendC { enum DataType { DT_BF16 = 27 }; }
#else
#define DT_BF16 27
#endif
""")
write("library/include/kernel_operator.h", """#pragma once
#include "kernel_type.h"
#define GM_ADDR __gm__ uint8_t*
namespace AscendC {
constexpr int AIC = 1;  // the built-in library has one too
namespace Reg { struct Trait {}; }
#ifdef __NPU_ARCH__
namespace MicroAPI = Reg;
#endif
}
""")
write("library/include/adv_api/tiling_api.h", "")
write("library/impl/basic_api/empty.h", "")
write("tiling.h", """#undef DT_BF16
#define DT_BF16 bfloat16_t
struct Tiling { int value; };
inline void read_tiling(Tiling* to, const uint8_t* from) { memcpy(to, from, sizeof *to); }
""")
write("kernel.cpp", """#include "kernel_operator.h"
#ifndef __CCE_AICORE__
static_assert(false, "a header that tiling code shares would put stand-ins here");
#endif
using namespace AscendC;
using MicroAPI::Trait;
using Element = bfloat16_t;
__global__ __aicore__ void store(GM_ADDR out) { *(__gm__ int*)out = 40 + sizeof(Element); }
""")
write("unit.cpp", """#include "tikicpulib.h"
#include "kernel.cpp"
int main() {
  int* out = (int*)GmAlloc(sizeof(int));
  SetKernelMode(KernelMode::AIV_MODE);
  ICPU_RUN_KF(store, 1, (uint8_t*)out);
  return *out;
}
""")


def test_the_host_compiles_what_was_written_for_the_cores():
    kiln("cc", "unit.cpp", "--chip", "351x", "--ascendc", "library",
         "-include", "kiln/operator_kernel.h", "-include", "tiling.h", "-o", "unit")
    assert subprocess.run(["./unit"]).returncode == 42


run_tests(globals())
