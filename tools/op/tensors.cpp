#include "tools/op/tensors.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "isa/numbers/numbers.h"
#include "isa/support/arithmetic.h"
#include "isa/support/error.h"
#include "tools/tensor/compare.h"

namespace kiln::op {
namespace {

constexpr uint64_t kFractalRows = 16;
constexpr size_t kMaxOperatorRank = 25;

uint64_t fractal_columns(Type type) { return kBlockBytes * 8 / bits_of(type); }

bool is_in_fractals(const tensor::Spec& spec) {
  const size_t rank = spec.shape.size();
  return rank >= 4 && spec.shape[rank - 2] == kFractalRows &&
         spec.shape[rank - 1] == fractal_columns(spec.type);
}

void rearrange(const tensor::Spec& spec, const Tensor& plain, std::span<std::byte> stored) {
  std::vector<std::byte> rows(bytes_of(spec.type, spec.elements()));
  plain.read(rows);
  std::ranges::fill(stored, std::byte{});
  for (uint64_t i = 0, count = spec.elements(); i < count; ++i) {
    store_element(spec.type, stored.data(), spec.position(i),
                  load_element(spec.type, rows.data(), i));
  }
}

size_t add_buffer(Launch& launch, Buffer buffer) {
  launch.buffers.push_back(std::move(buffer));
  return launch.buffers.size() - 1;
}

// What ListTensorDesc reads: the offset of the addresses; for each tensor a word with its rank and
// then its sizes; and the addresses. The first rank's word also holds the number of tensors.
size_t add_table(Launch& launch, const std::string& name, const std::vector<size_t>& items) {
  constexpr uint64_t kNoSizes = 0xffffffff;
  std::vector<uint64_t> words{0};
  for (size_t i = 0; i < items.size(); ++i) {
    const tensor::Shape& shape = launch.buffers[items[i]].spec.shape;
    words.push_back(shape.size() | (i == 0 ? items.size() : i) << 32);
    words.insert(words.end(), shape.begin(), shape.end());
    if (shape.empty()) words.push_back(kNoSizes);
  }
  words[0] = words.size() * sizeof(uint64_t);
  Buffer table{name + " (list)", "", 0, C_DT_UINT64, {Type::u64, {words.size() + items.size()}}};
  table.filled_bytes = table.spec.bytes();
  table.fill = [words, items](std::span<std::byte> content, Addresses addresses) {
    std::vector<uint64_t> all = words;
    for (const size_t item : items) all.push_back(addresses[item]);
    std::ranges::copy(std::as_bytes(std::span(all)), content.begin());
  };
  return add_buffer(launch, table);
}

// Gives the positions of its tensors' buffers.
std::vector<size_t> add_parameter(Launch& launch, const Parameter& parameter,
                                  const std::vector<SettledTensor>& tensors) {
  const bool is_list = parameter.use == Parameter::Use::list;
  std::vector<size_t> items;
  for (const SettledTensor& tensor : tensors) {
    Buffer buffer = tensor.buffer();
    buffer.parameter = parameter.name;
    buffer.item = items.size();
    buffer.name = is_list ? fmt::format("{}[{}]", parameter.name, buffer.item) : parameter.name;
    items.push_back(add_buffer(launch, buffer));
  }
  launch.arguments.emplace_back();
  if (!items.empty())
    launch.arguments.back() = is_list ? add_table(launch, parameter.name, items) : items[0];
  return items;
}

// InitValue: the framework fills such an output before the launch.
void initialise(Buffer& buffer, const std::vector<double>& values, size_t combination) {
  if (values.empty() || buffer.fill) return;
  buffer.filled_bytes = buffer.spec.bytes();
  buffer.fill = [spec = buffer.spec, value = values[std::min(combination, values.size() - 1)]](
                    std::span<std::byte> content, Addresses) {
    tensor::encode(spec, {&value, 1}, content);
  };
}

}  // namespace

SettledTensor::SettledTensor(const Parameter& parameter, Signature::Choice choice,
                             const Tensor& given)
    : given_(given),
      choice_(choice),
      host_reads_values_(parameter.host_reads_values),
      spec_{stored_as(choice.type), given.shape.value_or(tensor::Shape())} {
  if (spec_.type == Type::none) {
    throw InputError(fmt::format("'{}' would be {}, which Kiln has no tensors of", parameter.name,
                                 type_name(choice.type)));
  }
  const size_t rank = spec_.shape.size();
  const bool wants_fractals =
      is_nz(choice.format) && given.shape && (given.laid_out || !is_in_fractals(spec_));
  if (rank > kMaxOperatorRank || (wants_fractals && rank < 2)) {
    throw InputError(fmt::format("'{}' has rank {}, but must have one from {} to {}",
                                 parameter.name, rank, wants_fractals ? 2 : 0, kMaxOperatorRank));
  }
  if (wants_fractals) spec_.layout = Layout::nz;
}

TensorRecord SettledTensor::record() const {
  const bool axes_are_named = given_.format && only_names_axes(*given_.format);
  TensorRecord record{choice_.type,
                      axes_are_named ? *given_.format : choice_.format,
                      given_.shape.has_value(),
                      {spec_.shape.begin(), spec_.shape.end()}};
  record.stored_shape = record.shape;
  if (spec_.layout == Layout::nz) {
    const size_t rank = spec_.shape.size();
    const uint64_t columns = fractal_columns(spec_.type);
    record.stored_shape.resize(rank - 2);
    for (const uint64_t size :
         {ceil_div(spec_.shape[rank - 1], columns), ceil_div(spec_.shape[rank - 2], kFractalRows),
          kFractalRows, columns}) {
      record.stored_shape.push_back(static_cast<int64_t>(size));
    }
  }
  record.has_values = host_reads_values_ && given_.read;
  if (record.has_values) {
    record.values.resize(spec_.bytes());
    buffer().fill(std::as_writable_bytes(std::span(record.values)), {});
  }
  return record;
}

Buffer SettledTensor::buffer() const {
  Buffer buffer{"", "", 0, choice_.type, spec_};
  if (!given_.read) return buffer;
  buffer.is_input = true;
  buffer.filled_bytes = spec_.bytes();
  buffer.fill = [spec = spec_, given = given_](std::span<std::byte> content, Addresses) {
    spec.layout == Layout::nd || given.laid_out ? given.read(content)
                                                : rearrange(spec, given, content);
  };
  return buffer;
}

TensorRecords records_of(const SettledTensors& tensors) {
  TensorRecords records;
  for (const std::vector<SettledTensor>& list : tensors) {
    records.emplace_back();
    for (const SettledTensor& tensor : list) records.back().push_back(tensor.record());
  }
  return records;
}

void add_tensors(Launch& launch, const Configuration& configuration, const Signature& signature,
                 const SettledTensors& inputs, const SettledTensors& outputs) {
  std::vector<std::vector<size_t>> input_items;
  input_items.reserve(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i)
    input_items.push_back(add_parameter(launch, configuration.inputs[i], inputs[i]));
  uint64_t shape_rows = 0;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Parameter& output = configuration.outputs[i];
    if (const Parameter* same = find_parameter(configuration.inputs, output.name)) {
      const auto position = static_cast<size_t>(same - configuration.inputs.data());
      launch.arguments.push_back(launch.arguments[position]);
      launch.outputs.push_back(input_items[position]);
    } else {
      launch.outputs.push_back(add_parameter(launch, output, outputs[i]));
    }
    for (const size_t item : launch.outputs.back()) {
      launch.buffers[item].is_output = true;
      initialise(launch.buffers[item], output.initial_values, signature.combination);
      if (output.kernel_gives_shape) launch.buffers[item].shape_row = shape_rows;
    }
    if (output.kernel_gives_shape) ++shape_rows;
  }
  if (shape_rows > 0) {
    const tensor::Spec spec{Type::u64, {shape_rows, kShapeWords}};
    launch.arguments.emplace_back(
        add_buffer(launch, {kOutputShapes, kOutputShapes, 0, C_DT_UINT64, spec}));
  }
}

void add_tiling(Launch& launch, uint64_t read_bytes) {
  const Tiling& tiling = launch.tiling;
  Buffer workspace{"workspace", "", 0, C_DT_UINT8, {Type::none, {tiling.workspace_bytes}}};
  workspace.is_scratch = true;
  launch.arguments.emplace_back(add_buffer(launch, workspace));
  // A card has the tiling data among other arguments, so reading on is no fault. Using that is.
  const uint64_t given = round_up(tiling.data.size(), sizeof(uint64_t));
  Buffer data{"tiling",
              "",
              0,
              C_DT_UINT8,
              {Type::none, {round_up(std::max(given, read_bytes), kBlockBytes)}}};
  data.filled_bytes = given;
  data.fill = [bytes = tiling.data](std::span<std::byte> content, Addresses) {
    std::ranges::copy(std::as_bytes(std::span(bytes)), content.begin());
  };
  launch.arguments.emplace_back(add_buffer(launch, data));
}

}  // namespace kiln::op
