// Happens-before. An agent is one core running one block; each of its pipes is a lane. A clock
// holds the agent's own lanes in place, and shares what it knows of other agents, which changes
// only when cores signal each other. Order between tasks needs no clock (agents.h).
#pragma once

#include <array>
#include <bit>
#include <memory>
#include <vector>

#include "emu/model/ids.h"
#include "emu/model/pool.h"

namespace kiln::emu {
class Machine;
}

namespace kiln::emu::checker {

// A position in one agent's program order, from 1.
using Tick = uint32_t;
inline constexpr Tick kNeverTick = UINT32_MAX;

using AgentId = uint32_t;
inline constexpr AgentId kHost = 0;

// The pipes, then one more. The lane of pipe S stands for what later commands follow anyway:
// loads and waits. Scalar stores and write-backs are in the last, which only a fence, a flag from
// S or a barrier on all pipes moves.
using Lane = uint8_t;
inline constexpr Lane kIssueLane = 0;
inline constexpr Lane kStoreLane = kPipeCount;
using Ticks = std::array<Tick, kPipeCount + 1>;

constexpr Lane lane_of(Pipe pipe) { return static_cast<Lane>(pipe); }

inline void raise(Ticks& ticks, const Ticks& other) {
  using Four = Tick __attribute__((vector_size(4 * sizeof(Tick))));
  auto own = std::bit_cast<std::array<Four, 2>>(ticks);
  const auto others = std::bit_cast<std::array<Four, 2>>(other);
  own[0] = own[0] < others[0] ? others[0] : own[0];
  own[1] = own[1] < others[1] ? others[1] : own[1];
  ticks = std::bit_cast<Ticks>(own);
}

struct Stamp {
  AgentId agent = kHost;
  Tick tick = 0;  // for the host, the number of launches so far
  Lane lane = kIssueLane;
};

// For each lane, the tick up to which its work is known to be complete.
struct Clock {
  using Foreign = std::vector<std::pair<AgentId, Ticks>>;  // sorted

  Ticks own = {};
  Pooled<const Foreign> foreign = {};

  // With another clock of the same agent.
  void join(const Clock& other) {
    raise(own, other.own);
    if (other.foreign && other.foreign != foreign) join_foreign(other.foreign);
  }
  void include(const Stamp& stamp) {
    if (own[stamp.lane] < stamp.tick) own[stamp.lane] = stamp.tick;
  }
  // This clock of `agent`, as a message to others: one that has no lanes of its own.
  [[nodiscard]] Clock message(AgentId agent) const;
  void receive(const Clock& message, AgentId self);
  [[nodiscard]] const Ticks* of(AgentId agent) const;

 private:
  void join_foreign(const Pooled<const Foreign>& other);
};

// A command, a scalar access or a host access, and all that is complete before it starts.
struct Event {
  Origin origin;
  Stamp stamp;
  Tick period = 0;  // scalar accesses with no synchronisation between them share it
  Cycle cycle = 0;  // of its issue
  Clock clock;
  uint64_t copied = 0;  // equal for transfers that bring the same bytes the same way; else 0
  uint64_t inputs = 0;  // of a command: a digest of the GM addresses that its block has read so far
  bool knows_its_block = false;  // that block has asked for its index
  bool trusted = false;          // to hold its pipe, against the letter of the vendor's pages
  // False for a load from GM, until something reads the bytes that it brought.
  mutable bool result_is_read = true;
};
using EventPtr = Pooled<const Event>;

}  // namespace kiln::emu::checker
