"""Logic on a packed mask keeps a written byte apart from the unwritten one in its element."""
import numpy as np

from command_line import kiln, run_tests, write

write("mask.cpp", """#include "kernel_operator.h"
extern "C" __global__ __aicore__ void mask(GM_ADDR out, uint32_t bytes) {
  auto* in = (__ubuf__ uint16_t*)0;
  *(__ubuf__ uint8_t*)in = 5;
  pipe_barrier(PIPE_ALL);
  set_vector_mask(0, 1);
  vand(in + 128, in, in, 1, 1, 1, 1, 8, 8, 8);
  set_vector_mask(-1, -1);
  pipe_barrier(PIPE_ALL);
  copy_ubuf_to_gm_align_b8(out, (__ubuf__ uint8_t*)(in + 128), 0, 1, bytes, 0, 0, 0, 0);
}
""")

write("choose.cpp", """#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void choose(GM_ADDR out, uint32_t lanes) {
  auto* x = (__ubuf__ float*)0;
  auto* bits = (__ubuf__ uint32_t*)256;
  for (int i = 0; i < 3; ++i) x[i] = i - 1;
  pipe_barrier(PIPE_ALL);
  __VEC_SCOPE__ {
    Reg::RegTensor<float> values;
    Reg::MaskReg all = Reg::CreateMask<float>(), below;
    Reg::LoadAlign(values, x);
    Reg::Compares<float, CMPMODE::LT>(below, values, 0.0F, all);
    Reg::StoreAlign(bits, below);
  }
  pipe_barrier(PIPE_ALL);
  __VEC_SCOPE__ {
    Reg::RegTensor<float> yes, no;
    Reg::MaskReg all = Reg::CreateMask<float>(), chosen;
    Reg::LoadAlign(chosen, bits);
    Reg::Duplicate(yes, 1.0F);
    Reg::Duplicate(no, 2.0F);
    Reg::Select(yes, yes, no, chosen);
    Reg::StoreAlign(x, yes, all);
  }
  pipe_barrier(PIPE_ALL);
  GlobalTensor<float> result;
  result.SetGlobalBuffer((__gm__ float*)out);
  DataCopyPad(result, LocalTensor<float>(TPosition::VECOUT, 0, 64), {1, lanes * 4, 0, 0, 0});
}
""")


def test_only_the_unwritten_byte_is_undefined():
    run = ["run", "mask.cpp", "--arg", "out:u8:2:out.npy", "--arg"]
    assert "uninit" not in kiln(*run, "u32:1").stderr
    kiln(*run, "u32:2", status=1, says=["never-written data reaches byte 1", "[uninit]"])


def test_a_predicate_keeps_its_bits_apart_in_memory():
    run = ["run", "choose.cpp", "--chip", "351x", "--arg", "out:f32:8:out.npy", "--arg"]
    assert "uninit" not in kiln(*run, "u32:3").stderr
    assert np.load("out.npy")[:3].tolist() == [1, 2, 2]
    kiln(*run, "u32:4", status=1, says=["never-written data reaches bytes 14..15", "[uninit]"])


run_tests(globals())
