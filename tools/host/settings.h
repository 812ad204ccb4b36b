// Options, checked and with their defaults filled in. Every failure is an InputError.
#pragma once

#include "emu/model/options.h"
#include "emu/model/task.h"
#include "tools/host/options.h"
#include "tools/host/program.h"
#include "tools/report/findings.h"

namespace kiln::host {

struct Settings {
  emu::ProfilePtr chip;
  emu::Options options;
  report::Policy policy;
  bool confirm = false;
  Program build;  // how to build a kernel file, which this does not name
};

Settings settings_of(const Options& options);

// The entry, blocks and cores of a launch, without its image and arguments.
emu::Launch launch_of(const Options& options);

}  // namespace kiln::host
