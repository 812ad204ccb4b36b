#include "tools/op/inference.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "tools/op/attributes.h"
#include "tools/op/errors.h"

namespace kiln::op {
namespace {

class Inference {
 public:
  Inference(HostProgram& host, const Definition& definition, const Configuration& configuration,
            Call call)
      : host_(host),
        definition_(definition),
        configuration_(configuration),
        call_(std::move(call)) {}

  SettledCall run() {
    check_names(definition_, configuration_, call_);
    settled_.attributes = bind_attributes(definition_, call_.attributes);
    for (const Parameter& output : configuration_.outputs) complete(output);
    choose_types();
    if (!without_shape().empty() && definition_.infers_shapes) infer_shapes();
    if (const std::vector<std::string> names = without_shape(); !names.empty()) {
      throw InputError(fmt::format(
          "{} does not infer the shape of '{}'; give it, as in --output {}=TYPE:SHAPE:PATH{}",
          definition_.type, fmt::join(names, "', '"), names.front(), host_.note_on_left_out()));
    }
    settle_as(settled_.signature);
    return settled_;
  }

 private:
  // A list of outputs is as long as the first list of inputs, unless the caller says otherwise.
  [[nodiscard]] size_t list_length() const {
    for (const Parameter& input : configuration_.inputs) {
      if (input.use == Parameter::Use::list && call_.inputs.contains(input.name))
        return call_.inputs.at(input.name).size();
    }
    return 1;
  }

  // Gives the output its tensors, with what they take from an input.
  void complete(const Parameter& output) {
    if (!call_.outputs.contains(output.name)) unasked_.insert(output.name);
    std::vector<Tensor>& tensors = call_.outputs[output.name];
    const bool in_place = find_parameter(configuration_.inputs, output.name) != nullptr;
    const auto model = call_.inputs.find(in_place ? output.name : output.shape_follows);
    if (in_place) tensors.resize(model != call_.inputs.end() ? model->second.size() : 0);
    if (!in_place && tensors.empty())
      tensors.resize(output.use == Parameter::Use::list ? list_length() : 1);
    for (size_t i = 0;
         model != call_.inputs.end() && i < std::min(tensors.size(), model->second.size()); ++i) {
      const Tensor& input = model->second[i];
      const bool differs = (tensors[i].shape && tensors[i].shape != input.shape) ||
                           (tensors[i].type != C_DT_UNDEFINED && tensors[i].type != input.type);
      if (in_place && differs) {
        throw InputError(fmt::format(
            "'{}' is updated in place, so the output has the input's type and shape", output.name));
      }
      if (!tensors[i].shape) tensors[i].shape = input.shape;
    }
  }

  [[nodiscard]] std::vector<std::string> without_shape() const {
    std::vector<std::string> names;
    for (const Parameter& output : configuration_.outputs) {
      if (!std::ranges::all_of(call_.outputs.at(output.name),
                               [](const Tensor& tensor) { return tensor.shape.has_value(); }))
        names.push_back(output.name);
    }
    return names;
  }

  static SettledTensors settle_side(const std::vector<Parameter>& parameters,
                                    const Tensors& tensors,
                                    const std::vector<Signature::Choice>& choices) {
    SettledTensors side(parameters.size());
    for (size_t i = 0; i < parameters.size(); ++i) {
      if (!tensors.contains(parameters[i].name)) continue;
      for (const Tensor& tensor : tensors.at(parameters[i].name))
        side[i].emplace_back(parameters[i], choices[i], tensor);
    }
    return side;
  }

  void settle_as(const Signature& signature) {
    settled_.inputs = settle_side(configuration_.inputs, call_.inputs, signature.inputs);
    settled_.outputs = settle_side(configuration_.outputs, call_.outputs, signature.outputs);
    settled_.signature = signature;
  }

  TensorRecords ask(Request::Step step) {
    return host_.ask(settled_.request(step, definition_.type), settled_.log, configuration_.inputs)
        .outputs;
  }

  // The operator is asked only if its lists leave a choice, and heard only if they allow its
  // answer.
  void choose_types() {
    const std::vector<Signature> fitting = signatures_for(definition_, configuration_, call_);
    settle_as(fitting.front());
    const bool open =
        std::ranges::count(fitting, fitting.front().outputs, &Signature::outputs) <
            std::ssize(fitting) ||
        std::ranges::any_of(
            configuration_.outputs,
            [](const Parameter& output) { return output.free_types && output.types.size() > 1; });
    if (!open) return;
    const TensorRecords inferred = ask(Request::Step::infer_types);
    for (size_t i = 0; i < inferred.size(); ++i) {
      std::vector<Tensor>& tensors = call_.outputs.at(configuration_.outputs[i].name);
      if (tensors.empty() || tensors.front().type != C_DT_UNDEFINED) continue;
      tensors.front().type = inferred[i].front().type;
      if (!has_signature(configuration_, call_)) tensors.front().type = C_DT_UNDEFINED;
    }
    settle_as(signatures_for(definition_, configuration_, call_).front());
  }

  void infer_shapes() {
    TensorRecords inferred;
    try {
      inferred = ask(Request::Step::infer_shapes);
    } catch (const Refusal& refusal) {
      throw Refusal(fmt::format(
          "{}\nnote: it is not asked if --output gives each output's TYPE:SHAPE", refusal.what()));
    }
    for (size_t i = 0; i < inferred.size(); ++i) {
      const Parameter& output = configuration_.outputs[i];
      std::vector<Tensor>& tensors = call_.outputs.at(output.name);
      for (size_t item = 0; item < tensors.size(); ++item) {
        const TensorRecord& record = inferred[i][item];
        const bool known =
            std::ranges::all_of(record.shape, [](int64_t size) { return size >= 0; });
        if (tensors[item].shape || !record.has_shape || !known) continue;
        tensors[item].shape = tensor::Shape(record.shape.begin(), record.shape.end());
        tensor::element_count(*tensors[item].shape);
      }
      if (tensors.empty() || tensors.front().shape) continue;
      // An optional output that gets no shape is not made. Operators also pass over a required one
      // that these attributes leave unused, for which callers give a placeholder.
      if (output.use == Parameter::Use::optional) {
        tensors.clear();
      } else if (output.use == Parameter::Use::required && !inferred[i].front().has_shape &&
                 unasked_.contains(output.name)) {
        tensors.front().shape = tensor::Shape{1};
        settled_.log += fmt::format(
            "note: {} infers no shape for '{}', so it has one element; --output {}=TYPE:SHAPE "
            "gives another\n",
            definition_.type, output.name, output.name);
      }
    }
  }

  HostProgram& host_;
  const Definition& definition_;
  const Configuration& configuration_;
  Call call_;
  std::set<std::string> unasked_;  // the outputs that the caller has not named
  SettledCall settled_;
};

}  // namespace

Request SettledCall::request(Request::Step step, const std::string& type) const {
  return {.step = step,
          .type = type,
          .inputs = records_of(inputs),
          .outputs = records_of(outputs),
          .attributes = attributes};
}

SettledCall settle(HostProgram& host, const Definition& definition,
                   const Configuration& configuration, const Call& call) {
  return Inference(host, definition, configuration, call).run();
}

}  // namespace kiln::op
