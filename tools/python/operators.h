// Operator projects for the Python package, in the manner of api.h.
#pragma once

#include "tools/python/api.h"

namespace kiln::op {
class Operator;
struct Launch;
}  // namespace kiln::op

namespace kiln::python {

struct OperatorTensor {
  std::string parameter;
  std::string type;  // as `kiln op` spells it
  std::vector<uint64_t> shape;
  std::string format = {};
  uintptr_t data = 0;  // row-major; 0 for an output
};

// One call, tiled and built.
class OperatorLaunch {
 public:
  explicit OperatorLaunch(std::shared_ptr<const op::Launch> launch) : launch_(std::move(launch)) {}

  // The GM of the launch, without `data`. Kiln's own buffers have no parameter.
  [[nodiscard]] std::vector<OperatorTensor> buffers() const;
  // For each output, its positions among those.
  [[nodiscard]] std::vector<std::vector<size_t>> outputs() const;
  [[nodiscard]] bool is_input(size_t buffer) const;
  // What the host half printed, and then the shapes and the tiling.
  [[nodiscard]] std::string description() const;

  // `memory` says where each buffer's results go.
  [[nodiscard]] std::unique_ptr<Execution> run(const Settings& settings, std::vector<Memory> memory,
                                               bool profile, Poll poll) const;

 private:
  std::shared_ptr<const op::Launch> launch_;
};

class Operator {
 public:
  Operator(const std::string& folder, const std::string& name, const Settings& settings);

  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::string describe() const;
  // Names, each with "required", "optional" or "list".
  [[nodiscard]] NamedTexts inputs() const;
  [[nodiscard]] NamedTexts outputs() const;
  [[nodiscard]] std::vector<std::string> attributes() const;

  OperatorLaunch prepare(const std::vector<OperatorTensor>& inputs,
                         const std::vector<OperatorTensor>& outputs,
                         std::map<std::string, std::string> attributes);

 private:
  std::shared_ptr<op::Operator> operator_;
};

}  // namespace kiln::python
