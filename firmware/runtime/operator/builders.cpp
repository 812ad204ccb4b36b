// The members of OpDef and IMPL_OP, which fill in records.
#include "host.h"

namespace kiln::toolkit {

using Kind = op::Attribute::Kind;

HostFunctions& host_functions(const std::string& type) {
  static std::map<std::string, HostFunctions> all;
  return all[type];
}

op::Attribute attribute_of(bool value) { return {"", Kind::boolean, true, true, {{value}}}; }
op::Attribute attribute_of(int64_t value) { return {"", Kind::integer, true, true, {{value}}}; }
op::Attribute attribute_of(float value) { return {"", Kind::real, true, true, {}, {value}}; }
op::Attribute attribute_of(const char* value) {
  return {"", Kind::text, true, true, {}, {}, value};
}
op::Attribute attribute_of(const std::vector<bool>& values) {
  return {"", Kind::booleans, true, true, {std::vector<int64_t>(values.begin(), values.end())}};
}
op::Attribute attribute_of(const std::vector<int64_t>& values) {
  return {"", Kind::integers, true, true, {values}};
}
op::Attribute attribute_of(const std::vector<float>& values) {
  return {"", Kind::reals, true, true, {}, values};
}
op::Attribute attribute_of(const std::vector<std::vector<int64_t>>& rows) {
  return {"", Kind::rows, true, true, rows};
}

}  // namespace kiln::toolkit

namespace gert {

OpImplRegisterV2& OpImplRegisterV2::InferOutDataTypeSameWithFirstInput() {
  return InferDataType([](InferDataTypeContext* context) {
    for (size_t i = 0; i < context->GetComputeNodeOutputNum(); ++i) {
      context->SetOutputDataType(i, context->GetInputDataType(0));
    }
    return ge::GRAPH_SUCCESS;
  });
}

OpImplRegisterV2& OpImplRegisterV2::InputsDataDependency(Indices inputs) {
  own_->inputs_read.insert(inputs.begin(), inputs.end());
  return *this;
}

OpImplRegisterV2& OpImplRegisterV2::OutputShapeDependOnCompute(Indices outputs) {
  own_->shapes_from_kernel.insert(outputs.begin(), outputs.end());
  return *this;
}

}  // namespace gert

namespace ops {
namespace {

using kiln::toolkit::host_functions;
using Use = kiln::op::Parameter::Use;

template <class Def>
Def& named(std::deque<Def>& all, const char* name) {
  for (Def& def : all) {
    if (def.record.name == name) return def;
  }
  all.emplace_back().record.name = name;
  return all.back();
}

template <class To, class From>
std::vector<To> renumbered(const std::vector<From>& values) {
  std::vector<To> numbers;
  for (const From value : values) numbers.push_back(static_cast<To>(value));
  return numbers;
}

}  // namespace

OpParamDef& OpParamDef::ParamType(Option option) {
  record.use = option == DYNAMIC ? Use::list : option == REQUIRED ? Use::required : Use::optional;
  has_use = true;
  return *this;
}

OpParamDef& OpParamDef::DataType(const std::vector<ge::DataType>& types) {
  record.types = renumbered<C_DataType>(types);
  return *this;
}

OpParamDef& OpParamDef::DataTypeList(const std::vector<ge::DataType>& types) {
  record.free_types = true;
  return DataType(types);
}

OpParamDef& OpParamDef::Format(const std::vector<ge::Format>& formats) {
  record.formats = renumbered<C_Format>(formats);
  return *this;
}

OpParamDef& OpParamDef::FormatList(const std::vector<ge::Format>& formats) {
  record.free_formats = true;
  return Format(formats);
}

OpParamDef& OpParamDef::Follow(const char* input, FollowType what) {
  if (what == FollowType::ALL || what == FollowType::DTYPE) record.type_follows = input;
  if (what == FollowType::ALL || what == FollowType::FORMAT) record.format_follows = input;
  if (what == FollowType::ALL || what == FollowType::SHAPE) record.shape_follows = input;
  return *this;
}

OpParamDef& OpParamDef::ValueDepend(Option option, DependScope) {
  record.host_reads_values = option != IGNORE;
  return *this;
}

OpParamDef& OpParamDef::OutputShapeDependOnCompute() {
  record.kernel_gives_shape = true;
  return *this;
}

OpParamDef& OpParamDef::InitValue(uint64_t value) { return InitValue({ScalarType::UINT64, value}); }
OpParamDef& OpParamDef::InitValue(const ScalarVar& value) {
  return InitValue(std::vector<ScalarVar>{value});
}
OpParamDef& OpParamDef::InitValue(const std::vector<ScalarVar>& values) {
  record.initial_values.clear();
  for (const ScalarVar& each : values) record.initial_values.push_back(each.value);
  return *this;
}

OpAttrDef& OpAttrDef::AttrType(Option option) {
  record.required = option == REQUIRED;
  return *this;
}

OpAttrDef& OpAttrDef::set(kiln::op::Attribute value, bool is_default) {
  value.name = record.name;
  value.required = record.required;
  value.has_value = is_default;
  record = value;
  return *this;
}

OpParamDef& OpParameters::Input(const char* name) { return named(kiln_inputs, name); }
OpParamDef& OpParameters::Output(const char* name) { return named(kiln_outputs, name); }

OpAICoreConfig::OpAICoreConfig(const char*) {}

OpAICoreConfig& OpAICoreConfig::ExtendCfgInfo(const char* key, const char* value) {
  settings[key] = value;
  return *this;
}

OpAICoreDef& OpAICoreDef::SetTiling(gert::OpImplRegisterV2::TilingKernelFunc function) {
  host_functions(type).tile = function;
  return *this;
}

OpAICoreDef& OpAICoreDef::AddConfig(const char* soc, const OpAICoreConfig& configuration) {
  configurations[soc] = configuration;
  return *this;
}

OpMC2Def& OpMC2Def::HcclGroup(const char*) {
  has_group = true;
  return *this;
}

OpDef::OpDef(const char* type) { kiln_cores.type = type; }

OpAttrDef& OpDef::Attr(const char* name) { return named(kiln_attributes, name); }

OpDef& OpDef::SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc function) {
  host_functions(kiln_cores.type).infer_shapes = function;
  return *this;
}

OpDef& OpDef::SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc function) {
  host_functions(kiln_cores.type).infer_types = function;
  return *this;
}

}  // namespace ops
