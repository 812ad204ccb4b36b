#include "emu/units/registers/liveness.h"

#include <utility>

#include "emu/units/registers/permutations.h"

namespace kiln::emu::registers {
namespace {

// The bytes of each lane that a load or store moves.
ByteSet moved_part(const MicroOp& op) {
  ByteSet part;
  part.words.fill(ByteSet::lane_starts(op.lane) * low_mask(op.place.width));
  return part;
}

// Walks a function backwards, keeping the bytes of each register that are still needed.
class Liveness {
 public:
  explicit Liveness(const Function& function) : needed_(function.slots) {}

  ByteSet step_back(const MicroOp& op, const ByteSet& mask) {
    ByteSet out = take(op.dst);
    const ByteSet second = take(op.dst2);
    if (op.touches_memory()) return transfer(op, mask, out);
    out |= op.kind == Kind::squeeze && second.any() ? ByteSet::all() : second;
    if (!out.any()) return out;
    const ByteSet lanes = out.lanes_touched(op.lane);
    // A widening cast asks the mask about the narrow element, which may not start its lane.
    const ByteSet on =
        op.kind == Kind::cast ? mask.lanes_touched(op.lane) : mask.lanes_started(op.lane);
    const ByteSet maybe_off = op.mask_known ? ~on : ByteSet::all();
    if (op.merge) need(op.dst, op.kind == Kind::cast ? out : out & maybe_off);
    if (op.lanewise() || op.kind == Kind::sign_extend) {
      need(op.mask, lanes);
      need(op.a, lanes & on);
      need(op.b, lanes & (op.kind == Kind::select ? maybe_off : on));
      need(op.c, lanes & on);
    } else {
      across_lanes(op, out, on);
    }
    return out;
  }

 private:
  ByteSet take(Slot slot) { return slot == kNoSlot ? ByteSet{} : std::exchange(needed_[slot], {}); }
  void need(Slot slot, const ByteSet& bytes) {
    if (slot != kNoSlot) needed_[slot] |= bytes;
  }

  ByteSet transfer(const MicroOp& op, const ByteSet& active, const ByteSet& out) {
    ByteSet live = active & moved_part(op);
    if (op.stores()) {
      need(op.a, live);
    } else {
      live = live & out;
    }
    if (op.stores() || out.any()) need(op.mask, ByteSet::all());
    if (op.kind == Kind::append) {
      need(op.b, ByteSet::all());
      need(op.c, ByteSet::all());
    } else if (op.place.index_bytes != 0) {
      ByteSet indices;
      live.for_each([&](unsigned byte) { indices.add(byte / op.lane * op.place.index_bytes); });
      need(op.b, indices.lanes_started(op.place.index_bytes));
    }
    return live;
  }

  void across_lanes(const MicroOp& op, const ByteSet& out, const ByteSet& on) {
    need(op.mask, ByteSet::all());
    switch (op.kind) {
      case Kind::permute:
        return (out & on).for_each([&, &permutation = permutation_of(op)](unsigned byte) {
          const unsigned source = permutation[byte];
          if (source == kZeroByte) return;
          needed_[source < kRegisterBytes ? op.a : op.b].add(source % kRegisterBytes);
        });
      case Kind::from_bits:
        return out.for_each([&](unsigned byte) {
          const auto bit = static_cast<unsigned>(op.scalar) + byte * op.place.step / op.place.share;
          needed_[op.a].add(bit / 8);
        });
      case Kind::reduce:
        return need(op.a, reduced_groups(op, out) & on);
      case Kind::histogram:
        need(op.c, out.lanes_touched(2));
        return need(op.a, on);
      case Kind::shuffle:
        need(op.b, out.lanes_touched(op.lane));
        return need(op.a, ByteSet::all());
      default:
        return need(op.a, on);
    }
  }

  static ByteSet reduced_groups(const MicroOp& op, const ByteSet& out) {
    const auto group_bytes = static_cast<unsigned>(op.scalar * op.lane);
    if (group_bytes == kRegisterBytes) return ByteSet::all();
    const bool widens = op.variant == 0 && is_integer(op.type) && op.lane == 2;
    const unsigned result_bytes = widens ? 4 : op.lane;
    ByteSet starts;
    out.for_each([&](unsigned byte) {
      const unsigned start = byte / result_bytes * group_bytes;
      if (start < kRegisterBytes) starts.add(start);
    });
    return starts.lanes_started(group_bytes);
  }

  std::vector<ByteSet> needed_;
};

}  // namespace

std::vector<ByteSet> live_bytes(const Function& function, const Trace& trace) {
  std::vector<ByteSet> live(function.ops.size());
  Liveness liveness(function);
  for (size_t i = live.size(); i-- > 0;) {
    live[i] = liveness.step_back(function.ops[i], trace.steps[i].active);
  }
  return live;
}

}  // namespace kiln::emu::registers
