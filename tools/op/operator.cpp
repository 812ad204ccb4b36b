#include "tools/op/operator.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "isa/support/text.h"
#include "tools/op/errors.h"
#include "tools/op/inference.h"
#include "tools/op/kernel_build.h"
#include "tools/op/tiling_structs.h"

namespace kiln::op {
namespace {

constexpr uint32_t kMaxBlocks = 65535;

// The vendor's names for each generation, the usual one first.
std::vector<std::string_view> socs_of(unsigned npu_arch) {
  if (npu_arch == 2201) return {"ascend910b", "ascend910_93"};
  return {"ascend950", "ascend910_95"};
}

const Configuration* configuration_for(const Definition& definition, unsigned npu_arch) {
  for (const std::string_view soc : socs_of(npu_arch)) {
    const auto found = std::ranges::find(definition.configurations, soc, &Configuration::soc);
    if (found != definition.configurations.end()) return &*found;
  }
  return nullptr;
}

Configuration choose_configuration(const Definition& definition, const emu::Profile& chip) {
  if (const Configuration* found = configuration_for(definition, chip.npu_arch)) return *found;
  std::vector<std::string> socs;
  for (const Configuration& each : definition.configurations) socs.push_back(each.soc);
  if (socs.empty()) {
    throw InputError(
        fmt::format("{} has no kernel for the AI Cores: its OpDef calls no AICore().AddConfig. "
                    "Kiln does not emulate the AI CPU",
                    definition.type));
  }
  const bool on_220x = chip.npu_arch == 2201;
  const bool on_other = configuration_for(definition, on_220x ? 3510 : 2201) != nullptr;
  throw InputError(fmt::format(
      "{} is for {}, and {} is {}; {}", definition.type, fmt::join(socs, ", "), chip.family,
      socs_of(chip.npu_arch).front(),
      on_other
          ? fmt::format("use --chip {}, or add this chip to its OpDef", on_220x ? "351x" : "220x")
          : "Kiln emulates none of its chips"));
}

Definition choose_definition(const std::vector<Definition>& all, const Path& folder,
                             const std::string& name) {
  if (name.empty() && all.size() == 1) return all.front();
  const std::string wanted = snake_case(name.empty() ? folder.filename().native() : name);
  std::vector<std::string> types;
  for (const Definition& definition : all) {
    if (snake_case(definition.type) == wanted) return definition;
    types.push_back(definition.type);
  }
  throw InputError(fmt::format(
      "{} defines {}; {}", folder.native(),
      types.empty() ? "no operator" : fmt::to_string(fmt::join(types, ", ")),
      name.empty() ? "choose one with --kernel" : fmt::format("'{}' is not among them", name)));
}

bool has_only_empty_outputs(const Launch& launch) {
  return !launch.outputs.empty() && std::ranges::none_of(launch.buffers, [](const Buffer& buffer) {
    return buffer.is_output && buffer.spec.elements() > 0;
  });
}

// Runs a step that compiles the operator's sources.
template <class Step>
auto explaining_missing_headers(Step step) {
  try {
    return step();
  } catch (const InputError& error) {
    if (std::string_view(error.what()).find("' file not found") == std::string_view::npos) throw;
    throw InputError(fmt::format(
        "{}\nnote: that header is in none of the operator's repository, Kiln and --ascendc; give "
        "the checkout that has it with -I. catlass/ and tla/ are CATLASS's, and atvoss/ is "
        "opbase's",
        trim(error.what())));
  }
}

}  // namespace

struct Operator::State {
  State(const std::string& folder, const host::Settings& settings, const std::string& name,
        double seconds)
      : project(folder, host::compiler_options(settings.build, *settings.chip)),
        host(project, settings, seconds),
        definition(choose_definition(host.ask({}, log).definitions, project.folder(), name)),
        configuration(choose_configuration(definition, *settings.chip)),
        build(read_build_options(project.folder(), definition.type, configuration.soc)),
        gm_bytes(settings.chip->gm_bytes) {}

  void check_launch(const Reply& reply) const;

  std::string log;  // of the definition
  Project project;
  HostProgram host;
  Definition definition;
  Configuration configuration;
  BuildOptions build;
  uint64_t gm_bytes;
  std::optional<KernelBuilder> kernels;
};

void Operator::State::check_launch(const Reply& reply) const {
  if (reply.blocks == 0 || reply.blocks > kMaxBlocks) {
    throw Defect(
        fmt::format("the tiling function of {} asks for {} blocks; SetBlockDim takes 1 to {}",
                    definition.type, reply.blocks, kMaxBlocks));
  }
  for (const uint64_t bytes : reply.workspaces) {
    if (bytes <= gm_bytes) continue;
    throw Defect(
        fmt::format("the tiling function of {} asks for a workspace of {} bytes, but GM has {}",
                    definition.type, bytes, gm_bytes));
  }
}

Operator::Operator(const std::string& folder, const host::Settings& settings,
                   const std::string& name, double host_seconds)
    : state_(explaining_missing_headers(
          [&] { return std::make_unique<State>(folder, settings, name, host_seconds); })) {
  if (definition().uses_hccl) {
    throw InputError(fmt::format(
        "{} talks to other devices through HCCL, which Kiln does not emulate", definition().type));
  }
}

Operator::~Operator() = default;

const Definition& Operator::definition() const { return state_->definition; }
const Configuration& Operator::configuration() const { return state_->configuration; }

std::string Operator::tiling_header() const {
  if (definition().default_tiling_struct.empty()) {
    throw InputError(
        fmt::format("{} has no REGISTER_TILING_DATA_CLASS, so there are no structs to generate; "
                    "use -include kiln/operator_kernel.h -DKILN_TILING_STRUCT=NAME",
                    definition().type));
  }
  return fmt::format(
      "#pragma once\n\n#include \"kiln/operator_kernel.h\"\n\n{}\n#define KILN_TILING_STRUCT {}\n",
      tiling_structs_source(definition(), state_->project), definition().default_tiling_struct);
}

Launch Operator::prepare(const Call& call) {
  const std::string& type = definition().type;
  if (!definition().has_tiling) {
    throw InputError(
        fmt::format("{} has no tiling function for this chip; name one with "
                    "IMPL_OP_OPTILING({}).Tiling{}",
                    type, type, state_->host.note_on_left_out()));
  }
  SettledCall settled = settle(state_->host, definition(), configuration(), call);
  Request request = settled.request(Request::Step::tile, type);
  request.by_generated_wrapper = state_->build.generates_wrapper;
  const Reply reply = state_->host.ask(std::move(request), settled.log, configuration().inputs);
  Launch launch;
  launch.type = type;
  launch.log = settled.log;
  Tiling& tiling = launch.tiling;
  tiling.key = reply.key;
  tiling.blocks = reply.blocks;
  tiling.data = reply.tiling_data;
  add_tensors(launch, configuration(), settled.signature, settled.inputs, settled.outputs);
  if (reply.blocks == 0 && has_only_empty_outputs(launch)) return launch;
  state_->check_launch(reply);
  tiling.workspace_bytes =
      std::accumulate(reply.workspaces.begin(), reply.workspaces.end(), uint64_t{0});

  if (!state_->kernels)
    state_->kernels.emplace(state_->project, definition(), configuration(), state_->build);
  const Kernel& kernel = *explaining_missing_headers(
      [&] { return &state_->kernels->get(settled.signature, reply.key); });
  launch.image = kernel.image;
  launch.flushes_at_exit = state_->build.flushes_at_exit;
  tiling.template_values = kernel.facts.template_values;
  tiling.known_keys = kernel.facts.keys;
  tiling.error = reconcile_layouts(kernel.layouts, definition().default_tiling_struct, tiling.data);
  tiling.fields = tiling_fields(kernel.layouts, tiling.data);
  uint64_t read_bytes = 0;
  for (const TilingLayout& layout : kernel.layouts) read_bytes = std::max(read_bytes, layout.bytes);
  add_tiling(launch, read_bytes);
  return launch;
}

}  // namespace kiln::op
