#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "isa/support/text.h"
#include "tools/profile/costs.h"
#include "tools/profile/summary.h"

namespace kiln::profile {
namespace {

constexpr size_t kWidth = 100;
constexpr size_t kExcerptBytes = 44;

double percent(double part, Cycle whole) {
  return whole == 0 ? 0 : 100 * part / static_cast<double>(whole);
}

std::string wrapped(std::string_view first, std::string_view text) {
  std::string result(first);
  size_t column = first.size();
  for (const std::string_view word : split(text, ' ')) {
    if (column > first.size() && column + word.size() >= kWidth) {
      result += "\n" + std::string(first.size(), ' ');
      column = first.size();
    }
    if (column > first.size()) result += ' ', ++column;
    result += word;
    column += word.size();
  }
  return result + "\n";
}

// The file's own name, then the start of the code.
std::string located(const std::string& place, std::string_view text) {
  std::string code = code_of(text);
  size_t end = kExcerptBytes;
  while (end < code.size() && (code[end] & 0xc0) == 0x80) ++end;  // to the end of a character
  if (end < code.size()) code.replace(end, std::string::npos, "...");
  return std::string(trim(fmt::format("{}  {}", place.substr(place.rfind('/') + 1), code)));
}

std::string pipes_table(const Summary& summary) {
  std::string text = "\nPipe       cores    busy  stalled    idle  stalled on\n";
  for (const PipeUse& use : summary.pipes) {
    if (use.busy == 0 && use.stalled() == 0) continue;
    const double busy = percent(use.busy, summary.cycles);
    const double stalled = percent(use.stalled(), summary.cycles);
    std::string reasons;
    for (size_t reason = 0; reason < kStallReasonCount; ++reason) {
      const double share = percent(use.stalls[reason], summary.cycles);
      if (share < 0.05) continue;
      reasons +=
          fmt::format("{} {} {:.1f}%", reasons.empty() ? " " : ",", stall_name(reason), share);
    }
    text += fmt::format("  {:9}{:5}{:7.1f}%{:8.1f}%{:7.1f}%{}\n", use.name(), use.cores, busy,
                        stalled, std::max(0.0, 100 - busy - stalled), reasons);
  }
  return text;
}

std::string memory_table(const Summary& summary) {
  std::string text = "\nMemory            read     written   reuse\n";
  for (size_t index = 0; index < index_of(Space::status); ++index) {
    const auto space = static_cast<Space>(index);
    const Traffic& level = summary.traffic[index];
    if (level.read + level.written == 0) continue;
    const double reuse = summary.reuse(space);
    text += fmt::format("  {:9}{:>11}{:>12}{:>8}\n", name_of(space),
                        format_bytes(static_cast<double>(level.read)),
                        format_bytes(static_cast<double>(level.written)),
                        reuse == 0 ? "-" : fmt::format("{:.1f}x", reuse));
  }
  if (const uint64_t asked = summary.l2_hit_bytes + summary.l2_miss_bytes; asked > 0) {
    text += fmt::format("  L2 hit rate: {:.1f}% of {}\n",
                        percent(static_cast<double>(summary.l2_hit_bytes), asked),
                        format_bytes(static_cast<double>(asked)));
  }
  text += fmt::format("  UB bank conflicts: {} cycles, over all cores\n", summary.bank_conflicts);
  const Roofline& roof = summary.roofline;
  if (roof.unit.empty() || summary.cycles == 0) return text;
  const double rate = roof.operations / static_cast<double>(summary.cycles);
  text += fmt::format("  {}: {:.4g} Top/s, {:.1f}% of the chip's peak", roof.unit,
                      rate * summary.ghz / 1000, 100 * rate / roof.peak_operations);
  if (roof.gm_bytes == 0) return text + "\n";
  return text +
         fmt::format(", at {:.4g} operations per GM byte\n", roof.operations / roof.gm_bytes);
}

std::string lines_table(const Summary& summary, size_t rows) {
  std::vector<LineUse> lines = summary.lines;
  std::ranges::stable_sort(lines, std::greater(),
                           [](const LineUse& line) { return line.busy + line.stalled; });
  std::string text = fmt::format("\nCycles per source line, over all cores\n  {:>11}{:>12}{:>10}\n",
                                 "busy", "stalled", "runs");
  for (const LineUse& line : std::span(lines).first(std::min(rows, lines.size()))) {
    text += fmt::format("  {:11}{:12}{:10}  {}\n", line.busy, line.stalled, line.runs,
                        located(line.place, line.text));
  }
  return text;
}

std::string path_table(const Summary& summary, size_t rows) {
  if (summary.truncated) {
    return fmt::format("\nThe timeline stops after {} spans, so there is no critical path.\n",
                       kMaxSpans);
  }
  if (summary.path.empty()) return "";
  std::string text = "\nCritical path\n";
  for (const PathStep& step : std::span(summary.path).first(std::min(rows, summary.path.size()))) {
    text += fmt::format("  {:11}{:7.1f}%  {}\n", step.cycles,
                        percent(static_cast<double>(step.cycles), summary.cycles),
                        trim(fmt::format("{:10}{}", step.what, located(step.place, step.text))));
  }
  return text;
}

std::string list(std::string_view title, const std::vector<std::string>& items, size_t rows) {
  std::string text = items.empty() ? "" : fmt::format("\n{}\n", title);
  for (const std::string& item : std::span(items).first(std::min(rows, items.size()))) {
    text += wrapped("  - ", item);
  }
  if (items.size() > rows) text += fmt::format("  and {} more; raise --top\n", items.size() - rows);
  return text;
}

}  // namespace

std::string format_bytes(double bytes) {
  if (bytes < 1024) return fmt::format("{:.0f} B", bytes);
  for (const char* unit : {"KB", "MB", "GB"}) {
    bytes /= 1024;
    if (bytes < 1024) return fmt::format("{:.2f} {}", bytes, unit);
  }
  return fmt::format("{:.2f} TB", bytes / 1024);
}

std::string format_summary(const Summary& summary, size_t rows) {
  return "\n" + wrapped("Bottleneck: ", summary.bottleneck) +
         wrapped("Accuracy:   ", summary.accuracy) +
         list("Advice", summary.advice, summary.advice.size()) + pipes_table(summary) +
         memory_table(summary) + lines_table(summary, rows) + path_table(summary, rows) +
         list("Needless synchronisation", summary.needless_sync, rows);
}

}  // namespace kiln::profile
