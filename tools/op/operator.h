// An operator project, from tensors to a launch. It prints nothing. Failures throw InputError; of
// those, tools/op/errors.h tells a refusal from a defect of the host half.
//
//   Operator scale("firmware/operators/scale_shift", settings);
//   const Launch launch = scale.prepare({.inputs = {{"x", {x}}}, .attributes = {{"scale", "3"}}});
#pragma once

#include "firmware/include/toolkit/kiln/operator_records.h"
#include "tools/host/settings.h"
#include "tools/op/launch.h"

namespace kiln::op {

inline constexpr double kDefaultHostSeconds = 5;
inline constexpr double kMaxHostSeconds = 86400;

class Operator {
 public:
  // Builds the host half, for the settings' chip and with their build options. `name` chooses among
  // the operators of a folder that has several. Each call of a host function may take
  // `host_seconds` of CPU time.
  Operator(const std::string& folder, const host::Settings& settings, const std::string& name = "",
           double host_seconds = kDefaultHostSeconds);
  ~Operator();

  [[nodiscard]] const Definition& definition() const;
  // The inputs and outputs on this chip.
  [[nodiscard]] const Configuration& configuration() const;

  // What the vendor's build generates for a kernel that is compiled apart from `kiln op`, as in a
  // unit test: its tiling structs and GET_TILING_DATA.
  [[nodiscard]] std::string tiling_header() const;

  // Checks the call, infers its outputs, runs the tiling function, and builds the kernel for those
  // types and that key. Kernels are kept for later calls.
  Launch prepare(const Call& call);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kiln::op
