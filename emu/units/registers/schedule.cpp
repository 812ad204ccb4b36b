#include "emu/units/registers/schedule.h"

#include <fmt/core.h>

#include <algorithm>

#include "emu/chip/timing_profile.h"
#include "isa/support/error.h"

namespace kiln::emu::registers {
namespace {

// Equal ports, booked a cycle at a time.
class Ports {
 public:
  explicit Ports(Cycle count) : count_(std::max<Cycle>(count, 1)) {}

  [[nodiscard]] Cycle first_free(Cycle from) const {
    while (from < used_.size() && used_[from] >= count_) ++from;
    return from;
  }
  void book(Cycle cycle) {
    if (cycle >= used_.size()) used_.resize(2 * cycle + 64);
    ++used_[cycle];
  }

 private:
  Cycle count_;
  std::vector<uint8_t> used_;
};

struct Demand {
  Cycle latency = 1;
  Cycle passes = 1;  // cycles on a port
  bool both_ports = false;
};

class Scheduler {
 public:
  Scheduler(const Function& function, const Trace& trace, const Profile& chip)
      : function_(function), trace_(trace), chip_(chip) {}

  FixedWork run() {
    std::vector<Cycle> ready(function_.slots);
    std::vector<Cycle> window(std::max<Cycle>(figure("window"), 1));
    size_t entered = 0;
    Cycle retired = 0;
    for (size_t i = 0; i < function_.ops.size(); ++i) {
      const MicroOp& op = function_.ops[i];
      Cycle at = 0;
      for (const Slot slot : op.sources()) {
        if (slot != kNoSlot) at = std::max(at, ready[slot]);
      }
      if (op.kind == Kind::barrier) {
        pass_barrier(op);
      } else if (!op.free) {
        Cycle& seat = window[entered++ % window.size()];
        at = std::max(at, seat);
        at = op.touches_memory() ? place_access(op, i, at) : place_arithmetic(op, at);
        seat = retired = std::max(retired, at);
      }
      if (op.dst != kNoSlot) ready[op.dst] = at;
      if (op.dst2 != kNoSlot) ready[op.dst2] = at;
    }
    // The drain hides the latency of the last store.
    const Cycle body = retired - std::min(retired, load_);
    return {figure("function_start") + body + figure("function_drain"), std::min(conflicts_, body)};
  }

 private:
  [[nodiscard]] Cycle figure(const char* name) const { return timing_figure(chip_, name); }

  void pass_barrier(const MicroOp& op) {
    if ((op.variant & kStoreLoad) != 0) loads_from_ = stores_done_;
    if ((op.variant & kLoadStore) != 0) stores_from_ = std::max(stores_from_, loads_done_);
    if ((op.variant & kStoreStore) != 0) stores_from_ = std::max(stores_from_, stores_done_);
  }

  // The most rows that one bank group serves; an indexed access sees 8-byte sub-banks.
  [[nodiscard]] Cycle bank_passes(const MicroOp& op, size_t index) const {
    const uint64_t unit = op.place.index_bytes != 0 && op.lane < kBlockBytes ? 8 : kBlockBytes;
    const uint64_t groups = std::max(chip_.ub_banks.groups, 1U) * (kBlockBytes / unit);
    std::vector<uint64_t> cells;
    for (unsigned lane = 0; lane < op.place.lanes; ++lane) {
      if (!trace_.steps[index].active.has(lane * op.lane)) continue;
      cells.push_back(trace_.address_of(op, index, lane) / unit);
    }
    std::ranges::sort(cells);
    cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
    std::vector<Cycle> rows(groups);
    Cycle most = 1;
    for (const uint64_t cell : cells) most = std::max(most, ++rows[cell % groups]);
    return most;
  }

  Cycle place_access(const MicroOp& op, size_t index, Cycle at) {
    const bool indexed = op.place.index_bytes != 0;
    const Cycle least = indexed ? ceil_div(kRegisterBytes, gather_bytes_) : 1;
    const Cycle passes =
        indexed || op.lane == kBlockBytes ? std::max(least, bank_passes(op, index)) : least;
    conflicts_ += passes - least;
    Ports& own = op.stores() ? store_ports_ : load_ports_;
    at = std::max(at, op.stores() ? stores_from_ : loads_from_);
    for (Cycle pass = 0; pass < passes; ++pass, ++at) {
      at = own.first_free(at);
      while (ub_ports_.first_free(at) != at) at = own.first_free(at + 1);
      own.book(at);
      ub_ports_.book(at);
    }
    Cycle& done = op.stores() ? stores_done_ : loads_done_;
    done = std::max(done, at - 1 + load_);
    return at - 1 + load_;
  }

  Cycle place_arithmetic(const MicroOp& op, Cycle at) {
    Demand demand = demand_of(op);
    if (op.software || (op.lane == 8 && op.kind < Kind::fill)) {
      demand.passes += software_;
      demand.latency += software_ * logic_;
    }
    const Cycle start = compute_ports_.first_free(at);
    for (Cycle pass = 0; pass < demand.passes; ++pass, ++at) {
      at = compute_ports_.first_free(at);
      compute_ports_.book(at);
      if (demand.both_ports) compute_ports_.book(at);
    }
    return std::max(at, start + demand.latency);
  }

  [[nodiscard]] Demand demand_of(const MicroOp& op) const {
    const bool half = op.lane == 2;
    const Cycle slow = ceil_div(kRegisterBytes / op.lane, slow_lanes_);
    const Cycle integer_passes = is_integer(op.type) ? 2 : 1;
    switch (op.kind) {
      case Kind::unary:
        if (static_cast<vector::Unary>(op.variant) < vector::Unary::exp) return {move_};
        return {exp_[half], slow};
      case Kind::binary:
        switch (static_cast<vector::Binary>(op.variant)) {
          case vector::Binary::add:
          case vector::Binary::sub:
          case vector::Binary::abs_diff:
            return {add_, integer_passes};
          case vector::Binary::mul:
          case vector::Binary::leaky_relu:
            return {multiply_, integer_passes};
          case vector::Binary::div:
          case vector::Binary::mod:
            return {divide_[half], slow};
          default:
            return {logic_};
        }
      case Kind::multiply_add:
      case Kind::multiply_wide:
        return {multiply_, integer_passes};
      case Kind::add_carry:
      case Kind::round:
        return {add_, integer_passes};
      case Kind::cast:
        return {add_, is_integer(op.type) != is_integer(op.source_type) ? 2U : 1U};
      case Kind::reduce:
        return {op.variant == 0 ? reduce_sum_[half] : reduce_max_, 1, true};
      case Kind::histogram:
      case Kind::squeeze:
        return {reduce_max_, 1, true};
      default:
        return {logic_};
    }
  }

  const Function& function_;
  const Trace& trace_;
  const Profile& chip_;
  Ports compute_ports_{figure("compute_ports")};
  Ports load_ports_{figure("load_ports")};
  Ports store_ports_{figure("store_ports")};
  Ports ub_ports_{figure("ub_ports")};
  Cycle load_ = figure("load");
  Cycle move_ = figure("move");
  Cycle logic_ = figure("logic");
  Cycle add_ = figure("add");
  Cycle multiply_ = figure("multiply");
  Cycle reduce_max_ = figure("reduce_max");
  std::array<Cycle, 2> exp_ = {figure("exp"), figure("exp_f16")};
  std::array<Cycle, 2> divide_ = {figure("divide"), figure("divide_f16")};
  std::array<Cycle, 2> reduce_sum_ = {figure("reduce_sum"), figure("reduce_sum_f16")};
  Cycle slow_lanes_ = std::max<Cycle>(figure("slow_lanes"), 1);
  Cycle gather_bytes_ = std::max<Cycle>(figure("gather_bytes"), 1);
  Cycle software_ = figure("software_mode_instructions");
  Cycle loads_from_ = 0;
  Cycle stores_from_ = 0;
  Cycle loads_done_ = 0;
  Cycle stores_done_ = 0;
  Cycle conflicts_ = 0;
};

}  // namespace

Cycle timing_figure(const Profile& chip, const char* name) {
  constexpr double kLargest = 10'000;
  const auto& table = chip.timing->registers;
  const auto found = table.find(name);
  if (found == table.end() || !(found->second >= 0 && found->second <= kLargest)) {
    throw InputError(fmt::format("chip {}: timing.registers.{} must be set, from 0 to {}",
                                 chip.name, name, kLargest));
  }
  return static_cast<Cycle>(found->second);
}

FixedWork schedule(const Function& function, const Trace& trace, const Profile& chip) {
  return Scheduler(function, trace, chip).run();
}

}  // namespace kiln::emu::registers
