// A summary as the "profile" member of a report, and the comparison of two runs.
#pragma once

#include "tools/profile/costs.h"
#include "tools/profile/summary.h"

namespace kiln::profile {

std::string summary_json(const Summary& summary);

// The figures by which runs are compared, in order.
using Figures = std::vector<std::pair<std::string, double>>;

struct Measured {
  Figures figures;
  Costs costs;  // only of lines, and only if the report has their text

  [[nodiscard]] double time_ns() const { return figures.front().second; }
};

Measured measure(const Summary& summary);
// From a report of `kiln profile` or, with fewer figures, of `kiln run`. Throws InputError.
Measured read_measured(const std::string& report_path);

// With at most `rows` lines that have grown, and as many that have shrunk.
std::string format_comparison(const Measured& earlier, const Measured& later, size_t rows);

}  // namespace kiln::profile
