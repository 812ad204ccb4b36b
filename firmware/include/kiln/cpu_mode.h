// What tikicpulib.h calls in libkiln.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct KilnTestLaunch {
  uint32_t blocks;
  uint64_t tiling_key;
  const char* cores;  // as --cores; null for those that the kernel declares or needs
};

#pragma GCC visibility push(default)
extern "C" {
// Zeroed host memory, which a kernel sees as GM.
void* kiln_test_allocate(size_t bytes);
void kiln_test_free(void* memory);
// Runs the staged kernel to its end.
void kiln_test_run_staged(const KilnTestLaunch* launch);
}
#pragma GCC visibility pop
