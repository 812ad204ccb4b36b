// Threaded code: each instruction has a *handler*, which does its work and then jumps straight to
// the handler of the next. So the host guesses each of those jumps apart, and a chain of handlers
// keeps its position and its budget in the host's registers.
#include "emu/cpu/cpu.h"

#include <algorithm>
#include <utility>

#include "emu/cpu/chain.h"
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
namespace {

template <size_t kShape>
[[gnu::always_inline]] inline Instruction shaped(const Instruction& i) {
  return kShapes[kShape].impose(i);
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

KILN_HANDLER void refuse(const Cpu&, Chain& chain, RegisterFile&, const Instruction*,
                         const Handler* at, Tally tally) {
  chain.tally = tally;
  chain.stop = at;
}

// After an instruction whose cost is in the tally. `kNext` is the handler of the next,
// if that is known.
template <Handler::Function* kNext = nullptr>
[[gnu::always_inline]] inline KILN_HANDLER void go_on(const Cpu& cpu, Chain& chain, RegisterFile& r,
                                                      const Instruction* i, const Handler* at,
                                                      Tally tally) {
  if (++at == chain.end || is_spent(tally)) [[unlikely]] {
    chain.tally = tally;
    chain.stop = at;
    return;
  }
  Handler::Function* const next = kNext != nullptr ? kNext : at->function;
  KILN_TAIL_CALL next(cpu, chain, r, i + 1, at, tally);
}

// After an instruction whose cost is in the tally.
[[gnu::always_inline]] inline bool ends_at_jump(Chain& chain, const Handler* at, Tally tally,
                                                uint64_t target) {
  chain.last_jump = at;
  if (target - chain.jumps_begin < chain.jumps_bytes && !is_spent(tally)) [[likely]]
    return false;
  chain.tally = tally;
  chain.target = target;
  return true;
}

[[gnu::noinline]] KILN_HANDLER void run_npu(const Cpu& cpu, Chain& chain, RegisterFile& r,
                                            const Instruction* i, const Handler* at, Tally tally) {
  const auto [bytes, goes_on] = cpu.npu->run_npu(chain.pc_of(at), chain.zero_time + (tally >> 32));
  if (bytes == 0) return refuse(cpu, chain, r, i, at, tally);
  if (!goes_on) chain.jumps_bytes = 0;
  tally += at->cost;
  if (ends_at_jump(chain, at, tally, chain.pc_of(at) + bytes)) return;
  chain.stretch = at += bytes / 4;
  KILN_TAIL_CALL at->function(cpu, chain, r, i + bytes / 4, at, tally);
}

KILN_HANDLER void offer_to_port(const Cpu& cpu, Chain& chain, RegisterFile& r, const Instruction* i,
                                const Handler* at, Tally tally) {
  if (cpu.npu == nullptr) return refuse(cpu, chain, r, i, at, tally);
  KILN_TAIL_CALL run_npu(cpu, chain, r, i, at, tally);
}

KILN_HANDLER void run_rare(const Cpu& cpu, Chain& chain, RegisterFile& r, const Instruction* i,
                           const Handler* at, Tally tally) {
  if (!execute_rare(cpu, r, chain.pc_of(at))) return refuse(cpu, chain, r, i, at, tally);
  KILN_TAIL_CALL go_on(cpu, chain, r, i, at, tally + at->cost);
}

template <size_t kShape, Handler::Function* kNext = nullptr>
KILN_HANDLER void run_operation(const Cpu& cpu, Chain& chain, RegisterFile& r, const Instruction* i,
                                const Handler* at, Tally tally) {
  constexpr Opcode kOpcode = kShapes[kShape].opcode;
  uint64_t target = 0;
  const Outcome outcome = execute(cpu, kOpcode, shaped<kShape>(*i), r, chain.pc_of(at), target);
  if (outcome == Outcome::declines) {
    Handler::Function* const otherwise = kOpcode >= Opcode::fadd ? run_rare : refuse;
    KILN_TAIL_CALL otherwise(cpu, chain, r, i, at, tally);
  }
  tally += at->cost;
  if (outcome == Outcome::goes_on) KILN_TAIL_CALL go_on<kNext>(cpu, chain, r, i, at, tally);

  const bool is_direct = kOpcode <= Opcode::cbnz;
  if (!is_direct && target % 4 != 0) chain.jumps_bytes = 0;
  if (ends_at_jump(chain, at, tally, target)) return;
  const int64_t words =
      is_direct ? i->displacement >> 2 : static_cast<int64_t>(target - chain.pc_of(at)) >> 2;
  chain.stretch = at += words;
  KILN_TAIL_CALL at->function(cpu, chain, r, i + words, at, tally);
}

[[gnu::always_inline]] inline void transfer(const Instruction& i, RegisterFile& r, uint64_t address,
                                            std::byte* memory) {
  if (!i.stores()) return finish_load(i, r, address, memory);
  stored_bytes(i, r, memory);
  finish_store(i, r, address);
}

[[gnu::always_inline]] inline void transfer_fingerprinted(const Cpu& cpu, const Instruction& i,
                                                          RegisterFile& r, uint64_t address,
                                                          std::byte* memory,
                                                          uint64_t fingerprint_address) {
  if (!i.stores() || cpu.fingerprint == nullptr) return transfer(i, r, address, memory);
  *cpu.fingerprint -= fingerprint_of(fingerprint_address, memory, i.bytes);
  transfer(i, r, address, memory);
  *cpu.fingerprint += fingerprint_of(fingerprint_address, memory, i.bytes);
}

// A load or store goes through these handlers from the last to the first, until one can make it.
// Apart, each needs few of the host's registers.

template <size_t kShape>
[[gnu::noinline]] KILN_HANDLER void run_shared(const Cpu& cpu, Chain& chain, RegisterFile& r,
                                               const Instruction* i, const Handler* at,
                                               Tally tally) {
  const Instruction access = shaped<kShape>(*i);
  const uint64_t address = address_of(access, r);
  std::array<std::byte, kMaxTransferBytes> bytes;
  if (access.stores()) {
    stored_bytes(access, r, bytes.data());
    cpu.shared->store(*i, chain.pc_of(at), address, bytes.data());
    finish_store(access, r, address);
  } else {
    cpu.shared->load(*i, chain.pc_of(at), address, bytes.data());
    finish_load(access, r, address, bytes.data());
  }
  KILN_TAIL_CALL go_on(cpu, chain, r, i, at, tally + at->cost);
}

template <size_t kShape>
[[gnu::noinline]] KILN_HANDLER void run_private(const Cpu& cpu, Chain& chain, RegisterFile& r,
                                                const Instruction* i, const Handler* at,
                                                Tally tally) {
  const Instruction access = shaped<kShape>(*i);
  const uint64_t address = address_of(access, r);
  const auto& [stack, globals] = cpu.writable;
  if (const bool global = globals.holds(address, access.bytes);
      global || stack.holds(address, access.bytes)) {
    transfer_fingerprinted(cpu, access, r, address, (global ? globals : stack).at(address),
                           address);
  } else if (const std::byte* constant =
                 access.stores() ? nullptr : cpu.find_read_only(address, access.bytes)) {
    finish_load(access, r, address, constant);
  } else {
    Handler::Function* const otherwise = cpu.shared != nullptr ? run_shared<kShape> : refuse;
    KILN_TAIL_CALL otherwise(cpu, chain, r, i, at, tally);
  }
  KILN_TAIL_CALL go_on(cpu, chain, r, i, at, tally + at->cost);
}

template <size_t kShape>
[[gnu::noinline]] KILN_HANDLER void run_leased(const Cpu& cpu, Chain& chain, RegisterFile& r,
                                               const Instruction* i, const Handler* at,
                                               Tally tally) {
  const Instruction access = shaped<kShape>(*i);
  const uint64_t address = address_of(access, r);
  Loan& loan = *cpu.loan;
  Lease* lease = loan.leases->find_among_some(chain.pc_of(at), *loan.stack, start_of_line(address));
  const uint64_t bits = bits_in_line(address, access.bytes);
  if (lease == nullptr || bits == 0 || (bits & ~lease->quiet) != 0 || access.is_structure()) {
    KILN_TAIL_CALL run_private<kShape>(cpu, chain, r, i, at, tally);
  }
  lease->used |= bits;
  lease->last_use = chain.zero_time + (tally >> 32);
  if (!access.stores()) loan.last_load = lease;
  if (lease->cached != nullptr) lease->cached->last_use = ++*loan.cache_uses;
  tally += tally_of(lease->cached != nullptr ? loan.cache_cycles : loan.ub_cycles, 1);
  const uint64_t offset = address % kLineBytes;
  transfer_fingerprinted(cpu, access, r, address, lease->bytes + offset,
                         lease->fingerprint_address + offset);
  KILN_TAIL_CALL go_on(cpu, chain, r, i, at, tally);
}

// Most are on the stack, which is the first writable memory.
template <size_t kShape>
KILN_HANDLER void run_access(const Cpu& cpu, Chain& chain, RegisterFile& r, const Instruction* i,
                             const Handler* at, Tally tally) {
  const Instruction access = shaped<kShape>(*i);
  const PrivateMemory<std::byte>& stack = cpu.writable[0];
  const uint64_t address = address_of(access, r), offset = address - stack.base;
  if (offset >= stack.bytes.size() && cpu.loan != nullptr) {
    KILN_TAIL_CALL run_leased<kShape>(cpu, chain, r, i, at, tally);
  }
  if (offset >= stack.bytes.size() || offset + access.bytes > stack.bytes.size() ||
      (access.stores() && cpu.fingerprint != nullptr)) {
    KILN_TAIL_CALL run_private<kShape>(cpu, chain, r, i, at, tally);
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
  if (code[0].opcode == Opcode::illegal) return offer_to_port;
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

// Instructions are counted a stretch at a time, and the passes of a loop together.
Cpu::Progress Cpu::run(RegisterFile& registers, uint64_t pc, const Limits& limits) const {
  Progress whole{.pc = pc};
  uint64_t first_pc = 0;  // of the stretch that ends at `whole.last_pc`
  uint32_t passes = 0;
  const auto count = [&] {
    for (uint64_t at = first_pc; passes != 0 && at <= whole.last_pc; at += 4) {
      counts->add((at - code->base) / 4, passes);
    }
    passes = 0;
  };
  for (Limits left = limits;;) {
    const Progress part = cpu::run_chain(*this, registers, whole.pc, left, 0, counts == nullptr);
    if (part.instructions == 0) break;
    if (counts != nullptr) {
      if (whole.pc != first_pc || part.last_pc != whole.last_pc) count();
      first_pc = whole.pc;
      ++passes;
    }
    whole = {part.pc, part.last_pc, whole.instructions + part.instructions,
             whole.cycles + part.cycles};
    left.instructions -= part.instructions;
    left.cycles -= std::min(left.cycles, part.cycles);
  }
  count();
  return whole;
}

}  // namespace kiln::emu
