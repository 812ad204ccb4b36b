#include <fmt/core.h>

#include "emu/checker/checker.h"
#include "isa/support/error.h"
#include "isa/support/text.h"
#include "tools/cases/case_plan.h"
#include "tools/cli/run_flags.h"
#include "tools/profile/page.h"
#include "tools/profile/pipe_table.h"
#include "tools/profile/recorder.h"
#include "tools/profile/saved.h"
#include "tools/report/json.h"
#include "tools/run/delivery.h"
#include "tools/run/explore.h"
#include "tools/run/progress.h"

namespace kiln::cli {
namespace {

constexpr uint64_t kDefaultRows = 10;

bool is_report(const std::string& path) { return lower_case(path).ends_with(".json"); }

class Profile final : public Subcommand {
 public:
  void declare(Flags& flags) override {
    declare_run_flags(flags, options_);
    flags.option("LATER", "[REPORT]", later_,
                 "With a report as K: compare the two, and run nothing");
    declare_profile_flags(flags, options_);
    flags.option("--compare", "REPORT", compare_, "Compare with the --report of an earlier run");
    flags.option("--top", "N", rows_, "Rows in each ranking (default 10)");
  }

  int run() override {
    return is_report(options_.path) || !later_.empty() ? compare_reports() : measure();
  }

 private:
  [[nodiscard]] int compare_reports() const {
    const bool writes = !options_.html.empty() || !options_.csv.empty() ||
                        !options_.report.empty() || !options_.trace.empty();
    if (later_.empty() == compare_.empty() || writes || !options_.arguments.empty()) {
      throw InputError(
          "to compare reports, write `kiln profile BEFORE.json AFTER.json`; that runs nothing, so "
          "it takes no arguments and writes no file");
    }
    const auto before = profile::read_measured(later_.empty() ? compare_ : options_.path);
    const auto after = profile::read_measured(later_.empty() ? options_.path : later_);
    fmt::print("{}", profile::format_comparison(before, after, rows_.value_or(kDefaultRows)));
    return kClean;
  }

  [[nodiscard]] int measure() const {
    run::Plan plan = cases::make_plan(options_);
    const auto before = compare_.empty() ? profile::Measured{} : profile::read_measured(compare_);
    const auto page = options_.html.empty() ? nullptr : std::make_unique<AtomicFile>(options_.html);
    run::Delivery delivery(plan, options_);
    const run::Exploration exploration = run::explore(plan, options_);
    run::Session session(std::move(plan));
    delivery.watch(session);
    profile::Recorder& recorder = delivery.record(session);
    recorder.count_scalar_instructions();
    if (session.checker() != nullptr) session.checker()->watch_for_needless_sync();
    report::Result result = session.finish(run::run_with_progress(session));
    exploration.merge_into(result);

    profile::Summary summary = profile::summarise(recorder.timeline(), session.machine());
    if (result.finished() && session.checker() != nullptr) {
      summary.needless_sync = profile::describe_needless_sync(
          recorder.timeline(), session.machine(), *session.checker());
    }
    const std::string json = profile::summary_json(summary);
    if (page) {
      profile::write_page(*page, options_.path, report::report_json(result, json), summary,
                          recorder.timeline(), session.machine());
    }
    const int status = delivery.deliver(session, result, json);
    if (page) page->commit();
    if (!options_.csv.empty())
      write_file(options_.csv,
                 profile::pipe_utilization_csv(recorder.timeline(), session.machine()));
    const size_t rows = rows_.value_or(kDefaultRows);
    fmt::print("{}", profile::format_summary(summary, rows));
    if (!compare_.empty())
      fmt::print("{}", profile::format_comparison(before, profile::measure(summary), rows));
    return status;
  }

  run::RunOptions options_;
  std::string later_;
  std::string compare_;
  std::optional<uint64_t> rows_;
} profile_command;

const Registration profile_registration("profile", "Run a kernel and explain where its time goes",
                                        profile_command);

}  // namespace
}  // namespace kiln::cli
