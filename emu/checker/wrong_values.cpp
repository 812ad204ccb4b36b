#include "emu/checker/wrong_values.h"

#include <fmt/core.h>

#include "emu/machine/machine.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu::checker {
namespace {

// Tracing is slow, and a loop that hashes would never be out of it.
constexpr unsigned kTimesFollowed = 8;
constexpr size_t kFollowedAtOnce = 8;

// A count or an offset that outgrows its field does so by a few bits. A hash does by far more.
constexpr unsigned kSpareBitsOfCount = 10;
constexpr unsigned kSpareBitsOfOffset = 5;

// The first operand that a register of the trail goes into.
const isa::Operand* operand_reached(const Effect& effect, Registers registers, bool addresses) {
  if (effect.op->level == isa::Level::marker || effect.op->has(isa::Trait::prints)) {
    return nullptr;
  }
  for (size_t i = 0; i < effect.operands.size(); ++i) {
    const isa::Operand& operand = effect.op->operands[i];
    if ((effect.operands[i] & effect.addresses & registers) == 0) continue;
    if (operand.kind == isa::OperandKind::address ? addresses
                                                  : operand.kind == isa::OperandKind::value) {
      return &operand;
    }
  }
  return nullptr;
}

}  // namespace

bool WrongValues::wants(const Origin& origin) {
  return followed_.size() < kFollowedAtOnce && ++times_followed_[origin.pc] <= kTimesFollowed;
}

void WrongValues::follow(Context& context, const Origin& origin, Reach reach, Finding finding) {
  if (followed_.empty()) context.machine->trace_instructions(origin.core, true);
  followed_.push_back({{}, reach, std::move(finding)});
  followed_.back().trail.add(effect_at(context, origin).writes);
}

void WrongValues::narrowed(Context& context, const Marker& marker, Cycle cycle) {
  const auto bits = static_cast<unsigned>(8 * marker.bytes);
  if (marker.value >> bits == 0) return;
  const bool may_be_offset = bits > 8 && marker.value >> (bits + kSpareBitsOfOffset) == 0;
  const bool may_be_count = bits < 32 && marker.value >> (bits + kSpareBitsOfCount) == 0;
  if ((!may_be_offset && !may_be_count) || !wants(marker.origin)) return;
  const Reach reach = bits == 32      ? Reach::scalar_addresses
                      : may_be_offset ? Reach::operands
                                      : Reach::counts;
  follow(context, marker.origin, reach,
         {.kind = FindingKind::overflow,
          .message = fmt::format("{} does not fit in {} bits, and became {}", marker.value, bits,
                                 marker.value & low_mask(bits)),
          .fix = bits == 32 ? "compute the offset in 64 bits"
                            : "split the work into several calls, or use a form with wider fields",
          .sites = {{marker.origin, "cuts it down"}},
          .cycle = cycle});
  followed_.back().kept_bits = bits;
}

void WrongValues::sliced(Context& context, const Marker& marker, Cycle cycle) {
  std::optional<Finding> finding = context.places[marker.origin.core].judge_slice(marker);
  if (!finding || !wants(marker.origin)) return;
  finding->cycle = cycle;
  follow(context, marker.origin, Reach::scalar_addresses, std::move(*finding));
}

void WrongValues::instruction(Context& context, const Origin& origin) {
  if (followed_.empty()) return;
  const Effect& effect = effect_at(context, origin);
  std::erase_if(followed_, [&](Followed& value) {
    if (value.trail.ended()) return true;
    const Registers registers = value.trail.registers();
    std::string use;
    if (effect.kind == Effect::Kind::npu) {
      if (const auto* operand = operand_reached(effect, registers, value.reach > Reach::counts)) {
        use = fmt::format("takes it for operand '{}' of `{}`", operand->name, effect.op->mnemonic);
      }
    } else if (value.reach == Reach::scalar_addresses && (effect.addresses & registers) != 0) {
      use = "takes it for an address";
    }
    value.trail.step(effect);
    if (effect.low_bits_used < value.kept_bits) value.trail.drop(effect.writes);
    if (use.empty()) return false;
    value.finding.sites.push_back({origin, use});
    context.machine->report(value.finding);
    return true;
  });
  if (followed_.empty()) context.machine->trace_instructions(origin.core, false);
}

void WrongValues::local_access(uint64_t address, uint64_t bytes, bool writes) {
  for (Followed& value : followed_) value.trail.local_access(address, bytes, writes);
}

void WrongValues::stop(Machine& machine, CoreId core) {
  if (!followed_.empty()) machine.trace_instructions(core, false);
  followed_.clear();
  times_followed_.clear();
}

}  // namespace kiln::emu::checker
