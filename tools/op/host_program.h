// An operator's host half. It runs in a process of its own, one for each question, so that nothing
// it does can harm Kiln or carry over to the next call.
#pragma once

#include "firmware/include/toolkit/kiln/operator_records.h"
#include "tools/host/settings.h"
#include "tools/op/host_build.h"

namespace kiln::op {

class HostProgram {
 public:
  // `project` must outlive this. `seconds` of CPU time are allowed for each question. Throws
  // InputError.
  HostProgram(Project& project, const host::Settings& settings, double seconds);

  // Adds what the operator printed and logged to `log`. `inputs` name the request's inputs.
  // Throws Refusal or Defect.
  Reply ask(Request request, std::string& log, const std::vector<Parameter>& inputs = {});

  // To follow a message that something is lacking: the compiler's errors for the sources that the
  // program goes without.
  [[nodiscard]] std::string note_on_left_out() const;

 private:
  void build(Chips chips);

  Project& project_;
  size_t threads_;
  Chips chips_ = Chips::this_one;
  compiler::WorkFolder folder_;
  KilnPlatform platform_;
  double seconds_;
  std::string left_out_;
};

}  // namespace kiln::op
