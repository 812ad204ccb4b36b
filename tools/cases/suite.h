// Finding, choosing and running the tests of `kiln test`. A test is one run of one case.
#pragma once

#include <functional>

#include "tools/cases/baseline.h"
#include "tools/cases/coverage.h"
#include "tools/report/findings.h"

namespace kiln::cases {

struct Test {
  CaseRun run;
  std::string load_error = {};  // then `run` has only its path

  // Like "firmware/vector/add.toml 220x/N=64".
  [[nodiscard]] std::string name() const;
};

struct Verdict {
  enum class Kind : uint8_t { passed, failed, invalid };

  Kind kind = Kind::passed;
  std::string detail;  // why it did not pass, and how to run it again
  emu::Cycle cycles = 0;
  std::optional<emu::Cycle> baseline_cycles;
  std::optional<profile::Costs> costs;
  double seconds = 0;
  std::vector<report::ResolvedFinding> findings;
  report::KnownFindings fingerprints;
  Coverage coverage;
};

struct Selection {
  std::vector<std::string> paths;    // cases, or folders to search for them
  std::vector<std::string> filters;  // parts of names, which may hold * and ?
  std::string shard;                 // I/N
};

// In the order of their paths. Throws InputError if there are none, but for an empty shard.
std::vector<Test> find_tests(const Selection& selection, const run::RunOptions& options);

// What to measure beside each verdict, and to hold it to.
struct Measures {
  bool coverage = false;
  bool costs = false;
  const Baseline* baseline = nullptr;
  double max_slowdown = kDefaultMaxSlowdown;
};

// Runs --threads tests at a time, and calls `announce` for each in order, one call at a time.
std::vector<Verdict> run_tests(const std::vector<Test>& tests, const run::RunOptions& options,
                               const Measures& measures,
                               const std::function<void(const Test&, const Verdict&)>& announce);

std::string junit_xml(const std::vector<Test>& tests, const std::vector<Verdict>& verdicts);

}  // namespace kiln::cases
