"""Address spaces, the vendor's keywords, programs of threads, and sources written for Kiln 1.0."""
import subprocess

from command_line import kiln, run_tests, write

SPACES = """\
#include "kernel_operator.h"
struct Pair {
  int first, second;
  [aicore] int sum() const { return first + second; }
};
template <class T> constexpr int kSpace = 0;
template <class T> constexpr int kSpace<__gm__ T*> = 1;
template <class T> constexpr int kSpace<__ubuf__ T*> = 2;
[aicore] inline int overload(const Pair*) { return 0; }
[aicore] inline int overload(const __gm__ Pair*) { return 1; }
[aicore] inline int overload(const __ubuf__ Pair*) { return 2; }
inline[host, aicore] std::uint8_t twice(int x) { return 2 * x; }
__forceinline__ [aicore, host] int thrice(int x) { return 3 * x; }
template <class T> struct Box { template <class U> [aicore] U same(U u) { return u; } };
template <class T> [aicore] T unboxed(T value) { return Box<T>().template same(value); }
constexpr uint8_t kBytes[] = {1, 1, 0, 0, 2, 0, 0, 0};
static_assert(convert_from_bytes<Pair>(kBytes).first == 257);

__global__ __vector__ void k(__gm__ Pair* gm) {
  __ubuf__ Pair fixed[5];
  extern __ubuf__ Pair rest[];
  Pair own{twice(1), thrice(1)};
  rest[1] = own;
  *gm = rest[1];
  fixed[0] = *gm;
  if (unlikely(gm->sum() != 5) || !likely(gm)) return;
  printf("%d%d%d %d%d%d %d %ld\\n", overload(&own), overload(gm), overload(fixed),
         kSpace<decltype(&own)>, kSpace<decltype(gm)>, kSpace<decltype(rest + 0)>,
         unboxed(fixed[0].sum()), (long)rest);
}
"""

GRID = """\
#include <cstdio>
#include "acl/acl.h"
#include "simt_api/asc_simt.h"
template <int kThreads> __global__ void reverse(int* out, int step) {
  __ubuf__ int fixed[kThreads];
  extern __ubuf__ int rest[];
  const int thread = threadIdx.y * blockDim.x + threadIdx.x;
  fixed[thread] = thread;
  rest[thread] = 10 * blockIdx.x + 100 * blockIdx.y + 1000 * gridDim.y;
  asc_syncthreads();
  const int other = kThreads - 1 - thread;
  const int block = blockIdx.y * gridDim.x + blockIdx.x;
  out[block * kThreads + thread] = fixed[other] * step + rest[other];
}
int main() {
  int* device;
  int host[6 * 32];
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtMalloc((void**)&device, sizeof host, ACL_MEM_MALLOC_HUGE_FIRST);
  reverse<32><<<dim3(2, 3), dim3(8, 4), 128, nullptr>>>(device, 10000);
  aclrtSynchronizeDevice();
  aclrtMemcpy(host, sizeof host, device, sizeof host, ACL_MEMCPY_DEVICE_TO_HOST);
  for (int value : host) std::printf("%d ", value);
}
"""


def test_address_spaces_and_keywords():
    for level in ("-O1", "-O0"):
        done = kiln("run", write("spaces.cpp", SPACES), "--arg", "scratch:64", level)
        assert done.stdout.startswith("012 012 5 64\n") and done.stderr == "", done


def test_code_after_a_precompiled_header_is_unoptimised_at_o0():
    write("late.cpp", """#include <algorithm>
__aicore__ inline int kept_apart(int x) { return std::max(x, 1); }
__global__ __vector__ void k(__gm__ int* p) { *p = kept_apart(*p); }""")
    for level, apart in (("-O0", True), ("-O1", False)):
        kiln("cc", "late.cpp", level, "-o", "late.elf")
        assert ("kept_apart" in kiln("dis", "late.elf").stdout) == apart, level


def test_a_source_that_needs_gm_to_be_ordinary_memory():
    source = "__global__ __vector__ void k(int* p) {\n  __gm__ int* gm = p;\n  *gm = 1;\n}\n"
    kiln("cc", write("old.cpp", source), "-o", "old.elf", says=["warning", "old.cpp:2:"])
    kiln("run", "old.elf", "--arg", "scratch:64")


def test_a_missing_name_points_to_the_vendors_library():
    source = '#include "kernel_operator.h"\n__global__ __vector__ void k() { AscendC::Bessel(); }'
    kiln("cc", write("k.cpp", source), "-o", "k.elf", status=2, says=["Bessel", "--ascendc DIR"])


def test_a_program_of_threads():
    kiln("cc", write("grid.asc", GRID), "--enable-simt", status=2, says="351x")
    kiln("cc", "grid.asc", "--enable-simt", "--chip", "351x", "-o", "grid")
    expected = [(31 - thread) * 10000 + 10 * x + 100 * y + 3000
                for y in range(3) for x in range(2) for thread in range(32)]
    assert list(map(int, subprocess.check_output(["./grid"]).split())) == expected


def test_a_direct_call_of_a_vector_function():
    write("direct.cpp", """\
__simd_vf__ inline void fill(__ubuf__ int* to) {
  vector_s32 sevens;
  vbr(sevens, 7);
  vsts(sevens, to, 0, NORM_B32, pset_b32(PAT_ALL));
  __ubuf__ const char* text = "filled ";
  printf(text);
}
__global__ __vector__ void k() {
  fill((__ubuf__ int*)256);
  pipe_barrier(PIPE_ALL);
  printf("%d\\n", ((__ubuf__ int*)256)[63]);
}""")
    assert kiln("run", "direct.cpp", "--chip", "351x").stdout.startswith("filled 7\n")


run_tests(globals())
