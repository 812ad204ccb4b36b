#include "tools/op/plan.h"

#include <algorithm>

#include "emu/checker/checker.h"
#include "isa/support/text.h"
#include "tools/run/session.h"

namespace kiln::op {
namespace {

std::vector<uint64_t> addresses_in(const run::Session& session) {
  std::vector<uint64_t> addresses(session.plan().buffers.size());
  for (size_t i = 0; i < addresses.size(); ++i) addresses[i] = session.address(i);
  return addresses;
}

}  // namespace

void add_to_plan(run::Plan& plan, Launch launch) {
  const auto shared = std::make_shared<const Launch>(std::move(launch));
  const std::vector<std::optional<size_t>>& arguments = shared->arguments;
  size_t next_unlisted = arguments.size();
  for (size_t i = 0; i < shared->buffers.size(); ++i) {
    const Buffer& buffer = shared->buffers[i];
    const auto position = static_cast<size_t>(std::ranges::find(arguments, i) - arguments.begin());
    plan.buffers.push_back({.name = buffer.name,
                            .argument = position < arguments.size() ? position : next_unlisted++,
                            .spec = buffer.spec,
                            .is_output = buffer.is_output});
  }
  run::Stage& stage = plan.stages.emplace_back();
  stage.host_writes = [shared](run::Session& session) {
    const std::vector<uint64_t> addresses = addresses_in(session);
    for (size_t i = 0; i < shared->buffers.size(); ++i) {
      const Buffer& buffer = shared->buffers[i];
      if (buffer.is_scratch && session.checker() != nullptr)
        session.checker()->treat_as_scratch(addresses[i]);
      if (buffer.filled_bytes == 0) continue;
      buffer.fill(session.device().for_writing(addresses[i], buffer.filled_bytes), addresses);
    }
  };
  if (shared->image) {
    stage.launches.push_back(
        {shared->at(std::vector<uint64_t>(plan.buffers.size())),
         [shared](run::Session& session) { return shared->at(addresses_in(session)).arguments; }});
  }
  if (const auto error = shared->tiling.error) {
    plan.checks = [error](run::Session&) { return std::vector{*error}; };
  }
  plan.preamble = shared->log + shared->describe();
}

}  // namespace kiln::op
