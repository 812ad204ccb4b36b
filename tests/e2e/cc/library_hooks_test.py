"""What the checker learns from the vendor's queues, on a stand-in with the same names."""
import subprocess

from command_line import kiln, report_of, run_tests, write

write("library/impl/basic_api/pipe.h", """\
namespace AscendC {
enum class TPosition { GM, CO2 = 8, VECIN, TSCM = 13 };
constexpr kiln::Space GetPhyType(TPosition) { return kiln::Space::ub; }
constexpr uint32_t TOTAL_UB_SIZE = 1024;
struct Record { uint32_t address, dataLen; };
struct TQueBind {
  static constexpr auto srcPosition = TPosition::GM, dstPosition = TPosition::VECIN;
  static constexpr bool isTQue = true;
  static constexpr int queDepth = 1;
  Record bufStart[1];
  uint32_t bufNum = 1, bufUsedCount = 0;
  __aicore__ void AllocBuffer() { ++bufUsedCount; }
  __aicore__ uint32_t Buf2Tensor(Record* record) { return record->address; }
  __aicore__ uint32_t Take() { AllocBuffer(); return Buf2Tensor(bufStart); }
  __aicore__ void FreeBuffer(Record*) { --bufUsedCount; }
};
template <class T> struct GlobalTensor {
  __aicore__ GlobalTensor() {}
  __aicore__ uint64_t GetSize() const { return bufferSize_; }
  __aicore__ uint64_t SizeInBytes() const { return GetSize() * sizeof(T); }
  __gm__ T *address_, *oriAddress_;
  uint64_t bufferSize_;
};
struct Config { bool intrinsicsCheck; };
constexpr Config ToMatmulConfig(bool checked) { return {checked}; }
template <bool MM_CFG> struct DataCopyWrapper {
  __aicore__ void CopyND2NZ(int, int, int, int, int rows, int, int pitch, int = 0, int = 0, int = 0,
                            bool = false) {}
};
struct TPipe {
  template <class Queue> __aicore__ void InitBuffer(Queue& queue, int, uint32_t bytes) {
    queue.bufStart[0] = {0, bytes};
  }
};
}
""")
write("library/include/kernel_operator.h", '#include "../impl/basic_api/pipe.h"\n')

KERNEL = """\
#include "kernel_operator.h"
__global__ __vector__ void k() {
  AscendC::TPipe pipe;
  AscendC::TQueBind rows;
  pipe.InitBuffer(rows, 1, 256);
  rows.Take();
  rows.FreeBuffer(rows.bufStart);
  rows.FreeBuffer(rows.bufStart);
}
"""

SIZES = """\
#include "kernel_operator.h"
__global__ __vector__ void k(__gm__ uint64_t* y) {
  AscendC::GlobalTensor<float> unset;
  y[0] = unset.SizeInBytes();
  y[1] = unset.GetSize();
}
"""

WIDE = """\
#include "kernel_operator.h"
__global__ __cube__ void k(int pitch) {
  AscendC::DataCopyWrapper<CHECKED>().CopyND2NZ(0, 0, 0, 0, 16, 16, pitch);
}
"""

SHORT_FLOATS = """\
#include <cstdio>
#include "opdev/bfloat16.h"
#include "opdev/fp16_t.h"
int main() {
  const op::fp16_t half = op::fp16_t(2049.0f) + op::fp16_t(1.0f);
  const op::fp16_t one(uint16_t{0x3c00});
  std::printf("%g %g %g", float(half), float(op::bfloat16(259.0f)), float(one));
}
"""


def test_a_queue_goes_by_the_users_name():
    report = report_of("run", write("twice.cpp", KERNEL), "--ascendc", "library", status=1,
                       says="rows")
    (finding,) = report["findings"]
    assert (finding["kind"], finding["sites"][0]["line"]) == ("queue", 8), finding


def test_a_hook_tells_the_users_calls_from_the_librarys():
    report = report_of("run", write("sizes.cpp", SIZES), "--ascendc", "library", "--arg",
                       "scratch:16", status=1, says="given no size")
    assert [found["sites"][0]["line"] for found in report["findings"]] == [5]


def test_a_matmuls_rows_must_fit_the_field_of_their_pitch():
    run = ["run", write("wide.cpp", WIDE), "--ascendc", "library", "--arg"]
    kiln(*run, "i32:65536", "-DCHECKED=false", status=3, says="intrinsicsCheck")
    kiln(*run, "i32:65520", "-DCHECKED=false")
    kiln(*run, "i32:65536", "-DCHECKED=true")


def test_the_hosts_short_floats_round_to_even():
    kiln("cc", write("floats.cpp", SHORT_FLOATS), "-o", "floats")
    assert subprocess.check_output(["./floats"], text=True) == "2048 260 1"


run_tests(globals())
