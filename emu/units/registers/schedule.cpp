#include "emu/units/registers/schedule.h"

#include <fmt/core.h>

#include <utility>

#include "emu/chip/timing_profile.h"
#include "emu/units/registers/resources.h"
#include "isa/support/arithmetic.h"
#include "isa/support/error.h"

namespace kiln::emu::registers {
namespace {

struct Demand {
  Cycle latency = 1;
  Cycle passes = 1;       // cycles on a port
  Cycle slow_cycles = 0;  // on the port's unit for exp, ln, sqrt and division
  bool both_ports = false;
};

// What is in a slot of the function.
struct Value {
  Cycle ready = 0;      // for the next instruction
  Cycle last_read = 0;  // or written
  bool has_register = false;
};

// For each operation, a bit for each source that it is the last to read, and then one for a result
// that nothing reads.
constexpr unsigned kUnreadResult = 1 << 5;
std::vector<uint8_t> find_last_uses(const Function& function) {
  std::vector<uint8_t> last_uses(function.ops.size());
  std::vector<uint8_t> is_read(function.slots);
  for (size_t i = last_uses.size(); i-- > 0;) {
    const MicroOp& op = function.ops[i];
    unsigned bits = op.dst != kNoSlot && std::exchange(is_read[op.dst], 0) == 0 ? kUnreadResult : 0;
    unsigned bit = 1;
    for (const Slot slot : op.sources()) {
      if (slot != kNoSlot && std::exchange(is_read[slot], 1) == 0) bits |= bit;
      bit <<= 1;
    }
    last_uses[i] = static_cast<uint8_t>(bits);
  }
  return last_uses;
}

bool loops_back(const MicroOp& from, const MicroOp& to) {
  return to.pc < from.pc && to.stack == from.stack;
}

// Loops are ordinary branches in compiled code, so they show only in the order of the addresses.
std::vector<uint32_t> find_loop_heads(std::span<const MicroOp> ops) {
  std::vector<uint32_t> heads;
  for (size_t i = 1; i < ops.size(); ++i) {
    if (loops_back(ops[i - 1], ops[i]) && std::ranges::find(heads, ops[i].pc) == heads.end()) {
      heads.push_back(ops[i].pc);
    }
  }
  return heads;
}

class Scheduler {
 public:
  Scheduler(const Function& function, const Trace& trace, const Profile& chip)
      : function_(function), trace_(trace), chip_(chip), values_(function.slots) {}

  FixedWork run() {
    const std::vector<uint8_t> last_uses = find_last_uses(function_);
    const std::vector<uint32_t> loop_heads = find_loop_heads(function_.ops);
    for (size_t i = 0; i < function_.ops.size(); ++i) {
      const MicroOp& op = function_.ops[i];
      if (i > 0 && function_.ops[i - 1].pc < op.pc &&
          std::ranges::find(loop_heads, op.pc) != loop_heads.end()) {
        enter_loop();
      }
      if (op.kind == Kind::barrier) {
        pass_barrier(op);
      } else {
        place(op, i, last_uses[i]);
      }
    }
    // The drain hides the latency of the last store.
    const Cycle body = all_done_ - std::min(all_done_, load_);
    return {figure("function_start") + body + figure("function_drain"), std::min(conflicts_, body)};
  }

 private:
  struct Span {
    Cycle start = 0;
    Cycle done = 0;
  };

  [[nodiscard]] Cycle figure(const char* name) const { return timing_figure(chip_, name); }

  void place(const MicroOp& op, size_t index, unsigned last_uses) {
    Cycle ready = 0;
    for (const Slot slot : op.sources()) {
      if (slot != kNoSlot) ready = std::max(ready, values_[slot].ready);
    }
    Value result{.ready = ready, .last_read = ready};
    Span span{ready, ready};
    if (op.free) {
      const bool hands_on = (last_uses & 1) != 0 && op.dst != kNoSlot;
      result.has_register = hands_on && std::exchange(values_[op.a].has_register, false);
    } else if (op.kind == Kind::pattern) {
      result.ready = dispatch(0);  // predicates have registers and a unit of their own
    } else {
      result.has_register = op.dst != kNoSlot;
      span = issue(op, index, ready);
      result.ready = std::max(span.start + 1, span.done - std::min(span.done, forwarding_));
      result.last_read = span.done;
    }
    for (const Slot slot : op.sources()) {
      if (slot != kNoSlot) note_read(values_[slot], span.start, (last_uses & 1) != 0);
      last_uses >>= 1;
    }
    if (op.dst != kNoSlot) {
      release(values_[op.dst]);
      values_[op.dst] = result;
      if (last_uses != 0) release(values_[op.dst]);
    }
    if (op.dst2 != kNoSlot) values_[op.dst2].ready = result.ready;
  }

  Span issue(const MicroOp& op, size_t index, Cycle ready) {
    const bool queues = op.kind != Kind::load;
    const Cycle has_register = op.dst != kNoSlot ? registers_.take() : 0;
    const Cycle at = std::max(ready, dispatch(std::max(has_register, queues ? queue_.take() : 0)));
    const Span span = op.touches_memory() ? place_access(op, index, at) : place_arithmetic(op, at);
    if (queues) queue_.give_back(span.start + 1);
    all_done_ = std::max(all_done_, span.done);
    return span;
  }

  // So a short inner loop takes longer than its instructions do.
  void enter_loop() {
    dispatched_ = std::max(dispatched_, next_loop_from_);
    next_loop_from_ = dispatched_ + loop_gap_;
  }

  Cycle dispatch(Cycle from) {
    dispatched_ = dispatcher_.first_free(std::max(dispatched_, from));
    dispatcher_.book(dispatched_);
    return dispatched_;
  }

  void note_read(Value& value, Cycle at, bool is_last) {
    value.last_read = std::max(value.last_read, at + release_delay_);
    if (is_last) release(value);
  }

  void release(Value& value) {
    if (std::exchange(value.has_register, false)) registers_.give_back(value.last_read);
  }

  void pass_barrier(const MicroOp& op) {
    if ((op.variant & kStoreLoad) != 0) loads_from_ = stores_done_;
    if ((op.variant & kLoadStore) != 0) stores_from_ = std::max(stores_from_, loads_done_);
    if ((op.variant & kStoreStore) != 0) stores_from_ = std::max(stores_from_, stores_done_);
  }

  // The most rows that one bank group serves for these lanes; an indexed access sees 8-byte
  // sub-banks.
  [[nodiscard]] Cycle bank_passes(const MicroOp& op, size_t index, Cycle first, Cycle end) const {
    const uint64_t unit = op.place.index_bytes != 0 && op.lane < kBlockBytes ? 8 : kBlockBytes;
    const uint64_t groups = std::max(chip_.ub_banks.groups, 1U) * (kBlockBytes / unit);
    std::vector<uint64_t> cells;
    for (auto lane = static_cast<unsigned>(first); lane < end; ++lane) {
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

  // Of an access to consecutive bytes.
  [[nodiscard]] uint64_t banks_of(const Placement& place) const {
    const UbBanks& ub = chip_.ub_banks;
    const uint64_t bytes =
        std::clamp<uint64_t>(uint64_t{place.lanes} * place.step / place.share, 1, kRegisterBytes);
    uint64_t banks = 0;
    for (uint64_t at = place.address; at < place.address + bytes; at += kBlockBytes) {
      const uint64_t in_group = (at >> ub.bank_shift) % ub.banks_per_group;
      banks |= uint64_t{1} << (in_group * ub.groups + at / kBlockBytes % ub.groups) % 64;
    }
    return banks;
  }

  Span place_access(const MicroOp& op, size_t index, Cycle at) {
    const bool scattered = op.place.index_bytes != 0 || op.lane == kBlockBytes;
    const Cycle least = scattered ? ceil_div(kRegisterBytes, gather_bytes_) : 1;
    Cycle passes = scattered ? 0 : 1;
    for (Cycle part = 0; scattered && part < least; ++part) {
      const Cycle lanes = op.place.lanes;
      passes += bank_passes(op, index, lanes * part / least, lanes * (part + 1) / least);
    }
    // Its half-width passes leave the other half of the banks free.
    const uint64_t banks = !scattered ? banks_of(op.place) : passes > least ? UINT64_MAX : 0;
    conflicts_ += passes - least;
    Ports& own = op.stores() ? store_ports_ : scattered ? gather_port_ : load_ports_;
    at = std::max(at, op.stores() ? stores_from_ : loads_from_);
    for (Cycle pass = 0; pass < passes; ++pass, ++at) {
      at = own.first_free(at);
      while (ub_ports_.first_free(at) != at || !banks_.are_free(at, banks)) {
        at = own.first_free(at + 1);
      }
      own.book(at);
      ub_ports_.book(at);
      banks_.book(at, banks);
    }
    Cycle& done = op.stores() ? stores_done_ : loads_done_;
    done = std::max(done, at - 1 + load_);
    return {at - 1, at - 1 + load_};
  }

  // The instructions beyond the first that a compiler's sequence for the operation takes.
  [[nodiscard]] Cycle software_instructions(const MicroOp& op) const {
    const auto operation = static_cast<vector::Binary>(op.variant);
    if (op.kind == Kind::binary && is_integer(op.type) &&
        (operation == vector::Binary::div || operation == vector::Binary::mod)) {
      return op.lane == 8 ? divide_64_ : divide_32_;
    }
    return op.software || (op.lane == 8 && op.kind < Kind::fill) ? software_ : 0;
  }

  Span place_arithmetic(const MicroOp& op, Cycle at) {
    Demand demand = demand_of(op);
    const Cycle extra = software_instructions(op);
    demand.passes += extra;
    demand.latency += extra * (logic_ - std::min(logic_, forwarding_));
    Cycle start = compute_ports_.first_free(at);
    while (demand.slow_cycles > 0 && slow_units_.first_free(start) != start) {
      start = compute_ports_.first_free(start + 1);
    }
    slow_units_.book_next(start, demand.slow_cycles);
    if (demand.both_ports) compute_ports_.book(start);
    compute_ports_.book(start);
    const Cycle issued = compute_ports_.book_next(start + 1, demand.passes - 1);
    return {start, std::max(issued, start + demand.latency)};
  }

  [[nodiscard]] Demand demand_of(const MicroOp& op) const {
    const bool half = op.lane == 2;
    const Cycle slow = ceil_div(kRegisterBytes / op.lane, slow_lanes_);
    const Cycle integer_passes = is_integer(op.type) ? 2 : 1;
    switch (op.kind) {
      case Kind::unary:
        if (static_cast<vector::Unary>(op.variant) < vector::Unary::exp) return {move_};
        return {exp_[half], 1, slow};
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
            return {divide_[half], 1, slow};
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
        return {op.variant == 0 ? reduce_sum_[half] : reduce_max_, 1, 0, true};
      case Kind::histogram:
      case Kind::squeeze:
        return {reduce_max_, 1, 0, true};
      default:
        return {logic_};
    }
  }

  const Function& function_;
  const Trace& trace_;
  const Profile& chip_;
  std::vector<Value> values_;
  Pool registers_{figure("window")};
  Pool queue_{figure("queue")};
  Ports dispatcher_{figure("dispatch_width")};
  Ports compute_ports_{figure("compute_ports")};
  Ports slow_units_{figure("compute_ports")};
  Ports load_ports_{figure("load_ports")};
  Ports gather_port_{1};
  Ports store_ports_{figure("store_ports")};
  Ports ub_ports_{figure("ub_ports")};
  BankUse banks_;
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
  Cycle divide_32_ = figure("divide_instructions");
  Cycle divide_64_ = figure("divide_64_instructions");
  Cycle forwarding_ = figure("forwarding");
  Cycle release_delay_ = figure("release_delay");
  Cycle loop_gap_ = figure("loop_gap");
  Cycle next_loop_from_ = 0;
  Cycle dispatched_ = 0;
  Cycle loads_from_ = 0;
  Cycle stores_from_ = 0;
  Cycle loads_done_ = 0;
  Cycle stores_done_ = 0;
  Cycle all_done_ = 0;
  Cycle conflicts_ = 0;
};

}  // namespace

double timing_amount(const Profile& chip, const char* name) {
  constexpr double kLargest = 10'000;
  const auto& table = chip.timing->registers;
  const auto found = table.find(name);
  if (found == table.end() || !(found->second >= 0 && found->second <= kLargest)) {
    throw InputError(fmt::format("chip {}: timing.registers.{} must be set, from 0 to {}",
                                 chip.name, name, kLargest));
  }
  return found->second;
}

Cycle timing_figure(const Profile& chip, const char* name) {
  return cycles(timing_amount(chip, name));
}

FixedWork schedule(const Function& function, const Trace& trace, const Profile& chip) {
  return Scheduler(function, trace, chip).run();
}

}  // namespace kiln::emu::registers
