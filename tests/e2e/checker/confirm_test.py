"""--confirm finds a schedule with another result, and its options replay that schedule."""
import json
import os
import subprocess
from pathlib import Path

from command_line import FIRMWARE, arguments, kiln, report_of, run_tests, write

# By luck the load is done before the add begins.
LUCKY = """\
        .tile   t, ub, f32, 1x64
        .kernel k, aiv, x:ptr, y:ptr
        texpands t, 3.0
        pipe_barrier all
        tload   t, x0, 64
        mov     x2, 5000
1:      subs    x2, x2, 1
        b.ne    1b
        tadds   t, t, 1.0
        pipe_barrier all
        tstore  t, x1, 64
        ret
"""

# The same luck, in a host program.
PROGRAM = """\
#include <cstdio>
#include "acl/acl.h"
__global__ __vector__ void k(__gm__ float* x, __gm__ float* y) {
  copy_gm_to_ubuf((__ubuf__ float*)0, x, 0, 1, 1, 0, 0);
  for (volatile int i = 0; i < 1000; i = i + 1) continue;
  copy_ubuf_to_gm(y, (__ubuf__ float*)0, 0, 1, 1, 0, 0);
}
int main() {
  aclInit(nullptr);
  aclrtSetDevice(0);
  float values[8] = {3}, *x, *y;
  aclrtMalloc((void**)&x, 32, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMalloc((void**)&y, 32, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(x, 32, values, 32, ACL_MEMCPY_HOST_TO_DEVICE);
  k<<<1, nullptr, nullptr>>>(x, y);
  aclrtSynchronizeDevice();
  aclrtMemcpy(values, 32, y, 32, ACL_MEMCPY_DEVICE_TO_HOST);
  std::printf("%g", values[0]);
}
"""


def lucky_run(source=LUCKY):
    return ["run", write("k.s", source),
            *arguments("scratch:256", "out:f32:64:y.bin")]


def test_a_race_is_proved_and_replayed():
    report = report_of(*lucky_run(), "--confirm", status=1, says="y[0] is")
    usual = Path("y.bin").read_bytes()
    (race,) = report["findings"]
    assert race["confirmed"] is True
    kiln(*lucky_run(), *race["replay"], status=1)
    assert Path("y.bin").read_bytes() != usual


def test_a_race_that_changes_nothing_is_not():
    report = report_of(*lucky_run(LUCKY.replace("tadds", "tmuls")), "--confirm", status=1)
    assert [(found["confirmed"], "replay" in found) for found in report["findings"]] == [
        (False, False)]


def test_conflicts_across_cores_and_caches():
    for number in (5, 11, 12, 13, 14):
        (case,) = (FIRMWARE / "hazards").glob(f"{number:02}_*.toml")
        report = report_of("run", case, "--case", "bug", "--confirm", status=1)
        assert report["findings"][0]["confirmed"], case


def test_a_host_program_is_proved_and_replayed():
    def run(**variables):
        return subprocess.run(["./program"], env=os.environ | variables, capture_output=True,
                              text=True)

    kiln("cc", write("program.cpp", PROGRAM), "-o", "program")
    usual = run(KILN_CONFIRM="1", KILN_REPORT="report.json")
    assert usual.stdout == "3" and "at byte 2 of" in usual.stderr, usual.stderr
    (race,) = json.loads(Path("report.json").read_text())["findings"]
    assert f"KILN_SCHEDULE={race['replay'][1]}" in usual.stderr
    assert run(KILN_SCHEDULE=race["replay"][1]).stdout == "0"


def test_bad_schedules():
    kiln(*lucky_run(), "--schedule", "hold:12", status=2, says="hold:PC:CYCLES")
    kiln(*lucky_run(), "--schedule", "hold:0x10:5:aiv99", status=2, says="no core 'aiv99'")


run_tests(globals())
