// Kernels run the same vector function on the same addresses for tile after tile, so a machine
// keeps what it has worked out about each. Nothing in a result depends on whether it was kept.
#pragma once

#include <memory>
#include <unordered_map>

#include "emu/model/command.h"
#include "emu/units/registers/plan.h"
#include "emu/units/registers/recording.h"

namespace kiln::emu::registers {

struct Analysis {
  Function function;
  // Unless it is data dependent:
  Accesses accesses = {};
  FixedWork work = {};
  Plan plan = {};
};

class Catalogue {
 public:
  // Null unless the same log has been kept.
  [[nodiscard]] std::shared_ptr<const Analysis> find(const Log& log) const;
  void keep(const Log& log, std::shared_ptr<const Analysis> analysis);

 private:
  struct Entry {
    std::vector<uint64_t> words;
    std::shared_ptr<const Analysis> analysis;
  };

  std::unordered_map<uint64_t, Entry> by_hash_;
  size_t bytes_ = 0;
};

}  // namespace kiln::emu::registers
