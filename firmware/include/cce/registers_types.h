// A register variable holds nothing. Instructions name the register by the variable's address, so
// a reference cast to another register type is the same register, and a copy is an instruction.
#pragma once

#include "cce/registers_tags.h"

inline constexpr uint32_t CCE_VL = 256;
inline constexpr uint32_t ELE_CNT_B8 = CCE_VL;
inline constexpr uint32_t ELE_CNT_B16 = CCE_VL / 2;
inline constexpr uint32_t ELE_CNT_B32 = CCE_VL / 4;

namespace kiln::reg {

template <class Register>
KILN_INLINE uint64_t name(const Register& variable) {
  return reinterpret_cast<uint64_t>(__builtin_addressof(variable));
}

// A wrapper such as RegTensor starts with its register, whose type it calls RegType.
template <class Register>
using ElementOf = typename Register::RegType::Element;

template <class T>
struct Vector {
  using Element = T;
  using RegType = Vector;

  KILN_INLINE Vector() {}
  KILN_INLINE Vector(const Vector& other) { *this = other; }
  template <class Other, class = std::enable_if_t<!std::is_same_v<ElementOf<Other>, T>>>
  KILN_INLINE explicit Vector(const Other& other) {
    __kiln_vr_copy(name(*this), name(other));
  }
  KILN_INLINE Vector& operator=(const Vector& other) {
    __kiln_vr_copy(name(*this), name(other));
    return *this;
  }

  char place;
};

struct Predicate {
  KILN_INLINE Predicate() {}
  KILN_INLINE Predicate(const Predicate& other) { *this = other; }
  KILN_INLINE Predicate& operator=(const Predicate& other) {
    __kiln_vp_copy(name(*this), name(other));
    return *this;
  }

  char place;
};

// A copy is the same register: the C API passes it by value to the store that flushes it.
struct Unaligned {
  KILN_INLINE Unaligned() : place(reinterpret_cast<uint64_t>(this)) {}

  uint64_t place;
};
KILN_INLINE uint64_t name(const Unaligned& variable) { return variable.place; }

struct Offset {
  int32_t bytes;
};

struct Scope {
  KILN_INLINE Scope() { __kiln_vf_begin(); }
  Scope(const Scope&) = delete;
  KILN_INLINE ~Scope() { __kiln_vf_end(); }
};

constexpr Type unsigned_of(uint64_t bytes) {
  return bytes == 1 ? Type::u8 : bytes == 2 ? Type::u16 : bytes == 4 ? Type::u32 : Type::u64;
}

// The narrow formats have no arithmetic, and move as bytes.
template <class T>
constexpr Type lane_type() {
  if constexpr (sizeof(T) == 1) {
    return std::is_signed_v<T> && std::is_integral_v<T> ? Type::i8 : Type::u8;
  } else {
    return type_of<T>;
  }
}
template <class Register>
inline constexpr Type kLanes = lane_type<ElementOf<Register>>();

template <class Register, class Scalar>
KILN_INLINE ElementOf<Register> element(const Scalar& value) {
  // C++ has no conversion between the two 16-bit floats.
  using Through = std::conditional_t<type_of<Scalar> == Type::f16 || type_of<Scalar> == Type::bf16,
                                     float, Scalar>;
  if constexpr (type_of<Scalar> == type_of<ElementOf<Register>>) {
    return value;
  } else {
    return static_cast<ElementOf<Register>>(static_cast<Through>(value));
  }
}

template <class Pointer>
KILN_INLINE uint64_t address(Pointer base, int32_t elements = 0) {
  return (uint64_t)(base) + static_cast<int64_t>(elements) * sizeof(*base);
}

// The address of an access with an offset in bytes, which a post-update adds to the pointer
// instead.
template <bool kPostUpdate, class Pointer>
KILN_INLINE uint64_t step(Pointer& pointer, int64_t bytes) {
  const uint64_t at = (uint64_t)(pointer);
  if constexpr (kPostUpdate) pointer = (Pointer)(at + bytes);
  return kPostUpdate ? at : at + bytes;
}

}  // namespace kiln::reg

#define KILN_ID(variable) ::kiln::reg::name(variable)
// Keeps a template out of the overloads that take pointers.
#define KILN_IS_REGISTER(Register) class = ::kiln::reg::ElementOf<Register>
#define KILN_LANES(Register) ::kiln::reg::kLanes<Register>

#define __VEC_SCOPE__                \
  if constexpr (::kiln::kRunsVector) \
    if (const ::kiln::reg::Scope __kiln_vector_scope; true)

using vector_bool = kiln::reg::Predicate;
using vector_align = kiln::reg::Unaligned;
using vector_address = kiln::reg::Offset;
using vector_s4x2 = kiln::reg::Vector<int4x2_t>;
using vector_s8 = kiln::reg::Vector<int8_t>;
using vector_u8 = kiln::reg::Vector<uint8_t>;
using vector_s16 = kiln::reg::Vector<int16_t>;
using vector_u16 = kiln::reg::Vector<uint16_t>;
using vector_s32 = kiln::reg::Vector<int32_t>;
using vector_u32 = kiln::reg::Vector<uint32_t>;
using vector_s64 = kiln::reg::Vector<int64_t>;
using vector_u64 = kiln::reg::Vector<uint64_t>;
using vector_f16 = kiln::reg::Vector<half>;
using vector_bf16 = kiln::reg::Vector<bfloat16_t>;
using vector_f32 = kiln::reg::Vector<float>;
using vector_hif8 = kiln::reg::Vector<hifloat8_t>;
using vector_f8e4m3 = kiln::reg::Vector<float8_e4m3_t>;
using vector_f8e5m2 = kiln::reg::Vector<float8_e5m2_t>;
using vector_f8e8m0 = kiln::reg::Vector<float8_e8m0_t>;
using vector_f4e2m1x2 = kiln::reg::Vector<float4_e2m1x2_t>;
using vector_f4e1m2x2 = kiln::reg::Vector<float4_e1m2x2_t>;

#ifndef KILN_VENDOR_LIBRARY
template <auto kFunction, class... Arguments>
KILN_INLINE void asc_vf_call(Arguments... arguments) {
  __VEC_SCOPE__ { kFunction(arguments...); }
}
#endif
