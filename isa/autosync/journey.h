// Where one resource's tokens are at each instruction, and the flags that move them. tokens.h
// explains the idea and the words.
#pragma once

#include "isa/autosync/resources.h"

namespace kiln::isa::autosync {

// Where the tokens of a resource are. At most one, that of `index`, is not resting.
struct State {
  enum class Kind : uint8_t {
    unused,   // no path has touched the resource yet
    resting,  // every token is on its way from the resource's `last` pipe to its `first`
    held,     // by `pipe`
    sent,     // set by `pipe`, and not yet waited for by `to`
    done,     // no path touches it again, so no flag may be left set
  };

  Kind kind = Kind::unused;
  Pipe pipe = Pipe::s;
  Pipe to = Pipe::s;
  Index index = {Source::integer, 0};

  bool operator==(const State&) const = default;
};

// A set_flag or a wait_flag, for the buffer `index`.
struct Flag {
  bool waits;
  Pipe from;
  Pipe to;
  Index index;
};
using Flags = std::vector<Flag>;

using PipePair = std::pair<Pipe, Pipe>;
inline constexpr size_t kEntry = SIZE_MAX;

struct Journey {
  Resource resource;
  std::vector<State> states = {};                         // by node
  std::map<std::pair<size_t, size_t>, Flags> flags = {};  // as Plan::on_edge, or (node, kEntry)
  std::map<PipePair, unsigned> first_ids = {};  // of the event ids that its buffers get in turn
};

// The event ids are left at 0.
Journey journey_of(const Graph& graph, Resource resource);

}  // namespace kiln::isa::autosync
