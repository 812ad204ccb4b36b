// Targets: the files that Kiln writes and later reads back, and a card's measured times.
#include <algorithm>

#include "tests/fuzz/target.h"
#include "tools/calibrate/times_file.h"
#include "tools/cases/baseline.h"
#include "tools/profile/saved.h"
#include "tools/report/known.h"

namespace kiln::fuzz {
namespace {

constexpr const char* kKnown =
    R"({"version": 1, "known": {"error race | k.s k tload": 2, "warning flag | the host": 1}})";

void run_known(const std::string& input) {
  const report::KnownFindings known = report::read_known(scratch_file("known.json", input));
  require(report::read_known(scratch_file("known.json", report::known_json(known))) == known,
          "what is read can be saved");
}

constexpr const char* kBaseline = R"({"version": 1, "tests": {"a.toml 220x": {"cycles": 120,
  "pipes": {"aiv v": {"busy": 30, "stalled": 4}}, "lines": {"k.s: ret": {"busy": 1, "stalled": 0}}}}})";

void run_baseline(const std::string& input) {
  const std::string text = cases::Baseline::read(scratch_file("baseline.json", input)).text();
  require(cases::Baseline::read(scratch_file("baseline.json", text)).text() == text,
          "what is read can be saved");
}

constexpr const char* kReport = R"({"version": 1, "cycles": 90, "time_us": 0.05, "profile": {
  "version": 1, "l2_miss_bytes": 512, "bank_conflicts": 0, "commands": 3,
  "pipes": [{"name": "aiv v", "core": "aiv", "pipe": "v", "busy": 30, "stalled": 4}],
  "memory": [{"name": "ub", "read": 256, "written": 64}],
  "lines": [{"file": "k.s", "line": 3, "text": "ret", "busy": 1, "stalled": 0}]}})";

void run_report(const std::string& input) {
  static const profile::Measured first = profile::read_measured(scratch_file("a.json", kReport));
  const profile::Measured second = profile::read_measured(scratch_file("b.json", input));
  require(!profile::format_comparison(first, second, 3).empty(), "two reports can be compared");
}

constexpr const char* kTimes = R"(version = 1
measured = [{ run = "a.s --blocks 2", time_us = 1.5, name = "a" }, { run = ["b.s"], time_us = 20 },
            { program = "./c 1", time_us = 3e2, family = "b.s", held_out = false }]
)";

void run_times(const std::string& input) {
  const auto rows = calibrate::parse_times(input, "times.toml");
  const auto held_out = std::ranges::count(rows, true, &calibrate::Measurement::held_out);
  require(held_out > 0 && held_out < std::ssize(rows), "some rows are held out, and some are not");
}

const Registration known({"known", [] { return Inputs{kKnown}; }, run_known, nullptr, 1024, 200});
const Registration baseline({"baseline", [] { return Inputs{kBaseline}; }, run_baseline, nullptr,
                             1024, 200});
const Registration reports({"report", [] { return Inputs{kReport}; }, run_report, nullptr, 1024,
                            200});
const Registration times({"times", [] { return Inputs{kTimes}; }, run_times, nullptr, 1024, 200});

}  // namespace
}  // namespace kiln::fuzz
