#include "tools/host/schedule.h"

#include <fmt/core.h>

#include <charconv>

#include "isa/support/error.h"
#include "isa/support/parse_whole.h"
#include "isa/support/text.h"

namespace kiln::host {
namespace {

constexpr uint64_t kLongestHold = 1'000'000'000;

uint64_t parse_pc(std::string_view text) {
  uint64_t pc = 0;
  const char* end = text.data() + text.size();
  return text.starts_with("0x") && std::from_chars(text.data() + 2, end, pc, 16).ptr == end ? pc
                                                                                            : 0;
}

}  // namespace

emu::Schedule parse_schedule(const std::string& text, const emu::Profile& chip, unsigned devices) {
  if (text.empty()) return {};
  if (text == "evict") return {.evicts_early = true};
  const std::vector<std::string_view> parts = split(text, ':');
  emu::Schedule schedule;
  if (parts[0] == "hold" && parts.size() >= 3) {
    schedule.held_pc = parse_pc(parts[1]);
    schedule.held_cycles = parse_whole<uint64_t>(parts[2]).value_or(0);
  }
  if (schedule.held_pc == 0 || schedule.held_cycles == 0 || schedule.held_cycles > kLongestHold) {
    throw InputError(fmt::format(
        "--schedule {}: write evict, or hold:PC:CYCLES[:CORE] with PC like 0x1000040 and 1 to {} "
        "cycles; --confirm prints such options",
        text, kLongestHold));
  }
  if (parts.size() == 3) return schedule;
  const std::string_view core(parts[3].begin(), parts.back().end());
  const auto cores = static_cast<emu::CoreId>(devices * chip.cores_per_device());
  for (emu::CoreId id = 0; id < cores; ++id) {
    if (chip.core_name(id) == core) schedule.held_core = id;
  }
  if (schedule.held_core != emu::kNoCore) return schedule;
  throw InputError(fmt::format("--schedule {}: {} has no core '{}'", text, chip.name, core));
}

}  // namespace kiln::host
