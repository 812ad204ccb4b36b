// The life cycle and limits of one core's queues, in program order.
#pragma once

#include "emu/checker/checker.h"
#include "emu/checker/places.h"

namespace kiln::emu::checker {

class Queues {
 public:
  void mark(Machine& machine, Places& places, const Marker& marker, Cycle cycle);
  // Reports leaks, and forgets every queue.
  void end_block(Machine& machine, Cycle cycle);

  void check_use(Machine& machine, const Places& places, const Origin& origin, const Region& region,
                 Cycle cycle) const {
    if (!freed_.empty()) check_freed(machine, places, origin, region, cycle);
  }

  [[nodiscard]] bool has_freed(const Region& region) const;
  [[nodiscard]] const std::vector<QueueView>& view() const { return queues_; }

 private:
  // A buffer that `origin` gave back, and nothing has taken since.
  struct Freed {
    Space space = Space::ub;
    Span span;
    Origin origin;
  };

  void add_buffer(Machine& machine, Places& places, QueueView& queue, const Marker& marker,
                  Cycle cycle);
  void check_event_ids(Machine& machine, const QueueView& queue, const Marker& marker,
                       Cycle cycle) const;
  void step(Machine& machine, QueueView& queue, const Marker& marker, Cycle cycle);
  void destroy(Machine& machine, Places& places, uint64_t id, Cycle cycle);
  void check_resident(Machine& machine, const Marker& marker, Cycle cycle) const;
  void check_freed(Machine& machine, const Places& places, const Origin& origin,
                   const Region& region, Cycle cycle) const;
  void forget_freed(Space space, Span span);

  std::vector<QueueView> queues_;
  std::vector<Freed> freed_;
};

}  // namespace kiln::emu::checker
