// Kernels run the same vector function on the same addresses for tile after tile, so a machine
// keeps what it has worked out about each. Nothing in a result depends on whether it was kept.
#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>

#include "emu/model/command.h"
#include "emu/units/registers/plan.h"

namespace kiln::emu::registers {

// Of a function that is not data dependent.
struct Analysis {
  Function function;
  std::vector<Access> accesses;
  FixedWork work;
  Plan plan;
};

class Catalogue {
 public:
  // Null unless one with the same operations and constants has been kept.
  std::shared_ptr<const Analysis> find(const Function& function);
  void keep(std::shared_ptr<const Analysis> analysis);

 private:
  std::mutex mutex_;
  std::unordered_map<uint64_t, std::shared_ptr<const Analysis>> by_hash_;
  size_t ops_ = 0;
};

}  // namespace kiln::emu::registers
