// Runs the threads of one call in turn, each until it waits, returns or has used its time slice.
// Once no thread of a warp can run, those at the warp operation with the lowest address do it
// together: that is where divergent paths meet again.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "emu/cpu/program.h"
#include "emu/cpu/transfer.h"
#include "emu/issue/resolution.h"
#include "emu/memory/storage.h"
#include "emu/model/options.h"
#include "emu/units/simt/collectives.h"
#include "emu/units/simt/math.h"
#include "emu/units/simt/meter.h"
#include "emu/units/simt/printing.h"
#include "emu/units/simt/shared_memory.h"
#include "emu/units/simt/spin_loops.h"
#include "emu/units/simt/thread_cpu.h"
#include "emu/units/simt/thread_operands.h"
#include "isa/numbers/numbers.h"
#include "isa/support/arithmetic.h"
#include "isa/table/rows.h"
#include "isa/table/simt.names.h"
#include "isa/table/system.names.h"

namespace kiln::emu::simt {
namespace {

// Lets a thread that spins on a lock give way to its holder.
constexpr uint64_t kSliceInstructions = 4096;
constexpr uint64_t kMaxInstructions = uint64_t{1} << 30;
// No chip retires more thread instructions in a cycle.
constexpr uint64_t kInstructionsPerCycle = 128;

struct Thread {
  enum class State : uint8_t { ready, at_barrier, at_warp_op, done };

  State state = State::ready;
  uint64_t pc = 0;       // of the last instruction that it began
  uint64_t next_pc = 0;  // where it goes on
  std::unique_ptr<ThreadCpu::Context> context;
  // While at a warp operation, and until it has taken the result.
  const isa::Instruction* warp_op = nullptr;
  WarpOp operation = WarpOp::shuffle;
  Offer offer;
  uint64_t site = 0;
  uint64_t result = 0;
};
using State = Thread::State;

class ThreadBlock final : private SharedPort, private NpuPort {
 public:
  ThreadBlock(const Call& call, Resolution& start)
      : call_(call),
        start_(start),
        origin_(start.origin()),
        threads_(call.threads()),
        order_(call.threads()),
        memory_(start.storage(), origin_, order_),
        program_(start.program()),
        spin_loops_(program_),
        meter_(call.threads(), program_, start.chip()),
        cpu_(program_, call, meter_.counts(), *this, *this),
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
    // A fence is the sign that another core's threads may be waiting for these stores.
    if (order_.has_fenced()) memory_.publish();
    Payload payload = memory_.payload();
    payload.work = FixedWork{start_.time_of(meter_.finish(), payload)};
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
    identity_ = identity();
    Thread& thread = threads_[id];
    if (!thread.context) thread.next_pc = call_.entry;
    cpu_.bring_in(thread.context.get());
    if (thread.warp_op != nullptr) give(*std::exchange(thread.warp_op, nullptr), thread.result);
    run_slice(thread);
    if (start_.is_traced()) announce_instructions();
    meter_.end_thread_turn();
    if (thread.state == State::done) {
      thread.context.reset();
    } else {
      cpu_.put_away(thread.context);
    }
  }

  void announce_instructions() {
    const RunCounts& counts = meter_.counts();
    for (const uint64_t word : counts.words) {
      start_.announce_thread_instruction(memory_map::kCode.base + 4 * word, counts.by_word[word]);
    }
  }

  void run_on_cpu(Thread& thread, uint64_t slice_end) {
    const Cpu::Progress progress =
        cpu_.run(thread.next_pc, std::min(slice_end, budget_) - executed_);
    executed_ += progress.instructions;
    if (progress.instructions != 0) thread.pc = progress.last_pc;
    thread.next_pc = progress.pc;
  }

  void run_slice(Thread& thread) {
    const uint64_t slice_end = executed_ + kSliceInstructions;
    while (thread.state == State::ready) {
      if (program_.slot(thread.next_pc).kind == Slot::Kind::a64) run_on_cpu(thread, slice_end);
      if (thread.next_pc == memory_map::kExit) thread.state = State::done;
      if (thread.state == State::done || executed_ == slice_end) return;
      step(thread);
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

  // One instruction that the Cpu has stopped before.
  void step(Thread& thread) {
    const Slot slot = program_.slot(thread.next_pc);
    if (slot.kind == Slot::Kind::data || slot.kind == Slot::Kind::operand) {
      throw Fault(FindingKind::illegal,
                  thread.next_pc == program_.code().end()
                      ? "a thread ran past the end of the code"
                      : fmt::format("a thread jumped to {:#x}, which is not code", thread.next_pc),
                  "end a thread function with `ret`, and keep its return address in x30");
    }
    thread.pc = thread.next_pc;
    if (++executed_ > budget_) {
      throw Fault(
          FindingKind::budget,
          fmt::format("the threads of this call have run {} instructions without ending", budget_),
          "look for an endless loop, or spread the work over more blocks or calls");
    }
    meter_.counts().add(word());
    if (slot.kind == Slot::Kind::a64) {
      if (program_.a64(thread.pc).opcode != isa::a64::Opcode::fence) {
        throw Fault(FindingKind::illegal, "a thread ran a trap, or a word that is no instruction",
                    "check the thread function's branches and assertions");
      }
      thread.next_pc += 4;
      return;
    }
    const NpuSite& site = program_.npu(slot);
    if (site.mnemonic.empty()) throw Fault(*site.fault);
    thread.state = execute(site.instruction);
    thread.next_pc += site.bytes;
  }

  [[nodiscard]] uint64_t shared_address(uint64_t address) const {
    const bool in_image = memory_map::kImageGm.contains(address);
    return in_image ? call_.image_gm + (address - memory_map::kImageGm.base) : address;
  }

  // Gives the address as SharedMemory has it.
  [[gnu::always_inline]] uint64_t begin_access(uint64_t pc, uint64_t address, unsigned bytes,
                                               bool stores) {
    using namespace memory_map;
    threads_[current_].pc = pc;
    if (!kGm.contains(address) && !kUb.contains(address)) [[unlikely]] {
      if (!kImageGm.contains(address)) throw out_of_reach(address, stores);
      address = shared_address(address);
    }
    meter_.access((pc - kCode.base) / 4, address, bytes);
    return address;
  }

  void load(const isa::a64::Instruction& access, uint64_t pc, uint64_t address,
            std::byte* to) override {
    address = begin_access(pc, address, access.bytes, false);
    const Actor actor{current_, static_cast<uint32_t>(pc)};
    const unsigned size = std::min<unsigned>(access.element, 8);
    const bool polls = spin_loops_.contain(pc);
    for (unsigned at = 0; at < access.bytes; at += size) {
      cpu::write_integer(to + at, size,
                         polls ? memory_.poll(actor, address + at, size)
                               : memory_.load(actor, address + at, size));
    }
  }

  void store(const isa::a64::Instruction& access, uint64_t pc, uint64_t address,
             const std::byte* from) override {
    address = begin_access(pc, address, access.bytes, true);
    const Actor actor{current_, static_cast<uint32_t>(pc)};
    const unsigned size = std::min<unsigned>(access.element, 8);
    for (unsigned at = 0; at < access.bytes; at += size) {
      memory_.store(actor, address + at, size, cpu::read_integer(from + at, size));
    }
  }

  // Takes those at which a thread never waits.
  Ran run_npu(uint64_t pc, Cycle) override {
    const Slot slot = program_.slot(pc);
    if (slot.kind != Slot::Kind::npu) return {};
    const NpuSite& site = program_.npu(slot);
    if (site.mnemonic.empty() || site.instruction.op->is(isa::Row::simt_barrier) ||
        site.instruction.op->is(isa::Row::simt_warp)) {
      return {};
    }
    threads_[current_].pc = pc;
    execute(site.instruction);
    return {static_cast<uint32_t>(site.bytes)};
  }

  [[nodiscard]] uint64_t operand(const isa::Instruction& instruction, isa::OperandName name) const {
    return operand_of(instruction, name, cpu_.registers());
  }
  [[nodiscard]] uint64_t number(const isa::Instruction& instruction, isa::OperandName name) const {
    return number_of(instruction, name, cpu_.registers());
  }

  void give(const isa::Instruction& instruction, uint64_t value) {
    const int64_t result = instruction.arguments[0].value;
    if (result != 31) cpu_.registers().x[result] = value;
  }

  // What `simt.id` gives, by fact.
  [[nodiscard]] std::array<uint64_t, 9> identity() const {
    const auto [x, y, z] = call_.size;
    const unsigned id = current_, row = id / static_cast<unsigned>(x);
    const unsigned plane = row / static_cast<unsigned>(y);
    return {id, threads_.size(), id % kWarpThreads, id - row * x, row - plane * y, plane, x, y, z};
  }

  void atomic(const isa::Instruction& instruction, Atomic operation) {
    const Type type = instruction.types[0];
    const uint64_t address = operand(instruction, arg::address);
    const uint64_t value = number(instruction, arg::value);
    const uint64_t expected = number(instruction, arg::expected);
    meter_.access(word(), shared_address(address), bits_of(type) / 8);
    give(instruction,
         memory_.update(actor(), shared_address(address), bits_of(type) / 8, [&](uint64_t old) {
           return atomic_result(operation, type, old, value, expected);
         }));
  }

  void offer(const isa::Instruction& instruction) {
    Thread& thread = threads_[current_];
    thread.warp_op = &instruction;
    thread.operation = static_cast<WarpOp>(operand(instruction, arg::operation));
    thread.offer = {current_ % kWarpThreads, number(instruction, arg::value),
                    operand(instruction, arg::lane), operand(instruction, arg::width)};
    thread.site = operand(instruction, arg::site);
    if (!std::has_single_bit(thread.offer.width)) {
      throw Fault(FindingKind::illegal, fmt::format("simt.warp has width {}", thread.offer.width),
                  "use a power of two up to 32");
    }
  }

  State execute(const isa::Instruction& instruction) {
    using isa::Row;
    constexpr std::array kScalarAtomics = {Atomic::add, Atomic::min, Atomic::max, Atomic::exchange,
                                           Atomic::cas};
    switch (static_cast<Row>(instruction.op->row)) {
      case Row::simt_barrier:
        return State::at_barrier;
      case Row::simt_warp:
        offer(instruction);
        return State::at_warp_op;
      case Row::simt_id:
        give(instruction, identity_[operand(instruction, arg::fact)]);
        break;
      case Row::simt_atomic:
        atomic(instruction, static_cast<Atomic>(operand(instruction, arg::operation)));
        break;
      case Row::scalar_atomic:
        atomic(instruction, kScalarAtomics.at(operand(instruction, arg::operation)));
        break;
      case Row::simt_math:
        give(instruction, math_result(static_cast<Math>(operand(instruction, arg::operation)),
                                      instruction.types[0], number(instruction, arg::a),
                                      number(instruction, arg::b), number(instruction, arg::c)));
        break;
      case Row::simt_cast:
        give(instruction, cast_result(instruction.types[0], instruction.types[1],
                                      operand(instruction, arg::bits),
                                      static_cast<Rounding>(operand(instruction, arg::rounding)),
                                      operand(instruction, arg::saturate) != 0));
        break;
      case Row::simt_fence:
        order_.fence(current_);
        break;
      case Row::core_info:
        give(instruction, call_.facts.at(operand(instruction, arg::fact)));
        break;
      case Row::assert_true:
        if (operand(instruction, arg::condition) != 0) break;
        throw failed_assertion(instruction, cpu_, current_);
      case Row::print:
      case Row::print_list:
        start_.print(printed_text(instruction, cpu_));
        break;
      default:
        throw Fault(FindingKind::unsupported,
                    fmt::format("a SIMT thread cannot run {}", instruction.op->mnemonic),
                    "move it to the code that starts the threads");
    }
    return State::ready;
  }

  const Call& call_;
  Resolution& start_;
  Origin origin_;
  std::vector<Thread> threads_;
  Order order_;
  SharedMemory memory_;
  const Program& program_;
  SpinLoops spin_loops_;
  Meter meter_;
  ThreadCpu cpu_;
  uint64_t budget_;
  uint64_t executed_ = 0;
  ThreadId current_ = 0;
  std::array<uint64_t, 9> identity_ = {};
};

}  // namespace

Payload run_threads(const Call& call, Resolution& start) { return ThreadBlock(call, start).run(); }

}  // namespace kiln::emu::simt
