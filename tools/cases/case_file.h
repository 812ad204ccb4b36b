// A test case, unfolded into its runs: one for each variant, chip and point of its sweep.
#pragma once

#include "tools/cases/document.h"
#include "tools/run/options.h"

namespace kiln::cases {

inline constexpr int kCaseVersion = 1;
inline constexpr size_t kMaxRuns = 10000;

struct CaseRun {
  std::string path;
  std::string label;                     // like "fixed/220x/M=16,N=32"
  std::shared_ptr<const Item> settings;  // with the variant merged in
  Item params;
  std::string chip;

  // A path written in the case, as seen from here.
  [[nodiscard]] std::string resolve(const std::string& relative) const;
  // Whether each part of `wanted`, between slashes, is a part of the label.
  [[nodiscard]] bool matches(std::string_view wanted) const;
};

Item read_case(const std::string& path);

// Checks every key, and applies --chip and --param. Throws InputError.
std::vector<CaseRun> unfold_case(const Item& document, const run::RunOptions& options);

}  // namespace kiln::cases
