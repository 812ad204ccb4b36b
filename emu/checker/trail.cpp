#include "emu/checker/trail.h"

#include <bit>
#include <utility>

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
  // Only one of a pair may hold it.
  if (effect.kind == Effect::Kind::store) in_use_ = in_use_ && (effect.reads & ~registers_) == 0;
  registers_ = in_use_ ? registers_ | effect.writes : registers_ & ~effect.writes;
  copies_ &= ~effect.writes;
  running_ = &effect;
  accessed_ = 0;
}

// A wide load often takes more than the code goes on to use, so its first byte decides whether the
// register is computed with. `position` counts the bytes of the instruction's access.
void Trail::load_byte(uint64_t position) {
  const uint64_t byte = position % running_->data_bytes;
  const Registers target = running_->data[position / running_->data_bytes % 2];
  if (target == 0) return;
  uint16_t& copied = copied_bytes_[static_cast<size_t>(std::countr_zero(target))];
  if ((copies_ & target) == 0) copied = 0;
  copied |= static_cast<uint16_t>(1U << byte);
  copies_ |= target;
  if (byte == 0) registers_ |= target;
}

bool Trail::stores_byte(uint64_t position) const {
  if (running_->data_bytes == 0) return in_use_;
  const Registers source = running_->data[position / running_->data_bytes % 2];
  if ((copies_ & source) == 0) return (registers_ & source) != 0;
  const uint16_t copied = copied_bytes_[static_cast<size_t>(std::countr_zero(source))];
  return (copied >> position % running_->data_bytes & 1) != 0;
}

void Trail::local_access(uint64_t address, uint64_t bytes, bool writes) {
  if (running_ == nullptr) return;
  const uint64_t before = std::exchange(accessed_, accessed_ + bytes);
  const auto first = local_bytes_.lower_bound(address);
  const auto last = local_bytes_.lower_bound(address + bytes);
  if (!writes) {
    for (auto at = first; at != last && running_->data_bytes != 0; ++at) {
      load_byte(before + *at - address);
    }
    return;
  }
  local_bytes_.erase(first, last);
  if ((running_->reads & (registers_ | copies_)) == 0) return;
  for (uint64_t i = 0; i < bytes; ++i) {
    if (stores_byte(before + i)) local_bytes_.insert(address + i);
  }
}

}  // namespace kiln::emu::checker
