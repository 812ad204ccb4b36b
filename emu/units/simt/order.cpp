#include "emu/units/simt/order.h"

#include <utility>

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
}

void Order::converge(std::span<const ThreadId> group) {
  threads_.resize(thread_count_);
  ++now_;
  Knowledge shared;
  for (const ThreadId thread : group) learn(shared, threads_[thread].knows);
  for (const ThreadId thread : group) {
    threads_[thread].knows = shared;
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
  self.publishes[thread] = ++now_;
}

void Order::atomic(ThreadId thread, uint64_t address) {
  if (threads_.empty()) return;  // nothing has been published
  Thread& self = threads_[thread];
  // A thread that spins has nothing to learn or tell until something else happens.
  if (std::exchange(self.last_atomic, {address, now_}) == std::pair(address, now_)) return;
  if (const auto found = published_.find(address); found != published_.end()) {
    learn(self.knows, found->second);
  }
  if (!self.publishes.empty() && learn(published_[address], self.publishes)) ++now_;
}

}  // namespace kiln::emu::simt
