#pragma once

#include "tools/cli/subcommand.h"
#include "tools/run/options.h"

namespace kiln::cli {

// The kernel, and every option of the subcommands that run one.
void declare_run_flags(Flags& flags, run::RunOptions& options);
// The same without the kernel, for a subcommand that names it in its own way.
void declare_run_options(Flags& flags, run::RunOptions& options);

// The files that only `kiln profile` writes.
void declare_profile_flags(Flags& flags, run::RunOptions& options);

// Those of them that can apply to a whole suite of cases.
void declare_machine_flags(Flags& flags, run::RunOptions& options);

}  // namespace kiln::cli
