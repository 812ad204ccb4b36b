#include "tools/calibrate/calibration.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <deque>
#include <future>
#include <numeric>

#include "isa/support/files.h"
#include "tools/calibrate/fit.h"
#include "tools/compiler/process.h"
#include "tools/report/result.h"

namespace kiln::calibrate {
namespace {

// Times the rows with any values of the constants.
class Rig {
 public:
  Rig(const std::vector<Measurement>& rows, const FreeConstants& chip, const ParseRun& parse_run,
      unsigned threads)
      : chip_(chip), threads_(threads) {
    write_file(chip_path_, chip.profile_with(starting_values()));
    for (const Measurement& row : rows) workloads_.emplace_back(row, chip_path_, parse_run);
  }
  ~Rig() { show(""); }

  [[nodiscard]] std::vector<double> starting_values() const {
    std::vector<double> values;
    for (const Constant& constant : chip_.all()) values.push_back(constant.value);
    return values;
  }

  std::vector<double> times(const std::vector<double>& values, const std::vector<size_t>& rows) {
    write_file(chip_path_, chip_.profile_with(values));
    std::vector<double> times(rows.size());
    std::atomic<size_t> next = 0;
    const auto work = [&] {
      for (size_t i = next++; i < rows.size(); i = next++) {
        times[i] = workloads_[rows[i]].time_us_on(chip_path_);
      }
    };
    std::vector<std::future<void>> workers(std::min<size_t>(threads_, rows.size()));
    for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
    for (std::future<void>& worker : workers) worker.get();
    show(fmt::format("calibrating: {} runs so far", runs_ += rows.size()));
    return times;
  }

 private:
  static void show(const std::string& progress) {
    if (isatty(STDERR_FILENO) != 0) fmt::print(stderr, "\r{}\x1b[K", progress);
  }

  const FreeConstants& chip_;
  unsigned threads_;
  compiler::WorkFolder folder_;
  std::string chip_path_ = folder_.file("chip.toml");
  std::deque<Workload> workloads_;
  size_t runs_ = 0;
};

struct Score {
  size_t rows = 0;
  double median = 0;  // percentages
  double worst = 0;
};

double percent_off(double time, const Measurement& row) { return 100 * (time / row.time_us - 1); }

Score score_of(const std::vector<Measurement>& rows, const std::vector<double>& times,
               bool held_out) {
  std::vector<double> errors;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].held_out == held_out) errors.push_back(std::abs(percent_off(times[i], rows[i])));
  }
  std::ranges::sort(errors);
  const size_t count = errors.size();
  return {count, (errors[(count - 1) / 2] + errors[count / 2]) / 2, errors.back()};
}

std::string describe_rows(const std::vector<Measurement>& rows, const std::vector<double>& before,
                          const std::vector<double>& after) {
  std::string text = fmt::format("{:>12} {:>8} {:>8}\n", "measured us", "before", "after");
  for (size_t i = 0; i < rows.size(); ++i) {
    text += fmt::format("{:12.3f} {:+7.1f}% {:+7.1f}%  {:8}  {}\n", rows[i].time_us,
                        percent_off(before[i], rows[i]), percent_off(after[i], rows[i]),
                        rows[i].held_out ? "held out" : "fitted", rows[i].name);
  }
  return text;
}

std::string describe_changes(const std::vector<Constant>& constants,
                             const std::vector<double>& values) {
  std::string text;
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i] == constants[i].value) continue;
    text += fmt::format("{}: {} -> {}\n", constants[i].name, constants[i].value, values[i]);
  }
  return text.empty() ? "no constant has changed\n" : text;
}

std::string describe_score(std::string_view title, const Score& before, const Score& after) {
  return fmt::format("{}, {}: median error {:.1f}%, worst {:.1f}% (before: {:.1f}%, {:.1f}%)\n",
                     title, report::counted(after.rows, "row"), after.median, after.worst,
                     before.median, before.worst);
}

std::string describe_doubts(const std::vector<Measurement>& rows, const Score& before,
                            const Score& after) {
  const auto has_fitted_sibling = [&](const Measurement& row) {
    return row.held_out && std::ranges::any_of(rows, [&](const Measurement& other) {
             return !other.held_out && other.family == row.family;
           });
  };
  std::string text;
  if (std::ranges::any_of(rows, has_fitted_sibling)) {
    text +=
        "note: rows were held out from families that the fit saw, so other kernels may be "
        "further off\n";
  }
  if (after.median > before.median) {
    text += "note: the new profile does worse on the rows held out; measure more kinds of kernel\n";
  }
  return text;
}

}  // namespace

Calibration calibrate(const std::vector<Measurement>& rows, const FreeConstants& chip,
                      const ParseRun& parse_run, unsigned threads) {
  Rig rig(rows, chip, parse_run, threads);
  std::vector<size_t> every_row(rows.size());
  std::iota(every_row.begin(), every_row.end(), 0);
  const std::vector<double> before = rig.times(rig.starting_values(), every_row);

  std::vector<size_t> fitted_rows;
  std::vector<double> measured;
  for (const size_t row : every_row) {
    if (rows[row].held_out) continue;
    fitted_rows.push_back(row);
    measured.push_back(rows[row].time_us);
  }
  const std::vector<double> values =
      fit(chip.all(), measured, [&](const std::vector<double>& tried, std::vector<size_t> some) {
        for (size_t& row : some) row = fitted_rows[row];
        return rig.times(tried, some);
      });
  const std::vector<double> after = rig.times(values, every_row);

  const Score unseen_before = score_of(rows, before, true);
  const Score unseen_after = score_of(rows, after, true);
  const std::string verdict = describe_score("held out", unseen_before, unseen_after);
  return {
      .profile = "# Made by `kiln calibrate`; " + verdict + chip.profile_with(values),
      .summary =
          describe_rows(rows, before, after) + "\n" + describe_changes(chip.all(), values) + "\n" +
          describe_score("fitted", score_of(rows, before, false), score_of(rows, after, false)) +
          verdict + describe_doubts(rows, unseen_before, unseen_after)};
}

}  // namespace kiln::calibrate
