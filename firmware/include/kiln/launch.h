// The host's side of <<<>>>. Calling a kernel stages its arguments, and launch() follows.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <type_traits>

// A compiled source's kernels. The version lets the library refuse a program from a newer Kiln.
struct KilnModule {
  uint32_t version;
  uint32_t npu_arch;
  const char* image;
  const char* image_end;
};

struct KilnStagedArgument {
  enum Kind : uint32_t { kSigned, kUnsigned, kReal, kStruct };

  Kind kind;
  uint32_t bytes;
  const void* value;
};

extern "C" {
void kiln_register_module(const KilnModule* module);
void kiln_stage_kernel(const KilnModule* module, const char* pretty_name,
                       const KilnStagedArgument* arguments, size_t count);
void kiln_launch_staged(uint32_t blocks, void* stream);
[[noreturn]] void kiln_device_only(const char* function);
}

#ifdef __KILN__
// `kiln cc` defines it at the end of each source.
static const KilnModule* __kiln_module();

namespace kiln {

template <class T>
KilnStagedArgument staged(const T& value) {
  using Kind = KilnStagedArgument::Kind;
  constexpr bool kReal =
      std::is_floating_point_v<T> || std::is_same_v<T, _Float16> || std::is_same_v<T, __bf16>;
  constexpr Kind kKind = kReal                 ? Kind::kReal
                         : std::is_signed_v<T> ? Kind::kSigned
                         : std::is_scalar_v<T> ? Kind::kUnsigned
                                               : Kind::kStruct;
  return {kKind, sizeof(T), (const void*)&value};
}

template <class... Arguments>
void stage(const KilnModule* module, const char* pretty_name, const Arguments&... arguments) {
  const KilnStagedArgument list[] = {staged(arguments)..., {}};
  kiln_stage_kernel(module, pretty_name, list, sizeof...(Arguments));
}

// The second value asks for an L2 policy or for dynamic UB, neither of which changes a result.
template <class Hint = int>
void launch(uint32_t blocks, Hint = {}, void* stream = nullptr) {
  kiln_launch_staged(blocks, stream);
}

[[noreturn]] inline void device_only(const char* function) { kiln_device_only(function); }

}  // namespace kiln
#endif
