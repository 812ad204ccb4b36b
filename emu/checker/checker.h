// Finds what the silicon could do wrong, by happens-before and never by this run's timing.
// Findings go to Machine::report.
//
//   Checker checker(machine);
//   machine.attach(checker);
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "emu/model/observer.h"

namespace kiln::emu {

class Machine;

enum class BufferStep : uint8_t { free, allocated, enqueued, dequeued };

struct QueueView {
  struct Buffer {
    std::string name;
    Space space = Space::ub;
    uint64_t address = 0;
    uint64_t bytes = 0;
    BufferStep step = BufferStep::free;
    Origin last = {};  // the instruction that brought it to `step`
    bool used = false;
  };

  uint64_t id = 0;
  std::string position;
  uint64_t depth = 0;
  Origin created = {};
  std::vector<Buffer> buffers = {};
};

// A barrier or an event flag that ordered nothing in this run, or that could be narrower.
struct NeedlessSync {
  Origin origin;       // a barrier, or the wait of a flag
  uint64_t times = 0;  // that it ran, on all cores
  Cycle cycles = 0;    // that its pipe stood at it, on all cores
  std::string message;
};

struct SyncVerdicts {
  std::vector<NeedlessSync> needless;  // costliest first
  size_t unexamined = 0;               // the cheapest, when there are very many
};
using SyncFilter = std::function<bool(const Origin&)>;

// A copy is a snapshot, and assigning one back restores it.
class Checker final : public Observer {
 public:
  explicit Checker(Machine& machine);
  Checker(const Checker& other);
  Checker& operator=(const Checker& other);
  ~Checker() override;

  // The GM buffer at this address holds nothing until it is written, as on a card.
  void treat_as_undefined(uint64_t address);
  // The buffer is no result, so undefined bytes may pass through it: only their use is a finding.
  void treat_as_scratch(uint64_t address);
  // Whether the buffer started undefined, and nothing has written any of it.
  [[nodiscard]] bool is_unwritten(uint64_t address);

  // The queues of the block that the core is running.
  [[nodiscard]] std::vector<QueueView> queues(CoreId core) const;
  // What the shadow state takes on the host, roughly.
  [[nodiscard]] uint64_t shadow_bytes() const;

  // Call the first before the run, and the second after it. What `may_change` refuses stays.
  void watch_for_needless_sync();
  [[nodiscard]] SyncVerdicts needless_sync(const SyncFilter& may_change = {}) const;

  void on_launch(const Task& task) override;
  void on_task_end(const Task& task, Cycle cycle) override;
  void on_block_begin(CoreId core, const Block& block, Cycle cycle) override;
  void on_block_end(const Origin& exit, const Block& block, Cycle cycle) override;
  void on_host_access(const HostAccess& access) override;
  void on_issue(const CommandPtr& command) override;
  void on_complete(const CommandPtr& command, Cycle cycle) override;
  void on_cross_signal(const CrossSignal& signal) override;
  void on_stall(const Stall& stall) override;
  void on_scalar_access(const ScalarAccess& access) override;
  uint64_t quiet_bytes(const ScalarAccess& line) override;
  void on_cache_event(const CacheEvent& event) override;
  void on_fence(const Origin& origin, Cycle cycle) override;
  void on_marker(const Marker& marker, Cycle cycle) override;
  void on_special_write(const Origin& origin, uint8_t special) override;
  void on_instruction(const Origin& origin, Cycle cycle) override;
  void on_local_access(const Origin& origin, uint64_t address, uint64_t bytes,
                       bool writes) override;
  void on_abort(Finding& finding) override;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kiln::emu
