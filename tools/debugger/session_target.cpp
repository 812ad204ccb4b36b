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
  const run::Delivery trial(plan_, options_);  // refuses now what could not be written later
  plan_.notes.clear();
  if (options_.explore) {
    run::explore(plan_, options_);
    fmt::print(stderr, "kiln: note: debugging the worst of the schedules explored\n");
  }
  SessionTarget::restart();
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
