"""kiln cc on kernels alone: the dialect, the cache, and what is refused."""
import os
import struct
import subprocess
from pathlib import Path

from command_line import KILN, arguments, kiln, report_of, run_tests, write

os.environ["KILN_CACHE_DIR"] = str(Path("cache").resolve())

DIALECT = """\
#include <algorithm>
#include <cmath>
struct Floats { float scale, shift; };
static_assert(std::is_same_v<__fp16, half>);
struct Large { int64_t words[5]; };
struct Counter { [aicore] Counter() : value(100 * (get_block_idx() + 1)) {} int value; };
Counter counter;
uint32_t get_block_idx();
template <class T> struct Plain { using type = T; };
template <class T> struct Plain<__gm__ T> { using type = T; };
[aicore] inline int space(__gm__ int*) { return 1; }
[aicore] inline int space(__ubuf__ int*) { return 2; }

template <class T, int kSign>
__global__ [aicore] void show(Floats floats, T small, Large large, half h, int8_t n) {
  counter.value += space((__gm__ int*)0) + 10 * space((__ubuf__ int*)0);
  const bfloat16_t rounded = floats.scale * small + floats.shift + 256;
  cce::printf("%d %g %ld %g %d\\n", counter.value, rounded, std::max<int64_t>(large.words[4], 0),
              std::sqrt(float(h)), kSign * n);
}
template __global__ void show<float, -1>(Floats, float, Large, half, int8_t);
"""

KINDS = """\
#include "kernel_operator.h"
using namespace AscendC;
__aicore__ inline void multiply() {
  LocalTensor<half> a(TPosition::A2, 0, 256), b(TPosition::B2, 0, 256);
  MmadParams shape;
  shape.m = shape.n = shape.k = 16;
  Mmad(LocalTensor<float>(TPosition::CO1, 0, 256), a, b, shape);
}
__aicore__ inline void fill() { Duplicate(LocalTensor<float>(TPosition::VECIN, 0, 8), 1.0f, 8); }
__global__ __aicore__ void on_cube() { multiply(); }
__global__ __aicore__ void on_vector() { fill(); }
__global__ __aicore__ void on_both() { multiply(); fill(); }
__global__ __aicore__ void declared() {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1);
  printf("%s%ld ", g_coreType == AIC ? "aic" : "aiv", GetBlockIdx());
}
"""


def test_dialect_and_arguments():
    write("dialect.cpp", DIALECT)
    Path("floats.bin").write_bytes(struct.pack("<2f", 2, 1))
    Path("large.bin").write_bytes(struct.pack("<5q", 1, 2, 3, 4, 5))
    given = arguments("struct:floats.bin", "f32:3", "struct:large.bin", "f16:6.25", "i8:-7")
    printed = kiln("run", "dialect.cpp", "--cores", "aiv", "--blocks", 2, *given).stdout
    assert sorted(printed.splitlines()[:2]) == ["121 264 5 2.5 7", "221 264 5 2.5 7"], printed


def test_narrow_elements_are_assigned_in_ub():
    write("narrow.cpp", """\
template <class T> [aicore] void spread(__ubuf__ T* row) {
  row[1] = row[0];
  const T first = row[1], copy = first;
  *(row + 2) = copy;
  if (block_idx == 0) row[0] = 0;
}
__global__ __vector__ void k() {
  __ubuf__ uint32_t* word = (__ubuf__ uint32_t*)64;
  *word = 0x44332211;
  spread((__ubuf__ hifloat8_t*)word);
  cce::printf("%x\\n", *word);
}
""")
    assert kiln("run", "narrow.cpp", "--chip", "351x").stdout.startswith("44111100")


def test_core_kinds():
    kiln("cc", write("kinds.cpp", KINDS), "-o", "kinds.elf", "-O0")  # by the code of -O1
    image = Path("kinds.elf").read_bytes()
    for record in (b"on_cube kind=aic", b"on_vector kind=aiv", b"on_both kind=mix"):
        assert record in image, record
    printed = kiln("run", "kinds.elf", "--kernel", "declared", "--blocks", 2).stdout
    assert sorted(printed.split()[:4]) == ["aic0", "aic1", "aiv0", "aiv1"], printed


def test_cache_follows_headers_and_text_encodings():
    source = "源 码/k.cpp"
    write(source, "")
    # In GBK the last character of the comment ends in a backslash's byte.
    text = '#include "value.h" // 昞\r\n__global__ __vector__ void k() { printf("%d\\n", VALUE); }'
    Path(source).write_bytes(text.encode("gbk"))
    write("clang", '#!/bin/sh\necho >>calls\nexec clang++-19 "$@"\n')
    Path("clang").chmod(0o755)
    os.environ["KILN_CLANG"] = str(Path("clang").resolve())

    def value():
        return kiln("run", source, "-I", "far").stdout.split()[0]

    write("far/value.h", "#define VALUE 1")
    assert value() == "1"
    Path("calls").unlink()
    write("far/value.h", "#define VALUE 1")
    assert value() == "1" and not Path("calls").exists()
    write("far/value.h", "#define VALUE 2")
    assert value() == "2"
    write("源 码/value.h", "#define VALUE 3")
    for entry in Path("cache").iterdir():
        entry.write_bytes(entry.read_bytes()[:-1] + b"?")
    assert value() == "3"
    del os.environ["KILN_CLANG"]


def test_findings_name_the_users_line():
    source = "__global__ __vector__ void k() {\n\n  set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);\n}\n"
    (finding,) = report_of("run", write("flag.cpp", source), status=1)["findings"]
    assert (finding["kind"], finding["sites"][0]["line"]) == ("flag", 3), finding


def test_findings_name_the_users_buffer():
    write("named.cpp", """#include "kernel_operator.h"
__global__ __vector__ void k(__gm__ float* out) {
  AscendC::TPipe pipe;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> results;
  pipe.InitBuffer(results, 1, 32);
  auto tensor = results.AllocTensor<float>();
  AscendC::Duplicate(tensor, 1.0f, 8);
  copy_ubuf_to_gm(out, (__ubuf__ float*)tensor.GetPhyAddr(), 0, 1, 1, 0, 0);
  results.FreeTensor(tensor);
}""")
    race = report_of("run", "named.cpp", "--arg", "scratch:32", status=1)["findings"][0]
    assert "results" in race["message"] and "V_MTE3" in race["fix"], race


def test_a_store_to_the_control_block_is_a_cross_core_set():
    write("signal.cpp", """
__global__ __mix__(1, 2) void k(__gm__ uint64_t* control, __gm__ uint64_t* target) {
  set_ffts_base_addr((uint64_t)control);
#ifdef __DAV_CUBE__
  st_dev(0x521, TARGET, 0);  // mode 2, id 5
#else
  wait_flag_dev(5);
#endif
}""")
    run = ["run", "signal.cpp", *arguments("scratch:32", "scratch:32")]
    assert report_of(*run, "-D", "TARGET=control")["findings"] == []
    assert report_of(*run, "-D", "TARGET=target", status=3)["findings"][0]["kind"] == "deadlock"


def test_arrays_on_chip():
    write("arrays.cpp", """__ubuf__ int shared[3];
struct Pair { int first[8], second[8]; };
template <int kCount> [aicore] long place() {
  static __ubuf__ int own[kCount];
  return (long)own;
}
__global__ __vector__ void other() { place<49000>(); }
__global__ __vector__ void k(__gm__ int* out) {
  __ubuf__ int a[8], b[2][8];  __ubuf__ Pair pair{};
  __ubuf__ int* pointers[2] = {a, pair.second};
  printf("%ld %ld %ld %ld ", (long)shared, (long)pointers[0], (long)b[1], (long)pointers[1]);
  printf("%ld %ld %ld %ld\\n", place<1>(), place<1>(), place<2>(), sizeof b);
  for (int i = 0; i < 16; ++i) b[i / 8][i % 8] = i;
  copy_ubuf_to_gm(out, a, 0, 1, 1, 0, 0);
}""")
    done = kiln("run", "arrays.cpp", "--kernel", "k", "--arg", "scratch:32", status=1,
                says=["[uninit]", "'a'"])
    assert done.stdout.startswith("0 32 96 160 192 192 224 64\n"), done.stdout


def test_tpipe_undoes_the_modes_of_earlier_code():
    write("modes.cpp", """#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void k() {
  SetMaskCount();
  SetVectorMask<float>(0, 5);
  SetAtomicAdd<float>();
  SetLoopModePara({2, 2, 0, 0, 0, 0}, DataCopyMVType::OUT_TO_UB);
  SetCtrlSpr<48, 48>(1);
  SetCtrlSpr<59, 60>(1);
  TPipe pipe;
  printf("%lx\\n", get_ctrl());
}""")
    done = kiln("run", "modes.cpp", "--chip", "351x", status=1, says=["ends with CTRL[48] changed"])
    assert done.stdout.startswith("1001000000000000\n")


def test_the_reserved_top_of_ub():
    write("top.cpp", """#include "kernel_operator.h"
__global__ __vector__ void k(uint32_t kilobytes) {
  AscendC::TPipe pipe;
  AscendC::TBuf<> all;
  pipe.InitBuffer(all, kilobytes * 1024);
}""")
    run = ["run", "top.cpp", "--chip", "351x", "--arg"]
    assert report_of(*run, "u32:248")["findings"] == []
    kiln(*run, "u32:256", status=1, says=["may use only 253952", "[bounds]"])
    kiln(*run, "u32:257", status=3, says="only 253952 are left")


def test_refusals():
    def refused(source, says, *flags):
        write("old.elf", "old")
        kiln("cc", write("bad.cpp", source), "-o", "old.elf", *flags, status=2, says=says)
        assert Path("old.elf").read_text() == "old"

    kernel = "__global__ __vector__ void k() {\n  %s;\n}\n"
    refused(kernel % "no_such_call()", ["bad.cpp:2:", "no_such_call"])
    refused("void elsewhere();" + kernel % "elsewhere()", "undefined symbol: elsewhere")
    refused("int x;", "there is no kernel")
    refused("", "not 'dav-2002'", "--npu-arch=dav-2002")
    refused("", "--cores takes", "--cores", "all")
    kiln("cc", "missing.cpp", "-o", "k.elf", status=2, says="missing.cpp")
    kiln("cc", "bad.cpp", "-o", "bad.cpp", status=2, says="overwrite")
    done = subprocess.run([KILN, "cc", "bad.cpp", "-o", "k.elf"], env={"PATH": "/nowhere"},
                          capture_output=True, text=True)
    assert done.returncode == 2 and "apt-get install clang-19" in done.stderr, done


run_tests(globals())
