#include "emu/units/dma/place.h"

#include <fmt/core.h>

#include "emu/issue/issue.h"
#include "emu/memory/memories.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu {
namespace {

struct Path {
  Space from;
  Space to;
  Pipe pipe;
  isa::Feature feature = isa::Feature::none;
};

// A fill is a path from a space to itself.
constexpr Path kPaths[] = {
    {Space::gm, Space::ub, Pipe::mte2},
    {Space::ub, Space::gm, Pipe::mte3},
    {Space::gm, Space::l1, Pipe::mte2},
    {Space::l1, Space::l0a, Pipe::mte1},
    {Space::l1, Space::l0b, Pipe::mte1},
    {Space::l0c, Space::gm, Pipe::fix},
    {Space::l0c, Space::l1, Pipe::fix},
    {Space::l1, Space::bt, Pipe::mte1},
    {Space::l1, Space::fb, Pipe::fix},
    {Space::ub, Space::ub, Pipe::v},
    {Space::l1, Space::l1, Pipe::mte2},
    {Space::l0a, Space::l0a, Pipe::mte1, isa::Feature::fill_l0},
    {Space::l0b, Space::l0b, Pipe::mte1, isa::Feature::fill_l0},
    {Space::gm, Space::l0a, Pipe::mte2, isa::Feature::gm_to_l0},
    {Space::gm, Space::l0b, Pipe::mte2, isa::Feature::gm_to_l0},
    {Space::l1, Space::gm, Pipe::mte3, isa::Feature::l1_to_gm},
    {Space::l0c, Space::ub, Pipe::fix, isa::Feature::l0c_to_ub},
    {Space::ub, Space::l1, Pipe::mte3, isa::Feature::ub_to_l1},
    {Space::l1, Space::ub, Pipe::mte1, isa::Feature::l1_to_ub},
    {Space::l1, Space::l0a_scale, Pipe::mte1, isa::Feature::mx},
    {Space::l1, Space::l0b_scale, Pipe::mte1, isa::Feature::mx},
};

constexpr unsigned kKeepInfinitiesBit = 48;

}  // namespace

std::byte* Place::in(const Memories& memories) const { return memories.at(space, address, owner); }

Atomic atomic_mode(Issue& issue) {
  const uint64_t op = issue.special(isa::SpecialRegister::atomic_op);
  const uint64_t type = issue.special(isa::SpecialRegister::atomic_type);
  if (op == index_of(isa::AtomicOp::none)) return {};
  for (const Type legal : {Type::f32, Type::f16, Type::bf16, Type::i8, Type::i16, Type::i32}) {
    if (type == index_of(legal) && op <= index_of(isa::AtomicOp::min)) {
      return {static_cast<isa::AtomicOp>(op), legal};
    }
  }
  // An operation with no type leaves writes plain, as it does between the two register writes.
  if (type == index_of(Type::none)) return {};
  throw Fault(FindingKind::illegal,
              fmt::format("atomic_op {} with atomic_type {} is not an atomic mode", op, type),
              "use add, max or min on f32, f16, bf16, i8, i16 or i32");
}

Overflow cube_overflow(Issue& issue) {
  const bool keep = bit_field(issue.special(isa::SpecialRegister::ctrl), kKeepInfinitiesBit, 1);
  return keep ? Overflow::ieee : Overflow::saturate;
}

Pipe transfer_pipe(const Issue& issue, Space from, Space to) {
  for (const Path& path : kPaths) {
    if (path.from != from || path.to != to) continue;
    issue.require(path.feature);
    return path.pipe;
  }
  throw Fault(FindingKind::unsupported,
              fmt::format("no data path leads from {} to {}", name_of(from), name_of(to)),
              "operands go from GM through L1 to L0A and L0B, and results leave L0C by Fixpipe");
}

void require_aligned(const Place& place, uint64_t alignment) {
  if (place.address % alignment == 0) return;
  throw Fault(FindingKind::align,
              fmt::format("{} address {:#x} is not a multiple of {} bytes", name_of(place.space),
                          place.address, alignment),
              fmt::format("make the buffer's address, offsets and strides multiples of {} bytes",
                          alignment));
}

}  // namespace kiln::emu
