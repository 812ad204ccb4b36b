#pragma once

#include "emu/checker/context.h"
#include "emu/checker/history.h"

namespace kiln::emu::checker {

// What can go wrong between two accesses, `a` and `b`.
enum class Verdict : uint8_t {
  race,
  two_atomics,     // a and b are atomic transfers of one pipe, which may land in either order
  same_copy,       // a races with b, but both bring the same bytes
  same_work,       // as same_copy, where two cores compute those bytes alike
  kept_in_order,   // a races with b in one pipe, which shipped code trusts to keep them in order
  handed_over,     // SIMT threads of two cores race, unless their fence and signal order them
  unread_load,     // load a races with b, but nothing has read what it brought
  late_dma,        // transfer a may land on top of scalar store b
  dirty_read,      // a reads what store b has left in a cache
  old_line_read,   // a reads a line that may have been filled before write b
  blind_poll,      // a polls through its cache, and never drops the line that b writes
  unfenced,        // a follows the write-back of store b with no fence between
  early_bypass,    // as unfenced, where a is a bypass store
  old_line_store,  // the write-back of store a buries the earlier write b
  dirty_line,      // the write-back of store a buries the later write b
  shared_line,     // the write-back of store a buries write b, and nothing orders them
  false_sharing,
};

struct Party {
  const Region& region;
  const Entry& entry;
};

// `fill` is the access that may have filled the line of a, if that matters.
void report_conflict(Context& context, Verdict verdict, const Party& a, const Party& b,
                     const Event* fill = nullptr);

}  // namespace kiln::emu::checker
