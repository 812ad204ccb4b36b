// In a timing-only run, follows the values that scalar code loads from skipped payloads. It may
// compute with them and store them, but not branch on them or make addresses or operands of them.
#include <cstring>

#include "emu/machine/scalar_unit.h"
#include "emu/machine/skipped_data.h"
#include "isa/a64/register_flow.h"

namespace kiln::emu {
namespace {

using isa::v_bit;
using isa::x_bit;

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
    const isa::Flow flow = isa::flow_of(word);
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
