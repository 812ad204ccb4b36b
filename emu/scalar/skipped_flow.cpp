// In a timing-only run, follows the values that scalar code loads from skipped payloads. It may
// compute with them and store them, but not branch on them or make addresses or operands of them.
#include <cstring>

#include "emu/machine/skipped_data.h"
#include "emu/scalar/scalar_unit.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu {
namespace {

// Bits of CoreState::unknown_registers: X0 to X30, the flags, then V0 to V31.
constexpr uint64_t kFlags = uint64_t{1} << 31;
constexpr uint64_t x_bit(uint64_t number) { return number >= 31 ? 0 : uint64_t{1} << number; }
constexpr uint64_t v_bit(uint64_t number) { return uint64_t{1} << (32 + number % 32); }

struct Flow {
  uint64_t reads = 0;
  uint64_t writes = 0;
  bool steers = false;
};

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

void assign(uint64_t& unknown, uint64_t registers, bool skipped) {
  unknown = skipped ? unknown | registers : unknown & ~registers;
}

}  // namespace

void ScalarUnit::follow_skipped_data(Slot slot) {
  uint64_t& unknown = core_->unknown_registers;
  if (slot.kind == Slot::Kind::load_store) {
    const LoadStore& access = program_->load_store(slot);
    const bool indexed = access.indexing == LoadStore::Indexing::by_register;
    if ((unknown & (x_bit(access.base) | (indexed ? x_bit(access.index) : 0))) != 0) {
      refuse_timing_only(chip_, origin(), "an address");
    }
  } else if (slot.kind == Slot::Kind::npu) {
    const NpuSite& site = program_->npu(slot);
    if (site.fault) return;
    for (size_t i = 0; i < site.instruction.arguments.size(); ++i) {
      const isa::Argument& argument = site.instruction.arguments[i];
      const isa::OperandKind kind = site.instruction.op->operands[i].kind;
      // An element value does not change what a command costs.
      if (kind == isa::OperandKind::result || kind == isa::OperandKind::number) continue;
      if (argument.source == isa::Source::x_register &&
          (unknown & x_bit(static_cast<uint64_t>(argument.value))) != 0) {
        refuse_timing_only(chip_, origin(), "an operand of " + site.mnemonic);
      }
    }
  } else if (const std::byte* code = program_->constants(core_->pc, 4)) {
    uint32_t word = 0;
    std::memcpy(&word, code, sizeof word);
    const Flow flow = flow_of(word);
    const bool skipped = (unknown & flow.reads) != 0;
    if (skipped && flow.steers) refuse_timing_only(chip_, origin(), "control flow");
    assign(unknown, flow.writes, skipped);
  }
}

void ScalarUnit::note_skipped_access(const LoadStore& access, uint64_t address) {
  Region region = shared_region(address, access.bytes).value_or(Region{Space::local, address});
  region.owner = owner_of(region.space, id_);
  const uint64_t begin = skipped_key(region), end = begin + access.bytes;
  const auto bit = access.simd ? v_bit : x_bit;
  uint64_t registers =
      bit(access.first) | (access.second == LoadStore::kNone ? 0 : bit(access.second));
  for (unsigned i = 1; access.structure && i < 4; ++i) registers |= v_bit(access.first + i);
  uint64_t& unknown = core_->unknown_registers;
  RangeSet& skipped = chip_.state.skipped;
  if (access.stores && (unknown & registers) != 0) {
    skipped.add(begin, end);
  } else if (access.stores) {
    skipped.remove(begin, end);
  } else if (skipped.touches(begin, end)) {
    unknown |= registers;
    pay_attention();
  } else if (!access.structure) {
    unknown &= ~registers;
  }
}

void ScalarUnit::note_result(unsigned x_register, const Region* loaded_from) {
  if (!chip_.options.timing_only) return;
  const uint64_t begin = loaded_from == nullptr ? 0 : skipped_key(*loaded_from);
  const bool skipped = begin != 0 && chip_.state.skipped.touches(begin, begin + loaded_from->run);
  assign(core_->unknown_registers, x_bit(x_register), skipped);
  pay_attention();
}

}  // namespace kiln::emu
