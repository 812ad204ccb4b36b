/* The calls below ACL that libkiln implements. */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef int32_t rtError_t;
static const int32_t RT_ERROR_NONE = 0;

/* The address for set_ffts_base_addr(). */
rtError_t rtGetC2cCtrlAddr(uint64_t* address, uint32_t* bytes);
rtError_t rtGetAiCoreCount(uint32_t* count);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
