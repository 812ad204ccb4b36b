"""The options, exit statuses and report fields that outside scripts rely on."""
import os
import pty
import re
import shlex
import struct
import subprocess
from pathlib import Path

import numpy as np

from command_line import (COPY, KILN, LOAD_LINE, STORE_LINE, arguments, kiln, report_of, run_tests,
                          write)

DATA = np.arange(1, 65, dtype="float32")
np.save("in", DATA)
RUN = ["run", write("copy.s", COPY), *arguments("in:in.npy", "out:f32:64:out.npy", "u64:256")]


def test_a_clean_report():
    report = report_of(*RUN, "--expect", "1:in.npy")
    assert (report["version"], report["status"], report["findings"]) == (1, "ok", [])
    assert abs(report["time_us"] * 1000 / report["cycles"] - 0.55) < 0.05
    assert list(report["pipes"]) == "s v m mte1 mte2 mte3 fix".split()
    assert 0 < report["pipes"]["mte2"]["busy_us"] < report["time_us"]
    assert report["pipes"]["m"]["busy_us"] == 0
    assert report_of(*RUN, "--timing-only", "--threads", 1)["cycles"] == report["cycles"]
    assert report_of(*RUN, "--chip", "351x")["chip"] == "351x"


def test_findings_exit_1_and_outputs_are_still_written():
    Path("out.npy").unlink()
    report = report_of(*RUN, "-D", "RACY", status=1, says=f"copy.s:{STORE_LINE}")
    finding = report["findings"][0]
    assert (report["status"], finding["kind"], finding["severity"]) == ("findings", "race", "error")
    assert finding["message"] and finding["fix"] and finding["count"] == 1
    assert {(site["line"], site["core"], site["pipe"]) for site in finding["sites"]} == {
        (LOAD_LINE, "aiv0", "mte2"), (STORE_LINE, "aiv0", "mte3")}
    assert all(site["file"].endswith("copy.s") and site["pc"] > 0 for site in finding["sites"])
    assert Path("out.npy").exists()
    kiln(*RUN, "-D", "RACY", "--no-check")
    kiln(*RUN, "-D", "RACY", "--sync", "auto", "--expect", "1:in.npy")


def test_a_mismatch_names_the_element_and_its_writer():
    np.save("golden", DATA + np.isin(np.arange(64), (5, 9)) * np.arange(64) / 10)
    report = report_of(*RUN, "--expect", "1:golden.npy", status=1,
                       says=["2 of 64", "worst: [9] is 10, expected 10.9", "first: [5]",
                             f"copy.s:{STORE_LINE} by aiv0 mte3"])
    assert report["status"] == "mismatch"
    kiln(*RUN, "--expect", "1:golden.npy", "--atol", 1)
    kiln(*RUN, "--expect", "1:golden.npy", "--rtol", 0.1)
    kiln(*RUN, "--expect", "1:golden.npy", "--rtol", 0.05, status=1)


def test_an_unfinished_run_exits_3_and_leaves_outputs_alone():
    write("out.npy", "old")
    for body, options, status, kind in (
        ("wait_flag mte2, v, 0", [], "deadlock", "deadlock"),
        ('assert 0, "no"', [], "fault", "assert"),
        ("1: add x5, x5, 1; b 1b", ["--max-cycles", 20000], "limit", "budget"),
    ):
        source = write("stop.s", f".kernel stop, aiv\n{body}\nret\n")
        report = report_of("run", source, "--arg", "out:f32:4:out.npy", *options, status=3)
        assert (report["status"], report["findings"][-1]["kind"]) == (status, kind), report
        assert report["findings"][-1]["sites"][0]["line"] == 2
        assert Path("out.npy").read_text() == "old"


def test_scalars_and_structures():
    Path("pair.bin").write_bytes(struct.pack("<QQ", 7, 8))
    source = write("show.s", '.kernel show, aiv\nsxtw x0, w0\n'
                   'print "%ld %lx %g %d %d", x0, x1, s0, x2, x3\nret\n')
    done = kiln("run", source,
                *arguments("i32:-5", "u64:0xffffffffffffffff", "f32:1.5", "struct:pair.bin"))
    assert done.stdout.startswith("-5 ffffffffffffffff 1.5 7 8\nok: "), done.stdout


def test_bad_usage_exits_2():
    for words, phrase in (
        (["--arg", "u8:256"], "from 0 to 255"), (["--arg", "i32:1.5"], "whole number"),
        (["--arg", "f16:1e9"], "range of f16"), (["--arg", "input:x"], "the forms are"),
        (["--arg", "out:x.npy"], "out:TYPE:SHAPE:PATH"), (["--arg", "scratch:-1"], "bytes"),
        (["--arg", "out:f32:99999999x99999999:x"], "too large"),
        (["--blocks", 0], "--blocks"), (["--devices", 9], "from 1 to 8"),
        (["--threads", 0], "--threads"), (["--sync", "all"], "manual, vendor or auto"),
        (["--cores", "cube"], "aic, aiv or mix"), (["--exit-cache", "x"], "flush"),
        (["--chip", "110x"], "110x"), (["--kernel", "cpy"], "cpy"), (["--rtol=-1"], "from 0 up"),
        (["--expect", "2:in.npy"], "not a buffer"), (["--expect", "in.npy"], "N:PATH"),
        (["--report", "out.npy"], "two outputs"), (["--frobnicate"], "frobnicate"),
    ):
        kiln(*RUN, *words, status=2, says=phrase)
    kiln("run", "in.npy", status=2, says="not an ELF image")


def test_an_image_runs_like_its_source():
    kiln("as", "copy.s", "-o", "copy.elf")
    assert report_of("run", "copy.elf", *RUN[2:])["cycles"] == report_of(*RUN)["cycles"]


def test_explore_gives_commands_that_replay_each_output():
    assert "6 schedules: 1 distinct output\n" in kiln(*RUN, "--explore", 6).stdout
    done = kiln(*RUN, "-D", "RACY", "--explore", 30, status=1)
    outputs = set()
    for command in re.findall("replay: kiln (.*)", done.stdout):
        kiln(*shlex.split(command), status=1)
        outputs.add(Path("out.npy").read_bytes())
    assert len(outputs) > 1 and f"{len(outputs)} distinct outputs" in done.stdout, done.stdout


def test_each_device_has_its_own_files():
    for device in range(3):
        np.save(f"in{device}", DATA * device)
    kiln("run", "copy.s", "--devices", 3,
         *arguments("in:in{device}.npy", "out:f32:64:out{device}.npy", "u64:256"))
    assert all(np.array_equal(np.load(f"out{i}.npy"), DATA * i) for i in range(3))


def test_a_long_run_shows_progress_on_a_terminal():
    source = write("long.s", ".kernel long, aiv\n1: add x5, x5, 1; b 1b\n")
    ours, theirs = pty.openpty()
    with subprocess.Popen([KILN, "run", source], stderr=theirs) as process:
        os.close(theirs)
        shown = os.read(ours, 200)
        process.kill()
    assert re.match(rb"\r\d+ of at most \d+ cycles", shown), shown
    assert subprocess.run([KILN, *RUN], stderr=pty.openpty()[1]).returncode == 0


run_tests(globals())
