#include "tools/calibrate/workload.h"

#include <fmt/core.h>

#include <filesystem>

#include "tools/cases/case_plan.h"
#include "tools/compiler/process.h"
#include "tools/profile/saved.h"
#include "tools/run/session.h"

namespace kiln::calibrate {

Workload::Workload(const Measurement& row, const std::string& chip_path, const ParseRun& parse_run)
    : row_(row) {
  if (row.is_program) return;
  plan_ = row.source.blame([&] {
    host::Options options = parse_run(row.words);
    if (!options.chip.empty()) throw InputError("give --chip to `kiln calibrate`, not to a row");
    if (options.seed || options.explore) throw InputError("a perturbed schedule has no true time");
    options.chip = chip_path;
    return cases::make_plan(options);
  });
  plan_.options.check = false;
  plan_.options.threads = 1;
  plan_.options.timing_only = true;
}

double Workload::time_us_on(const std::string& chip_path) {
  return row_.source.blame(
      [&] { return row_.is_program ? time_program(chip_path) : time_plan(chip_path); });
}

double Workload::time_plan(const std::string& chip_path) {
  plan_.chip = emu::load_profile(chip_path);
  try {
    run::Session session(plan_);
    session.run();
    const report::Result result = session.device().result();
    if (result.finished()) return result.time_us;
    throw InputError("the kernel does not finish; `kiln run` with these words says why");
  } catch (const PlacedError&) {
    // What the kernel does depends on its data, which must then be computed.
    if (!std::exchange(plan_.options.timing_only, false)) throw;
    return time_plan(chip_path);
  }
}

double Workload::time_program(const std::string& chip_path) const {
  using compiler::operator+;
  const compiler::WorkFolder folder;
  const std::string report = folder.file("report.json");
  const compiler::Finished finished = compiler::run_program(
      compiler::Arguments{"/usr/bin/env", "KILN_CHIP=" + chip_path, "KILN_REPORT=" + report,
                          "KILN_NO_CHECK=1", "KILN_THREADS=1"} +
      row_.words);
  if (!finished.ok || !std::filesystem::exists(report)) {
    throw InputError(fmt::format("the program must run on Kiln and exit with 0; it printed:\n{}",
                                 finished.output));
  }
  const double time_ns = profile::read_measured(report).time_ns();
  if (time_ns <= 0) throw InputError("the program launches no kernel");
  return time_ns / 1000;
}

}  // namespace kiln::calibrate
