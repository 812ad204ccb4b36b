// The element types and formats of operators, which are more than the chip's own.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "firmware/include/toolkit/graph/c_types.h"
#include "isa/types/types.h"

namespace kiln::op {

// As the user writes it: "f16", "bool". A type that Kiln lacks goes by the toolkit's name.
std::string type_name(C_DataType type);
// Like "DT_FLOAT16".
std::string_view toolkit_name(C_DataType type);
// As a kernel writes it: "half". Empty if Kiln lacks the type.
std::string_view kernel_name(C_DataType type);
// The chip's type that holds its bits. Type::none if Kiln lacks the type.
Type stored_as(C_DataType type);

C_DataType type_of(Type type);
std::optional<C_DataType> find_type(std::string_view name);

// Like "FRACTAL_NZ".
std::string_view format_name(C_Format format);
// Throws InputError.
C_Format parse_format(std::string_view name);
bool is_nz(C_Format format);
// Whether it is laid out as ND, and only says what the axes mean.
bool only_names_axes(C_Format format);

// The number of a name such as C_DT_FLOAT or FORMAT_ND.
std::optional<int64_t> toolkit_constant(std::string_view name);

}  // namespace kiln::op
