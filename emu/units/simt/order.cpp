#include "emu/units/simt/order.h"

#include <algorithm>

#include "linker/memory_map.h"

namespace kiln::emu::simt {

Moment Knowledge::of(ThreadId thread) const {
  const auto found = std::ranges::lower_bound(facts_, thread, {}, &Fact::thread);
  return found != facts_.end() && found->thread == thread ? found->before : 0;
}

bool Knowledge::learn(std::span<const Fact> others) {
  if (facts_.empty()) {
    facts_.assign(others.begin(), others.end());
    return !others.empty();
  }
  bool news = false;
  auto known = facts_.begin();
  for (const Fact& other : others) {
    while (known != facts_.end() && known->thread < other.thread) ++known;
    if (known == facts_.end() || known->thread != other.thread) {
      known = facts_.insert(known, {other.thread, 0});
    }
    news = news || other.before > known->before;
    known->before = std::max(known->before, other.before);
  }
  return news;
}

bool Order::precedes(ThreadId earlier, Moment when, ThreadId later) const {
  if (earlier == later || when < barrier_) return true;
  if (threads_.empty()) return false;
  const Thread& thread = threads_[later];
  const bool same_warp = earlier / kWarpThreads == later / kWarpThreads;
  if (same_warp && when < thread.met[earlier % kWarpThreads]) return true;
  return when < thread.knows.of(earlier);
}

void Order::barrier() {
  barrier_ = ++now_;
  published_.clear();
  if (acquired_.any()) acquired_.set();
}

void Order::converge(std::span<const ThreadId> group) {
  threads_.resize(thread_count_);
  ++now_;
  Knowledge shared;
  for (const ThreadId thread : group) shared.learn(threads_[thread].knows.facts());
  const bool acquired = std::ranges::any_of(group, [&](ThreadId one) { return has_acquired(one); });
  for (const ThreadId thread : group) {
    threads_[thread].knows = shared;
    acquired_[thread] = acquired;
    for (const ThreadId other : group) threads_[thread].met[other % kWarpThreads] = now_;
  }
}

void Order::fence(ThreadId thread) {
  has_fenced_ = true;
  threads_.resize(thread_count_);
  Thread& self = threads_[thread];
  self.fenced = ++now_;
  std::array<Knowledge::Fact, kWarpThreads> warp;
  size_t count = 0;
  for (unsigned lane = 0; lane < kWarpThreads; ++lane) {
    const auto other = static_cast<ThreadId>(thread - thread % kWarpThreads + lane);
    const Moment before = other == thread ? self.fenced : self.met[lane];
    if (before > barrier_) warp[count++] = {other, before};
  }
  self.publishes = self.knows;
  self.publishes.learn(std::span(warp).first(count));
  self.barrier_before_fence = barrier_;
  self.may_signal = true;
}

void Order::acquire(ThreadId thread, uint64_t address) {
  if (!memory_map::kUb.contains(address)) acquired_.set(thread);
  if (!has_fenced_) return;
  Thread& self = threads_[thread];
  // A thread that spins has nothing to learn or tell until something else happens.
  if (std::exchange(self.last_acquire, {address, now_}) == std::pair(address, now_)) return;
  if (const auto found = published_.find(address); found != published_.end()) {
    self.knows.learn(found->second.facts());
  }
}

void Order::release(ThreadId thread, uint64_t address) {
  if (!has_fenced_) return;
  Thread& self = threads_[thread];
  self.may_signal = false;
  if (std::exchange(self.last_release, {address, now_}) == std::pair(address, now_)) return;
  if (!memory_map::kUb.contains(address)) release_to_other_cores(self);
  const auto facts = self.publishes.facts();
  if (!facts.empty() && published_[address].learn(facts)) ++now_;
}

// A fence covers what its thread knew of, and a barrier passes the fences before it to every
// thread.
void Order::release_to_other_cores(const Thread& self) {
  released_for_all_ = std::max(released_for_all_, self.barrier_before_fence);
  for (const auto& [other, moment] : self.publishes.facts()) {
    threads_[other].released = std::max(threads_[other].released, moment);
  }
  if (std::exchange(barrier_at_release_, barrier_) == barrier_) return;
  for (Thread& other : threads_) {
    if (other.fenced < barrier_) other.released = std::max(other.released, other.fenced);
  }
}

}  // namespace kiln::emu::simt
