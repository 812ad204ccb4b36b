// Runs the threads of one call in turn, each until it waits, returns or has used its time slice.
// Once no thread of a warp can run, those at the warp operation with the lowest address do it
// together: that is where divergent paths meet again.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "emu/cpu/program.h"
#include "emu/issue/resolution.h"
#include "emu/memory/storage.h"
#include "emu/model/options.h"
#include "emu/units/simt/collectives.h"
#include "emu/units/simt/meter.h"
#include "emu/units/simt/shared_memory.h"
#include "emu/units/simt/thread_cpu.h"
#include "isa/numbers/numbers.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu::simt {
namespace {

// Lets a thread that spins on a lock give way to its holder.
constexpr uint64_t kSliceInstructions = 4096;
constexpr uint64_t kMaxInstructions = uint64_t{1} << 27;
// No chip retires more thread instructions in a cycle.
constexpr uint64_t kInstructionsPerCycle = 128;

struct Thread {
  enum class State : uint8_t { ready, at_barrier, at_warp_op, done };

  State state = State::ready;
  uint64_t pc = 0;       // of the last instruction that it began
  uint64_t next_pc = 0;  // where it goes on
  ThreadCpu::Context context;
  // While at a warp operation, and until it has taken the result.
  const isa::Instruction* warp_op = nullptr;
  WarpOp operation = WarpOp::shuffle;
  Offer offer;
  uint64_t site = 0;
  uint64_t result = 0;
};
using State = Thread::State;

class ThreadBlock : private ThreadCpu::Host {
 public:
  ThreadBlock(const Call& call, Resolution& start)
      : call_(call),
        start_(start),
        origin_(start.origin()),
        threads_(call.threads()),
        order_(call.threads()),
        memory_(start.storage(), origin_, order_),
        cpu_(start.program().image(), call.globals, call.block, *this),
        meter_(call.threads(), cpu_.code_words()),
        budget_(std::min(kMaxInstructions / kInstructionsPerCycle, start.options().max_cycles) *
                kInstructionsPerCycle) {}

  Payload run() {
    try {
      while (run_warps() || pass_barrier()) {
      }
    } catch (Fault& fault) {
      report_races();
      if (fault.sites.empty()) fault.sites = {site_of(current_, "stops here"), call_site()};
      throw;
    }
    report_races();
    Payload payload = memory_.payload();
    payload.work = meter_.work(start_.chip());
    return payload;
  }

 private:
  [[nodiscard]] Site call_site() const { return {origin_, "the threads are started here"}; }
  [[nodiscard]] Site site_of(ThreadId id, std::string_view what) const {
    Origin origin = origin_;
    if (threads_[id].pc != 0) origin.pc = threads_[id].pc;
    return {origin, fmt::format("thread {} {}", id, what)};
  }
  [[nodiscard]] Actor actor() const {
    return {current_, static_cast<uint32_t>(threads_[current_].pc)};
  }
  [[nodiscard]] size_t word() const { return (threads_[current_].pc - memory_map::kCode.base) / 4; }

  void report_races() {
    for (Finding& race : memory_.races()) start_.report(std::move(race));
  }

  // Whether any thread moved.
  bool run_warps() {
    bool moved = false;
    for (unsigned first = 0; first < threads_.size(); first += kWarpThreads) {
      const unsigned end = std::min(first + kWarpThreads, call_.threads());
      bool all_wait = true;
      for (unsigned id = first; id < end; ++id) {
        if (threads_[id].state != State::ready) continue;
        run_thread(static_cast<ThreadId>(id));
        all_wait = all_wait && threads_[id].state != State::ready;
        moved = true;
      }
      meter_.end_warp_turn(first / kWarpThreads);
      if (all_wait && meet(first, end)) moved = true;
    }
    return moved;
  }

  void run_thread(ThreadId id) {
    current_ = id;
    Thread& thread = threads_[id];
    if (thread.context.registers) {
      cpu_.restore(thread.context);
    } else {
      cpu_.reset(call_.registers);
      if (!call_.block.empty()) cpu_.set_x(0, kArgumentBlock.base);
      thread.next_pc = call_.entry;
    }
    if (thread.warp_op != nullptr) give(*std::exchange(thread.warp_op, nullptr), thread.result);
    slice_left_ = kSliceInstructions;
    stopped_ = false;
    cpu_.run(thread.next_pc);
    if (!stopped_) {
      throw Fault(FindingKind::illegal, "a thread halted",
                  "end a thread function with `ret`, and keep its return address in x30");
    }
    meter_.end_thread_turn();
    if (thread.state == State::done) {
      thread.context = {};
    } else {
      cpu_.save(thread.context);
    }
  }

  bool meet(unsigned first, unsigned end) {
    const Thread* leader = nullptr;
    for (unsigned id = first; id < end; ++id) {
      const Thread& thread = threads_[id];
      if (thread.state != State::at_warp_op) continue;
      if (leader == nullptr || thread.pc < leader->pc) leader = &thread;
    }
    if (leader == nullptr) return false;
    std::vector<ThreadId> group;
    std::vector<Offer> offers;
    for (unsigned id = first; id < end; ++id) {
      const Thread& thread = threads_[id];
      if (thread.state != State::at_warp_op || thread.site != leader->site) continue;
      if (thread.site == 0 && thread.pc != leader->pc) continue;
      group.push_back(static_cast<ThreadId>(id));
      offers.push_back(thread.offer);
    }
    for (const ThreadId id : group) {
      Thread& thread = threads_[id];
      thread.result = warp_result(thread.operation, thread.warp_op->types[0], thread.offer, offers);
      thread.state = State::ready;
    }
    order_.converge(group);
    return true;
  }

  // False once every thread has returned.
  bool pass_barrier() {
    const auto first_in = [&](State state) {
      return static_cast<ThreadId>(std::ranges::find(threads_, state, &Thread::state) -
                                   threads_.begin());
    };
    const ThreadId waiting = first_in(State::at_barrier);
    const ThreadId gone = first_in(State::done);
    if (waiting == threads_.size()) return false;
    if (gone < threads_.size()) {
      Fault fault(FindingKind::deadlock,
                  fmt::format("{} of {} threads wait at this barrier for ever: thread {} has "
                              "returned without reaching it",
                              std::ranges::count(threads_, State::at_barrier, &Thread::state),
                              threads_.size(), gone),
                  "let every thread reach the barrier: take it out of the branch or uneven loop");
      fault.sites = {site_of(waiting, "waits here"), site_of(gone, "returned here"), call_site()};
      throw fault;
    }
    for (Thread& thread : threads_) thread.state = State::ready;
    order_.barrier();
    meter_.barrier();
    return true;
  }

  bool stop(State state, uint64_t next_pc) {
    threads_[current_].state = state;
    threads_[current_].next_pc = next_pc;
    stopped_ = true;
    return false;
  }

  bool step(uint64_t pc, const isa::Decoded* npu) override {
    if (stopped_) return false;
    if (pc == memory_map::kExit) return stop(State::done, pc);
    if (slice_left_-- == 0) return stop(State::ready, pc);
    threads_[current_].pc = pc;
    if (word() >= cpu_.code_words()) {
      throw Fault(FindingKind::illegal, "a thread ran past the end of the code",
                  "end a thread function with `ret`");
    }
    if (++executed_ > budget_) {
      throw Fault(
          FindingKind::budget,
          fmt::format("the threads of this call have run {} instructions without ending", budget_),
          "look for an endless loop, or spread the work over more blocks or calls");
    }
    meter_.instruction(word());
    if (npu == nullptr) return true;
    if (!npu->error.empty()) throw Fault(FindingKind::illegal, npu->error, "rebuild the image");
    const State state = execute(npu->instruction);
    return state == State::ready || stop(state, pc + 4 * npu->words);
  }

  [[nodiscard]] uint64_t shared_address(uint64_t address) const {
    const bool in_image = memory_map::kImageGm.contains(address);
    return in_image ? call_.image_gm + (address - memory_map::kImageGm.base) : address;
  }
  uint64_t load(uint64_t address, unsigned bytes) override {
    meter_.access(word(), address, true);
    return memory_.load(actor(), shared_address(address), bytes);
  }
  void store(uint64_t address, unsigned bytes, uint64_t value) override {
    meter_.access(word(), address, false);
    memory_.store(actor(), shared_address(address), bytes, value);
  }

  [[nodiscard]] uint64_t operand(const isa::Instruction& instruction, size_t index) const {
    const isa::Argument& argument = instruction.arguments[index];
    const isa::Operand& row = instruction.op->operands[index];
    if (argument.source == isa::Source::absent) return static_cast<uint64_t>(row.fallback);
    if (argument.source != isa::Source::x_register) return static_cast<uint64_t>(argument.value);
    const auto value = static_cast<int64_t>(cpu_.x(argument.value));
    if (value < row.min || value > row.max) {
      throw Fault(FindingKind::illegal,
                  fmt::format("{}: operand '{}' is {}", instruction.op->mnemonic, row.name, value),
                  fmt::format("keep it within {}..{}", row.min, row.max));
    }
    return static_cast<uint64_t>(value);
  }

  [[nodiscard]] uint64_t number(const isa::Instruction& instruction, size_t index) const {
    const Type type = instruction.types[0];
    const isa::Argument& argument = instruction.arguments[index];
    uint64_t bits = operand(instruction, index);
    if (argument.source == isa::Source::s_register) {
      bits = convert_number(type, Type::f32, cpu_.s(argument.value));
    } else if (argument.source == isa::Source::real) {
      bits = convert_number(type, Type::f32, bits);
    } else if (argument.source == isa::Source::integer && is_float(type)) {
      bits = convert_number(type, Type::i64, bits);
    }
    return bits & low_mask(bits_of(type));
  }

  void give(const isa::Instruction& instruction, uint64_t value) {
    cpu_.set_x(instruction.arguments[0].value, value);
  }

  [[nodiscard]] uint64_t identity(uint64_t fact) const {
    const auto [x, y, z] = call_.size;
    const uint64_t id = current_;
    return std::array<uint64_t, 9>{
        id, threads_.size(), id % kWarpThreads, id % x, id / x % y, id / x / y, x, y, z}[fact];
  }

  void atomic(const isa::Instruction& instruction, Atomic operation) {
    const Type type = instruction.types[0];
    const uint64_t address = operand(instruction, 2);
    const uint64_t value = number(instruction, 3);
    const uint64_t expected = number(instruction, 4);
    meter_.access(word(), address, true);
    give(instruction,
         memory_.update(actor(), shared_address(address), bits_of(type) / 8, [&](uint64_t old) {
           return atomic_result(operation, type, old, value, expected);
         }));
  }

  void offer(const isa::Instruction& instruction) {
    Thread& thread = threads_[current_];
    thread.warp_op = &instruction;
    thread.operation = static_cast<WarpOp>(operand(instruction, 1));
    thread.offer = {current_ % kWarpThreads, number(instruction, 2), operand(instruction, 3),
                    operand(instruction, 4)};
    thread.site = operand(instruction, 5);
    if (!std::has_single_bit(thread.offer.width)) {
      throw Fault(FindingKind::illegal, fmt::format("simt.warp has width {}", thread.offer.width),
                  "use a power of two up to 32");
    }
  }

  State execute(const isa::Instruction& instruction) {
    const std::string_view name = instruction.op->mnemonic;
    if (name == "simt.id") {
      give(instruction, identity(operand(instruction, 1)));
    } else if (name == "simt.barrier") {
      return State::at_barrier;
    } else if (name == "simt.warp") {
      offer(instruction);
      return State::at_warp_op;
    } else if (name == "simt.atomic") {
      atomic(instruction, static_cast<Atomic>(operand(instruction, 1)));
    } else if (name == "atomic") {
      constexpr std::array kScalarOperations = {Atomic::add, Atomic::min, Atomic::max,
                                                Atomic::exchange, Atomic::cas};
      atomic(instruction, kScalarOperations.at(operand(instruction, 1)));
    } else if (name == "simt.fence") {
      order_.fence(current_);
    } else if (name == "core_info") {
      give(instruction, call_.facts.at(operand(instruction, 1)));
    } else if (name != "assert") {
      throw Fault(FindingKind::unsupported, fmt::format("a SIMT thread cannot run {}", name),
                  "move it to the code that starts the threads");
    } else if (operand(instruction, 0) == 0) {
      throw Fault(FindingKind::assertion, fmt::format("assertion failed in thread {}", current_),
                  "correct the condition or its inputs");
    }
    return State::ready;
  }

  const Call& call_;
  Resolution& start_;
  Origin origin_;
  std::vector<Thread> threads_;
  Order order_;
  SharedMemory memory_;
  ThreadCpu cpu_;
  Meter meter_;
  uint64_t budget_;
  uint64_t executed_ = 0;
  uint64_t slice_left_ = 0;
  ThreadId current_ = 0;
  bool stopped_ = false;
};

}  // namespace

Payload run_threads(const Call& call, Resolution& start) { return ThreadBlock(call, start).run(); }

}  // namespace kiln::emu::simt
