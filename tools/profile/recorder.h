// Builds the timeline of a run, and with it the graph of what waited for what.
#pragma once

#include <map>
#include <unordered_map>

#include "emu/model/observer.h"
#include "tools/profile/timeline.h"
#include "tools/profile/traffic.h"

namespace kiln::emu {
class Machine;
}

namespace kiln::profile {

class Recorder final : public emu::Observer {
 public:
  explicit Recorder(emu::Machine& machine);

  // Before the run: also charge scalar cycles to their instructions, which slows the run.
  void count_scalar_instructions();

  // After the run. If it was cut short, what was under way ends where the run did.
  const Timeline& timeline();

 private:
  // A span, and the cycle from which something could follow it.
  struct Event {
    uint32_t span = kNoSpan;
    Cycle cycle = 0;
  };
  struct Queued {
    uint64_t sequence = 0;
    Event issuer;
  };
  struct PipeState {
    std::deque<Queued> queue;  // issued, and not known to have started
    Event freed;               // the pipe can start more
    Event drained;             // all its work has taken effect
    uint32_t stall = kNoSpan;  // of the command at the head of the queue
  };
  struct CoreState {
    std::array<PipeState, kPipeCount> pipes;
    std::map<unsigned, std::deque<uint32_t>> signals;  // by flag, counter or mutex
    // By sequence number: a running payload's span, or what a set that has yet to fire follows.
    std::unordered_map<uint64_t, uint32_t> under_way;
    std::unordered_map<uint64_t, uint32_t> cross_sets;  // fired, and waiting for other cores
    uint32_t last_started = kNoSpan;
    uint32_t last_completed = kNoSpan;
    uint32_t scalar = kNoSpan;        // the open span of the scalar unit
    std::optional<uint32_t> held_at;  // the site of its last stall, until it issues a payload
    Cycle scalar_recorded = 0;        // in its closed spans
    uint32_t instruction = kNoSpan;   // the site of the latest one, and when it began
    Cycle instruction_began = 0;
    Event block_end;
    size_t block = 0;
  };
  struct SiteKey {
    const void* image;
    const char* name;
    uint64_t pc;
    uint64_t context;  // call stack, core kind and pipe

    bool operator==(const SiteKey&) const = default;
  };
  struct SiteHash {
    size_t operator()(const SiteKey& key) const { return key.pc * 31 + key.context; }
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
  void on_instruction(const emu::Origin& origin, Cycle cycle) override;

  static Event later(Event a, Event b) { return b.cycle > a.cycle ? b : a; }
  uint32_t site_of(const emu::Origin& origin, std::string_view name);
  uint32_t add(const emu::Origin& origin, uint32_t site, Span::Kind kind, Cycle begin, Cycle end,
               uint32_t cause, uint8_t reason = 0);
  Event leave_queue(const emu::Command& command);
  uint32_t fire(const emu::Command& command, Cycle cycle);
  void pass(const emu::Command& command, Cycle cycle, emu::StallReason reason,
            std::deque<uint32_t>* signals);
  void close_scalar(emu::CoreId core, Cycle cycle);
  void end_scalar(emu::CoreId core, Cycle latest);

  emu::Machine& machine_;
  Timeline timeline_;
  TrafficCounter traffic_;
  std::vector<CoreState> cores_;
  std::vector<Event> task_ends_;
  std::unordered_map<SiteKey, uint32_t, SiteHash> site_ids_;
};

}  // namespace kiln::profile
