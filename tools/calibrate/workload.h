// What a row has timed, ready to be timed again on any variation of the chip.
#pragma once

#include "tools/calibrate/times_file.h"
#include "tools/run/plan.h"

namespace kiln::calibrate {

// Reads the words that follow `kiln run`.
using ParseRun = std::function<host::Options(const std::vector<std::string>&)>;

// Runs on one thread at a time, and writes none of the row's outputs. Failures throw InputError
// with the row's place.
class Workload {
 public:
  Workload(const Measurement& row, const std::string& chip_path, const ParseRun& parse_run);

  double time_us_on(const std::string& chip_path);

 private:
  double time_plan(const std::string& chip_path);
  [[nodiscard]] double time_program(const std::string& chip_path) const;

  const Measurement& row_;
  run::Plan plan_;
};

}  // namespace kiln::calibrate
