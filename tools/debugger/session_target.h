#pragma once

#include "tools/debugger/target.h"
#include "tools/run/session.h"

namespace kiln::debugger {

// The run that `kiln run` would make with the same options.
class SessionTarget : public Target {
 public:
  // Throws InputError.
  SessionTarget(run::Plan plan, run::RunOptions options);

  emu::History::Subject subject() override;
  std::vector<NamedBuffer> buffers() override;
  std::vector<report::Suppression> suppressions() override { return plan_.suppressions; }
  std::vector<linker::ImagePtr> images() override;
  void restart() override;
  // Writes and prints what `kiln run` would.
  int deliver(emu::Stop stop) override;

 private:
  run::RunOptions options_;
  run::Plan plan_;
  std::unique_ptr<run::Session> session_;
};

}  // namespace kiln::debugger
