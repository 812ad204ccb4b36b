"""No slip on the command line costs a file, and outputs go where their names lead."""
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from command_line import FIRMWARE, KILN, kiln, run_tests, write

FILES = {"k.s": '.include "part.txt"\n', "part.txt": ".kernel k, aiv\nret\n", "x.bin": "1234",
         "chip.txt": 'extends = "220x"\n', "a.toml": 'version = 1\nkernel = "k.s"\nstatus = "ok"\n',
         "b.toml": 'version = 1\nkernel = "k.s"\nstatus = "ok"\n'}
for name, text in FILES.items():
    write(name, text)


def shell(line):
    return subprocess.run(["sh", "-c", line], capture_output=True, text=True, timeout=100)


def test_no_output_replaces_an_input():
    os.symlink("x.bin", "soft")
    os.link("x.bin", "hard")
    kiln("as", "k.s", "-o", "k.elf")
    for line in ("run k.s --report k.s", "run k.s --trace part.txt", "profile k.s --html ./k.s",
                 "run k.s --chip ./chip.txt --report chip.txt", "as k.s -o part.txt",
                 "run k.s --arg in:x.bin --arg out:u8:4:soft", "dis k.elf -o k.elf",
                 "run k.s --arg in:soft --report hard", "debug k.s --batch --report part.txt",
                 "run k.s --arg out:u8:4:x.bin --expect 0:x.bin", "migrate k.s --report part.txt",
                 "test --junit a.toml b.toml", "test b.toml --sarif part.txt"):
        kiln(*line.split(), status=2, says="would overwrite the input")
        assert {name: Path(name).read_text() for name in FILES} == FILES, line
    kiln("run", "k.s", "--arg", "inout:x.bin:soft", "--report", "r.json")
    kiln("run", "k.s", "--report", "r.json")


def test_no_file_takes_two_outputs():
    os.symlink("new", "to_new")
    for line in ("run k.s --report new --trace to_new", "run k.s --arg out:u8:4:new --report ./new",
                 "test a.toml --junit new --lcov new", "profile k.s --html new --trace new"):
        kiln(*line.split(), status=2, says="named for two outputs")
    assert not Path("new").exists()
    assert "named for two outputs" in shell("$KILN run k.s --report log >log").stderr
    kiln("run", "k.s", "--report", "/dev/null", "--trace", "/dev/null")


def test_links_pipes_and_descriptors():
    os.symlink("target.bin", "dangling")
    kiln("run", "k.s", "--arg", "out:u8:4:dangling")
    assert Path("dangling").is_symlink() and Path("target.bin").read_bytes() == bytes(4)
    os.mkfifo("pipe")
    piped = shell("$KILN debug k.s --batch -ex run --report pipe >/dev/null & cat pipe; wait")
    assert json.loads(piped.stdout)["status"] == "ok"
    shell("echo earlier >log; $KILN run k.s --report /dev/stdout >>log")
    log = Path("log").read_text()
    assert log.startswith("earlier\n{") and "\nok: " in log, log


def test_a_read_only_file_stays():
    Path(write("kept.bin", "old")).chmod(0o444)
    # The superuser may write any file, unless it gives up that power.
    limited = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    done = subprocess.run([*limited, KILN, "run", "k.s", "--arg", "out:u8:4:kept.bin"],
                          capture_output=True, text=True)
    assert done.returncode == 2 and "Permission denied" in done.stderr, done
    assert Path("kept.bin").read_text() == "old"


def test_text_for_a_closed_stream_is_in_no_output():
    write("noisy.s", '.kernel k, aiv\n.rept 999; print "a line\\n"; .endr\nset_flag v, s, 0\nret\n')
    for closing in (">&-", "2>&-", "<&- >&- 2>&-"):
        Path("y.bin").unlink(missing_ok=True)
        shell(f"$KILN run noisy.s --arg out:u8:4:y.bin {closing}")
        assert Path("y.bin").read_bytes() == bytes(4), closing


def test_a_signal_during_a_compile_leaves_no_folder():
    os.mkdir("tmp")
    line = ["env", "--default-signal", "KILN_CACHE_DIR=", "TMPDIR=tmp", KILN, "cc",
            FIRMWARE / "ascendc/add.cpp", "-o", "add.elf"]
    with subprocess.Popen(line, start_new_session=True) as process:
        while not os.listdir("tmp") and process.poll() is None:
            time.sleep(0.005)
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(timeout=60) == -signal.SIGINT
    assert not os.listdir("tmp") and not Path("add.elf").exists()


def test_ctrl_c_says_where_the_cores_are():
    write("loop.s", '.kernel k, aiv\n1: print "running\\n"; add x5, x5, 1; b 1b\n')
    line = ["env", "--default-signal", KILN, "run", "loop.s"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
        run.stdout.readline()
        run.send_signal(signal.SIGINT)
        said = run.communicate(timeout=60)[1]
    assert run.returncode == -signal.SIGINT and "loop.s:2: aiv0 " in said, said


def test_npz_is_refused_by_name():
    np.savez("x.npz", np.zeros(8, "f4"))
    shutil.copy("x.npz", "renamed.bin")
    for words in ("in:x.npz", "in:f32:8:x.npz", "in:renamed.bin", "struct:x.npz", "out:f32:8:y.npz",
                  "scratch:32 --expect 0:x.npz"):
        kiln("run", "k.s", "--arg", *words.split(), status=2, says=".npz archive")
    np.save("2024-01-01T10:30:00.npy", np.zeros(8, "f4"))
    kiln("run", "k.s", "--arg", "in:./2024-01-01T10:30:00.npy")


def test_junit_is_well_formed_whatever_the_text():
    write("odd.toml", FILES["a.toml"] + 'variant = [{ name = "a\\uFFFE\\u0001<&\\"]]>" }]\n')
    kiln("test", "odd.toml", "--junit", "odd.xml")
    assert 'a??<&"]]>' in ElementTree.parse("odd.xml").find(".//testcase").get("name")


run_tests(globals())
