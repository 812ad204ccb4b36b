#include "tools/profile/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "emu/machine/machine.h"
#include "isa/support/text.h"
#include "tools/profile/accuracy.h"
#include "tools/profile/peaks.h"

namespace kiln::profile {
namespace {

void add_pipes(Summary& summary, const Timeline& timeline, const emu::Machine& machine,
               CoreKind kind) {
  for (size_t index = 0; index < kPipeCount; ++index) {
    PipeUse use{kind, static_cast<Pipe>(index)};
    if (!machine.chip().has_pipe(kind, use.pipe)) continue;
    for (emu::CoreId core = 0; core < machine.core_count(); ++core) {
      if (emu::kind_of(core) != kind || !machine.core_was_used(core)) continue;
      ++use.cores;
      use.busy += static_cast<double>(machine.busy_cycles(core, use.pipe));
    }
    if (use.cores == 0) return;
    use.busy /= use.cores;
    for (size_t reason = 0; reason < kStallReasonCount; ++reason) {
      use.stalls[reason] =
          static_cast<double>(timeline.stalls[index_of(kind)][index][reason]) / use.cores;
    }
    summary.pipes.push_back(use);
  }
}

void add_lines(Summary& summary, const Timeline& timeline, emu::Machine& machine) {
  struct Gathered {
    LineUse use;
    std::vector<size_t> sites;
  };
  std::map<std::tuple<std::string, unsigned, std::string>, Gathered> lines;
  report::FindingResolver resolver(machine);
  for (size_t i = 0; i < timeline.sites.size(); ++i) {
    const Site& site = timeline.sites[i];
    const report::ResolvedSite where = resolver.resolve(site.origin);
    Gathered& line = lines[{where.file, where.line, where.place()}];
    if (line.sites.empty()) {
      line.use = {where.file, where.line, where.place(), std::string(trim(where.excerpt))};
    }
    line.sites.push_back(i);
    summary.roles.push_back({library_call_at(where)});
    line.use.runs = std::max(line.use.runs, site.count);
    line.use.busy += site.busy;
    line.use.stalled += site.stalled;
    line.use.bank_conflicts += site.bank_conflicts;
    summary.bank_conflicts += site.bank_conflicts;
  }
  summary.line_of_site.resize(timeline.sites.size());
  for (const auto& [key, line] : lines) {
    for (const size_t site : line.sites) {
      summary.line_of_site[site] = static_cast<uint32_t>(summary.lines.size());
    }
    summary.lines.push_back(line.use);
  }
}

Roofline roofline_of(const Timeline& timeline, const emu::Machine& machine) {
  const bool cube = timeline.cube_operations > 0;
  const Type type = cube ? timeline.cube_type : timeline.vector_type;
  const Traffic& gm = timeline.traffic[index_of(Space::gm)];
  Roofline roof;
  roof.operations =
      static_cast<double>(cube ? timeline.cube_operations : timeline.vector_operations);
  roof.gm_bytes = static_cast<double>(gm.read + gm.written);
  const Peaks peaks = peaks_of(machine.chip());
  const double devices = machine.options().devices;
  roof.hbm_bytes = peaks.hbm_bytes * devices;
  roof.l2_bytes = peaks.l2_bytes * devices;
  if (roof.operations == 0) return roof;
  roof.unit = fmt::format("{} {}", cube ? "Cube" : "Vector", name_of(type));
  roof.peak_operations =
      devices * (cube ? peak_cube_operations : peak_vector_operations)(machine.chip(), type);
  return roof;
}

}  // namespace

std::string_view stall_name(size_t reason) {
  constexpr std::string_view kNames[kStallReasonCount] = {
      "flag",           "barrier",    "cross-core flag", "mutex", "unit flag",
      "supplied order", "queue full", "cache miss",      "fence"};
  return kNames[reason];
}

double PipeUse::stalled() const { return std::accumulate(stalls.begin(), stalls.end(), 0.0); }

std::string PipeUse::name() const { return fmt::format("{} {}", name_of(kind), name_of(pipe)); }

double Summary::reuse(Space space) const {
  const Traffic& level = traffic[index_of(space)];
  const uint64_t base =
      space == Space::gm ? std::min(distinct_gm_bytes_read, level.read) : level.written;
  return base == 0 ? 0 : static_cast<double>(level.read) / static_cast<double>(base);
}

const PipeUse* Summary::find(CoreKind kind, Pipe pipe) const {
  const auto found = std::ranges::find_if(
      pipes, [&](const PipeUse& use) { return use.kind == kind && use.pipe == pipe; });
  return found == pipes.end() ? nullptr : &*found;
}

Summary summarise(const Timeline& timeline, emu::Machine& machine) {
  Summary summary;
  summary.chip = machine.chip().name;
  summary.cycles = machine.now();
  summary.ghz = machine.chip().ghz;
  summary.commands = timeline.commands;
  summary.instructions = timeline.instructions;
  summary.truncated = timeline.truncated;
  summary.traffic = timeline.traffic;
  summary.distinct_gm_bytes_read = timeline.distinct_gm_bytes_read;
  summary.l2_hit_bytes = timeline.l2_hit_bytes;
  summary.l2_miss_bytes = timeline.l2_miss_bytes;
  summary.roofline = roofline_of(timeline, machine);
  add_pipes(summary, timeline, machine, CoreKind::aic);
  add_pipes(summary, timeline, machine, CoreKind::aiv);
  add_lines(summary, timeline, machine);
  complete_roles(summary.roles, timeline, summary.line_of_site);
  trace_critical_path(summary, timeline);
  name_stalls(summary, timeline);
  advise(summary, timeline, machine);
  state_accuracy(summary, timeline, machine);
  return summary;
}

}  // namespace kiln::profile
