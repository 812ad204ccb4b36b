// A unit test of firmware/operators/scale_shift in the style of the vendor's CPU mode.
#include "tikicpulib.h"

extern "C" __global__ __aicore__ void scale_shift(GM_ADDR x, GM_ADDR shift, GM_ADDR y,
                                                  GM_ADDR workspace, GM_ADDR tiling);

// With an argument, the tiling data claims one row too many.
int main(int count, char**) {
  constexpr uint32_t kRows = 3;
  constexpr uint32_t kColumns = 40;
  auto* x = (float*)AscendC::GmAlloc(kRows * kColumns * sizeof(float));
  auto* shift = (float*)AscendC::GmAlloc(kColumns * sizeof(float));
  auto* y = (float*)AscendC::GmAlloc(kRows * kColumns * sizeof(float));
  auto* workspace = (uint8_t*)AscendC::GmAlloc(1 << 30);  // costs nothing while it is untouched
  auto* tiling = (ScaleShiftTiling*)AscendC::GmAlloc(sizeof(ScaleShiftTiling));
  for (uint32_t i = 0; i < kRows * kColumns; ++i) x[i] = i;
  for (uint32_t i = 0; i < kColumns; ++i) shift[i] = 1000 * i;
  *tiling = {kRows + count - 1, kColumns, 2, 32, 2, 8, 2.0F};
  AscendC::SetKernelMode(KernelMode::AIV_MODE);
  for (const uint64_t key : {1, 2}) {
    ICPU_SET_TILING_KEY(key);
    ICPU_RUN_KF(scale_shift, 2, (uint8_t*)x, (uint8_t*)shift, (uint8_t*)y, workspace,
                (uint8_t*)tiling);
    printf("%g %g\n", y[1], y[kRows * kColumns - 1]);
  }
  for (void* memory : {(void*)x, (void*)shift, (void*)y, (void*)workspace, (void*)tiling})
    AscendC::GmFree(memory);
}
