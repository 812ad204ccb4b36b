// Carries out a plan on memory that Python owns, and keeps what came of it as data.
#pragma once

#include "tools/python/api.h"
#include "tools/run/plan.h"

namespace kiln::python {

struct Job {
  run::Plan plan;
  host::Options options;
  std::vector<Memory> memory = {};  // as Plan::buffers, or empty
  host::Device* device = nullptr;   // null: a new one
  bool profiles = false;
};

std::unique_ptr<Execution> execute(Job job);

inline std::byte* bytes_at(uintptr_t address) { return reinterpret_cast<std::byte*>(address); }

}  // namespace kiln::python
