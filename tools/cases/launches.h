#pragma once

#include "tools/cases/environment.h"
#include "tools/host/program.h"

namespace kiln::cases {

inline constexpr size_t kMaxLaunches = 10000;

// The case's launches, its task graph, or its one kernel. Throws InputError.
std::vector<run::Stage> plan_stages(const std::shared_ptr<Environment>& environment,
                                    const run::RunOptions& options, const host::Settings& machine,
                                    host::ProgramCache& programs);

}  // namespace kiln::cases
