// Plans for operators: from a folder with --input, --output and --attr, or from a test case with
// the key `operator`. Every failure is an InputError.
#pragma once

#include "tools/cases/environment.h"
#include "tools/op/operator.h"

namespace kiln::cases {

// Keeps operators, with their kernels, from one plan to the next. All must be for one chip.
class OperatorCache {
 public:
  op::Operator& get(const std::string& folder, const host::Settings& settings,
                    const std::string& name, const run::RunOptions& options);
  // Adds the call's buffers and launch to an empty plan, and gives the buffers.
  std::vector<op::Buffer> plan_call(run::Plan& plan, op::Operator& callee, const op::Call& call,
                                    const run::RunOptions& options);

  // Of the last call that was planned.
  [[nodiscard]] const op::Tiling& tiling() const { return tiling_; }

 private:
  std::map<std::pair<host::Program, std::string>, std::unique_ptr<op::Operator>> operators_;
  op::Tiling tiling_;
};

// Operators have outputs that a call leaves unwritten, and to read one is a finding. So if the user
// saves or compares some outputs, the host reads only those.
void read_only_wanted_outputs(run::Plan& plan);

// Throws if the options have any that only an operator's folder takes.
void refuse_operator_options(const run::RunOptions& options);

run::Plan plan_operator_folder(const run::RunOptions& options, OperatorCache& cache);

// `own` are the buffers of the case's arguments, in order. Their goldens move to the plan's.
void plan_operator_case(run::Plan& plan, std::vector<run::BufferPlan> own,
                        const std::shared_ptr<Environment>& environment,
                        const run::RunOptions& options, OperatorCache& cache);

}  // namespace kiln::cases
