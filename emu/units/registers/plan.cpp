#include "emu/units/registers/plan.h"

#include <algorithm>
#include <map>
#include <utility>

#include "emu/units/registers/casts.h"
#include "emu/units/registers/lanes.h"

namespace kiln::emu::registers {
namespace {

bool mask_is_idle(const MicroOp& op, const ByteSet& active) {
  if (op.touches_memory() || op.kind == Kind::cast) {
    // A widening cast asks the mask about its narrow element, which may not start the lane.
    const unsigned narrow = op.kind == Kind::cast ? cast_source_offset(op) : 0;
    return op.mask_known && active.shifted_down(narrow).lanes_started(op.lane) == ByteSet::all();
  }
  return (op.masks_result() || op.kind == Kind::reduce) && op.mask_known &&
         active.lanes_started(op.lane) == ByteSet::all();
}

// The operations that a store depends on, without their idle masks.
std::vector<MicroOp> needed_ops(const Function& function, const Trace& trace) {
  std::vector<MicroOp> ops;
  std::vector<uint8_t> needed(function.slots);
  const auto take = [&](Slot slot) {
    return slot != kNoSlot && std::exchange(needed[slot], 0) != 0;
  };
  for (size_t i = function.ops.size(); i-- > 0;) {
    MicroOp op = function.ops[i];
    const bool first = take(op.dst);
    const bool second = take(op.dst2);
    if (!first && !second && !op.stores()) continue;
    if (op.mask != kNoSlot && mask_is_idle(op, trace.steps[i].active)) {
      op.mask = kNoSlot;
      // A narrowing cast leaves part of each lane as it was.
      op.merge = op.merge && op.kind == Kind::cast;
    }
    for (const Slot source : op.sources()) {
      if (source != kNoSlot) needed[source] = 1;
    }
    ops.push_back(op);
  }
  std::ranges::reverse(ops);
  return ops;
}

class Planner {
 public:
  explicit Planner(const Function& function) : function_(function) {
    plan_.file.resize(function.slots + 2U);
  }

  Plan run(const std::vector<MicroOp>& ops) {
    plan_.steps.reserve(ops.size());
    for (const MicroOp& op : ops) {
      if (op.touches_memory() ? add_transfer(op) : add_lanewise(op)) continue;
      plan_.steps.push_back({.out = static_cast<Plan::Place>(plan_.others.size())});
      plan_.others.push_back(op);
    }
    return std::move(plan_);
  }

 private:
  using Place = Plan::Place;

  static Place place_of(size_t slot) { return static_cast<Place>(slot * kRegisterBytes); }
  [[nodiscard]] Place zeros() const { return place_of(function_.slots); }
  [[nodiscard]] Place scratch() const { return place_of(function_.slots + 1U); }
  [[nodiscard]] Place or_zeros(Slot slot) const {
    return slot == kNoSlot ? zeros() : place_of(slot);
  }

  // Of a fill, a constant or a pattern, or the scalar operand of arithmetic.
  Place constant(const MicroOp& op) {
    const Kind kind = op.lanewise() ? Kind::fill : op.kind;
    const uint8_t variant = kind == Kind::pattern ? op.variant : uint8_t{0};
    const auto [entry, fresh] =
        constants_.try_emplace({op.scalar, kind, op.type, variant}, place_of(plan_.file.size()));
    if (fresh) plan_.file.push_back(constant_of(function_, op));
    return entry->second;
  }

  bool add_lanewise(const MicroOp& op) {
    const Place dst = place_of(op.dst);
    const Kernel blend = op.mask == kNoSlot ? nullptr : moving_kernel(Shape::blend, op.lane);
    Place value = scratch();
    if (op.kind == Kind::select) {
      plan_.steps.push_back({blend, dst, place_of(op.a), place_of(op.b), place_of(op.mask)});
      return true;
    }
    if (op.kind == Kind::move) {
      value = place_of(op.a);
    } else if (op.kind == Kind::fill || op.kind == Kind::constant || op.kind == Kind::pattern) {
      value = constant(op);
    } else if (const Kernel kernel = arithmetic_kernel(op)) {
      const Place b = op.b != kNoSlot || op.kind == Kind::unary ? or_zeros(op.b) : constant(op);
      plan_.steps.push_back({kernel, blend ? value : dst, place_of(op.a), b, or_zeros(op.c)});
      if (blend == nullptr) return true;
    } else {
      return false;
    }
    plan_.steps.push_back(
        {blend ? blend : copy_, dst, value, op.merge ? dst : zeros(), or_zeros(op.mask)});
    return true;
  }

  static Kernel transfer_kernel(const MicroOp& op) {
    const Placement& place = op.place;
    if (place.step == place.width && place.width == op.lane) return moving_kernel(Shape::copy);
    if (place.step == place.width) {
      return moving_kernel(op.stores() ? Shape::narrow : Shape::widen, op.lane, place.width);
    }
    if (op.stores() || place.width != op.lane) return nullptr;
    if (place.step == 0) return moving_kernel(Shape::repeat, op.lane);
    return place.step == 2U * op.lane ? moving_kernel(Shape::evens, op.lane) : nullptr;
  }

  bool add_transfer(const MicroOp& op) {
    const Placement& place = op.place;
    const uint64_t end =
        place.address + std::max<uint64_t>(uint64_t{place.lanes} * place.step, place.width);
    const bool whole = op.mask == kNoSlot && place.lanes * op.lane == kRegisterBytes;
    if (!whole || place.share != 1 || place.space != Space::ub || end > function_.ub_bytes) {
      return false;
    }
    const Kernel kernel = transfer_kernel(op);
    if (kernel == nullptr) return false;
    const Place in_ub = place.address | Plan::kInUb;
    plan_.steps.push_back(op.stores() ? Plan::Step{kernel, in_ub, place_of(op.a)}
                                      : Plan::Step{kernel, place_of(op.dst), in_ub});
    return true;
  }

  const Function& function_;
  Plan plan_;
  Kernel copy_ = moving_kernel(Shape::copy);
  std::map<std::tuple<uint64_t, Kind, Type, uint8_t>, Place> constants_;
};

}  // namespace

Plan make_plan(const Function& function, const Trace& trace) {
  return Planner(function).run(needed_ops(function, trace));
}

void run_plan(const Plan& plan, const Function& function, const Buffers& buffers) {
  std::vector<Register> file = plan.file;
  std::byte* const registers = reinterpret_cast<std::byte*>(file.data());
  const std::array<std::byte*, 2> bases = {registers, buffers.ub};
  const auto at = [&](Plan::Place place) {
    return bases[place / Plan::kInUb] + place % Plan::kInUb;
  };
  for (const Plan::Step& step : plan.steps) {
    if (step.kernel != nullptr) {
      step.kernel(at(step.out), at(step.a), registers + step.b, registers + step.c);
    } else {
      perform(function, plan.others[step.out], file, buffers);
    }
  }
}

}  // namespace kiln::emu::registers
