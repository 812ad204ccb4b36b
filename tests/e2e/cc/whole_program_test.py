"""Programs whose host and device code share files, span files, or are built by CMake."""
import os
import subprocess
from pathlib import Path

from command_line import KILN, kiln, run_tests, write

CALLER = """\
#include <cstdio>
#include <cstdlib>
#include <string>
#include "acl/acl.h"
[aicore] int side();
[aicore] inline int Run(int value) { return value + side(); }
[aicore] inline int pick(__gm__ int*) { return 1; }
[aicore] inline int pick(int*) { return 2; }
[aicore] inline int whose(int) { return 0; }
int whose(int value) { return value; }
[aicore] inline void visit(__gm__ int*) {}
template <void (*kCallback)(__gm__ int*)> struct Visitor {};
Visitor<visit> visitor;
namespace space {
struct Job { GM_ADDR data; };
template <class T, int kValue> __global__ __mix__(1, 1) void show(T job) {
  printf("%d ", Run(kValue) + *job.data + whose(1000));
}
template <class T, int kValue> __global__ __vector__ void show(T, int) { trap(); }
}
const std::string greeting = std::string(getenv("PATH") ? "hello" : "lost");
static void Run() {
  uint8_t* device;
  aclrtMalloc((void**)&device, 64, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(device, 64, 1, 64);
  space::show<space::Job, 100><<<1, nullptr, nullptr>>>(space::Job{device});
  aclrtSynchronizeDevice();
}
int main() {
  aclInit(nullptr);
  aclrtSetDevice(0);
  Run();
  std::puts(greeting.c_str() + whose(1));
}
"""

CALLEE = """\
[aicore] int side() {
#ifdef __DAV_CUBE__
  return 10;
#endif
  return 20;
}
"""

PROJECT = """\
cmake_minimum_required(VERSION 3.16)
project(demo CXX)
set(SOC_VERSION ascend910b2)
include($ENV{ASCEND_HOME_PATH}/compiler/tikcpp/ascendc_kernel_cmake/ascendc.cmake)
ascendc_library(kernels STATIC kernel.cpp)
ascendc_compile_definitions(kernels PRIVATE -DHAVE_WORKSPACE -DHAVE_TILING)
add_executable(demo main.cpp)
target_link_directories(demo PRIVATE $ENV{ASCEND_HOME_PATH}/lib64)
target_link_libraries(demo PRIVATE kernels ascendcl)
"""


def test_host_code_stays_with_the_host_and_device_code_spans_objects():
    assert kiln("cc", "-c", write("caller.asc", CALLER), write("callee.asc", CALLEE)).stderr == ""
    kiln("cc", "caller.o", "-o", "program", status=2, says="undefined symbol: side()")
    kiln("cc", "caller.o", "callee.o", "-o", "program")
    assert sorted(subprocess.check_output(["./program"], text=True).split()) == \
        ["111", "121", "ello"]


def test_a_project_that_looks_under_ascend_home_path():
    write("project/CMakeLists.txt", PROJECT)
    write("project/kernel.cpp", """#include "kernel_operator.h"
struct Tiling { int rows; float scale; };
extern "C" __global__ __vector__ void show(int8_t n, GM_ADDR workspace, Tiling tiling) {
  printf("%d %ld %d %g", n, workspace - GetSysWorkSpacePtr(), tiling.rows, tiling.scale);
}""")
    write("project/main.cpp", """#include "aclrtlaunch_show.h"
int main() {
  struct { int rows; float scale; } tiling{3, 0.5f};
  void* workspace;
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtMalloc(&workspace, 17 << 20, ACL_MEM_MALLOC_HUGE_FIRST);
  ACLRT_LAUNCH_KERNEL(show)(1, nullptr, -2, workspace, &tiling);
  return aclrtSynchronizeDevice();
}""")
    os.environ["ASCEND_HOME_PATH"] = str(Path(KILN).parent / "share/kiln/ascend")
    subprocess.run("cmake -S project -B built && cmake --build built", shell=True, check=True)
    assert subprocess.check_output(["built/demo"], text=True).strip() == f"-2 {16 << 20} 3 0.5"


run_tests(globals())
