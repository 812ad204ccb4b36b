"""Fixes are tested by applying them, and by running the result on other shapes."""
import shutil
import subprocess
from pathlib import Path

from command_line import FIRMWARE, arguments, kiln, run_tests, write

HELPERS = """\
#include "kernel_operator.h"
__aicore__ inline void load(AscendC::LocalTensor<float> to, AscendC::GlobalTensor<float> from) {
  AscendC::DataCopy(to, from, 64);
}
__aicore__ inline void store(AscendC::GlobalTensor<float> to, AscendC::LocalTensor<float> from) {
  AscendC::DataCopy(to,
                    from, 64);
}
"""
KERNEL = """\
#include "helpers.h"
using namespace AscendC;
extern "C" __global__ __vector__ void k(__gm__ float* x, __gm__ float* y, uint32_t rounds,
                                        uint32_t doubled) {
  GlobalTensor<float> in, out;
  in.SetGlobalBuffer(x);
  out.SetGlobalBuffer(y);
  LocalTensor<float> t(TPosition::VECCALC, 0, 64);
  in.SetValue(0, 1.0f);  // stays in the DataCache
  for (uint32_t i = 0; i < rounds; ++i) {
    load(t, in);
    if (i < doubled) Muls(t, t, 2.0f, 64);
    store(out[i * 64], t);
  }
}
"""


def apply(diff):
    subprocess.run(["patch", "-p1", "--binary", "--quiet"], input=diff, check=True)


def diff_for(*words):
    done = kiln("fix", *words, says="has run again with no error")
    return done.stdout.encode()


def test_cpp_across_files_branches_and_loops():
    def shape(rounds, doubled):
        return ["k.cpp", "-I", "include",
                *arguments("scratch:256", "scratch:2048", f"u32:{rounds}", f"u32:{doubled}")]

    write("include/helpers.h", HELPERS)
    write("k.cpp", KERNEL)
    diff = diff_for(*shape(4, 2))
    assert Path("k.cpp").read_text() == KERNEL
    apply(diff)
    for rounds, doubled in ((0, 0), (1, 0), (1, 1), (7, 7), (7, 3)):
        kiln("run", *shape(rounds, doubled))


IN_A_MACRO = """\
        .tile   t, ub, f32, 1x64
        .macro  copy to, from
        tload   t, \\from, 64
        tstore  t, \\to, 64
        pipe_barrier all
        .endm
        .kernel k, aiv, x:ptr, y:ptr
        copy    x1, x0
        copy    x0, x1
        ret
"""
LOST_WAIT = """\
        .tile   t, ub, f32, 1x64
        .kernel k, aiv, x:ptr, y:ptr, rounds:u64, id:u64
        texpands t, 1.0
        pipe_barrier all
1:      tstore  t, x1, 64
        pipe_barrier mte3
        set_flag mte3, v, 0
        subs    x2, x2, 1
        b.ne    1b
        wait_flag mte3, v, 0
        ret
"""


def test_a_flag_goes_into_the_body_of_a_macro():
    diff = diff_for(write("macro.s", IN_A_MACRO), *arguments("scratch:256", "scratch:256"))
    assert diff.count(b"+        set_flag") == 1


def test_a_loop_gets_back_its_set():
    without_set = LOST_WAIT.replace("set_flag mte3, v, 0", "wait_flag mte3, v, x3")
    write("set.s", without_set.replace("        wait_flag mte3, v, 0\n", "").replace(
        "pipe_barrier all", "pipe_barrier all\n        set_flag mte3, v, 1"))
    words = ["set.s", *arguments("scratch:256", "scratch:256", "u64:3", "u64:1")]
    diff = diff_for(*words)
    assert b"+        set_flag mte3, v, x3" in diff
    apply(diff)
    kiln("run", *words)


def test_a_loop_gets_back_its_wait():
    def shape(rounds):
        return ["loop.s", *arguments("scratch:256", "scratch:256", f"u64:{rounds}", "u64:0")]

    write("loop.s", LOST_WAIT)
    apply(diff_for(*shape(3)))
    for rounds in (1, 2, 9):
        kiln("run", *shape(rounds))


def test_the_field_bugs_that_lack_a_flag_a_barrier_or_a_flush():
    shutil.copytree(FIRMWARE / "hazards", "hazards")
    for number in (1, 2, 4, 5, 7, 11, 12, 14):
        (case,) = Path("hazards").glob(f"{number:02}_*.toml")
        source = case.with_suffix(".s")
        # The twin's golden, for the kernel with the bug.
        write(case, case.read_text().replace('defines = ["FIXED=1"]', ""))
        apply(diff_for(case, "--case", "fixed"))
        assert source.read_text() != (FIRMWARE / source).read_text()
        kiln("test", case, "--case", "fixed")


def test_what_no_edit_mends_is_said():
    write("k.s", ".tile t, ub, f32, 1x8\n.kernel k, aiv\ntstore t, x0, 8\nret\n")
    done = kiln("fix", "k.s", "--arg", "scratch:32", status=1, says=["[uninit]", "no edit mends"])
    assert done.stdout == ""


run_tests(globals())
