#include "tools/cases/suite.h"

#include <fmt/core.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "tools/cases/case_plan.h"
#include "tools/cases/expectations.h"
#include "tools/profile/recorder.h"
#include "tools/profile/summary.h"
#include "tools/report/known.h"
#include "tools/run/session.h"

namespace kiln::cases {
namespace {

constexpr uint64_t kMaxSeeds = 100000;

// No value is the unperturbed schedule.
std::vector<std::optional<uint64_t>> seeds_of(Environment& environment,
                                              const run::RunOptions& options) {
  if (options.seed && !options.explore) return {options.seed};
  std::vector<std::optional<uint64_t>> seeds{std::nullopt};
  const Item* listed = environment.settings().find("seeds");
  uint64_t count = options.explore.value_or(0);
  if (!options.explore && listed != nullptr) {
    for (const Item& seed : listed->items) seeds.emplace_back(environment.size(seed));
    if (listed->kind != Item::Kind::list) count = environment.size(*listed);
    if (count > kMaxSeeds) listed->fail(fmt::format("the limit is {}", kMaxSeeds));
  }
  for (uint64_t i = 0; i < count; ++i) seeds.emplace_back(options.seed.value_or(1) + i);
  return seeds;
}

// Make it before the run.
class CostMeter {
 public:
  explicit CostMeter(emu::Machine& machine) : machine_(machine), recorder_(machine) {
    machine.attach(recorder_);
    recorder_.count_scalar_instructions();
  }

  profile::Costs costs() { return costs_of(profile::summarise(recorder_.timeline(), machine_)); }

 private:
  emu::Machine& machine_;
  profile::Recorder recorder_;
};

class Trial {
 public:
  Trial(const Test& test, run::RunOptions options, const Measures& measures,
        host::ProgramCache& programs)
      : test_(test), options_(std::move(options)), measures_(measures), programs_(programs) {
    options_.path = test.run.path;
    options_.case_label = test.run.label;
  }

  Verdict run() {
    const auto began = std::chrono::steady_clock::now();
    try {
      if (!test_.load_error.empty()) throw InputError(test_.load_error);
      attempt();
    } catch (const std::bad_alloc&) {
      object(Verdict::Kind::invalid, "out of memory; use smaller tensors or fewer --threads");
    } catch (const std::exception& error) {
      object(Verdict::Kind::invalid, error.what());
    }
    verdict_.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    return std::move(verdict_);
  }

 private:
  void object(Verdict::Kind kind, const std::string& why) {
    verdict_.kind = kind;
    verdict_.detail = fmt::format("{}{}rerun: {}{}\n", why, why.ends_with('\n') ? "" : "\n",
                                  host::command_for("test", options_), held_to_);
  }

  void attempt() {
    const auto environment = std::make_shared<Environment>(test_.run);
    run::Plan plan = plan_case_machine(*environment, options_);
    const Expectations expectations(*environment);
    const Item* refusal = environment->settings().find("error");
    try {
      plan_case_work(plan, environment, options_, programs_);
      for (const std::optional<uint64_t> seed : seeds_of(*environment, options_)) {
        plan.options.seed = seed;
        const report::Result result = run_once(plan);
        std::string objections = refusal != nullptr ? "" : expectations.objections(result);
        if (objections.empty() && runs_ == 1) objections = slowdown(plan);
        if (objections.empty()) continue;
        verdict_.findings = result.findings.shown;
        options_.seed = seed;
        options_.explore.reset();
        object(Verdict::Kind::failed, objections);
        return;
      }
    } catch (const InputError& error) {
      if (refusal == nullptr) throw;
      const std::string wanted = environment->text(*refusal);
      if (std::string_view(error.what()).find(wanted) != std::string_view::npos) return;
      object(Verdict::Kind::failed,
             fmt::format("expected an error that says '{}', but got:\n{}", wanted, error.what()));
      return;
    }
    if (refusal != nullptr) {
      object(Verdict::Kind::failed,
             fmt::format("expected an error that says '{}', but the kernel ran",
                         environment->text(*refusal)));
    }
  }

  // Only a test that has slowed down pays for a profile, in a run of its own.
  std::string slowdown(const run::Plan& plan) {
    const profile::Costs* before =
        measures_.baseline ? measures_.baseline->find(test_.run) : nullptr;
    if (before == nullptr) return "";
    verdict_.baseline_cycles = before->cycles;
    const double allowed = static_cast<double>(before->cycles) * (100 + measures_.max_slowdown);
    if (100 * static_cast<double>(verdict_.cycles) <= allowed) return "";
    held_to_ = fmt::format(" --baseline {} --max-slowdown {}",
                           host::shell_quote(measures_.baseline->path()), measures_.max_slowdown);
    run::Session session(plan);
    CostMeter meter(session.machine());
    session.run();
    return explain_slowdown(*before, meter.costs(), measures_.max_slowdown);
  }

  report::Result run_once(const run::Plan& plan) {
    const bool first = runs_++ == 0;
    run::Session session(plan);
    std::optional<CoverageCounter> counter;
    if (measures_.coverage && first) counter.emplace(session.machine());
    std::optional<CostMeter> meter;
    if (measures_.costs && first) meter.emplace(session.machine());
    report::Result result = session.finish(session.run());
    if (counter) verdict_.coverage = counter->coverage();
    report::merge_known(verdict_.fingerprints, result.findings.fingerprints);
    if (meter) verdict_.costs = meter->costs();
    if (first) {
      verdict_.cycles = result.cycles;
      verdict_.findings = result.findings.shown;
    }
    return result;
  }

  const Test& test_;
  run::RunOptions options_;
  const Measures& measures_;
  host::ProgramCache& programs_;
  Verdict verdict_;
  uint64_t runs_ = 0;
  std::string held_to_;  // the options that made it fail for its speed
};

}  // namespace

std::vector<Verdict> run_tests(const std::vector<Test>& tests, const run::RunOptions& options,
                               const Measures& measures,
                               const std::function<void(const Test&, const Verdict&)>& announce) {
  const size_t threads = host::settings_of(options).options.threads;
  const size_t workers = std::max<size_t>(std::min(threads, tests.size()), 1);
  run::RunOptions each = options;
  each.threads = threads / workers;
  host::ProgramCache programs;
  std::vector<Verdict> verdicts(tests.size());
  std::vector<bool> done(tests.size());
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  size_t announced = 0;
  const auto work = [&] {
    for (size_t i = next++; i < tests.size(); i = next++) {
      verdicts[i] = Trial(tests[i], each, measures, programs).run();
      const std::lock_guard lock(mutex);
      for (done[i] = true; announced < tests.size() && done[announced]; ++announced) {
        announce(tests[announced], verdicts[announced]);
      }
    }
  };
  std::vector<std::jthread> helpers;
  while (helpers.size() + 1 < workers) helpers.emplace_back(work);
  work();
  helpers.clear();
  return verdicts;
}

}  // namespace kiln::cases
