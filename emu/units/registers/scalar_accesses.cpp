#include "emu/units/registers/scalar_accesses.h"

#include <fmt/core.h>

#include <algorithm>

#include "emu/units/registers/byte_set.h"
#include "emu/units/registers/lanes.h"
#include "isa/table/registers.names.h"

namespace kiln::emu::registers {
namespace {

constexpr uint64_t kVectorScalar = 5;  // among the orders of `vf.barrier`

[[noreturn]] void refuse_scalar_access(std::string_view what) {
  throw Fault(FindingKind::unsupported,
              fmt::format("Kiln does not implement {} within one vector function", what),
              "end the vector function first, and make the scalar access after a V to S flag");
}

// Runs those operations of a function that need no data.
class ConstantStores {
 public:
  explicit ConstantStores(const Function& function)
      : function_(function), file_(function.slots), constant_(function.slots, true) {}

  void run(Recording& recording) {
    for (const MicroOp& op : function_.ops) {
      const bool known = op.kind != Kind::load && op.kind != Kind::append &&
                         std::ranges::all_of(op.sources(), [&](Slot slot) { return holds(slot); });
      if (op.stores() && op.place.space == Space::ub) store(op, known, recording);
      if (known && op.dst != kNoSlot) compute(function_, op, file_);
      if (op.dst != kNoSlot) constant_[op.dst] = known;
      if (op.dst2 != kNoSlot) constant_[op.dst2] = known;
    }
  }

 private:
  [[nodiscard]] bool holds(Slot slot) const { return slot == kNoSlot || constant_[slot]; }

  void store(const MicroOp& op, bool known, Recording& recording) const {
    const Placement& place = op.place;
    if (place.index_bytes != 0 || op.kind == Kind::append) {
      refuse_scalar_access("a barrier from a scatter or an append to scalar accesses");
    }
    ByteSet on = ByteSet::all();
    if (op.mask != kNoSlot && holds(op.mask)) on = ByteSet::of_predicate(file_[op.mask]);
    if (op.lane == kBlockBytes) on = on.lanes_touched(op.lane);
    for (unsigned lane = 0; lane < place.lanes; ++lane) {
      for (unsigned i = 0; i < place.width && on.has(lane * op.lane); ++i) {
        recording.stored[place.address + uint64_t{lane} * place.step + i] =
            known ? std::optional(file_[op.a][lane * op.lane + i]) : std::nullopt;
      }
    }
  }

  const Function& function_;
  std::vector<Register> file_;
  std::vector<bool> constant_;
};

}  // namespace

void note_barrier(Issue& issue) {
  if (issue.operand(arg::order) != kVectorScalar) return;
  const Function function = translate(issue, false).function;
  Recording& recording = recording_of(issue);
  ConstantStores(function).run(recording);
  recording.holds_scalar_stores = true;
}

bool forward_store(const Recording& recording, uint64_t address, std::span<std::byte> bytes,
                   bool stores) {
  if (stores && recording.holds_scalar_stores) {
    refuse_scalar_access("a scalar store after a barrier from vector accesses");
  }
  auto stored = recording.stored.lower_bound(address);
  if (stored == recording.stored.end() || stored->first >= address + bytes.size()) return false;
  for (std::byte& byte : bytes) {
    if (stored == recording.stored.end() || stored->first != address++ || !stored->second) {
      refuse_scalar_access("a scalar load of vector results that depend on data");
    }
    byte = *stored++->second;
  }
  return true;
}

}  // namespace kiln::emu::registers
