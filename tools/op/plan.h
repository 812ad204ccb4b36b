#pragma once

#include "tools/op/launch.h"
#include "tools/run/plan.h"

namespace kiln::op {

// Gives an empty plan the launch and its buffers, in the same order. A buffer's `argument` is its
// position among the kernel's; the tensors of lists are numbered after those. `asked` are the
// user's options, which come before those of the operator's build.
void add_to_plan(run::Plan& plan, Launch launch, const host::Options& asked);

}  // namespace kiln::op
