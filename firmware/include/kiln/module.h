// What the code that `kiln cc` generates, and the platform headers, call in libkiln.
#pragma once

#include "kiln.h"

// A compiled source's kernels. The version lets the library refuse a program from a newer Kiln.
struct KilnModule {
  uint32_t version;
  uint32_t npu_arch;
  const char* image;
  const char* image_end;
};

struct KilnPlatform {
  uint32_t npu_arch;
  uint32_t ai_cores;
  uint64_t ub_bytes;  // without what the compiler keeps for itself
  uint64_t l1_bytes;
  uint64_t l0a_bytes;
  uint64_t l0b_bytes;
  uint64_t l0c_bytes;
  uint64_t bt_bytes;
  uint64_t fb_bytes;
  uint64_t gm_bytes;
};

#pragma GCC visibility push(default)
extern "C" {
void kiln_register_module(const KilnModule* module);
void kiln_stage_kernel(const KilnModule* module, const char* pretty_name,
                       const KilnArgument* arguments, size_t count);
void kiln_launch_staged(uint32_t blocks, void* stream);
[[noreturn]] void kiln_device_only(const char* function);
void kiln_query_platform(KilnPlatform* platform);
}
#pragma GCC visibility pop
