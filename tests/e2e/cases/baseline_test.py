"""Baselines, JUnit, and what `kiln test` takes for a case."""
import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from command_line import kiln, run_tests, write

KERNEL = """
        .tile   t, ub, f32, 8x64
        .kernel k, aiv, y:ptr
        texpands t, 1.0
        .rept   ROUNDS
        pipe_barrier v
        tmuls   t, t, 1.0       // the work
        .endr
        set_flag v, mte3, 0
        wait_flag v, mte3, 0
        tstore  t, y, 64
        ret
"""
CASE = """version = 1
kernel = "k.s"
params = { ROUNDS = 20 }
defines = ["ROUNDS={ROUNDS}"]
arg = [{ name = "y", type = "f32", shape = 512, init = 5, expect = 1 }]
"""


def make_suite(folder):
    Path(folder).mkdir()
    write(f"{folder}/k.s", KERNEL)
    return write(f"{folder}/k.v2.toml", CASE)


def test_a_slower_kernel_fails_and_says_what_grew():
    case = make_suite("slower")
    kiln("test", case, "--save-baseline", "slower/base.json")
    saved = Path("slower/base.json").read_text()
    cycles = json.loads(saved)["tests"]["k.v2.toml 220x"]["cycles"]
    assert f"({cycles} cycles)" in kiln("test", case, "--baseline", "slower/base.json").stdout

    held = ["test", case, "--baseline", "slower/base.json", "--param"]
    said = kiln(*held, "ROUNDS=40", "--junit", "slow.xml", status=1).stderr
    pipes, lines = said.split("pipes that grew")[1].split("lines that grew")
    assert f"up from {cycles}" in said and "--baseline slower/base.json" in said, said
    assert "aiv v" in pipes and "aiv mte2" not in pipes, said
    assert "k.s:7  tmuls t, t, 1.0\n" in lines, said
    test = ElementTree.parse("slow.xml").find(".//testcase")
    assert test.get("classname") == "slower.k_v2"
    assert test.find("failure").get("message").startswith("slower than the baseline by")
    assert test.find(".//property[@name='baseline_cycles']").get("value") == str(cycles)
    kiln(*held, "ROUNDS=40", "--max-slowdown", 100)
    assert "% on the baseline" in kiln(*held, "ROUNDS=10").stdout

    # Moving lines leaves the file as it is, and saving one test keeps the others.
    write("slower/k.s", "// A new first line.\n" + KERNEL)
    kiln("test", case, "--baseline", "slower/base.json", "--save-baseline", "slower/base.json")
    assert Path("slower/base.json").read_text() == saved
    kiln("test", case, "--chip", "351x", "--save-baseline", "slower/base.json")
    assert len(json.loads(Path("slower/base.json").read_text())["tests"]) == 2


def test_what_is_no_baseline_is_refused_and_kept():
    case = make_suite("refused")
    kiln("test", case, "--save-baseline", case, status=2, says="not a baseline")
    assert Path(case).read_text() == CASE
    for text, why in [('{"version": 2, "tests": {}}', "version 1"), ("{\n<<<<<<<", "line 2"),
                      ('{"version": 1, "tests": {"a": {"cycles": -1}}}', "not a count"),
                      ('{"version": 1, "tests": {}}', "none of these tests")]:
        kiln("test", case, "--baseline", write("bad.json", text), status=2, says=why)
    kiln("test", case, "--max-slowdown", 5, status=2, says="needs --baseline")


def test_junit_has_cycles_and_the_headline_of_a_finding():
    case = make_suite("headline")
    kiln("test", case, "--max-cycles", 10, "--junit", "results.xml", status=1)
    test = ElementTree.parse("results.xml").find(".//testcase")
    assert "[budget]" in test.find("failure").get("message")
    assert test.find(".//property[@name='cycles']").get("value").isdigit()


def test_lcov_counts_the_lines_of_threads():
    write("threads.cpp", """#include "kernel_operator.h"
__simt_vf__ inline void fill(__gm__ float* y) {
  y[threadIdx.x] = 7.0F;
}
extern "C" __global__ __vector__ void k(__gm__ float* y) {
  AscendC::Simt::VF_CALL<fill>(AscendC::Simt::Dim3{32}, y);
}
""")
    write("threads.toml", 'version = 1\nchips = ["351x"]\n'
          'arg = [{ type = "f32", shape = 32, expect = 7 }]\n')
    kiln("test", "threads.toml", "--lcov", "lines.info")
    assert "DA:3,32\n" in Path("lines.info").read_text()


def test_other_tools_files_are_no_cases():
    case = make_suite("project")
    other = write("project/pyproject.toml", '[project]\nversion = "1.0"\nborn = 2020-01-01\n')
    assert "1 passed, 0 failed" in kiln("test", "project").stdout
    assert "1 passed, 0 failed" in kiln("test", case, other).stdout
    kiln("test", other, status=2)
    write("project/slip.toml", CASE.replace("version = 1\n", ""))
    kiln("test", "project", status=2, says="start with `version = 1`")


def test_a_variant_replaces_a_key_with_its_rival():
    case = make_suite("rivals")
    np.save("rivals/ones.npy", np.ones(512, "float32"))
    write(case, CASE + '[[variant]]\nname = "recorded"\n'
          'arg = [{ name = "y", file = "ones.npy", expect_file = "ones.npy" }]\n')
    kiln("test", case)


run_tests(globals())
