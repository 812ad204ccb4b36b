#include "emu/checker/trail.h"

#include <bit>

#include "emu/machine/machine.h"

namespace kiln::emu::checker {

const Effect& effect_at(Context& context, const Origin& origin) {
  return context.code->at(context.machine->task(origin.task).launch.image, origin.pc);
}

void Trail::add(Registers registers) {
  constexpr uint64_t kInstructionsFollowed = 100'000;
  registers_ |= registers;
  instructions_left_ = kInstructionsFollowed;
}

void Trail::step(const Effect& effect) {
  --instructions_left_;
  // A marker that has a result passes its operand on.
  const bool is_marker = effect.op != nullptr && effect.op->level == isa::Level::marker;
  in_use_ = ((effect.reads | (is_marker ? effect.addresses : 0)) & registers_) != 0;
  // Of a pair of registers only one may hold it, so pairs are followed only when both do.
  if (effect.kind == Effect::Kind::store) in_use_ = in_use_ && (effect.reads & ~registers_) == 0;
  const bool loads_one = effect.kind == Effect::Kind::load && std::has_single_bit(effect.writes);
  loading_ = loads_one ? effect.writes : 0;
  registers_ = in_use_ ? registers_ | effect.writes : registers_ & ~effect.writes;
}

void Trail::local_access(uint64_t address, uint64_t bytes, bool writes) {
  if (!writes) {
    if (local_bytes_.contains(address)) registers_ |= loading_;
    return;
  }
  local_bytes_.erase(local_bytes_.lower_bound(address), local_bytes_.lower_bound(address + bytes));
  for (uint64_t i = 0; in_use_ && i < bytes; ++i) local_bytes_.insert(address + i);
}

}  // namespace kiln::emu::checker
