// Threaded code: each instruction has a *handler*, which does its work and then jumps straight to
// the handler of the next. So the host guesses each of those jumps apart, and a chain of handlers
// keeps its position and its budget in the host's registers.
#include "emu/cpu/cpu.h"

#include <algorithm>
#include <utility>

#include "emu/cpu/execute.h"
#include "emu/cpu/fingerprint.h"
#include "emu/cpu/lanes.h"
#include "emu/cpu/leases.h"
#include "emu/cpu/shapes.h"
#include "emu/cpu/transfer.h"
#include "emu/cpu/unicorn.h"

// Other compilers make these calls into jumps when they optimise; see kLongestChain.
#if __has_cpp_attribute(clang::musttail)
#define KILN_TAIL_CALL [[clang::musttail]] return
#else
#define KILN_TAIL_CALL return
#endif

namespace kiln::emu {
namespace cpu {

// What the handlers of one chain share. A *stretch* is the part of it between two jumps.
struct Chain {
  const Handler* handlers;  // of the code's first word
  const Handler* end;       // no stretch gets this far
  uint64_t jumps_begin;     // a jump to outside these bytes ends the chain
  uint64_t jumps_bytes;
  Cycle zero_time;  // for a loan: the time, less the cycles in the tally

  const Handler* stretch;
  const Handler* last_jump = nullptr;

  // How it ended: before an instruction or else by a jump to `target`.
  Tally tally = 0;
  const Handler* stop = nullptr;
  uint64_t target = 0;
  bool refused = false;
};

namespace {

// In instructions. It bounds the host's stack where calls stay calls.
constexpr uint64_t kLongestChain = 2048;
constexpr size_t kAnyShape = kShapes.size();

// Each count of a chain starts as far below this as its budget allows.
constexpr uint64_t kSpent = uint64_t{1} << 31;

constexpr Tally tally_of(uint64_t cycles, uint64_t instructions) {
  return cycles << 32 | instructions;
}
constexpr bool is_spent(Tally tally) { return (tally & tally_of(kSpent, kSpent)) != 0; }

template <size_t kShape>
[[gnu::always_inline]] inline Instruction shaped(const Instruction& i) {
  if constexpr (kShape == kAnyShape) {
    return i;
  } else {
    return kShapes[kShape].impose(i);
  }
}

uint64_t pc_of(const Cpu& cpu, const Chain& chain, const Handler* at) {
  return cpu.code->base + 4 * static_cast<uint64_t>(at - chain.handlers);
}

bool load_literal(const Cpu& cpu, const Instruction& i, RegisterFile& r, uint64_t address) {
  const std::byte* memory = cpu.find_readable(address, i.bytes);
  if (memory != nullptr) finish_load(i, r, address, memory);
  return memory != nullptr;
}

// All that is too rare, or too long, for a handler of its own. False if it is not for the Cpu
// alone.
bool execute_rare(const Cpu& cpu, RegisterFile& r, uint64_t pc) {
  const Code& code = *cpu.code;
  const Instruction& i = code.instructions[(pc - code.base) / 4];
  if (i.is_between(Opcode::fadd, Opcode::float_to_general)) {
    if (host_may_compute(cpu, r) && run_floats(i, r)) return true;
  } else if (i.is_between(Opcode::movi, Opcode::ext)) {
    run_lanes(i, r);
    return true;
  }
  // clang-format off
  switch (i.opcode) {
    case Opcode::illegal:
    case Opcode::trap:
    case Opcode::fence:        return false;
    case Opcode::load_literal: return load_literal(cpu, i, r, i.target(pc));
    case Opcode::read_flags:   r.x[i.d] = r.read(reg::kNzcv); return true;
    case Opcode::read_fpcr:    r.x[i.d] = r.fpcr; return true;
    case Opcode::read_fpsr:    r.x[i.d] = r.fpsr; return true;
    case Opcode::write_flags:  r.write(reg::kNzcv, r.x[i.n]); return true;
    case Opcode::write_fpcr:   r.write(reg::kFpcr, r.x[i.n]); return true;
    case Opcode::write_fpsr:   r.write(reg::kFpsr, r.x[i.n]); return true;
    default:                   return run_on_unicorn(code.words[(pc - code.base) / 4], r);
  }
  // clang-format on
}

void refuse(const Cpu&, Chain& chain, RegisterFile&, const Instruction*, const Handler* at,
            Tally tally) {
  chain.tally = tally;
  chain.stop = at;
  chain.refused = true;
}

// After an instruction whose cost is in the tally. `kNext` is the handler of the next,
// if that is known.
template <Handler::Function* kNext = nullptr>
[[gnu::always_inline]] inline void go_on(const Cpu& cpu, Chain& chain, RegisterFile& r,
                                         const Instruction* i, const Handler* at, Tally tally) {
  if (++at == chain.end || is_spent(tally)) [[unlikely]] {
    chain.tally = tally;
    chain.stop = at;
    return;
  }
  Handler::Function* const next = kNext != nullptr ? kNext : at->function;
  KILN_TAIL_CALL next(cpu, chain, r, i + 1, at, tally);
}

void run_rare(const Cpu& cpu, Chain& chain, RegisterFile& r, const Instruction* i,
              const Handler* at, Tally tally) {
  if (!execute_rare(cpu, r, pc_of(cpu, chain, at))) return refuse(cpu, chain, r, i, at, tally);
  KILN_TAIL_CALL go_on(cpu, chain, r, i, at, tally + at->cost);
}

template <size_t kShape, Handler::Function* kNext = nullptr>
void run_operation(const Cpu& cpu, Chain& chain, RegisterFile& r, const Instruction* i,
                   const Handler* at, Tally tally) {
  constexpr Opcode kOpcode = kShapes[kShape].opcode;
  uint64_t target = 0;
  const Outcome outcome =
      execute(cpu, kOpcode, shaped<kShape>(*i), r, pc_of(cpu, chain, at), target);
  if (outcome == Outcome::declines) {
    Handler::Function* const otherwise = kOpcode >= Opcode::fadd ? run_rare : refuse;
    KILN_TAIL_CALL otherwise(cpu, chain, r, i, at, tally);
  }
  tally += at->cost;
  if (outcome == Outcome::goes_on) KILN_TAIL_CALL go_on<kNext>(cpu, chain, r, i, at, tally);

  chain.last_jump = at;
  const bool is_direct = kOpcode <= Opcode::cbnz;
  if (target - chain.jumps_begin >= chain.jumps_bytes || is_spent(tally) ||
      (!is_direct && target % 4 != 0)) {
    chain.tally = tally;
    chain.target = target;
    return;
  }
  const int64_t words =
      is_direct ? i->displacement >> 2 : static_cast<int64_t>(target - pc_of(cpu, chain, at)) >> 2;
  chain.stretch = at += words;
  KILN_TAIL_CALL at->function(cpu, chain, r, i + words, at, tally);
}

[[gnu::always_inline]] inline void transfer(const Instruction& i, RegisterFile& r, uint64_t address,
                                            std::byte* memory) {
  if (!i.stores()) return finish_load(i, r, address, memory);
  stored_bytes(i, r, memory);
  finish_store(i, r, address);
}

// Where a load or store may go ahead, and what it then costs.
struct Granted {
  std::byte* memory = nullptr;
  uint64_t fingerprint_address = 0;
  Tally cost = 0;
};

// Notes the access, if a lease allows it.
[[gnu::always_inline]] inline Granted use_lease(Loan& loan, const Instruction& i, uint64_t pc,
                                                uint64_t address, Cycle now) {
  Lease* lease = loan.leases->find(pc, loan.stack, start_of_line(address));
  const uint64_t bits = bits_in_line(address, i.bytes);
  if (lease == nullptr || bits == 0 || (bits & ~lease->quiet) != 0 || i.is_structure()) return {};
  lease->used |= bits;
  lease->last_use = now;
  if (!i.stores()) loan.last_load = pc;
  if (lease->cached != nullptr) lease->cached->last_use = ++*loan.cache_uses;
  const uint64_t offset = address % kLineBytes;
  return {lease->bytes + offset, lease->fingerprint_address + offset,
          tally_of(lease->cached != nullptr ? loan.cache_cycles : loan.ub_cycles, 1)};
}

[[gnu::noinline]] void run_on_port(const Cpu& cpu, Chain& chain, RegisterFile& r,
                                   const Instruction* i, const Handler* at, Tally tally) {
  if (cpu.port == nullptr) return refuse(cpu, chain, r, i, at, tally);
  cpu.port->load_or_store(*i, pc_of(cpu, chain, at));
  KILN_TAIL_CALL go_on(cpu, chain, r, i, at, tally + at->cost);
}

// Only the copy for any shape keeps a fingerprint, so that the others make no calls.
template <size_t kShape>
[[gnu::noinline]] void run_any_access(const Cpu& cpu, Chain& chain, RegisterFile& r,
                                      const Instruction* i, const Handler* at, Tally tally) {
  const Instruction access = shaped<kShape>(*i);
  const bool fingerprints = access.stores() && cpu.fingerprint != nullptr;
  if (kShape != kAnyShape && fingerprints) {
    KILN_TAIL_CALL run_any_access<kAnyShape>(cpu, chain, r, i, at, tally);
  }
  const uint64_t address = address_of(access, r);
  Granted granted;
  if (cpu.loan != nullptr) {
    granted = use_lease(*cpu.loan, access, pc_of(cpu, chain, at), address,
                        chain.zero_time + (tally >> 32));
  }
  if (granted.memory == nullptr) {
    granted = {cpu.find_writable(address, access.bytes), address, at->cost};
  }
  if (granted.memory == nullptr) {
    const std::byte* constant =
        access.stores() ? nullptr : cpu.find_read_only(address, access.bytes);
    if (constant == nullptr) KILN_TAIL_CALL run_on_port(cpu, chain, r, i, at, tally);
    finish_load(access, r, address, constant);
  } else if (fingerprints) {
    std::array<std::byte, kMaxTransferBytes> bytes;
    transfer(access, r, address, bytes.data());
    store_fingerprinted(*cpu.fingerprint, granted.fingerprint_address, granted.memory,
                        std::span(bytes).first(access.bytes));
  } else {
    transfer(access, r, address, granted.memory);
  }
  KILN_TAIL_CALL go_on(cpu, chain, r, i, at, tally + granted.cost);
}

// Most loads and stores are on the stack, which is the first writable memory.
template <size_t kShape>
void run_access(const Cpu& cpu, Chain& chain, RegisterFile& r, const Instruction* i,
                const Handler* at, Tally tally) {
  const Instruction access = shaped<kShape>(*i);
  const PrivateMemory<std::byte>& stack = cpu.writable[0];
  const uint64_t address = address_of(access, r), offset = address - stack.base;
  if (offset >= stack.bytes.size() || offset + access.bytes > stack.bytes.size() ||
      (access.stores() && cpu.fingerprint != nullptr)) {
    KILN_TAIL_CALL run_any_access<kShape>(cpu, chain, r, i, at, tally);
  }
  transfer(access, r, address, &stack.bytes[offset]);
  KILN_TAIL_CALL go_on(cpu, chain, r, i, at, tally + at->cost);
}

// For one shape: alone, and before a conditional branch.
struct Handlers {
  Handler::Function* alone;
  Handler::Function* before_branch = alone;
};

template <size_t kShape>
constexpr Handlers handlers_of_shape() {
  constexpr Opcode kOpcode = kShapes[kShape].opcode;
  constexpr size_t kBranch = shape_of({.opcode = Opcode::b_cond});
  if constexpr (kOpcode >= Opcode::load && kOpcode <= Opcode::store_structure) {
    return {run_access<kShape>};
  } else if constexpr (kOpcode == Opcode::subs || kOpcode == Opcode::ands) {
    return {run_operation<kShape>, run_operation<kShape, run_operation<kBranch>>};
  } else {
    return {run_operation<kShape>};
  }
}

constexpr auto kHandlers = []<size_t... kShape>(std::index_sequence<kShape...>) {
  return std::array{handlers_of_shape<kShape>()..., Handlers{run_rare}};
}(std::make_index_sequence<kShapes.size()>());

// `code` starts with the instruction.
Handler::Function* handler_of(std::span<const Instruction> code) {
  if (code[0].opcode == Opcode::illegal) return refuse;
  const Handlers& handlers = kHandlers[shape_of(code[0])];
  return code.size() > 1 && code[1].opcode == Opcode::b_cond ? handlers.before_branch
                                                             : handlers.alone;
}

}  // namespace
}  // namespace cpu

Code::Code(uint64_t base, std::span<const uint32_t> words,
           std::span<const isa::a64::Instruction> instructions)
    : base(base), words(words), instructions(instructions) {
  handlers.reserve(instructions.size());
  for (size_t word = 0; word < instructions.size(); ++word) {
    handlers.push_back({cpu::handler_of(instructions.subspan(word)), cpu::tally_of(1, 1)});
    reads_fpsr = reads_fpsr || instructions[word].opcode == isa::a64::Opcode::read_fpsr;
  }
}

void Code::set_cycles(std::span<const uint32_t> by_instruction) {
  for (size_t word = 0; word < handlers.size(); ++word) {
    handlers[word].cost = cpu::tally_of(std::min<Cycle>(by_instruction[word], kMostCyclesEach), 1);
  }
}

Cpu::Progress Cpu::run(RegisterFile& registers, uint64_t pc, const Limits& limits) const {
  const uint64_t begin = std::max(limits.begin, code->base),
                 end = std::min(limits.end, code->end());
  const cpu::Handler* handlers = code->handlers.data();
  Progress progress{.pc = pc};
  while (progress.instructions < limits.instructions && progress.cycles < limits.cycles &&
         progress.pc >= begin && progress.pc < end && progress.pc % 4 == 0) {
    const size_t first = (progress.pc - code->base) / 4;
    const cpu::Tally start = cpu::tally_of(
        cpu::kSpent - std::min(limits.cycles - progress.cycles, cpu::kSpent),
        cpu::kSpent - std::min(limits.instructions - progress.instructions, cpu::kLongestChain));
    // Instructions are counted a stretch at a time.
    cpu::Chain chain{
        .handlers = handlers,
        .end = handlers + (end - code->base) / 4,
        .jumps_begin = begin,
        .jumps_bytes = counts == nullptr ? end - begin : 0,
        .zero_time = (loan != nullptr ? loan->now : 0) + progress.cycles - (start >> 32),
        .stretch = handlers + first};
    handlers[first].function(*this, chain, registers, &code->instructions[first], chain.stretch,
                             start);
    const bool jumped = chain.stop == nullptr || chain.stop == chain.stretch;
    const cpu::Handler* last = jumped ? chain.last_jump : chain.stop - 1;
    if (last == nullptr) break;
    progress.pc = chain.stop == nullptr ? chain.target : cpu::pc_of(*this, chain, chain.stop);
    progress.last_pc = cpu::pc_of(*this, chain, last);
    progress.instructions += static_cast<uint32_t>(chain.tally - start);
    progress.cycles += (chain.tally - start) >> 32;
    if (counts != nullptr) counts->add(first, last + 1 - handlers);
    if (chain.refused) break;
  }
  return progress;
}

}  // namespace kiln::emu
