// The steps of a fix, as words and as edits, in the language of the source.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <span>

#include "emu/machine/machine.h"
#include "emu/machine/state.h"
#include "isa/support/text.h"
#include "tools/report/macros.h"
#include "tools/report/source_text.h"

namespace kiln::report {
namespace {

using Add = emu::FixStep::Add;

std::string upper_name(Pipe pipe) {
  std::string name(name_of(pipe));
  for (char& c : name) c = static_cast<char>(std::toupper(c));
  return name;
}

std::string in_assembly(const emu::FixStep& step) {
  switch (step.add) {
    case Add::set_flag:
    case Add::wait_flag:
      return fmt::format("{}_flag {}, {}, {}", step.add == Add::set_flag ? "set" : "wait",
                         name_of(step.from), name_of(step.to), step.id);
    case Add::barrier:
      return fmt::format("pipe_barrier {}", name_of(step.from));
    case Add::dcci:
      return "dcci.all";
    case Add::dsb:
      return "dsb";
    case Add::cross_set:
      return fmt::format("cross_set {}, {}, {}", name_of(step.from), step.mode, step.id);
    case Add::cross_wait:
      return fmt::format("cross_wait {}", step.id);
  }
  return {};
}

std::string in_intrinsics(const emu::FixStep& step) {
  switch (step.add) {
    case Add::set_flag:
    case Add::wait_flag:
      return fmt::format("{}_flag(PIPE_{}, PIPE_{}, EVENT_ID{});",
                         step.add == Add::set_flag ? "set" : "wait", upper_name(step.from),
                         upper_name(step.to), step.id);
    case Add::barrier:
      return fmt::format("pipe_barrier(PIPE_{});", upper_name(step.from));
    case Add::dcci:
      return "dcci((__gm__ void*)0, ENTIRE_DATA_CACHE);";
    case Add::dsb:
      return "dsb(DSB_DDR);";
    case Add::cross_set:
      return fmt::format("ffts_cross_core_sync(PIPE_{}, 1 | ({} << 4) | ({} << 8));",
                         upper_name(step.from), step.mode, step.id);
    case Add::cross_wait:
      return fmt::format("wait_flag_dev({});", step.id);
  }
  return {};
}

// `scope` is "AscendC::", or nothing.
std::string in_ascend_c(const emu::FixStep& step, std::string_view scope) {
  switch (step.add) {
    case Add::set_flag:
    case Add::wait_flag:
      return fmt::format("{0}{1}Flag<{0}HardEvent::{2}_{3}>(EVENT_ID{4});", scope,
                         step.add == Add::set_flag ? "Set" : "Wait", upper_name(step.from),
                         upper_name(step.to), step.id);
    case Add::barrier:
      return fmt::format("{}PipeBarrier<PIPE_{}>();", scope, upper_name(step.from));
    case Add::dcci:
      return fmt::format(
          "{0}DataCacheCleanAndInvalid<uint8_t, {0}CacheLine::ENTIRE_DATA_CACHE>("
          "{0}GlobalTensor<uint8_t>());",
          scope);
    case Add::dsb:
      return fmt::format("{0}DataSyncBarrier<{0}MemDsbT::DDR>();", scope);
    case Add::cross_set:
      return fmt::format("{}CrossCoreSetFlag<{}, PIPE_{}>({});", scope, step.mode,
                         upper_name(step.from), step.id);
    case Add::cross_wait:
      return fmt::format("{}CrossCoreWaitFlag({});", scope, step.id);
  }
  return {};
}

std::string spelt(const emu::FixStep& step, Dialect dialect, const SourceText& source) {
  if (dialect == Dialect::assembly) return in_assembly(step);
  if (dialect == Dialect::intrinsics) return in_intrinsics(step);
  return in_ascend_c(step, source.mentions("using namespace AscendC") ? "" : "AscendC::");
}

// For the set that a wait in assembly lacks, or the reverse: with the line's own operands, since
// the id may be in a register. Empty for any other step.
std::string counterpart(const emu::Finding& finding, const emu::FixStep& step,
                        const ResolvedSite& site) {
  const bool answers_wait = finding.kind == emu::FindingKind::deadlock && step.after;
  const bool answers_set = finding.kind == emu::FindingKind::flag && step.site == 0 &&
                           finding.steps.back().add == Add::set_flag;
  if (site.dialect != Dialect::assembly || (!answers_wait && !answers_set)) return {};
  const std::string_view own = answers_wait ? "wait_flag" : "set_flag";
  const std::string_view code = std::string_view(site.excerpt).substr(0, site.excerpt.find("//"));
  const size_t at = code.find(own);
  if (at == std::string_view::npos) return {};
  return fmt::format("{} {}", answers_wait ? "set_flag" : "wait_flag",
                     trim(code.substr(at + own.size())));
}

// The pairs that the chip has flags for, and that the vendor's headers name.
bool has_flags(Pipe from, Pipe to, CoreKind kind) {
  if (kind == CoreKind::aiv) return true;
  const auto joins = [&](Pipe a, Pipe b) {
    return (from == a && to == b) || (from == b && to == a);
  };
  if (from == Pipe::s || to == Pipe::s) {
    return joins(Pipe::s, Pipe::mte2) || joins(Pipe::s, Pipe::mte3);
  }
  return !joins(Pipe::m, Pipe::mte3);
}

// An id that no core has used. Queues take ids from the bottom, so beside them it is the top one.
std::optional<uint8_t> free_event_id(const emu::Machine& machine, Pipe from, Pipe to) {
  const auto is_used = [&](uint8_t id) {
    return std::ranges::any_of(machine.state().cores, [&](const emu::CoreState& core) {
      return !core.flags.empty() && core.flag({from, to, id}).sets > 0;
    });
  };
  std::vector<uint8_t> unused;
  const unsigned usable = emu::kEventIds - machine.chip().reserved_event_ids;
  for (uint8_t id = 0; id < static_cast<uint8_t>(usable); ++id) {
    if (!is_used(id)) unused.push_back(id);
  }
  if (unused.empty()) return std::nullopt;
  return unused.size() == usable ? unused.front() : unused.back();
}

// Gives a new flag its id, or puts a barrier on all pipes in its place.
std::vector<emu::FixStep> with_ids(const emu::Machine& machine, const emu::Finding& finding) {
  std::vector<emu::FixStep> steps = finding.steps;
  const auto set = std::ranges::find(steps, Add::set_flag, &emu::FixStep::add);
  // A set with no wait beside it is for a flag that the kernel has already.
  if (set == steps.end() || std::next(set) == steps.end()) return steps;
  const auto wait = std::next(set);
  const std::optional<uint8_t> id = free_event_id(machine, set->from, set->to);
  if (id && has_flags(set->from, set->to, emu::kind_of(finding.sites[set->site].origin.core))) {
    set->id = wait->id = *id;
  } else {
    *set = {.add = Add::barrier, .from = Pipe::all, .site = set->site};
    steps.erase(wait);
  }
  return steps;
}

// A site as its caller at this depth sees it, counted from the kernel.
ResolvedSite seen_from(ResolvedSite site, size_t depth) {
  site.user_frame = site.stack.size() - 1 - depth;
  site.file = site.stack[site.user_frame].file;
  site.line = site.stack[site.user_frame].line;
  return site;
}

// Both sites as the innermost function that leads to both sees them.
std::vector<ResolvedSite> in_common_caller(const ResolvedSite& later, const ResolvedSite& earlier) {
  const auto depth_of = [](const ResolvedSite& site) {
    return site.stack.size() - site.user_frame;
  };
  for (size_t depth = 0; depth < std::min(depth_of(later), depth_of(earlier)); ++depth) {
    std::vector<ResolvedSite> seen{seen_from(later, depth), seen_from(earlier, depth)};
    if (seen[0].place() != seen[1].place()) return seen;
  }
  return {later, earlier};
}

std::vector<Edit> edits_for(const SourceText& text, const ResolvedSite& site,
                            const Insertion& insertion) {
  return site.dialect == Dialect::assembly ? text.insert_assembly(insertion)
                                           : text.insert_cpp(insertion);
}

// Only if none of the calls that led there is the user's.
bool is_in_library(const ResolvedSite& site) {
  return site.user_frame < site.stack.size() && site.stack[site.user_frame].library;
}

// Whether the one statement follows the other with nothing between, not even a label or a brace.
bool are_neighbours(const SourceText& text, const ResolvedSite& earlier,
                    const ResolvedSite& later) {
  if (earlier.file != later.file || is_in_library(later)) return false;
  const std::vector<Edit> end =
      edits_for(text, earlier, {earlier.line, earlier.callee(), {}, true});
  const std::vector<Edit> start = edits_for(text, later, {later.line, later.callee(), {}, false});
  return end.size() == 1 && start.size() == 1 && text.is_blank(end[0].offset, start[0].offset);
}

}  // namespace

void FindingResolver::add_fix(const emu::Finding& finding, bool alone, ResolvedFinding& resolved) {
  std::vector<emu::FixStep> steps = with_ids(machine_, finding);
  std::vector<ResolvedSite> sites = resolved.sites;
  if (!steps.empty() && sites.size() >= 2 && sites[0].dialect == Dialect::assembly &&
      sites[0].place() == sites[1].place() && sites[0].pc != 0) {
    const linker::ImagePtr& image = machine_.task(finding.sites[0].origin.task).launch.image;
    for (ResolvedSite& site : std::span(sites).first(2)) {
      move_into_macro([this](const std::string& file) -> const SourceText& { return source(file); },
                      image, *program_of(image).map, site);
    }
  }
  // Between two neighbouring calls, a flag costs the other callers of a helper nothing.
  if (alone && steps.size() == 2 && steps[0].add == Add::set_flag && steps[0].site == 0) {
    std::vector<ResolvedSite> calls = in_common_caller(sites[0], sites[1]);
    if (are_neighbours(source(calls[0].file), calls[1], calls[0])) {
      sites = std::move(calls);
      steps[0].site = 1;
      steps[0].after = true;
    }
  }
  // Which cores must set and wait depends on more than the two lines.
  bool can_edit = std::ranges::find(steps, Add::cross_set, &emu::FixStep::add) == steps.end();
  std::string words;
  for (auto step = steps.begin(); step != steps.end();) {
    const ResolvedSite& site = sites.at(step->site);
    const SourceText& text = source(site.file);
    Insertion insertion{site.line, site.callee(), {}, step->after};
    words += words.empty() ? "add " : ", and ";
    for (const uint8_t index = step->site;
         step != steps.end() && step->site == index && step->after == insertion.after; ++step) {
      const std::string answer = counterpart(finding, *step, site);
      insertion.statements.push_back(answer.empty() ? spelt(*step, site.dialect, text) : answer);
      words += fmt::format("{}`{}`", insertion.statements.size() > 1 ? " then " : "",
                           insertion.statements.back());
    }
    words += fmt::format(" {} {}", insertion.after ? "after" : "before", site.place());
    const std::vector<Edit> edits = edits_for(text, site, insertion);
    can_edit = can_edit && !edits.empty() && !is_in_library(site);
    resolved.edits.insert(resolved.edits.end(), edits.begin(), edits.end());
  }
  if (!can_edit) resolved.edits.clear();
  if (std::ranges::find(steps, Add::dcci, &emu::FixStep::add) != steps.end()) {
    words += " (quicker with the address of the one line)";
  }
  if (!words.empty()) resolved.fix = resolved.fix.empty() ? words : words + "; " + resolved.fix;
}

}  // namespace kiln::report
