// Carries out one Request with the operator's own functions.
#include <unistd.h>

#include <fstream>

#include "host.h"

namespace kiln::toolkit {
namespace {

using Step = op::Request::Step;
using Kind = op::Attribute::Kind;

op::Request request;

template <class T, class From>
std::unique_ptr<uint8_t[]> list_of(const std::vector<From>& values) {
  auto bytes = gert::ContinuousVector::Create<T>(values.size());
  auto* list = reinterpret_cast<gert::TypedContinuousVector<T>*>(bytes.get());
  list->SetSize(values.size());
  std::copy(values.begin(), values.end(), list->MutableData());
  return bytes;
}

std::shared_ptr<const void> value_of(const op::Attribute& attribute) {
  switch (attribute.kind) {
    case Kind::boolean:
    case Kind::integer:
      return std::make_shared<int64_t>(attribute.integers[0][0]);
    case Kind::real:
      return std::make_shared<std::array<float, 2>>(std::array{attribute.reals[0], 0.0F});
    case Kind::text:
      return {strdup(attribute.text.c_str()), free};
    case Kind::booleans:
      return list_of<bool>(attribute.integers[0]);
    case Kind::integers:
      return list_of<int64_t>(attribute.integers[0]);
    case Kind::reals:
      return list_of<float>(attribute.reals);
    case Kind::rows:
      break;
  }
  const auto table = std::make_shared<gert::ContinuousVectorVector>();
  for (const auto& row : attribute.integers) table->rows.push_back(list_of<int64_t>(row));
  return table;
}

gert::Tensor tensor_of(op::TensorRecord& record, size_t parameter) {
  gert::StorageShape shape;
  for (const int64_t size : record.shape) shape.MutableOriginShape().AppendDim(size);
  for (const int64_t size : record.stored_shape) shape.MutableStorageShape().AppendDim(size);
  const auto format = static_cast<ge::Format>(record.format);
  const ge::Format origin = record.shape == record.stored_shape ? format : ge::FORMAT_ND;
  // Shapes are inferred before anything is in device memory.
  void* elsewhere = request.step == Step::tile ? device_address(parameter) : nullptr;
  return {shape,
          {origin, format, {}},
          record.has_values ? gert::kOnHost : gert::kOnDeviceHbm,
          static_cast<ge::DataType>(record.type),
          record.has_values ? record.values.data() : elsewhere};
}

gert::ComputeNodeInfo::Side side_of(op::TensorRecords& records) {
  gert::ComputeNodeInfo::Side side;
  for (size_t parameter = 0; parameter < records.size(); ++parameter) {
    side.anchors.push_back({side.tensors.size(), records[parameter].size()});
    for (op::TensorRecord& record : records[parameter]) {
      side.tensors.push_back(tensor_of(record, parameter));
    }
    if (records[parameter].empty() && request.by_generated_wrapper) side.tensors.emplace_back();
  }
  return side;
}

// Calls `update` with each output's record and its index.
template <class Update>
op::TensorRecords updated_outputs(Update update) {
  op::TensorRecords outputs = request.outputs;
  size_t index = 0;
  for (auto& list : outputs) {
    for (op::TensorRecord& record : list) update(record, index++);
  }
  return outputs;
}

op::Reply infer_types(const HostFunctions& functions, gert::ComputeNodeInfo& node) {
  gert::InferDataTypeContext context(node);
  op::Reply reply;
  reply.refused = functions.infer_types != nullptr && functions.infer_types(&context) != 0;
  reply.outputs = updated_outputs([&](op::TensorRecord& record, size_t index) {
    record.type = static_cast<C_DataType>(context.GetOutputDataType(index));
  });
  return reply;
}

op::Reply infer_shapes(const HostFunctions& functions, gert::ComputeNodeInfo& node) {
  gert::InferShapeContext context(node);
  op::Reply reply;
  // The vendor's C interface never calls it, so some lack a return statement.
  const ge::graphStatus status = functions.infer_shapes(&context);
  reply.refused = status == ge::GRAPH_FAILED || status == ge::GRAPH_PARAM_INVALID;
  reply.outputs = updated_outputs([&](op::TensorRecord& record, size_t index) {
    record.has_shape = context.inferred.count(index) != 0;
    const gert::Shape& shape = context.inferred[index];
    record.shape.assign(&shape[0], &shape[0] + std::min(shape.GetDimNum(), shape.kMaxDimNum));
  });
  return reply;
}

op::Reply tile(const HostFunctions& functions, gert::ComputeNodeInfo& node) {
  op::Reply reply;
  void* compile_info = functions.parse != nullptr ? functions.make_compile_info() : nullptr;
  gert::TilingParseContext parsing(node, compile_info);
  gert::TilingContext context(node, compile_info);
  reply.refused = (functions.parse != nullptr && functions.parse(&parsing) != 0) ||
                  functions.tile(&context) != 0;
  reply.key = context.GetTilingKey();
  reply.blocks = context.GetBlockDim();
  const size_t* workspaces = context.GetWorkspaceSizes(context.GetWorkspaceNum());
  reply.workspaces.assign(workspaces, workspaces + context.GetWorkspaceNum());
  const gert::TilingData& data = *context.GetRawTilingData();
  reply.tiling_data.assign(static_cast<const char*>(data.GetData()),
                           std::min(data.GetDataSize(), data.GetCapacity()));
  return reply;
}

op::Reply answer() {
  if (request.step == Step::define) return {false, definitions()};
  construct_operator(request.type);
  const HostFunctions& functions = host_functions(request.type);
  gert::ComputeNodeInfo node{request.type, side_of(request.inputs), side_of(request.outputs)};
  for (const auto& list : {request.attributes, functions.private_attributes}) {
    for (const op::Attribute& each : list) {
      if (each.kind == Kind::real && !request.by_generated_wrapper)
        node.attributes.doubles[node.attributes.values.size()] = each.reals[0];
      node.attributes.values.push_back(value_of(each));
    }
  }
  if (request.step == Step::infer_types) return infer_types(functions, node);
  return request.step == Step::tile ? tile(functions, node) : infer_shapes(functions, node);
}

// Early, as the constructor of a global may ask about the chip.
KilnPlatform platform;
__attribute__((constructor(102))) void read_platform(int, char** arguments) {
  std::ifstream(arguments[1]).read(reinterpret_cast<char*>(&platform), sizeof platform);
}

}  // namespace
}  // namespace kiln::toolkit

void kiln_query_platform(KilnPlatform* platform) { *platform = kiln::toolkit::platform; }

// The vendor's platform code asks for it.
extern "C" const char* aclrtGetSocName() {
  static const std::string name = fe::OptionalInfos().GetSocVersion();
  return name.c_str();
}

int main(int, char** arguments) {
  using namespace kiln;
  std::ostringstream bytes;
  bytes << std::ifstream(arguments[1]).rdbuf();
  toolkit::request = op::decode<op::Request>(bytes.str());
  toolkit::limit_time(toolkit::request.seconds);
  const std::string reply = op::encode(toolkit::answer());
  std::ofstream(arguments[2]) << reply;
  _exit(0);  // what the operator's globals do as they are destroyed no longer matters
}
