#include "isa/a64/register_flow.h"

namespace kiln::isa {
namespace {

using a64::Opcode;

uint64_t consecutive_vectors(unsigned first, unsigned count) {
  uint64_t registers = v_bit(first);
  for (unsigned i = 1; i < count; ++i) registers |= v_bit((first + i) % 32);
  return registers;
}

Flow memory_flow(const a64::Instruction& access) {
  const auto bit = access.simd ? v_bit : x_bit;
  const uint64_t data = access.is_structure() ? consecutive_vectors(access.d, access.registers)
                                              : bit(access.d) | bit(access.a);
  return {.reads = access.stores() ? data : 0,
          .writes = access.stores() ? x_bit(access.status) : data,
          .addresses = x_bit(access.n) | x_bit(access.m),
          .stepped = access.indexing == a64::Indexing::offset ? 0 : x_bit(access.n)};
}

uint64_t flags_read(Opcode opcode) {
  switch (opcode) {
    case Opcode::adc:
    case Opcode::adcs:
    case Opcode::csel:
    case Opcode::ccmp:
    case Opcode::ccmn:
    case Opcode::read_flags:
    case Opcode::b_cond:
    case Opcode::fcsel:
    case Opcode::fccmp:
      return kFlags;
    default:
      return 0;
  }
}

uint64_t flags_written(Opcode opcode) {
  switch (opcode) {
    case Opcode::adds:
    case Opcode::subs:
    case Opcode::adcs:
    case Opcode::ands:
    case Opcode::ccmp:
    case Opcode::ccmn:
    case Opcode::write_flags:
    case Opcode::fcmp:
    case Opcode::fccmp:
      return kFlags;
    default:
      return 0;
  }
}

Flow vector_flow(const a64::Instruction& i) {
  switch (i.opcode) {
    case Opcode::general_to_float:
    case Opcode::dup_general:
    case Opcode::other_from_general:
      return {x_bit(i.n), v_bit(i.d)};
    case Opcode::ins_general:
      return {x_bit(i.n) | v_bit(i.d), v_bit(i.d)};
    case Opcode::ins_lane:
      return {v_bit(i.n) | v_bit(i.d), v_bit(i.d)};
    case Opcode::float_to_general:
    case Opcode::lane_to_general:
    case Opcode::other_to_general:
      return {v_bit(i.n), x_bit(i.d)};
    default:
      return {consecutive_vectors(i.n, i.registers) | v_bit(i.m) | v_bit(i.a), v_bit(i.d)};
  }
}

}  // namespace

Flow flow_of(const a64::Instruction& i) {
  if (i.opcode == Opcode::illegal) return {};
  if (i.is_between(Opcode::load_literal, Opcode::store_structure)) return memory_flow(i);
  Flow flow = i.opcode >= Opcode::fadd ? vector_flow(i)
                                       : Flow{x_bit(i.n) | x_bit(i.m) | x_bit(i.a), x_bit(i.d)};
  flow.reads |= flags_read(i.opcode);
  flow.writes |= flags_written(i.opcode);
  flow.steers = i.is_between(Opcode::b_cond, Opcode::ret);
  return flow;
}

}  // namespace kiln::isa
