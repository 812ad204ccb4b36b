// An operator's host half. It runs in a process of its own, one for each question, so that nothing
// it does can harm Kiln or carry over to the next call.
#pragma once

#include "firmware/include/toolkit/kiln/operator_records.h"
#include "tools/op/project.h"

namespace kiln::op {

class HostProgram {
 public:
  // `seconds` of CPU time are allowed for each question. Throws InputError.
  HostProgram(Project& project, const KilnPlatform& platform, double seconds);

  // Adds what the operator printed and logged to `log`. `inputs` name the request's inputs.
  // Throws Refusal or Defect.
  Reply ask(Request request, std::string& log, const std::vector<Parameter>& inputs = {}) const;

  // The compiler's errors for the sources that the program goes without.
  [[nodiscard]] const std::string& left_out() const { return left_out_; }

 private:
  compiler::WorkFolder folder_;
  KilnPlatform platform_;
  double seconds_;
  std::string left_out_;
};

}  // namespace kiln::op
