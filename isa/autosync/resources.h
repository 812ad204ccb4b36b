// Which tokens a program needs, and the event ids that each gets.
#pragma once

#include <map>
#include <set>

#include "isa/autosync/graph.h"

namespace kiln::isa::autosync {

// What one instruction does to one resource.
struct Touch {
  Pipe pipe = Pipe::s;
  Index index = {Source::integer, 0};

  bool operator==(const Touch&) const = default;
};

// Buffers that share their tokens: `count` of them, chosen by an index, or else one for all.
struct Resource {
  std::string name;
  uint32_t count = 1;
  std::map<size_t, Touch> touches = {};  // by node
  // Between uses, the tokens of an indexed resource are on their way from `last` to `first`.
  Pipe first = Pipe::s;
  Pipe last = Pipe::s;
  std::set<const Use*> guards = {};
};

// One for each buffer or indexed tile that is written and that several pipes use. Tiles that
// overlap share one.
std::vector<Resource> find_resources(const Graph& graph);

// One token for everything in both.
Resource merged(const Resource& a, const Resource& b);

// Whether two uses may touch the same bytes.
bool may_overlap(const Graph& graph, const Use& a, const Use& b);

}  // namespace kiln::isa::autosync
