#include <fmt/core.h>

#include "isa/support/files.h"
#include "tools/cases/case_plan.h"
#include "tools/cli/run_flags.h"
#include "tools/migrate/migration.h"

namespace kiln::cli {
namespace {

class Migrate final : public Subcommand {
 public:
  void declare(Flags& flags) override {
    declare_run_flags(flags, options_);
    flags.option("--to", "351x|FILE", target_, "The chip to move to (default 351x)");
  }

  int run() override {
    std::optional<AtomicFile> report;
    if (!options_.report.empty()) report.emplace(options_.report);
    const migrate::Migration migration =
        migrate::migrate(options_, target_.empty() ? "351x" : target_, cases::make_plan);
    if (report) {
      report->write(migrate::migration_json(migration));
      report->commit();
    }
    fmt::print("{}", migrate::format_migration(migration));
    return migration.exit_status();
  }

 private:
  run::RunOptions options_;
  std::string target_;
} migrate_command;

const Registration migrate_registration("migrate", "List what a 220x kernel needs to run on 351x",
                                        migrate_command);

}  // namespace
}  // namespace kiln::cli
