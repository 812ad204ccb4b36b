// All that a run consists of, whether it came from the command line or from a test case.
// A plan can be run any number of times, by one thread at a time. Copies are cheap, and share
// their functions' state.
#pragma once

#include <functional>

#include "tools/host/settings.h"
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
  // For an output whose shape the kernel decides: that shape, which `spec` has room for.
  std::function<tensor::Shape(Session&)> final_shape = {};
  bool is_output = false;
  std::string output_path = {};
  std::optional<uint64_t> resident_at = {};  // on a borrowed device, which has it already
  bool updates_its_input = false;            // that path is the file that fills it
  bool may_be_unused = false;     // an output that some attributes leave wholly unwritten
  bool starts_undefined = false;  // whatever --gm says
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

struct Plan : host::Settings {
  Plan() = default;
  explicit Plan(host::Settings settings) : host::Settings(std::move(settings)) {}

  std::vector<BufferPlan> buffers;
  std::vector<Stage> stages;
  // After a finished run: what is wrong, beyond the goldens.
  std::function<std::vector<std::string>(Session&)> checks;
  // As Device::on_tick, for each run of the plan, in place of the progress line.
  std::function<void()> on_tick;
  std::vector<std::string> notes;  // for the user, before the run
  std::string preamble;            // results known before the run: an operator's tiling
};

// For a kernel file: checks the options, opens the inputs and builds it. Throws InputError.
// cases::make_plan takes test cases too.
Plan plan_kernel(const RunOptions& options);

using Planner = std::function<Plan(const RunOptions&)>;

}  // namespace kiln::run
