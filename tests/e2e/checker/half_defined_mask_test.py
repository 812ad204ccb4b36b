"""Logic on a packed mask keeps a written byte apart from the unwritten one in its element."""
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


def test_only_the_unwritten_byte_is_undefined():
    run = ["run", "mask.cpp", "--arg", "out:u8:2:out.npy", "--arg"]
    assert "uninit" not in kiln(*run, "u32:1").stderr
    kiln(*run, "u32:2", status=1, says=["never-written data reaches byte 1", "[uninit]"])


run_tests(globals())
