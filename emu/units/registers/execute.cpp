#include "emu/units/registers/execute.h"

#include "emu/units/registers/lanes.h"

namespace kiln::emu::registers {
namespace {

uint64_t regular_address(const Placement& place, unsigned lane) {
  return place.address + uint64_t{lane / place.share} * place.step;
}

class Interpreter {
 public:
  Interpreter(const Function& function, const Buffers& buffers, std::vector<Register>& file,
              Trace* trace = nullptr)
      : function_(function), buffers_(buffers), trace_(trace), file_(file) {}

  void run() {
    const bool with_data = buffers_.ub != nullptr;
    if (trace_ != nullptr) trace_->steps.reserve(function_.ops.size());
    for (const MicroOp& op : function_.ops) {
      if (trace_ != nullptr) record(op, with_data || op.mask_known);
      if (with_data || op.known) perform(op);
    }
  }

  void perform(const MicroOp& op) {
    if (op.touches_memory()) {
      transfer(op);
    } else if (op.kind != Kind::barrier) {
      compute(function_, op, file_);
    }
  }

 private:
  [[nodiscard]] uint64_t integer(Slot slot, unsigned bytes = 4, unsigned index = 0) const {
    uint64_t value = 0;
    std::memcpy(&value, &file_[slot][index * bytes], bytes);
    return value;
  }

  [[nodiscard]] ByteSet active_lanes(const MicroOp& op, bool mask_known) const {
    if (op.kind == Kind::append) return ByteSet::first(static_cast<unsigned>(integer(op.b)));
    const ByteSet present = ByteSet::first(op.place.lanes * unsigned{op.lane});
    if (op.mask == kNoSlot || !mask_known) return present;
    const ByteSet mask = ByteSet::of_predicate(file_[op.mask]);
    if (op.lane < kBlockBytes) return mask.lanes_started(op.lane) & present;
    if (op.place.index_bytes == 0) return mask.lanes_touched(op.lane);
    // The mask of a block gather counts its indices.
    ByteSet starts;
    for (unsigned i = 0; i < op.place.lanes; ++i) {
      if (mask.has(i * op.place.index_bytes)) starts.add(i * op.lane);
    }
    return starts.lanes_started(op.lane);
  }

  [[nodiscard]] uint64_t address_of(const MicroOp& op, unsigned lane) const {
    const Placement& place = op.place;
    if (op.kind == Kind::append) return place.address + integer(op.c) + lane;
    if (place.index_bytes == 0) return regular_address(place, lane);
    const uint64_t index = std::min(integer(op.b, place.index_bytes, lane), low_mask(40));
    return place.address + index * place.step;
  }

  void record(const MicroOp& op, bool mask_known) {
    Trace::Step step{ByteSet::all(), static_cast<uint32_t>(trace_->addresses.size())};
    if (op.touches_memory()) {
      step.active = active_lanes(op, mask_known);
    } else if (op.mask != kNoSlot && mask_known) {
      step.active = ByteSet::of_predicate(file_[op.mask]);
    }
    trace_->steps.push_back(step);
    if (op.kind == Kind::append) trace_->addresses.push_back(address_of(op, 0));
    for (unsigned i = 0; op.place.index_bytes != 0 && i < op.place.lanes; ++i) {
      trace_->addresses.push_back(address_of(op, i));
    }
  }

  // Moves the bytes of one or more lanes that lie together in the register and in memory.
  void move(const MicroOp& op, std::byte* in_register, uint64_t address, uint64_t bytes) const {
    const bool is_ub = op.place.space == Space::ub;
    if (is_ub) bytes = std::min(bytes, function_.ub_bytes - std::min(address, function_.ub_bytes));
    if (bytes == 0) return;
    std::byte* in_memory = (is_ub ? buffers_.ub : buffers_.status) + address;
    if (!op.stores()) {
      std::memcpy(in_register, in_memory, bytes);
    } else if (buffers_.writable.empty() || !is_ub) {
      std::memcpy(in_memory, in_register, bytes);
    } else {
      store_where_allowed(in_register, address, bytes);
    }
  }

  void store_where_allowed(const std::byte* values, uint64_t address, uint64_t bytes) const {
    for (uint64_t done = 0; done < bytes;) {
      const uint64_t at = address + done;
      const auto count =
          static_cast<unsigned>(std::min(bytes - done, kBlockBytes - at % kBlockBytes));
      const uint64_t allowed =
          bit_field(buffers_.writable[at / kBlockBytes], at % kBlockBytes, count);
      if (allowed == low_mask(count)) {
        std::memcpy(buffers_.ub + at, values + done, count);
      } else {
        for (unsigned i = 0; i < count; ++i) {
          if (bit_field(allowed, i, 1) != 0) buffers_.ub[at + i] = values[done + i];
        }
      }
      done += count;
    }
  }

  // For lanes at regular addresses inside UB, with nothing to keep them from it.
  template <size_t kWidth>
  void move_lanes(const MicroOp& op, const ByteSet& active, Register& value) const {
    std::byte* in_memory = buffers_.ub + op.place.address;
    for (unsigned first = 0; first < op.place.lanes; first += op.place.share) {
      for (unsigned at = first * op.lane; at < (first + op.place.share) * op.lane; at += op.lane) {
        if (!active.has(at)) continue;
        std::memcpy(op.stores() ? in_memory : &value[at], op.stores() ? &value[at] : in_memory,
                    kWidth);
      }
      in_memory += op.place.step;
    }
  }

  void move_scattered(const MicroOp& op, const ByteSet& active, Register& value) const {
    const Placement& place = op.place;
    const bool plain = place.index_bytes == 0 && op.kind != Kind::append &&
                       place.space == Space::ub && buffers_.writable.empty() &&
                       regular_address(place, place.lanes - 1) + place.width <= function_.ub_bytes;
    if (plain && place.width == 1) return move_lanes<1>(op, active, value);
    if (plain && place.width == 2) return move_lanes<2>(op, active, value);
    if (plain && place.width == 4) return move_lanes<4>(op, active, value);
    for (unsigned i = 0; i < place.lanes; ++i) {
      if (active.has(i * op.lane)) move(op, &value[i * op.lane], address_of(op, i), place.width);
    }
  }

  void transfer(const MicroOp& op) {
    const Placement& place = op.place;
    const ByteSet active = active_lanes(op, true);
    Register value = op.stores() ? file_[op.a] : Register{};
    const bool contiguous = place.index_bytes == 0 && place.share == 1 && place.step == op.lane &&
                            place.width == op.lane;
    unsigned count = 0;
    for (const uint64_t word : active.words) count += static_cast<unsigned>(std::popcount(word));
    if (contiguous && active == ByteSet::first(count)) {
      move(op, value.data(), address_of(op, 0), count);
    } else {
      move_scattered(op, active, value);
    }
    if (op.kind == Kind::load) file_[op.dst] = value;
    if (op.kind == Kind::append && op.dst != kNoSlot) {
      const auto total = static_cast<uint32_t>(integer(op.c) + count);
      std::memcpy(file_[op.dst].data(), &total, sizeof total);
    }
  }

  const Function& function_;
  const Buffers& buffers_;
  Trace* trace_;
  std::vector<Register>& file_;
};

}  // namespace

uint64_t Trace::address_of(const MicroOp& op, size_t index, unsigned lane) const {
  if (op.kind == Kind::append) return addresses[steps[index].addresses] + lane;
  if (op.place.index_bytes != 0) return addresses[steps[index].addresses + lane];
  return regular_address(op.place, lane);
}

void execute(const Function& function, const Buffers& buffers) {
  std::vector<Register> file(function.slots);
  Interpreter(function, buffers, file).run();
}

void perform(const Function& function, const MicroOp& op, std::vector<Register>& file,
             const Buffers& buffers) {
  Interpreter(function, buffers, file).perform(op);
}

Trace trace_run(const Function& function, const Buffers& buffers) {
  Trace trace;
  std::vector<Register> file(function.slots);
  Interpreter(function, buffers, file, &trace).run();
  return trace;
}

Trace trace_without_data(const Function& function) { return trace_run(function, {}); }

}  // namespace kiln::emu::registers
