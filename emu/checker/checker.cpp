#include "emu/checker/checker.h"

namespace kiln {
KILN_NAMES(emu::BufferStep, "free", "allocated", "enqueued", "dequeued")
}

namespace kiln::emu {

// The rules are not attached yet: this checker finds nothing.
struct Checker::State {};

Checker::Checker(Machine&) : state_(std::make_unique<State>()) {}
Checker::Checker(const Checker& other) : state_(std::make_unique<State>(*other.state_)) {}
Checker& Checker::operator=(const Checker& other) {
  *state_ = *other.state_;
  return *this;
}
Checker::~Checker() = default;

std::vector<QueueView> Checker::queues(CoreId) const { return {}; }
uint64_t Checker::shadow_bytes() const { return 0; }
void Checker::watch_for_needless_sync() {}
std::vector<NeedlessSync> Checker::needless_sync() const { return {}; }

}  // namespace kiln::emu
