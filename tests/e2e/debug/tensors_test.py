"""The prompt shows Ascend C's tensors, buffers and queues, in any frame and with any build."""
import os
from pathlib import Path

import numpy as np

from debugging import lines_of, prompt

SCALE = Path(__file__).with_name("scale.cpp")
LINES = lines_of(SCALE)
np.save("x.npy", np.arange(96, dtype="float32"))
RUN = [SCALE, "--arg", "in:x.npy", "--arg", "out:f32:96:y.npy", "--arg", "u32:3"]

# The second tile holds 16 to 31.
TENSORS = r"""
break @dequeue if tile == 1
run                     ==> Breakpoint 1, Step
print inQueue           ==> \{free \{0, 1, 2.*enqueued
until @store            ==> @store\t
print in                ==> \{16, 17, 18, .* 31\}\n
print out[2:5]          ==> \{54, 57, 60\}
print out.GetValue(1) + out.GetSize()   ==> = 67
print $matrix(in, 2, 8)[1, 2:4]         ==> \{26, 27\}
print result[0]@2       ==> \{48, 51\}
print inQueue[1][3]     ==> = 19
print xGm[94:]          ==> \{94, 95\}
print tiling            ==> \{tiles = 3, length = 16\}
print out[16:17]        ==> not within a dimension of 16
dump out.npy out        ==> Wrote f32 16
printf "%02d|%.1f|%x\n", tile, out[0], -1 & 255    ==> 01\|48.0\|ff
printf "%d %d\n", tile  ==> one value for each
up                      ==> @call\t
print i                 ==> = 1
print op.result[1]      ==> = 51
info args               ==> x = f32 96 \{0, 1 ==> tiles = 3
whatis op               ==> type = Scale
ptype Tiling            ==> unsigned int length;  // at byte 4
"""
libraries = [[]]
if vendor := os.environ.get("KILN_TEST_ASCENDC"):
    libraries.append(["--ascendc", vendor])
for library in libraries:
    prompt([*RUN, "-O0", *library], TENSORS, LINES)
    assert (np.load("out.npy") == 3 * np.arange(16, 32)).all()

# The optimiser drops these variables, and the unoptimised twin finds them.
prompt(RUN, r"""
break @free
run
continue
print out[1]            ==> = 51
print in[15]            ==> = 31
print tiling.length     ==> = 16
reverse-continue
print in[15]            ==> = 15
""", LINES)

prompt([*RUN, "-O0", "-DRACE"], r"""
run                     ==> race ==> (@store|@compute)\t
reverse-site
print tile              ==> = 0
reverse-site 3          ==> must be 1 to 2
set stop-on-finding off
dprintf @free,"tile %d\n",tile
continue                ==> tile 0\ntile 1\ntile 2\n
""", LINES, status=1)

# A tensor in L1 is in NZ, and shows as the matrix that it stands for.
matrix = np.arange(32 * 32).reshape(32, 32).astype("float16")
np.save("a.npy", matrix.reshape(32, 2, 16).transpose(1, 0, 2))
Path("nz.cpp").write_text("""#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __cube__ void load(__gm__ half* a) {
  GlobalTensor<half> global;
  global.SetGlobalBuffer(a);
  LocalTensor<half> tile(TPosition::A1, 512, 1024);
  DataCopy(tile, global, 1024);
  PipeBarrier<PIPE_ALL>();  // @issued
}  // @loaded
""")
prompt(["nz.cpp", "-O0", "--arg", "in:a.npy"], r"""
break @issued
run
print tile[1]           ==> = 0\n\(not final: \S+ on mte2, issued at nz.cpp:7
next
print $matrix(tile, 32, 32)[3][17]      ==> = 113\n$
dump tile.npy $matrix(tile, 32, 32)
""", lines_of("nz.cpp"))
assert (np.load("tile.npy") == matrix).all()
