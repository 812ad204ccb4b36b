// The host's side of <<<>>>. Calling a kernel stages its arguments, and launch() follows.
#pragma once

#include <type_traits>

#include "kiln/bfloat16.h"
#include "kiln/module.h"

// `kiln cc` defines it at the end of each source.
static const KilnModule* __kiln_module();

namespace kiln {

template <class T>
constexpr KilnArgumentKind argument_kind() {
  if constexpr (std::is_enum_v<T>) return argument_kind<std::underlying_type_t<T>>();
  if (std::is_floating_point_v<T> || __is_same(T, _Float16) || __is_same(T, __bf16))
    return KILN_REAL;
  return std::is_signed_v<T> ? KILN_SIGNED : std::is_scalar_v<T> ? KILN_UNSIGNED : KILN_STRUCT;
}

// A copy of a string that can go in a section of its own.
template <size_t kBytes>
struct Text {
  char bytes[kBytes] = {};

  constexpr Text(const char (&text)[kBytes]) {
    for (size_t i = 0; i < kBytes; ++i) bytes[i] = text[i];
  }
};

template <class... Arguments>
void stage(const KilnModule* module, const char* pretty_name, const Arguments&... arguments) {
  const KilnArgument list[] = {{argument_kind<Arguments>(), sizeof(Arguments), &arguments}..., {}};
  kiln_stage_kernel(module, pretty_name, list, sizeof...(Arguments));
}

// The second value asks for an L2 policy or for dynamic UB, neither of which changes a result.
template <class Hint = int>
void launch(uint32_t blocks, Hint = {}, void* stream = nullptr) {
  kiln_launch_staged(blocks, stream);
}

[[noreturn]] inline void device_only(const char* function) { kiln_device_only(function); }

}  // namespace kiln
