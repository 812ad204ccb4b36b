#include "emu/cpu/cpu.h"

#include <algorithm>

#include "emu/cpu/fingerprint.h"
#include "emu/cpu/lanes.h"
#include "emu/cpu/transfer.h"
#include "emu/cpu/unicorn.h"

namespace kiln::emu {
namespace cpu {
namespace {

constexpr uint64_t kPageShift = 12;

[[gnu::always_inline]] inline bool load(const Cpu& cpu, const Instruction& i, RegisterFile& r,
                                        uint64_t address) {
  const std::byte* memory = cpu.find_readable(address, i.bytes);
  if (memory != nullptr) finish_load(i, r, address, memory);
  return memory != nullptr;
}

[[gnu::always_inline]] inline bool store(const Cpu& cpu, const Instruction& i, RegisterFile& r) {
  const uint64_t address = address_of(i, r);
  std::byte* memory = cpu.find_writable(address, i.bytes);
  if (memory == nullptr) return false;
  if (cpu.fingerprint != nullptr) *cpu.fingerprint -= fingerprint_of(address, memory, i.bytes);
  stored_bytes(i, r, memory);
  if (cpu.fingerprint != nullptr) *cpu.fingerprint += fingerprint_of(address, memory, i.bytes);
  finish_store(i, r, address);
  return true;
}

// All that is too rare, or too long, for the main switch.
bool run_out_of_line(const Cpu& cpu, const Instruction& i, RegisterFile& r, uint64_t pc) {
  const Code& code = *cpu.code;
  if (i.is_between(Opcode::fadd, Opcode::float_to_general)) {
    if (r.fpcr == 0 && !code.reads_fpsr && run_floats(i, r)) return true;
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

// False, with nothing changed, if the instruction is not for the Cpu alone. It is one flat switch
// because a second dispatch would cost as much as most instructions do.
[[gnu::always_inline]] inline bool execute(const Cpu& cpu, const Instruction& i, RegisterFile& r,
                                           uint64_t pc, uint64_t& next) {
  const uint64_t n = r.x[i.n];
  const auto m = [&] { return r.x[i.m]; };
  const auto second = [&] { return second_operand(i, r); };
  const auto carry = [&] { return r.nzcv >> 1 & 1; };
  const auto give = [&](uint64_t value) { return write_result(i, r, value), true; };
  const auto jump_if = [&](bool taken, uint64_t to) { return next = taken ? to : next, true; };
  const auto call = [&](uint64_t to) { return r.x[reg::kLink] = next, jump_if(true, to); };
  // clang-format off
  switch (i.opcode) {
    case Opcode::nop:     return true;
    case Opcode::add:     return give(n + second());
    case Opcode::sub:     return give(n - second());
    case Opcode::adc:     return give(n + second() + carry());
    case Opcode::adds:    return give(add_setting_flags(r, i.bits, n, second(), 0));
    case Opcode::subs:    return give(add_setting_flags(r, i.bits, n, ~second(), 1));
    case Opcode::adcs:    return give(add_setting_flags(r, i.bits, n, second(), carry()));
    case Opcode::bit_and: return give(n & second());
    case Opcode::ands:    return give(and_setting_flags(r, i.bits, n & second()));
    case Opcode::orr:     return give(n | second());
    case Opcode::eor:     return give(n ^ second());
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
    case Opcode::ccmp:    return compare_if(i, r, ~second(), 1), true;
    case Opcode::ccmn:    return compare_if(i, r, second(), 0), true;
    case Opcode::clz:     return give(leading_zeros(i.bits, n));
    case Opcode::rbit:    return give(reversed_bits(i.bits, n));
    case Opcode::rev:     return give(reversed_bytes(i.bits, n));
    case Opcode::b:       return jump_if(true, i.target(pc));
    case Opcode::b_cond:  return jump_if(holds(i, r), i.target(pc));
    case Opcode::cbz:     return jump_if((n & i.immediate) == 0, i.target(pc));
    case Opcode::cbnz:    return jump_if((n & i.immediate) != 0, i.target(pc));
    case Opcode::br:      return jump_if(true, n);
    case Opcode::ret:     return !cpu.stops_at_calls && jump_if(true, n);
    case Opcode::bl:      return !cpu.stops_at_calls && call(i.target(pc));
    case Opcode::blr:     return !cpu.stops_at_calls && call(n);
    case Opcode::load:
    case Opcode::load_structure:
    case Opcode::load_replicate:  return load(cpu, i, r, address_of(i, r));
    case Opcode::store:
    case Opcode::store_structure: return store(cpu, i, r);
    default:                      return run_out_of_line(cpu, i, r, pc);
  }
  // clang-format on
}

template <bool kCounts>
Cpu::Progress interpret(const Cpu& cpu, RegisterFile& r, uint64_t pc, const Cpu::Limits& limits) {
  const Code& code = *cpu.code;
  const uint64_t begin = std::max(limits.begin, code.base);
  const uint64_t end = std::min(limits.end, code.end());
  if (begin >= end) return {pc};
  const uint64_t first_word = (begin - code.base) / 4, words = (end - begin) / 4;
  const Instruction* instructions = &code.instructions[first_word];
  uint64_t left = limits.instructions, last_pc = 0;
  for (; left != 0; --left) {
    // The rotation takes a misaligned address out of range too.
    const uint64_t index = std::rotr(pc - begin, 2);
    uint64_t next = pc + 4;
    if (index >= words || !execute(cpu, instructions[index], r, pc, next)) break;
    if constexpr (kCounts) cpu.counts->add(first_word + index);
    last_pc = pc;
    pc = next;
  }
  return {pc, last_pc, limits.instructions - left};
}

}  // namespace
}  // namespace cpu

Cpu::Progress Cpu::run(RegisterFile& registers, uint64_t pc, const Limits& limits) const {
  return counts == nullptr ? cpu::interpret<false>(*this, registers, pc, limits)
                           : cpu::interpret<true>(*this, registers, pc, limits);
}

}  // namespace kiln::emu
