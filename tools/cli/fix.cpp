#include <fmt/core.h>

#include "tools/cases/case_plan.h"
#include "tools/cli/run_flags.h"
#include "tools/fix/repair.h"

namespace kiln::cli {
namespace {

class Fix final : public Subcommand {
 public:
  void declare(Flags& flags) override { declare_run_flags(flags, options_); }

  int run() override {
    const fix::Repair repair = fix::repair(options_, cases::make_plan);
    fmt::print("{}", repair.diff);
    std::fflush(stdout);
    const bool clean = repair.result.status == report::Status::ok;
    fmt::print(stderr, "{}", repair.left);
    if (repair.diff.empty()) {
      fmt::print(stderr, "kiln: {}\n", clean ? "there is nothing to fix" : "no edit mends this");
    } else {
      fmt::print(stderr, "kiln: the diff mends {}; with it the kernel {}\n",
                 report::counted(repair.fixes, "finding"),
                 clean ? "has run again with no error" : "still fails as above, by its new lines");
    }
    return repair.result.exit_status();
  }

 private:
  run::RunOptions options_;
} fix_command;

const Registration fix_registration(
    "fix", "Print a diff that adds the missing flags, barriers and flushes", fix_command);

}  // namespace
}  // namespace kiln::cli
