// The asynchronous machine: cores, pipes, flags, queues and caches.
#include <algorithm>
#include <utility>

#include "tools/console/console.h"
#include "tools/debugger/machine_view.h"
#include "tools/debugger/names.h"

namespace kiln::debugger {
namespace {

void show_rows(Console& console, const Rows& rows, std::string_view indent) {
  size_t width = 0;
  for (const Row& row : rows) width = std::max(width, row.name.size());
  for (const Row& row : rows) {
    console.say("{}{:<{}} {}", indent, row.name, width, row.text);
    show_rows(console, row.details, "    ");
  }
}

// For the selected core, or for the one named, or for `all`.
template <Rows (*kView)(const Scope&)>
void show_view(Console& console, std::string_view text) {
  std::vector<CoreId> cores = console.look().threads();
  if (text != "all") cores = {text.empty() ? console.debugger.selected : console.parse_core(text)};
  for (const CoreId id : cores) {
    console.say("{} at cycle {}:", console.look().core_name(id), console.debugger.machine().now());
    const bool has_started = console.look().core(id).used;
    const Rows rows = has_started ? kView({console.debugger, id}) : Rows{};
    if (rows.empty()) console.say("  {}", has_started ? "none has been used" : "not started");
    show_rows(console, rows, "  ");
  }
}

void show_tiles(Console& console, std::string_view) {
  const linker::Image& image = *console.look().image_of(console.debugger.selected);
  if (image.tiles.empty() && image.ranges.empty()) console.say("The image declares no tiles.");
  for (const isa::Tile& tile : image.tiles) {
    const Value value = memory_named(tile.name, console.scope()).value_or(Value{});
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
  const std::string text =
      report::format_findings(resolver.collect(console.debugger.target().policy()), console.colour);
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
    const std::optional<size_t> frame = std::exchange(console.frame, std::nullopt);
    for (const CoreId id :
         which == "all" ? console.look().threads() : std::vector{console.parse_core(which)}) {
      console.say("\nThread {}:", console.thread_name(debugger.selected = id));
      console.execute(text);
    }
    debugger.selected = before;
    console.frame = frame;
    return;
  }
  debugger.selected = console.parse_core(word);
  console.say("[Switching to thread {}]", console.thread_name(debugger.selected));
  console.frame.reset();
  if (console.look().core(debugger.selected).used) console.dispatch("frame");
}

constexpr std::string_view kCores = "[THREAD | all]";

constexpr ConsoleCommand kMachineCommands[] = {
    {"thread t core", "[N | NAME] | apply all|N COMMAND", "Choose a core, by number or as aiv3.",
     select_thread},
    {"info-threads cores", "", "The cores that have had a block.", show_threads},
    {"info-pipes", kCores, "What each pipe runs, has queued, or is blocked on.",
     show_view<view_pipes>},
    {"info-flags", kCores, "Event flags and mutexes.", show_view<view_flags>},
    {"info-crosscore", kCores, "Cross-core counters, and sets that wait for other cores.",
     show_view<view_cross_core>},
    {"info-queues", kCores, "Queues, and the step that each buffer is at.", show_view<view_queues>},
    {"info-dcache", kCores, "Dirty and stale lines, with the cached values beside GM's.",
     show_view<view_data_cache>},
    {"info-tiles", "", "Declared tiles and named ranges.", show_tiles},
    {"info-buffers", "", "The kernel's GM buffers.", show_buffers},
    {"info-findings", "", "The findings so far.", show_findings},
};

}  // namespace

CommandGroup machine_commands() { return kMachineCommands; }

}  // namespace kiln::debugger
