// The built-in library's macros for tiling keys and structs. With __CHECK_FEATURE_AT_PRECOMPILE
// they leave the same words in preprocessed text as the vendor's, which tools/op/kernel_facts.cpp
// reads.
#pragma once

#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))

#ifdef __CHECK_FEATURE_AT_PRECOMPILE
#define KILN_TASK_TYPE_OF(key) __enable_feature_for_compile_##key
#define KERNEL_TASK_TYPE(key, type) KILN_TASK_TYPE_OF(key) = type
#define REGISTER_TILING_FOR_TILINGKEY(condition, type) __enable_custom_tiling type = condition
#define REGISTER_NONE_TILING __enable_no_register_custom_tiling
#else
#define KERNEL_TASK_TYPE(key, type)
#define REGISTER_TILING_FOR_TILINGKEY(condition, type)
#define REGISTER_NONE_TILING
#endif
#define REGISTER_TILING_DEFAULT(type) REGISTER_TILING_FOR_TILINGKEY(default, type)

// For #if, to compare ORIG_DTYPE_ and FORMAT_ with.
#define DT_FLOAT 0
#define DT_FLOAT16 1
#define DT_INT8 2
#define DT_INT32 3
#define DT_UINT8 4
#define DT_INT16 6
#define DT_UINT16 7
#define DT_UINT32 8
#define DT_INT64 9
#define DT_UINT64 10
#define DT_DOUBLE 11
#define DT_BOOL 12
#define DT_COMPLEX64 16
#define DT_BF16 27
#define DT_INT4 29
#define DT_COMPLEX32 33
#define DT_HIFLOAT8 34
#define DT_FLOAT8_E5M2 35
#define DT_FLOAT8_E4M3FN 36
#define DT_FLOAT8_E8M0 37
#define DT_FLOAT4_E2M1 40
#define DT_FLOAT4_E1M2 41
#define FORMAT_NCHW 0
#define FORMAT_NHWC 1
#define FORMAT_ND 2
#define FORMAT_NC1HWC0 3
#define FORMAT_FRACTAL_Z 4
#define FORMAT_FRACTAL_NZ 29
