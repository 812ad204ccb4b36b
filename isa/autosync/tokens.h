// Orders the pipes by tokens. Think of each buffer as having one baton: a pipe may touch the buffer
// only while it holds the baton, a set_flag sends it off, and the matching wait_flag receives it.
//
//     loop:  wait_flag v, mte2       MTE2 receives the token of t
//            tload t, ...            and holds it
//            set_flag mte2, v        sends it to V
//            wait_flag mte2, v
//            tabs u, t               V holds it
//            set_flag v, mte2        it rests, on its way back, until the next round
//
// Every instruction is given one state for each token, and every edge of the control flow the flags
// that lead from one state to the next. Any such choice of states is safe on every path, loops that
// run zero times included. A good one sets early and waits late.
//
//   use       an instruction reads or writes a tile, or the GM behind a pointer (uses.h)
//   resource  buffers that several pipes use, and so need tokens (resources.h)
//   touch     a use of a resource: by which pipe, and of which of its buffers
//   journey   the states of a resource's tokens through the program, and their flags (journey.h)
//
// plan_synchronisation finds each journey, merges resources while a pair of pipes has too few event
// ids, writes the flags as assembly, and adds the barriers that a pipe needs within itself.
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
