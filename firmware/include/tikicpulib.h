// Unit tests that were written for the vendor's CPU mode. Their kernels run on the emulated chip,
// with the checker on. GmAlloc gives host memory, as such a test reads and writes it directly; each
// launch copies what has been touched of it to the device, and back.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmath>
#include <cstring>
#include <iostream>
#include <map>
#include <string>
#include <vector>

// In quotes, this would be the built-in library beside this file, even under --ascendc.
#include <kernel_operator.h>

#include "kiln/cpu_mode.h"
#include "securec.h"

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };

namespace kiln::cpu_mode {

inline KilnTestLaunch next_launch;

template <class Kernel, class... Arguments>
void run(Kernel kernel, uint32_t blocks, Arguments... arguments) {
#ifndef __NPU_DEVICE__
  kernel(arguments...);  // on the host, this only stages the arguments
  next_launch.blocks = blocks;
  kiln_test_run_staged(&next_launch);
#endif
}

}  // namespace kiln::cpu_mode

namespace AscendC {

inline void* GmAlloc(size_t bytes) { return kiln_test_allocate(bytes); }
inline void GmFree(void* memory) { kiln_test_free(memory); }

// In MIX_MODE, which is the default, the kernel runs on the cores that it declares or needs.
inline void SetKernelMode(KernelMode mode) {
  kiln::cpu_mode::next_launch.cores = mode == KernelMode::AIV_MODE   ? "aiv"
                                      : mode == KernelMode::AIC_MODE ? "aic"
                                                                     : nullptr;
}

}  // namespace AscendC

#define ICPU_SET_TILING_KEY(key) (::kiln::cpu_mode::next_launch.tiling_key = (key))
#define ICPU_RUN_KF(kernel, ...) \
  ::kiln::cpu_mode::run([&](auto... kiln_arguments) { kernel(kiln_arguments...); }, __VA_ARGS__)
