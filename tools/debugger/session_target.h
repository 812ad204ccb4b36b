#pragma once

#include "tools/debugger/target.h"
#include "tools/run/session.h"

namespace kiln::debugger {

// The run that `kiln run` would make with the same options.
class SessionTarget : public Target {
 public:
  using MakePlan = run::Plan (*)(const run::RunOptions&);

  // Throws InputError.
  SessionTarget(MakePlan make_plan, run::RunOptions options);
  // For a plan that cannot be made again, and so has no unoptimised form.
  SessionTarget(run::Plan plan, run::RunOptions options);

  emu::History::Subject subject() override;
  std::vector<NamedBuffer> buffers() override;
  report::Policy policy() override { return plan_.policy; }
  std::vector<linker::ImagePtr> images() override;
  std::unique_ptr<Target> unoptimised() override;
  void restart() override;
  // Writes and prints what `kiln run` would.
  int deliver(emu::Stop stop) override;

 private:
  MakePlan make_plan_ = nullptr;
  run::RunOptions options_;
  run::Plan plan_;
  std::unique_ptr<run::Session> session_;
};

}  // namespace kiln::debugger
