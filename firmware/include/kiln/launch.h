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

// Strings joined into bytes that can go in a section of their own, with zeros after them.
template <size_t kBytes>
struct Text {
  char bytes[kBytes] = {};

  template <class... Parts>
  constexpr Text(const Parts&... parts) {
    const char* const list[] = {parts...};
    char* end = bytes;
    for (const char* part : list) {
      while (*part != 0) *end++ = *part++;
    }
  }
};
template <class... Parts>
Text(const Parts&...) -> Text<(sizeof(Parts) + ...)>;

template <class... Arguments>
void stage_arguments(const KilnModule* module, const char* pretty_name,
                     const Arguments&... arguments) {
  const KilnArgument list[] = {{argument_kind<Arguments>(), sizeof(Arguments), &arguments}..., {}};
  kiln_stage_kernel(module, pretty_name, list, sizeof...(Arguments));
}

#ifndef __NPU_COMPILER_INTERNAL_PURE_SIMT__  // kiln/grid.h has its own
template <class... Arguments>
void stage(const KilnModule* module, const char* pretty_name, const Arguments&... arguments) {
  stage_arguments(module, pretty_name, arguments...);
}

// The second value asks for an L2 policy or for dynamic UB, neither of which changes a result.
template <class Hint = int>
void launch(uint32_t blocks, Hint = {}, void* stream = nullptr) {
  kiln_launch_staged(blocks, stream);
}
#endif

// A parameter of aclrtlaunch_NAME, as a header that knows none of the user's types declares it.
template <class T>
constexpr const char* launcher_parameter() {
  constexpr const char* kIntegers[2][4] = {{", uint8_t", ", uint16_t", ", uint32_t", ", uint64_t"},
                                           {", int8_t", ", int16_t", ", int32_t", ", int64_t"}};
  if (__is_same(T, bool)) return ", bool";
  if (__is_same(T, float)) return ", float";
  if (__is_same(T, double)) return ", double";
  if (argument_kind<T>() == KILN_REAL) return __is_same(T, __bf16) ? ", __bf16" : ", _Float16";
  if (argument_kind<T>() == KILN_STRUCT || std::is_pointer_v<T>) return ", const void*";
  return kIntegers[argument_kind<T>() == KILN_SIGNED][__builtin_ctz(sizeof(T)) % 4];
}

template <class Kernel>
struct Launcher;
template <class... Parameters>
struct Launcher<void(Parameters...)> {
  template <class T>
  using ByAddress = std::conditional_t<argument_kind<T>() == KILN_STRUCT, T&, T>;
  template <size_t kIndex>
  using Passed = ByAddress<__type_pack_element<kIndex, Parameters..., int>>;

  template <size_t kNameBytes>
  static constexpr auto record(const char (&name)[kNameBytes]) {
    return Text<kNameBytes + 16 * sizeof...(Parameters)>(name, launcher_parameter<Parameters>()...);
  }

  static uint32_t launch(void (*kernel)(Parameters...), uint32_t blocks, void* stream,
                         ByAddress<Parameters>... arguments) {
    kernel(arguments...);
    kiln_launch_staged(blocks, stream);
    return 0;
  }
};

[[noreturn]] inline void device_only(const char* function) { kiln_device_only(function); }

}  // namespace kiln
