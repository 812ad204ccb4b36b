// The asynchronous machine: cores, pipes, flags, queues and caches.
#include <algorithm>
#include <utility>

#include "emu/checker/checker.h"
#include "isa/support/error.h"
#include "tools/console/console.h"

namespace kiln::debugger {
namespace {

std::string flag_name(const emu::EventFlag& flag) {
  return fmt::format("{}->{} id {}", name_of(flag.from), name_of(flag.to), flag.id);
}

std::string describe(Console& console, const emu::Command& command) {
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
  return fmt::format("{}{} from {}", command.mnemonic, detail,
                     console.look().place(command.origin));
}

std::string scalar_status(const emu::CoreState& core) {
  constexpr std::string_view kWords[] = {"finished",
                                         "running",
                                         "waits on pipe s",
                                         "waits for room in ",
                                         "waits for an earlier command",
                                         "returned, pipes draining",
                                         "faulted"};
  const bool is_full = core.status == emu::ScalarStatus::queue_full;
  return fmt::format("{}{}", kWords[index_of(core.status)], is_full ? name_of(core.full_pipe) : "");
}

// Runs `show` for the selected core, or for the one named, or for `all`.
template <void (*kShow)(Console&, CoreId, const emu::CoreState&)>
void for_cores(Console& console, std::string_view text) {
  std::vector<CoreId> cores = console.look().threads();
  if (text != "all") cores = {text.empty() ? console.debugger.selected : console.parse_core(text)};
  for (const CoreId id : cores) {
    const emu::CoreState& core = console.look().core(id);
    console.say("{} at cycle {}:", console.look().core_name(id), console.debugger.machine().now());
    core.used ? kShow(console, id, core) : console.say("  not started");
  }
}

void show_pipes(Console& console, CoreId id, const emu::CoreState& core) {
  constexpr std::string_view kReasons[] = {
      "an event flag", "a barrier",     "a cross-core flag",
      "a mutex",       "the unit flag", "an order that --sync supplies",
      "a full queue",  "a cache miss",  "a fence"};
  console.say("  scalar {} at {}", scalar_status(core),
              console.look().place(console.look().origin(id)));
  for (size_t i = 0; i < kPipeCount; ++i) {
    const emu::PipeState& pipe = core.pipes[i];
    std::string_view name = names_of<Pipe>()[i];
    if (!pipe.idle() || (i > 0 && console.debugger.machine().chip().has_pipe(
                                      emu::kind_of(id), static_cast<Pipe>(i)))) {
      if (pipe.idle()) console.say("  {:<7}idle", name);
      for (const emu::Running& running : pipe.running) {
        console.say("  {:<7}running  {}, until cycle {}", std::exchange(name, ""),
                    describe(console, *running.command), running.done);
      }
      for (const emu::CommandPtr& command : pipe.queue) {
        const bool is_blocked = command == pipe.queue.front() && pipe.blocked_since != emu::kNever;
        console.say("  {:<7}{:<9}{}{}", std::exchange(name, ""), is_blocked ? "blocked" : "queued",
                    describe(console, *command),
                    is_blocked
                        ? fmt::format(", on {} since cycle {}", kReasons[index_of(pipe.blocked_on)],
                                      pipe.blocked_since)
                        : "");
      }
    }
  }
}

// The command at the head of a blocked pipe, if it is a `Wait` that the test accepts.
template <class Wait, class Test>
std::string waiter(Console& console, const emu::CoreState& core, Test test) {
  for (const emu::PipeState& pipe : core.pipes) {
    if (pipe.queue.empty() || pipe.blocked_since == emu::kNever) continue;
    const auto* wait = std::get_if<Wait>(&pipe.queue.front()->body);
    if (wait != nullptr && test(*wait))
      return "; awaited at " + console.look().place(pipe.queue.front()->origin);
  }
  return "";
}

bool show_signal(Console& console, const std::string& name, const emu::Signal& signal,
                 const std::string& awaited) {
  if (signal.sets == 0 && awaited.empty()) return false;
  console.say(
      "  {:<18}= {}  ({} sets, {} waits){}{}", name, signal.value(), signal.sets, signal.waits,
      signal.sets > 0 ? "; last set at " + console.look().place(signal.last_set) : "", awaited);
  return true;
}

void show_flags(Console& console, CoreId, const emu::CoreState& core) {
  bool any = false;
  for (size_t i = 0; i < core.flags.size() && i < kPipeCount * kPipeCount * emu::kEventIds; ++i) {
    const size_t pair = i / emu::kEventIds;
    const emu::EventFlag flag{static_cast<Pipe>(pair / kPipeCount),
                              static_cast<Pipe>(pair % kPipeCount),
                              static_cast<uint8_t>(i % emu::kEventIds)};
    any |= show_signal(
        console, flag_name(flag), core.flag(flag),
        waiter<emu::WaitFlag>(console, core, [&](const auto& wait) { return wait.flag == flag; }));
  }
  for (size_t id = 0; id < core.mutexes.size(); ++id) {
    const emu::Mutex& mutex = core.mutexes[id];
    if (mutex.locks_issued == 0) continue;
    console.say("  mutex {:<12}{} locks issued, {} released", id, mutex.locks_issued,
                mutex.unlocks_done);
    any = true;
  }
  if (core.unit_flags.any()) console.say("  {} unit flags of L0C are set", core.unit_flags.count());
  if (!any) console.say("  no event flag has been used");
}

void show_cross_core(Console& console, CoreId, const emu::CoreState& core) {
  bool any = !core.cross_sets.empty();
  for (size_t i = 0; i < core.counters.size(); ++i) {
    const std::string name = i < emu::kCrossIds ? fmt::format("id {}", i)
                                                : fmt::format("mode 4 id {}", i - emu::kCrossIds);
    any |= show_signal(
        console, name, core.counters[i],
        waiter<emu::CrossWait>(console, core, [&](const auto& wait) { return wait.counter == i; }));
  }
  for (const emu::CommandPtr& set : core.cross_sets)
    console.say("  {} has fired, and waits for the other setters", describe(console, *set));
  if (!any) console.say("  no cross-core flag has been used");
}

void show_queues(Console& console, CoreId id, const emu::CoreState&) {
  const emu::Checker* checker = console.debugger.target().subject().checker;
  if (checker == nullptr)
    throw InputError("The checker keeps track of queues; leave out --no-check.");
  const std::vector<emu::QueueView> queues = checker->queues(id);
  if (queues.empty()) console.say("  no queues");
  for (const emu::QueueView& queue : queues) {
    console.say("  queue at {}, depth {}, from {}", queue.position, queue.depth,
                console.look().place(queue.created));
    for (const emu::QueueView::Buffer& buffer : queue.buffers) {
      constexpr std::string_view kSteps[] = {"free", "allocated", "enqueued", "dequeued"};
      console.say(
          "    {}:{:<#9x}{:>7} bytes  {} {}{}", name_of(buffer.space), buffer.address, buffer.bytes,
          buffer.name, kSteps[index_of(buffer.step)],
          buffer.last.core == emu::kNoCore ? "" : " at " + console.look().place(buffer.last));
    }
  }
}

void show_cache(Console& console, CoreId id, const emu::CoreState& core) {
  std::vector<const emu::CacheLine*> lines;
  for (const emu::CacheLine& line : core.dcache.lines) {
    if (line.valid()) lines.push_back(&line);
  }
  std::ranges::sort(lines, {}, &emu::CacheLine::address);
  const std::vector<NamedBuffer> buffers = console.debugger.target().buffers();
  size_t clean = 0;
  for (const emu::CacheLine* line : lines) {
    const std::vector<std::byte> memory =
        console.look().read({Space::gm, line->address, emu::kLineBytes});
    if (!line->dirty && std::ranges::equal(memory, line->bytes)) {
      ++clean;
      continue;
    }
    console.say("  {} {}", console.look().describe_address(id, line->address),
                line->dirty ? "dirty" : "stale");
    const auto holder = std::ranges::find_if(
        buffers, [&](const auto& b) { return line->address - b.address < b.bytes; });
    const bool is_typed = holder != buffers.end() && bits_of(holder->type) >= 8;
    const Type type = is_typed ? holder->type : Type::u32;
    for (uint64_t i = 0; i < emu::kLineBytes / size_of(type); ++i) {
      const uint64_t cached = element_at(type, line->bytes, i),
                     stored = element_at(type, memory, i);
      if (cached == stored) continue;
      const char letter = is_typed ? '\0' : 'x';
      console.say("    +{:<4}cached {:<14}GM {}", size_of(type, i),
                  format_number(type, cached, letter), format_number(type, stored, letter));
    }
  }
  console.say("  {} lines in the DataCache, {} of them clean and equal to GM", lines.size(), clean);
}

void show_tiles(Console& console, std::string_view) {
  const linker::Image& image = *console.look().image_of(console.debugger.selected);
  if (image.tiles.empty() && image.ranges.empty()) console.say("The image declares no tiles.");
  for (const isa::Tile& tile : image.tiles) {
    const Value value = named_value(tile.name, console.debugger, console.debugger.selected, false);
    console.say("{:<16} {:<14} {:<5}{:<10}{}  {} x {} bytes", tile.name,
                fmt::format("{}:{:#x}", name_of(tile.space), tile.address), name_of(tile.type),
                fmt::format("{}x{}", tile.rows, tile.cols), name_of(value.layout), tile.count,
                tile.buffer_bytes);
  }
  for (const isa::NamedRange& range : image.ranges) {
    console.say("{:<16} {:<14} {} bytes", range.name,
                fmt::format("{}:{:#x}", name_of(range.space), range.address), range.bytes);
  }
}

void show_buffers(Console& console, std::string_view) {
  const std::vector<NamedBuffer> buffers = console.debugger.target().buffers();
  if (buffers.empty()) console.say("No buffers.");
  for (const NamedBuffer& buffer : buffers) {
    std::string shape;
    for (const uint64_t side : buffer.shape)
      shape += fmt::format("{}{}", shape.empty() ? ' ' : 'x', side);
    console.say(
        "{:<16} {:<#14x} {} bytes{}", buffer.name, buffer.address, buffer.bytes,
        buffer.type == Type::none ? "" : fmt::format(", {}{}", name_of(buffer.type), shape));
  }
}

void show_findings(Console& console, std::string_view) {
  report::FindingResolver resolver(console.debugger.machine());
  const std::string text = report::format_findings(
      resolver.collect(console.debugger.target().suppressions()), console.colour);
  console.say("{}", text.empty() ? "No findings so far." : text.substr(0, text.size() - 1));
}

void show_threads(Console& console, std::string_view) {
  Inspector& look = console.look();
  if (look.threads().empty()) return console.say("No threads.");
  console.say("  Id   Core        Block  Frame");
  for (const CoreId id : look.threads()) {
    console.say("{} {:<5}{:<12}{:<7}{} () at {}, {}", id == console.debugger.selected ? '*' : ' ',
                id + 1, look.core_name(id), look.core(id).block.index,
                look.user_frames(look.origin(id))[0].source.function, look.place(look.origin(id)),
                scalar_status(look.core(id)));
  }
}

void select_thread(Console& console, std::string_view text) {
  Debugger& debugger = console.debugger;
  if (text.empty())
    return console.say("[Current thread is {}]", console.thread_name(debugger.selected));
  const std::string_view word = take_word(text);
  if (word == "apply") {
    const std::string_view which = take_word(text);
    if (text.find("apply") != std::string_view::npos) throw InputError("\"apply\" cannot nest.");
    const CoreId before = debugger.selected;
    for (const CoreId id :
         which == "all" ? console.look().threads() : std::vector{console.parse_core(which)}) {
      console.say("\nThread {}:", console.thread_name(debugger.selected = id));
      console.execute(text);
    }
    debugger.selected = before;
    return;
  }
  debugger.selected = console.parse_core(word);
  console.say("[Switching to thread {}]", console.thread_name(debugger.selected));
  if (console.look().core(debugger.selected).used) {
    const emu::Origin origin = console.look().origin(debugger.selected);
    console.dispatch(fmt::format("frame {}", console.look().frames(origin).size() -
                                                 console.look().user_frames(origin).size()));
  }
}

constexpr std::string_view kCores = "[THREAD | all]";

constexpr ConsoleCommand kMachineCommands[] = {
    {"thread t core", "[N | NAME] | apply all|N COMMAND", "Choose a core, by number or as aiv3.",
     select_thread},
    {"info-threads cores", "", "The cores that have had a block.", show_threads},
    {"info-pipes", kCores, "What each pipe runs, has queued, or is blocked on.",
     for_cores<show_pipes>},
    {"info-flags", kCores, "Event flags and mutexes.", for_cores<show_flags>},
    {"info-crosscore", kCores, "Cross-core counters, and sets that wait for other cores.",
     for_cores<show_cross_core>},
    {"info-queues", kCores, "Queues, and the step that each buffer is at.", for_cores<show_queues>},
    {"info-dcache", kCores, "Dirty and stale lines, with the cached values beside GM's.",
     for_cores<show_cache>},
    {"info-tiles", "", "Declared tiles and named ranges.", show_tiles},
    {"info-buffers args", "", "The kernel's GM buffers.", show_buffers},
    {"info-findings", "", "The findings so far.", show_findings},
};

}  // namespace

CommandGroup machine_commands() { return kMachineCommands; }

}  // namespace kiln::debugger
