#include "emu/checker/undefined_scalars.h"

#include <bit>

#include "emu/machine/machine.h"

namespace kiln::emu::checker {
namespace {

// A value that lies unused for this long is dead, and tracing it further would only cost time.
constexpr uint64_t kInstructionsFollowed = 100'000;

const Effect& effect_at(Context& context, const Origin& origin) {
  return context.code->at(context.machine->task(origin.task).launch.image, origin.pc);
}

}  // namespace

void UndefinedScalars::loaded(Context& context, const Origin& origin, const Source& source) {
  undefined_ |= effect_at(context, origin).writes;
  source_ = source;
  instructions_left_ = kInstructionsFollowed;
  if (!std::exchange(tracing_, true)) context.machine->trace_instructions(origin.core, true);
}

void UndefinedScalars::stop(Machine& machine, CoreId core) {
  if (tracing_) machine.trace_instructions(core, false);
  *this = {};
}

void UndefinedScalars::instruction(Context& context, const Origin& origin, Cycle cycle) {
  using Kind = Effect::Kind;
  if (!tracing_) return;
  if ((undefined_ == 0 && local_bytes_.empty()) || instructions_left_-- == 0) {
    return stop(*context.machine, origin.core);
  }
  const Effect& effect = effect_at(context, origin);
  const bool is_control = effect.kind >= Kind::jump && effect.kind <= Kind::ret;
  const bool only_shows = effect.op != nullptr && effect.op->has(isa::Trait::prints);
  uses_undefined_ = (effect.reads & undefined_) != 0;
  const Registers misused = (effect.addresses | (is_control ? effect.reads : 0)) & undefined_;
  if (misused != 0 && !only_shows) {
    report_undefined(context, origin,
                     is_control                 ? "decides a branch"
                     : effect.kind == Kind::npu ? "is used as an address, a size or a mode"
                                                : "is used as an address",
                     source_, cycle);
    undefined_ &= ~misused;
  }
  // Of a pair of registers only one may be undefined, so pairs are followed only when both are.
  if (effect.kind == Kind::store)
    uses_undefined_ = uses_undefined_ && (effect.reads & ~undefined_) == 0;
  loading_ = effect.kind == Kind::load && std::has_single_bit(effect.writes) ? effect.writes : 0;
  undefined_ = uses_undefined_ ? undefined_ | effect.writes : undefined_ & ~effect.writes;
}

void UndefinedScalars::local_access(uint64_t address, uint64_t bytes, bool writes) {
  if (!tracing_) return;
  if (!writes) {
    if (local_bytes_.contains(address)) undefined_ |= loading_;
    return;
  }
  local_bytes_.erase(local_bytes_.lower_bound(address), local_bytes_.lower_bound(address + bytes));
  for (uint64_t i = 0; uses_undefined_ && i < bytes; ++i) local_bytes_.insert(address + i);
}

}  // namespace kiln::emu::checker
