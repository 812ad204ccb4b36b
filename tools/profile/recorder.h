// Builds the timeline of a run, and with it the graph of what waited for what.
#pragma once

#include <map>
#include <unordered_map>

#include "emu/machine/observer.h"
#include "tools/profile/timeline.h"

namespace kiln::emu {
class Machine;
}

namespace kiln::profile {

class Recorder final : public emu::Observer {
 public:
  explicit Recorder(emu::Machine& machine);

  [[nodiscard]] const Timeline& timeline() const { return timeline_; }

 private:
  // A span, and the cycle from which something could follow it.
  struct Event {
    uint32_t span = kNoSpan;
    Cycle cycle = 0;
  };
  struct PipeState {
    Event freed;                 // the pipe can start more
    Event drained;               // all its work has taken effect
    Event unit_flag;             // its last command with a unit flag
    uint32_t waiting = kNoSpan;  // a stall whose command has not been passed yet
  };
  struct CoreState {
    std::array<PipeState, kPipeCount> pipes;
    std::map<unsigned, std::deque<Event>> signals;   // by flag, counter or mutex
    std::unordered_map<uint64_t, uint32_t> issuers;  // by sequence number
    std::unordered_map<uint64_t, Event> cross_sets;
    uint32_t scalar = kNoSpan;  // the open span of the scalar unit
    size_t block = 0;
  };

  void on_task_begin(const emu::Task& task, Cycle cycle) override;
  void on_task_end(const emu::Task& task, Cycle cycle) override;
  void on_block_begin(emu::CoreId core, const emu::Block& block, Cycle cycle) override;
  void on_block_end(const emu::Origin& exit, const emu::Block& block, Cycle cycle) override;
  void on_issue(const emu::CommandPtr& command) override;
  void on_start(const emu::CommandPtr& command, Cycle cycle, const emu::Cost& cost) override;
  void on_complete(const emu::CommandPtr& command, Cycle cycle) override;
  void on_cross_signal(const emu::CrossSignal& signal) override;
  void on_stall(const emu::Stall& stall) override;
  void on_scalar_access(const emu::ScalarAccess& access) override;

  uint32_t site_of(const emu::Origin& origin, std::string_view name);
  uint32_t add(const Span& span);
  Event ready(const emu::Command& command, bool drained);
  Event latest_of(emu::CoreId core) const;
  void open_scalar(const emu::Origin& origin, Cycle cycle, uint32_t cause);
  void pass(const emu::Command& command, Cycle cycle, Event cause, bool arrow);
  void count_payload(const emu::Payload& payload, const emu::Cost& cost, Site& site);
  void count_gm_read(const emu::Region& region);

  emu::Machine& machine_;
  Timeline timeline_;
  std::vector<CoreState> cores_;
  std::map<std::tuple<const void*, uint64_t, Pipe, const char*>, uint32_t> site_ids_;
  std::unordered_map<uint64_t, std::array<uint64_t, 32>> gm_read_;  // a bit a block, by 64 KB page
  Event last_block_end_;
};

}  // namespace kiln::profile
