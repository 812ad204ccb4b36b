// How an access in the history stands to a later event.
#pragma once

#include "emu/checker/context.h"
#include "emu/checker/history.h"

namespace kiln::emu::checker {

// How far an earlier access has got before an event.
enum class Order : uint8_t {
  none,
  in_cache,  // a store has been made, but may still be dirty
  unfenced,  // it has been sent to GM, but no fence has waited for it
  complete,
};

// The stamp that stands for the access having reached memory.
inline Stamp landing(const Entry& entry) {
  const Stamp& stamp = entry.event->stamp;
  return entry.cached_store() ? Stamp{stamp.agent, entry.flushed, kStoreLane} : stamp;
}

inline Order order_of(const Agents& agents, const Entry& entry, Space space, const Event& event) {
  const Stamp landed = landing(entry);
  const bool flushed = landed.tick != kNeverTick;
  if (flushed && agents.knows(event, landed)) return Order::complete;
  for (const Stamp& poll : entry.seen) {
    if (agents.knows(event, poll)) return Order::complete;
  }
  if (landed.lane != kStoreLane || space != Space::gm) return Order::none;
  if (flushed && agents.knows(event, {landed.agent, landed.tick, kIssueLane})) {
    return Order::unfenced;
  }
  const bool made = agents.knows(event, {landed.agent, entry.event->stamp.tick, kIssueLane});
  return made ? Order::in_cache : Order::none;
}

// A scalar unit sees its own accesses in order, as long as they take the same way to memory.
inline bool in_scalar_order(const Agents& agents, const Entry& earlier, Path path,
                            const Event& later, Space space) {
  const Event& first = *earlier.event;
  // So does pipe V with its own status registers.
  if (space == Space::status) return first.origin.pipe == later.origin.pipe;
  if (!earlier.by_scalar() || earlier.path != path) return false;
  if (first.stamp.agent == later.stamp.agent) return true;
  return first.origin.core == later.origin.core &&
         agents.knows(later, {first.stamp.agent, first.stamp.tick, kIssueLane});
}

// Transfers that add and that take the maximum, say, give a result that depends on their order.
// Scalar atomics are mixed on purpose, as in a lock.
inline bool alike_atomics(const Entry& a, const Entry& b) {
  return a.mode == Access::Mode::atomic && b.mode == Access::Mode::atomic &&
         (a.atomic_op == b.atomic_op || a.atomic_op == 0 || b.atomic_op == 0);
}

inline Poll poll_kind(Context& context, const Entry& read, Space space) {
  if (read.by_scalar() && read.mode == Access::Mode::atomic) return Poll::with_dcci;
  if (read.writes() || read.path == Path::host) return Poll::no;
  if (space != Space::gm && space != Space::ssbuf) return Poll::no;
  const Poll poll = context.polls->classify(*context.machine, *context.code, read.event->origin);
  return poll == Poll::without_dcci && read.path != Path::cached ? Poll::with_dcci : poll;
}

}  // namespace kiln::emu::checker
