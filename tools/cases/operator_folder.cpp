// The plan for an operator's folder, with its tensors and attributes from the command line.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "tools/cases/operator_plan.h"
#include "tools/cases/operator_tensors.h"
#include "tools/report/result.h"
#include "tools/run/arguments.h"

namespace kiln::cases {
namespace {

template <class Action>
void for_each_named(const char* option, const std::vector<std::string>& texts, Action action) {
  for (const std::string& text : texts) {
    const auto [name, value] = name_and_value(option, text);
    try {
      action(name, value);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{} {}: {}", option, text, error.what()));
    }
  }
}

class FolderPlanner {
 public:
  explicit FolderPlanner(const run::RunOptions& options)
      : options_(options), plan_(host::settings_of(options)), sizes_(options.params) {}

  run::Plan plan(OperatorCache& cache) {
    read_options();
    op::Operator& callee = cache.get(options_.path, plan_, options_.entry, options_);
    fit_to(callee.configuration());
    const std::vector<op::Buffer> buffers = cache.plan_call(plan_, callee, call_, options_);
    for (const auto& [name, paths] : output_paths_) save(buffers, name, paths);
    for (std::string& expectation : options_.expects) expectation = with_number(expectation);
    run::add_goldens(plan_, options_);
    read_only_wanted_outputs(plan_);
    return plan_;
  }

 private:
  using Paths = std::vector<std::string>;

  void read_options() {
    for_each_named("--input", options_.inputs, [&](const auto& name, const auto& text) {
      Paths& paths = input_paths_[name];
      const std::string salt = name + std::to_string(paths.size());
      call_.inputs[name].push_back(sizes_.input(salt, text, paths.emplace_back()));
    });
    for_each_named("--output", options_.outputs, [&](const auto& name, const auto& text) {
      call_.outputs[name].push_back(sizes_.output(text, output_paths_[name].emplace_back()));
    });
    for_each_named("--attr", options_.attributes, [&](const auto& name, const auto& text) {
      if (!call_.attributes.emplace(name, sizes_.expand(text)).second)
        throw InputError("the attribute is given twice");
    });
    for_each_named("--format", options_.formats, [&](const auto& name, const auto& text) {
      op::Tensors& side = call_.inputs.contains(name) ? call_.inputs : call_.outputs;
      if (!side.contains(name)) throw InputError("no --input or --output has this name");
      for (op::Tensor& tensor : side[name]) tensor.format = op::parse_format(text);
    });
    sizes_.require_all_used();
  }

  void fit_to(const op::Configuration& configuration) {
    for (const op::Parameter& input : configuration.inputs) {
      if (!call_.inputs.contains(input.name)) continue;
      // Many operators change an input without declaring an output. --output saves it.
      if (op::find_parameter(configuration.outputs, input.name) == nullptr)
        call_.outputs.erase(input.name);
      for (op::Tensor& tensor : call_.inputs[input.name]) {
        const C_DataType held = std::exchange(tensor.type, op::type_held_as(input, tensor.type));
        if (held == tensor.type) continue;
        plan_.notes.push_back(fmt::format("the {} of '{}' is taken as the bits of {}",
                                          op::type_name(held), input.name,
                                          op::type_name(tensor.type)));
      }
    }
  }

  void save(const std::vector<op::Buffer>& buffers, const std::string& name, const Paths& paths) {
    const auto count =
        static_cast<size_t>(std::ranges::count(buffers, name, &op::Buffer::parameter));
    if (count < paths.size()) {
      throw InputError(fmt::format(
          "--output {}: this call has {} of that name; give {}", name,
          report::counted(count, "tensor"),
          count == 0 ? "it as an input too, or give its TYPE:SHAPE" : "no more files than that"));
    }
    for (size_t i = 0; i < buffers.size(); ++i) {
      const size_t item = buffers[i].item;
      if (buffers[i].parameter != name || item >= paths.size()) continue;
      std::error_code absent;
      run::BufferPlan& buffer = plan_.buffers[i];
      buffer.is_output = true;
      buffer.output_path = paths[item];
      buffer.updates_its_input =
          buffers[i].is_input &&
          std::filesystem::equivalent(input_paths_[name][item], paths[item], absent);
    }
  }

  // --expect may name its tensor, before a colon or an equals sign.
  [[nodiscard]] std::string with_number(const std::string& expectation) const {
    const size_t end = std::min(expectation.find_first_of(":="), expectation.size());
    const std::string name = expectation.substr(0, end);
    if (name.find_first_not_of("0123456789") == name.npos) return expectation;
    std::string names;
    for (const run::BufferPlan& buffer : plan_.buffers) {
      if (buffer.name == name && end < expectation.size())
        return fmt::format("{}:{}", buffer.argument, expectation.substr(end + 1));
      if (buffer.is_output) names += " " + buffer.name;
    }
    throw InputError(fmt::format(
        "--expect {}: write NAME=PATH, for an input or one of the outputs:{}", expectation, names));
  }

  run::RunOptions options_;
  run::Plan plan_;
  Dimensions sizes_;
  op::Call call_;
  std::map<std::string, Paths> input_paths_;
  std::map<std::string, Paths> output_paths_;
};

}  // namespace

run::Plan plan_operator_folder(const run::RunOptions& options, OperatorCache& cache) {
  if (!options.arguments.empty() || !options.case_label.empty()) {
    throw InputError(
        fmt::format("{} is a folder; an operator takes --input, --output and --attr, and neither "
                    "--arg nor --case",
                    options.path));
  }
  return FolderPlanner(options).plan(cache);
}

}  // namespace kiln::cases
