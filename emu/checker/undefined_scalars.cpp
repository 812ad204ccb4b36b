#include "emu/checker/undefined_scalars.h"

#include "emu/machine/machine.h"

namespace kiln::emu::checker {

void UndefinedScalars::loaded(Context& context, const Origin& origin, const Source& source) {
  trail_.add(effect_at(context, origin).writes);
  source_ = source;
  if (!std::exchange(tracing_, true)) context.machine->trace_instructions(origin.core, true);
}

void UndefinedScalars::stop(Machine& machine, CoreId core) {
  if (!tracing_) return;
  machine.trace_instructions(core, false);
  *this = {};
}

void UndefinedScalars::instruction(Context& context, const Origin& origin, Cycle cycle) {
  using Kind = Effect::Kind;
  if (!tracing_) return;
  if (trail_.ended()) return stop(*context.machine, origin.core);
  const Effect& effect = effect_at(context, origin);
  const bool is_control = effect.kind >= Kind::jump && effect.kind <= Kind::ret;
  const bool only_shows = effect.op != nullptr && (effect.op->has(isa::Trait::prints) ||
                                                   effect.op->level == isa::Level::marker);
  const Registers misused =
      (effect.addresses | (is_control ? effect.reads : 0)) & trail_.registers();
  if (misused != 0 && !only_shows) {
    const char* use = is_control                 ? "decides a branch"
                      : effect.kind == Kind::npu ? "is used as an address, a size or a mode"
                                                 : "is used as an address";
    context.machine->report(undefined_use(context, origin, use, source_, cycle));
    trail_.drop(misused);
  }
  trail_.step(effect);
}

}  // namespace kiln::emu::checker
