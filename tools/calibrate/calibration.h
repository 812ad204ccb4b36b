// Fits a chip profile to measured times, and scores it on rows that the fit never saw.
#pragma once

#include "tools/calibrate/constants.h"
#include "tools/calibrate/workload.h"

namespace kiln::calibrate {

struct Calibration {
  std::string profile;  // the text of the new file
  std::string summary;  // for the terminal
};

// Paths in the rows are relative to the working folder. Throws InputError.
Calibration calibrate(const std::vector<Measurement>& rows, const FreeConstants& chip,
                      const ParseRun& parse_run, unsigned threads);

}  // namespace kiln::calibrate
