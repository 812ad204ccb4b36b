#include "tools/python/api.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "emu/checker/checker.h"
#include "tools/cases/case_plan.h"
#include "tools/host/option_table.h"
#include "tools/python/execution.h"
#include "tools/run/arguments.h"
#include "tools/run/session.h"

namespace kiln::python {
namespace {

tensor::Spec spec_of(const Buffer& buffer) {
  if (const auto type = parse_name<Type>(buffer.type)) return {*type, buffer.shape};
  return {Type::none, {buffer.bytes}};
}

std::function<std::vector<emu::Argument>(run::Session&)> placed(std::vector<Argument> arguments) {
  return [arguments = std::move(arguments)](run::Session& session) {
    std::vector<emu::Argument> values;
    for (const Argument& argument : arguments) {
      values.push_back(argument.value);
      if (argument.buffer) values.back().bits += session.address(*argument.buffer);
    }
    return values;
  };
}

}  // namespace

Settings::Settings(const NamedTexts& rows) {
  host::Options given;
  for (const auto& [name, text] : rows) host::option_named(name).set(given, text, name);
  checked = std::make_shared<host::Settings>(host::settings_of(given));
  options = std::make_shared<host::Options>(std::move(given));
  devices = checked->options.devices;
}

bool takes_several(const std::string& option) {
  return host::option_named(option).is<host::Option::List>();
}

uint64_t max_blocks() { return host::option_named("blocks").range.most; }
const char* default_chip() { return host::kDefaultChip; }

Image::Image(const std::string& path, const Settings& settings) {
  host::Program program = settings.checked->build;
  program.path = path;
  image_ = host::build_program(program, *settings.checked->chip);
}

std::vector<std::string> Image::kernels() const {
  std::vector<std::string> names;
  for (const isa::Kernel& kernel : image_->kernels) names.push_back(kernel.name);
  return names;
}

NamedTexts Image::parameters(const std::string& kernel) const {
  const auto found = std::ranges::find(image_->kernels, kernel, &isa::Kernel::name);
  if (found == image_->kernels.end()) {
    throw InputError(
        fmt::format("with these options, {} has no kernel '{}'", image_->path, kernel));
  }
  NamedTexts parameters;
  for (const isa::Parameter& parameter : found->signature) {
    parameters.emplace_back(parameter.name, parameter.kind_name());
  }
  return parameters;
}

linker::VariableMap& Image::types() {
  if (!types_) types_ = std::make_unique<linker::VariableMap>(*image_);
  return *types_;
}

Device::Device(const Settings& settings)
    : device_(std::make_shared<host::Device>(*settings.checked)) {}

uint64_t Device::allocate(uint64_t bytes) {
  const uint64_t address = device_->allocate("buffer", bytes);
  if (device_->checker() != nullptr &&
      device_->settings().options.gm == emu::InitialGm::undefined) {
    device_->checker()->treat_as_undefined(address);
  }
  return address;
}

void Device::release(uint64_t address) { device_->release(address); }

void Device::write(uint64_t address, uintptr_t source, uint64_t bytes) {
  if (bytes != 0) std::memcpy(device_->for_writing(address, bytes).data(), bytes_at(source), bytes);
}

void Device::read(uint64_t address, uintptr_t destination, uint64_t bytes) {
  if (bytes == 0) return;
  std::memcpy(bytes_at(destination), device_->for_reading(address, bytes).data(), bytes);
}

Argument scalar(const std::string& type, const std::string& value) {
  return {run::scalar_argument(type, value)};
}

Argument structure(const std::string& content) {
  const std::span<const std::byte> bytes = std::as_bytes(std::span(content));
  return {{emu::Argument::Kind::structure, 0, {bytes.begin(), bytes.end()}}};
}

std::unique_ptr<Execution> launch(const Settings& settings, const Device* device,
                                  const Image& image, const Launch& what, bool profile, Poll poll) {
  Job job{.plan = run::Plan(*settings.checked),
          .options = *settings.options,
          .memory = {what.buffers.begin(), what.buffers.end()},
          .device = device != nullptr ? &device->get() : nullptr,
          .profiles = profile};
  job.options.path = image.get()->path;
  job.options.entry = what.kernel;
  job.options.blocks = what.blocks;
  job.plan.on_tick = std::move(poll);
  for (const Buffer& buffer : what.buffers) {
    job.plan.buffers.push_back({.name = buffer.name,
                                .argument = buffer.argument,
                                .device = buffer.device,
                                .spec = spec_of(buffer),
                                .is_output = buffer.resident_at.has_value(),
                                .resident_at = buffer.resident_at});
  }
  emu::Launch launch = host::launch_of(job.options);
  launch.image = image.get();
  run::Stage& stage = job.plan.stages.emplace_back();
  for (const std::vector<Argument>& arguments : what.arguments) {
    stage.launches.push_back({launch, placed(arguments)});
    ++launch.device;
  }
  return execute(std::move(job));
}

std::unique_ptr<Execution> run_file(const Settings& settings, const std::string& path, bool profile,
                                    Poll poll) {
  host::Options options = *settings.options;
  if (options.gdb_port) throw InputError("gdb_port is for host programs; use debug=True");
  if (!options.html.empty() || !options.csv.empty()) {
    throw InputError("html and csv are for `kiln profile` and for host programs");
  }
  options.path = path;
  Job job{.plan = cases::make_plan(options), .options = options, .profiles = profile};
  job.plan.on_tick = std::move(poll);
  return execute(std::move(job));
}

}  // namespace kiln::python
