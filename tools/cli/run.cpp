#include "tools/cli/run.h"

#include "tools/cases/case_plan.h"
#include "tools/cli/run_flags.h"
#include "tools/run/delivery.h"
#include "tools/run/explore.h"
#include "tools/run/progress.h"

namespace kiln::cli {
namespace {

class Run final : public Subcommand {
 public:
  void declare(Flags& flags) override { declare_run_flags(flags, options_); }

  int run() override { return run_plan(cases::make_plan(options_), options_); }

 private:
  run::RunOptions options_;
} run_command;

const Registration run_registration("run", "Run a kernel and check it for hazards", run_command);

}  // namespace

int run_plan(run::Plan plan, const run::RunOptions& options) {
  run::Delivery delivery(plan, options);
  const run::Exploration exploration = run::explore(plan, options);
  run::Session session(std::move(plan));
  delivery.watch(session);
  report::Result result = session.finish(run::run_with_progress(session));
  exploration.merge_into(result);
  return delivery.deliver(session, result);
}

}  // namespace kiln::cli
