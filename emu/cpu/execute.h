// What the instructions that touch only registers do.
#pragma once

#include <cmath>
#include <functional>

#include "emu/cpu/cpu.h"
#include "emu/cpu/integer.h"

namespace kiln::emu::cpu {

enum class Outcome : uint8_t { goes_on, jumps, declines };

constexpr Outcome goes_on_if(bool done) { return done ? Outcome::goes_on : Outcome::declines; }

inline bool host_may_compute(const Cpu& cpu, const RegisterFile& r) {
  return r.fpcr == 0 && !cpu.code->reads_fpsr;
}

// The commonest arithmetic, on one `float`.
template <class Operation>
[[gnu::always_inline]] inline bool run_float(const Cpu& cpu, const Instruction& i,
                                             RegisterFile& r) {
  if (!host_may_compute(cpu, r)) return false;
  const auto value_of = [&](unsigned number) {
    return std::bit_cast<float>(static_cast<uint32_t>(r.v[number][0]));
  };
  const float result = Operation()(value_of(i.n), value_of(i.m));
  if (std::isnan(result)) return false;
  r.v[i.d] = {std::bit_cast<uint32_t>(result), 0};
  return true;
}

// It declines, with nothing changed, whatever is rare or long. The opcode is given apart, so that a
// shape's copy is cut down to its own case before it is optimised.
[[gnu::always_inline]] inline Outcome execute(const Cpu& cpu, Opcode opcode, const Instruction& i,
                                              RegisterFile& r, uint64_t pc, uint64_t& target) {
  using enum Outcome;
  constexpr uint64_t kPageShift = 12;
  const uint64_t n = r.x[i.n];
  const auto m = [&] { return r.x[i.m]; };
  const auto carry = [&] { return r.nzcv >> 1 & 1; };
  const auto give = [&](uint64_t value) { return write_result(i, r, value), goes_on; };
  const auto jump = [&](uint64_t to) { return target = to, jumps; };
  const auto call = [&](uint64_t to) {
    if (cpu.calls != nullptr && !cpu.calls->enter_call(pc + 4)) return declines;
    return r.x[reg::kLink] = pc + 4, jump(to);
  };
  const auto go_back = [&] {
    if (cpu.calls != nullptr) cpu.calls->leave_call();
    return jump(n);
  };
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
    case Opcode::fadd:    return goes_on_if(run_float<std::plus<>>(cpu, i, r));
    case Opcode::fsub:    return goes_on_if(run_float<std::minus<>>(cpu, i, r));
    case Opcode::fmul:    return goes_on_if(run_float<std::multiplies<>>(cpu, i, r));
    case Opcode::fdiv:    return goes_on_if(run_float<std::divides<>>(cpu, i, r));
    case Opcode::b:       return jump(i.target(pc));
    case Opcode::b_cond:  return holds(i, r) ? jump(i.target(pc)) : goes_on;
    case Opcode::cbz:     return (n & i.immediate) == 0 ? jump(i.target(pc)) : goes_on;
    case Opcode::cbnz:    return (n & i.immediate) != 0 ? jump(i.target(pc)) : goes_on;
    case Opcode::br:      return jump(n);
    case Opcode::ret:     return go_back();
    case Opcode::bl:      return call(i.target(pc));
    case Opcode::blr:     return call(n);
    default:              return declines;
  }
  // clang-format on
}

}  // namespace kiln::emu::cpu
