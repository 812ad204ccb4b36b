#include "tools/run/explore.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "tools/run/progress.h"

namespace kiln::run {
namespace {

using report::ResolvedFinding;

// Of the outputs; or of every buffer, if none is marked as one.
uint64_t digest_of(Session& session) {
  const std::vector<BufferPlan>& buffers = session.plan().buffers;
  const auto is_output = [](const BufferPlan& buffer) { return buffer.is_output || buffer.golden; };
  const bool any = std::ranges::any_of(buffers, is_output);
  uint64_t digest = 0;
  for (size_t i = 0; i < buffers.size(); ++i) {
    if (any && !is_output(buffers[i])) continue;
    const std::span<const std::byte> content = session.content(i);
    for (size_t at = 0; at < content.size(); at += sizeof digest) {
      uint64_t word = 0;
      std::memcpy(&word, &content[at], std::min(sizeof word, content.size() - at));
      digest = scramble(digest ^ word);
    }
  }
  return digest;
}

std::set<std::string> places_of(const ResolvedFinding& finding) {
  std::set<std::string> places;
  for (const report::ResolvedSite& site : finding.sites) places.insert(site.place());
  return places;
}

bool holds(const std::vector<ResolvedFinding>& findings, const ResolvedFinding& wanted) {
  return std::ranges::any_of(findings, [&](const ResolvedFinding& finding) {
    return finding.kind == wanted.kind && finding.severity == wanted.severity &&
           places_of(finding) == places_of(wanted);
  });
}

void add_outcome(std::vector<report::Outcome>& outcomes, report::Status status, uint64_t digest,
                 const RunOptions& replay) {
  for (report::Outcome& outcome : outcomes) {
    if (outcome.status != status || outcome.digest != digest) continue;
    outcome.seeds.push_back(*replay.seed);
    return;
  }
  outcomes.push_back({status, digest, {*replay.seed}, host::command_for("run", replay)});
}

}  // namespace

Exploration explore(Plan& plan, const RunOptions& options) {
  Exploration found;
  if (!options.explore) return found;
  RunOptions replay = options;
  replay.explore.reset();
  int worst = -1;
  for (uint64_t i = 0; i < *options.explore; ++i) {
    Plan seeded = plan;
    replay.seed = seeded.options.seed = options.seed.value_or(1) + i;
    Session session(std::move(seeded));
    const std::string title = fmt::format("schedule {} of {}: ", i + 1, *options.explore);
    report::Result result = session.finish(run_with_progress(session, title));
    add_outcome(found.outcomes, result.status, result.finished() ? digest_of(session) : 0, replay);
    if (result.exit_status() > worst) {
      worst = result.exit_status();
      plan.options.seed = replay.seed;
    }
    for (ResolvedFinding& finding : result.findings.shown) {
      if (holds(found.findings, finding)) continue;
      finding.notes.push_back(fmt::format("first seen with --seed {}", *replay.seed));
      found.findings.push_back(std::move(finding));
    }
  }
  return found;
}

void Exploration::merge_into(report::Result& result) const {
  result.outcomes = outcomes;
  for (const ResolvedFinding& finding : findings) {
    if (!holds(result.findings.shown, finding)) result.findings.shown.push_back(finding);
  }
}

}  // namespace kiln::run
