// Walks back from the last block's end, always to what a span was the last to wait for. Every
// cycle of the run is charged to exactly one step.
#include <algorithm>

#include "tools/profile/summary.h"

namespace kiln::profile {
namespace {

// The earliest cycle that the span itself answers for. A stall answers only for the latency of a
// signal, as the rest of its time belongs to the work that it waited for.
Cycle charged_from(const Timeline& timeline, const Span& span, Cycle until) {
  if (span.kind != Span::Kind::stall || span.cause == kNoSpan) return span.begin - span.head_start;
  const Span& cause = timeline.spans[span.cause];
  if (cause.kind == Span::Kind::signal) return cause.begin;
  return cause.kind == Span::Kind::work ? until : std::max(span.begin, cause.end);
}

}  // namespace

void trace_critical_path(Summary& summary, const Timeline& timeline) {
  summary.on_path.resize(timeline.spans.size());
  const bool cut_short = std::ranges::count(timeline.blocks, emu::kNever, &BlockSpan::end) > 0;
  if (timeline.truncated || cut_short || timeline.last == kNoSpan) return;
  std::map<std::tuple<uint32_t, CoreKind, Pipe>, Cycle> charges;
  Cycle launch = 0;
  Cycle now = summary.cycles;
  const auto go_back = [&now](Cycle to) {
    const Cycle step = now - std::min(now, to);
    now -= step;
    return step;
  };
  for (uint32_t index = timeline.last; index != kNoSpan; index = timeline.spans[index].cause) {
    const Span& span = timeline.spans[index];
    if (span.kind == Span::Kind::signal) continue;
    const Cycle cycles = go_back(charged_from(timeline, span, now));
    const bool starts_block = span.kind == Span::Kind::scalar && span.reason != 0;
    if (starts_block && span.cause != kNoSpan) launch += go_back(timeline.spans[span.cause].end);
    if (cycles == 0) continue;
    summary.on_path[index] = true;
    charges[{summary.line_of_site[span.site], emu::kind_of(span.core), span.pipe}] += cycles;
  }
  for (const auto& [key, cycles] : charges) {
    LineUse& line = summary.lines[std::get<uint32_t>(key)];
    line.critical += cycles;
    const PipeUse pipe{std::get<CoreKind>(key), std::get<Pipe>(key)};
    summary.path.push_back({pipe.name(), line.place, line.text, cycles});
  }
  if (launch + now > 0) summary.path.push_back({"launch", "", "", launch + now});
  std::ranges::stable_sort(summary.path, std::greater(), &PathStep::cycles);
}

}  // namespace kiln::profile
