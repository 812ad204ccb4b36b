// What a kernel takes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "isa/types/types.h"

namespace kiln::isa {

struct Parameter {
  // `f64` and `boolean` are scalars that no unit has as an element type.
  enum class Kind : uint8_t { pointer, structure, scalar, f64, boolean };

  std::string name;
  Kind kind = Kind::pointer;
  Type type = Type::none;     // of a scalar
  uint32_t struct_bytes = 0;  // 0 if unknown

  // Whether the calling convention passes it in a floating-point register.
  [[nodiscard]] bool is_real() const;
  // "ptr", "struct", "f64", "bool" or a scalar's type.
  [[nodiscard]] std::string_view kind_name() const;
};

// Empty if unknown.
using Signature = std::vector<Parameter>;

// Nothing if `kind` is not one that kind_name() gives.
std::optional<Parameter> parameter_of(std::string_view name, std::string_view kind);

// "x:ptr" and "n:u64", with the separator between them.
std::string spell(const Signature& signature, std::string_view separator);

}  // namespace kiln::isa
