#include "tools/debugger/machine_view.h"

#include <fmt/core.h>

#include <algorithm>

#include "emu/checker/checker.h"
#include "tools/debugger/format.h"

namespace kiln::debugger {
namespace {

std::string flag_name(const emu::EventFlag& flag) {
  return fmt::format("{}->{} id {}", name_of(flag.from), name_of(flag.to), flag.id);
}

std::string describe(const emu::Command& command, Inspector& look) {
  std::string detail;
  if (const auto* set = std::get_if<emu::SetFlag>(&command.body))
    detail = " (set " + flag_name(set->flag) + ")";
  if (const auto* wait = std::get_if<emu::WaitFlag>(&command.body))
    detail = " (wait " + flag_name(wait->flag) + ")";
  if (const auto* set = std::get_if<emu::CrossSet>(&command.body))
    detail = fmt::format(" (mode {} id {})", set->mode, set->id);
  if (const auto* wait = std::get_if<emu::CrossWait>(&command.body))
    detail = fmt::format(" (counter {})", wait->counter);
  if (const auto* lock = std::get_if<emu::Lock>(&command.body))
    detail = fmt::format(" (mutex {})", lock->id);
  return fmt::format("{}{} from {}", command.mnemonic, detail, look.place(command.origin));
}

// The oldest command, with the later ones as its details.
Row pipe_row(Pipe which, const emu::PipeState& pipe, Inspector& look) {
  constexpr std::string_view kReasons[] = {
      "an event flag", "a barrier",     "a cross-core flag",
      "a mutex",       "the unit flag", "an order that --sync supplies",
      "a full queue",  "a cache miss",  "a fence"};
  std::vector<std::string> texts;
  texts.reserve(pipe.running.size() + pipe.queue.size());
  for (const emu::Running& running : pipe.running) {
    texts.push_back(
        fmt::format("running  {}, until cycle {}", describe(*running.command, look), running.done));
  }
  for (const emu::CommandPtr& command : pipe.queue) {
    if (command == pipe.queue.front() && pipe.blocked_since != emu::kNever) {
      texts.push_back(fmt::format("blocked  {}, on {} since cycle {}", describe(*command, look),
                                  kReasons[index_of(pipe.blocked_on)], pipe.blocked_since));
    } else {
      texts.push_back("queued   " + describe(*command, look));
    }
  }
  Row row{std::string(name_of(which)), texts.empty() ? "idle" : texts[0]};
  for (size_t i = 1; i < texts.size(); ++i)
    row.details.push_back({fmt::format("+{}", i), texts[i]});
  return row;
}

// The command at the head of a blocked pipe, if it is a `Wait` that the test accepts.
template <class Wait, class Test>
std::string waiter(const Scope& scope, const Test& test) {
  for (const emu::PipeState& pipe : scope.look().core(scope.core).pipes) {
    if (pipe.queue.empty() || pipe.blocked_since == emu::kNever) continue;
    const auto* wait = std::get_if<Wait>(&pipe.queue.front()->body);
    if (wait != nullptr && test(*wait))
      return "; awaited at " + scope.look().place(pipe.queue.front()->origin);
  }
  return "";
}

void add_signal(Rows& rows, const std::string& name, const emu::Signal& signal,
                const std::string& awaited, Inspector& look) {
  if (signal.sets == 0 && awaited.empty()) return;
  const std::string set = signal.sets > 0 ? "; last set at " + look.place(signal.last_set) : "";
  rows.push_back({name, fmt::format("= {}  ({} sets, {} waits){}{}", signal.value(), signal.sets,
                                    signal.waits, set, awaited)});
}

// The elements in which the line differs from GM.
Rows differences(const emu::CacheLine& line, std::span<const std::byte> memory,
                 const Scope& scope) {
  const std::vector<NamedBuffer> buffers = scope.debugger.target().buffers();
  const auto holder = std::ranges::find_if(
      buffers, [&](const auto& buffer) { return line.address - buffer.address < buffer.bytes; });
  const bool is_typed = holder != buffers.end() && bits_of(holder->type) >= 8;
  const Type type = is_typed ? holder->type : Type::u32;
  const char letter = is_typed ? '\0' : 'x';
  Rows rows;
  for (uint64_t i = 0; i < emu::kLineBytes / size_of(type); ++i) {
    const uint64_t cached = element_at(type, line.bytes, i), stored = element_at(type, memory, i);
    if (cached == stored) continue;
    rows.push_back({fmt::format("+{}", size_of(type, i)),
                    fmt::format("cached {:<14}GM {}", format_number(type, cached, letter),
                                format_number(type, stored, letter))});
  }
  return rows;
}

}  // namespace

std::string scalar_status(const emu::CoreState& core) {
  switch (core.status) {
    case emu::ScalarStatus::idle:
      return "finished";
    case emu::ScalarStatus::ready:
    case emu::ScalarStatus::trailing:
      break;
    case emu::ScalarStatus::syncing:
      return "waits on pipe s";
    case emu::ScalarStatus::queue_full:
      return fmt::format("waits for room in {}", name_of(core.full_pipe));
    case emu::ScalarStatus::ordering:
      return "waits for an earlier command";
    case emu::ScalarStatus::draining:
      return "returned, pipes draining";
    case emu::ScalarStatus::faulted:
      return "faulted";
  }
  return "running";
}

Rows view_pipes(const Scope& scope) {
  Inspector& look = scope.look();
  const emu::CoreState& core = look.core(scope.core);
  Rows rows{{"scalar", scalar_status(core) + " at " + look.place(look.origin(scope.core))}};
  for (size_t i = 0; i < kPipeCount; ++i) {
    const auto pipe = static_cast<Pipe>(i);
    const bool exists = look.machine().chip().has_pipe(emu::kind_of(scope.core), pipe);
    if (!core.pipe(pipe).idle() || (pipe != Pipe::s && exists))
      rows.push_back(pipe_row(pipe, core.pipe(pipe), look));
  }
  return rows;
}

Rows view_flags(const Scope& scope) {
  const emu::CoreState& core = scope.look().core(scope.core);
  Rows rows;
  for (size_t i = 0; i < core.flags.size() && i < kPipeCount * kPipeCount * emu::kEventIds; ++i) {
    const size_t pair = i / emu::kEventIds;
    const emu::EventFlag flag{static_cast<Pipe>(pair / kPipeCount),
                              static_cast<Pipe>(pair % kPipeCount),
                              static_cast<uint8_t>(i % emu::kEventIds)};
    add_signal(rows, flag_name(flag), core.flag(flag),
               waiter<emu::WaitFlag>(scope, [&](const auto& wait) { return wait.flag == flag; }),
               scope.look());
  }
  for (size_t id = 0; id < core.mutexes.size(); ++id) {
    const emu::Mutex& mutex = core.mutexes[id];
    if (mutex.locks_issued == 0) continue;
    rows.push_back(
        {fmt::format("mutex {}", id),
         fmt::format("{} locks issued, {} released", mutex.locks_issued, mutex.unlocks_done)});
  }
  if (core.unit_flags.any())
    rows.push_back({"unit flags", fmt::format("{} are set in L0C", core.unit_flags.count())});
  return rows;
}

Rows view_cross_core(const Scope& scope) {
  const emu::CoreState& core = scope.look().core(scope.core);
  Rows rows;
  for (size_t i = 0; i < core.counters.size(); ++i) {
    const std::string name = i < emu::kCrossIds ? fmt::format("id {}", i)
                                                : fmt::format("mode 4 id {}", i - emu::kCrossIds);
    add_signal(rows, name, core.counters[i],
               waiter<emu::CrossWait>(scope, [&](const auto& wait) { return wait.counter == i; }),
               scope.look());
  }
  for (const emu::CommandPtr& set : core.cross_sets) {
    rows.push_back({fmt::format("set {}", set->sequence),
                    describe(*set, scope.look()) + " has fired, and waits for the other setters"});
  }
  return rows;
}

Rows view_queues(const Scope& scope) {
  constexpr std::string_view kSteps[] = {"free", "allocated", "enqueued", "dequeued"};
  const emu::Checker* checker = scope.debugger.target().subject().checker;
  if (checker == nullptr)
    throw InputError("The checker keeps track of queues; leave out --no-check.");
  Inspector& look = scope.look();
  Rows rows;
  for (const emu::QueueView& queue : checker->queues(scope.core)) {
    Row row{fmt::format("queue {}", rows.size() + 1),
            fmt::format("at {}, depth {}, from {}", queue.position, queue.depth,
                        look.place(queue.created))};
    for (const emu::QueueView::Buffer& buffer : queue.buffers) {
      const bool has_moved = buffer.last.core != emu::kNoCore;
      row.details.push_back({fmt::format("{}:{:#x}", name_of(buffer.space), buffer.address),
                             fmt::format("{} bytes  {} {}{}", buffer.bytes, buffer.name,
                                         kSteps[index_of(buffer.step)],
                                         has_moved ? " at " + look.place(buffer.last) : "")});
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

Rows view_data_cache(const Scope& scope) {
  Inspector& look = scope.look();
  std::vector<const emu::CacheLine*> lines;
  for (const emu::CacheLine& line : look.core(scope.core).dcache.lines) {
    if (line.valid()) lines.push_back(&line);
  }
  std::ranges::sort(lines, {}, &emu::CacheLine::address);
  Rows rows;
  for (const emu::CacheLine* line : lines) {
    const std::vector<std::byte> memory = look.read({Space::gm, line->address, emu::kLineBytes});
    if (!line->dirty && std::ranges::equal(memory, line->bytes)) continue;
    rows.push_back({look.describe_address(scope.core, line->address),
                    line->dirty ? "dirty" : "stale", differences(*line, memory, scope)});
  }
  rows.push_back({"in all", fmt::format("{} lines, {} of them clean and equal to GM", lines.size(),
                                        lines.size() - rows.size())});
  return rows;
}

}  // namespace kiln::debugger
