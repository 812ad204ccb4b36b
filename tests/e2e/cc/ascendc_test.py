"""--ascendc, on a small library of our own that is laid out as the vendor's is."""
import os
import subprocess
from pathlib import Path

from command_line import kiln, report_of, run_tests, write

LIBRARY = {
    "include/kernel_operator.h": """\
#pragma once
#include "kernel_tiling/kernel_tiling.h"
#include "../impl/basic_api/signals.h"
namespace __asc_aicore {
template <class... Values> __aicore__ void printf_impl(__gm__ const char*, Values...) { absent(); }
template <class... Values> __aicore__ void say(__gm__ const char* format, Values... values) {
  printf_impl(format, values...);
}
template <class... Values> __aicore__ void printf(__gm__ const char* format, Values&&... values) {
  printf_impl(format, values...);
}
__aicore__ inline int width() { return 0; }
}
[[workgroup_local]] __gm__ uint64_t key;
__aicore__ inline int width(int given) { return given; }
""",
    "impl/basic_api/signals.h": """\
namespace AscendC {
__aicore__ inline void Signal() { set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0); }
__aicore__ inline void Unsupported(unknown_type) { unknown_intrinsic(); }
}
""",
    "include/adv_api/fold/fold.h": "constexpr int kFoldWidth = 8;\n",
    "include/adv_api/fold/fold_tilingdata.h": """\
BEGIN_TILING_DATA_DEF(FoldShape)
    TILING_DATA_FIELD_DEF(uint32_t, rows);
    TILING_DATA_FIELD_DEF_ARR(uint8_t, 4, steps);
END_TILING_DATA_DEF;
BEGIN_TILING_DATA_DEF(FoldTiling)
    TILING_DATA_FIELD_DEF_STRUCT(FoldShape, shape);
END_TILING_DATA_DEF;
""",
    "include/adv_api/tiling_api.h": "namespace AscendC { int GetFoldSize(int rows); }\n",
    "impl/adv_api/cmake/kernel_headers.cmake":
        "file(\n CREATE_LINK fold/fold.h\n ${BASE}/asc/include/adv_api/old_fold.h SYMBOLIC)\n",
    "impl/adv_api/tiling/fold.cpp":
        "namespace AscendC {\nint Pad(int);\nint GetFoldSize(int rows) { return Pad(rows); }\n}\n",
    "impl/adv_api/tiling/pad.cpp": "namespace AscendC {\nint Pad(int n) { return n + 7; }\n}\n",
    "impl/adv_api/tiling/unused.cpp": "#error only what a program needs is compiled\n",
}

PROGRAM = """\
#include "acl/acl.h"
#include "kernel_operator.h"
#include "lib/old_fold.h"
#include "tiling/tiling_api.h"
__aicore__ inline int rank() { return key; }
extern "C" long rank();
uint64_t& hosts_key = key;
__global__ __vector__ void k(AscendC::tiling::FoldTiling tiling) {
  say("%u %d %d\\n", tiling.shape.rows, int(sizeof tiling), rank() + width() + width(kFoldWidth));
}
int main() {
  aclInit(nullptr);
  aclrtSetDevice(0);
  k<<<1, nullptr, nullptr>>>({{uint32_t(AscendC::GetFoldSize(5))}});
  aclrtSynchronizeDevice();
  using namespace __asc_aicore;
  printf("host %d\\n", 1);
}
"""

for name, text in LIBRARY.items():
    write(f"tool kit/x86_64-linux/asc/{name}", text)
CHECKOUT = "tool kit/x86_64-linux/asc"


def test_a_program_uses_both_sides_of_the_library():
    second = write("second.asc", '#include "kernel_operator.h"\nuint64_t host() { return key; }')
    kiln("cc", write("fold.asc", PROGRAM), second, "--ascendc", "tool kit", "-o", "fold")
    assert subprocess.check_output(["./fold"], text=True) == "12 8 8\nhost 1\n"


def test_findings_name_the_users_line_whatever_the_folder_is_called():
    write("firmware/include/mine.h",
          '#include "kernel_operator.h"\n__aicore__ inline void start() { AscendC::Signal(); }')
    write("flag.cpp", '#include "firmware/include/mine.h"\n'
          "__global__ __vector__ void k() { start(); }")
    write("cases/flag.toml", f'version = 1\nkernel = "../flag.cpp"\nascendc = "../{CHECKOUT}"\n')
    (finding,) = report_of("run", "cases/flag.toml", status=1, says="Signal")["findings"]
    site = finding["sites"][0]
    assert (finding["kind"], Path(site["file"]).name, site["line"]) == ("flag", "mine.h", 2), site


def test_what_is_lacking_is_named_only_when_it_is_used():
    write("lacks.cpp", '#include "kernel_operator.h"\n'
          "__global__ __vector__ void k() { AscendC::Unsupported({}); }")
    os.environ["KILN_ASCENDC"] = CHECKOUT
    kiln("run", "lacks.cpp", status=2, says="unknown_intrinsic")
    os.environ["KILN_ASCENDC"] = "cases"
    kiln("run", "lacks.cpp", status=2, says=["KILN_ASCENDC cases", "include/kernel_operator.h"])
    del os.environ["KILN_ASCENDC"]


run_tests(globals())
