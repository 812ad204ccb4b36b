"""No flag is dropped in silence, and no result is stale."""
import os
import signal
import subprocess
import time
from pathlib import Path

from command_line import KILN, kiln, report_of, run_tests, write

os.environ["KILN_CACHE_DIR"] = str(Path("cache").resolve())

UNORDERED = """\
#include "kernel_operator.h"
__global__ __vector__ void k() {
  AscendC::LocalTensor<float> data(AscendC::TPosition::VECCALC, 0, 64);
  AscendC::Duplicate(data, 1.0f, 64);
  AscendC::Adds(data, data, 1.0f, 64);
  printf("%d\\n", char(200) > 0);
}
"""


def test_flags_that_change_the_image():
    write("k.cpp", UNORDERED)
    kiln("cc", "k.cpp", "-o", "on.elf", "--cce-auto-sync", "-funsigned-char")
    assert kiln("run", "on.elf").stdout.startswith("1\n")
    for level in ("-O0", "-O2"):
        kiln("cc", "k.cpp", "-o", "off.elf", "--cce-auto-sync=off", level)
        (race,) = report_of("run", "off.elf", status=1)["findings"]
        assert (race["kind"], sorted(site["line"] for site in race["sites"])) == ("race", [4, 5])
    assert kiln("run", "off.elf", "--sync", "vendor").stdout.startswith("0\n")


def test_a_debug_build_still_knows_a_poll():
    write("poll.cpp", """__global__ __vector__ void k(__gm__ int* word) {
  if (block_idx == 0) st_dev(1, word, 0);
  while (block_idx == 1 && ld_dev(word, 0) == 0) {}
}""")
    report = report_of("run", "poll.cpp", "-O0", "--blocks", 2, "--arg", "scratch:64")
    assert report["findings"] == []


def test_flags_that_are_refused_by_name():
    for flag in ("--cce-unheard-of", "-funheard-of", "--cce-auto-sync=maybe", "-emit-llvm"):
        kiln("cc", "k.cpp", "-o", "k.elf", flag, status=2, says=flag)
    kiln("run", "k.cpp", "-O3", status=2, says="-O")


def test_syntax_only_writes_nothing():
    before = set(os.listdir())
    kiln("cc", "k.cpp", "-fsyntax-only")
    assert set(os.listdir()) == before
    kiln("cc", write("bad.cpp", "int x = y;"), "-fsyntax-only", status=2, says="bad.cpp:1:")


def test_a_header_that_appears_later():
    write("tuned.cpp", """#if __has_include("sub/tuning.h")
#include "sub/tuning.h"
#else
#define TILE 64
#endif
__global__ __vector__ void k() { printf("%d\\n", TILE); }""")
    assert kiln("run", "tuned.cpp").stdout.startswith("64\n")
    write("sub/tuning.h", "#define TILE 128")
    assert kiln("run", "tuned.cpp").stdout.startswith("128\n")


def test_a_signal_leaves_no_temporary_folder():
    clang = Path(write("slow_clang", "#!/bin/sh\ntouch started\nexec sleep 5\n")).resolve()
    clang.chmod(0o755)
    Path("temporary").mkdir()
    compiling = subprocess.Popen([KILN, "cc", "k.cpp", "-o", "k.elf"], start_new_session=True,
                                 env={**os.environ, "KILN_CLANG": clang, "TMPDIR": "temporary"})
    while not Path("started").exists() and compiling.poll() is None:
        time.sleep(0.01)
    os.killpg(compiling.pid, signal.SIGTERM)
    assert compiling.wait() == -signal.SIGTERM and os.listdir("temporary") == []


run_tests(globals())
