// IMPL_OP and its kin, which name an operator's host functions.
#pragma once

#include "../exe_graph/runtime/infer_datatype_context.h"
#include "../exe_graph/runtime/infer_shape_context.h"
#include "../exe_graph/runtime/infer_shape_range_context.h"
#include "../exe_graph/runtime/tiling_context.h"
#include "../exe_graph/runtime/tiling_parse_context.h"
#include "../kiln/operator_records.h"

using UINT32 = uint32_t;

namespace kiln::toolkit {

struct HostFunctions {
  UINT32 (*infer_shapes)(gert::InferShapeContext*) = nullptr;
  UINT32 (*infer_types)(gert::InferDataTypeContext*) = nullptr;
  UINT32 (*tile)(gert::TilingContext*) = nullptr;
  UINT32 (*parse)(gert::TilingParseContext*) = nullptr;
  void* (*make_compile_info)() = nullptr;
  std::set<size_t> inputs_read = {};  // whose values the host needs
  std::set<size_t> shapes_from_kernel = {};
  std::vector<op::Attribute> private_attributes = {};
};

HostFunctions& host_functions(const std::string& type);

// An attribute with this value, and of the kind that the value's type stands for.
op::Attribute attribute_of(bool value);
op::Attribute attribute_of(int64_t value);
op::Attribute attribute_of(float value);
op::Attribute attribute_of(const char* value);
op::Attribute attribute_of(const std::vector<bool>& values);
op::Attribute attribute_of(const std::vector<int64_t>& values);
op::Attribute attribute_of(const std::vector<float>& values);
op::Attribute attribute_of(const std::vector<std::vector<int64_t>>& rows);

}  // namespace kiln::toolkit

namespace gert {

enum TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

class OpImplRegisterV2 {
 public:
  using Self = OpImplRegisterV2;
  using InferShapeKernelFunc = UINT32 (*)(InferShapeContext*);
  using InferShapeRangeKernelFunc = UINT32 (*)(InferShapeRangeContext*);
  using InferDataTypeKernelFunc = UINT32 (*)(InferDataTypeContext*);
  using TilingKernelFunc = UINT32 (*)(TilingContext*);
  using TilingParseFunc = UINT32 (*)(TilingParseContext*);
  using KernelFunc = UINT32 (*)(KernelContext*);
  using Indices = std::initializer_list<int32_t>;

  explicit OpImplRegisterV2(const char* type) : own_(&::kiln::toolkit::host_functions(type)) {}

  Self& InferShape(InferShapeKernelFunc function) { return set(own_->infer_shapes, function); }
  Self& InferDataType(InferDataTypeKernelFunc function) { return set(own_->infer_types, function); }
  Self& InferOutDataTypeSameWithFirstInput();
  Self& Tiling(TilingKernelFunc function, size_t = 0) { return set(own_->tile, function); }

  template <class CompileInfo>
  Self& TilingParse(TilingParseFunc function) {
    own_->make_compile_info = []() -> void* { return new CompileInfo(); };
    return set(own_->parse, function);
  }

  Self& InputsDataDependency(Indices inputs);
  Self& TilingInputsDataDependency(Indices inputs, std::initializer_list<TilingPlacement> = {}) {
    return InputsDataDependency(inputs);
  }
  Self& OutputShapeDependOnCompute(Indices outputs);

  template <class T = int64_t>
  Self& PrivateAttr(const char*, const T& value = {}) {
    own_->private_attributes.push_back(::kiln::toolkit::attribute_of(value));
    return *this;
  }

  // For graphs, and for choosing among kernels that were built ahead.
  Self& InferShapeRange(InferShapeRangeKernelFunc) { return *this; }
  Self& GenSimplifiedKey(UINT32 (*)(TilingContext*, char*)) { return *this; }
  Self& HostInputs(Indices) { return *this; }
  Self& NullableOutputs(Indices) { return *this; }

 private:
  template <class Function>
  Self& set(Function& slot, Function function) {
    slot = function;
    return *this;
  }

  ::kiln::toolkit::HostFunctions* own_;
};

}  // namespace gert

#define KILN_JOINED(first, second) first##second
#define KILN_IMPL_OP(name, number)                                             \
  static const ::gert::OpImplRegisterV2 KILN_JOINED(kiln_functions_, number) = \
      ::gert::OpImplRegisterV2(name)
#define IMPL_OP(type) KILN_IMPL_OP(#type, __COUNTER__)
#define IMPL_OP_INFERSHAPE(type) KILN_IMPL_OP(#type, __COUNTER__)
#define IMPL_OP_OPTILING(type) KILN_IMPL_OP(#type, __COUNTER__)
#define DEVICE_IMPL_OP_OPTILING(type) KILN_IMPL_OP(#type, __COUNTER__)
