// A slow happens-before oracle that shares no code with the checker. It builds an explicit graph
// of the starts and ends of all accesses, and compares every two that touch one byte.
//
// It has to be told which reads poll, and knows nothing of the host or of order that --sync
// supplies.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "emu/machine/machine.h"

namespace kiln::test {

class Oracle final : public emu::Observer {
 public:
  struct Conflict {
    emu::Origin a;
    emu::Origin b;
    // No third write lies between the two on all their bytes, so a checker must name this pair.
    bool direct = false;
  };

  using Polls = std::function<bool(const emu::Origin&)>;

  explicit Oracle(emu::Machine& machine, Polls polls = {})
      : machine_(machine), polls_(std::move(polls)) {}

  // After the run.
  [[nodiscard]] std::vector<Conflict> conflicts() const;

  void on_launch(const emu::Task& task) override;
  void on_task_end(const emu::Task& task, emu::Cycle) override { ended_.insert(task.id); }
  void on_block_begin(emu::CoreId core, const emu::Block& block, emu::Cycle) override;
  void on_block_end(const emu::Origin& exit, const emu::Block& block, emu::Cycle) override;
  void on_issue(const emu::CommandPtr& command) override;
  void on_complete(const emu::CommandPtr& command, emu::Cycle) override;
  void on_cross_signal(const emu::CrossSignal& signal) override;
  void on_scalar_access(const emu::ScalarAccess& access) override;
  uint64_t quiet_bytes(const emu::ScalarAccess&) override { return 0; }
  void on_cache_event(const emu::CacheEvent& event) override;
  void on_fence(const emu::Origin& origin, emu::Cycle) override;

 private:
  using Node = uint32_t;
  struct Interval {
    Node start = 0;
    Node end = 0;
  };
  struct Touch {
    emu::Origin origin;
    uint32_t block = 0;
    Interval when;
    emu::Access::Mode mode = emu::Access::Mode::read;
    std::optional<emu::ScalarAccess::Route> route = {};
    bool carried = false;  // bytes that a write-back stores again unchanged
    bool polls = false;
    std::set<Node> seen = {};  // by polls that end here
  };
  struct Link {
    uint32_t touch = 0;
    uint32_t older = 0;  // 0 ends the list
  };
  struct Line {
    Node fill = 0;
    std::vector<std::pair<Touch, emu::Region>> stores = {};
  };
  struct Lane {
    Node last_start = 0;
    Node all_ended = 0;  // follows the end of everything so far
  };
  struct Core {
    uint32_t block = 0;
    Node scalar = 0;
    Node stores_ended = 0;
    std::array<Lane, kPipeCount> pipes = {};
    std::map<uint64_t, Interval> commands = {};
    std::map<unsigned, std::deque<Node>> signals = {};  // flags, then counters
    std::map<unsigned, std::pair<Interval, Pipe>> unlocks = {};
    std::map<uint64_t, std::pair<Node, Pipe>> unit_flags = {};
    std::map<uint64_t, Line> lines = {};
  };

  Node node(std::initializer_list<Node> after);
  void edge(Node from, Node to) { before_[to].push_back(from); }
  void record(const Touch& touch, const emu::Region& region);
  void write_back(Core& core, uint64_t address);
  void pass_unit_flags(const emu::Command& command, Interval when);

  emu::Machine& machine_;
  Polls polls_;
  std::vector<std::vector<Node>> before_ = {{}};
  std::vector<Interval> tasks_;
  std::set<emu::TaskId> ended_;
  std::map<emu::CoreId, Core> cores_;
  std::vector<Touch> touches_;
  std::vector<Link> links_ = {{}};
  // For each page of each memory, the newest link of each byte.
  std::map<std::tuple<Space, emu::CoreId, uint64_t>, std::vector<uint32_t>> pages_;
};

}  // namespace kiln::test
