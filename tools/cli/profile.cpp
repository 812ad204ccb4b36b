#include <fmt/core.h>

#include "emu/checker/checker.h"
#include "tools/cases/case_plan.h"
#include "tools/cli/run_flags.h"
#include "tools/profile/page.h"
#include "tools/profile/recorder.h"
#include "tools/profile/saved.h"
#include "tools/report/json.h"
#include "tools/run/delivery.h"
#include "tools/run/explore.h"
#include "tools/run/progress.h"

namespace kiln::cli {
namespace {

constexpr uint64_t kDefaultRows = 10;

std::vector<std::string> describe_needless_sync(run::Session& session) {
  std::vector<std::string> texts;
  if (session.checker() == nullptr) return texts;
  report::FindingResolver resolver(session.machine());
  for (const emu::NeedlessSync& found : session.checker()->needless_sync()) {
    texts.push_back(fmt::format("{}: {} ({}, {})", resolver.resolve(found.origin).place(),
                                found.message, report::counted(found.times, "time"),
                                report::counted(found.cycles, "cycle")));
  }
  return texts;
}

class Profile final : public Subcommand {
 public:
  void declare(Flags& flags) override {
    declare_run_flags(flags, options_);
    flags.output("--html", "FILE", html_, "Write a page with swim lanes, source and a roofline");
    flags.option("--compare", "REPORT", compare_, "Compare with the --report of an earlier run");
    flags.option("--top", "N", rows_, "Rows in each ranking (default 10)");
  }

  int run() override {
    run::Plan plan = cases::make_plan(options_);
    const auto before = compare_.empty() ? profile::Figures{} : profile::read_figures(compare_);
    const auto page = html_.empty() ? nullptr : std::make_unique<AtomicFile>(html_);
    run::Delivery delivery(plan, options_);
    run::Exploration exploration;
    if (options_.explore) {
      exploration = run::explore(plan, options_);
      plan.options.seed = exploration.worst_seed;
    }
    run::Session session(std::move(plan));
    delivery.watch(session);
    profile::Recorder& recorder = delivery.record(session);
    recorder.count_scalar_instructions();
    if (session.checker() != nullptr) session.checker()->watch_for_needless_sync();
    report::Result result = session.finish(run::run_with_progress(session));
    exploration.merge_into(result);

    profile::Summary summary = profile::summarise(recorder.timeline(), session.machine());
    if (result.finished()) summary.needless_sync = describe_needless_sync(session);
    const std::string json = profile::summary_json(summary);
    if (page) {
      profile::write_page(*page, options_.path, report::report_json(result, json), summary,
                          recorder.timeline(), session.machine());
    }
    const int status = delivery.deliver(session, result, json);
    if (page) page->commit();
    fmt::print("{}", profile::format_summary(summary, rows_.value_or(kDefaultRows)));
    if (!before.empty()) {
      fmt::print("{}", profile::format_comparison(before, profile::figures_of(summary)));
    }
    return status;
  }

 private:
  run::RunOptions options_;
  std::string html_;
  std::string compare_;
  std::optional<uint64_t> rows_;
} profile_command;

const Registration profile_registration("profile", "Run a kernel and explain where its time goes",
                                        profile_command);

}  // namespace
}  // namespace kiln::cli
