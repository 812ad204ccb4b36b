// Runs an operator, or a test case, at given sizes, and remembers what came of each.
#pragma once

#include "tools/cases/coverage.h"
#include "tools/cases/operator_plan.h"
#include "tools/sweep/sizes.h"

namespace kiln::sweep {

using Point = std::vector<uint64_t>;  // a size for each dimension

struct Trial {
  enum class Outcome : uint8_t { clean, refused, failed };

  Outcome outcome = Outcome::clean;
  std::optional<uint64_t> key = {};
  Sizes tiling_values = {};  // the whole numbers in its tiling data
  std::string fault = {};    // the same for all the sizes at which one bug shows
  std::string text = {};     // for the user
  int exit_status = 0;
  std::set<std::string> warnings = {};  // each as its kind and place
};

class Trials {
 public:
  Trials(run::RunOptions options, std::vector<Dimension> dimensions);

  // Throws InputError for what no size could cause, such as a wrong name.
  const Trial& at(const Point& point);

  [[nodiscard]] const std::vector<Dimension>& dimensions() const { return dimensions_; }
  [[nodiscard]] const std::map<Point, Trial>& all() const { return trials_; }
  [[nodiscard]] const cases::Coverage& coverage() const { return coverage_; }
  [[nodiscard]] const std::set<uint64_t>& known_keys() const { return known_keys_; }

  // Like "M=3 N=17".
  [[nodiscard]] std::string name_of(const Point& point) const;
  // That repeats the trial.
  [[nodiscard]] std::string command_for(const Point& point) const;

 private:
  [[nodiscard]] run::RunOptions options_at(const Point& point) const;
  Trial run(const Point& point);

  run::RunOptions options_;
  std::vector<Dimension> dimensions_;
  cases::OperatorCache operators_;
  std::map<Point, Trial> trials_;
  cases::Coverage coverage_;
  std::set<uint64_t> known_keys_;
};

}  // namespace kiln::sweep
