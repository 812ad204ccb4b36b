// All that a run consists of, whether it came from the command line or from a test case.
// A plan can be run any number of times, by one thread at a time. Copies are cheap, and share
// their functions' state.
#pragma once

#include <functional>

#include "emu/chip/profile.h"
#include "emu/model/options.h"
#include "emu/model/task.h"
#include "tools/report/findings.h"
#include "tools/run/options.h"
#include "tools/tensor/compare.h"

namespace kiln::run {

class Session;

struct BufferPlan {
  std::string name;
  size_t argument = 0;
  unsigned device = 0;
  tensor::Spec spec = {};
  std::function<void(Session&, std::span<std::byte>)> fill = {};  // if empty, zeros
  std::function<tensor::Golden(Session&)> golden = {};
  tensor::Tolerance tolerance = {};
  bool is_output = false;
  std::string output_path = {};
};

struct LaunchPlan {
  emu::Launch launch;  // tasks are numbered through all stages, in order
  std::function<std::vector<emu::Argument>(Session&)> arguments;
};

// Launches that are made together, once those of the stage before have ended.
struct Stage {
  std::function<void(Session&)> host_writes = {};
  std::vector<LaunchPlan> launches = {};
};

struct Plan {
  emu::ProfilePtr chip;
  emu::Options options;
  std::vector<report::Suppression> suppressions;
  std::vector<BufferPlan> buffers;
  std::vector<Stage> stages;
  // After a finished run: what is wrong, beyond the goldens.
  std::function<std::vector<std::string>(Session&)> checks;
  std::vector<std::string> notes;  // for the user, before the run
};

// Checks the options, opens the inputs and builds the kernel. Throws InputError.
Plan make_plan(const RunOptions& options);

// The parts of make_plan that test cases share. Both throw InputError.
// The chip, the machine's options and the suppressions.
Plan plan_machine(const RunOptions& options);
// A launch without its image.
emu::Launch plan_launch(const std::string& entry, std::optional<uint64_t> blocks,
                        const std::string& cores);

}  // namespace kiln::run
