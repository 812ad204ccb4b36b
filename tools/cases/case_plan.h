// From a run of a test case to a plan. The command line's options replace the case's.
// Every failure is an InputError.
#pragma once

#include "tools/cases/environment.h"
#include "tools/cases/operator_plan.h"
#include "tools/host/program.h"

namespace kiln::cases {

// The chip and the machine's options, which the environment then knows too.
run::Plan plan_case_machine(Environment& environment, const run::RunOptions& options);

// Adds the buffers, launches and checks.
void plan_case_work(run::Plan& plan, const std::shared_ptr<Environment>& environment,
                    const run::RunOptions& options, host::ProgramCache& programs,
                    OperatorCache* operators = nullptr);

// For whatever options.path is: a kernel file, an operator's folder, or a test case's first run
// that matches --case.
run::Plan make_plan(const run::RunOptions& options);
run::Plan make_plan_with(const run::RunOptions& options, OperatorCache& operators);

}  // namespace kiln::cases
