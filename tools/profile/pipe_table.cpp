#include "tools/profile/pipe_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "emu/machine/machine.h"

namespace kiln::profile {
namespace {

struct PipeColumn {
  CoreKind kind;
  Pipe pipe;
  std::string_view name;
};
constexpr PipeColumn kPipeColumns[] = {
    {CoreKind::aic, Pipe::m, "cube"},    {CoreKind::aic, Pipe::s, "scalar"},
    {CoreKind::aic, Pipe::mte1, "mte1"}, {CoreKind::aic, Pipe::mte2, "mte2"},
    {CoreKind::aic, Pipe::mte3, "mte3"}, {CoreKind::aic, Pipe::fix, "fixpipe"},
    {CoreKind::aiv, Pipe::v, "vec"},     {CoreKind::aiv, Pipe::s, "scalar"},
    {CoreKind::aiv, Pipe::mte2, "mte2"}, {CoreKind::aiv, Pipe::mte3, "mte3"}};

struct CoreUse {
  const BlockSpan* first = nullptr;
  Cycle cycles = 0;
};

std::string csv_header() {
  std::string header = "block_id,sub_block_id";
  for (const CoreKind kind : {CoreKind::aic, CoreKind::aiv}) {
    header += fmt::format(",{0}_time(us),{0}_total_cycles", name_of(kind));
    for (const PipeColumn& column : kPipeColumns) {
      if (column.kind == kind)
        header += fmt::format(",{0}_{1}_time(us),{0}_{1}_ratio", name_of(kind), column.name);
    }
  }
  return header + "\n";
}

std::string csv_row(emu::CoreId core, const CoreUse& use, const emu::Machine& machine) {
  const bool is_mixed = machine.task(use.first->task).launch.kind == KernelKind::mix;
  const bool is_aic = emu::kind_of(core) == CoreKind::aic;
  std::string row = fmt::format("{},{}{}", use.first->index, is_aic ? "cube" : "vector",
                                is_mixed && !is_aic ? core - emu::aic_of(core) - 1 : 0);
  const double per_microsecond = machine.chip().ghz * 1000;
  const auto whole = static_cast<double>(use.cycles);
  for (const CoreKind kind : {CoreKind::aic, CoreKind::aiv}) {
    const bool is_own = kind == emu::kind_of(core);
    row += is_own ? fmt::format(",{:.6f},{}", whole / per_microsecond, use.cycles) : ",NA,NA";
    for (const PipeColumn& column : kPipeColumns) {
      if (column.kind != kind) continue;
      const auto busy = static_cast<double>(machine.busy_cycles(core, column.pipe));
      row += is_own ? fmt::format(",{:.6f},{:.6f}", busy / per_microsecond,
                                  busy / std::max(whole, 1.0))
                    : ",NA,NA";
    }
  }
  return row + "\n";
}

}  // namespace

std::string pipe_utilization_csv(const Timeline& timeline, const emu::Machine& machine) {
  std::map<emu::CoreId, CoreUse> cores;
  for (const BlockSpan& block : timeline.blocks) {
    CoreUse& use = cores.try_emplace(block.core, CoreUse{&block}).first->second;
    use.cycles += std::max(std::min(block.end, machine.now()), block.begin) - block.begin;
  }
  std::string text = csv_header();
  for (const auto& [core, use] : cores) text += csv_row(core, use, machine);
  return text;
}

}  // namespace kiln::profile
