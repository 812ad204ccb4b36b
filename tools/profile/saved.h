// A summary as the "profile" member of a report, and the comparison of two runs.
#pragma once

#include "tools/profile/summary.h"

namespace kiln::profile {

std::string summary_json(const Summary& summary);

// The figures by which runs are compared, in order.
using Figures = std::vector<std::pair<std::string, double>>;

Figures figures_of(const Summary& summary);
// From a report of `kiln profile` or, with fewer figures, of `kiln run`. Throws InputError.
Figures read_figures(const std::string& report_path);

std::string format_comparison(const Figures& before, const Figures& after);

}  // namespace kiln::profile
