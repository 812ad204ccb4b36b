// Queues between two pipes of one core. The steps are event flags; the checker hears of them by
// markers, and it is the checker that judges their order.
#include "emu/units/tile/queue.h"

#include <fmt/core.h>

#include <map>

#include "emu/model/marker.h"
#include "isa/table/tile.names.h"

namespace kiln::emu::tile {
namespace {

struct Queue {
  EventFlag ready;     // of buffer 0
  uint32_t freed = 0;  // a bit for each buffer whose free has not been waited for

  [[nodiscard]] EventFlag ready_flag(uint32_t buffer) const {
    return {ready.from, ready.to, static_cast<uint8_t>(ready.id + buffer)};
  }
  [[nodiscard]] EventFlag free_flag(uint32_t buffer) const {
    return {ready.to, ready.from, static_cast<uint8_t>(ready.id + buffer)};
  }
};

struct Queues {
  std::map<uint16_t, Queue> by_tile;
};

std::string position_of(Space space, Pipe from, Pipe to) {
  if (space == Space::ub)
    return from == Pipe::mte2 ? "VECIN" : to == Pipe::mte3 ? "VECOUT" : "VECCALC";
  if (space == Space::l1) return "TSCM";
  return std::string(name_of(space));
}

Marker marker_for(Marker::Kind kind, const TileOperand& named) {
  return {.kind = kind,
          .space = named.tile.space,
          .address = named.address(),
          .bytes = named.tile.buffer_bytes,
          .queue = named.id + uint64_t{1}};
}

Queue& queue_of(Issue& issue, const TileOperand& named) {
  auto& queues = issue.state<Queues>().by_tile;
  const auto found = queues.find(named.id);
  if (found == queues.end()) {
    refuse(issue, fmt::format("tile {} is not a queue", named.tile.name),
           fmt::format("make it one with `tqueue {}, FROM, TO, ID` first", named.tile.name));
  }
  return found->second;
}

void wait_for_free(Issue& issue, Queue& queue, uint32_t buffer) {
  if ((queue.freed >> buffer & 1) == 0) return;
  queue.freed &= ~(1U << buffer);
  issue.submit(WaitFlag{queue.free_flag(buffer)});
}

}  // namespace

void mark_resident(Issue& issue, const View& view) {
  if (!issue.state<Queues>().by_tile.contains(view.id)) return;
  issue.mark(marker_for(Marker::Kind::resident, {*view.tile, view.id, view.buffer}));
}

}  // namespace kiln::emu::tile

namespace kiln::emu::behaviour {
using namespace tile;

void tqueue(Issue& issue) {
  const TileOperand named = issue.tile(arg::tile);
  const EventFlag ready{static_cast<Pipe>(issue.operand(arg::from)),
                        static_cast<Pipe>(issue.operand(arg::to)),
                        static_cast<uint8_t>(issue.operand(arg::id))};
  if (ready.id + named.tile.count > kEventIds) {
    refuse(issue,
           fmt::format("the {} buffers of {} need event ids {} to {}", named.tile.count,
                       named.tile.name, ready.id, ready.id + named.tile.count - 1),
           fmt::format("ids end at {}: start lower, or use fewer buffers", kEventIds - 1));
  }
  if (!issue.state<Queues>().by_tile.emplace(named.id, Queue{ready}).second) {
    refuse(issue, fmt::format("tile {} is a queue already", named.tile.name),
           "end that one with tqueue.end first");
  }
  Marker create = marker_for(Marker::Kind::queue_create, named);
  create.name = position_of(named.tile.space, ready.from, ready.to);
  create.value = named.tile.count;
  issue.mark(std::move(create));
  for (uint32_t buffer = 0; buffer < named.tile.count; ++buffer) {
    Marker given = marker_for(Marker::Kind::queue_buffer, {named.tile, named.id, buffer});
    given.name = named.tile.name;
    issue.mark(std::move(given));
  }
}

void talloc(Issue& issue) {
  const TileOperand named = issue.tile(arg::tile);
  wait_for_free(issue, queue_of(issue, named), named.buffer);
  issue.mark(marker_for(Marker::Kind::queue_alloc, named));
}

void tenque(Issue& issue) {
  const TileOperand named = issue.tile(arg::tile);
  const EventFlag flag = queue_of(issue, named).ready_flag(named.buffer);
  issue.mark(marker_for(Marker::Kind::queue_enqueue, named));
  issue.submit(SetFlag{flag});
}

void tdeque(Issue& issue) {
  const TileOperand named = issue.tile(arg::tile);
  const EventFlag flag = queue_of(issue, named).ready_flag(named.buffer);
  issue.mark(marker_for(Marker::Kind::queue_dequeue, named));
  issue.submit(WaitFlag{flag});
}

void tfree(Issue& issue) {
  const TileOperand named = issue.tile(arg::tile);
  Queue& queue = queue_of(issue, named);
  queue.freed |= 1U << named.buffer;
  const EventFlag flag = queue.free_flag(named.buffer);
  issue.mark(marker_for(Marker::Kind::queue_free, named));
  issue.submit(SetFlag{flag});
}

void tqueue_end(Issue& issue) {
  const TileOperand named = issue.tile(arg::tile);
  Queue queue = queue_of(issue, named);
  issue.state<Queues>().by_tile.erase(named.id);
  for (uint32_t buffer = 0; buffer < named.tile.count; ++buffer)
    wait_for_free(issue, queue, buffer);
  issue.mark(marker_for(Marker::Kind::queue_destroy, named));
}

}  // namespace kiln::emu::behaviour
