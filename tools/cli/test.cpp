#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "isa/support/files.h"
#include "tools/cases/suite.h"
#include "tools/cli/run_flags.h"
#include "tools/report/json.h"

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
    declare_machine_flags(flags, options_);
  }

  int run() override {
    const std::vector<cases::Test> tests = cases::find_tests(selection_, options_);
    if (list_) return list(tests);
    const auto open = [](const std::string& path) {
      return path.empty() ? nullptr : std::make_unique<AtomicFile>(path);
    };
    const std::unique_ptr<AtomicFile> files[] = {open(junit_), open(sarif_), open(lcov_)};
    const std::vector<Verdict> verdicts = cases::run_tests(
        tests, options_, !lcov_.empty(),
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
    const auto passed = std::ranges::count(verdicts, Verdict::Kind::passed, &Verdict::kind);
    fmt::print("{} passed, {} failed\n", passed, std::ssize(verdicts) - passed);
    if (std::ranges::count(verdicts, Verdict::Kind::invalid, &Verdict::kind) > 0) return kBadInput;
    return passed == std::ssize(verdicts) ? kClean : kFindings;
  }

 private:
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
      fmt::print("ok    {} ({} cycles)\n", test.name(), verdict.cycles);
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
} test_command;

const Registration test_registration("test", "Run test cases in parallel", test_command);

}  // namespace
}  // namespace kiln::cli
