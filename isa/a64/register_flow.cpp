#include "isa/a64/register_flow.h"

#include "isa/support/arithmetic.h"

namespace kiln::isa {
namespace {

// Errs on the side of reading too much: SIMD forms count their destination as read.
Flow simd_flow(uint32_t word, uint64_t d, uint64_t n, uint64_t m) {
  const bool scalar_float = (word & 0x5e000000) == 0x1e000000;
  const bool converts = scalar_float && bit_field(word, 24, 1) == 0 &&
                        (bit_field(word, 21, 1) == 0 || bit_field(word, 10, 6) == 0);
  if (converts) {
    const uint64_t opcode = bit_field(word, 16, 3);
    const bool from_integer = opcode == 2 || opcode == 3 || opcode == 7;
    return from_integer ? Flow{x_bit(n), v_bit(d)} : Flow{v_bit(n), x_bit(d)};
  }
  if (scalar_float && bit_field(word, 24, 1) == 0) {
    if (bit_field(word, 10, 4) == 8 || bit_field(word, 10, 2) == 1) {
      return {v_bit(n) | v_bit(m) | (bit_field(word, 10, 1) != 0 ? kFlags : 0), kFlags};
    }
    return {v_bit(n) | v_bit(m) | (bit_field(word, 10, 2) == 3 ? kFlags : 0), v_bit(d)};
  }
  if ((word & 0xbfe08400) == 0x0e000400) {
    const uint64_t opcode = bit_field(word, 11, 4);
    if (opcode == 5 || opcode == 7) return {v_bit(n), x_bit(d)};
    if (opcode == 1 || opcode == 3) return {x_bit(n) | v_bit(d), v_bit(d)};
  }
  return {v_bit(n) | v_bit(m) | v_bit(d) | (scalar_float ? v_bit(bit_field(word, 10, 5)) : 0),
          v_bit(d)};
}

Flow register_flow(uint32_t word, uint64_t d, uint64_t n, uint64_t m) {
  const uint64_t sets_flags = bit_field(word, 29, 1) != 0 ? kFlags : 0;
  if ((word & 0x1f000000) == 0x0a000000) {
    return {x_bit(n) | x_bit(m), x_bit(d) | (bit_field(word, 29, 2) == 3 ? kFlags : 0)};
  }
  if ((word & 0x1f000000) == 0x0b000000) return {x_bit(n) | x_bit(m), x_bit(d) | sets_flags};
  if ((word & 0x1f000000) == 0x1b000000) {
    return {x_bit(n) | x_bit(m) | x_bit(bit_field(word, 10, 5)), x_bit(d)};
  }
  if ((word & 0x1fe00000) == 0x1a400000) {
    return {x_bit(n) | (bit_field(word, 11, 1) == 0 ? x_bit(m) : 0) | kFlags, kFlags};
  }
  if ((word & 0x1fe00000) == 0x1ac00000) {
    return {x_bit(n) | (bit_field(word, 30, 1) == 0 ? x_bit(m) : 0), x_bit(d)};
  }
  return {x_bit(n) | x_bit(m) | kFlags, x_bit(d) | sets_flags};
}

Flow immediate_flow(uint32_t word, uint64_t d, uint64_t n, uint64_t m) {
  const uint64_t opc = bit_field(word, 29, 2);
  switch (bit_field(word, 23, 3)) {
    case 2:
      return {x_bit(n), x_bit(d) | (opc % 2 == 1 ? kFlags : 0)};
    case 4:
      return {x_bit(n), x_bit(d) | (opc == 3 ? kFlags : 0)};
    case 5:
      return {opc == 3 ? x_bit(d) : 0, x_bit(d)};
    case 6:
      return {x_bit(n) | (opc == 1 ? x_bit(d) : 0), x_bit(d)};
    case 7:
      return {x_bit(n) | x_bit(m), x_bit(d)};
    default:
      return {0, x_bit(d)};
  }
}

}  // namespace

Flow flow_of(uint32_t word) {
  const uint64_t d = bit_field(word, 0, 5), n = bit_field(word, 5, 5), m = bit_field(word, 16, 5);
  if ((word & 0x0e000000) == 0x0e000000) return simd_flow(word, d, n, m);
  if ((word & 0x0e000000) == 0x0a000000) return register_flow(word, d, n, m);
  if ((word & 0x1c000000) == 0x10000000) return immediate_flow(word, d, n, m);
  if ((word & 0x3b000000) == 0x18000000)
    return {0, bit_field(word, 26, 1) != 0 ? v_bit(d) : x_bit(d)};
  if ((word & 0xff000000) == 0x54000000) return {kFlags, 0, true};
  if ((word & 0x7c000000) == 0x34000000) return {x_bit(d), 0, true};
  if ((word & 0xfe000000) == 0xd6000000) return {x_bit(n), 0, true};
  if ((word & 0xffffffe0) == 0xd53b4200) return {kFlags, x_bit(d)};
  if ((word & 0xffffffe0) == 0xd51b4200) return {x_bit(d), kFlags};
  return {};
}

}  // namespace kiln::isa
