// OpDef: an operator's inputs, outputs and attributes, and the chips that it has kernels for.
// firmware/runtime/operator defines the members that are only declared here.
#pragma once

#include <deque>

#include "../graph/operator_reg.h"
#include "op_impl_registry.h"

namespace optiling {
using OP_CHECK_FUNC = ge::graphStatus (*)(const ge::Operator&, ge::AscendString&);

// Registers a callback for the graph engine, which Kiln never calls.
struct OpCheckFuncHelper {
  OpCheckFuncHelper(const char* /*purpose*/, const char* /*type*/, OP_CHECK_FUNC) {}
};
}  // namespace optiling

#define FUNC_CHECK_SUPPORTED "check_supported"

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class DependScope { ALL, TILING };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class FormatCheckOption { DEFAULT, STRICT };
enum class HcclServerType { AICPU, AICORE, CCU };
enum class CommentSection { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };
enum class ScalarType {
  UINT64,
  INT64,
  UINT32,
  INT32,
  UINT16,
  INT16,
  UINT8,
  INT8,
  FLOAT32,
  FLOAT16
};

struct ScalarVar {
  template <class Number>
  ScalarVar(ScalarType, Number number) : value(number) {}

  double value;
};

// A setting for the graph engine, the operator's C wrapper or its documentation.
#define KILN_OTHER_TOOLS(name)   \
  template <class... Values>     \
  auto& name(const Values&...) { \
    return *this;                \
  }

struct OpParamDef {
  OpParamDef& ParamType(Option option);
  OpParamDef& DataType(const std::vector<ge::DataType>& types);
  OpParamDef& DataTypeList(const std::vector<ge::DataType>& types);
  OpParamDef& Format(const std::vector<ge::Format>& formats);
  OpParamDef& FormatList(const std::vector<ge::Format>& formats);
  OpParamDef& Follow(const char* input, FollowType what = FollowType::ALL);
  OpParamDef& ValueDepend(Option option, DependScope = DependScope::ALL);
  OpParamDef& OutputShapeDependOnCompute();
  OpParamDef& InitValue(uint64_t value);
  OpParamDef& InitValue(const ScalarVar& value);
  OpParamDef& InitValue(const std::vector<ScalarVar>& values);

  OpParamDef& UnknownShapeFormat(const std::vector<ge::Format>&) { return *this; }
  OpParamDef& FormatForBinQuery(const std::vector<ge::Format>&) { return *this; }
  OpParamDef& DataTypeForBinQuery(const std::vector<ge::DataType>&) { return *this; }
  KILN_OTHER_TOOLS(AutoContiguous)
  KILN_OTHER_TOOLS(IgnoreContiguous)
  KILN_OTHER_TOOLS(Scalar)
  KILN_OTHER_TOOLS(ScalarList)
  KILN_OTHER_TOOLS(To)
  KILN_OTHER_TOOLS(Version)
  KILN_OTHER_TOOLS(Comment)

  ::kiln::op::Parameter record;
  bool has_use = false;
};

struct OpAttrDef {
  OpAttrDef& AttrType(Option option);

#define KILN_ATTRIBUTE_KIND(name, ...)                                                   \
  OpAttrDef& name() { return set(::kiln::toolkit::attribute_of(__VA_ARGS__{}), false); } \
  OpAttrDef& name(__VA_ARGS__ value) { return set(::kiln::toolkit::attribute_of(value), true); }
  KILN_ATTRIBUTE_KIND(Bool, bool)
  KILN_ATTRIBUTE_KIND(Int, int64_t)
  KILN_ATTRIBUTE_KIND(Float, float)
  KILN_ATTRIBUTE_KIND(ListBool, std::vector<bool>)
  KILN_ATTRIBUTE_KIND(ListInt, std::vector<int64_t>)
  KILN_ATTRIBUTE_KIND(ListFloat, std::vector<float>)
  KILN_ATTRIBUTE_KIND(ListListInt, std::vector<std::vector<int64_t>>)
#undef KILN_ATTRIBUTE_KIND
  OpAttrDef& String() { return set(::kiln::toolkit::attribute_of(""), false); }
  OpAttrDef& String(const char* value) { return set(::kiln::toolkit::attribute_of(value), true); }

  KILN_OTHER_TOOLS(Version)
  KILN_OTHER_TOOLS(Comment)

  OpAttrDef& set(::kiln::op::Attribute value, bool is_default);
  ::kiln::op::Attribute record;
};

// An OpDef's parameters, or what one chip changes of them.
struct OpParameters {
  OpParamDef& Input(const char* name);
  OpParamDef& Output(const char* name);

  std::deque<OpParamDef> kiln_inputs;
  std::deque<OpParamDef> kiln_outputs;
};

struct OpAICoreConfig : OpParameters {
  OpAICoreConfig(const char* = nullptr);
  OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value);
  KILN_OTHER_TOOLS(DynamicCompileStaticFlag)
  KILN_OTHER_TOOLS(DynamicFormatFlag)
  KILN_OTHER_TOOLS(DynamicRankSupportFlag)
  KILN_OTHER_TOOLS(DynamicShapeSupportFlag)
  KILN_OTHER_TOOLS(NeedCheckSupportFlag)
  KILN_OTHER_TOOLS(PrecisionReduceFlag)

  std::map<std::string, std::string> settings;
};

struct OpAICoreDef {
  OpAICoreDef& SetTiling(gert::OpImplRegisterV2::TilingKernelFunc function);
  OpAICoreDef& AddConfig(const char* soc, const OpAICoreConfig& configuration = {});
  optiling::OP_CHECK_FUNC GetCheckSupport() const { return nullptr; }
  KILN_OTHER_TOOLS(SetCheckSupport)
  KILN_OTHER_TOOLS(SetOpSelectFormat)
  KILN_OTHER_TOOLS(SetOpSupportInfo)
  KILN_OTHER_TOOLS(SetOpSpecInfo)
  KILN_OTHER_TOOLS(SetParamGeneralize)
  KILN_OTHER_TOOLS(LaunchWithZeroEleOutputTensors)

  std::string type;
  std::map<std::string, OpAICoreConfig> configurations;
};

// Kiln has no AI CPU. It runs an operator that has a kernel for the AI Cores too.
struct OpAICPUDef {
  KILN_OTHER_TOOLS(Engine)
  KILN_OTHER_TOOLS(FlagPartial)
  KILN_OTHER_TOOLS(FlagAsync)
  KILN_OTHER_TOOLS(ComputeCost)
  KILN_OTHER_TOOLS(OpKernelLib)
  KILN_OTHER_TOOLS(KernelSo)
  KILN_OTHER_TOOLS(FunctionName)
  KILN_OTHER_TOOLS(UserDefined)
  KILN_OTHER_TOOLS(ExtendCfgInfo)
};

// Kiln has no HCCL, and refuses an operator that names a group.
struct OpMC2Def {
  OpMC2Def& HcclGroup(const char*);
  OpMC2Def& HcclGroup(std::initializer_list<const char*>) { return HcclGroup(""); }
  KILN_OTHER_TOOLS(HcclServerType)

  bool has_group = false;
};

struct OpDef : OpParameters {
  explicit OpDef(const char* type);

  OpAttrDef& Attr(const char* name);
  OpDef& SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc function);
  OpDef& SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc function);
  OpAICoreDef& AICore() { return kiln_cores; }
  OpAICPUDef& AICPU() { return kiln_cpu; }
  OpMC2Def& MC2() { return kiln_collectives; }
  KILN_OTHER_TOOLS(SetInferShapeRange)
  KILN_OTHER_TOOLS(FormatMatchMode)
  KILN_OTHER_TOOLS(EnableFallBack)
  KILN_OTHER_TOOLS(Comment)

  std::deque<OpAttrDef> kiln_attributes;
  OpAICoreDef kiln_cores;
  OpAICPUDef kiln_cpu;
  OpMC2Def kiln_collectives;
};

#undef KILN_OTHER_TOOLS

}  // namespace ops
