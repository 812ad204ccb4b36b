// Damped Gauss-Newton on logarithms. It knows nothing of chips.
#pragma once

#include <functional>
#include <vector>

#include "tools/calibrate/constants.h"

namespace kiln::calibrate {

// The model's times for those rows, with these values of the constants.
using Model = std::function<std::vector<double>(const std::vector<double>& values,
                                                const std::vector<size_t>& rows)>;

// The values that bring the model nearest to `measured`, to three digits. Each is pulled towards
// where it started, so one that no row pins down stays there. A row that is far off counts for
// less.
std::vector<double> fit(const std::vector<Constant>& constants, const std::vector<double>& measured,
                        const Model& model);

}  // namespace kiln::calibrate
