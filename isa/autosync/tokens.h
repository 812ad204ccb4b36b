// Orders the pipes by tokens. Each buffer that several pipes use has one: a pipe may touch the
// buffer only while it holds the token, and a set with its wait passes it on. Every instruction is
// given one state for each token, and every edge of the control flow the flags that lead from one
// state to the next. Any such assignment is safe on every path; a good one sets early and waits
// late.
#pragma once

#include <map>

#include "isa/autosync/graph.h"

namespace kiln::isa::autosync {

using Lines = std::vector<std::string>;

struct Plan {
  std::vector<Lines> before;                           // by node: on every way into it
  std::map<std::pair<size_t, size_t>, Lines> on_edge;  // by node, and place among its edges
  std::map<size_t, Lines> on_entry;                    // by entry node
  std::vector<std::pair<size_t, std::string>> notes;   // by statement
};

Plan plan_synchronisation(const Graph& graph);

}  // namespace kiln::isa::autosync
