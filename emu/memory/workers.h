// Host threads that help with one job at a time. The child of a fork has none of its parent's
// threads, and starts its own.
#pragma once

#include <functional>
#include <memory>

namespace kiln::emu {

class Workers {
 public:
  // Takes shares of the work until none is left. Any number of threads may be in it.
  using Job = std::function<void()>;

  Workers();
  ~Workers();

  void start(unsigned threads, Job job);
  // Does the caller's share, and waits for the others. Throws what any of them threw.
  void join(const Job& job);

 private:
  class Pool;

  void abandon_if_forked();

  std::unique_ptr<Pool> pool_;
  bool started_ = false;
};

}  // namespace kiln::emu
