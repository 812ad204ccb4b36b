// An operator with a list, an input whose values the host reads, a tensor updated in place, nested
// tiling data and a template key. The attribute `fault` makes its tiling function misbehave.
#include "../op_kernel/list_sum_key.h"
#include "log/log.h"
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
#include "sizes.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

// clang-format off
BEGIN_TILING_DATA_DEF(Terms)
  TILING_DATA_FIELD_DEF(uint8_t, count);
  TILING_DATA_FIELD_DEF_ARR(int16_t, 8, weights);
END_TILING_DATA_DEF;

BEGIN_TILING_DATA_DEF(ListSumTiling)
  TILING_DATA_FIELD_DEF(uint8_t, cores);
  TILING_DATA_FIELD_DEF_STRUCT(Terms, terms);
  TILING_DATA_FIELD_DEF(uint32_t, length);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(ListSum, ListSumTiling)
// clang-format on

struct CompileInfo {
  uint32_t cores;
};

static ge::graphStatus Parse(gert::TilingParseContext* context) {
  const platform_ascendc::PlatformAscendC chip(context->GetPlatformInfo());
  context->GetCompiledInfo<CompileInfo>()->cores = chip.GetCoreNumAiv();
  return ge::GRAPH_SUCCESS;
}

static int Misbehave(gert::TilingContext* context, const std::string& fault) {
  const volatile int zero = 0;
  while (fault == "loop") continue;                                              // @loop
  if (fault == "divide") return 7 / zero;                                        // @divide
  if (fault == "null") return context->GetOutputShape(9)->GetStorageShape()[0];  // @null
  if (fault == "values") return *context->GetInputTensor(0)->GetData<int>();     // @values
  if (fault == "throw") return std::stoi(fault);                                 // @throw
  if (fault == "exit") exit(0);
  if (fault == "blocks") context->SetBlockDim(0);
  return 0;
}

static ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::RuntimeAttrs* attrs = context->GetAttrs();
  const size_t count = context->GetIrInputInstanceInfo(0)->GetInstanceNum();
  // `calls` keeps its place before this one, even if it is left out.
  const int64_t length = *context->GetInputTensor(count + 1)->GetData<int64_t>();
  OP_CHECK_IF(length > ElementsOf(context->GetDynamicInputShape(0, 0)),
              OP_LOGE(context, "length %ld is too long", length), return ge::GRAPH_FAILED);
  ListSumTiling tiling;
  tiling.SetDataPtr(context->GetRawTilingData()->GetData());
  tiling.set_cores(context->GetCompileInfo<CompileInfo>()->cores);
  tiling.set_length(length);
  tiling.terms.set_count(count);
  std::copy_n(attrs->GetListInt(0)->GetData(), count, tiling.terms.get_weights());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  context->GetWorkspaceSizes(1)[0] = (16 << 20) + 4 * length;
  context->SetBlockDim(1);
  const uint64_t type = context->GetInputDesc(0)->GetDataType();
  ASCENDC_TPL_SEL_PARAM(context, type, uint64_t(*attrs->GetInt(1)), *attrs->GetBool(2));
  return Misbehave(context, attrs->GetStr(3));
}

IMPL_OP_OPTILING(ListSum).Tiling(Tile).TilingParse<CompileInfo>(Parse);

}  // namespace optiling

namespace ops {

struct ListSum : OpDef {
  explicit ListSum(const char* name) : OpDef(name) {
    Input("x").ParamType(DYNAMIC).DataType({ge::DT_FLOAT, ge::DT_INT32});
    Input("calls").ParamType(OPTIONAL).DataTypeList({ge::DT_INT32});
    Input("length").DataTypeList({ge::DT_INT64}).ValueDepend(REQUIRED);
    Output("y").DataType({ge::DT_FLOAT, ge::DT_INT32});
    Output("calls").ParamType(OPTIONAL).DataTypeList({ge::DT_INT32});
    Output("positive")
        .ParamType(OPTIONAL)
        .DataTypeList({ge::DT_INT32})
        .OutputShapeDependOnCompute();
    Output("spare").ParamType(OPTIONAL).DataTypeList({ge::DT_INT32});
    Attr("weights").ListInt();
    Attr("step").AttrType(OPTIONAL).Int(3);
    Attr("negate").AttrType(OPTIONAL).Bool(false);
    Attr("fault").AttrType(OPTIONAL).String("none");
    SetInferShape([](gert::InferShapeContext* context) {
      *context->GetOutputShape(0) = {*context->GetRequiredInputTensor(2)->GetData<int64_t>()};
      return ge::GRAPH_SUCCESS;
    });
    AICore().AddConfig("ascend910b");
  }
};

OP_ADD(ListSum);

}  // namespace ops
