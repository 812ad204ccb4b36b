#include "emu/checker/queues.h"

#include <fmt/core.h>

#include <algorithm>

#include "emu/machine/machine.h"
#include "emu/memory/storage.h"

namespace kiln {
KILN_NAMES(emu::BufferStep, "free", "allocated", "enqueued", "dequeued")
}

namespace kiln::emu::checker {
namespace {

using Buffer = QueueView::Buffer;

constexpr size_t kBuffersPerPosition = 8;
constexpr size_t kBuffersPerKernel = 64;
constexpr size_t kMaxFollowed = 256;  // queues, and their buffers together
constexpr const char* kMergeFix =
    "merge buffers into fewer, larger ones, or end a queue that is no longer needed";
constexpr const char* kCycleFix = "take each buffer through allocate, enqueue, dequeue and free";

// The library gives each buffer the name of its queue.
std::string queue_name(const QueueView& queue) {
  if (queue.buffers.empty() || queue.buffers[0].name.empty()) {
    return fmt::format("the {} queue", queue.position);
  }
  return fmt::format("queue '{}'", queue.buffers[0].name);
}

std::string buffer_name(const QueueView& queue, const Buffer& buffer) {
  if (!buffer.name.empty()) return fmt::format("queue buffer '{}'", buffer.name);
  return fmt::format("buffer {} of the {} queue", &buffer - queue.buffers.data(), queue.position);
}

Site last_step(const QueueView& queue, const Buffer& buffer) {
  return {buffer.last,
          fmt::format("{} became {}", buffer_name(queue, buffer), name_of(buffer.step))};
}

void report(Machine& machine, const Marker& marker, Cycle cycle, std::string message,
            std::string fix, std::vector<Site> others = {}) {
  others.insert(others.begin(), Site{marker.origin});
  machine.report({.kind = FindingKind::queue,
                  .message = std::move(message),
                  .fix = std::move(fix),
                  .sites = std::move(others),
                  .cycle = cycle});
}

void report_too_many(Machine& machine, const Marker& marker, Cycle cycle, const char* things) {
  report(machine, marker, cycle,
         fmt::format("more than {} {} are live, and the checker follows no more", kMaxFollowed,
                     things),
         "end those that are no longer needed, or make them outside the loop");
}

void report_no_buffer(Machine& machine, const QueueView& queue, const Marker& marker, Cycle cycle) {
  if (marker.kind == Marker::Kind::queue_dequeue) {
    return report(machine, marker, cycle,
                  fmt::format("dequeue from {}, which is empty", queue_name(queue)),
                  "enqueue a buffer first");
  }
  if (marker.kind != Marker::Kind::queue_alloc || marker.address != Marker::kNoBuffer) {
    return report(machine, marker, cycle,
                  fmt::format("{} has no buffer at {:#x}", queue_name(queue), marker.address),
                  "give each buffer back to the queue that it came from",
                  {{queue.created, "the queue was made"}});
  }
  std::vector<Site> holders;
  for (const Buffer& buffer : queue.buffers) holders.push_back(last_step(queue, buffer));
  report(machine, marker, cycle,
         fmt::format("allocation from {}, all {} of whose buffers are in use", queue_name(queue),
                     queue.buffers.size()),
         "free a buffer first, or give the queue more", std::move(holders));
}

// A buffer may serve as scratch space, or be passed on again, except in L1: TSCM needs all four
// steps.
bool may_follow(BufferStep from, BufferStep to, Space space, bool is_tscm) {
  const bool strict = is_tscm && space == Space::l1;
  switch (to) {
    case BufferStep::allocated:
      return from == BufferStep::free;
    case BufferStep::enqueued:
      return from == BufferStep::allocated || from == BufferStep::dequeued;
    case BufferStep::dequeued:
      return from == BufferStep::enqueued;
    default:
      return from == BufferStep::dequeued || (from == BufferStep::allocated && !strict);
  }
}

void report_leaks(Machine& machine, const QueueView& queue, Cycle cycle) {
  for (const Buffer& buffer : queue.buffers) {
    if (buffer.step == BufferStep::free || queue.depth == 0) continue;
    machine.report({.kind = FindingKind::queue,
                    .severity = Severity::warning,
                    .message = fmt::format("{} is never freed: it is still {} when the queue ends",
                                           buffer_name(queue, buffer), name_of(buffer.step)),
                    .fix = kCycleFix,
                    .sites = {last_step(queue, buffer)},
                    .cycle = cycle});
  }
}

}  // namespace

void Queues::mark(Machine& machine, Places& places, const Marker& marker, Cycle cycle) {
  if (marker.kind == Marker::Kind::resident) return check_resident(machine, marker, cycle);
  if (marker.kind == Marker::Kind::queue_destroy)
    return destroy(machine, places, marker.queue, cycle);
  if (marker.kind == Marker::Kind::queue_create) {
    destroy(machine, places, marker.queue, cycle);
    if (queues_.size() == kMaxFollowed) return report_too_many(machine, marker, cycle, "queues");
    queues_.push_back({marker.queue, marker.name, marker.value, marker.origin});
    return;
  }
  const auto queue = std::ranges::find(queues_, marker.queue, &QueueView::id);
  if (queue == queues_.end()) {
    // The vendor's queues go by their addresses, and those inside its library are never announced.
    if (marker.queue > UINT16_MAX) return;
    return report(machine, marker, cycle, "this queue has not been made, or has ended",
                  "make the queue and give it buffers before its first use");
  }
  if (marker.kind == Marker::Kind::queue_buffer)
    return add_buffer(machine, places, *queue, marker, cycle);
  step(machine, *queue, marker, cycle);
}

// A tile queue takes an event id for each buffer as it is made. The Ascend C library takes one only
// for a buffer that is used, and none on a chip with mutexes.
void Queues::check_event_ids(Machine& machine, const QueueView& queue, const Marker& marker,
                             Cycle cycle) const {
  // TSCM buffers that are fed from UB take cross-core ids, which the library counts.
  if (queue.position == "TSCM") return;
  const bool declares = marker.kind == Marker::Kind::queue_buffer;
  const auto for_each_holder = [&](auto visit) {
    for (const QueueView& other : queues_) {
      if (other.position != queue.position) continue;
      for (const Buffer& buffer : other.buffers) {
        if (declares || buffer.used) visit(other, buffer);
      }
    }
  };
  size_t count = 0;
  for_each_holder([&](const QueueView&, const Buffer&) { ++count; });
  if (count != kBuffersPerPosition) return;
  const bool compiled =
      machine.task(marker.origin.task).launch.image->language == linker::Language::cpp;
  if (!declares && (!compiled || machine.chip().has(isa::Feature::mutex))) return;
  Finding finding{
      .kind = FindingKind::queue,
      .severity = declares && compiled ? Severity::warning : Severity::error,
      .message = fmt::format("position {} has event ids for {} buffers, and this {} one more",
                             queue.position, count, declares ? "is" : "uses"),
      .fix = kMergeFix,
      .sites = {{marker.origin}},
      .cycle = cycle};
  for_each_holder([&](const QueueView& other, const Buffer& buffer) {
    finding.sites.push_back({other.created, "holds one: " + buffer_name(other, buffer)});
  });
  machine.report(std::move(finding));
}

void Queues::add_buffer(Machine& machine, Places& places, QueueView& queue, const Marker& marker,
                        Cycle cycle) {
  size_t total = 0;
  for (const QueueView& other : queues_) total += other.buffers.size();
  if (total == kMaxFollowed) return report_too_many(machine, marker, cycle, "queue buffers");
  if (total == kBuffersPerKernel) {
    report(machine, marker, cycle,
           fmt::format("a kernel may have {} queue buffers, and this is one more", total),
           kMergeFix);
  }
  check_event_ids(machine, queue, marker, cycle);
  queue.buffers.push_back(
      {marker.name, marker.space, marker.address, marker.bytes, BufferStep::free, marker.origin});
  forget_freed(marker.space, {marker.address, marker.address + marker.bytes});
  places.add_live(machine, marker, buffer_name(queue, queue.buffers.back()), cycle);
}

void Queues::step(Machine& machine, QueueView& queue, const Marker& marker, Cycle cycle) {
  const auto buffer = std::ranges::find(queue.buffers, marker.address, &Buffer::address);
  if (buffer == queue.buffers.end()) return report_no_buffer(machine, queue, marker, cycle);
  const BufferStep next = marker.kind == Marker::Kind::queue_alloc     ? BufferStep::allocated
                          : marker.kind == Marker::Kind::queue_enqueue ? BufferStep::enqueued
                          : marker.kind == Marker::Kind::queue_dequeue ? BufferStep::dequeued
                                                                       : BufferStep::free;
  if (queue.depth != 0 &&
      !may_follow(buffer->step, next, buffer->space, queue.position == "TSCM")) {
    report(machine, marker, cycle,
           fmt::format("{} is {} while it is {}", buffer_name(queue, *buffer),
                       next == BufferStep::free ? "freed" : name_of(next), name_of(buffer->step)),
           kCycleFix, {last_step(queue, *buffer)});
  } else if (next == BufferStep::enqueued && queue.depth != 0 &&
             static_cast<uint64_t>(std::ranges::count(queue.buffers, next, &Buffer::step)) >=
                 queue.depth) {
    report(machine, marker, cycle,
           fmt::format("enqueue on {}, which is full: its depth is {}", queue_name(queue),
                       queue.depth),
           "dequeue first, or give the queue a greater depth",
           {{queue.created, "the queue was made"}});
  }
  if (!buffer->used) check_event_ids(machine, queue, marker, cycle);
  buffer->used = true;
  buffer->step = next;
  buffer->last = marker.origin;
  const Span span{buffer->address, buffer->address + buffer->bytes};
  forget_freed(buffer->space, span);
  if (next == BufferStep::free && queue.depth != 0) {
    freed_.push_back({buffer->space, span, marker.origin});
  }
}

void Queues::forget_freed(Space space, Span span) {
  std::erase_if(freed_, [&](const Freed& freed) {
    return freed.space == space && freed.span.begin < span.end && span.begin < freed.span.end;
  });
}

void Queues::destroy(Machine& machine, Places& places, uint64_t id, Cycle cycle) {
  const auto queue = std::ranges::find(queues_, id, &QueueView::id);
  if (queue == queues_.end()) return;
  report_leaks(machine, *queue, cycle);
  for (const Buffer& buffer : queue->buffers) {
    places.end_live(buffer.space, buffer.address);
    forget_freed(buffer.space, {buffer.address, buffer.address + buffer.bytes});
  }
  queues_.erase(queue);
}

void Queues::end_block(Machine& machine, Cycle cycle) {
  for (const QueueView& queue : queues_) report_leaks(machine, queue, cycle);
  queues_.clear();
  freed_.clear();
}

void Queues::check_resident(Machine& machine, const Marker& marker, Cycle cycle) const {
  const std::string operand = marker.name.empty() ? "the operand" : "operand " + marker.name;
  for (const QueueView& queue : queues_) {
    for (const Buffer& buffer : queue.buffers) {
      if (buffer.space != marker.space || marker.address - buffer.address >= buffer.bytes) continue;
      const uint64_t room = buffer.address + buffer.bytes - marker.address;
      if (marker.bytes > room) {
        report(machine, marker, cycle,
               fmt::format("{} is not wholly resident: it takes {} bytes, and {} holds {} of them",
                           operand, marker.bytes, buffer_name(queue, buffer), room),
               "make the buffer large enough for this core's whole share, or use more cores",
               {{queue.created, "the queue was made"}});
      } else if (buffer.step != BufferStep::dequeued && queue.depth != 0) {
        report(machine, marker, cycle,
               fmt::format("{} is not resident: {} is {}, not dequeued", operand,
                           buffer_name(queue, buffer), name_of(buffer.step)),
               kCycleFix, {last_step(queue, buffer)});
      }
      return;
    }
  }
  report(machine, marker, cycle,
         fmt::format("{} is not resident: {} {:#x} is in no queue's buffer", operand,
                     space_name(marker.space), marker.address),
         "pass a buffer that was dequeued from a TSCM queue");
}

bool Queues::has_freed(const Region& region) const {
  return std::ranges::any_of(freed_, [&](const Freed& freed) {
    return freed.space == region.space && touches(region, freed.span.begin, freed.span.end);
  });
}

void Queues::check_freed(Machine& machine, const Places& places, const Origin& origin,
                         const Region& region, Cycle cycle) const {
  for (const Freed& freed : freed_) {
    if (freed.space != region.space || region.base < freed.span.begin ||
        region.base >= freed.span.end || region.empty() ||
        region.owner != owner_of(region.space, origin.core)) {
      continue;
    }
    if (machine.findings().add_repeat(FindingKind::queue, Severity::error, {origin, freed.origin},
                                      cycle)) {
      return;
    }
    const std::string place = places.describe(
        machine, origin, region.space, {region.base, std::min(region.end(), freed.span.end)});
    machine.report({.kind = FindingKind::queue,
                    .message = "use after free of " + place,
                    .fix = "free the buffer after its last use, or allocate it again first",
                    .sites = {{origin, "uses the buffer"}, {freed.origin, "freed it"}},
                    .cycle = cycle});
    return;
  }
}

}  // namespace kiln::emu::checker
