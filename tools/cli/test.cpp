#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "isa/support/files.h"
#include "tools/cases/suite.h"
#include "tools/cli/run_flags.h"
#include "tools/report/json.h"
#include "tools/report/known.h"

namespace kiln::cli {
namespace {

using cases::Verdict;

// Sweeps and chips repeat a finding, and a code scanner wants it once.
std::vector<report::ResolvedFinding> distinct_findings(const std::vector<Verdict>& verdicts) {
  std::vector<report::ResolvedFinding> findings;
  std::set<std::string> seen;
  for (const Verdict& verdict : verdicts) {
    for (const report::ResolvedFinding& finding : verdict.findings) {
      std::string key(name_of(finding.kind));
      for (const auto& site : finding.sites) key += fmt::format(" {}:{}", site.file, site.line);
      if (seen.insert(key).second) findings.push_back(finding);
    }
  }
  return findings;
}

// Why each kernel that was never checked was not.
std::vector<std::string> failures_to_run(const std::vector<Verdict>& verdicts) {
  std::vector<std::string> failures;
  for (const Verdict& verdict : verdicts) {
    if (verdict.kind == Verdict::Kind::invalid) failures.push_back(verdict.detail);
  }
  return failures;
}

class Test final : public Subcommand {
 public:
  void declare(Flags& flags) override {
    flags.option("PATH", "FILE|DIR", selection_.paths, "Test cases, or folders to search for them");
    flags.option("--filter", "TEXT", selection_.filters,
                 "Only tests whose name contains this; * and ? are wildcards");
    flags.option("--shard", "I/N", selection_.shard, "Only the I-th of N equal parts of the suite");
    flags.flag("--list", list_, "Print the names of the tests, and run nothing");
    flags.flag("-q,--quiet", quiet_, "Print only failures and the totals");
    flags.output("--junit", "FILE", junit_, "Write the results as JUnit XML");
    flags.output("--sarif", "FILE", sarif_, "Write the findings as SARIF");
    flags.output("--lcov", "FILE", lcov_, "Write the firmware's line coverage for lcov");
    flags.output("--save-baseline", "FILE", saved_baseline_,
                 "Record the cycles of each test that passes", Overwrite::inputs);
    flags.option("--baseline", "FILE", baseline_,
                 "Fail a test that takes more cycles than it records");
    flags.option("--max-slowdown", "PERCENT", max_slowdown_, "What --baseline allows (default 2)");
    declare_machine_flags(flags, options_);
  }

  int run() override {
    const std::vector<cases::Test> tests = cases::find_tests(selection_, options_);
    if (list_) return list(tests);
    const auto open = [](const std::string& path) {
      return path.empty() ? nullptr : std::make_unique<AtomicFile>(path);
    };
    const std::unique_ptr<AtomicFile> files[] = {open(junit_), open(sarif_), open(lcov_)};
    const std::optional<cases::Baseline> baseline = read_baseline(tests);
    std::optional<cases::Baseline> saved;
    if (!saved_baseline_.empty()) saved = cases::Baseline::read_to_update(saved_baseline_);
    const cases::Measures measures{!lcov_.empty(), saved.has_value(),
                                   baseline ? &*baseline : nullptr,
                                   max_slowdown_.value_or(cases::kDefaultMaxSlowdown)};
    const std::vector<Verdict> verdicts = cases::run_tests(
        tests, options_, measures,
        [this](const cases::Test& test, const Verdict& verdict) { announce(test, verdict); });

    cases::Coverage coverage;
    for (const Verdict& verdict : verdicts) coverage.add(verdict.coverage);
    if (files[0]) files[0]->write(cases::junit_xml(tests, verdicts));
    if (files[1])
      files[1]->write(report::sarif_json(distinct_findings(verdicts), failures_to_run(verdicts)));
    if (files[2]) files[2]->write(coverage.lcov());
    for (const auto& file : files) {
      if (file) file->commit();
    }
    if (!options_.save_known.empty()) save_known(verdicts);
    if (saved) save(*saved, tests, verdicts);
    const auto passed = std::ranges::count(verdicts, Verdict::Kind::passed, &Verdict::kind);
    fmt::print("{} passed, {} failed\n", passed, std::ssize(verdicts) - passed);
    if (std::ranges::count(verdicts, Verdict::Kind::invalid, &Verdict::kind) > 0) return kBadInput;
    return passed == std::ssize(verdicts) ? kClean : kFindings;
  }

 private:
  [[nodiscard]] std::optional<cases::Baseline> read_baseline(
      const std::vector<cases::Test>& tests) const {
    if (max_slowdown_ &&
        (baseline_.empty() || !std::isfinite(*max_slowdown_) || *max_slowdown_ < 0))
      throw InputError("--max-slowdown takes a percentage from 0 up, and needs --baseline FILE");
    if (baseline_.empty()) return std::nullopt;
    cases::Baseline baseline = cases::Baseline::read(baseline_);
    const auto is_known = [&](const cases::Test& test) {
      return !test.load_error.empty() || baseline.find(test.run) != nullptr;
    };
    if (selection_.shard.empty() && std::ranges::none_of(tests, is_known)) {
      throw InputError(
          fmt::format("{}: it has none of these tests, so it would guard nothing; record them with "
                      "--save-baseline, or run from the folder where it was made",
                      baseline_));
    }
    return baseline;
  }

  static void save(cases::Baseline& baseline, const std::vector<cases::Test>& tests,
                   const std::vector<Verdict>& verdicts) {
    for (size_t i = 0; i < tests.size(); ++i) {
      const std::optional<profile::Costs>& costs = verdicts[i].costs;
      if (verdicts[i].kind == Verdict::Kind::passed && costs) baseline.record(tests[i].run, *costs);
    }
    write_file(baseline.path(), baseline.text());
  }

  void save_known(const std::vector<Verdict>& verdicts) const {
    report::KnownFindings all;
    for (const Verdict& verdict : verdicts) report::merge_known(all, verdict.fingerprints);
    write_file(options_.save_known, report::known_json(all));
  }

  [[nodiscard]] std::string against_baseline(const Verdict& verdict) const {
    if (!verdict.baseline_cycles) return baseline_.empty() ? "" : ", not in the baseline";
    if (verdict.cycles == *verdict.baseline_cycles) return "";
    const double ratio =
        static_cast<double>(verdict.cycles) / static_cast<double>(*verdict.baseline_cycles);
    return fmt::format(", {:+.1f}% on the baseline", 100 * (ratio - 1));
  }

  static int list(const std::vector<cases::Test>& tests) {
    int status = kClean;
    for (const cases::Test& test : tests) {
      if (test.load_error.empty()) {
        fmt::print("{}\n", test.name());
      } else {
        fmt::print(stderr, "{}\n", test.load_error);
        status = kBadInput;
      }
    }
    return status;
  }

  void announce(const cases::Test& test, const Verdict& verdict) const {
    if (verdict.kind != Verdict::Kind::passed) {
      fmt::print("{} {}\n", verdict.kind == Verdict::Kind::failed ? "FAIL " : "ERROR", test.name());
      std::fflush(stdout);
      fmt::print(stderr, "{}\n", verdict.detail);
    } else if (!quiet_) {
      fmt::print("ok    {} ({} cycles{})\n", test.name(), verdict.cycles,
                 against_baseline(verdict));
      std::fflush(stdout);
    }
  }

  cases::Selection selection_;
  run::RunOptions options_;
  bool list_ = false;
  bool quiet_ = false;
  std::string junit_;
  std::string sarif_;
  std::string lcov_;
  std::string baseline_;
  std::string saved_baseline_;
  std::optional<double> max_slowdown_;
} test_command;

const Registration test_registration("test", "Run test cases in parallel", test_command);

}  // namespace
}  // namespace kiln::cli
