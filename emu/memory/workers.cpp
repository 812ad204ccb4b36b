#include "emu/memory/workers.h"

#include <unistd.h>

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace kiln::emu {
namespace {

std::exception_ptr failure_of(const Workers::Job& job) {
  try {
    job();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

}  // namespace

class Workers::Pool {
 public:
  ~Pool() {
    {
      const std::scoped_lock lock(mutex_);
      closing_ = true;
    }
    changed_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  [[nodiscard]] bool is_of_this_process() const { return process_ == getpid(); }

  void offer(unsigned threads, Job job) {
    while (threads_.size() < threads) threads_.emplace_back([this] { work(); });
    {
      const std::scoped_lock lock(mutex_);
      job_ = std::move(job);
      offered_ = true;
    }
    changed_.notify_all();
  }

  std::exception_ptr withdraw() {
    std::unique_lock lock(mutex_);
    offered_ = false;
    changed_.wait(lock, [&] { return busy_ == 0; });
    return std::exchange(failure_, nullptr);
  }

 private:
  void work() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return offered_ || closing_; });
      if (closing_) return;
      ++busy_;
      lock.unlock();
      const std::exception_ptr failure = failure_of(job_);
      lock.lock();
      if (failure) failure_ = failure;
      offered_ = false;
      --busy_;
      changed_.notify_all();
    }
  }

  const pid_t process_ = getpid();
  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Job job_;
  unsigned busy_ = 0;
  bool offered_ = false;
  bool closing_ = false;
  std::exception_ptr failure_;
};

Workers::Workers() = default;
Workers::~Workers() { abandon_if_forked(); }

// Its threads cannot be joined, and its lock may be held for ever.
void Workers::abandon_if_forked() {
  if (pool_ && !pool_->is_of_this_process()) std::ignore = pool_.release();
}

void Workers::start(unsigned threads, Job job) {
  abandon_if_forked();
  if (!pool_) pool_ = std::make_unique<Pool>();
  pool_->offer(threads, std::move(job));
  started_ = true;
}

void Workers::join(const Job& job) {
  std::exception_ptr failure = failure_of(job);
  if (std::exchange(started_, false) && pool_->is_of_this_process()) {
    if (const std::exception_ptr theirs = pool_->withdraw()) failure = theirs;
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace kiln::emu
