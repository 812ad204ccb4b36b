#include "emu/checker/wrong_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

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

// -3 has only ones above the bits that are kept, and so has (a - b) / 8 in unsigned arithmetic.
bool has_gone_negative(uint64_t value, unsigned bits) {
  const uint64_t above = value >> (bits - 1);
  return above >> (kSpareBitsOfCount + 1) != 0 && (above & (above + 1)) == 0;
}

std::string narrowing_text(uint64_t value, unsigned bits) {
  if (value >> bits == 0) {
    return fmt::format("{} does not fit in {} signed bits, and became {}", value, bits,
                       sign_extend(value, bits));
  }
  const bool negative =
      bits < 32 && has_gone_negative(value, bits) && std::bit_width(value) % 16 == 0;
  const std::string before =
      negative ? std::to_string(sign_extend(value, bits)) : std::to_string(value);
  return fmt::format("{} does not fit in {} {}bits, and became {}", before, bits,
                     negative ? "unsigned " : "", value & low_mask(bits));
}

bool touches_memory(const isa::Op& op) {
  return std::ranges::count(op.operands, isa::OperandKind::address, &isa::Operand::kind) != 0;
}

}  // namespace

bool WrongValues::wants(const Origin& origin, bool if_signed) {
  return followed_.size() < kFollowedAtOnce &&
         ++times_followed_[{origin.pc, if_signed}] <= kTimesFollowed;
}

void WrongValues::follow(Context& context, const Origin& origin, Reach reach, Finding finding) {
  if (followed_.empty()) context.machine->trace_instructions(origin.core, true);
  followed_.push_back({{}, reach, std::move(finding)});
  followed_.back().trail.add(effect_at(context, origin).writes);
}

void WrongValues::narrowed(Context& context, const Marker& marker, Cycle cycle) {
  const auto bits = static_cast<unsigned>(8 * marker.bytes);
  // Only a 32-bit result is marked for having passed the signed range alone.
  if (marker.value >> (bits == 32 ? 31 : bits) == 0) return;
  Reach reach = Reach::counts_unchanged;
  if (bits < 32 && marker.value >> (bits + kSpareBitsOfCount) == 0) reach = Reach::counts;
  if (bits > 8 && marker.value >> (bits + kSpareBitsOfOffset) == 0) reach = Reach::addresses;
  // A small negative number may be meant for a signed variable.
  if (bits < 32 && has_gone_negative(marker.value, bits)) {
    reach = Reach::counts_unchanged;
  } else if (reach == Reach::counts_unchanged) {
    return;
  }
  const bool if_signed = marker.value >> bits == 0;
  if (!wants(marker.origin, if_signed)) return;
  follow(context, marker.origin, reach,
         {.kind = FindingKind::overflow,
          .message = narrowing_text(marker.value, bits),
          .fix = bits == 32 ? "compute the offset in 64 bits"
                 : reach == Reach::counts_unchanged
                     ? "the field cannot be negative; correct the subtraction that gives it"
                     : "split the work into several calls, or use a form with wider fields",
          .sites = {{marker.origin, "cuts it down"}},
          .cycle = cycle});
  followed_.back().kept_bits = bits;
  followed_.back().kept = marker.value & low_mask(bits);
  followed_.back().if_signed = if_signed;
}

void WrongValues::sliced(Context& context, const Marker& marker, Cycle cycle) {
  std::optional<Finding> finding = context.places[marker.origin.core].judge_slice(marker);
  if (!finding || !wants(marker.origin)) return;
  finding->cycle = cycle;
  follow(context, marker.origin, Reach::addresses, std::move(*finding));
}

void WrongValues::check_pointer(Context& context, const ScalarAccess& access) {
  const Origin& origin = access.origin;
  if (!context.code->is_typed_gm(context.machine->task(origin.task).launch.image, origin.pc)) {
    slot_of(origin.pc) = origin.pc;
    return;
  }
  context.machine->report(
      {.kind = FindingKind::bounds,
       .message =
           fmt::format("this {} goes to GM address {:#x}: its pointer is null, or its "
                       "GlobalTensor was never set",
                       access.mode == Access::Mode::read ? "load" : "store", access.region.base),
       .fix = "call SetGlobalBuffer first, and test an optional argument before using it",
       .sites = {{origin}},
       .notes = {"the run goes on with the bytes of UB at that address"},
       .cycle = access.cycle});
}

std::string WrongValues::use_of(Context& context, const Origin& origin, const Followed& value) {
  const Effect& effect = effect_at(context, origin);
  const Registers used = effect.addresses & value.trail.registers();
  if (used == 0) return {};
  if (effect.kind != Effect::Kind::npu) {
    return value.reach == Reach::addresses ? "takes it for an address" : "";
  }
  const isa::Op& op = *effect.op;
  if (op.level == isa::Level::marker || op.has(isa::Trait::prints)) return {};
  for (size_t i = 0; i < effect.operands.size(); ++i) {
    if ((effect.operands[i] & used) == 0) continue;
    const isa::OperandKind kind = op.operands[i].kind;
    bool counts = kind == isa::OperandKind::value;
    if (counts && value.reach == Reach::counts_unchanged) {
      const auto index = static_cast<unsigned>(std::countr_zero(effect.operands[i]));
      counts = touches_memory(op) && index < kConditionFlagsIndex &&
               context.machine->read_register(origin.core, index) == value.kept;
    }
    if (counts || (kind == isa::OperandKind::address && value.reach == Reach::addresses)) {
      return fmt::format("takes it for operand '{}' of `{}`", op.operands[i].name, op.mnemonic);
    }
  }
  return {};
}

void WrongValues::instruction(Context& context, const Origin& origin) {
  if (followed_.empty()) return;
  const Effect& effect = effect_at(context, origin);
  std::erase_if(followed_, [&](Followed& value) {
    if (value.trail.ended()) return true;
    if (effect.extends_sign && ((effect.reads | effect.addresses) & value.trail.registers()) != 0) {
      value.if_signed = false;
    }
    const std::string use = value.if_signed ? "" : use_of(context, origin, value);
    value.trail.step(effect);
    const bool is_hashed = value.kept_bits != 0 && effect.scrambles;
    if (is_hashed || effect.low_bits_used < value.kept_bits) value.trail.drop(effect.writes);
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
  right_pointers_ = {};
}

}  // namespace kiln::emu::checker
