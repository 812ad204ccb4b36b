#include "tools/fix/repair.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "isa/support/error.h"
#include "isa/support/files.h"
#include "tools/compiler/process.h"
#include "tools/fix/mirror.h"
#include "tools/run/session.h"

namespace kiln::fix {
namespace {

// A fix can uncover the next finding, as a flush does a missing flag.
constexpr unsigned kMaxRounds = 12;

// The content of each edited file, by the path of its original.
using Sources = std::map<std::string, std::string>;

report::Result result_of(const run::RunOptions& options, const run::Planner& planner) {
  run::Session session(planner(options));
  return session.finish(session.run());
}

// A race that is only a warning is harmless, and its fix would cost time.
bool is_worth_fixing(const report::ResolvedFinding& finding) {
  return !finding.edits.empty() &&
         (finding.severity == emu::Severity::error || finding.kind != emu::FindingKind::race);
}

// Gives the number of findings whose edits it has applied. Of two at one place, the second waits
// for the next round.
size_t apply_edits(const report::Result& result, const Mirror& mirror, size_t most,
                   Sources& sources) {
  std::map<std::pair<std::string, uint64_t>, std::string> insertions;
  size_t applied = 0;
  for (const report::ResolvedFinding& finding : result.findings.shown) {
    const auto place_of = [&](const report::Edit& edit) {
      return std::pair(mirror.original_of(edit.file), edit.offset);
    };
    // An absolute #include leads out of the mirror, to a text that has none of the edits so far.
    const auto cannot_apply = [&](const report::Edit& edit) {
      const auto source = sources.find(place_of(edit).first);
      return insertions.contains(place_of(edit)) ||
             (source != sources.end() && source->second != read_file(edit.file, kMaxTextFileBytes));
    };
    if (!is_worth_fixing(finding) || std::ranges::any_of(finding.edits, cannot_apply)) continue;
    for (const report::Edit& edit : finding.edits) insertions[place_of(edit)] += edit.text;
    if (++applied == most) break;
  }
  for (const auto& [place, text] : insertions | std::views::reverse) {
    const auto& [file, offset] = place;
    if (!sources.contains(file)) sources[file] = read_file(file, kMaxTextFileBytes);
    sources[file].insert(offset, text);
  }
  return applied;
}

run::RunOptions mirrored(run::RunOptions options, Mirror& mirror, const Sources& sources) {
  // As a link, the kernel would find its neighbours beside the original.
  const std::string kernel = mirror.original_of(options.path);
  mirror.write(kernel, read_file(kernel, kMaxTextFileBytes));
  for (const auto& [file, content] : sources) mirror.write(file, content);
  options.path = mirror.inside(options.path);
  for (std::string& folder : options.include_dirs) folder = mirror.inside(folder);
  return options;
}

// The messages of a result name the user's files, and not their copies.
void unmirror(std::string& text, const Mirror& mirror) {
  const std::string here = mirror.inside(".") + "/";
  for (const std::string& prefix : {here, mirror.root()}) {
    for (size_t at = 0; (at = text.find(prefix, at)) != std::string::npos;)
      text.erase(at, prefix.size());
  }
}

// Lines have moved, so findings are compared by kind and count.
bool is_no_better(const report::Result& next, const report::Result& last) {
  const auto counts = [](const report::Result& result) {
    std::multiset<std::pair<emu::FindingKind, uint64_t>> all;
    for (const auto& finding : result.findings.shown) all.emplace(finding.kind, finding.count);
    return all;
  };
  if (!next.finished()) return last.finished() || next.cycles == last.cycles;
  return counts(next) == counts(last);
}

std::string diff_of(const Sources& sources, const Mirror& mirror) {
  std::string diff;
  for (const auto& [file, content] : sources) {
    const std::string name = std::filesystem::proximate(file);
    diff += compiler::run_program({"/usr/bin/diff", "--unified", "--text", "--label", "a/" + name,
                                   "--label", "b/" + name, file, mirror.inside(file)})
                .output;
  }
  return diff;
}

}  // namespace

Repair repair(const run::RunOptions& options, const run::Planner& planner) {
  Repair repair;
  repair.result = result_of(options, planner);
  Mirror mirror;
  Sources sources;
  size_t most = SIZE_MAX;
  for (unsigned round = 0; round < kMaxRounds; ++round) {
    Sources edited = sources;
    const size_t applied = apply_edits(repair.result, mirror, most, edited);
    if (applied == 0) break;
    report::Result next = result_of(mirrored(options, mirror, edited), planner);
    if (is_no_better(next, repair.result)) {
      if (applied == 1) break;
      most = 1;  // the later findings may have followed from the first
      continue;
    }
    sources = std::move(edited);
    repair.result = std::move(next);
    repair.fixes += applied;
  }
  for (const auto& [file, content] : sources) mirror.write(file, content);
  repair.diff = diff_of(sources, mirror);
  repair.left =
      report::format_findings(repair.result.findings) + report::format_mismatches(repair.result);
  unmirror(repair.left, mirror);
  return repair;
}

}  // namespace kiln::fix
