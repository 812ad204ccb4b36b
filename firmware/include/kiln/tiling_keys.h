// The built-in library's macros for tiling keys and structs. With __CHECK_FEATURE_AT_PRECOMPILE
// they leave the same words in preprocessed text as the vendor's, which tools/op/kernel_facts.cpp
// reads.
#pragma once

#ifndef TILING_KEY_VAR
inline unsigned long g_tilingKey;  // ICPU_SET_TILING_KEY sets it
#define TILING_KEY_VAR g_tilingKey
#endif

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
