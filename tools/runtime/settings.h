// What the KILN_* environment variables ask of a host program's run.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "emu/model/options.h"
#include "tools/report/findings.h"

namespace kiln::runtime {

struct Settings {
  std::string chip;  // empty: not chosen
  emu::Options options;
  std::vector<report::Suppression> suppressions;
  std::string report;
  std::string trace;
  std::optional<unsigned> gdb_port;
};

// Throws InputError.
Settings read_settings();

}  // namespace kiln::runtime
