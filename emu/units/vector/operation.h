// A memory-based instruction as streams and a function of packed arrays. This file's job is all
// that such instructions share: footprints, strides, masks, overlap and timing.
#pragma once

#include <initializer_list>
#include <optional>

#include "emu/units/vector/overlap.h"

namespace kiln::emu::vector {

inline constexpr size_t kMaxSources = 3;

// Whole repeats side by side, each lane at its own position. Inactive lanes of a source hold its
// idle_bits, and those of the result are dropped.
struct Arrays {
  std::byte* out;
  std::array<const std::byte*, kMaxSources> in;
  uint64_t repeats;
  uint64_t count;     // of elements, up to the last active one
  std::byte* status;  // if the operation has such a result
};

struct Operation {
  VectorClass kind = VectorClass::binary;
  Type type = Type::none;  // the widest operand's
  Lanes lanes = {};
  Stream destination = {};
  std::vector<Stream, PoolAllocator<Stream>> sources = {};
  std::function<void(const Arrays&)> compute = {};
  // Computes only `count` elements, each from the same lane of the sources.
  bool lane_by_lane = true;
  // The chip lets the second source be an earlier repeat's result, if a repeat stride is 0.
  bool forwards_second = false;
  // Reads everything before it writes anything, so that any overlap is legal.
  bool writes_last = false;
  std::optional<Stream> status = {};
  std::shared_ptr<const Doubt> doubt = {};  // set by check_overlap
};

// Reports operands that overlap in a way that the chip does not allow.
Overlap check_overlap(Issue& issue, Operation& operation);

// Checks the operation, and queues it on pipe V.
void submit(Issue& issue, Operation operation);

// For a resolver, which can report nothing.
Payload payload_of(Operation operation);
VectorWork work_of(const Operation& operation);

// Faults unless the type is one of those that every chip has for this instruction, or the chip has
// the extended set.
void require_type(Issue& issue, Type type, std::initializer_list<Type> everywhere);
bool has_extended_vector(const Issue& issue);

void require_aligned(Issue& issue, std::string_view operand, uint64_t address, uint64_t alignment);

}  // namespace kiln::emu::vector
