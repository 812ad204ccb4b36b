#include "tests/support/oracle.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace kiln::test {
namespace {

using namespace emu;
using Mode = Access::Mode;
using Route = ScalarAccess::Route;

constexpr uint64_t kPageBytes = 4096;
constexpr unsigned kFirstCounter = 1000;

unsigned number_of(const EventFlag& flag) {
  return static_cast<unsigned>(index_of(flag.from) * 100 + index_of(flag.to) * 10 + flag.id);
}

// For each node, a bit for every node that precedes it.
class Reach {
 public:
  explicit Reach(const std::vector<std::vector<uint32_t>>& before) : bits_(before.size()) {
    std::vector<std::vector<uint32_t>> after(before.size());
    std::vector<size_t> missing(before.size());
    std::vector<uint32_t> ready;
    for (uint32_t node = 0; node < before.size(); ++node) {
      for (const uint32_t earlier : before[node]) after[earlier].push_back(node);
      missing[node] = before[node].size();
      if (missing[node] == 0) ready.push_back(node);
    }
    for (size_t i = 0; i < ready.size(); ++i) {
      std::vector<uint64_t>& bits = bits_[ready[i]];
      bits.resize(before.size() / 64 + 1);
      bits[ready[i] / 64] |= uint64_t{1} << ready[i] % 64;
      for (const uint32_t earlier : before[ready[i]]) {
        for (size_t word = 0; word < bits.size(); ++word) bits[word] |= bits_[earlier][word];
      }
      for (const uint32_t later : after[ready[i]]) {
        if (--missing[later] == 0) ready.push_back(later);
      }
    }
    if (ready.size() != before.size()) throw std::logic_error("happens-before has a cycle");
  }

  bool operator()(uint32_t from, uint32_t to) const {
    return (bits_[to][from / 64] >> from % 64 & 1) != 0;
  }

 private:
  std::vector<std::vector<uint64_t>> bits_;
};

}  // namespace

Oracle::Node Oracle::node(std::initializer_list<Node> after) {
  before_.emplace_back(after);
  return static_cast<Node>(before_.size() - 1);
}

void Oracle::record(const Touch& touch, const Region& region) {
  touches_.push_back(touch);
  std::map<uint32_t, uint32_t> extended;
  uint32_t last_old = UINT32_MAX;
  uint32_t last_new = 0;
  region.for_each_run([&](uint64_t start) {
    std::vector<uint32_t>* page = nullptr;
    for (uint64_t at = start; at < start + region.run; ++at) {
      if (page == nullptr || at % kPageBytes == 0) {
        page = &pages_[{region.space, region.owner, at / kPageBytes}];
        page->resize(kPageBytes);
      }
      uint32_t& head = (*page)[at % kPageBytes];
      if (head != last_old) {
        const auto [link, is_new] =
            extended.try_emplace(head, static_cast<uint32_t>(links_.size()));
        if (is_new) links_.push_back({static_cast<uint32_t>(touches_.size() - 1), head});
        last_old = head;
        last_new = link->second;
      }
      head = last_new;
    }
  });
  if (touch.mode != Mode::read || region.space != Space::gm || !polls_ || !polls_(touch.origin))
    return;
  touches_.back().polls = true;
  for (const auto& [head, added] : extended) {
    for (uint32_t link = head; link != 0; link = links_[link].older) {
      Touch& write = touches_[links_[link].touch];
      if (write.mode == Mode::read || write.carried) continue;
      edge(write.when.start, touch.when.end);
      write.seen.insert(touch.when.end);
    }
  }
}

void Oracle::on_launch(const Task& task) {
  const Node start = node({});
  for (const TaskId earlier : task.launch.after) edge(tasks_[earlier].end, start);
  for (TaskId earlier = 0; earlier < tasks_.size(); ++earlier) {
    if (ended_.contains(earlier)) edge(tasks_[earlier].end, start);
  }
  tasks_.push_back({start, node({start})});
}

void Oracle::on_block_begin(CoreId id, const Block& block, Cycle) {
  Core& core = cores_[id] = {.block = block.index};
  core.scalar = core.stores_ended = node({tasks_[block.task].start});
}

void Oracle::on_block_end(const Origin& exit, const Block& block, Cycle) {
  Core& core = cores_[exit.core];
  write_back(core, 0);
  const Node end = tasks_[block.task].end;
  edge(core.scalar, end);
  edge(core.stores_ended, end);
  for (const Lane& pipe : core.pipes) edge(pipe.all_ended, end);
}

void Oracle::on_issue(const CommandPtr& command) {
  Core& core = cores_[command->origin.core];
  const Pipe pipe = command->origin.pipe;
  Lane& lane = core.pipes[index_of(pipe)];
  const Node drained = pipe == Pipe::s ? core.stores_ended : lane.all_ended;
  const Node start = node({core.scalar, lane.last_start});
  const Node end = node({start});
  core.commands[command->sequence] = {start, end};
  lane.last_start = start;
  if (const Payload* payload = command->payload()) {
    lane.all_ended = node({lane.all_ended, end});
    const auto* product = std::get_if<MatrixWork>(&payload->work);
    const bool large = product != nullptr && ((product->m + 15) / 16) * ((product->n + 15) / 16) >=
                                                 machine_.chip().ordered_mad_fractals;
    if (large || machine_.chip().ordered_pipe[index_of(pipe)]) lane.last_start = lane.all_ended;
  } else if (const auto* barrier = std::get_if<Barrier>(&command->body)) {
    edge(drained, start);
    for (const Lane& other : core.pipes) {
      if (barrier->all && &other != &lane) edge(node({other.all_ended, other.last_start}), start);
    }
  } else if (std::holds_alternative<SetFlag>(command->body) ||
             std::holds_alternative<CrossSet>(command->body) ||
             std::holds_alternative<Unlock>(command->body)) {
    edge(drained, end);
  }
  if (pipe == Pipe::s) core.scalar = start;
}

void Oracle::pass_unit_flags(const Command& command, Interval when) {
  auto& flags = cores_[command.origin.core].unit_flags;
  for (const Access& access : command.payload()->accesses) {
    if (access.region.space != Space::l0c) continue;
    access.region.for_each_run([&](uint64_t start) {
      for (uint64_t bit = start / 512; bit / 2 * 1024 < start + access.region.run; ++bit) {
        if (flags.contains(bit) && flags[bit].second != command.origin.pipe) {
          edge(flags[bit].first, when.start);
        }
        if (command.payload()->unit_flag == 3) flags[bit] = {when.end, command.origin.pipe};
      }
    });
  }
}

void Oracle::on_complete(const CommandPtr& command, Cycle) {
  Core& core = cores_[command->origin.core];
  const Interval when = core.commands.at(command->sequence);
  const auto wait_for = [&](unsigned signal) {
    if (core.signals[signal].empty()) return;
    edge(core.signals[signal].front(), when.start);
    core.signals[signal].pop_front();
  };
  if (const Payload* payload = command->payload()) {
    if (payload->unit_flag != 0) pass_unit_flags(*command, when);
    for (const Access& access : payload->accesses) {
      record({command->origin, core.block, when, access.mode}, access.region);
    }
  } else if (const auto* set = std::get_if<SetFlag>(&command->body)) {
    core.signals[number_of(set->flag)].push_back(when.end);
  } else if (const auto* wait = std::get_if<WaitFlag>(&command->body)) {
    wait_for(number_of(wait->flag));
  } else if (const auto* cross = std::get_if<CrossWait>(&command->body)) {
    wait_for(kFirstCounter + cross->counter);
  } else if (const auto* unlock = std::get_if<Unlock>(&command->body)) {
    core.unlocks[unlock->id] = {when, command->origin.pipe};
  } else if (const auto* lock = std::get_if<Lock>(&command->body);
             lock && core.unlocks.contains(lock->id)) {
    const auto& [unlock, pipe] = core.unlocks[lock->id];
    if (pipe != command->origin.pipe) edge(unlock.end, when.start);
  }
}

void Oracle::on_cross_signal(const CrossSignal& signal) {
  const Node all_set = node({});
  for (const CommandPtr& set : signal.sets) {
    edge(cores_[set->origin.core].commands.at(set->sequence).end, all_set);
  }
  for (const CoreId id : signal.receivers)
    cores_[id].signals[kFirstCounter + signal.counter].push_back(all_set);
}

// A cached load may read as early as the fill, and a cached store may write until its write-back.
void Oracle::on_scalar_access(const ScalarAccess& access) {
  Core& core = cores_[access.origin.core];
  core.scalar = node({core.scalar});
  Touch touch{access.origin, core.block, {core.scalar, core.scalar}, access.mode, access.route};
  if (access.route != Route::cached) {
    if (access.mode == Mode::write &&
        (access.route == Route::bypass || access.region.space == Space::ub)) {
      touch.when.end = node({core.scalar});
      core.stores_ended = node({core.stores_ended, touch.when.end});
    }
    record(touch, access.region);
  }
  for (uint64_t at = access.region.base; access.route == Route::cached && at < access.region.end();
       ++at) {
    Line& line =
        core.lines.try_emplace(at / kLineBytes * kLineBytes, Line{core.scalar}).first->second;
    const Region byte{.base = at, .run = 1};
    const auto is_dirty = [&](const auto& store) { return store.second == byte; };
    if (access.mode != Mode::read) {
      line.stores.emplace_back(touch, byte);
    } else if (std::ranges::none_of(line.stores, is_dirty)) {
      touch.when.start = line.fill;
      record(touch, byte);
    }
  }
  core.scalar = node({core.scalar});
}

void Oracle::write_back(Core& core, uint64_t address) {
  core.scalar = node({core.scalar});
  const Node landed = node({core.scalar});
  core.stores_ended = node({core.stores_ended, landed});
  std::erase_if(core.lines, [&](const auto& entry) {
    if (address != 0 && entry.first != address) return false;
    const Line& line = entry.second;
    std::set<uint64_t> dirty;
    for (const auto& [touch, byte] : line.stores) dirty.insert(byte.base);
    Node last_store = 0;
    for (auto [touch, byte] : line.stores) {
      touch.when.end = landed;
      record(touch, byte);
      if (std::exchange(last_store, touch.when.start) == touch.when.start) continue;
      touch.carried = true;
      for (uint64_t at = entry.first; at < entry.first + kLineBytes; ++at) {
        touch.when.start = dirty.contains(at) ? last_store : line.fill;
        record(touch, {.base = at, .run = 1});
      }
    }
    return true;
  });
}

void Oracle::on_cache_event(const CacheEvent& event) {
  if (event.kind == CacheEvent::Kind::clean) write_back(cores_[event.origin.core], event.line);
}

void Oracle::on_fence(const Origin& origin, Cycle) {
  Core& core = cores_[origin.core];
  core.scalar = node({core.scalar, core.stores_ended});
}

std::vector<Oracle::Conflict> Oracle::conflicts() const {
  const Reach reaches(before_);
  const auto precedes = [&](const Touch& a, const Touch& b) {
    return reaches(a.when.end, b.when.start) ||
           std::ranges::any_of(a.seen, [&](Node poll) { return reaches(poll, b.when.start); });
  };
  const auto clash = [&](const Touch& a, const Touch& b, Space space) {
    const bool one_block = a.origin.task == b.origin.task && a.block == b.block;
    const bool one_agent = one_block && a.origin.core == b.origin.core;
    if ((a.mode == Mode::read && b.mode == Mode::read) || a.polls || b.polls) return false;
    if ((a.carried && b.mode == Mode::read) || (b.carried && a.mode == Mode::read)) return false;
    if (space == Space::status && a.origin.pipe == b.origin.pipe) return false;
    if (space != Space::gm && !one_block) return false;  // blocks take turns on a core
    if (one_agent && (a.route ? a.route == b.route : a.when.start == b.when.start)) return false;
    if (a.mode == Mode::atomic && b.mode == Mode::atomic &&
        (!one_agent || a.origin.pipe != b.origin.pipe)) {
      return false;
    }
    return !precedes(a, b) && !precedes(b, a);
  };

  std::set<std::pair<uint32_t, Space>> heads;
  for (const auto& [place, page] : pages_) {
    uint32_t last = 0;
    for (const uint32_t head : page) {
      if (std::exchange(last, head) != head) heads.emplace(head, std::get<0>(place));
    }
  }
  std::map<std::pair<uint32_t, uint32_t>, bool> found;
  for (const auto& [head, space] : heads) {
    std::vector<uint32_t> list;
    for (uint32_t link = head; link != 0; link = links_[link].older)
      list.push_back(links_[link].touch);
    for (size_t i = 0; i < list.size(); ++i) {
      for (size_t j = 0; j < i; ++j) {
        const Touch& a = touches_[list[i]];
        const Touch& b = touches_[list[j]];
        if (!clash(a, b, space)) continue;
        bool& direct = found[{list[i], list[j]}];
        direct = direct || std::ranges::none_of(list, [&](uint32_t third) {
                   const Touch& c = touches_[third];
                   const auto hides = [&](const Touch& old, const Touch& other) {
                     const bool follows = precedes(old, c) || (old.route && old.route == c.route &&
                                                               old.origin.core == c.origin.core &&
                                                               old.origin.pc < c.origin.pc);
                     return follows && clash(c, other, space);
                   };
                   return c.mode != Mode::read && (hides(a, b) || hides(b, a));
                 });
      }
    }
  }
  std::vector<Conflict> conflicts;
  for (const auto& [pair, direct] : found) {
    conflicts.push_back({touches_[pair.first].origin, touches_[pair.second].origin, direct});
  }
  return conflicts;
}

}  // namespace kiln::test
