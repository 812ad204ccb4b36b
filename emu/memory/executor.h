// Runs the actions of completed commands, late and in parallel, with the result of running them
// one by one. Actions gather in a batch, in one lane for each AI Core. A batch ends before two
// lanes would conflict in GM, so its lanes can run in any order, each with the host's caches to
// itself. Workers run one batch while the scheduler fills the next.
#pragma once

#include <atomic>
#include <unordered_map>
#include <vector>

#include "emu/memory/storage.h"
#include "emu/memory/workers.h"
#include "emu/model/command.h"

namespace kiln::emu {

class Executor {
 public:
  Executor(const Storage& storage, unsigned cores, unsigned threads);
  ~Executor();

  void add(CommandPtr command);

  // Afterwards all bytes are up to date, and no worker is running.
  void catch_up() {
    if (pending_) run_everything();
  }
  // The same, if only for the on-chip buffers of this core.
  void catch_up(CoreId core) {
    const size_t lane = core / kCoresPerCluster;
    if (!filling_[lane].empty() || !running_[lane].empty()) run_everything();
  }

  // The same, if only so far that the scalar unit may read this buffer, or write it.
  void catch_up(const GmBuffer& buffer, bool writes);

  // Lends the workers to another job, once they are free.
  void share(const Workers::Job& job);
  [[nodiscard]] unsigned threads() const { return threads_; }

  void forget(const GmBuffer& buffer) { uses_.erase(buffer.index); }

 private:
  using Batch = std::vector<std::vector<CommandPtr>>;

  // Which lanes of the current batch have used each granule of a GM buffer.
  struct BufferUse {
    uint32_t read_in_batch = 0;
    uint32_t written_in_batch = 0;
    std::unique_ptr<Pages> granules;  // from the first write on
  };

  bool claim(const Access& access, uint32_t lane);
  void start_batch();
  void finish_batch();
  void run_everything();
  void run_lanes();

  const Storage& storage_;
  unsigned threads_;
  Batch filling_;
  Batch running_;
  uint64_t filling_weight_ = 0;
  uint64_t weight_so_far_ = 0;
  uint32_t batch_ = 1;
  uint32_t first_pending_batch_ = 1;
  bool pending_ = false;
  std::unordered_map<uint32_t, BufferUse> uses_;

  std::atomic<size_t> next_lane_ = SIZE_MAX / 2;
  Workers workers_;
};

}  // namespace kiln::emu
