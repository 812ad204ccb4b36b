#include "emu/units/simt/order.h"

#include <algorithm>

#include "linker/memory_map.h"

namespace kiln::emu::simt {
namespace {

// Whether any of it was news.
bool learn(std::map<ThreadId, Moment>& into, const std::map<ThreadId, Moment>& from) {
  bool news = false;
  for (const auto& [thread, moment] : from) {
    Moment& known = into[thread];
    news = news || moment > known;
    known = std::max(known, moment);
  }
  return news;
}

}  // namespace

bool Order::precedes(ThreadId earlier, Moment when, ThreadId later) const {
  if (earlier == later || when < barrier_) return true;
  if (threads_.empty()) return false;
  const Thread& thread = threads_[later];
  const bool same_warp = earlier / kWarpThreads == later / kWarpThreads;
  if (same_warp && when < thread.met[earlier % kWarpThreads]) return true;
  const auto known = thread.knows.find(earlier);
  return known != thread.knows.end() && when < known->second;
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
  for (const ThreadId thread : group) learn(shared, threads_[thread].knows);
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
  self.publishes = self.knows;
  for (unsigned lane = 0; lane < kWarpThreads; ++lane) {
    if (self.met[lane] <= barrier_) continue;
    Moment& known = self.publishes[static_cast<ThreadId>(thread - thread % kWarpThreads + lane)];
    known = std::max(known, self.met[lane]);
  }
  self.publishes[thread] = self.fenced = ++now_;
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
    learn(self.knows, found->second);
  }
}

void Order::release(ThreadId thread, uint64_t address) {
  if (!has_fenced_) return;
  Thread& self = threads_[thread];
  self.may_signal = false;
  if (std::exchange(self.last_release, {address, now_}) == std::pair(address, now_)) return;
  if (!memory_map::kUb.contains(address)) release_to_other_cores(self);
  if (!self.publishes.empty() && learn(published_[address], self.publishes)) ++now_;
}

// A fence covers what its thread knew of, and a barrier passes the fences before it to every
// thread.
void Order::release_to_other_cores(const Thread& self) {
  released_for_all_ = std::max(released_for_all_, self.barrier_before_fence);
  for (const auto& [other, moment] : self.publishes) {
    threads_[other].released = std::max(threads_[other].released, moment);
  }
  if (std::exchange(barrier_at_release_, barrier_) == barrier_) return;
  for (Thread& other : threads_) {
    if (other.fenced < barrier_) other.released = std::max(other.released, other.fenced);
  }
}

}  // namespace kiln::emu::simt
