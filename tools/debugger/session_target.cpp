#include "tools/debugger/session_target.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/assembler/lexer.h"
#include "isa/support/text.h"
#include "tools/run/delivery.h"
#include "tools/run/explore.h"

namespace kiln::debugger {

SessionTarget::SessionTarget(run::Plan plan, run::RunOptions options)
    : options_(std::move(options)), plan_(std::move(plan)) {
  SessionTarget::restart();
}

SessionTarget::SessionTarget(MakePlan make_plan, run::RunOptions options)
    : make_plan_(make_plan), options_(std::move(options)), plan_(make_plan(options_)) {
  const run::Delivery trial(plan_, options_);  // refuses now what could not be written later
  plan_.notes.clear();
  if (options_.explore) {
    run::explore(plan_, options_);
    fmt::print(stderr, "kiln: note: debugging the worst of the schedules explored\n");
  }
  SessionTarget::restart();
}

// The buffers are those of the first plan, as an input may have been overwritten since.
std::unique_ptr<Target> SessionTarget::unoptimised() {
  if (make_plan_ == nullptr || options_.optimisation == 0) return nullptr;
  run::RunOptions options = options_;
  options.optimisation = 0;
  options.no_check = true;
  run::Plan rebuilt = make_plan_(options);
  rebuilt.buffers = plan_.buffers;
  rebuilt.options.seed = plan_.options.seed;
  auto other = std::make_unique<SessionTarget>(std::move(rebuilt), options);
  const auto bytes_of_image = [](const linker::ImagePtr& image) {
    return std::string_view(image->elf);
  };
  const bool is_same =
      std::ranges::equal(other->images(), images(), {}, bytes_of_image, bytes_of_image);
  return is_same ? nullptr : std::move(other);
}

void SessionTarget::restart() {
  auto fresh = std::make_unique<run::Session>(plan_);
  fresh->start();
  session_ = std::move(fresh);
}

emu::History::Subject SessionTarget::subject() {
  return {session_->machine(), session_->checker(), &session_->progress().printed,
          [this](emu::Cycle until) { return session_->run(until); }};
}

// A buffer goes by the test case's name for it, or else the kernel's, or else `argN`.
std::vector<NamedBuffer> SessionTarget::buffers() {
  const isa::Signature& parameters = session_->machine().task(0).kernel.signature;
  std::vector<NamedBuffer> all;
  for (size_t i = 0; i < plan_.buffers.size(); ++i) {
    const run::BufferPlan& buffer = plan_.buffers[i];
    std::string name = buffer.name;
    const std::string numbered = fmt::format("arg{}", buffer.argument);
    const bool is_unnamed = name.starts_with(numbered) || !isa::is_symbol_name(name);
    const std::string device = buffer.device > 0 ? fmt::format(".dev{}", buffer.device) : "";
    if (is_unnamed && buffer.argument < parameters.size()) {
      name = parameters[buffer.argument].name + device;
    } else if (is_unnamed) {
      name = numbered + device;
    }
    const tensor::Spec& spec = buffer.spec;
    all.push_back({name, session_->address(i), spec.bytes(), spec.type, spec.shape, spec.layout,
                   numbered + device});
  }
  return all;
}

std::vector<linker::ImagePtr> SessionTarget::images() {
  std::vector<linker::ImagePtr> all;
  for (const run::Stage& stage : plan_.stages) {
    for (const run::LaunchPlan& planned : stage.launches) {
      if (std::ranges::find(all, planned.launch.image) == all.end())
        all.push_back(planned.launch.image);
    }
  }
  return all;
}

int SessionTarget::deliver(emu::Stop stop) {
  run::Delivery delivery(plan_, options_);
  // A recorder cannot go backwards, so the trace comes from a plain run of its own.
  std::unique_ptr<run::Session> traced;
  if (!options_.trace.empty()) {
    traced = std::make_unique<run::Session>(plan_);
    delivery.watch(*traced, false);
    traced->run();
  }
  const report::Result result = session_->finish(stop);
  if (result.finished()) return delivery.deliver(*session_, result);
  delivery.write_files(*session_, result);  // the debugger has shown the finding already
  return result.exit_status();
}

}  // namespace kiln::debugger
