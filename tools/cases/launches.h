#pragma once

#include "tools/cases/environment.h"
#include "tools/run/program.h"

namespace kiln::cases {

inline constexpr size_t kMaxLaunches = 10000;

// The case's launches, its task graph, or its one kernel. Throws InputError.
std::vector<run::Stage> plan_stages(const std::shared_ptr<Environment>& environment,
                                    const run::RunOptions& options, const emu::Profile& chip,
                                    run::ProgramCache& programs);

}  // namespace kiln::cases
