// What `kiln cc` puts in place of a kernel's opening brace and of <<<>>>, for the cores.
#pragma once

#include "kiln/core.h"

#ifdef __CCE_AICORE__
#include "cce/system.h"
#include "cce/vector_state.h"

extern "C" int printf(const char* format, ...);

// Set by linker/cpp.ld.
using KilnConstructor = void (*)();
extern "C" const KilnConstructor __kiln_aic_constructors[], __kiln_aic_constructors_end[];
extern "C" const KilnConstructor __kiln_aiv_constructors[], __kiln_aiv_constructors_end[];

namespace kiln {

// For the host code that the cores' compiler gets to see.
template <class... Configuration>
void launch(const Configuration&...) {}

// Lives as long as the kernel's body runs.
struct KernelScope {
  KILN_BUILTIN explicit KernelScope(uint8_t aivs = 2) {
    if constexpr (kIsAic && !kRunsVector) aivs_per_block = aivs;
    const KilnConstructor* end = kIsAic ? __kiln_aic_constructors_end : __kiln_aiv_constructors_end;
    const KilnConstructor* next = kIsAic ? __kiln_aic_constructors : __kiln_aiv_constructors;
    for (; next < end; ++next) (*next)();
  }
  KILN_BUILTIN ~KernelScope() {
    if constexpr (!kIsAic) detail::release_library_mask();
  }
};

// What the vendor's inline assembly becomes.
namespace assembly {
template <int kHalf>
KILN_BUILTIN void move_mask(uint64_t bits) {
  detail::library_owns_mask = false;
  __kiln_sreg_set(kHalf == 0 ? SpecialRegister::mask_low : SpecialRegister::mask_high, bits);
}
template <class T>
KILN_BUILTIN void read_counter(T& value) {
  value = get_sys_cnt();
}
template <class T>
KILN_BUILTIN void read_pc(T& value) {
  value = get_pc();
}
}  // namespace assembly

// These two are read back from the linked image by tools/compiler/kernels.cpp.
struct ParameterRecord {
  enum Kind : uint8_t { pointer, structure, scalar, f64, boolean } kind;
  Type type = Type::none;
  uint16_t struct_bytes = 0;
};

template <class Function>
struct KernelRecord {
  Function* entry;
  const char* name;
  const char* pretty_name;
  const char* parameter_names;
  const ParameterRecord* parameters;
  uint8_t parameter_count;
  uint8_t kind;
  uint8_t aivs;
  uint8_t for_aic;
};

template <class T>
constexpr ParameterRecord describe_parameter() {
  static_assert(!std::is_reference_v<T>, "a kernel cannot take a reference");
  if constexpr (std::is_enum_v<T>) return describe_parameter<std::underlying_type_t<T> >();
  if (std::is_pointer_v<T>) return {ParameterRecord::pointer};
  if (std::is_same_v<T, double>) return {ParameterRecord::f64};
  if (std::is_same_v<T, bool>) return {ParameterRecord::boolean};
  if (std::is_scalar_v<T> || __is_arithmetic(T)) return {ParameterRecord::scalar, type_of<T>};
  return {ParameterRecord::structure, Type::none,
          sizeof(T) <= UINT16_MAX ? uint16_t(sizeof(T)) : uint16_t{}};
}

// A launcher knows only the bytes of a struct. The calling convention treats some structs
// specially (all floats, empty, not trivial), so these arrive as plain bytes.
template <class T>
constexpr bool kArrivesAsBytes =
    describe_parameter<T>().kind == ParameterRecord::structure &&
    (!std::is_trivially_copyable_v<T> ||
     (sizeof(T) <= 64 && !std::has_unique_object_representations_v<T>));

template <class T>
struct Bytes {
  alignas(T) uint8_t bytes[sizeof(T)];
};

template <class... Parameters>
struct Entry {
  static constexpr ParameterRecord kParameters[] = {
      describe_parameter<std::remove_cv_t<Parameters> >()..., {}};

  template <void (*kKernel)(Parameters...)>
  __attribute__((nodebug)) static void from_bytes(
      std::conditional_t<kArrivesAsBytes<Parameters>, Bytes<Parameters>, Parameters>... arguments) {
    // Inlined here, the kernel would lose its line numbers.
    [[clang::noinline]] kKernel(*(Parameters*)&arguments...);
  }

  template <void (*kKernel)(Parameters...)>
  static constexpr auto describe(const char* name, const char* pretty_name, const char* names,
                                 uint8_t kind, uint8_t aivs) {
    const auto record = [&](auto* entry) {
      return KernelRecord<std::remove_pointer_t<decltype(entry)> >{
          entry, name, pretty_name, names, kParameters, sizeof...(Parameters), kind, aivs, kIsAic};
    };
    if constexpr ((kArrivesAsBytes<Parameters> || ...)) {
      return record(&from_bytes<kKernel>);
    } else {
      return record(kKernel);
    }
  }
};

}  // namespace kiln

#endif
