#pragma once

#include <string>

#include "emu/model/ids.h"

namespace kiln::emu {

// What hardware never sees, told to observers in program order at no cost. The flags that a
// queue step implies are separate commands.
struct Marker {
  enum class Kind : uint8_t {
    region_begin,   // `bytes` at `address` of `space` are live, as `name`
    region_end,     // the region at `address` of `space`
    queue_create,   // `queue` at position `name`, with depth `value`
    queue_buffer,   // gives `queue` a buffer of `bytes` at `address` of `space`, as `name`
    queue_alloc,    // the four steps, on the buffer of `queue` at `address`
    queue_enqueue,  //
    queue_dequeue,  //
    queue_free,     //
    queue_destroy,  // `queue` and its buffers are gone
    resident,       // `bytes` at `address` of `space` must lie in one dequeued buffer
    claim_cross,    // library `name` owns cross-core id `value`
    own_cross,      // the next cross-core set or wait is that library's
    guard,          // slot `queue` forbids the kinds of access `value` to `bytes` at `address`
    narrowed,       // the instruction's result is `value`, cut down to `bytes` bytes
    slice,          // its result, `value`, points past the `bytes` at `address` of `space`
    tensor,         // the source has placed a tensor on `bytes` at `address` of `space`
    identity,       // the kernel has asked which block it is, so blocks may now differ
    whole_start,    // the launch takes all of its cores at once
    overflow_mode,  // the next write to CTRL is meant to set bit 48
  };

  // As the address of a step: the queue had no buffer to give.
  static constexpr uint64_t kNoBuffer = UINT64_MAX;

  Kind kind = Kind::region_begin;
  Origin origin = {};
  Space space = Space::ub;
  uint64_t address = 0;
  uint64_t bytes = 0;
  uint64_t queue = 0;  // any number that tells this core's queues apart
  uint64_t value = 0;
  std::string name = {};
};

}  // namespace kiln::emu
