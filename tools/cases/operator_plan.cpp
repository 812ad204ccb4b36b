#include "tools/cases/operator_plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/op/errors.h"
#include "tools/op/plan.h"
#include "tools/op/signature.h"

namespace kiln::cases {
namespace {

std::string attribute_text(Environment& environment, const Item& item) {
  if (item.kind != Item::Kind::list)
    return item.kind == Item::Kind::number ? item.text : environment.text(item);
  std::string items;
  for (const Item& part : item.items)
    items += (items.empty() ? "" : ",") + attribute_text(environment, part);
  return "[" + items + "]";
}

// The parameter that an argument is a tensor of, and which of its tensors.
using Place = std::pair<std::string, size_t>;

Place add_to_call(op::Call& call, const std::shared_ptr<Environment>& environment, size_t argument,
                  const op::Configuration& configuration) {
  const CaseArgument& source = environment->arguments()[argument];
  const Item& item = *source.item;
  if (source.kind != CaseArgument::Kind::buffer || item.has("bytes")) {
    item.fail("an operator's arguments are tensors; give its attributes in `attrs`");
  }
  const std::string name = item.has("list") ? environment->text(item.need("list")) : source.name;
  const op::Parameter* input = op::find_parameter(configuration.inputs, name);
  const op::Parameter* parameter =
      input != nullptr ? input : op::find_parameter(configuration.outputs, name);
  const tensor::Spec spec = environment->spec(argument);
  if (spec.layout != Layout::nd && spec.layout != Layout::nz)
    item.fail("an operator takes the layouts nd and nz");
  op::Tensor tensor{
      .type = op::type_of(spec.type), .shape = spec.shape, .laid_out = spec.layout == Layout::nz};
  if (parameter != nullptr) tensor.type = op::type_held_as(*parameter, tensor.type);
  if (item.has("format"))
    tensor.format =
        item.blame([&] { return op::parse_format(environment->text(item.need("format"))); });
  const bool filled = item.has("init") || item.has("file");
  if (filled) {
    tensor.read = [=](std::span<std::byte> content) { environment->fill(argument, 0, content); };
  } else if (input != nullptr) {
    tensor.read = [](std::span<std::byte> content) { std::ranges::fill(content, std::byte{}); };
  }
  const bool is_input = parameter != nullptr ? input != nullptr : filled;
  std::vector<op::Tensor>& list = (is_input ? call.inputs : call.outputs)[name];
  list.push_back(tensor);
  return {name, list.size() - 1};
}

// What the operator itself says needs no place in the case, and keeps its type.
template <class Action>
auto blame_unless_operators(const Item& item, Action action) {
  try {
    return action();
  } catch (const op::Refusal&) {
    throw;
  } catch (const op::Defect&) {
    throw;
  } catch (const InputError&) {
    return item.blame([]() -> decltype(action()) { throw; });
  }
}

}  // namespace

op::Operator& OperatorCache::get(const std::string& folder, const host::Settings& settings,
                                 const std::string& name, const run::RunOptions& options) {
  if (settings.options.devices > 1)
    throw InputError("an operator runs on one device; drop --devices");
  host::Program program = settings.build;
  program.path = folder;
  std::unique_ptr<op::Operator>& kept = operators_[{program, name}];
  const double seconds = options.host_seconds.value_or(op::kDefaultHostSeconds);
  if (!(seconds > 0 && seconds <= op::kMaxHostSeconds)) {
    throw InputError(
        fmt::format("--host-seconds takes a number above 0, up to {}", op::kMaxHostSeconds));
  }
  if (!kept) kept = std::make_unique<op::Operator>(folder, settings, name, seconds);
  return *kept;
}

std::vector<op::Buffer> OperatorCache::plan_call(run::Plan& plan, op::Operator& callee,
                                                 const op::Call& call,
                                                 const run::RunOptions& options) {
  op::Launch launch = callee.prepare(call);
  if (options.blocks) launch.tiling.blocks = static_cast<uint32_t>(*options.blocks);
  tiling_ = launch.tiling;
  op::add_to_plan(plan, launch, options);
  if (options.gm.empty()) plan.options.gm = emu::InitialGm::undefined;
  return launch.buffers;
}

void read_only_wanted_outputs(run::Plan& plan) {
  const auto wanted = [](const run::BufferPlan& buffer) {
    return buffer.golden || !buffer.output_path.empty();
  };
  const bool some_are_wanted = std::ranges::any_of(plan.buffers, wanted);
  for (run::BufferPlan& buffer : plan.buffers) {
    if (some_are_wanted) buffer.is_output = wanted(buffer);
    buffer.may_be_unused = buffer.is_output && !some_are_wanted;
  }
}

void refuse_operator_options(const run::RunOptions& options) {
  if (options.inputs.empty() && options.outputs.empty() && options.attributes.empty() &&
      options.formats.empty())
    return;
  throw InputError(fmt::format(
      "--input, --output, --attr and --format are for an operator's folder, which {} is not",
      options.path));
}

void plan_operator_case(run::Plan& plan, std::vector<run::BufferPlan> own,
                        const std::shared_ptr<Environment>& environment,
                        const run::RunOptions& options, OperatorCache& cache) {
  const Item& settings = environment->settings();
  for (const char* key : {"kernel", "blocks", "launch", "task"}) {
    if (settings.has(key))
      settings.need(key).fail("a case that names an operator leaves this to it");
  }
  const Item& named = settings.need("operator");
  const std::string folder = environment->run().resolve(environment->text(named));
  const std::string name =
      options.entry.empty() ? environment->text_of(settings, "entry") : options.entry;
  op::Operator& callee =
      *blame_unless_operators(named, [&] { return &cache.get(folder, plan, name, options); });

  op::Call call;
  std::vector<Place> places;
  for (size_t i = 0; i < environment->arguments().size(); ++i) {
    places.push_back(add_to_call(call, environment, i, callee.configuration()));
  }
  if (const Item* attributes = settings.find("attrs")) {
    attributes->require_table();
    for (const Item& item : attributes->items)
      call.attributes[item.key] = attribute_text(*environment, item);
  }
  run::RunOptions merged = options;
  if (merged.gm.empty()) merged.gm = environment->text_of(settings, "gm");
  if (merged.exit_cache.empty()) merged.exit_cache = environment->text_of(settings, "exit_cache");
  const std::vector<op::Buffer> buffers =
      blame_unless_operators(named, [&] { return cache.plan_call(plan, callee, call, merged); });

  // The case's expressions find a buffer by the number of its own argument.
  for (size_t i = 0; i < buffers.size(); ++i) {
    run::BufferPlan& buffer = plan.buffers[i];
    const auto place = std::ranges::find(places, Place(buffers[i].parameter, buffers[i].item));
    buffer.argument =
        place != places.end() ? static_cast<size_t>(place - places.begin()) : places.size() + i;
    if (place == places.end()) continue;
    buffer.golden = std::move(own[buffer.argument].golden);
    buffer.tolerance = own[buffer.argument].tolerance;
  }
  read_only_wanted_outputs(plan);
}

}  // namespace kiln::cases
