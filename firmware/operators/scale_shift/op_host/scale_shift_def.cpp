// y = x * scale + shift, where shift has one value for each column.
#include "register/op_def_registry.h"

namespace ops {

class ScaleShift : public OpDef {
 public:
  explicit ScaleShift(const char* name) : OpDef(name) {
    const std::vector<ge::DataType> types = {ge::DT_FLOAT, ge::DT_FLOAT16};
    Input("x").ParamType(REQUIRED).DataType(types).FormatList({ge::FORMAT_ND});
    Input("shift").ParamType(OPTIONAL).DataType(types).FormatList({ge::FORMAT_ND});
    Output("y").ParamType(REQUIRED).DataType(types).FormatList({ge::FORMAT_ND});
    Attr("scale").AttrType(OPTIONAL).Float(1.0F);
    AICore().AddConfig("ascend910b").AddConfig("ascend950");
  }
};

OP_ADD(ScaleShift);

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  return ge::GRAPH_SUCCESS;
}

IMPL_OP_INFERSHAPE(ScaleShift).InferShape(InferShape);

}  // namespace ops
