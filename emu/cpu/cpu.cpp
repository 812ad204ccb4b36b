#include "emu/cpu/cpu.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "emu/cpu/fingerprint.h"
#include "emu/cpu/lanes.h"
#include "emu/cpu/shapes.h"
#include "emu/cpu/transfer.h"
#include "emu/cpu/unicorn.h"

namespace kiln::emu {
namespace cpu {
namespace {

constexpr uint64_t kPageShift = 12;

// Whether any transfer from this address stays in the first writable memory, which is the stack. It
// takes one comparison, and leaves the last bytes to the exact test.
bool is_well_inside_stack(const Cpu& cpu, uint64_t address) {
  const PrivateMemory<std::byte>& stack = cpu.writable[0];
  return (address - stack.base) / kMaxTransferBytes + 1 < stack.bytes.size() / kMaxTransferBytes;
}

std::byte* in_stack(const Cpu& cpu, uint64_t address) {
  return cpu.writable[0].bytes.data() + (address - cpu.writable[0].base);
}

[[gnu::always_inline]] inline bool load(const Cpu& cpu, const Instruction& i, RegisterFile& r,
                                        uint64_t address) {
  if (is_well_inside_stack(cpu, address)) [[likely]] {
    finish_load(i, r, address, in_stack(cpu, address));
    return true;
  }
  const std::byte* memory = cpu.find_readable(address, i.bytes);
  if (memory != nullptr) [[likely]]
    finish_load(i, r, address, memory);
  return memory != nullptr;
}

[[gnu::always_inline]] inline bool store(const Cpu& cpu, const Instruction& i, RegisterFile& r) {
  const uint64_t address = address_of(i, r);
  const bool on_stack = is_well_inside_stack(cpu, address);
  std::byte* memory = on_stack ? in_stack(cpu, address) : cpu.find_writable(address, i.bytes);
  if (!on_stack && memory == nullptr) return false;
  if (cpu.fingerprint == nullptr) [[likely]] {
    stored_bytes(i, r, memory);
  } else {
    std::array<std::byte, kMaxTransferBytes> bytes;
    stored_bytes(i, r, bytes.data());
    store_fingerprinted(*cpu.fingerprint, address, memory, std::span(bytes).first(i.bytes));
  }
  finish_store(i, r, address);
  return true;
}

bool host_may_compute(const Cpu& cpu, const RegisterFile& r) {
  return r.fpcr == 0 && !cpu.code->reads_fpsr;
}

// All that is too rare, or too long, for the main switch.
[[gnu::noinline]] bool run_out_of_line(const Cpu& cpu, RegisterFile& r, uint64_t pc) {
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
    case Opcode::load_literal: return load(cpu, i, r, i.target(pc));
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

// The commonest arithmetic, on one `float`, with no call.
template <class Operation>
[[gnu::always_inline]] inline bool run_float(const Cpu& cpu, const Instruction& i, RegisterFile& r,
                                             uint64_t pc) {
  const auto value_of = [&](unsigned number) {
    return std::bit_cast<float>(static_cast<uint32_t>(r.v[number][0]));
  };
  if (i.bits == 32 && host_may_compute(cpu, r)) {
    const float result = Operation()(value_of(i.n), value_of(i.m));
    if (!std::isnan(result)) return r.v[i.d] = {std::bit_cast<uint32_t>(result), 0}, true;
  }
  return run_out_of_line(cpu, r, pc);
}

enum class Outcome : uint8_t { goes_on, jumps, refuses };

Outcome goes_on_if(bool done) { return done ? Outcome::goes_on : Outcome::refuses; }

// It refuses, with nothing changed, an instruction that is not for the Cpu alone. The opcode is
// given apart, so that a shape's copy is cut down to its own case before it is optimised.
[[gnu::always_inline]] inline Outcome execute(const Cpu& cpu, Opcode opcode, const Instruction& i,
                                              RegisterFile& r, uint64_t pc, uint64_t& target) {
  using enum Outcome;
  const uint64_t n = r.x[i.n];
  const auto m = [&] { return r.x[i.m]; };
  const auto carry = [&] { return r.nzcv >> 1 & 1; };
  const auto give = [&](uint64_t value) { return write_result(i, r, value), goes_on; };
  const auto jump = [&](uint64_t to) { return target = to, jumps; };
  const auto call = [&](uint64_t to) { return r.x[reg::kLink] = pc + 4, jump(to); };
  // clang-format off
  switch (opcode) {
    case Opcode::nop:     return goes_on;
    case Opcode::add:     return give(n + second_operand(i, r));
    case Opcode::sub:     return give(n - second_operand(i, r));
    case Opcode::adc:     return give(n + second_operand(i, r) + carry());
    case Opcode::adds:    return give(add_setting_flags(r, i.bits, n, second_operand(i, r), 0));
    case Opcode::subs:    return give(subtract_setting_flags(r, i.bits, n, second_operand(i, r)));
    case Opcode::adcs:    return give(add_setting_flags(r, i.bits, n, second_operand(i, r), carry()));
    case Opcode::bit_and: return give(n & second_operand(i, r));
    case Opcode::ands:    return give(and_setting_flags(r, i.bits, n & second_operand(i, r)));
    case Opcode::orr:     return give(n | second_operand(i, r));
    case Opcode::eor:     return give(n ^ second_operand(i, r));
    case Opcode::movk:    return give((n & ~(uint64_t{0xffff} << i.up)) | i.immediate);
    case Opcode::adr:     return give(i.target(pc));
    case Opcode::adrp:    return give(i.target(pc >> kPageShift) << kPageShift);
    case Opcode::ubfm:    return give(unsigned_field(i, n));
    case Opcode::sbfm:    return give(signed_field(i, n));
    case Opcode::bfm:     return give(unsigned_field(i, n) | (r.x[i.a] & ~i.immediate));
    case Opcode::extr:    return give(extracted(i, n, m()));
    case Opcode::shift:   return give(modified(n, i.modifier, m() & (i.bits - 1U), i.bits));
    case Opcode::udiv:    return give(unsigned_quotient(i.bits, n, m()));
    case Opcode::sdiv:    return give(signed_quotient(i.bits, n, m()));
    case Opcode::madd:    return give(r.x[i.a] + n * m());
    case Opcode::msub:    return give(r.x[i.a] - n * m());
    case Opcode::maddl:   return give(r.x[i.a] + long_product(i, n, m()));
    case Opcode::msubl:   return give(r.x[i.a] - long_product(i, n, m()));
    case Opcode::smulh:   return give(signed_high_product(n, m()));
    case Opcode::umulh:   return give(unsigned_high_product(n, m()));
    case Opcode::csel:    return give(holds(i, r) ? n : (m() ^ i.immediate) + i.up);
    case Opcode::ccmp:    return compare_if(i, r, ~second_operand(i, r), 1), goes_on;
    case Opcode::ccmn:    return compare_if(i, r, second_operand(i, r), 0), goes_on;
    case Opcode::clz:     return give(leading_zeros(i.bits, n));
    case Opcode::rbit:    return give(reversed_bits(i.bits, n));
    case Opcode::rev:     return give(reversed_bytes(i.bits, n));
    case Opcode::fadd:    return goes_on_if(run_float<std::plus<>>(cpu, i, r, pc));
    case Opcode::fsub:    return goes_on_if(run_float<std::minus<>>(cpu, i, r, pc));
    case Opcode::fmul:    return goes_on_if(run_float<std::multiplies<>>(cpu, i, r, pc));
    case Opcode::b:       return jump(i.target(pc));
    case Opcode::b_cond:  return holds(i, r) ? jump(i.target(pc)) : goes_on;
    case Opcode::cbz:     return (n & i.immediate) == 0 ? jump(i.target(pc)) : goes_on;
    case Opcode::cbnz:    return (n & i.immediate) != 0 ? jump(i.target(pc)) : goes_on;
    case Opcode::br:      return jump(n);
    case Opcode::ret:     return cpu.stops_at_calls ? refuses : jump(n);
    case Opcode::bl:      return cpu.stops_at_calls ? refuses : call(i.target(pc));
    case Opcode::blr:     return cpu.stops_at_calls ? refuses : call(n);
    case Opcode::load:
    case Opcode::load_structure:
    case Opcode::load_replicate:  return goes_on_if(load(cpu, i, r, address_of(i, r)));
    case Opcode::store:
    case Opcode::store_structure: return goes_on_if(store(cpu, i, r));
    default:                      return goes_on_if(run_out_of_line(cpu, r, pc));
  }
  // clang-format on
}

[[gnu::noinline]] Outcome execute_any(const Cpu& cpu, const Instruction& i, RegisterFile& r,
                                      uint64_t pc, uint64_t& target) {
  return execute(cpu, i.opcode, i, r, pc, target);
}

// The chain of tests compiles to one jump through a table.
template <size_t... kIndex>
[[gnu::always_inline]] inline Outcome execute_shape(std::index_sequence<kIndex...>, size_t shape,
                                                    const Cpu& cpu, const Instruction& i,
                                                    RegisterFile& r, uint64_t pc,
                                                    uint64_t& target) {
  Outcome outcome = Outcome::refuses;
  const bool has_shape =
      ((shape == kIndex &&
        (outcome = execute(cpu, kShapes[kIndex].opcode, kShapes[kIndex].impose(i), r, pc, target),
         true)) ||
       ...);
  if (has_shape || i.opcode == Opcode::illegal) return outcome;
  uint64_t its_target = 0;  // keeps `target` out of memory
  outcome = execute_any(cpu, i, r, pc, its_target);
  target = its_target;
  return outcome;
}

}  // namespace
}  // namespace cpu

Code::Code(uint64_t base, std::span<const uint32_t> words,
           std::span<const isa::a64::Instruction> instructions)
    : base(base), words(words), instructions(instructions) {
  shapes.reserve(instructions.size());
  for (const isa::a64::Instruction& instruction : instructions) {
    shapes.push_back(cpu::shape_of(instruction));
    reads_fpsr = reads_fpsr || instruction.opcode == isa::a64::Opcode::read_fpsr;
  }
}

[[gnu::noinline]] void RunCounts::add(size_t first, size_t end) {
  for (size_t word = first; word < end; ++word) add(word);
}

[[gnu::noinline]] const std::byte* Cpu::find_read_only(uint64_t address, uint64_t bytes) const {
  for (const auto& memory : read_only) {
    if (const std::byte* found = memory.find(address, bytes)) return found;
  }
  return nullptr;
}

// The limits are looked at once for each straight stretch of code, and not for each instruction.
Cpu::Progress Cpu::run(RegisterFile& registers, uint64_t pc, const Limits& limits) const {
  using cpu::Outcome;
  const uint64_t base = code->base;
  const uint64_t begin = std::max(limits.begin, base), end = std::min(limits.end, code->end());
  const isa::a64::Instruction* instructions = code->instructions.data();
  const uint8_t* shapes = code->shapes.data();
  uint64_t left = limits.instructions, last_pc = 0;
  Outcome outcome = Outcome::jumps;
  while (outcome == Outcome::jumps && left != 0 && pc >= begin && pc < end && pc % 4 == 0) {
    const size_t first = (pc - base) / 4, stop = first + std::min(left, (end - pc) / 4);
    size_t word = first;
    do {
      outcome = cpu::execute_shape(std::make_index_sequence<cpu::kShapes.size()>(), shapes[word],
                                   *this, instructions[word], registers, base + 4 * word, pc);
    } while (outcome == Outcome::goes_on && ++word != stop);
    if (outcome == Outcome::jumps) {
      ++word;
    } else {
      pc = base + 4 * word;
    }
    left -= word - first;
    if (word != first) last_pc = base + 4 * (word - 1);
    if (counts != nullptr) counts->add(first, word);
  }
  return {pc, last_pc, limits.instructions - left};
}

}  // namespace kiln::emu
