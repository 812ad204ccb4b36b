#include "tools/python/operators.h"

#include <fmt/core.h>

#include <cstring>

#include "isa/support/error.h"
#include "tools/op/description.h"
#include "tools/op/operator.h"
#include "tools/op/plan.h"
#include "tools/python/execution.h"

namespace kiln::python {
namespace {

NamedTexts uses_of(const std::vector<op::Parameter>& parameters) {
  constexpr const char* kUses[] = {"required", "optional", "list"};
  NamedTexts uses;
  for (const op::Parameter& parameter : parameters) {
    uses.emplace_back(parameter.name, kUses[index_of(parameter.use)]);
  }
  return uses;
}

op::Tensors tensors_of(const std::vector<OperatorTensor>& given, bool are_inputs) {
  op::Tensors tensors;
  for (const OperatorTensor& tensor : given) {
    const std::optional<C_DataType> type = op::find_type(tensor.type);
    if (!type) {
      throw InputError(
          fmt::format("{} is {}, which no operator takes", tensor.parameter, tensor.type));
    }
    op::Tensor& added = tensors[tensor.parameter].emplace_back(op::Tensor{*type, tensor.shape});
    if (!tensor.format.empty()) added.format = op::parse_format(tensor.format);
    if (!are_inputs) continue;
    added.read = [from = bytes_at(tensor.data)](std::span<std::byte> content) {
      std::memcpy(content.data(), from, content.size());
    };
  }
  return tensors;
}

}  // namespace

std::vector<OperatorTensor> OperatorLaunch::buffers() const {
  std::vector<OperatorTensor> tensors;
  for (const op::Buffer& buffer : launch_->buffers) {
    tensors.push_back({buffer.parameter, op::type_name(buffer.type), buffer.spec.shape});
  }
  return tensors;
}

std::vector<std::vector<size_t>> OperatorLaunch::outputs() const { return launch_->outputs; }
bool OperatorLaunch::is_input(size_t buffer) const { return launch_->buffers.at(buffer).is_input; }
std::string OperatorLaunch::description() const { return launch_->log + launch_->describe(); }

std::unique_ptr<Execution> OperatorLaunch::run(const Settings& settings, std::vector<Memory> memory,
                                               bool profile, Poll poll) const {
  Job job{.plan = run::Plan(*settings.checked),
          .options = *settings.options,
          .memory = std::move(memory),
          .profiles = profile};
  job.options.path = launch_->type;
  op::add_to_plan(job.plan, *launch_, job.options);
  job.plan.on_tick = std::move(poll);
  return execute(std::move(job));
}

Operator::Operator(const std::string& folder, const std::string& name, const Settings& settings)
    : operator_(std::make_shared<op::Operator>(folder, *settings.checked, name)) {}

std::string Operator::name() const { return operator_->definition().type; }

std::string Operator::describe() const {
  return op::describe(operator_->definition(), operator_->configuration());
}

NamedTexts Operator::inputs() const { return uses_of(operator_->configuration().inputs); }
NamedTexts Operator::outputs() const { return uses_of(operator_->configuration().outputs); }

std::vector<std::string> Operator::attributes() const {
  std::vector<std::string> names;
  for (const op::Attribute& attribute : operator_->definition().attributes) {
    names.push_back(attribute.name);
  }
  return names;
}

OperatorLaunch Operator::prepare(const std::vector<OperatorTensor>& inputs,
                                 const std::vector<OperatorTensor>& outputs,
                                 std::map<std::string, std::string> attributes) {
  const op::Call call{tensors_of(inputs, true), tensors_of(outputs, false), std::move(attributes)};
  return OperatorLaunch(std::make_shared<op::Launch>(operator_->prepare(call)));
}

}  // namespace kiln::python
