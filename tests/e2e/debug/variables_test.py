"""The prompt shows C++ variables, members and tensors, and breaks on conditions over them."""
from pathlib import Path

from debugging import KILN, check_dialogue, lines_of

Path("rows.cpp").write_text("""#include "kernel_operator.h"
using namespace AscendC;
enum class Mode : uint8_t { plain, scaled };
struct Base { int16_t corner[2]; };
struct Shape : Base { uint32_t cols; float scale; Mode mode; bool last; int low : 3, high : 7; };
Shape shape = {{{3, -4}}, 8, 0.5F, Mode::scaled, true, -2, 33};
struct Filler {
  Shape* own;
  LocalTensor<float> tile;
  __aicore__ __attribute__((noinline)) void fill(int row, const Shape& by) {
    Duplicate(tile[row * by.cols], row * own->scale, by.cols);
    PipeBarrier<PIPE_ALL>();
    printf("%d %d\\n", row, by.high);  // @filled
  }
};
extern "C" __global__ __aicore__ void rows(__gm__ float* out, int count) {
  Filler filler{&shape, LocalTensor<float>(TPosition::VECCALC, 256, 32)};
  for (int i = 0; i < count; ++i) filler.fill(i, shape);
}
""")
check_dialogue([KILN, "debug", "rows.cpp", "--arg", "out:f32:32:o.bin", "--arg", "i32:4"], r"""
break rows.cpp:@filled if row == 3 && own->cols > 1
break rows.cpp:@filled if rwo == 3   ==> No symbol "rwo"
run                     ==> Breakpoint 1
print row * 2           ==> = 6
print by                ==> <Base> = \{corner = \{3, -4\}\}, cols = 8, scale = 0.5, mode = scaled
print *this->own        ==> last = true, low = -2, high = 33\}
print shape.corner[1]   ==> = -4
print tile[14]@4        ==> \{0.5, 0.5, 1, 1\}
print tile              ==> \{0, 0, 0, 0, 0, 0, 0, 0, 0.5
print own.colz          ==> no member named colz.*cols
print row.cols          ==> Only a structure
info args               ==> this = 0x ==> row = 3 ==> by = \{
info locals             ==> No locals
set var shape.scale = 2
print own->scale        ==> = 2
up
print count             ==> = 4
print out[0]            ==> = 0
""", lines_of("rows.cpp"))
