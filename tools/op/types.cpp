#include "tools/op/types.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/support/error.h"
#include "isa/support/text.h"

namespace kiln::op {
namespace {

struct TypeRow {
  C_DataType type;
  Type stored;
  std::string_view in_kernel;
  std::string_view name = {};  // if not that of `stored`
};

constexpr TypeRow kTypeRows[] = {
    {C_DT_FLOAT, Type::f32, "float"},
    {C_DT_FLOAT16, Type::f16, "half"},
    {C_DT_BF16, Type::bf16, "bfloat16_t"},
    {C_DT_INT8, Type::i8, "int8_t"},
    {C_DT_UINT8, Type::u8, "uint8_t"},
    {C_DT_INT16, Type::i16, "int16_t"},
    {C_DT_UINT16, Type::u16, "uint16_t"},
    {C_DT_INT32, Type::i32, "int32_t"},
    {C_DT_UINT32, Type::u32, "uint32_t"},
    {C_DT_INT64, Type::i64, "int64_t"},
    {C_DT_UINT64, Type::u64, "uint64_t"},
    {C_DT_INT4, Type::i4, "int4b_t"},
    {C_DT_FLOAT8_E4M3FN, Type::e4m3, "fp8_e4m3fn_t"},
    {C_DT_FLOAT8_E5M2, Type::e5m2, "fp8_e5m2_t"},
    {C_DT_FLOAT8_E8M0, Type::e8m0, "fp8_e8m0_t"},
    {C_DT_HIFLOAT8, Type::hif8, "hifloat8_t"},
    {C_DT_FLOAT4_E2M1, Type::e2m1, "fp4x2_e2m1_t"},
    {C_DT_FLOAT4_E1M2, Type::e1m2, "fp4x2_e1m2_t"},
    {C_DT_BOOL, Type::u8, "bool", "bool"},
    {C_DT_DOUBLE, Type::u64, "double", "f64"},
    {C_DT_COMPLEX32, Type::u32, "complex32", "c32"},
    {C_DT_COMPLEX64, Type::u64, "complex64", "c64"},
};

struct Constant {
  std::string_view name;
  int number;
};

#define KILN_TYPE_CONSTANT(name, number, bits) {"DT_" #name, (number)},
#define KILN_FORMAT_CONSTANT(name, number) {"FORMAT_" #name, (number)},
constexpr Constant kTypeConstants[] = {KILN_DATA_TYPES(KILN_TYPE_CONSTANT)};
constexpr Constant kFormatConstants[] = {KILN_FORMATS(KILN_FORMAT_CONSTANT)};
#undef KILN_TYPE_CONSTANT
#undef KILN_FORMAT_CONSTANT
constexpr std::string_view kFormatPrefix = "FORMAT_";

TypeRow row_of(C_DataType type) {
  const auto* found = std::ranges::find(kTypeRows, type, &TypeRow::type);
  return found != std::end(kTypeRows) ? *found : TypeRow{type, Type::none, "", toolkit_name(type)};
}

}  // namespace

std::string type_name(C_DataType type) {
  const TypeRow row = row_of(type);
  return std::string(row.name.empty() ? name_of(row.stored) : row.name);
}

std::string_view toolkit_name(C_DataType type) {
  const auto* found = std::ranges::find(kTypeConstants, type, &Constant::number);
  return found != std::end(kTypeConstants) ? found->name : "DT_UNDEFINED";
}

std::string_view kernel_name(C_DataType type) { return row_of(type).in_kernel; }
Type stored_as(C_DataType type) { return row_of(type).stored; }

C_DataType type_of(Type type) {
  const auto* found = std::ranges::find(kTypeRows, type, &TypeRow::stored);
  return found != std::end(kTypeRows) ? found->type : C_DT_UNDEFINED;
}

std::optional<C_DataType> find_type(std::string_view name) {
  for (const TypeRow& row : kTypeRows) {
    if (type_name(row.type) == lower_case(name)) return row.type;
  }
  return std::nullopt;
}

std::string_view format_name(C_Format format) {
  const auto* found = std::ranges::find(kFormatConstants, format, &Constant::number);
  return found != std::end(kFormatConstants) ? found->name.substr(kFormatPrefix.size())
                                             : "RESERVED";
}

C_Format parse_format(std::string_view name) {
  if (lower_case(name) == "nz") return C_FORMAT_FRACTAL_NZ;
  for (const Constant& format : kFormatConstants) {
    if (lower_case(format.name.substr(kFormatPrefix.size())) == lower_case(name)) {
      return static_cast<C_Format>(format.number);
    }
  }
  throw InputError(fmt::format("'{}' is not a format; write one like ND, NZ or NCHW", name));
}

bool only_names_axes(C_Format format) {
  constexpr std::string_view kNames[] = {"NCL", "NCHW", "NHWC", "HWCN", "NCDHW", "NDHWC", "DHWCN"};
  return std::ranges::count(kNames, format_name(format)) > 0;
}

bool is_nz(C_Format format) { return format == C_FORMAT_FRACTAL_NZ; }

std::optional<int64_t> toolkit_constant(std::string_view name) {
  if (name.starts_with("C_")) name.remove_prefix(2);
  for (const Constant& constant : kTypeConstants) {
    if (constant.name == name) return constant.number;
  }
  for (const Constant& constant : kFormatConstants) {
    if (constant.name == name) return constant.number;
  }
  return std::nullopt;
}

}  // namespace kiln::op
