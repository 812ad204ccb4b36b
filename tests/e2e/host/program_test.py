"""Whole programs: several files, template kernels, streams, and the host's own mistakes."""
import json
import os
import re
import subprocess
import sys
from pathlib import Path

from command_line import FIRMWARE, KILN, kiln, run_tests, write

HERE = Path(__file__).parent
kiln("cc", "-c", "-O2", "-g", "-MD", HERE / "kernels.cpp", "--cce-aicore-arch=dav-c220-vec")
kiln("cc", HERE / "main.cpp", HERE / "calls.cpp", "kernels.o", "-lascendcl", "-lm", "-o", "demo")


def demo(mode, status=0, says="", **environment):
    done = subprocess.run(["./demo", *mode.split()], env={**os.environ, **environment},
                          capture_output=True, text=True, timeout=100)
    assert done.returncode == status and says in done.stderr, done
    assert says or not done.stderr, done
    return done.stdout.strip()


def test_streams_and_events():
    assert demo("streams", KILN_REPORT="report.json", KILN_TRACE="trace.json") == "4 90 1 48"
    report = json.loads(Path("report.json").read_text())
    assert report["status"] == "ok" and report["cycles"] > 0, report
    assert "apply<int,4>" in json.dumps(json.loads(Path("trace.json").read_text()))
    assert demo("streams", KILN_SEED="3") == "4 90 1 48"
    assert "kernels.cpp" in Path("kernels.d").read_text()


def test_profile_and_times():
    demo("streams", says=" us on average over ", KILN_HTML="page.html", KILN_CSV="pipes.csv",
         KILN_REPORT="profiled.json")
    report = json.loads(Path("profiled.json").read_text())
    assert report["profile"]["bound_by"], report
    assert "kernels.cpp" in Path("page.html").read_text()
    assert Path("pipes.csv").read_text().startswith("block_id,sub_block_id,aic_time(us)")
    demo("streams", says="holds no results", KILN_TIMING_ONLY="1", KILN_REPORT="timed.json")
    assert json.loads(Path("timed.json").read_text())["cycles"] == report["cycles"]
    demo("waited", 2, "named for two outputs", KILN_HTML="same", KILN_CSV="same")


def test_timing_only_ends_a_program_whose_kernel_needs_data():
    write("branch.asc", """#include "kernel_operator.h"
#include "acl/acl.h"
__global__ __vector__ void branch() {
  AscendC::LocalTensor<int> ones(AscendC::TPosition::VECCALC, 0, 8);
  AscendC::Duplicate(ones, 1, 8);
  if (ones.GetValue(0) == 1) printf("one");
}
int main() {
  aclrtSetDevice(0);
  branch<<<1, nullptr, nullptr>>>();
  aclrtSynchronizeDevice();
}""")
    kiln("cc", "branch.asc", "-o", "branch")
    done = subprocess.run(["./branch"], env={**os.environ, "KILN_TIMING_ONLY": "1"},
                          capture_output=True, text=True)
    assert done.returncode == 2 and done.stderr.count("branch.asc:6: error") == 1, done


def test_return_codes():
    printed = demo("codes")
    assert printed.startswith("100002 107001 100000 207001 107003 aclrtSynchronizeStream"), printed


def test_reading_too_early():
    assert demo("early", 1, "race") == "0"
    demo("wrong_stream", 1, "race")
    assert demo("waited") == "7"


def test_bad_addresses():
    assert demo("freed", 1, "after freeing it") == "100000"
    assert demo("fault", 3, "kernels.cpp:") == "507015"
    demo("dereference", 3, "pointer to device memory")


def test_calls_as_documented():
    assert demo("calls copies") == "done"
    wrong_kind = "aclrtMemcpy: the kind is ACL_MEMCPY_DEVICE_TO_HOST, but the pointers make it"
    assert demo("calls refusals", says=wrong_kind, KILN_DEVICES="2") == "done"


def test_memory_follows_what_is_live():
    assert demo("calls memory") == "done"
    demo("calls stale_pointer", 3, "aclrtMalloc#202 after it was freed")
    demo("calls free_in_use", 1, "aclrtMalloc#2 after it was freed")
    demo("calls free_before_start", 1, "aclrtMalloc#2 after it was freed", KILN_REPORT="freed.json")
    assert len(json.loads(Path("freed.json").read_text())["findings"]) == 1
    demo("calls free_locked_early", 1, "after aclrtFreeHost")


def test_a_warning_that_becomes_an_error_is_printed_again():
    kiln("cc", "-o", "unwritten", write("unwritten.asc", """#include "acl/acl.h"
        __global__ __vector__ void k(__gm__ int* out) {
          __ubuf__ int* tile = nullptr;
          copy_ubuf_to_gm(out, tile, 0, 1, 2, 0, 0);
          pipe_barrier(PIPE_ALL);
          copy_gm_to_ubuf(tile, out, 0, 1, 2, 0, 0);
        }
        int main() {
          int *out, copy[16];
          aclrtSetDevice(0);
          aclrtMalloc((void**)&out, 64, ACL_MEM_MALLOC_HUGE_FIRST);
          k<<<1, nullptr, nullptr>>>(out);
          aclrtSynchronizeDevice();
          return aclrtMemcpy(copy, 64, out, 64, ACL_MEMCPY_DEVICE_TO_HOST);
        }"""))
    done = subprocess.run(["./unwritten"], capture_output=True, text=True)
    assert done.returncode == 1, done
    assert re.findall(r"asc:4: (\w+): never-written", done.stderr) == ["warning", "error"], done


def test_fork_after_a_launch():
    settings = {"KILN_THREADS": "2", "KILN_REPORT": "parent.json"}
    assert demo("calls forks", 1, "after freeing it", **settings) == "done"


def test_bad_settings():
    demo("waited", 2, "KILN_SEED takes a whole number", KILN_SEED="x")
    demo("waited", 2, "compiled for dav-2201", KILN_CHIP="351x")
    demo("waited", 2, "would overwrite the input", KILN_REPORT="demo")


def test_gdb_stops_in_one_launch_after_another():
    program = subprocess.Popen(["./demo", "streams"], env={**os.environ, "KILN_GDB_PORT": "0"},
                               stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    try:
        address = re.search(r"127\.0\.0\.1:\d+", program.stderr.readline())[0]
        steps = [f"target remote {address}", "break kernels.cpp:11", "continue", "print step",
                 "continue 4", "print step", "delete", "continue"]
        said = subprocess.check_output(
            ["gdb-multiarch", "-nx", "-batch", "-iex", "set debuginfod enabled off",
             *(word for step in steps for word in ("-ex", step))],
            stderr=subprocess.STDOUT, text=True, timeout=100)
        expected = r"apply<int, 4>.*scale = 2, shift = 1.*scale = 10, shift = 0.*exited normally"
        assert re.search(expected, said, re.S), said
        assert program.communicate(timeout=60)[0] == "4 90 1 48\n" and program.returncode == 0
    finally:
        program.kill()


def test_shared_library_with_c_and_host_globals():
    write("library.asc", """#include <string>
#include "acl/acl.h"
std::string greeting = "host";
__global__ __vector__ void greet() { printf("core\\n"); }
extern "C" void run() {
  aclrtSetDevice(0);
  greet<<<1, nullptr, nullptr>>>();
  printf("%s\\n", greeting.c_str());
}""")
    write("caller.c", "void run(void); int main(void) { run(); }")
    assert not kiln("cc", "-shared", "-std=c++14", "library.asc", "-o", "libgreet.so").stderr
    kiln("cc", "caller.c", "-L.", "-lgreet", "-Wl,-rpath,$ORIGIN", "-o", "caller")
    assert subprocess.check_output(["./caller"], text=True) == "host\ncore\n"


def test_a_program_needs_main():
    kiln("cc", write("empty.cpp", "int x;"), "-o", "empty", status=2, says="ends in .elf")


def test_c_api_from_python():
    command = [sys.executable, FIRMWARE / "host/embed.py", Path(KILN).with_name("libkiln.so")]
    done = subprocess.run([*command, FIRMWARE / "ascendc/add.cpp"], capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout.startswith("ok: z[-1] = 19998.0"), done
    done = subprocess.run([*command, "missing.s"], capture_output=True, text=True)
    assert done.returncode == 1 and "missing.s" in done.stderr, done


run_tests(globals())
