// The cycles that each test took, kept in a file to hold later runs to.
#pragma once

#include "tools/cases/case_file.h"
#include "tools/profile/costs.h"

namespace kiln::cases {

inline constexpr double kDefaultMaxSlowdown = 2;  // percent

class Baseline {
 public:
  // Both throw InputError for a file that is no baseline. For saving, it may also be missing.
  static Baseline read(const std::string& path);
  static Baseline read_to_update(const std::string& path);

  // Null if it has no such test.
  [[nodiscard]] const profile::Costs* find(const CaseRun& run) const;
  void record(const CaseRun& run, profile::Costs costs);

  // JSON, sorted, with one pipe or one source line to a line, so that it diffs well.
  [[nodiscard]] std::string text() const;

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  explicit Baseline(std::string path) : path_(std::move(path)) {}
  [[nodiscard]] std::vector<std::string> names_for(const CaseRun& run) const;

  std::string path_;
  std::map<std::string, profile::Costs> tests_;
};

// By how much the run is slower, and which pipes and lines have grown. Every line is ended.
std::string explain_slowdown(const profile::Costs& before, const profile::Costs& after,
                             double allowed_percent);

}  // namespace kiln::cases
